//! `scan --recommend`.

use std::process::Stdio;

use crate::sandbox::{Sandbox, each, files, project, run, skill_text};

#[test]
fn the_demo_shows_all_three_lists_on_one_screen() {
    let shown = Sandbox::demo().run("scan --recommend");
    assert_eq!((shown.code, shown.err.as_str()), (0, ""));
    insta::assert_snapshot!(shown.out);
}

#[test]
fn the_profile_names_its_evidence() {
    insta::assert_snapshot!(Sandbox::demo().run("scan").out);
}

#[test]
fn the_manifest_loads_unloads_withholds_and_leaves_alone() {
    let manifest = Sandbox::demo().manifest();
    assert_eq!(
        each(&manifest["load"], "name"),
        ["fastapi-endpoints", "react-components", "pytest-fixtures"]
    );
    assert_eq!(
        each(&manifest["unload"], "name"),
        ["django-migrations", "flutter-widgets", "junit-tests"]
    );
    assert_eq!(
        manifest["withheld"][0]["reason"],
        "Needs React 19; web/package.json has ^18.3.1"
    );
    assert_eq!(manifest["standby"], 2);
    assert_eq!(manifest["generated_at"], "2026-12-25T09:00:00Z");
    let suggested = &manifest["suggestions"][0];
    assert_eq!(
        suggested["install_command"],
        format!("kitroute add {}", suggested["id"].as_str().unwrap())
    );
    assert!(!each(&manifest["suggestions"], "type").contains(&"harness"));
}

#[test]
fn a_score_is_the_sum_of_its_signals() {
    for entry in Sandbox::demo().manifest()["suggestions"]
        .as_array()
        .unwrap()
    {
        let sum: f64 = entry["signals"]
            .as_array()
            .unwrap()
            .iter()
            .map(|signal| signal["value"].as_f64().unwrap())
            .sum();
        assert!(
            (sum - entry["score"].as_f64().unwrap()).abs() < 1e-9 && sum < 1.0,
            "{entry}"
        );
    }
}

#[test]
fn runs_agree_whether_the_cache_is_cold_warm_or_damaged_and_leave_the_repository_alone() {
    let sandbox = Sandbox::demo();
    let before = files(&sandbox.repo);
    let (cold, warm) = (sandbox.manifest(), sandbox.manifest());
    let cached = files(&sandbox.path("~/.cache"));
    assert!(!cached.is_empty());
    for (path, mut bytes) in cached.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    assert_eq!(cold, warm);
    assert_eq!(cold, sandbox.manifest());
    assert_eq!(before, files(&sandbox.repo));
}

#[test]
fn this_project_is_rust_and_none_of_its_fixtures() {
    let sandbox = Sandbox::new();
    let profile = run(sandbox
        .command(&["scan", "--json", "--repo"])
        .arg(project()))
    .json();
    let found = each(&profile["technologies"], "id");
    assert_eq!(found[0], "rust");
    assert!(
        !["python", "react", "fastapi", "postgresql", "java", "go"]
            .iter()
            .any(|id| found.contains(id)),
        "{found:?}"
    );
}

#[test]
fn many_skills_for_one_technology_do_not_crowd_out_another() {
    let sandbox = Sandbox::demo();
    for name in [
        "react",
        "react-patterns",
        "react-expert",
        "react-guide",
        "react-pro",
    ] {
        sandbox.skill(name, name);
    }
    let manifest = sandbox.config("[load]\nmax = 2").manifest();
    assert_eq!(
        each(&manifest["load"], "name"),
        ["react", "fastapi-endpoints"]
    );
    assert!(
        !each(&manifest["unload"], "name")
            .iter()
            .any(|name| name.starts_with("react"))
    );
}

#[test]
fn an_empty_or_truncated_scan_unloads_nothing() {
    let empty = Sandbox::new();
    assert_eq!(
        empty.skill("django", "Views.").verdict("skill/django").0,
        "standby"
    );
    let truncated = Sandbox::demo();
    assert_eq!(
        truncated.config("scan.max_files = 3").manifest()["unload"],
        serde_json::json!([])
    );
}

#[test]
fn a_trace_keeps_a_skill_on_standby_until_the_technology_is_denied() {
    let sandbox = Sandbox::demo();
    sandbox
        .skill("mongodb", "Queries.")
        .write("api/requirements.txt", "acme-mongodb-fork\n");
    assert_eq!(sandbox.verdict("skill/mongodb").0, "standby");
    assert_eq!(
        sandbox
            .config("scan.deny = ['mongodb']")
            .verdict("skill/mongodb")
            .0,
        "unload"
    );
}

#[test]
fn a_server_is_unloaded_only_where_its_page_says_stack_only() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        ".mcp.json",
        r#"{"mcpServers": {"laravel": {"command": "serve-it"}}}"#,
    );
    assert_eq!(sandbox.verdict("mcp/laravel").0, "standby");
    assert_eq!(
        sandbox
            .page("mcp-servers/laravel", "stack_only: true")
            .verdict("mcp/laravel")
            .0,
        "unload"
    );
}

#[test]
fn a_catalog_page_describes_an_installed_helper_only_with_proof() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        ".mcp.json",
        r#"{"mcpServers": {"db": {"command": "uvx", "args": ["postgres-mcp@1"]}}}"#,
    );
    sandbox.skill("sqlalchemy", "Mine.");
    assert_eq!(sandbox.json("show db")["page"]["publisher"], "community");
    assert_eq!(sandbox.verdict("db").0, "load");
    assert_eq!(
        sandbox.json("show skill/sqlalchemy")["pages"],
        serde_json::json!([])
    );
    let manifest = sandbox.manifest();
    assert!(
        !each(&manifest["suggestions"], "id").iter().any(|id| [
            "skill/sqlalchemy",
            "mcp-server/postgres"
        ]
        .contains(id))
    );
}

#[test]
fn a_conflict_or_an_alternative_withholds_the_weaker_helper() {
    let sandbox = Sandbox::demo();
    sandbox.page("skills/pytest-fixtures", "conflicts: [fastapi-endpoints]");
    assert_eq!(
        sandbox.verdict("pytest-fixtures"),
        (
            "withheld".into(),
            "Conflicts with skill/fastapi-endpoints".into()
        )
    );
    sandbox.write(
        ".kitroute/wiki/entities/skills/pytest-fixtures.md",
        "## Alternatives\n\n[[react-components]]\n",
    );
    assert_eq!(
        sandbox.verdict("pytest-fixtures").1,
        "skill/react-components does the same job"
    );
}

#[test]
fn a_primary_technology_with_no_helper_is_a_gap() {
    let sandbox = Sandbox::demo();
    sandbox
        .config("[technologies.acme]\ntier = 'core'\nfiles = ['acme.cfg']")
        .write("acme.cfg", "");
    assert!(each(&sandbox.manifest()["gaps"], "technology").contains(&"acme"));
    sandbox.skill("acme-guide", "Ours.");
    assert!(!each(&sandbox.manifest()["gaps"], "technology").contains(&"acme"));
}

#[test]
fn a_run_from_inside_a_package_scans_the_work_tree_and_puts_that_package_first() {
    let sandbox = Sandbox::demo();
    let manifest = run(sandbox
        .command(&["scan", "--recommend", "--json"])
        .current_dir(sandbox.path("web/src")))
    .json();
    assert_eq!(manifest["repo_path"], sandbox.repo.to_str().unwrap());
    assert_eq!(
        each(&manifest["load"], "name")[..2],
        ["react-components", "fastapi-endpoints"]
    );
}

#[test]
fn a_missing_folder_is_an_error_that_names_it() {
    let sandbox = Sandbox::demo();
    sandbox
        .run("scan --repo nowhere")
        .refused(&["nowhere: no such folder", "--repo"]);
    sandbox
        .run("list --skills-dir compose.yaml")
        .refused(&["compose.yaml: this is a file", "--skills-dir"]);
}

#[test]
fn broken_files_are_warnings_and_the_rest_still_works() {
    let sandbox = Sandbox::demo();
    sandbox
        .write("old/package.json", "{\n  oops")
        .write(".skills/empty/SKILL.md", "")
        .page("skills/x", "status: gone");
    let shown = sandbox.run("scan --recommend --json");
    assert_eq!(each(&shown.json()["load"], "name").len(), 3);
    for place in [
        "old/package.json:2: ",
        ".skills/empty/SKILL.md: ",
        "entities/skills/x.md:2: ",
    ] {
        assert!(shown.err.contains(place), "{}", shown.err);
    }
}

#[test]
fn terminal_escapes_in_a_description_are_not_printed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".skills/a/SKILL.md",
        skill_text("a", "\"red \\e[31m\\u202etext\"") + "\x1b]0;title\x07",
    );
    for line in ["list", "show a"] {
        let shown = run(sandbox
            .command(&line.split(' ').collect::<Vec<_>>())
            .env("CLICOLOR_FORCE", "1"))
        .out;
        assert!(
            shown.contains("red [31mtext") && !shown.contains(['\u{202e}', '\x07']),
            "{shown:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command(&["list", "--all", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
