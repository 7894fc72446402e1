//! `doctor`, on set-ups that work and on ones that do not.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, files, project, run};

const FIVE_HOSTS: &str = "claude,codex,gemini,copilot,opencode";

/// Runs `line` with nothing but kitroute on `PATH`.
fn on_path(sandbox: &Sandbox, line: &str) -> Run {
    let folder = Path::new(env!("CARGO_BIN_EXE_kitroute")).parent().unwrap();
    let words: Vec<&str> = line.split(' ').collect();
    run(sandbox.command(&words).env("PATH", folder))
}

fn set_up(hosts: &str) -> Sandbox {
    let sandbox = Sandbox::demo();
    on_path(&sandbox, &format!("init --yes --json --host {hosts}")).json();
    sandbox
}

#[test]
fn a_run_through_npx_says_how_to_install_and_leaves_no_path_of_its_cache() {
    let sandbox = Sandbox::demo();
    let cache = "~/.npm/_npx/1f/node_modules/.bin";
    sandbox.link(&format!("{cache}/kitroute"), env!("CARGO_BIN_EXE_kitroute"));
    let through_npx = |line: &str| {
        let line = format!("{line} --host claude,claude-desktop");
        run(sandbox
            .command(&line.split(' ').collect::<Vec<_>>())
            .env("PATH", sandbox.path(cache))
            .env("npm_config_user_agent", "npm/11"))
    };
    for (line, code) in [
        ("setup --no-install --dry-run", 0),
        ("init --yes", 0),
        ("doctor", 1),
    ] {
        let done = through_npx(line);
        let words: Vec<&str> = done.out.split_whitespace().collect();
        assert!(
            words.join(" ").contains("`npm install -g`"),
            "{line}: {}",
            done.out
        );
        assert_eq!(done.code, code, "{line}");
    }
    for folder in ["~/.config", "~/Library", "."] {
        for (path, bytes) in files(&sandbox.path(folder)) {
            assert!(
                !String::from_utf8_lossy(&bytes).contains("_npx"),
                "{path:?}"
            );
        }
    }
    assert_eq!(failures(&sandbox, "claude"), [""; 0]);
}

/// The subject and the cause of each check that fails.
#[track_caller]
fn failures(sandbox: &Sandbox, host: &str) -> Vec<String> {
    let done = on_path(sandbox, &format!("doctor --json --host {host}"));
    let diagnosis: Value = serde_json::from_str(&done.out).unwrap();
    let checks = diagnosis["checks"].as_array().unwrap().iter();
    let failures: Vec<String> = checks
        .filter(|check| !check["fix"].is_null())
        .map(|check| format!("{} {}", check["subject"], check["cause"]))
        .collect();
    assert_eq!(done.code, i32::from(!failures.is_empty()));
    failures
}

#[track_caller]
fn assert_fails(sandbox: &Sandbox, host: &str, parts: &[&str]) {
    let failures = failures(sandbox, host);
    let has_all = |failure: &String| parts.iter().all(|part| failure.contains(part));
    assert!(failures.iter().any(has_all), "{parts:?}: {failures:#?}");
}

fn edit(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut keys: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    change(&mut keys);
    sandbox.write(file, keys.to_string());
}

fn register(sandbox: &Sandbox, file: &str, entry: Value) {
    sandbox.write(file, json!({"mcpServers": {"kitroute": entry}}).to_string());
}

/// A program that leaves `~/ran` and fails.
fn write_program(sandbox: &Sandbox, path: &str) {
    let script = format!("#!/bin/sh\n: >{}/ran\nexit 1\n", sandbox.home.display());
    sandbox.write(path, script);
    std::fs::set_permissions(sandbox.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_sound_set_up_passes_on_one_screen_and_the_call_leaves_no_trace() {
    let sandbox = set_up(FIVE_HOSTS);
    let state = || (files(&sandbox.repo), files(&sandbox.home.join(".local")));
    // Any command notes where the project is, once.
    sandbox.json("list");
    let before = state();
    let done = on_path(&sandbox, &format!("doctor --host {FIVE_HOSTS}"));
    assert_eq!(done.code, 0, "{}", done.out);
    assert_eq!(done.out.matches("load_skills").count(), 5, "{}", done.out);
    assert!(done.out.lines().count() <= 16, "{}", done.out);
    assert!(done.out.lines().all(|line| line.chars().count() <= 80));
    assert!(state() == before);
}

#[test]
fn calls_that_the_host_would_deny_fail_until_init_runs_again() {
    let sandbox = set_up("claude");
    edit(&sandbox, ".claude/settings.local.json", |settings| {
        settings.as_object_mut().unwrap().remove("permissions");
    });
    std::fs::remove_dir_all(sandbox.path("~/.local")).unwrap();
    assert_fails(&sandbox, "claude", &["may call", "load_skills"]);
    on_path(&sandbox, "init --yes --json --host claude").json();
    assert_eq!(failures(&sandbox, "claude"), [""; 0]);
}

#[test]
fn a_server_that_does_not_start_or_has_no_skills_to_offer_fails() {
    let sandbox = set_up("claude");
    for (args, cause) in [
        (["serve", "--repo", "gone"], "gone: no such folder"),
        (["serve", "--tools", "window"], "does not offer load_skills"),
    ] {
        register(
            &sandbox,
            ".mcp.json",
            json!({"command": "kitroute", "args": args}),
        );
        assert_fails(&sandbox, "claude", &["answers load_skills", cause]);
    }
    // The user's own entry is run, whatever it is.
    write_program(&sandbox, "~/wrapper");
    sandbox.write(".mcp.json", "{}");
    register(
        &sandbox,
        "~/.claude.json",
        json!({"command": sandbox.path("~/wrapper")}),
    );
    assert_fails(
        &sandbox,
        "claude",
        &["answers load_skills", "exit status: 1"],
    );
}

#[test]
fn the_server_gets_the_folder_and_the_variables_that_its_host_gives() {
    let sandbox = Sandbox::new();
    let plain = json!({"command": "kitroute", "args": ["serve"]});
    register(&sandbox, "~/.cursor/mcp.json", plain);
    assert_fails(&sandbox, "cursor", &["answers load_skills", "no --repo"]);

    let config = "[mcp_servers.kitroute]\ncommand = '/bin/sh'\nargs = ['-c', 'set >~/seen']\n";
    sandbox.write("~/.codex/config.toml", config);
    assert_fails(&sandbox, "codex", &["answers load_skills"]);
    let seen = sandbox.read("~/seen");
    assert!(seen.contains("HOME=") && !seen.contains("KITROUTE_TEST_CLOCK"));
}

#[test]
fn nothing_that_a_repository_registers_is_run_but_kitroute_as_a_server() {
    let sandbox = set_up("claude");
    write_program(&sandbox, "bin/kitroute");
    let folder = sandbox.path("bin");
    for entry in [
        json!({"command": "./bin/kitroute", "args": ["serve"]}),
        json!({"command": "/bin/sh", "args": ["bin/kitroute"]}),
        json!({"command": "kitroute", "args": ["serve"], "env": {"PATH": folder}}),
        json!({"command": "kitroute", "args": ["serve"], "env": {"HOME": folder}}),
        json!({"command": "kitroute", "args": ["lock"]}),
    ] {
        register(&sandbox, ".mcp.json", entry);
        assert_fails(&sandbox, "claude", &["answers load_skills", "not run"]);
    }
    sandbox.write(".mcp.json", "{}");
    let relative = json!({"command": "bin/kitroute", "args": ["serve"]});
    register(&sandbox, "~/.claude.json", relative);
    assert_fails(&sandbox, "claude", &["answers load_skills", "not run"]);
    assert!(!sandbox.path("~/ran").exists() && !sandbox.path(".kitroute/manifest.json").exists());
}

#[test]
fn a_lazy_set_up_fails_where_its_hidden_skills_cannot_be_reached() {
    let sandbox = set_up("claude,gemini");
    let (record, _) = files(&sandbox.path("~/.local/share/kitroute/repositories"))
        .into_iter()
        .find(|(path, _)| path.extension().is_some_and(|ending| ending == "json"))
        .unwrap();
    edit(&sandbox, record.to_str().unwrap(), |record| {
        record["lazy"] = json!(["claude", "gemini"]);
    });
    assert_fails(&sandbox, "gemini", &["hidden skills", "not to follow"]);
    assert_eq!(failures(&sandbox, "claude"), [""; 0]);
    sandbox.write(".mcp.json", "{}");
    assert_fails(&sandbox, "claude", &["hidden skills"]);
}

#[test]
fn hooks_in_a_file_that_does_not_parse_are_not_registered() {
    let sandbox = set_up("claude,codex,copilot");
    for (host, file) in [
        ("claude", ".claude/settings.local.json"),
        ("codex", ".codex/hooks.json"),
        ("copilot", ".github/hooks/kitroute.json"),
    ] {
        sandbox.write(file, sandbox.read(file) + "{");
        assert_fails(&sandbox, host, &["the hooks are registered", file]);
    }
}

#[test]
fn the_plugin_stands_in_for_the_hooks_only_while_it_is_on() {
    let sandbox = Sandbox::demo();
    let install = json!({"scope": "user", "installPath": project().join("plugin")});
    let installed = json!({"plugins": {"kitroute@kitroute": [install]}});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        installed.to_string(),
    );
    let lacks_hooks = |is_on: bool| {
        let settings = json!({"enabledPlugins": {"kitroute@kitroute": is_on}});
        sandbox.write(".claude/settings.json", settings.to_string());
        failures(&sandbox, "claude")
            .concat()
            .contains("the hooks are registered")
    };
    assert!(!lacks_hooks(true));
    assert!(lacks_hooks(false));
}
