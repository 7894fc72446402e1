//! `apply`, `undo`, `init`, `dismiss`, `doctor` and `harness`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, files, run, skill_text};

pub const LOCAL: &str = ".claude/settings.local.json";

/// A Flask project, and a user with helpers for Flask, for Django and for no stack.
pub fn user(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "flask\n");
    for (name, description) in [
        ("flask-patterns", "Writes Flask routes."),
        ("django-patterns", "Writes Django views."),
        ("notes", "Takes notes."),
    ] {
        sandbox.write(
            &format!("{folder}/skills/{name}/SKILL.md"),
            skill_text(name, description),
        );
    }
    sandbox.write(
        &format!("{folder}/agents/django-reviewer.md"),
        skill_text("django-reviewer", "Reviews Django code."),
    );
    sandbox.own_page("mcp-servers/laravel", "stack_only: true");
    sandbox
}

fn text(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path(path)).unwrap()
}

pub fn settings(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&text(sandbox, path)).unwrap()
}

/// Every file but kitroute's own records and caches.
fn state(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    let is_own = |path: &PathBuf| {
        path.starts_with(sandbox.path("~/.local")) || path.starts_with(sandbox.path("~/.cache"))
    };
    [files(&sandbox.repo), files(&sandbox.home)]
        .concat()
        .into_iter()
        .filter(|(path, _)| !is_own(path))
        .collect()
}

#[test]
fn each_host_gets_its_own_switches_once_and_undo_restores_everything() {
    let standard = r#"{"mcpServers": {"laravel": {"command": "serve"}}}"#;
    let cases = [
        (
            "claude",
            "~/.claude",
            "~/.claude.json",
            standard,
            LOCAL,
            json!({"permissions": {"deny": ["Agent(django-reviewer)"]}, "deniedMcpServers": [{"serverName": "laravel"}], "skillOverrides": {"django-patterns": "name-only"}}),
        ),
        (
            "gemini",
            "~/.gemini",
            "~/.gemini/settings.json",
            standard,
            ".gemini/settings.json",
            json!({"agents": {"overrides": {"django-reviewer": {"enabled": false}}}, "mcp": {"excluded": ["laravel"]}, "skills": {"disabled": ["django-patterns"]}}),
        ),
        (
            "copilot",
            "~/.copilot",
            "~/.copilot/mcp-config.json",
            standard,
            ".github/copilot/settings.local.json",
            json!({"disabledMcpServers": ["laravel"], "disabledSkills": ["django-patterns"]}),
        ),
        (
            "opencode",
            "~/.config/opencode",
            "~/.config/opencode/opencode.json",
            r#"{"mcp": {"laravel": {"command": ["serve"]}}}"#,
            ".opencode/opencode.jsonc",
            json!({"agent": {"django-reviewer": {"disable": true}}, "mcp": {"laravel": {"enabled": false}}, "permission": {"skill": {"django-patterns": "deny"}}}),
        ),
    ];
    for (host, folder, servers, config, file, expected) in cases {
        let sandbox = user(folder);
        let before = state(sandbox.write(servers, config));
        let applied = sandbox.json(&format!("apply --host {host} --yes"));
        assert_eq!(settings(&sandbox, file), expected, "{host}");
        assert!(applied["costs"][0]["after"].as_u64() < applied["costs"][0]["before"].as_u64());
        assert_eq!(text(&sandbox, ".git/info/exclude"), format!("/{file}\n"));
        assert_eq!(
            sandbox.json(&format!("apply --host {host} --yes"))["changes"],
            json!([]),
            "{host}"
        );
        sandbox.json("undo --yes");
        assert_eq!(state(&sandbox), before, "{host}");
        assert!(!sandbox.path(file).parent().unwrap().exists());
    }
}

#[test]
fn codex_gets_a_profile_for_skills_and_an_entry_that_loads_without_the_users_server() {
    let sandbox = user("~/.codex");
    sandbox
        .write(
            "~/.codex/config.toml",
            "[mcp_servers.laravel]\ncommand = 'serve'\n",
        )
        .write(".codex/config.toml", "# Ours.\r\nmodel = 'a'\r\n");
    let before = state(&sandbox);
    let notes = sandbox.json("apply --yes")["notes"].to_string();
    assert!(
        notes.contains("codex -p kitroute-shop-")
            && notes.contains("no project switch for agent/django-reviewer"),
        "{notes}"
    );
    assert_eq!(
        text(&sandbox, ".codex/config.toml"),
        "# Ours.\r\nmodel = 'a'\r\n\r\n[mcp_servers.laravel]\r\nenabled = false\r\ncommand = \"switched-off\"\r\n"
    );
    let (_, profile) = files(&sandbox.path("~/.codex"))
        .into_iter()
        .find(|(path, _)| path.to_str().unwrap().ends_with(".config.toml"))
        .unwrap();
    assert!(
        String::from_utf8(profile)
            .unwrap()
            .contains("django-patterns/SKILL.md\"\nenabled = false")
    );
    assert_eq!(sandbox.json("apply --yes")["changes"], json!([]));
    sandbox.json("undo --yes");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn without_consent_nothing_changes() {
    let sandbox = user("~/.claude");
    let before = state(&sandbox);
    sandbox
        .run("apply")
        .refused(&["skill/django-patterns", "--yes"]);
    sandbox.run("init").refused(&["--yes"]);
    insta::assert_snapshot!(sandbox.run("apply --dry-run").out);
    sandbox
        .config("apply.automatic = true")
        .run("apply")
        .refused(&["--yes"]);
    fs::remove_dir_all(sandbox.path(".kitroute")).unwrap();
    assert_eq!(state(&sandbox), before);
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_comments_mode_links_and_the_users_own_entries() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = user("~/.claude");
    let own = "\u{feff}{\n\t// mine\n\t\"env\": {\"A\": \"${B}\"},\n\t\"skillOverrides\": {\"django-patterns\": \"on\"}\n}\n";
    sandbox
        .write("~/dotfiles/local.json", own)
        .link(LOCAL, "~/dotfiles/local.json");
    fs::set_permissions(sandbox.path(LOCAL), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(
        each(&sandbox.json("apply --yes")["changes"], "change"),
        ["add", "yield"]
    );
    let edited = text(&sandbox, LOCAL);
    assert!(
        edited.starts_with(own.trim_end_matches("\n}\n"))
            && edited.contains("Agent(django-reviewer)"),
        "{edited}"
    );
    assert!(
        sandbox.path(LOCAL).is_symlink()
            && fs::metadata(sandbox.path(LOCAL))
                .unwrap()
                .permissions()
                .mode()
                & 0o777
                == 0o640
    );

    sandbox.write(LOCAL, edited.replace("// mine", "// edited since"));
    sandbox.json("undo --yes");
    assert_eq!(
        text(&sandbox, LOCAL),
        own.replace("// mine", "// edited since")
    );
}

#[test]
fn a_choice_in_the_users_other_settings_is_not_overruled_and_off_is_a_setting() {
    let sandbox = user("~/.claude");
    sandbox
        .config("apply.claude_off = true")
        .json("apply --yes");
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"],
        json!({"django-patterns": "off"})
    );
    sandbox
        .write(
            "~/.claude/settings.json",
            r#"{"skillOverrides": {"django-patterns": "on"}}"#,
        )
        .json("apply --yes");
    assert_eq!(settings(&sandbox, LOCAL)["skillOverrides"], Value::Null);
}

#[test]
fn a_config_that_does_not_parse_is_refused_and_keeps_its_bytes() {
    for broken in ["{\n\"a\": 1\n\"b\": 2}", "[]", "{\"a\":"] {
        let sandbox = user("~/.claude");
        let before = state(sandbox.write(LOCAL, broken));
        sandbox
            .run("apply --yes")
            .refused(&["settings.local.json:", "nothing was changed"]);
        assert_eq!(state(&sandbox), before);
    }
}

#[test]
fn a_change_of_stack_takes_back_what_no_longer_holds() {
    let sandbox = user("~/.claude");
    sandbox.json("apply --yes");
    sandbox
        .write("requirements.txt", "django\n")
        .json("apply --yes");
    assert_eq!(
        settings(&sandbox, LOCAL),
        json!({"skillOverrides": {"flask-patterns": "name-only"}})
    );
}

#[test]
fn a_committed_helper_is_switched_off_only_when_picked() {
    let sandbox = user(".claude");
    let proposal = sandbox.json("apply --host claude --yes");
    assert_eq!(
        (&proposal["changes"], &proposal["optional"][1][0]),
        (&json!([]), &json!("skill/django-patterns"))
    );
    sandbox.json("apply --host claude --yes --pick django-patterns");
    sandbox.json("apply --host claude --yes");
    assert_eq!(
        settings(&sandbox, LOCAL),
        json!({"skillOverrides": {"django-patterns": "name-only"}})
    );
}

#[test]
fn a_plugin_is_disabled_only_when_all_of_it_is_unloaded() {
    let sandbox = Sandbox::new();
    let installs = json!({"all@m": [{"installPath": sandbox.path("~/all")}], "some@m": [{"installPath": sandbox.path("~/some")}]});
    sandbox.write("requirements.txt", "flask\n").write(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": installs}).to_string(),
    );
    sandbox
        .write(
            "~/all/skills/django/SKILL.md",
            skill_text("django", "Views."),
        )
        .write(
            "~/some/skills/notes/SKILL.md",
            skill_text("notes", "Notes."),
        );
    sandbox
        .write("~/some/agents/django.md", skill_text("django", "Views."))
        .json("apply --yes");
    assert_eq!(
        settings(&sandbox, LOCAL),
        json!({"enabledPlugins": {"all@m": false}, "permissions": {"deny": ["Agent(some:django)"]}})
    );
    sandbox.write(
        "~/.claude/settings.json",
        r#"{"enabledPlugins": {"some@m": false}}"#,
    );
    assert_eq!(
        each(&sandbox.json("list")["results"], "id"),
        ["plugin/all", "plugin/some", "skill/all:django"]
    );
}

#[cfg(unix)]
#[test]
fn a_loaded_helper_from_another_host_is_linked_or_converted() {
    let sandbox = user("~/.claude");
    sandbox.write(
        "~/.claude/agents/flask-reviewer.md",
        "---\nname: flask-reviewer\ndescription: \"Reviews: Flask.\"\ncolor: red\n---\nLook closely.\n",
    );
    let (before, manifest) = (
        state(&sandbox),
        each(&sandbox.manifest()["load"], "id").join(" "),
    );
    sandbox.json("apply --host gemini,codex --yes");
    assert_eq!(
        fs::read_link(sandbox.path(".agents/skills/flask-patterns")).unwrap(),
        sandbox.path("~/.claude/skills/flask-patterns")
    );
    let converted = text(&sandbox, ".gemini/agents/flask-reviewer.md");
    assert!(
        converted.ends_with("description: \"Reviews: Flask.\"\n---\n\nLook closely.\n")
            && !converted.contains("color")
    );
    assert!(text(&sandbox, ".codex/agents/flask-reviewer.toml").contains("developer_instructions"));
    assert_eq!(each(&sandbox.manifest()["load"], "id").join(" "), manifest);
    assert_eq!(
        sandbox.json("apply --host gemini,codex --yes")["changes"],
        json!([])
    );

    sandbox.json("undo --host gemini --yes");
    assert!(
        sandbox.path(".agents/skills/flask-patterns").exists() && !sandbox.path(".gemini").exists()
    );
    sandbox.json("undo --yes");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn lazy_needs_the_server_and_unlists_every_skill_outside_load() {
    let sandbox = user("~/.claude");
    sandbox
        .run("apply --lazy --yes")
        .refused(&["kitroute init --host claude"]);
    sandbox.json("init --yes");
    sandbox.json("apply --lazy --yes");
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"],
        json!({"django-patterns": "user-invocable-only", "notes": "user-invocable-only"})
    );
}

#[test]
fn what_is_skipped_or_dismissed_is_not_proposed_again_until_that_is_taken_back() {
    let sandbox = user("~/.claude");
    sandbox.own_page(
        "skills/listed",
        "requires: [python]\nsource_url: https://github.com/acme/listed",
    );
    sandbox.json("apply --yes --skip django-patterns");
    assert_eq!(sandbox.json("apply --yes")["changes"], json!([]));
    let suggested = sandbox.manifest()["suggestions"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        sandbox.json(&format!("dismiss {suggested}"))["dismissed"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert!(!each(&sandbox.manifest()["suggestions"], "id").contains(&suggested.as_str()));
    sandbox.json("dismiss --undo django-patterns");
    assert_eq!(
        sandbox.json("apply --yes")["changes"][0]["helpers"],
        json!(["skill/django-patterns"])
    );
    assert_eq!(sandbox.json("dismiss")["dismissed"], json!([suggested]));
}

#[test]
fn runs_at_once_or_killed_midway_lose_nothing() {
    let sandbox = user("~/.claude");
    let before = state(sandbox.write(LOCAL, "{\"mine\": 1}"));
    let start = || {
        sandbox
            .command(&["apply", "--yes", "--host", "claude,opencode"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(
        [start(), start(), start()]
            .iter_mut()
            .all(|child| child.wait().unwrap().success())
    );
    assert_eq!(
        settings(&sandbox, LOCAL)["permissions"]["deny"],
        json!(["Agent(django-reviewer)"])
    );

    // A kill after the record was written leaves some files as they were.
    sandbox
        .write(LOCAL, "{\"mine\": 1}")
        .json("apply --yes --host claude,opencode");
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"]["django-patterns"],
        "name-only"
    );
    sandbox.write(LOCAL, "{\"mine\": 1}").json("undo --yes");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn a_record_that_is_damaged_or_newer_is_refused_and_kept() {
    let sandbox = user("~/.claude");
    sandbox.json("apply --yes");
    let (record, _) = files(&sandbox.path("~/.local/share")).remove(0);
    for (text, fix) in [("{", "damaged"), ("{\"schema\": 2}", "upgrade kitroute")] {
        fs::write(&record, text).unwrap();
        sandbox.run("apply --yes").refused(&[fix]);
        assert_eq!(fs::read_to_string(&record).unwrap(), text);
    }
}

#[test]
fn init_sets_up_every_host_once_doctor_agrees_and_undo_takes_it_back() {
    let sandbox = user("~/.claude");
    let (before, hosts) = (
        state(&sandbox),
        "claude,codex,gemini,copilot,opencode,cursor,vscode,claude-desktop",
    );
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_kitroute"))
        .parent()
        .unwrap();
    let on_path = |line: String| {
        run(sandbox
            .command(&line.split(' ').collect::<Vec<_>>())
            .env("PATH", program))
    };
    let unready = sandbox.run("doctor");
    assert!(
        unready.code == 1
            && unready
                .out
                .contains("fix: run `kitroute init --host claude`")
            && unready.out.contains("not on PATH")
    );

    on_path(format!("init --yes --json --tools all --host {hosts}")).json();
    assert_eq!(
        settings(&sandbox, ".mcp.json")["mcpServers"]["kitroute"]["args"],
        json!(["serve", "--tools", "all"])
    );
    assert_eq!(
        settings(&sandbox, ".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"],
        15_000
    );
    assert!(
        text(&sandbox, ".kitroute/config.toml").contains("\n# max = 10")
            && sandbox.path(".skills").is_dir()
    );
    assert_eq!(
        on_path(format!("init --yes --json --tools all --host {hosts}")).json()["changes"],
        json!([])
    );
    let ready = on_path(format!("doctor --host {hosts}"));
    assert_eq!((ready.code, ready.err.as_str()), (0, ""), "{}", ready.out);

    let set_up = state(&sandbox);
    sandbox.json("apply --yes --host claude,codex,gemini");
    sandbox.json("undo --yes");
    assert_eq!(state(&sandbox), set_up);
    sandbox.json("undo --yes");
    assert_eq!(state(&sandbox), before);

    sandbox.json("init --yes --no-skills-folder");
    assert!(!sandbox.path(".skills").exists());
    sandbox.json("apply --yes");
    sandbox.json("undo --all --yes");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn harnesses_are_ranked_for_the_model_and_the_goal() {
    let sandbox = Sandbox::new();
    let ranked =
        |flags: &str| sandbox.json(&format!("harness recommend {flags}"))["results"].clone();
    let local = ranked("--model qwen3:8b --goal sandbox");
    assert_eq!(
        (&local[0]["id"], &local[0]["reasons"][0]),
        (&json!("harness/codex"), &json!("runs local models"))
    );
    assert_eq!(ranked("--model qwen3:8b --goal sandbox,sandbox"), local);
    sandbox.config("harness.max = 99");
    assert!(!each(&ranked("--model ollama/llama3"), "id").contains(&"harness/gemini-cli"));
    assert!(each(&ranked("--model gemini-3-pro"), "id").contains(&"harness/gemini-cli"));
    sandbox.config("harness.min_score = 1.0");
    assert_eq!(ranked("--model gpt-5"), json!([]));
}

#[test]
fn attaching_a_harness_leaves_the_skills_folder_as_it_is() {
    let sandbox = Sandbox::new();
    let plan = || sandbox.json("harness install codex --dry-run").to_string();
    assert!(plan().contains("config.toml") && !plan().contains("README.md"));
    sandbox.json("init --yes --host claude");
    assert!(!plan().contains("README.md"));
}

#[cfg(unix)]
#[test]
fn a_harness_is_installed_only_after_a_yes_and_then_attached() {
    let sandbox = Sandbox::new();
    sandbox
        .own_page("harnesses/codex", "install: touch installed")
        .page("harnesses/ours", "install: touch installed");
    let install = |flags: &[&str]| {
        run(sandbox
            .command(&["harness", "install"])
            .args(flags)
            .env("PATH", "/usr/bin:/bin"))
    };
    let shown = install(&["codex", "--dry-run"]).out;
    assert!(
        shown.contains("touch installed") && shown.contains(".codex/config.toml"),
        "{shown}"
    );
    install(&["codex"]).refused(&["--yes"]);
    install(&["ours", "--yes"]).refused(&["terminal"]);
    assert!(!sandbox.path("installed").exists());
    assert_eq!(install(&["codex", "--yes"]).code, 0);
    assert!(
        sandbox.path("installed").exists()
            && text(&sandbox, ".codex/config.toml").contains("[mcp_servers.kitroute]")
    );
}
