//! Which languages are claimed, in which versions, and in what order.

use super::{CONFIG, DJANGO, check, check_version, scan_in};

#[test]
fn a_language_needs_a_manifest_or_a_share_of_the_source() {
    check(
        &[("a.go", ""), ("b.go", ""), ("c.go", ""), ("tool.py", "")],
        "go",
    );
    check(
        &[
            ("a.cpp", ""),
            ("de.ts", "<?xml version=\"1.0\"?>"),
            ("fr.ts", "<?xml version=\"1.0\"?>"),
        ],
        "cpp",
    );
    check(
        &[("main.tf", ""), ("tests/a.ps1", ""), ("tests/b.ps1", "")],
        "terraform",
    );
}

#[test]
fn a_manifest_alone_does_not_make_a_language_of_a_sizeable_project() {
    let sources: Vec<String> = (0..20).map(|number| format!("app/{number}.kt")).collect();
    let files: Vec<(&str, &str)> = sources
        .iter()
        .map(|path| (path.as_str(), ""))
        .chain([("Gemfile", "")])
        .collect();
    check(&files, "kotlin");
}

#[test]
fn a_drivers_version_is_not_its_databases() {
    check_version(
        &[("requirements.txt", "psycopg==3.2\n")],
        "postgresql",
        None,
    );
    check_version(
        &[(
            "compose.yaml",
            "services: {db: {image: 'postgres:16-alpine'}}",
        )],
        "postgresql",
        Some("16"),
    );
}

#[test]
fn a_versioned_package_may_be_spelled_with_an_underscore() {
    for versioned in ["acme_kit", "acme-kit"] {
        let config = format!(
            "[technologies.acme]\npackages.pypi = ['acme_kit']\nversioned = ['pypi:{versioned}']"
        );
        let files = [(CONFIG, &*config), ("requirements.txt", "acme_kit>=2\n")];
        check_version(&files, "acme", Some(">=2"));
    }
}

#[test]
fn the_package_being_worked_in_comes_first() {
    let files = [
        ("api/pyproject.toml", DJANGO),
        ("api/a.py", ""),
        ("web/package.json", r#"{"dependencies": {"vue": "3"}}"#),
        ("web/a.ts", ""),
        ("web/b.ts", ""),
    ];
    let first_two = |focus| {
        scan_in(focus, &files)
            .technologies
            .iter()
            .take(2)
            .map(|detection| detection.id.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(first_two("api"), ["python", "django"]);
    assert_eq!(first_two("web/src"), ["typescript", "vue"]);
    assert_eq!(scan_in("", &files).get("vue").unwrap().packages, ["web"]);
}

#[test]
fn inside_a_package_its_own_version_is_the_one_to_meet() {
    let files = [
        ("old/package.json", r#"{"dependencies": {"react": "18"}}"#),
        ("new/package.json", r#"{"dependencies": {"react": "19"}}"#),
    ];
    let ranges = |focus| {
        scan_in(focus, &files)
            .get("react")
            .unwrap()
            .ranges()
            .iter()
            .map(|(range, _)| range.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (ranges("old"), ranges("").len()),
        (vec!["18".to_owned()], 2)
    );
}

#[test]
fn the_hash_follows_major_versions_only() {
    let hash = |manifest| scan_in("", &[("package.json", manifest)]).profile_hash;
    assert_eq!(
        hash(r#"{"dependencies": {"vue": "^3.1.0"}}"#),
        hash("{\n\n\"dependencies\": {\"vue\": \"^3.5.2\"}}")
    );
    assert_ne!(
        hash(r#"{"dependencies": {"vue": "^3.1.0"}}"#),
        hash(r#"{"dependencies": {"vue": "^2.7.0"}}"#)
    );
}
