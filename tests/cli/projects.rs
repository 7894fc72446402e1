//! Projects as they really lie on a disk: moved, in work trees and submodules, or with odd configs.

use std::fs;

use serde_json::json;

use crate::apply::{LOCAL, settings, user};
use crate::remote::git;
use crate::sandbox::{Sandbox, copy, each, skill_text};

fn rename(sandbox: &mut Sandbox) {
    let renamed = sandbox.repo.with_file_name("store");
    fs::rename(&sandbox.repo, &renamed).unwrap();
    sandbox.repo = renamed;
}

/// As between two disks, where the folder at the new path is another one.
fn copy_and_delete(sandbox: &mut Sandbox) {
    let copied = sandbox.repo.with_file_name("store");
    copy(&sandbox.repo, &copied);
    fs::remove_dir_all(&sandbox.repo).unwrap();
    sandbox.repo = copied;
}

fn committed(sandbox: &Sandbox) {
    git(sandbox, &sandbox.repo, &["init", "-q"]);
    git(sandbox, &sandbox.repo, &["add", "-A"]);
    git(sandbox, &sandbox.repo, &["commit", "-qm", "Start"]);
}

fn untracked(sandbox: &Sandbox) -> String {
    git(sandbox, &sandbox.repo, &["status", "--porcelain"])
}

#[test]
fn a_moved_project_keeps_its_undo_record_installs_and_dismissals() {
    for move_project in [rename, copy_and_delete] {
        let mut sandbox = user("~/.claude");
        sandbox.write("~/source/tea/SKILL.md", skill_text("tea", "Brews tea."));
        sandbox.json("add ~/source/tea --yes");
        sandbox.json("dismiss notes");
        sandbox.json("apply --yes");
        move_project(&mut sandbox);

        assert_eq!(sandbox.json("dismiss")["dismissed"], json!(["skill/notes"]));
        sandbox.json("undo --yes");
        assert!(!sandbox.path(LOCAL).exists());
        sandbox.json("remove tea --yes");
        assert!(!each(&sandbox.json("list")["results"], "name").contains(&"tea"));
    }
}

#[test]
fn a_record_that_does_not_name_its_folder_is_moved_too() {
    let mut sandbox = user("~/.claude");
    sandbox.json("apply --yes");
    let records = sandbox.path("~/.local/share/kitroute/repositories");
    for (path, bytes) in crate::sandbox::files(&records) {
        if let Ok(mut record) = serde_json::from_slice::<serde_json::Value>(&bytes) {
            record.as_object_mut().unwrap().remove("folder");
            fs::write(path, record.to_string()).unwrap();
        }
    }
    rename(&mut sandbox);
    sandbox.json("undo --yes");
    assert!(!sandbox.path(LOCAL).exists());
}

#[test]
fn a_new_project_does_not_inherit_from_a_deleted_one() {
    let mut sandbox = user("~/.claude");
    sandbox.json("apply --yes --skip notes");
    fs::remove_dir_all(&sandbox.repo).unwrap();
    sandbox.repo = sandbox.repo.with_file_name("store");
    sandbox.write(LOCAL, "{}");
    assert_eq!(sandbox.json("dismiss")["dismissed"], json!([]));
}

#[test]
fn personal_files_stay_out_of_git_in_every_work_tree_until_the_last_undo() {
    let mut sandbox = user("~/.claude");
    committed(&sandbox);
    let main = sandbox.repo.clone();
    git(&sandbox, &main, &["worktree", "add", "-q", "../fix"]);
    let linked = main.with_file_name("fix");

    for tree in [&linked, &main] {
        sandbox.repo = tree.clone();
        sandbox.json("apply --yes");
        assert!(sandbox.path(LOCAL).exists());
        assert_eq!(untracked(&sandbox), "");
    }
    sandbox.repo = linked;
    sandbox.json("undo --yes");
    sandbox.repo = main;
    assert_eq!(untracked(&sandbox), "");
}

#[test]
fn personal_files_stay_out_of_git_in_a_submodule_and_in_a_subfolder() {
    let mut sandbox = user("~/.claude");
    sandbox.write("api/requirements.txt", "flask\n");
    committed(&sandbox);
    sandbox.json("apply --yes --repo api");
    assert!(sandbox.path("api").join(LOCAL).exists());
    assert_eq!(untracked(&sandbox), "");

    let outer = sandbox.repo.with_file_name("outer");
    fs::create_dir(&outer).unwrap();
    git(&sandbox, &outer, &["init", "-q"]);
    let add = "-c protocol.file.allow=always submodule add -q ../shop inner";
    git(&sandbox, &outer, &add.split(' ').collect::<Vec<_>>());
    sandbox.repo = outer.join("inner");
    sandbox.json("apply --yes");
    assert!(sandbox.path(LOCAL).exists());
    assert_eq!(untracked(&sandbox), "");
}

#[test]
fn apply_is_refused_where_the_projects_settings_are_the_users() {
    let mut sandbox = user("~/.gemini");
    sandbox
        .write("~/requirements.txt", "flask\n")
        .write("~/.config/kitroute/config.toml", "apply.automatic = true");
    sandbox.repo = sandbox.home.clone();
    sandbox
        .run("apply --yes")
        .refused(&["home folder", "--repo"]);
    crate::hooks::hook(&sandbox, "start", "gemini", "", &[]);
    assert!(!sandbox.path("~/.gemini/settings.json").exists());
}

#[cfg(unix)]
#[test]
fn apply_is_refused_where_a_link_makes_the_projects_settings_the_users() {
    let sandbox = user("~/.gemini");
    sandbox.link(".gemini", "~/.gemini");
    sandbox.run("apply --yes").refused(&["every project"]);
}

#[cfg(unix)]
#[test]
fn two_hosts_paths_that_are_one_file_get_one_edit() {
    let original = r#"{"mcpServers": {}}"#;
    let sandbox = user("~/.claude");
    sandbox
        .write(".mcp.json", original)
        .link(".cursor/mcp.json", ".mcp.json");
    sandbox.json("init --yes --host claude,cursor");
    assert_eq!(sandbox.read(".mcp.json").matches("\"serve\"").count(), 1);
    assert!(sandbox.path(".cursor/mcp.json").is_symlink());
    sandbox.json("undo --yes");
    assert_eq!(sandbox.read(".mcp.json"), original);
}

#[test]
fn of_two_keys_with_one_name_the_one_that_the_host_reads_is_edited() {
    let sandbox = user("~/.claude");
    let twice = r#"{"skillOverrides": {"a": "off"}, "skillOverrides": {"b": "off"}}"#;
    sandbox.write(LOCAL, twice).json("apply --yes");
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"],
        json!({"b": "off", "django-patterns": "name-only"})
    );
    sandbox.write(LOCAL, sandbox.read(LOCAL) + "\n");
    sandbox.json("undo --yes");
    assert!(!sandbox.read(LOCAL).contains("django-patterns"));
}

#[test]
fn a_server_that_is_off_in_the_main_checkout_is_off_in_a_work_tree() {
    let mut sandbox = Sandbox::new();
    sandbox.write(".mcp.json", r#"{"mcpServers": {"x": {"command": "x"}}}"#);
    committed(&sandbox);
    let main = sandbox.repo.clone();
    git(&sandbox, &main, &["worktree", "add", "-q", "../fix"]);
    let state = json!({"projects": {main.to_str().unwrap(): {"disabledMcpServers": ["x"]}}});
    sandbox.write("~/.claude.json", state.to_string());

    sandbox.repo = main.with_file_name("fix");
    assert!(sandbox.run("list").out.contains("off in claude"));
}
