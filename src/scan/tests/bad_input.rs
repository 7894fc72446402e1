//! Files that are broken or too large, and repositories that are past a limit.

use super::{CONFIG, scan_in};
use crate::scan::Profile;

fn scan_deep_files(config: &str) -> Profile {
    let files = [
        ("go.mod", ""),
        ("a/b/c/1.py", ""),
        ("a/b/c/2.py", ""),
        ("a/b/c/3.py", ""),
        (CONFIG, config),
    ];
    scan_in("", &files)
}

#[test]
fn past_a_limit_the_scan_keeps_the_shallow_files_and_says_so() {
    let by_files = scan_deep_files("scan.max_files = 2");
    assert!(by_files.truncated && by_files.get("go").is_some() && by_files.get("python").is_none());
    let by_bytes = scan_deep_files("scan.max_bytes = 0");
    assert!(by_bytes.truncated && by_bytes.warnings[0].message.contains("scan.max_bytes"));
}

const WORKSPACE: (&str, &str) = ("package.json", r#"{"workspaces": ["apps/*"]}"#);
/// Its name keeps the first walk out, and the workspace has the second go in.
const LATE_MEMBER: (&str, &str) = ("apps/vendor/package.json", "{}");

#[test]
fn a_fault_that_both_walks_meet_is_reported_once() {
    let profile = scan_in("", &[WORKSPACE, LATE_MEMBER, (".gitignore/a", "")]);
    assert_eq!(profile.warnings.len(), 1);
    assert_eq!(profile.warnings[0].path, ".gitignore");
}

#[test]
fn the_second_walk_names_the_limit_that_was_set() {
    let files = [
        WORKSPACE,
        LATE_MEMBER,
        ("apps/vendor/a.js", ""),
        ("apps/vendor/b.js", ""),
        (CONFIG, "scan.max_files = 3"),
    ];
    let message = &scan_in("", &files).warnings[0].message;
    assert!(message.starts_with("more than 3 files"), "{message}");
}

#[track_caller]
fn check_refused(path: &str, text: &str) {
    let profile = scan_in("", &[("go.mod", ""), (path, text)]);
    assert!(profile.get("go").is_some() && profile.get("flask").is_none());
    let warned: Vec<&str> = profile
        .warnings
        .iter()
        .map(|warning| warning.path.as_str())
        .collect();
    assert_eq!(warned, [path]);
}

#[test]
fn a_file_past_a_limit_is_refused_by_name_and_the_rest_is_kept() {
    check_refused("a/package.json", &" ".repeat(5 << 20));
    check_refused("a/pom.xml", &"<a>".repeat(50_000));
    check_refused("a/compose.yml", &"[".repeat(50_000));
    for value in ["!".repeat(50_000) + "1", "\"${".repeat(50_000)] {
        check_refused(
            "a/main.tf",
            &format!("resource \"a\" \"b\" {{\n x = {value}\n}}"),
        );
    }
    check_refused(
        "a/requirements.txt",
        "<<<<<<< ours\nflask\n=======\ndjango\n>>>>>>> theirs\n",
    );
}

#[test]
fn a_build_file_notebook_or_script_that_does_not_parse_is_a_warning() {
    let conflict = "<<<<<<< ours\nflask\n=======\ndjango\n>>>>>>> theirs\n";
    for path in [
        "MODULE.bazel",
        "meson.build",
        "paket.references",
        "paket.dependencies",
        "config/importmap.rb",
        "importmap.php",
        "importmap.json",
        ".gitmodules",
        "a/.gitattributes",
        "a.ipynb",
    ] {
        check_refused(path, conflict);
    }
    check_refused("environment.yml", "dependencies:\n  - [flask\n");
    check_refused("a.py", "# /// script\n# dependencies = ['flask'\n# ///\n");
    check_refused("a.ipynb", r#"{"cells": [{"outputs": [[["#);
    check_refused("a.ipynb", &"[".repeat(50_000));
    check_refused(
        "a.ipynb",
        &format!(r#"{{"cells": ["{}"]}}"#, "x".repeat(5 << 20)),
    );
}

#[test]
fn an_include_that_is_not_in_the_repository_is_reported_without_being_quoted() {
    let profile = scan_in(
        "",
        &[(
            "requirements.txt",
            "flask\n-r https://user:SECRET@host.invalid/r.txt\n",
        )],
    );
    assert_eq!(
        (profile.warnings[0].path.as_str(), profile.warnings[0].line),
        ("requirements.txt", Some(2))
    );
    assert!(profile.get("flask").is_some() && !format!("{profile:?}").contains("SECRET"));
}

#[test]
fn an_unread_manifest_leaves_its_ecosystem_in_doubt() {
    let profile = scan_in("", &[("go.mod", ""), ("package.json", "{ oops")]);
    assert!(profile.traces.contains_key("react") && !profile.traces.contains_key("django"));
}
