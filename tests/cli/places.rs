//! The inventory has what each host would load, and knows what the user has switched off.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, run, skill_text};

const CHECKOUT: &str = "Add a step to the checkout wizard.";

#[track_caller]
fn ids(sandbox: &Sandbox) -> Vec<String> {
    let listing = sandbox.json("list");
    each(&listing["results"], "id")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn add_skill(sandbox: &Sandbox, folder: &str, name: &str) {
    sandbox.write(
        &format!("{folder}/{name}/SKILL.md"),
        skill_text(name, CHECKOUT),
    );
}

fn listing_tokens(sandbox: &Sandbox, host: &str) -> u64 {
    let audit = sandbox.json(&format!("audit --host {host}"));
    audit["cost"]["hosts"][0]["now"]["whole_tokens"]
        .as_u64()
        .unwrap()
}

#[test]
fn a_variable_moves_a_hosts_folder() {
    for (variable, moved, usual) in [
        ("COPILOT_HOME", "skills", ".copilot/skills"),
        ("GEMINI_CLI_HOME", ".gemini/skills", ".gemini/skills"),
        ("GEMINI_CLI_HOME", ".agents/skills", ".gemini/skills"),
    ] {
        let sandbox = Sandbox::new();
        add_skill(&sandbox, &format!("~/moved/{moved}"), "new");
        add_skill(&sandbox, &format!("~/{usual}"), "old");
        let mut command = sandbox.command(&["list", "--json"]);
        let listing = run(command.env(variable, sandbox.path("~/moved"))).json();
        let host = variable.split('_').next().unwrap().to_lowercase();
        let results = listing["results"].as_array().unwrap().iter();
        let seen: Vec<&Value> = results
            .filter(|row| row["hosts"].as_array().unwrap().contains(&json!(host)))
            .map(|row| &row["id"])
            .collect();
        assert_eq!(seen, ["skill/new"], "{variable} {moved}");
    }
}

#[test]
fn opencode_has_singular_folders_listed_paths_and_claudes_project_skills() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox, ".opencode/skill", "a");
    add_skill(&sandbox, "~/.config/opencode/skill", "b");
    add_skill(&sandbox, "guides", "c");
    add_skill(&sandbox, "~/shared", "d");
    add_skill(&sandbox, ".claude/skills", "e");
    sandbox
        .write(
            "~/.config/opencode/agent/f.md",
            skill_text("f", "Proofreads."),
        )
        .write(
            "opencode.json",
            r#"{"skills": {"paths": ["./guides", "~/shared"]}}"#,
        );
    let listing = sandbox.json("list");
    assert_eq!(
        each(&listing["results"], "name"),
        ["f", "a", "b", "c", "d", "e"]
    );
    for row in listing["results"].as_array().unwrap() {
        assert!(
            row["hosts"]
                .as_array()
                .unwrap()
                .contains(&json!("opencode")),
            "{row}"
        );
    }
}

#[test]
fn a_packages_own_skill_is_found_from_the_root_and_costs_nothing_there() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("minutes", "Turn a transcript into minutes.")
        .write("package.json", r#"{"workspaces": ["apps/*"]}"#)
        .write("apps/playground/package.json", r#"{"name": "playground"}"#);
    let cost = listing_tokens(&sandbox, "claude");
    add_skill(&sandbox, "apps/playground/.claude/skills", "checkout-step");
    add_skill(&sandbox, "billing/.agents/skills", "checkout-step");
    for foreign in [
        "fixtures/a",
        "examples/a",
        "vendor/a",
        "node_modules/a",
        "tests/a",
    ] {
        add_skill(&sandbox, &format!("{foreign}/.claude/skills"), "foreign");
    }

    let both = [
        "skill/checkout-step",
        "skill/checkout-step@project-billing-agents",
    ];
    assert_eq!(ids(&sandbox), [both[0], both[1], "skill/minutes"]);
    let found = sandbox.json("search checkout-wizard-step --installed");
    assert_eq!(each(&found["results"], "id"), both);
    assert_eq!(found["results"][0]["only_in"], "apps/playground");
    assert_eq!(listing_tokens(&sandbox, "claude"), cost);
    assert_eq!(sandbox.verdict(both[0]).0, "standby");

    let mut inside = sandbox.command(&["show", both[0], "--json"]);
    let shown = run(inside.current_dir(sandbox.path("billing"))).json();
    assert_eq!(
        (&shown["root"], &shown["only_in"]),
        (&json!("project-billing-agents"), &Value::Null)
    );
}

#[test]
fn a_manifest_that_knew_only_the_usual_folders_still_passes() {
    let sandbox = Sandbox::new();
    sandbox.json("lock");
    let mut lock: Value = serde_json::from_str(&sandbox.read(".kitroute/manifest.json")).unwrap();
    add_skill(&sandbox, "web/.claude/skills", "a");
    add_skill(&sandbox, ".opencode/skill", "b");
    assert_eq!(sandbox.run("check").code, 1);

    lock.as_object_mut().unwrap().remove("places").unwrap();
    sandbox.write(".kitroute/manifest.json", lock.to_string());
    assert_eq!(sandbox.run("check").code, 0);
    add_skill(&sandbox, ".claude/skills", "c");
    assert_eq!(sandbox.run("check").code, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_whose_name_is_not_utf8_is_a_warning() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    sandbox
        .write("requirements.txt", "fastapi\n")
        .skill("django", "Views.");
    let folder = sandbox
        .path("~/.claude/skills")
        .join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("SKILL.md"), skill_text("fastapi", "Routes.")).unwrap();
    let applied = sandbox.run("apply --yes --host claude,codex");
    assert_eq!(applied.code, 0, "{}", applied.err);
    assert!(
        applied.err.contains("caf") && applied.err.contains("UTF-8"),
        "{}",
        applied.err
    );
    assert!(
        sandbox
            .read(".claude/settings.local.json")
            .contains("django")
    );
}

#[test]
fn a_skill_or_subagent_that_the_user_switched_off_is_shown_as_off_and_costs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.skill("minutes", "Turn a transcript into minutes.");
    let cost = listing_tokens(&sandbox, "claude");
    let settings = json!({"skillOverrides": {"a": "off"}, "permissions": {"deny": ["Agent(b)"]}});
    sandbox
        .skill("a", CHECKOUT)
        .write("~/.claude/agents/b.md", skill_text("b", CHECKOUT))
        .write("~/.claude/settings.json", settings.to_string());
    assert_eq!(listing_tokens(&sandbox, "claude"), cost);
    assert_eq!(sandbox.run("list").out.matches("off in claude").count(), 2);
}

#[test]
fn each_hosts_switch_for_a_server_is_read() {
    const SERVER: &str = r#"{"mcpServers": {"x": {"command": "x"}}}"#;
    for (host, config, server, file, switch) in [
        (
            "claude",
            ".mcp.json",
            SERVER,
            ".claude/settings.json",
            r#"{"deniedMcpServers": [{"serverName": "x"}]}"#,
        ),
        (
            "claude",
            ".mcp.json",
            SERVER,
            ".claude/settings.json",
            r#"{"disabledMcpjsonServers": ["x"]}"#,
        ),
        (
            "claude",
            ".mcp.json",
            SERVER,
            "~/.claude.json",
            r#"{"projects": {"REPO": {"disabledMcpServers": ["x"]}}}"#,
        ),
        (
            "copilot",
            ".mcp.json",
            SERVER,
            "~/.copilot/settings.json",
            r#"{"disabledMcpServers": ["x"]}"#,
        ),
        (
            "gemini",
            "~/.gemini/settings.json",
            SERVER,
            ".gemini/settings.json",
            r#"{"mcp": {"excluded": ["x"]}}"#,
        ),
        (
            "gemini",
            "~/.gemini/settings.json",
            SERVER,
            "~/.gemini/mcp-server-enablement.json",
            r#"{"x": {"enabled": false}}"#,
        ),
        (
            "codex",
            "~/.codex/config.toml",
            "mcp_servers.x.command = 'x'",
            ".codex/config.toml",
            "mcp_servers.x.enabled = false",
        ),
        (
            "opencode",
            "opencode.json",
            r#"{"mcp": {"x": {"command": ["x"]}}}"#,
            ".opencode/opencode.json",
            r#"{"mcp": {"x": {"enabled": false}}}"#,
        ),
    ] {
        let sandbox = Sandbox::new();
        let repo = json!(sandbox.repo).to_string();
        sandbox
            .write(config, server)
            .write(file, switch.replace("\"REPO\"", &repo));
        assert_eq!(
            sandbox.json("list")["results"][0]["off_in"],
            json!([host]),
            "{switch}"
        );
    }
}

#[test]
fn what_apply_switched_off_is_not_taken_for_the_users_choice() {
    let sandbox = Sandbox::new();
    sandbox
        .write("requirements.txt", "flask\n")
        .write("~/.claude/agents/django.md", skill_text("django", "Views."))
        .write(
            "~/.claude.json",
            r#"{"mcpServers": {"x": {"command": "x"}}}"#,
        )
        .write("~/.codex/config.toml", "mcp_servers.x.command = 'x'")
        .own_page("mcp-servers/x", "never_load: true");
    sandbox.json("apply --yes");
    let applied = sandbox.read(".claude/settings.local.json");
    assert!(
        applied.contains("Agent(django)") && applied.contains("serverName"),
        "{applied}"
    );
    assert!(!sandbox.run("list").out.contains("off in"));
    sandbox.json("apply --yes");
    assert_eq!(sandbox.read(".claude/settings.local.json"), applied);
}

#[test]
fn a_deprecated_server_that_the_stack_uses_gets_a_warning_and_no_switch() {
    let sandbox = Sandbox::new();
    let server = json!({"command": "npx", "args": ["-y", "@modelcontextprotocol/server-postgres"]});
    sandbox
        .write("requirements.txt", "flask\npsycopg2\n")
        .write(
            ".mcp.json",
            json!({"mcpServers": {"db": server}}).to_string(),
        );
    let planned = sandbox.run("apply --yes --host claude --pick db");
    assert!(
        planned.err.contains("kitroute add mcp-server/postgres"),
        "{}",
        planned.err
    );
    assert!(!sandbox.path(".claude/settings.local.json").exists());
    assert_eq!(
        each(&sandbox.manifest()["warnings"], "code"),
        ["deprecated"]
    );
    sandbox.json("lock");
    assert_eq!(sandbox.run("check").code, 0);

    sandbox.write("requirements.txt", "flask\n");
    assert_eq!(sandbox.verdict("mcp-server/db").0, "unload");
}
