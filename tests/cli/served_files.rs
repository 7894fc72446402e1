//! A served skill can find the files that come with it.

use serde_json::{Value, json};

use crate::client::{Client, Http};
use crate::sandbox::Sandbox;

const FOLDER: &str = "~/.claude/skills/quokkas";
const TASK: &str = "groom the quokkas with a soft brush";

fn with_body(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .skill("jam", "Makes plum jam.")
        .write(&format!("{FOLDER}/SKILL.md"), skill_with(body))
        .write(&format!("{FOLDER}/scripts/brush.sh"), "cd $SKILL_DIR");
    sandbox
}

fn skill_with(body: &str) -> String {
    format!("---\nname: quokkas\ndescription: Grooms quokkas with a soft brush.\n---\n{body}")
}

fn load(client: &Client) -> Value {
    client.call("load_skills", json!({"task": TASK}))
}

fn folder(sandbox: &Sandbox) -> String {
    sandbox.path(FOLDER).to_str().unwrap().to_owned()
}

#[test]
fn a_served_skill_has_its_folder_its_files_and_a_way_to_read_them() {
    let sandbox = with_body("Run `sh ${CLAUDE_SKILL_DIR}/scripts/brush.sh`.");
    let client = Client::stdio(&sandbox);
    let reply = load(&client);
    let skill = &reply["skills"][0];
    let filled = format!("Run `sh {}/scripts/brush.sh`.", folder(&sandbox));
    assert_eq!(skill["content"], filled);
    assert_eq!(sandbox.json("show quokkas")["content"], filled);
    assert_eq!(skill["folder"], folder(&sandbox));
    assert_eq!(skill["files"], json!(["scripts/brush.sh"]));
    assert!(reply["message"].as_str().unwrap().contains("`file`"));

    let messages = json!([{"role": "user", "content": TASK}]);
    let packed = client.call(
        "pack_context",
        json!({"budget": 2000, "messages": messages}),
    );
    assert_eq!(packed["packed"]["skills"][0]["content"], filled);
    let script = json!({"name": "quokkas", "file": "scripts/brush.sh"});
    assert_eq!(
        client.call("activate_skill", script)["content"],
        "cd $SKILL_DIR"
    );

    let plain = client.call("load_skills", json!({"task": "make plum jam"}));
    assert_eq!(plain["skills"][0]["files"], json!([]));
    assert_eq!(plain["message"], Value::Null);
}

#[cfg(unix)]
#[test]
fn only_a_variable_that_means_the_skills_folder_is_filled_in() {
    // An `@` stands for the folder.
    let cases = [
        ("cd {baseDir} && ls", "cd @ && ls"),
        ("$CLAUDE_SKILL_DIR/new ${SKILL_DIR}/a", "@/new @/a"),
        ("sh <skill-path>/scripts/brush.sh", "sh @/scripts/brush.sh"),
        ("${CLAUDE_PLUGIN_ROOT}/skills/quokkas/a", "@/a"),
        ("See ${CLAUDE_PLUGIN_ROOT}/scripts.", "See @/scripts."),
        (
            "${CLAUDE_PLUGIN_ROOT}/hooks/a",
            "${CLAUDE_PLUGIN_ROOT}/hooks/a",
        ),
        ("cp -r <skill-path> old", "cp -r <skill-path> old"),
        (
            "SKILL_DIR=new; ls $SKILL_DIR",
            "SKILL_DIR=new; ls $SKILL_DIR",
        ),
        ("$SKILL_DIRS ${HOME} {é} $", "$SKILL_DIRS ${HOME} {é} $"),
    ];
    let sandbox = with_body("");
    let client = Client::stdio(&sandbox);
    for (written, expected) in cases {
        sandbox.write(&format!("{FOLDER}/SKILL.md"), skill_with(written));
        let opened = client.call("activate_skill", json!({"name": "quokkas"}));
        assert_eq!(opened["content"], expected.replace('@', &folder(&sandbox)));
    }
}

#[test]
fn a_plugins_skill_gets_the_plugins_folder() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.path("~/zoo");
    let installed = json!({"plugins": {"zoo@market": [{"scope": "user", "installPath": plugin}]}});
    sandbox
        .write(
            "~/.claude/plugins/installed_plugins.json",
            installed.to_string(),
        )
        .write(
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"zoo@market": true}}"#,
        )
        .write(
            "~/zoo/skills/quokkas/SKILL.md",
            skill_with("${CLAUDE_PLUGIN_ROOT}/bin"),
        );
    let reply = load(&Client::stdio(&sandbox));
    assert_eq!(
        reply["skills"][0]["content"],
        format!("{}/bin", plugin.display())
    );
}

#[test]
fn over_http_there_are_files_but_no_path() {
    let sandbox = with_body("Run {baseDir}/scripts/brush.sh.");
    let server = Http::start(&sandbox, "token", &[]);
    let reply = load(&Client::http(&server, "token"));
    assert_eq!(
        reply["skills"][0]["content"],
        "Run {baseDir}/scripts/brush.sh."
    );
    assert_eq!(reply["skills"][0]["files"], json!(["scripts/brush.sh"]));
    assert!(!reply.to_string().contains("folder"));
}

#[test]
fn a_large_skill_fits_the_reply_and_its_parts_add_up() {
    let body = "## Step\n\nRun {baseDir}/scripts/brush.sh.\n\n".repeat(500);
    let sandbox = with_body(&body);
    for number in 0..200 {
        sandbox.write(&format!("{FOLDER}/data/fur/{number}.csv"), "");
    }
    let client = Client::stdio(&sandbox);
    let reply = client.call("load_skills", json!({"task": TASK, "budget": 4750}));
    assert!(reply.to_string().len() <= 19_000);
    let mut part = reply["skills"][0].clone();
    let files = part["files"].as_array().unwrap();
    assert!(files.contains(&json!("scripts/brush.sh")));
    assert_eq!(part["more_files"], 201 - files.len());

    let mut joined = part["content"].as_str().unwrap().to_owned();
    while let Some(offset) = part["next_offset"].as_u64() {
        part = client.call(
            "activate_skill",
            json!({"name": "quokkas", "offset": offset}),
        );
        joined += part["content"].as_str().unwrap();
    }
    assert_eq!(joined, body.replace("{baseDir}", &folder(&sandbox)));
}
