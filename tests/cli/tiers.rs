//! What `load_skills` serves, what it only names, and what it leaves out.

use serde_json::json;

use crate::client::Client;
use crate::hooks::mention;
use crate::sandbox::{Sandbox, each};

const NONE: [&str; 0] = [];

fn office() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .skill(
            "changelog-entries",
            "Write a changelog entry for a merged change.",
        )
        .skill(
            "meeting-minutes",
            "Turn a meeting transcript into minutes with action items.",
        )
        .skill("alt-text", "Describe images for screen readers.");
    sandbox
}

fn skill_with(sandbox: &Sandbox, name: &str, description: &str, keys: &str) {
    sandbox.write(
        &format!("~/.claude/skills/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n{keys}\n---\nSteps.\n"),
    );
}

#[track_caller]
fn check(sandbox: &Sandbox, task: &str, served: &[&str], candidates: &[&str]) {
    let reply = Client::stdio(sandbox).call("load_skills", json!({"task": task}));
    assert_eq!(each(&reply["skills"], "slug"), served, "{task}");
    assert_eq!(each(&reply["candidates"], "slug"), candidates, "{task}");
}

#[test]
fn a_sure_match_is_served_a_doubtful_one_named_and_small_talk_gets_neither() {
    let sandbox = office();
    check(
        &sandbox,
        "write a changelog entry",
        &["changelog-entries"],
        &NONE,
    );
    let doubtful = "send the transcript to finance and legal";
    check(&sandbox, doubtful, &NONE, &["meeting-minutes"]);
    check(&sandbox, "thanks, that change looks good", &NONE, &NONE);
}

#[test]
fn the_bar_for_serving_is_a_setting() {
    let sandbox = office();
    sandbox.config("[search]\nmin_score = 1\n");
    check(
        &sandbox,
        "write up the changelog for this week",
        &NONE,
        &["changelog-entries"],
    );
}

#[test]
fn a_task_with_two_parts_gets_a_skill_for_each() {
    let task = "turn the meeting transcript into minutes, and describe images for screen readers";
    let reply = Client::stdio(&office()).call("load_skills", json!({"task": task}));
    let mut served = each(&reply["skills"], "slug");
    served.sort_unstable();
    assert_eq!(served, ["alt-text", "meeting-minutes"]);
}

#[test]
fn of_two_alternatives_one_is_served() {
    let sandbox = office();
    sandbox.skill("history", "Write a changelog entry for a merged change.");
    check(
        &sandbox,
        "write a changelog entry for the merged change",
        &["changelog-entries"],
        &["history"],
    );
}

#[test]
fn a_declared_trigger_is_a_sure_match() {
    for keys in [
        "triggers: [auth, login, jwt, oauth]",
        "metadata:\n  triggers: auth, login",
    ] {
        let sandbox = office();
        skill_with(&sandbox, "auth", "Authentication patterns", keys);
        for task in ["refactor the auth module", "fix login"] {
            check(&sandbox, task, &["auth"], &NONE);
        }
    }
}

#[test]
fn a_skill_is_not_offered_for_what_it_says_it_is_not_for() {
    let sandbox = office();
    sandbox.skill(
        "contract-letters",
        "Draft contract letters. Do not use for spreadsheets, pivot tables or budget forecasts.",
    );
    check(
        &sandbox,
        "draft a contract letter",
        &["contract-letters"],
        &NONE,
    );
    check(
        &sandbox,
        "build a pivot table in the budget forecast spreadsheet",
        &NONE,
        &NONE,
    );
    check(
        &sandbox,
        "put the contract into a budget forecast spreadsheet",
        &NONE,
        &NONE,
    );
}

#[test]
fn the_stack_does_not_make_a_match() {
    let sandbox = office();
    sandbox
        .write("requirements.txt", "fastapi\n")
        .skill(
            "fastapi-patterns",
            "FastAPI routers, dependencies, settings and security for an app.",
        )
        .skill("security-audit", "Audit code for security holes.");
    let reply = Client::stdio(&sandbox).call(
        "load_skills",
        json!({"task": "audit the app for security holes"}),
    );
    assert_eq!(each(&reply["skills"], "slug"), ["security-audit"]);
}

#[test]
fn a_weaker_skill_is_not_served_past_one_that_is_ruled_out() {
    let task = "purge the staging database and reseed it";
    let sandbox = office();
    sandbox.skill("database-care", "Purge the staging database of old rows.");
    check(&sandbox, task, &["database-care"], &NONE);

    let description = "Purge the staging database and reseed it.";
    skill_with(
        &sandbox,
        "purge-staging",
        description,
        "disable-model-invocation: true",
    );
    check(&sandbox, task, &NONE, &["database-care"]);
}

#[test]
fn a_skill_with_paths_is_served_only_for_its_files() {
    let sandbox = office();
    sandbox
        .write("site/intro.md", "Hello.\n")
        .write("po/de.po", "\n");
    skill_with(
        &sandbox,
        "proofreading",
        "Proofread spelling and grammar.",
        "paths: 'site/**/*.md'",
    );
    let task = "proofread the spelling and grammar";
    check(&sandbox, task, &["proofreading"], &NONE);
    check(
        &sandbox,
        &format!("{task} of site/intro.md"),
        &["proofreading"],
        &NONE,
    );
    check(
        &sandbox,
        &format!("{task} of po/de.po"),
        &NONE,
        &["proofreading"],
    );
}

#[test]
fn the_prompt_hook_heeds_a_skills_paths_and_the_language_of_a_named_file() {
    let sandbox = office();
    sandbox
        .write("site/intro.md", "Hello.\n")
        .write("po/de.po", "\n")
        .write("go.mod", "module shop\n")
        .write("main.go", "package main\n")
        .skill("golang-fuzzing", "Fuzz Golang parsers with a seed corpus.");
    let keys = "paths: 'site/**/*.md'";
    skill_with(
        &sandbox,
        "proofreading",
        "Proofread spelling and grammar.",
        keys,
    );
    sandbox.manifest();

    let cases = [
        (
            "proofread the spelling and grammar of",
            "po/de.po",
            "site/intro.md",
        ),
        (
            "fuzz the parsers with a seed corpus in",
            "tool.py",
            "main.go",
        ),
    ];
    for (task, other_file, own_file) in cases {
        assert_eq!(mention(&sandbox, &format!("{task} {other_file}"), &[]), "");
        assert_ne!(mention(&sandbox, &format!("{task} {own_file}"), &[]), "");
    }
}

#[test]
fn a_question_is_less_sure_than_a_request_in_the_same_words() {
    let sandbox = office();
    let score = |task: &str| {
        let found = sandbox.json(&format!("search --installed {task}"));
        found["results"][0]["score"].as_f64().unwrap()
    };
    assert!(score("what are screen readers") < score("for screen readers"));
}
