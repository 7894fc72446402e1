//! `list` and `show`: what is installed, and where it is found.

use serde_json::json;

use crate::sandbox::{Sandbox, each, run, skill_text};

#[test]
fn skills_and_subagents_are_found_in_every_hosts_folders() {
    let hosts = [
        "~/.claude",
        "~/.codex",
        "~/.gemini",
        "~/.copilot",
        "~/.cursor",
        "~/.config/opencode",
        ".claude",
        ".codex",
        ".gemini",
        ".github",
        ".cursor",
        ".opencode",
    ];
    let sandbox = Sandbox::new();
    let skills = hosts
        .iter()
        .chain(&["~/.agents", ".agents"])
        .map(|host| format!("{host}/skills"))
        .chain([".skills".to_owned()]);
    for (index, folder) in skills.enumerate() {
        sandbox.write(
            &format!("{folder}/s{index}/SKILL.md"),
            skill_text(&format!("s{index}"), "A skill."),
        );
    }
    for (index, host) in hosts.iter().enumerate() {
        sandbox.write(
            &format!("{host}/agents/a{index}.agent.md"),
            "---\ndescription: An agent.\n---\n",
        );
    }
    sandbox.write("~/.claude/commands/git/ship.md", "Ships the branch.\n");
    sandbox.write(
        "~/.codex/agents/t.toml",
        "name = 'scout'\ndescription = 'Looks.'\ndeveloper_instructions = 'Look.'",
    );
    assert_eq!(
        each(&sandbox.json("list --type skill")["results"], "id").len(),
        hosts.len() + 4
    );
    assert_eq!(
        each(&sandbox.json("list --type agent")["results"], "id").len(),
        hosts.len() + 1
    );
    assert_eq!(
        sandbox.json("show ship")["description"],
        "Ships the branch."
    );
    assert_eq!(sandbox.json("show scout")["content"], "Look.");
    assert_eq!(
        sandbox.json("show a0")["hosts"],
        json!(["claude", "cursor"])
    );
    assert_eq!(sandbox.json("list")["warnings"], json!([]));
}

#[test]
fn servers_are_found_in_every_hosts_config() {
    let sandbox = Sandbox::new();
    let standard = |name: &str| json!({"mcpServers": {name: {"command": name}}});
    for (file, name) in [
        (".mcp.json", "a"),
        ("~/.cursor/mcp.json", "b"),
        ("~/.copilot/mcp-config.json", "c"),
        (".github/mcp.json", "d"),
    ] {
        sandbox.write(file, standard(name).to_string());
    }
    let projects = json!({sandbox.claude_key(): standard("e"), "/another": standard("elsewhere")});
    sandbox.write(
        "~/.claude.json",
        json!({"projects": projects, "mcpServers": standard("a")["mcpServers"]}).to_string(),
    );
    sandbox.write(
        ".gemini/settings.json",
        "{ // ours\n\"mcpServers\": {\"f\": {\"httpUrl\": \"https://host.invalid\"}}}",
    );
    sandbox.write(
        "~/.codex/config.toml",
        "[mcp_servers.g]\ncommand = 'g'\n[mcp_servers.only-a-switch]\nenabled = false",
    );
    sandbox.write(
        "opencode.json",
        r#"{"mcp": {"h": {"type": "local", "command": ["h", "serve"]}}}"#,
    );
    sandbox.write(
        ".vscode/mcp.json",
        r#"{"servers": {"i": {"url": "https://host.invalid"}}}"#,
    );
    assert_eq!(
        each(&sandbox.json("list --type mcp-server")["results"], "name").concat(),
        "abcdefghi"
    );
}

#[test]
fn a_plugins_helpers_carry_its_name() {
    let sandbox = Sandbox::new();
    let installs = json!({"kit@shop": [{"installPath": sandbox.path("~/kit")}], "far@shop": [{"installPath": sandbox.path("~/kit"), "projectPath": "/another"}]});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": installs}).to_string(),
    );
    sandbox
        .write("~/kit/skills/a/SKILL.md", skill_text("a", "A."))
        .write("~/kit/agents/b.md", skill_text("b", "B."));
    sandbox.write("~/kit/.mcp.json", r#"{"c": {"command": "c"}}"#);
    for version in ["1.9.0", "1.10.0"] {
        sandbox.write(
            &format!("~/.codex/plugins/cache/shop/box/{version}/skills/d/SKILL.md"),
            skill_text("d", &format!("v{version}")),
        );
    }
    assert_eq!(
        each(&sandbox.json("list")["results"], "id"),
        [
            "agent/kit:b",
            "mcp-server/kit:c",
            "plugin/box",
            "plugin/kit",
            "skill/box:d",
            "skill/kit:a"
        ]
    );
    assert_eq!(sandbox.json("show box:d")["description"], "v1.10.0");
}

#[test]
fn a_hosts_variable_moves_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("~/moved/skills/a/SKILL.md", skill_text("a", "A."));
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME"] {
        let listing = run(sandbox
            .command(&["list", "--json"])
            .env(variable, sandbox.path("~/moved")))
        .json();
        assert_eq!(each(&listing["results"], "id"), ["skill/a"]);
    }
}

#[test]
fn the_projects_copy_wins_and_one_that_differs_is_reported() {
    let sandbox = Sandbox::demo();
    sandbox.skill("fastapi-endpoints", "An older copy.");
    let listing = sandbox.json("list");
    assert_eq!(each(&listing["warnings"], "code"), ["shadowed"]);
    assert_eq!(sandbox.json("show fastapi-endpoints")["scope"], "project");
    assert_eq!(
        sandbox.json("show skill/fastapi-endpoints@user-claude")["shadowed_by"],
        "skill/fastapi-endpoints"
    );
    assert_eq!(
        sandbox.verdict("fastapi-endpoints@user-claude").0,
        "withheld"
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_and_dead_ends_are_survived() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/.agents/skills/a/SKILL.md", skill_text("a", "A."))
        .link("~/.claude/skills/a", "~/.agents/skills/a");
    sandbox
        .link("~/.claude/skills/loop", "~/.claude/skills")
        .link("~/.claude/skills/self", "~/.claude/skills/self");
    sandbox.link("~/.claude/skills/gone", "~/nowhere");
    let listing = sandbox.json("list");
    assert_eq!(each(&listing["results"], "id"), ["skill/a"]);
    assert!(["claude", "codex"].iter().all(|host| {
        listing["results"][0]["hosts"]
            .as_array()
            .unwrap()
            .contains(&json!(host))
    }));
    assert_eq!(each(&listing["warnings"], "code"), ["dangling-link"; 2]);
}

#[cfg(unix)]
#[test]
fn a_repository_cannot_link_to_the_users_files() {
    let sandbox = Sandbox::new();
    sandbox.write("~/private", "{\"dependencies\": {\"vue\": \"3\"}}");
    for path in [
        ".skills/a/SKILL.md",
        ".claude/commands/b.md",
        "package.json",
        ".mcp.json",
        ".kitroute/wiki/concepts/c.md",
    ] {
        sandbox.link(path, "~/private");
    }
    let listing = sandbox.json("list");
    assert_eq!(listing["results"], json!([]));
    assert_eq!(
        each(&listing["warnings"], "code"),
        ["outside-repository"; 4]
    );
    assert_eq!(sandbox.json("scan")["technologies"], json!([]));
}

#[test]
fn an_edit_that_keeps_a_skills_size_counts_on_the_next_run() {
    let sandbox = Sandbox::new();
    for description in ["One.", "Two.", "Six."] {
        assert_eq!(
            sandbox.skill("a", description).json("show a")["description"],
            description
        );
    }
}

#[test]
fn an_unknown_or_ambiguous_name_is_refused_with_the_candidates() {
    let sandbox = Sandbox::demo();
    sandbox
        .run("show pytest-fixture")
        .refused(&["did you mean `pytest-fixtures`?"]);
    sandbox.write(
        ".claude/agents/commit-messages.md",
        skill_text("commit-messages", "An agent."),
    );
    sandbox
        .run("show commit-messages")
        .refused(&["agent/commit-messages or skill/commit-messages"]);
}

#[test]
fn the_list_counts_tokens_and_all_adds_the_catalog() {
    let sandbox = Sandbox::demo();
    insta::assert_snapshot!(sandbox.run("list").out);
    let harnesses = sandbox.json("list --all --type harness");
    assert!(each(&harnesses["results"], "id").contains(&"harness/codex"));
}
