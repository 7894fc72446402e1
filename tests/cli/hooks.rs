//! `hook start` and `hook prompt`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, files};

const PROMPT: &str = "write pytest fixtures for the database of the order service, MARKERWORD";

/// What the hook printed. It must exit 0 and leave stderr empty.
pub fn feed(command: &mut Command, input: &str) -> Value {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A hook with bad arguments exits without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

pub fn hook(
    sandbox: &Sandbox,
    moment: &str,
    host: &str,
    prompt: &str,
    variables: &[(&str, &str)],
) -> Value {
    let mut command = sandbox.command(&["hook", moment, "--host", host]);
    feed(
        command
            .current_dir(&sandbox.home)
            .envs(variables.iter().copied()),
        &json!({"cwd": sandbox.repo, "prompt": prompt}).to_string(),
    )
}

pub fn mention(sandbox: &Sandbox, prompt: &str, variables: &[(&str, &str)]) -> String {
    hook(sandbox, "prompt", "copilot", prompt, variables)["additionalContext"]
        .as_str()
        .unwrap_or("")
        .to_owned()
}

#[test]
fn the_start_hook_speaks_each_hosts_format_within_its_budget() {
    let sandbox = Sandbox::demo();
    let reply = hook(&sandbox, "start", "codex", "", &[]);
    let context = reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap();
    assert_eq!(
        reply,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
    );
    assert!(
        ["python", "fastapi-endpoints", "load_skills"]
            .iter()
            .all(|part| context.contains(part))
            && !context.contains("flutter")
    );
    assert_eq!(
        hook(&sandbox, "start", "copilot", "", &[]),
        json!({"additionalContext": context})
    );
    assert_eq!(
        hook(&sandbox, "start", "cursor", "", &[]),
        json!({"additional_context": context})
    );
    assert_eq!(
        hook(&sandbox, "prompt", "gemini", PROMPT, &[])["hookSpecificOutput"]["hookEventName"],
        "BeforeAgent"
    );

    for name in ["python", "typescript", "docker", "sqlalchemy", "postgres"] {
        sandbox.skill(&format!("{name}-{}", "guide-".repeat(19)), name);
    }
    assert!(
        hook(&sandbox, "start", "copilot", "", &[])["additionalContext"]
            .as_str()
            .unwrap()
            .len()
            <= 1200
    );
}

#[test]
fn the_prompt_hook_needs_a_scan_mentions_a_skill_once_in_six_hours_and_keeps_no_prompt() {
    let sandbox = Sandbox::demo();
    assert_eq!(mention(&sandbox, PROMPT, &[]), "");
    sandbox.manifest();
    assert_eq!(mention(&sandbox, PROMPT, &[("KITROUTE_SUGGEST", "0")]), "");
    assert!(mention(&sandbox, PROMPT, &[]).contains("pytest-fixtures"));
    assert_eq!(
        mention(&sandbox, PROMPT, &[("KITROUTE_TEST_CLOCK", "1798210799")]),
        ""
    );
    assert!(
        mention(&sandbox, PROMPT, &[("KITROUTE_TEST_CLOCK", "1798210800")])
            .contains("pytest-fixtures")
    );
    assert!(!files(&sandbox.home).iter().any(|(_, bytes)| {
        String::from_utf8_lossy(bytes)
            .to_lowercase()
            .contains("markerword")
    }));
}

#[test]
fn the_prompt_hook_is_silent_on_short_weak_or_foreign_matches() {
    let sandbox = Sandbox::demo();
    sandbox.manifest();
    for prompt in [
        "pytest fixtures tests",
        "please have a look at the database logs",
        "lay out the widgets of the screen for phones and tablets",
    ] {
        assert_eq!(mention(&sandbox, prompt, &[]), "", "{prompt}");
    }
    assert!(
        mention(
            &sandbox,
            "lay out the widgets of the Flutter screen for tablets",
            &[]
        )
        .contains("flutter-widgets")
    );
}

#[test]
fn at_most_two_skills_are_mentioned_and_unused_ones_first() {
    let sandbox = Sandbox::new();
    for name in ["one", "two", "zed"] {
        sandbox.skill(
            &format!("quokka-{name}"),
            "Grooms the fur of a quokka with a brush.",
        );
    }
    sandbox.manifest();
    crate::client::Client::stdio(&sandbox).call("activate_skill", json!({"name": "quokka-two"}));
    let mentioned = mention(&sandbox, "groom the fur of my quokka with the brush", &[]);
    assert!(
        mentioned.contains("quokka-one")
            && mentioned.contains("quokka-zed")
            && !mentioned.contains("quokka-two"),
        "{mentioned}"
    );
}

#[test]
fn any_error_is_silence() {
    let sandbox = Sandbox::demo();
    for (args, input) in [
        (&["hook"][..], ""),
        (&["hook", "start", "--host", "nobody"], "{}"),
        (&["hook", "prompt"], "{ not JSON"),
        (&["--repo", "gone", "hook", "start"], "{}"),
    ] {
        assert_eq!(
            feed(&mut sandbox.command(args), input),
            Value::Null,
            "{args:?}"
        );
    }
    assert_eq!(
        hook(sandbox.config("oops"), "start", "claude", "", &[]),
        Value::Null
    );

    // Input that never comes is ended by the deadline.
    let mut waiting = sandbox
        .command(&["hook", "prompt"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _open = waiting.stdin.take();
    assert!(waiting.wait().unwrap().success());
}

#[test]
fn automatic_mode_is_the_users_alone_to_set_and_installs_nothing() {
    let sandbox = Sandbox::demo();
    let local = sandbox.path(".claude/settings.local.json");
    hook(
        sandbox
            .skill("django", "Views.")
            .config("apply.automatic = true"),
        "start",
        "claude",
        "",
        &[("KITROUTE_APPLY_AUTOMATIC", "1")],
    );
    assert!(!local.exists());
    hook(
        sandbox.write("~/.config/kitroute/config.toml", "apply.automatic = true"),
        "start",
        "claude",
        "",
        &[],
    );
    assert!(
        std::fs::read_to_string(&local)
            .unwrap()
            .contains("name-only")
            && !sandbox.path(".claude/skills").exists()
    );

    hook(
        sandbox.write(".claude/settings.local.json", "{}"),
        "start",
        "claude",
        "",
        &[],
    );
    assert_eq!(std::fs::read_to_string(&local).unwrap(), "{}");
}

const MINUTES: &str = "Turn a meeting transcript into minutes with action items";

fn briefed_on_minutes() -> Sandbox {
    let sandbox = Sandbox::demo();
    sandbox.skill("meeting-minutes", MINUTES).manifest();
    sandbox
}

#[test]
fn the_prompt_hook_hears_only_what_a_person_typed() {
    let sandbox = briefed_on_minutes();
    for (host, before, after) in [
        (
            "claude",
            "<task-notification>\n<summary>",
            "</summary></task-notification>",
        ),
        (
            "claude",
            "\n<task-notification>done</task-notification>\n",
            "",
        ),
        (
            "claude",
            "<system-reminder>a</system-reminder><task-notification>",
            "",
        ),
        (
            "claude",
            "<system-reminder>",
            "</system-reminder> yes, go on",
        ),
        ("claude", "<system-reminder>", ""),
        (
            "claude",
            "<command-name>/notes</command-name><command-args>",
            "</command-args>",
        ),
        (
            "claude",
            "<local-command-stdout>",
            "</local-command-stdout>",
        ),
        (
            "codex",
            "<subagent_notification>",
            "</subagent_notification>",
        ),
        ("gemini", "<hook_context>", "</hook_context> thanks"),
        ("copilot", "<system_notification>", "</system_notification>"),
    ] {
        let prompt = format!("{before}{MINUTES}{after}");
        assert_eq!(
            hook(&sandbox, "prompt", host, &prompt, &[]),
            Value::Null,
            "{prompt}"
        );
    }
    let typed = format!("<system-reminder>The date has changed.</system-reminder>\n{MINUTES}");
    assert!(mention(&sandbox, &typed, &[]).contains("meeting-minutes"));
}

#[test]
fn the_other_tools_variable_turns_the_prompt_hook_off_too() {
    let sandbox = briefed_on_minutes();
    assert_eq!(
        mention(&sandbox, MINUTES, &[("AGENT_EXPERIENCE_SUGGEST", "0")]),
        ""
    );
    assert_ne!(
        mention(&sandbox, MINUTES, &[("AGENT_EXPERIENCE_SUGGEST", "1")]),
        ""
    );
}
