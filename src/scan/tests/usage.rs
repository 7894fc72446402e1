//! What is primary, and what is only on the side, by how the source uses it.

use super::{Profile, scan_in};

/// Scans `files` beside `count` more, which are named like `pattern` and hold `text`.
fn scan_among(files: &[(&str, &str)], count: usize, pattern: &str, text: &str) -> Profile {
    let names: Vec<String> = (0..count)
        .map(|number| pattern.replace('#', &number.to_string()))
        .collect();
    let mut all = files.to_vec();
    all.extend(names.iter().map(|name| (name.as_str(), text)));
    scan_in("", &all)
}

#[track_caller]
fn check_incidental(profile: &Profile, id: &str, reason: &str) {
    let detection = profile.get(id).unwrap();
    assert!(!detection.primary);
    let found = detection.incidental.as_deref().unwrap();
    assert!(found.contains(reason), "{found}");
}

fn kinds(profile: &Profile) -> Vec<&str> {
    profile.kinds.iter().map(|kind| kind.id.as_str()).collect()
}

#[test]
fn a_framework_that_one_side_file_imports_is_incidental() {
    let cases = [
        (
            "flask",
            "requirements.txt",
            "flask",
            "py",
            "from flask import Flask",
        ),
        (
            "express",
            "package.json",
            r#"{"dependencies": {"express": "4"}}"#,
            "ts",
            "import e from 'express'",
        ),
        (
            "actix-web",
            "Cargo.toml",
            "[dependencies]\nactix-web = '4'",
            "rs",
            "use actix_web::App;",
        ),
        (
            "gin",
            "go.mod",
            "module a\nrequire github.com/gin-gonic/gin v1.9.0",
            "go",
            "import \"github.com/gin-gonic/gin\"",
        ),
    ];
    for (id, manifest, declared, extension, import) in cases {
        let others = format!("src/part#.{extension}");
        let side = format!("src/cache/preview.{extension}");
        let profile = scan_among(&[(manifest, declared), (&side, import)], 50, &others, "");
        check_incidental(&profile, id, &format!("only {side} imports it"));
        assert!(!kinds(&profile).contains(&"api"));

        let entry = format!("src/main.{extension}");
        for profile in [
            scan_among(&[(manifest, declared), (&entry, import)], 50, &others, ""),
            scan_among(&[(manifest, declared)], 50, &others, import),
            scan_among(&[(manifest, declared), (&side, import)], 5, &others, ""),
        ] {
            assert!(profile.get(id).unwrap().primary, "{id}");
        }
    }
}

#[test]
fn a_database_stays_primary_behind_one_module() {
    let files = [
        ("requirements.txt", "redis"),
        ("src/cache/store.py", "import redis"),
    ];
    let profile = scan_among(&files, 50, "src/part#.py", "");
    assert!(profile.get("redis").unwrap().primary);
}

#[test]
fn a_host_that_only_publishes_the_docs_is_incidental() {
    for (id, file, docs, product) in [
        (
            "netlify",
            "netlify.toml",
            "[build]\ncommand = 'pnpm docs:build'",
            "[build]\ncommand = 'pnpm build'",
        ),
        (
            "vercel",
            "vercel.json",
            r#"{"outputDirectory": "docs/dist"}"#,
            r#"{"rewrites": [{"source": "/docs"}]}"#,
        ),
    ] {
        let profile = scan_among(&[(file, docs)], 20, "src/#.ts", "");
        check_incidental(&profile, id, "only publishes the documentation");
        let profile = scan_among(&[(file, product)], 20, "src/#.ts", "");
        assert!(profile.get(id).unwrap().primary);
    }
}

#[test]
fn what_only_contrib_or_an_extra_shows_is_incidental() {
    let profile = scan_in(
        "",
        &[
            ("contrib/ansible/ansible.cfg", ""),
            (".github/workflows/test.yml", "on: push"),
            (
                "pyproject.toml",
                "[project.optional-dependencies]\nplots = ['pandas']",
            ),
        ],
    );
    check_incidental(&profile, "ansible", "only in contrib/");
    check_incidental(&profile, "pandas", "optional");
    assert_eq!(profile.get("github-actions").unwrap().incidental, None);
}

#[test]
fn what_only_a_workspaces_playground_uses_is_incidental() {
    let files = [
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("packages/core/package.json", "{}"),
        (
            "packages/playground/package.json",
            r#"{"dependencies": {"next": "15"}}"#,
        ),
    ];
    let profile = scan_among(&files, 20, "packages/core/#.ts", "");
    check_incidental(&profile, "nextjs", "only in packages/playground/");
    let profile = scan_among(&files, 20, "packages/playground/#.ts", "");
    assert!(profile.get("nextjs").unwrap().primary);
}

#[test]
fn a_service_with_its_own_manifest_counts_however_small() {
    let files = [
        ("go.mod", "module a"),
        (
            "mail/pyproject.toml",
            "[project]\ndependencies = ['fastapi']",
        ),
        ("mail/main.py", ""),
    ];
    let profile = scan_among(&files, 60, "core/#.go", "");
    assert!(profile.get("fastapi").unwrap().primary);
    assert!(profile.get("python").unwrap().primary);
}

#[test]
fn a_stray_script_is_told_from_a_minor_language() {
    let is_stray =
        |files: &[(&str, &str)]| scan_among(files, 60, "core/#.go", "").traces["python"].is_stray;
    assert!(is_stray(&[("release.py", "")]));
    assert!(!is_stray(&[
        ("a.py", ""),
        ("scripts/b.py", ""),
        ("scripts/c.py", "")
    ]));
}

#[test]
fn a_program_is_no_library_and_its_manual_no_documentation_project() {
    let check = |files: &[(&str, &str)], expected: &[&str]| {
        assert_eq!(kinds(&scan_in("", files)), expected, "{files:?}");
    };
    check(&[("Cargo.toml", ""), ("src/lib.rs", "")], &["library"]);
    check(
        &[("Cargo.toml", ""), ("src/lib.rs", ""), ("src/main.rs", "")],
        &["cli"],
    );
    check(
        &[
            ("go.mod", "module a"),
            ("client/doc.go", ""),
            ("main.go", ""),
        ],
        &[],
    );
    check(
        &[("mkdocs.yml", ""), ("docs/index.md", "")],
        &["documentation"],
    );
    check(
        &[
            ("mkdocs.yml", ""),
            ("docs/index.md", ""),
            ("a.c", ""),
            ("b.c", ""),
        ],
        &[],
    );
}
