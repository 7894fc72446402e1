//! Which skills a model is never offered, wherever it asks.

use serde_json::{Value, json};

use crate::client::Client;
use crate::hooks::hook;
use crate::sandbox::{Sandbox, each, skill_text};
use crate::transport::{converse, request};

const NAME: &str = "fastapi-pagination";
const TASK: &str = "Paginate FastAPI list endpoints with opaque cursors and page links";
const CLAUDE_OFF: &str = r#"{"skillOverrides": {"fastapi-pagination": "off"}}"#;
const GEMINI_OFF: &str = r#"{"skills": {"disabled": ["fastapi-pagination"]}}"#;
const CODEX_OFF: &str = "[[skills.config]]\nname = 'fastapi-pagination'\nenabled = false";

/// A FastAPI project, with a skill for it in `folder` and a few others.
fn with_skill_in(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("requirements.txt", "fastapi\n")
        .write(&format!("{folder}/{NAME}/SKILL.md"), skill_text(NAME, TASK))
        .skill(
            "release-notes",
            "Draft the notes of a release from its commits.",
        )
        .skill("chart-colours", "Choose colours for a chart.")
        .skill("trip-planning", "Plan a business trip.");
    sandbox
}

/// The answer that the client with this name gets to one request.
fn ask(sandbox: &Sandbox, client: &str, method: &str, params: Value) -> String {
    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": client, "version": "1"},
    });
    let lines = [request(1, "initialize", hello), request(2, method, params)];
    converse(sandbox, &lines)["2"].to_string()
}

fn is_served(sandbox: &Sandbox, client: &str, name: &str) -> bool {
    let call = json!({"name": "activate_skill", "arguments": {"name": name}});
    ask(sandbox, client, "tools/call", call).contains("Steps for")
}

/// For each way in which a model can come upon the skill, whether it does.
fn offers(sandbox: &Sandbox) -> Vec<(&'static str, bool)> {
    let client = Client::stdio(sandbox);
    let found = sandbox.json(&format!("search {TASK}"));
    let mut marked = found["results"].as_array().unwrap().clone();
    marked.retain(|result| result["confident"] == true || result["candidate"] == true);
    let messages = json!([{"role": "user", "content": TASK}]);
    let file = json!({"uri": format!("skill://{NAME}/SKILL.md")});
    let misspelt = client.raw("activate_skill", json!({"name": "fastapi-paginaton"}));
    let replies = [
        ("load", sandbox.manifest()["load"].clone()),
        ("search", json!(marked)),
        (
            "load_skills",
            client.call("load_skills", json!({"task": TASK})),
        ),
        (
            "load_skills with no task",
            client.call("load_skills", json!({})),
        ),
        ("list_skills", client.call("list_skills", json!({}))),
        (
            "a query",
            client.call("list_skills", json!({"query": TASK})),
        ),
        (
            "pack_context",
            client.call(
                "pack_context",
                json!({"messages": messages, "budget": 4000}),
            ),
        ),
        ("a hint", json!(misspelt.0)),
        (
            "resources/list",
            json!(client.request("resources/list", json!({}))),
        ),
        (
            "resources/read",
            json!(client.request("resources/read", file)),
        ),
        (
            "skills/list",
            json!(client.request("skills/list", json!({}))),
        ),
        ("start", hook(sandbox, "start", "claude", "", &[])),
        ("prompt", hook(sandbox, "prompt", "claude", TASK, &[])),
    ];
    replies
        .into_iter()
        .map(|(way, reply)| (way, reply.to_string().contains(NAME)))
        .collect()
}

#[track_caller]
fn assert_never_offered(sandbox: &Sandbox, verdict: &str, reason: &str) {
    for (way, is_offered) in offers(sandbox) {
        assert!(!is_offered, "{way} offers it");
    }
    Client::stdio(sandbox).refused("activate_skill", json!({"name": NAME}), reason);
    let id = format!("skill/{NAME}");
    let (given, explanation) = sandbox.verdict(&id);
    assert_eq!(given, verdict, "{explanation}");
    assert_eq!(
        sandbox.json(&format!("show {id}"))["not_offered"],
        explanation
    );
}

#[test]
fn a_skill_that_nothing_rules_out_is_offered_everywhere() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.write(
        "~/.claude/settings.json",
        CLAUDE_OFF.replace("off", "name-only"),
    );
    for (way, is_offered) in offers(&sandbox) {
        assert!(is_offered, "{way} does not offer it");
    }
}

#[test]
fn a_skill_that_a_page_rules_out_is_never_offered() {
    for (keys, reason) in [
        ("never_load: true", "`never_load`"),
        ("status: broken", "`broken`"),
    ] {
        let sandbox = with_skill_in("~/.claude/skills");
        sandbox.page(&format!("skills/{NAME}"), keys);
        assert_never_offered(&sandbox, "unload", reason);
    }
}

#[test]
fn a_deprecated_skill_is_served_only_by_name() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.page(&format!("skills/{NAME}"), "status: deprecated");
    let loaded = Client::stdio(&sandbox).call("load_skills", json!({"task": TASK}));
    assert!(!loaded.to_string().contains(NAME));
    assert!(is_served(&sandbox, "other", NAME));
}

#[test]
fn a_dismissed_skill_is_never_offered_even_from_an_older_briefing() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.manifest();
    sandbox.json(&format!("dismiss {NAME}"));
    assert_eq!(hook(&sandbox, "prompt", "claude", TASK, &[]), Value::Null);
    assert_never_offered(&sandbox, "standby", "kitroute dismiss --undo");
}

#[test]
fn a_skill_for_a_person_to_start_is_never_offered_nor_unloaded() {
    let sandbox = with_skill_in("~/.claude/skills");
    let description = format!("{TASK}\ndisable-model-invocation: true");
    sandbox.skill(NAME, &description);
    assert_never_offered(&sandbox, "standby", "only for a person to start");
    sandbox.write("requirements.txt", "django\n");
    assert_eq!(sandbox.verdict(NAME).0, "standby");
}

#[test]
fn a_mark_beside_the_main_file_counts_as_soon_as_it_changes() {
    let sandbox = with_skill_in("~/.claude/skills");
    let file = format!("~/.claude/skills/{NAME}/agents/openai.yaml");
    assert_eq!(sandbox.verdict(NAME).0, "load");
    sandbox.write(&file, "policy:\n  allow_implicit_invocation: false\n");
    assert_never_offered(&sandbox, "standby", "only for a person to start");
    sandbox.write(&file, "policy:\n  allow_implicit_invocation: true\n");
    assert_eq!(sandbox.verdict(NAME).0, "load");
    sandbox.write(&file, "policy: [\n  allow_implicit_invocation: false\n");
    assert_eq!(each(&sandbox.manifest()["warnings"], "code"), ["syntax"]);
}

#[test]
fn a_skill_that_the_user_switched_off_is_never_offered() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.write("~/.claude/settings.json", CLAUDE_OFF);
    assert_never_offered(
        &sandbox,
        "standby",
        "switched off by the user in Claude Code",
    );
    assert!(sandbox.verdict(NAME).1.ends_with("settings.json"));
}

#[test]
fn each_hosts_switches_bind_that_host_alone() {
    let hidden = CLAUDE_OFF.replace("off", "user-invocable-only");
    let denied = r#"{"permissions": {"deny": ["Skill(fastapi-pagination *)"]}}"#;
    let copilot = r#"{"disabledSkills": ["fastapi-pagination"]}"#;
    let opencode = r#"{"permission": {"skill": {"*": "allow", "fastapi-*": "deny"}}}"#;
    for (client, file, settings) in [
        ("claude-code", ".claude/settings.json", CLAUDE_OFF),
        ("claude-code", ".claude/settings.local.json", &hidden),
        ("claude-code", "~/.claude/settings.json", denied),
        ("codex-mcp-client", "~/.codex/config.toml", CODEX_OFF),
        (
            "gemini-cli-mcp-client",
            "~/.gemini/settings.json",
            GEMINI_OFF,
        ),
        ("gemini-cli-mcp-client", ".gemini/settings.json", GEMINI_OFF),
        (
            "github-copilot-developer",
            "~/.copilot/settings.json",
            copilot,
        ),
        (
            "github-copilot-developer",
            ".github/copilot/settings.local.json",
            copilot,
        ),
        ("opencode", "~/.config/opencode/opencode.json", opencode),
        ("opencode", ".opencode/opencode.jsonc", opencode),
    ] {
        let sandbox = with_skill_in("~/.agents/skills");
        sandbox.write(file, settings);
        assert!(!is_served(&sandbox, client, NAME), "{file}");
        assert!(
            !ask(&sandbox, client, "resources/list", json!({})).contains(NAME),
            "{file}"
        );
        assert!(is_served(&sandbox, "cursor-vscode", NAME), "{file}");
        // Of these hosts, only Claude Code does not see the folder.
        assert_eq!(
            is_served(&sandbox, "other", NAME),
            client == "claude-code",
            "{file}"
        );
    }
}

#[test]
fn a_project_overrules_the_user_only_as_the_host_lets_it() {
    let sandbox = with_skill_in("~/.agents/skills");
    sandbox
        .write("~/.claude/settings.json", CLAUDE_OFF)
        .write(
            ".claude/settings.local.json",
            CLAUDE_OFF.replace("off", "on"),
        )
        .write(".codex/config.toml", CODEX_OFF);
    assert!(is_served(&sandbox, "claude-code", NAME));
    assert!(is_served(&sandbox, "codex-mcp-client", NAME));
    let denied = json!({"permissions": {"deny": [format!("Skill({NAME})")]}});
    sandbox.write("~/.claude/settings.json", denied.to_string());
    assert!(!is_served(&sandbox, "claude-code", NAME));
}

#[test]
fn a_switch_may_name_a_path_a_folder_or_a_plugin() {
    let sandbox = with_skill_in("~/.agents/skills");
    let main_file = sandbox.path(&format!("~/.agents/skills/{NAME}/SKILL.md"));
    let by_path = format!(
        "[[skills.config]]\npath = '{}'\nenabled = false",
        main_file.display()
    );
    let plugins = json!({"plugins": {"kit@shop": [{"installPath": sandbox.path("~/kit")}]}});
    sandbox
        .write(
            "~/.claude/skills/folder/SKILL.md",
            skill_text("declared", "Rename."),
        )
        .write("~/kit/skills/lint/SKILL.md", skill_text("lint", "Lint."))
        .write(
            "~/.claude/plugins/installed_plugins.json",
            plugins.to_string(),
        )
        .write("~/.codex/config.toml", by_path)
        .write(
            ".claude/settings.json",
            r#"{"skillOverrides": {"folder": "off", "lint": "off"}}"#,
        );
    assert!(!is_served(&sandbox, "codex-mcp-client", NAME));
    assert!(!is_served(&sandbox, "claude-code", "declared"));
    assert!(is_served(&sandbox, "claude-code", "kit:lint"));
    sandbox.write(
        ".claude/settings.json",
        r#"{"enabledPlugins": {"kit@shop": false}}"#,
    );
    assert!(!is_served(&sandbox, "claude-code", "kit:lint"));
}

#[test]
fn a_skill_that_apply_hid_is_served_until_the_user_says_otherwise() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.write(
        "~/.agents/skills/haiku/SKILL.md",
        skill_text("haiku", "Write a haiku."),
    );
    for (host, file, name) in [
        ("claude", ".claude/settings.local.json", "trip-planning"),
        ("copilot", ".github/copilot/settings.local.json", "haiku"),
        ("opencode", ".opencode/opencode.jsonc", "haiku"),
    ] {
        sandbox.json(&format!("init --host {host} --yes"));
        sandbox.json(&format!("apply --host {host} --lazy --yes"));
        assert!(sandbox.read(file).contains(name), "{host}");
        assert!(is_served(&sandbox, "other", name), "{host}");
    }
    let local = sandbox.read(".claude/settings.local.json");
    sandbox.write(
        ".claude/settings.local.json",
        local.replace("user-invocable-only", "off"),
    );
    assert!(!is_served(&sandbox, "claude-code", "trip-planning"));
}

#[test]
fn the_hooks_and_apply_go_by_their_own_host() {
    let sandbox = with_skill_in("~/.agents/skills");
    sandbox
        .write("~/.gemini/settings.json", GEMINI_OFF)
        .manifest();
    let says = |moment, host| {
        hook(&sandbox, moment, host, TASK, &[])
            .to_string()
            .contains(NAME)
    };
    assert!(!says("prompt", "gemini") && says("prompt", "codex"));
    assert!(!says("start", "gemini") && says("start", "codex"));
    let plan = sandbox.json("apply --host claude --dry-run");
    assert!(plan.to_string().contains(NAME), "{plan}");
}

#[test]
fn the_lock_does_not_depend_on_a_persons_switches() {
    let sandbox = with_skill_in(".claude/skills");
    let locked = sandbox.run("lock");
    assert_eq!(locked.code, 0, "{}", locked.err);
    sandbox.write(".claude/settings.local.json", CLAUDE_OFF);
    assert_eq!(sandbox.verdict(NAME).0, "standby");
    assert_eq!(sandbox.run("check").code, 0);
}

#[test]
fn settings_that_do_not_parse_are_a_warning() {
    let sandbox = with_skill_in("~/.claude/skills");
    sandbox.write(".claude/settings.local.json", "{\"skillOverrides\":");
    assert_eq!(each(&sandbox.manifest()["warnings"], "code"), ["syntax"]);
}
