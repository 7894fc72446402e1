//! Submodules, folders that `.gitattributes` marks, and the workspaces that overrule both.

use super::{CONFIG, DJANGO, check, check_some, scan_in};

const MAIN: (&str, &str) = ("main.go", "");
const MODULES: (&str, &str) = (".gitmodules", "[submodule \"a\"]\n\tpath = libs/engine\n");
const REACT: &str = r#"{"dependencies": {"react": "19"}}"#;

#[test]
fn a_submodule_is_set_aside() {
    let files = [MAIN, MODULES, ("libs/engine/pyproject.toml", DJANGO)];
    check(&files, "go");
    assert_eq!(scan_in("", &files).set_aside[0].path, "libs/engine");
}

#[test]
fn a_workspace_or_the_config_makes_a_submodule_the_projects_own() {
    let member = ("libs/engine/ui/package.json", REACT);
    let workspace = ("pnpm-workspace.yaml", "packages: ['libs/engine/*']");
    check_some(&[MAIN, MODULES, member, workspace], "react", "");
    let config = (CONFIG, "[scan.roles]\n'libs/engine' = 'product'");
    check_some(&[MAIN, MODULES, member, config], "react", "");
}

#[test]
fn a_marked_folder_is_set_aside_however_the_mark_is_written() {
    let copy = ("web/kit/package.json", REACT);
    for line in [
        "web/kit/** linguist-vendored",
        "web/kit linguist-vendored",
        "/web/kit/* -diff linguist-vendored=true",
        "**/kit/**/* linguist-generated",
        "\"web/kit/\" linguist-documentation",
    ] {
        check(&[MAIN, copy, (".gitattributes", line)], "go");
    }
    check(
        &[
            MAIN,
            copy,
            ("web/.gitattributes", "kit/** linguist-vendored"),
        ],
        "go",
    );
    check(
        &[
            MAIN,
            copy,
            ("web/kit/.gitattributes", "* linguist-vendored"),
        ],
        "go",
    );
}

#[test]
fn a_mark_can_be_taken_back() {
    let lines = "web/** linguist-vendored\nweb/app/** -linguist-vendored\n";
    let files = [
        ("web/app/package.json", REACT),
        ("web/lib/pyproject.toml", DJANGO),
        (".gitattributes", lines),
    ];
    check_some(&files, "react", "django");
    let unset = (".gitattributes", "vendor/** linguist-vendored=false\n");
    check_some(&[("vendor/package.json", REACT), unset], "react", "");
}

#[test]
fn marked_files_are_not_source_unless_only_their_extension_is_marked() {
    let files = [MAIN, ("static/a.js", ""), ("static/b.js", "")];
    let marked = |line| [&files[..], &[(".gitattributes", line)]].concat();
    check(&marked("static/*.js linguist-vendored"), "go");
    check(
        &marked("a.js linguist-vendored\n**/b.js linguist-generated"),
        "go",
    );
    check(&marked("*.js linguist-vendored"), "javascript");
    check(&marked("* linguist-vendored"), "javascript");
}

#[test]
fn two_stars_reach_members_at_any_depth_but_not_inside_one() {
    let files = [
        MAIN,
        ("pnpm-workspace.yaml", "packages: ['packages/**']"),
        ("packages/mail/ui/templates/package.json", REACT),
        ("packages/core/package.json", "{}"),
        (
            "packages/core/example/package.json",
            r#"{"dependencies": {"vue": "3"}}"#,
        ),
    ];
    check_some(&files, "react", "vue");
}

#[test]
fn uv_can_exclude_a_member() {
    let member = ("libs/template/pyproject.toml", DJANGO);
    let workspace = "[tool.uv.workspace]\nmembers = ['libs/*']\n";
    check_some(&[MAIN, member, ("pyproject.toml", workspace)], "django", "");
    let excluding = format!("{workspace}exclude = ['libs/temp*']\n");
    check_some(
        &[MAIN, member, ("pyproject.toml", &excluding)],
        "",
        "django",
    );
}
