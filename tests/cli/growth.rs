//! Large inputs, and work that must not be done twice. `benches/growth.py` has what needs timing.

use std::time::Duration;

use serde_json::json;

use crate::sandbox::{Sandbox, each, files, skill_text};

/// A file that changed within the last tick of the clock is not cached.
pub fn let_files_settle() {
    std::thread::sleep(Duration::from_millis(50));
}

#[test]
fn going_between_repositories_rewrites_no_cached_skill() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brews tea.").write("~/other/a", "");
    sandbox.json("init --yes --host claude");
    let_files_settle();
    let cache_after = |line: &str| {
        sandbox.json(line);
        let mut cached = files(&sandbox.path("~/.cache/kitroute/parsed"));
        // Each repository has a profile of its own.
        cached.retain(|(path, _)| !path.to_string_lossy().contains("profile-"));
        cached
    };

    let in_other = cache_after("list --repo ~/other");
    assert!(!in_other.is_empty());
    assert!(cache_after("list") == in_other);

    sandbox.config("technologies.acme.packages.pypi = ['acme']");
    let with_rules = cache_after("list");
    assert!(with_rules != in_other);
    assert!(cache_after("list --repo ~/other") == with_rules);
}

#[test]
fn lock_takes_the_skills_that_no_ignore_file_leaves_out() {
    let sandbox = Sandbox::new();
    for name in ["kept", "private", "nested"] {
        let path = format!(".claude/skills/{name}/SKILL.md");
        sandbox.write(&path, skill_text(name, "Brews tea."));
    }
    sandbox
        .write(".gitignore", "private/\n")
        .write(".claude/skills/nested/.gitignore", "*\n")
        .run("lock");
    let lock = sandbox.read(".kitroute/manifest.json");
    assert!(lock.contains("skill/kept"), "{lock}");
    assert!(!lock.contains("skill/private") && !lock.contains("skill/nested"));
}

#[test]
fn a_long_history_in_claudes_state_hides_no_server_and_is_kept() {
    let sandbox = Sandbox::new();
    let history = vec![json!({"display": "fix the test", "pastedContents": {}}); 8000];
    let state = json!({
        "projects": {
            "/elsewhere": {"history": history, "mcpServers": {"theirs": {"command": "a"}}},
            sandbox.repo.to_str().unwrap(): {"mcpServers": {"private": {"command": "b"}}},
        },
        "mcpServers": {"shared": {"command": "c", "args": ["--fast"]}},
    });
    sandbox.write("~/.claude.json", format!("{state:#}"));
    let listed = sandbox.json("list --type mcp");
    assert_eq!(each(&listed["results"], "name"), ["private", "shared"]);

    sandbox.json("init --user --yes --host claude");
    let edited = sandbox.read("~/.claude.json");
    assert!(edited.contains("\"kitroute\": {"));
    let record = sandbox.read("~/.local/share/kitroute/repositories/user.json");
    assert!(!record.contains("fix the test"));
    sandbox.write("~/.claude.json", edited.replace("--fast", "--slow"));
    sandbox.json("undo --user --yes");
    assert!(sandbox.read("~/.claude.json") == format!("{state:#}").replace("--fast", "--slow"));
}
