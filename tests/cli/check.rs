//! `lock` and `check`.

use crate::sandbox::{Sandbox, copy, files, project, run, skill_text};

const LOCK: &str = ".kitroute/manifest.json";

fn lock(sandbox: &Sandbox) -> String {
    sandbox.json("lock");
    std::fs::read_to_string(sandbox.path(LOCK)).unwrap()
}

fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let text = std::fs::read_to_string(sandbox.path(path)).unwrap();
    assert!(text.contains(from));
    sandbox.write(path, text.replacen(from, to, 1));
}

#[test]
fn the_bytes_do_not_depend_on_the_machine() {
    let (plain, other) = (Sandbox::demo(), Sandbox::demo());
    for (path, bytes) in files(&other.repo) {
        std::fs::write(
            path,
            String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        )
        .unwrap();
    }
    other
        .skill("sqlalchemy", "Mine.")
        .own_page("skills/fastapi", "never_load: true")
        .write("~/.config/kitroute/config.toml", "load.max = 1");
    other
        .write(".git/info/exclude", "web\n")
        .write("~/.config/git/ignore", "api\n")
        .json("dismiss skill/docker-patterns");
    other.write(".claude/.gitignore", "*").write(
        ".claude/skills/vue/SKILL.md",
        skill_text("vue", "Ignored by git."),
    );
    run(other
        .command(&["lock"])
        .current_dir(other.path("web"))
        .env("KITROUTE_LOAD_MAX", "0"));
    let written = lock(&plain);
    assert_eq!(std::fs::read_to_string(other.path(LOCK)).unwrap(), written);
    assert!(
        written
            .contains("\n    \"react\": {\"majors\":[18],\"evidence\":[\"web/package.json\"]},\n")
            && written.contains("\"skill/junit-tests\": \"unload\"")
    );
}

#[test]
fn a_patch_a_moved_line_init_and_apply_do_not_fail_the_check() {
    let sandbox = Sandbox::demo();
    let before = lock(
        sandbox
            .write(
                "~/.claude/agents/fastapi-reviewer.md",
                skill_text("fastapi-reviewer", "Reviews."),
            )
            .skill("python-style", "Style."),
    );
    edit(
        &sandbox,
        "web/package.json",
        "\"react\": \"^18.3.1\"",
        "\n\n\"react\": \"^18.3.9\"",
    );
    let hosts = "--yes --host claude,codex,gemini,copilot,opencode,cursor,vscode";
    sandbox.json(&format!("init {hosts}"));
    sandbox.json(&format!("apply --lazy {hosts}"));
    let checked = sandbox.run("check --strict");
    assert_eq!(
        (checked.code, checked.out.as_str()),
        (0, ".kitroute/manifest.json is up to date.\n")
    );
    assert_eq!(lock(&sandbox), before);
}

#[test]
fn a_new_technology_fails_it_in_every_format() {
    let sandbox = Sandbox::demo();
    assert_eq!(sandbox.run("check").code, 1);
    lock(sandbox.config("suggestions.max = 30"));
    edit(
        &sandbox,
        "compose.yaml",
        "  db:",
        "  cache:\n    image: redis:7\n  db:",
    );
    let expected = [
        (
            "check",
            "error: + redis: compose.yaml; suggests skill/redis",
        ),
        (
            "check --format markdown",
            "- **error** `+ redis: compose.yaml",
        ),
        (
            "check --format github",
            "::error file=compose.yaml,line=3,title=kitroute::+ redis",
        ),
        ("check --json", "\"kind\": \"technology\""),
    ];
    for (line, part) in expected {
        let checked = sandbox.run(line);
        assert!(
            checked.code == 1 && checked.out.contains(part),
            "{}",
            checked.out
        );
    }
}

#[test]
fn a_difference_from_another_catalog_only_warns_but_one_in_the_repository_still_fails() {
    let sandbox = Sandbox::demo();
    lock(&sandbox);
    edit(&sandbox, LOCK, "\"catalog\": \"", "\"catalog\": \"older");
    edit(&sandbox, LOCK, "\"pytest\": {", "\"retired\": {");
    let checked = sandbox.run("check");
    assert!(
        checked.code == 0 && checked.out.contains("warning: + pytest"),
        "{}",
        checked.out
    );
    assert_eq!(sandbox.run("check --strict").code, 1);
    edit(&sandbox, "web/package.json", "\"react-dom\"", "\"vue\"");
    assert!(
        sandbox
            .run("check")
            .out
            .contains("error: + vue: web/package.json")
    );
}

#[test]
fn policy_fails_it_even_when_the_manifest_is_current() {
    let cases = [
        (
            "never_load: true",
            "",
            "skill/commit-messages is committed but ruled out",
        ),
        ("status: deprecated", "", "deprecated"),
        ("never_laod: true", "", "commit-messages.md:2: unknown key"),
        ("", "check.max_listing_tokens = 50", "over the limit of 50"),
    ];
    for (keys, config, part) in cases {
        let sandbox = Sandbox::demo();
        lock(sandbox.page("skills/commit-messages", keys).config(config));
        let checked = sandbox.run("check");
        assert!(
            checked.code == 1
                && checked.out.contains(part)
                && !checked.out.contains("kitroute lock"),
            "{}",
            checked.out
        );
    }
}

#[test]
fn a_damaged_manifest_is_an_error_and_a_newer_one_is_not_overwritten() {
    let sandbox = Sandbox::demo();
    sandbox
        .write(LOCK, "<<<<<<<")
        .run("check")
        .refused(&["kitroute lock"]);
    sandbox
        .write(LOCK, "{\"schema\": 2}")
        .run("lock")
        .refused(&["upgrade kitroute"]);
}

#[test]
fn init_leaves_the_profiles_hash_as_it_was() {
    let sandbox = Sandbox::demo();
    let before = sandbox.json("scan");
    sandbox.json("init --yes --host claude,codex,gemini,copilot,opencode,cursor,vscode");
    assert_eq!(sandbox.json("scan")["profile_hash"], before["profile_hash"]);
}

/// The manifest in the fixture was written by the first release, which read less of these files.
#[test]
fn what_an_earlier_release_read_differently_only_warns() {
    let sandbox = Sandbox::new();
    copy(&project().join("fixtures/earlier-readers"), &sandbox.repo);
    let checked = sandbox.run("check");
    assert_eq!(checked.code, 0, "{}", checked.out);
    for change in [
        "+ pytorch",
        "+ sqlite",
        "+ vue",
        "+ openai",
        "- mongodb",
        "- flask",
        "- jinja",
    ] {
        assert!(
            checked.out.contains(&format!("warning: {change}")),
            "{}",
            checked.out
        );
    }
    sandbox.write("api/requirements.in", "django\ncelery\n");
    let checked = sandbox.run("check");
    assert!(checked.out.contains("error: + celery"), "{}", checked.out);
}
