//! What a wrong choice of skill teaches, and what counts as use.

use serde_json::{Value, json};

use crate::client::{Client, Http};
use crate::hooks::mention;
use crate::sandbox::{Sandbox, each, files};

const LOG: &str = "~/.local/share/kitroute/events.ndjson";
const SKILL: &str = ".claude/skills/teahouse/SKILL.md";
const TASK: &str = "brew oolong tea from loose leaves";
const LIKE_TASK: &str = "please brew the loose oolong tea leaves for guests";
const UNLIKE_TASK: &str = "descale a copper kettle with citric acid";

fn teahouse() -> Sandbox {
    let sandbox = Sandbox::new();
    let description =
        "Brews oolong tea from loose leaves. Descales a copper kettle with citric acid.";
    sandbox
        .write(SKILL, crate::sandbox::skill_text("teahouse", description))
        .skill("jam", "Makes plum jam.")
        .skill("bread", "Bakes rye bread.");
    sandbox
}

fn load(client: &Client, task: &str) -> Value {
    client.call("load_skills", json!({"task": task}))
}

fn is_served(client: &Client, task: &str) -> bool {
    each(&load(client, task)["skills"], "slug").contains(&"teahouse")
}

fn open(client: &Client) -> Value {
    client.call("activate_skill", json!({"name": "teahouse"}))
}

fn report(client: &Client, reply: &Value, signal: &str) -> Value {
    let arguments =
        json!({"contextId": reply["contextId"], "signal": signal, "notes": "Off topic"});
    client.call("report_outcome", arguments)
}

#[test]
fn one_wrong_skill_report_makes_a_candidate_for_like_tasks_only() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    report(&client, &load(&client, TASK), "wrong_skill");
    drop(client);

    let client = Client::stdio(&sandbox);
    for task in [TASK, LIKE_TASK] {
        let reply = load(&client, task);
        assert_eq!(reply["skills"], json!([]));
        assert_eq!(each(&reply["candidates"], "slug"), ["teahouse"]);
        let message = reply["message"].as_str().unwrap();
        assert!(message.contains("activate_skill") && !message.contains("without one"));
    }
    assert!(is_served(&client, UNLIKE_TASK));
}

#[test]
fn the_prompt_hook_does_not_mention_a_skill_that_was_wrong_for_a_like_task() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    report(&client, &load(&client, TASK), "wrong_skill");
    sandbox.manifest();
    assert_eq!(mention(&sandbox, LIKE_TASK, &[]), "");
    assert!(mention(&sandbox, UNLIKE_TASK, &[]).contains("teahouse"));
}

#[test]
fn a_wrong_choice_is_not_held_against_the_skill() {
    let sandbox = teahouse();
    let text = sandbox.read(SKILL);
    let client = Client::stdio(&sandbox);
    for task in [TASK, UNLIKE_TASK] {
        let reply = report(&client, &load(&client, task), "wrong_skill");
        assert_eq!(reply["recorded"], true);
        assert!(reply["notedIn"].is_null() && reply["derivedScore"].is_null());
    }
    let score = &sandbox.json("scores teahouse")["scores"][0];
    assert_eq!(score["wrongSkill"], 2);
    assert_eq!(score["meanScore"], Value::Null);
    assert_eq!(score["needsAttention"], false);
    assert_eq!(sandbox.read(SKILL), text);
    assert_eq!(open(&client)["content"], "Steps for teahouse.\n");
}

#[test]
fn two_rejections_stop_the_serving_whatever_good_came_before() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    for _ in 0..3 {
        report(&client, &load(&client, TASK), "used_as_is");
    }
    for round in 0..5 {
        assert_eq!(is_served(&client, TASK), round < 2);
        let reply = report(&client, &load(&client, TASK), "rejected");
        assert_eq!(reply["recorded"], round < 2);
    }
}

#[test]
fn good_outcomes_of_an_opened_candidate_make_it_sure_again() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    report(&client, &load(&client, TASK), "wrong_skill");

    // Either context id will do, and the two together count once.
    let offer = load(&client, TASK);
    let opened = open(&client);
    let reply = report(&client, &offer, "used_as_is");
    assert_eq!(reply["skillSlugs"], json!(["teahouse"]));
    assert_eq!(report(&client, &opened, "used_as_is")["recorded"], false);
    assert!(!is_served(&client, TASK));

    let offer = load(&client, LIKE_TASK);
    let opened = open(&client);
    assert_eq!(report(&client, &opened, "used_as_is")["recorded"], true);
    assert_eq!(report(&client, &offer, "used_as_is")["recorded"], false);
    assert!(is_served(&client, TASK));
}

#[test]
fn a_wrong_task_outlasts_many_good_ones_and_the_checkpoint() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    report(&client, &load(&client, TASK), "wrong_skill");
    report(&client, &load(&client, UNLIKE_TASK), "used_as_is");
    let mut log = sandbox.read(LOG);
    let mut good: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    for id in 0..1000 {
        good["id"] = json!(id.to_string());
        log += &format!("{good}\n");
    }
    sandbox.write(LOG, log);
    // The first call makes the checkpoint, and the second reads it.
    assert!(!is_served(&client, TASK));
    assert!(!is_served(&client, TASK));
}

#[test]
fn no_word_of_the_task_is_kept_and_its_sketch_is_not_shared() {
    let sandbox = teahouse();
    sandbox.config("feedback.share = true");
    let client = Client::stdio(&sandbox);
    load(&client, TASK);
    open(&client);
    let private = sandbox.read(LOG);
    assert_eq!(private.matches("\"task\":[").count(), 2);
    assert!(!private.contains("oolong"));

    let shared = files(&sandbox.path(".kitroute/events"));
    let shared: Vec<u8> = shared.into_iter().flat_map(|(_, bytes)| bytes).collect();
    let shared = String::from_utf8(shared).unwrap();
    assert!(shared.contains("activated"));
    assert!(!shared.contains("task") && !shared.contains("offered_in"));
}

#[test]
fn opening_a_skill_is_use_and_serving_it_is_not() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    let audited = || {
        let audit = sandbox.json("audit");
        let mut rows = audit["helpers"].as_array().unwrap().iter();
        let row = rows.find(|row| row["name"] == "teahouse").unwrap();
        json!([row["served"], row["uses"], row["last_used"].is_string()])
    };
    load(&client, TASK);
    assert_eq!(audited(), json!([1, 0, false]));
    assert!(sandbox.json("scores teahouse")["scores"][0]["lastUsed"].is_null());
    open(&client);
    assert_eq!(audited(), json!([1, 1, true]));
}

#[test]
fn summaries_show_the_mean_outcome_but_not_over_http() {
    let sandbox = teahouse();
    let client = Client::stdio(&sandbox);
    client.call(
        "experience_record",
        json!({"name": "jam", "signal": "revised"}),
    );
    let means = |client: &Client| -> Value {
        let page = client.call("list_skills", json!({"detail": "summary"}));
        let skills = page["skills"].as_array().unwrap().iter();
        skills
            .filter_map(|skill| skill.get("meanScore"))
            .cloned()
            .collect()
    };
    assert_eq!(means(&client), json!([0.4]));
    let server = Http::start(&sandbox, "token", &[]);
    assert_eq!(means(&Client::http(&server, "token")), json!([]));
}

#[test]
fn the_instructions_give_both_tiers_before_a_host_cuts_them() {
    let instructions = Client::stdio(&Sandbox::new()).instructions();
    for part in [
        "load_skills",
        "`skills`",
        "`candidates`",
        "description fits.",
    ] {
        assert!(instructions[..250].contains(part), "{part}");
    }
}
