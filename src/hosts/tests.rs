//! What each host's table and adapter give, as data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::adapter::switches::{Level, Subject};
use super::listing::ListingItem;
use super::setup::{Moment, Scope};
use super::table::{SOURCE, Table};
use super::{Host, convert, link_target, locate};
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::support::env::Env;

fn host(name: &str) -> Host {
    Host::from_name(name).unwrap()
}

/// An absolute path on any platform.
fn absolute(path: &str) -> PathBuf {
    std::env::temp_dir().join(path)
}

/// An environment in which each variable names a folder.
fn env(folders: &[(&str, &str)]) -> Env {
    let variables = folders
        .iter()
        .map(|(name, folder)| (name.into(), absolute(folder).into()));
    Env::new(absolute("repo"), variables)
}

#[test]
fn every_listed_host_has_a_table_and_every_table_a_host() {
    let tables: BTreeMap<String, Table> = toml::from_str(SOURCE).unwrap();
    let in_catalog: BTreeSet<&str> = tables.keys().map(String::as_str).collect();
    let listed: BTreeSet<&str> = Host::all().map(Host::name).collect();
    assert_eq!(in_catalog, listed);
    assert_eq!(listed.len(), Host::all().count(), "a name is listed twice");
}

#[test]
fn a_table_with_any_key_left_out_is_refused() {
    let tables: BTreeMap<String, toml::Table> = toml::from_str(SOURCE).unwrap();
    let whole = &tables[Host::FALLBACK.name()];
    for key in whole.keys() {
        let mut table = whole.clone();
        table.remove(key);
        assert!(table.try_into::<Table>().is_err(), "`{key}` has a default");
    }
}

#[test]
fn a_table_and_its_adapter_agree_on_what_the_host_has() {
    for host in Host::all() {
        let table = host.table();
        let has_switches = host.adapter().switches().is_some();
        assert_eq!(table.switch_file.is_some(), has_switches, "{host}");
        let has_transcripts = host.adapter().transcripts().is_some();
        assert_eq!(!table.transcripts.is_empty(), has_transcripts, "{host}");
        assert!(!host.title().is_empty(), "{host}");
    }
}

#[test]
fn every_place_can_be_located() {
    let env = env(&[("HOME", "home")]);
    for host in Host::all() {
        let table = host.table();
        let lists = [
            std::slice::from_ref(&table.sign),
            &table.skills,
            &table.commands,
            &table.agents,
            &table.servers,
            &table.other_settings,
            &table.transcripts,
            &table.instructions,
        ];
        for place in lists.concat() {
            assert!(locate(&env, env.cwd(), &place).is_some(), "{place}");
        }
    }
}

#[test]
fn kitroute_is_registered_in_a_config_that_the_host_reads() {
    let env = env(&[("HOME", "home")]);
    for host in Host::all() {
        let configs = host
            .project(&env, env.cwd())
            .locate_all(&host.table().servers);
        let edits = host
            .register_server(&env, env.cwd(), Scope::Project, None)
            .server;
        assert!(configs.contains(&edits[0].path), "{host}");
    }
}

#[test]
fn a_host_is_stored_as_its_name_and_an_unknown_name_is_an_error() {
    for host in Host::all() {
        assert_eq!(json!(host), host.name());
        assert_eq!(serde_json::from_value::<Host>(json!(host)).unwrap(), host);
    }
    let error = serde_json::from_value::<Host>(json!("emacs")).unwrap_err();
    assert!(error.to_string().starts_with("unknown variant `emacs`"));
}

#[test]
fn a_place_follows_its_variable_and_else_the_home_folder() {
    let home_only = env(&[("HOME", "home")]);
    let moved = env(&[
        ("HOME", "home"),
        ("CLAUDE_CONFIG_DIR", "a"),
        ("CODEX_HOME", "b"),
        ("XDG_CONFIG_HOME", "c"),
    ]);
    let homeless = env(&[]);
    for (env, place, expected) in [
        (&home_only, ".claude/skills", Some("repo/.claude/skills")),
        (&home_only, "{home}/.agents", Some("home/.agents")),
        (&home_only, "{claude}/skills", Some("home/.claude/skills")),
        (&home_only, "{claude-state}/x", Some("home/x")),
        (&home_only, "{codex}", Some("home/.codex")),
        (&home_only, "{config}/x", Some("home/.config/x")),
        (&moved, "{claude}/skills", Some("a/skills")),
        (&moved, "{claude-state}/x", Some("a/x")),
        (&moved, "{codex}/skills", Some("b/skills")),
        (&moved, "{config}/x", Some("c/x")),
        (&homeless, ".mcp.json", Some("repo/.mcp.json")),
        (&homeless, "{claude}/skills", None),
    ] {
        assert_eq!(
            locate(env, env.cwd(), place),
            expected.map(absolute),
            "{place}"
        );
    }
}

#[test]
fn on_windows_a_packaged_application_has_its_settings_in_its_package() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::on_system(
        true,
        absolute("repo"),
        [("UserProfile".into(), home.path().into())],
    );
    let place = |place| locate(&env, env.cwd(), place).unwrap();
    let roaming = home.path().join("AppData/Roaming");
    assert_eq!(place("{apps}/Claude/x"), roaming.join("Claude/x"));

    let packaged = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    let packaged = crate::support::disk::trusted(home.path().join(packaged));
    packaged.create_folder().unwrap();
    assert_eq!(place("{apps}/Claude/x"), packaged.join("x"));
    assert_eq!(place("{apps}/Code/User"), roaming.join("Code/User"));
}

#[test]
fn a_link_is_relative_only_within_the_repository() {
    let repo = absolute("repo");
    for (skill, expected) in [
        ("repo/.skills/a", PathBuf::from("../../.skills/a")),
        ("home/a", absolute("home/a")),
    ] {
        let target = link_target(&repo, &repo.join(".host/skills"), &absolute(skill));
        assert_eq!(target, expected);
    }
}

/// The user's own helper `x` of this type.
fn subject(kind: Kind) -> Subject<'static> {
    Subject {
        kind,
        name: "x",
        plugin: None,
        is_remote: false,
        is_in_project: false,
    }
}

/// `expected` is the switch's action, as a record stores it. It is empty for no switch.
#[track_caller]
fn check_switch(name: &str, subject: &Subject<'_>, level: Level, expected: &str) {
    let switch = host(name)
        .adapter()
        .switches()
        .and_then(|switches| switches.switch(Path::new("file"), subject, level));
    let action = switch.map(|switch| json!(switch.edit.action).to_string());
    assert_eq!(action.unwrap_or_default(), expected, "{name}");
}

#[test]
fn each_host_switches_a_helper_off_in_its_own_way() {
    use Kind::{Agent, Mcp, Skill};
    for (name, kind, expected) in [
        ("claude", Skill, r#"{"set":[["skillOverrides","x"],"off"]}"#),
        (
            "claude",
            Agent,
            r#"{"add":[["permissions","deny"],"Agent(x)"]}"#,
        ),
        (
            "claude",
            Mcp,
            r#"{"add":[["deniedMcpServers"],{"serverName":"x"}]}"#,
        ),
        ("codex", Skill, ""),
        ("codex", Agent, ""),
        ("gemini", Skill, r#"{"add":[["skills","disabled"],"x"]}"#),
        (
            "gemini",
            Agent,
            r#"{"set":[["agents","overrides","x","enabled"],false]}"#,
        ),
        ("gemini", Mcp, r#"{"add":[["mcp","excluded"],"x"]}"#),
        ("copilot", Skill, r#"{"add":[["disabledSkills"],"x"]}"#),
        ("copilot", Agent, ""),
        ("copilot", Mcp, r#"{"add":[["disabledMcpServers"],"x"]}"#),
        (
            "opencode",
            Skill,
            r#"{"set":[["permission","skill","x"],"deny"]}"#,
        ),
        (
            "opencode",
            Agent,
            r#"{"set":[["agent","x","disable"],true]}"#,
        ),
        ("opencode", Mcp, r#"{"set":[["mcp","x","enabled"],false]}"#),
        ("cursor", Mcp, ""),
    ] {
        check_switch(name, &subject(kind), Level::Off, expected);
    }
}

#[test]
fn claude_hides_a_skill_by_degrees() {
    for (level, value) in [
        (Level::NameOnly, "name-only"),
        (Level::Hidden, "user-invocable-only"),
    ] {
        let expected = format!(r#"{{"set":[["skillOverrides","x"],"{value}"]}}"#);
        check_switch("claude", &subject(Kind::Skill), level, &expected);
    }
}

#[test]
fn a_helper_in_a_plugin_is_switched_under_the_plugins_name_or_not_at_all() {
    use Kind::{Agent, Mcp, Skill};
    for (name, kind, expected) in [
        ("claude", Skill, ""),
        (
            "claude",
            Agent,
            r#"{"add":[["permissions","deny"],"Agent(p:x)"]}"#,
        ),
        (
            "claude",
            Mcp,
            r#"{"add":[["deniedMcpServers"],{"serverName":"plugin:p:x"}]}"#,
        ),
        ("codex", Mcp, ""),
    ] {
        let subject = Subject {
            plugin: Some("p"),
            ..subject(kind)
        };
        check_switch(name, &subject, Level::Off, expected);
    }
}

#[test]
fn codex_gets_a_stand_in_transport_for_a_server_of_the_users() {
    let mut server = subject(Kind::Mcp);
    let expected = r#"{"set":[["mcp_servers","x"],{"enabled":false,"command":"switched-off"}]}"#;
    check_switch("codex", &server, Level::Off, expected);

    server.is_remote = true;
    let expected =
        r#"{"set":[["mcp_servers","x"],{"enabled":false,"url":"http://localhost/switched-off"}]}"#;
    check_switch("codex", &server, Level::Off, expected);

    server.is_in_project = true;
    let expected = r#"{"set":[["mcp_servers","x","enabled"],false]}"#;
    check_switch("codex", &server, Level::Off, expected);
}

/// Compares as text, so that the order of the keys counts. Null stands for no entry.
#[track_caller]
fn check_entries(launch: Value, cases: &[(&str, Value)]) {
    let launch: Launch = serde_json::from_value(launch).unwrap();
    for (name, expected) in cases {
        let entry = convert::server(host(name), &launch).unwrap_or_default();
        assert_eq!(entry.to_string(), expected.to_string(), "{name}");
    }
}

#[test]
fn a_local_server_names_its_variables_in_the_hosts_syntax() {
    let usual = json!({"command": "x", "args": ["${K}"], "env": {"K": "${K}"}});
    let typed =
        json!({"type": "stdio", "command": "x", "args": ["${env:K}"], "env": {"K": "${env:K}"}});
    let opencode =
        json!({"type": "local", "command": ["x", "{env:K}"], "environment": {"K": "{env:K}"}});
    check_entries(
        json!({"command": "x", "args": ["${K}"], "env": ["K"]}),
        &[
            ("claude", usual.clone()),
            ("gemini", usual.clone()),
            ("copilot", usual),
            ("cursor", typed.clone()),
            ("vscode", typed),
            ("opencode", opencode),
            (
                "codex",
                json!({"command": "x", "args": ["${K}"], "env_vars": ["K"]}),
            ),
            ("claude-desktop", json!({"command": "x", "args": ["${K}"]})),
        ],
    );
}

#[test]
fn a_remote_server_takes_its_headers_from_variables() {
    check_entries(
        json!({"url": "u", "transport": "sse", "headers": {"A": "Bearer ${K}"}, "env": ["K"]}),
        &[
            (
                "claude",
                json!({"type": "sse", "url": "u", "headers": {"A": "Bearer ${K}"}}),
            ),
            (
                "cursor",
                json!({"type": "sse", "url": "u", "headers": {"A": "Bearer ${env:K}"}}),
            ),
            (
                "opencode",
                json!({"type": "remote", "url": "u", "headers": {"A": "Bearer {env:K}"}}),
            ),
            ("codex", json!({"url": "u", "bearer_token_env_var": "K"})),
            ("claude-desktop", Value::Null),
        ],
    );
    check_entries(
        json!({"url": "u", "headers": {"A": "${K}", "B": "b"}, "env": ["K"]}),
        &[(
            "codex",
            json!({"url": "u", "env_http_headers": {"A": "K"}, "http_headers": {"B": "b"}}),
        )],
    );
}

#[test]
fn an_entry_has_no_empty_part_but_its_arguments() {
    let bare = json!({"command": "x", "args": []});
    check_entries(
        json!({"command": "x"}),
        &[("claude", bare.clone()), ("codex", bare)],
    );
    check_entries(
        json!({"url": "u"}),
        &[("claude", json!({"type": "http", "url": "u"}))],
    );
}

#[test]
fn a_subagent_is_written_in_the_hosts_format() {
    for (name, file, text) in [
        (
            "claude",
            "x.md",
            "---\nname: \"x\"\ndescription: \"a: b\"\n---\n\nGo.",
        ),
        (
            "opencode",
            "x.md",
            "---\nmode: subagent\ndescription: \"a: b\"\n---\n\nGo.",
        ),
        (
            "codex",
            "x.toml",
            "name = \"x\"\ndescription = \"a: b\"\ndeveloper_instructions = \"Go.\"\n",
        ),
    ] {
        let converted = convert::agent(host(name), "x", "a: b", "Go.", false);
        assert_eq!(converted, (file.to_owned(), text.to_owned()));
    }
}

#[test]
fn every_host_marks_a_copy_of_a_subagent() {
    for host in Host::all() {
        let (_, text) = convert::agent(host, "x", "a", "Go.", true);
        assert!(text.contains(convert::MARK), "{host}");
    }
}

#[test]
fn a_hook_replies_in_the_hosts_format_or_not_at_all() {
    use Moment::{Prompt, Start};
    fn event(name: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": "x"}})
    }
    for (name, moment, expected) in [
        ("claude", Start, event("SessionStart")),
        ("claude", Prompt, event("UserPromptSubmit")),
        ("codex", Prompt, event("UserPromptSubmit")),
        ("gemini", Prompt, event("BeforeAgent")),
        ("copilot", Prompt, json!({"additionalContext": "x"})),
        ("opencode", Start, json!({"additionalContext": "x"})),
        ("cursor", Start, json!({"additional_context": "x"})),
        ("cursor", Prompt, Value::Null),
        ("vscode", Start, event("SessionStart")),
        ("vscode", Prompt, Value::Null),
        ("claude-desktop", Start, Value::Null),
    ] {
        let reply = host(name).hook_reply(moment, "x").unwrap_or_default();
        assert_eq!(reply, expected, "{name} {moment:?}");
    }
}

#[test]
fn what_gemini_puts_before_a_prompt_is_not_the_users() {
    for (prompt, expected) in [("<hook_context>a</hook_context>b", "b"), ("b", "b")] {
        assert_eq!(super::typed_words(prompt).trim(), expected);
    }
}

/// `count` skills, each with a name of 4 characters and a path of 10.
fn skills(count: usize, description: Option<&str>) -> Vec<ListingItem<'_>> {
    (0..count)
        .map(|_| ListingItem {
            kind: Kind::Skill,
            name: "name".to_owned(),
            alias: None,
            description,
            path: Path::new("a/SKILL.md"),
            is_loaded: false,
        })
        .collect()
}

#[test]
fn a_skill_costs_what_the_host_puts_around_it() {
    let long = "d".repeat(2000);
    for (name, description, characters) in [
        ("claude", Some("words"), 4 + 5 + 5),
        ("claude", Some(long.as_str()), 4 + 1536 + 5),
        ("claude", None, 4 + 3),
        ("codex", Some("words"), 4 + 4 + 25),
        ("gemini", Some("words"), 4 + 5 + 10 + 97),
        ("cursor", Some("words"), 4 + 5),
    ] {
        let cost = host(name).table().listing.cost(&skills(1, description));
        assert_eq!(cost.skill_characters, characters, "{name}");
        assert_eq!(cost.tokens, characters.div_ceil(4), "{name}");
    }
}

#[test]
fn skills_past_the_budget_lose_their_descriptions() {
    let description = "d".repeat(1000);
    for (name, dropped) in [("claude", 7), ("copilot", 17), ("gemini", 0)] {
        let cost = host(name)
            .table()
            .listing
            .cost(&skills(30, Some(&description)));
        assert_eq!(cost.descriptions_dropped, dropped, "{name}");
        assert_eq!(cost.tokens < cost.whole_tokens, dropped > 0, "{name}");
    }
}
