//! What `init` lets a model call, how it upgrades, and `init --user`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::hooks::{feed, hook};
use crate::sandbox::{Sandbox, each, files, project, run};
use crate::transport::{converse, request};

const HOSTS: &str = "claude,codex,gemini,copilot,opencode,cursor,vscode";
const CLAUDE_SETTINGS: &str = ".claude/settings.local.json";
const GEMINI_SETTINGS: &str = ".gemini/settings.json";
const ALLOWED: [&str; 5] = [
    "load_skills",
    "activate_skill",
    "list_skills",
    "recommend",
    "report_outcome",
];

fn config(sandbox: &Sandbox, path: &str) -> Value {
    let text = sandbox.read(path);
    if path.ends_with(".toml") {
        toml::from_str(&text).unwrap()
    } else {
        serde_json::from_str(&text).unwrap()
    }
}

fn claude_rules() -> Value {
    json!(ALLOWED.map(|tool| format!("mcp__kitroute__{tool}")))
}

/// Every file in the repository and in the hosts' folders.
fn hosts_files(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let mut all = [files(&sandbox.repo), files(&sandbox.home)].concat();
    let own_folders = [sandbox.path("~/.local"), sandbox.path("~/.cache")];
    all.retain(|(path, _)| !own_folders.iter().any(|folder| path.starts_with(folder)));
    all
}

#[test]
fn init_allows_the_core_tools_shows_each_and_allows_no_other_of_any_set() {
    let sandbox = Sandbox::new();
    let plan = sandbox.run("init --host claude --dry-run").out;
    for tool in ALLOWED {
        assert!(plan.contains(&format!("{tool}, without a question")));
    }
    sandbox.json("init --yes --tools all --host claude,gemini,copilot");
    assert_eq!(
        config(&sandbox, CLAUDE_SETTINGS)["permissions"]["allow"],
        claude_rules()
    );
    let gemini = config(&sandbox, GEMINI_SETTINGS);
    assert_eq!(gemini["mcpServers"]["kitroute"]["trust"], Value::Null);
    let names = ALLOWED.map(|tool| format!("mcp_kitroute_{}", tool.replace("activate", "open")));
    assert_eq!(gemini["tools"]["allowed"], json!(names));
    let copilot = config(&sandbox, "~/.copilot/permissions-config.json");
    let approvals = &copilot["locations"][sandbox.repo.to_str().unwrap()]["tool_approvals"];
    assert_eq!(each(approvals, "toolName"), ["report_outcome"]);
}

#[test]
fn the_core_set_which_gemini_trusts_whole_is_the_allowed_tools_and_all_but_one_only_read() {
    let sandbox = Sandbox::new();
    let plan = sandbox.run("init --yes --host gemini").out;
    assert!(plan.contains("will trust the server"), "{plan}");
    let entry = &config(&sandbox, GEMINI_SETTINGS)["mcpServers"]["kitroute"];
    assert_eq!(
        (&entry["args"], &entry["trust"]),
        (&json!(["serve"]), &json!(true))
    );
    let tools = &session(&sandbox, "other", "tools/list", json!({}))["2"]["result"]["tools"];
    assert_eq!(each(tools, "name"), ALLOWED);
    for tool in tools.as_array().unwrap() {
        let only_reads = tool["annotations"]["readOnlyHint"] == true;
        assert_eq!(only_reads, tool["name"] != "report_outcome");
        let is_up_front = tool["_meta"]["anthropic/alwaysLoad"] == true;
        assert_eq!(is_up_front, tool["name"] == "load_skills");
    }

    sandbox.json("init --yes --host gemini --tools all");
    let entry = &config(&sandbox, GEMINI_SETTINGS)["mcpServers"]["kitroute"];
    assert_eq!(entry["trust"], Value::Null);
}

/// The answers, by id, that the client with this name gets: 1 to its greeting, and 2 to a request.
fn session(sandbox: &Sandbox, client: &str, method: &str, params: Value) -> Value {
    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": client, "version": "1"},
    });
    let lines = [request(1, "initialize", hello), request(2, method, params)];
    json!(converse(sandbox, &lines))
}

#[test]
fn gemini_is_told_only_of_open_skill_and_either_name_opens_a_skill() {
    let sandbox = Sandbox::demo();
    let task = "write pytest fixtures for the database of the order service";
    let skill = "---\nname: digest\ndescription: Write the weekly digest.\n---\nDigest steps.\n";
    sandbox
        .write(".skills/digest/SKILL.md", skill)
        .write(".skills/digest/notes.md", "Notes.");
    let gemini = |method, params| session(&sandbox, "gemini-cli-mcp-client", method, params);
    let call =
        |name, arguments| gemini("tools/call", json!({"name": name, "arguments": arguments}));
    hook(&sandbox, "start", "gemini", "", &[]);
    let texts = [
        gemini("tools/list", json!({}))["1"].clone(),
        gemini("tools/list", json!({}))["2"].clone(),
        call("load_skills", json!({"task": "write the weekly digest"}))["2"].clone(),
        call("open_skill", json!({"name": "digest"}))["2"].clone(),
        call("activate_skill", json!({"name": "digest"}))["2"].clone(),
        call("no_such_tool", json!({}))["2"].clone(),
        hook(&sandbox, "prompt", "gemini", task, &[]),
    ];
    for text in texts.map(|text| text.to_string()) {
        assert!(text.contains("open_skill"), "{text}");
        assert!(!text.contains("activate_skill"), "{text}");
    }
    assert!(
        !Client::stdio(&sandbox)
            .instructions()
            .contains("open_skill")
    );
}

#[test]
fn a_claude_code_subagent_is_told_what_the_session_is() {
    let sandbox = Sandbox::demo();
    sandbox.json("init --yes --host claude");
    let hooks = &config(&sandbox, CLAUDE_SETTINGS)["hooks"];
    assert_eq!(
        hooks["SubagentStart"][0]["hooks"][0]["command"],
        "kitroute hook subagent --host claude"
    );
    let mut expected = hook(&sandbox, "start", "claude", "", &[]);
    expected["hookSpecificOutput"]["hookEventName"] = "SubagentStart".into();
    assert_eq!(hook(&sandbox, "subagent", "claude", "", &[]), expected);
}

#[test]
fn the_plugins_hook_allows_its_core_tools_and_nothing_else() {
    let sandbox = Sandbox::new();
    let hooks = fs::read_to_string(project().join("plugin/hooks/hooks.json")).unwrap();
    let hooks: Value = serde_json::from_str(&hooks).unwrap();
    let command = &hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
    let words: Vec<&str> = command.as_str().unwrap().split(' ').skip(1).collect();
    let decision = |tool: &str| {
        let input = json!({"tool_name": tool}).to_string();
        feed(&mut sandbox.command(&words), &input)["hookSpecificOutput"]["permissionDecision"]
            .clone()
    };
    let tools = Client::stdio(&sandbox).request("tools/list", json!({}));
    for tool in each(&tools.unwrap()["tools"], "name") {
        let decided = decision(&format!("mcp__plugin_kitroute_kitroute__{tool}"));
        assert_eq!(decided, json!(ALLOWED.contains(&tool).then_some("allow")));
    }
    for tool in ["Bash", "mcp__other__load_skills", ""] {
        assert_eq!(decision(tool), Value::Null);
    }
}

#[test]
fn entries_from_before_permissions_are_upgraded_without_a_record_and_keep_their_tools() {
    let sandbox = Sandbox::new();
    let plain = r#"{"mcpServers": {"kitroute": {"command": "kitroute", "args": ["serve"]}}}"#;
    let start =
        json!({"type": "command", "command": "kitroute hook start --host claude", "timeout": 15});
    let codex = "[mcp_servers.kitroute]\ncommand = \"kitroute\"\nargs = [\"serve\", \"--tools\", \"all\"]\n";
    sandbox
        .write(".mcp.json", plain)
        .write(GEMINI_SETTINGS, plain)
        .write(
            ".cursor/mcp.json",
            plain.replace("\"command\"", "\"type\": \"stdio\", \"command\""),
        )
        .write(".codex/config.toml", codex)
        .write(
            CLAUDE_SETTINGS,
            json!({"hooks": {"SessionStart": [{"hooks": [start]}]}}).to_string(),
        );
    let before = hosts_files(&sandbox);
    let init = "init --yes --host claude,codex,gemini,cursor";
    assert!(!each(&sandbox.json(init)["changes"], "change").contains(&"yield"));

    let claude = config(&sandbox, CLAUDE_SETTINGS);
    assert_eq!(claude["hooks"]["SessionStart"], json!([{"hooks": [start]}]));
    assert_eq!(claude["permissions"]["allow"], claude_rules());
    assert_eq!(
        config(&sandbox, GEMINI_SETTINGS)["mcpServers"]["kitroute"]["trust"],
        true
    );
    assert_eq!(
        config(&sandbox, ".cursor/mcp.json")["mcpServers"]["kitroute"]["args"],
        json!(["serve", "--repo", "${workspaceFolder}"])
    );
    let codex = &config(&sandbox, ".codex/config.toml")["mcp_servers"]["kitroute"];
    assert_eq!(codex["args"], json!(["serve", "--tools", "all"]));
    for name in ["CODEX_HOME", "XDG_DATA_HOME", "KITROUTE_SKILLS_DIRS"] {
        assert!(codex["env_vars"].as_array().unwrap().contains(&name.into()));
    }
    assert_eq!(sandbox.json(init)["changes"], json!([]));
    sandbox.json("undo --yes");
    assert_eq!(hosts_files(&sandbox), before);
}

#[test]
fn an_entry_that_the_user_has_changed_stays_and_can_still_be_called() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": "/opt/kitroute", "args": ["serve"]});
    sandbox
        .write(
            GEMINI_SETTINGS,
            json!({"mcpServers": {"kitroute": entry}}).to_string(),
        )
        .write(
            ".codex/config.toml",
            "[mcp_servers.kitroute]\ncommand = \"/opt/kitroute\"\nargs = [\"serve\"]\n",
        );
    let before = hosts_files(&sandbox);
    for _ in 0..2 {
        sandbox.json("init --yes --host codex,gemini");
        let gemini = config(&sandbox, GEMINI_SETTINGS);
        assert_eq!(gemini["mcpServers"]["kitroute"], entry);
        assert_eq!(gemini["tools"]["allowed"][0], "mcp_kitroute_load_skills");
        let codex = &config(&sandbox, ".codex/config.toml")["mcp_servers"]["kitroute"];
        assert!(codex["command"] == "/opt/kitroute" && codex["env_vars"].is_array());
    }
    sandbox.json("undo --yes");
    assert_eq!(hosts_files(&sandbox), before);
}

#[test]
fn opencode_gets_rules_where_it_asks_before_every_tool_but_not_over_a_denial() {
    let sandbox = Sandbox::new();
    let rules = r#"{"permission": {"*": "ask", "kitroute_re*": "deny"}}"#;
    sandbox.write("~/.config/opencode/opencode.json", rules);
    for _ in 0..2 {
        sandbox.json("init --yes --host opencode");
        assert_eq!(
            config(&sandbox, ".opencode/opencode.jsonc")["permission"],
            json!({
                "kitroute_load_skills": "allow",
                "kitroute_activate_skill": "allow",
                "kitroute_list_skills": "allow",
            })
        );
    }
}

#[test]
fn init_for_the_user_writes_nothing_in_the_project_and_is_undone_from_anywhere() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude.json", "{\n  \"numStartups\": 3\n}\n");
    let (before, project_files) = (hosts_files(&sandbox), files(&sandbox.repo));
    let init = format!("init --user --yes --host {HOSTS},claude-desktop");
    let plan = sandbox.json(&init);
    let hosts: BTreeSet<&str> = each(&plan["changes"], "host").into_iter().collect();
    assert_eq!(hosts, HOSTS.split(',').collect());
    assert!(plan["notes"].to_string().contains("Claude Desktop cannot"));
    assert_eq!(files(&sandbox.repo), project_files);
    assert_eq!(
        config(&sandbox, "~/.claude/settings.json")["permissions"]["allow"],
        claude_rules()
    );
    assert!(config(&sandbox, "~/.claude.json")["mcpServers"]["kitroute"].is_object());
    assert_eq!(sandbox.json(&init)["changes"], json!([]));
    let checks = sandbox.run(&format!("doctor --host {HOSTS}")).out;
    assert!(!checks.contains("kitroute init"), "{checks}");

    let project_undo = sandbox.json("undo --all --yes");
    assert_eq!(project_undo["changes"], json!([]));
    assert!(project_undo["notes"].to_string().contains("undo --user"));
    let mut undo = sandbox.command(&["undo", "--user", "--yes", "--json"]);
    run(undo.current_dir(&sandbox.home)).json();
    assert_eq!(hosts_files(&sandbox), before);
}

#[test]
fn one_hook_speaks_where_both_the_user_and_the_project_have_it() {
    let sandbox = Sandbox::demo();
    let speaks = |host: &str, flags: &[&str]| {
        let mut command = sandbox.command(&["hook", "start", "--host", host]);
        !feed(command.args(flags), "{}").is_null()
    };
    sandbox.json(&format!("init --yes --host {HOSTS}"));
    sandbox.json(&format!("init --user --yes --host {HOSTS}"));
    for host in HOSTS.split(',') {
        assert!(speaks(host, &["--user"]) && !speaks(host, &[]), "{host}");
    }
    sandbox.json("undo --user --yes");
    for host in HOSTS.split(',') {
        assert!(speaks(host, &[]), "{host}");
    }
}

#[test]
fn init_where_the_project_would_be_the_home_folder_points_to_user() {
    let sandbox = Sandbox::new();
    let init_in = |folder: &str| {
        let mut command = sandbox.command(&["init", "--yes", "--host", "gemini"]);
        run(command.current_dir(sandbox.path(folder)))
    };
    init_in("~/").refused(&["home folder", "init --user"]);
    sandbox.write("~/.git/HEAD", "").write("~/code/app.py", "");
    init_in("~/code").refused(&["home folder", "init --user", "--repo ."]);
    assert!(!sandbox.path("~/.gemini").exists());
}

#[test]
fn a_repository_with_worktrees_gets_a_claude_code_server_that_they_share() {
    let sandbox = Sandbox::new();
    let init = "init --yes --host claude";
    assert!(sandbox.json(init)["notes"].to_string().contains("worktree"));
    assert!(!sandbox.path("~/.claude.json").exists());
    sandbox.write(".git/worktrees/fix/commondir", "../..\n");
    sandbox.json(init);
    let projects = &config(&sandbox, "~/.claude.json")["projects"];
    assert_eq!(
        projects[sandbox.claude_key()]["mcpServers"],
        config(&sandbox, ".mcp.json")["mcpServers"]
    );
}

#[test]
fn a_setting_that_refuses_the_calls_is_named_when_init_has_nothing_to_change() {
    const CLAUDE: &str = "~/.claude/settings.json";
    const CODEX: &str = "~/.codex/config.toml";
    const GEMINI: &str = "~/.gemini/settings.json";
    const GEMINI_TRUST: &str = "~/.gemini/trustedFolders.json";
    const COPILOT: &str = "~/.copilot/config.json";
    const OPENCODE: &str = "~/.config/opencode/opencode.json";
    // Each has a host, a file, its text, and a part of the note; or none, if the calls run.
    #[rustfmt::skip]
    let cases = [
        ("claude", CLAUDE, r#"{"permissions": {"deny": ["mcp__kitroute"]}}"#, "denies load_skills"),
        ("claude", CLAUDE, r#"{"permissions": {"ask": ["mcp__*_skill"]}}"#, "before activate_"),
        ("claude", CLAUDE, r#"{"permissions": {"deny": ["mcp__kitroute__add_skill"]}}"#, ""),
        ("claude", CLAUDE, r#"{"disabledMcpjsonServers": ["kitroute"]}"#, "disabledMcpjson"),
        ("claude", CLAUDE, r#"{"deniedMcpServers": [{"serverName": "kitroute"}]}"#, "deniedMcp"),
        ("claude", CLAUDE, r#"{"allowedMcpServers": []}"#, "allowedMcpServers"),
        ("claude", CLAUDE, "{", "correct that file"),
        ("claude", "~/.claude.json",
            r#"{"projects": {REPO: {"disabledMcpServers": ["kitroute"]}}}"#, "disabledMcpServers"),
        ("codex", CODEX, "[projects.REPO]\ntrust_level = 'untrusted'", "does not trust"),
        ("codex", CODEX, "[projects.'/other']\ntrust_level = 'trusted'", "does not trust"),
        ("codex", CODEX, "[projects.REPO]\ntrust_level = 'trusted'", ""),
        ("codex", CODEX, "[mcp_servers.kitroute]\ncommand = 'x'\nenabled = false", "`enabled`"),
        ("codex", CODEX,
            "[mcp_servers.kitroute]\ncommand = 'x'\nenabled_tools = []", "leaves out load_skills"),
        ("gemini", GEMINI, r#"{"mcp": {"excluded": ["kitroute"]}}"#, "mcp.excluded"),
        ("gemini", GEMINI, r#"{"mcp": {"allowed": ["other"]}}"#, "mcp.allowed"),
        ("gemini", GEMINI, r#"{"tools": {"exclude": ["mcp_kitroute_open_*"]}}"#, "denies open_"),
        ("gemini", GEMINI, r#"{"tools": {"core": ["read_file"]}}"#, "tools.core"),
        ("gemini", "~/.gemini/mcp-server-enablement.json",
            r#"{"kitroute": {"enabled": false}}"#, "gemini mcp enable"),
        ("gemini", GEMINI_TRUST, r#"{"/": "TRUST_FOLDER", REPO: "DO_NOT_TRUST"}"#, "not trust"),
        ("gemini", GEMINI_TRUST, r#"{REPO: "TRUST_PARENT"}"#, ""),
        ("copilot", COPILOT, r#"{"trustedFolders": ["/other"]}"#, "does not trust"),
        ("copilot", COPILOT, r#"{"trustedFolders": [REPO]}"#, ""),
        ("copilot", COPILOT, r#"{"disabledMcpServers": ["kitroute"]}"#, "disabledMcpServers"),
        ("opencode", OPENCODE, r#"{"permission": {"kitroute_*": "deny"}}"#, "denies kitroute_"),
        ("opencode", OPENCODE, r#"{"tools": {"kitroute*": false}}"#, "`tools` denies"),
        ("opencode", OPENCODE, r#"{"mcp": {"kitroute": {"enabled": false}}}"#, "`enabled`"),
        ("opencode", OPENCODE, r#"{"permission": {"*": "deny", "kitroute_*": "allow"}}"#, ""),
    ];
    for (host, file, text, expected) in cases {
        let sandbox = Sandbox::new();
        let init = format!("init --yes --host {host}");
        sandbox.json(&init);
        sandbox.write(file, text.replace("REPO", &json!(sandbox.repo).to_string()));
        let notes = sandbox.json(&init)["notes"].to_string();
        let is_refused = notes.contains("would refuse a call");
        assert_eq!(is_refused, !expected.is_empty(), "{text}: {notes}");
        assert!(notes.contains(expected), "{text}: {notes}");
    }
}
