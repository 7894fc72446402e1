//! The roles of folders, from their names, from workspaces and from the config.

use super::{CONFIG, DJANGO, check, scan_in};

#[test]
fn samples_and_fixtures_are_set_aside_and_reported() {
    let files = [
        ("go.mod", ""),
        ("examples/a/pyproject.toml", DJANGO),
        ("tests/data/pyproject.toml", DJANGO),
        ("cmd/templates/pyproject.toml", DJANGO),
        ("third_party/pyproject.toml", DJANGO),
    ];
    check(&files, "go");
    let aside: Vec<String> = scan_in("", &files)
        .set_aside
        .iter()
        .map(|folder| format!("{} {:?}", folder.path, folder.role))
        .collect();
    assert_eq!(
        aside,
        [
            "cmd/templates Template",
            "examples Example",
            "tests/data Fixture",
            "third_party Vendored"
        ]
    );
}

#[test]
fn a_package_name_in_a_source_root_is_no_role() {
    check(&[("src/main/java/com/example/demo/App.java", "")], "java");
}

#[test]
fn a_docs_site_claims_only_its_generator() {
    let site = r#"{"dependencies": {"@docusaurus/core": "3", "react": "19"}}"#;
    check(
        &[("go.mod", ""), ("docs/package.json", site)],
        "docusaurus go",
    );
    check(
        &[("go.mod", ""), ("website/package.json", site)],
        "docusaurus go",
    );
    check(
        &[
            ("go.mod", ""),
            (
                "website/package.json",
                r#"{"dependencies": {"react": "19"}}"#,
            ),
        ],
        "go react",
    );
}

#[test]
fn a_workspace_member_outranks_its_name_but_a_collection_of_examples_does_not() {
    let vue = r#"{"dependencies": {"vue": "3"}}"#;
    let root = (
        "package.json",
        r#"{"workspaces": ["apps/*", "examples/*", "samples/core"]}"#,
    );
    check(
        &[root, ("a.js", ""), ("apps/demo/package.json", vue)],
        "javascript vue",
    );
    check(
        &[root, ("a.js", ""), ("samples/core/package.json", vue)],
        "javascript vue",
    );
    check(
        &[root, ("a.js", ""), ("examples/one/package.json", vue)],
        "javascript",
    );
    check(&[root, ("examples/one/package.json", vue)], "vue");
}

#[test]
fn a_workspace_takes_in_a_member_of_any_name_but_not_one_that_it_excludes() {
    let member = (
        "apps/vendor/package.json",
        r#"{"dependencies": {"vue": "3"}}"#,
    );
    check(
        &[("package.json", r#"{"workspaces": ["apps/*"]}"#), member],
        "vue",
    );
    check(
        &[
            (
                "package.json",
                r#"{"workspaces": ["apps/*", "!**/vendor"]}"#,
            ),
            member,
        ],
        "",
    );
}

#[test]
fn the_config_sets_roles_and_forces_or_denies_claims() {
    let config = "[scan]\nforce = ['k8s']\ndeny = ['python']\n\
                  [scan.roles]\n'examples/shop' = 'product'\nold = 'vendored'";
    let files = [
        (CONFIG, config),
        ("examples/shop/pyproject.toml", DJANGO),
        ("examples/b/go.mod", ""),
        ("old/Cargo.toml", ""),
    ];
    check(&files, "django kubernetes");
}
