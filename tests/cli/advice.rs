//! What is suggested: by kind of project, and by what maintainers install.

use serde_json::Value;

use crate::sandbox::{Sandbox, each, skill_text};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox
}

fn web() -> Sandbox {
    project(&[
        ("package.json", r#"{"dependencies": {"vue": "3"}}"#),
        ("src/main.ts", "import 'vue'\n"),
    ])
}

fn backend() -> Sandbox {
    project(&[
        ("requirements.txt", "flask\n"),
        ("app.py", "import flask\n"),
    ])
}

fn suggested(sandbox: &Sandbox) -> Vec<String> {
    let manifest = sandbox.manifest();
    let ids = each(&manifest["suggestions"], "id");
    ids.into_iter().map(str::to_owned).collect()
}

/// A page of the user's for a made-up skill.
fn list(sandbox: &Sandbox, name: &str, keys: &str) {
    let keys = format!("source_url: https://github.com/acme/{name}\n{keys}");
    sandbox.own_page(&format!("skills/{name}"), &keys);
}

#[test]
fn each_kind_of_project_is_told_with_its_evidence() {
    let native = r#"{"dependencies": {"react": "19", "react-native": "0.80"}}"#;
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("package.json", native), ("App.tsx", "")], "mobile"),
        (
            &[("requirements.txt", "fastapi\ntyper\n"), ("a.py", "")],
            "api",
        ),
        (&[("requirements.txt", "typer\n"), ("a.py", "")], "cli"),
        (&[("requirements.txt", "torch\n"), ("a.py", "")], "data"),
        (
            &[("main.tf", "resource \"a\" \"b\" {}\n")],
            "infrastructure",
        ),
        (
            &[
                ("Cargo.toml", "[package]\nname = 'a'\n"),
                ("src/lib.rs", ""),
            ],
            "library",
        ),
        (
            &[("mkdocs.yml", "site_name: a\n"), ("docs/index.md", "")],
            "documentation",
        ),
    ];
    for (files, kind) in cases {
        assert_eq!(each(&project(files).json("scan")["kinds"], "id"), [kind]);
    }
    let kinds = &web().json("scan")["kinds"];
    assert_eq!(kinds[0]["id"], "web");
    assert_eq!(kinds[0]["evidence"], "Vue in package.json:1");
}

#[test]
fn a_design_skill_is_suggested_for_a_web_interface_and_never_for_a_backend() {
    let design = "skill/frontend-design".to_owned();
    assert!(suggested(&web()).contains(&design));
    let (verdict, reason) = backend().verdict(&design);
    assert_eq!(verdict, "not-suggested");
    assert!(reason.contains("web interface"), "{reason}");

    let installed = backend();
    installed
        .skill("polish", "Polishes pages.")
        .own_page("skills/polish", "kinds: [web]");
    assert_eq!(installed.verdict("polish").0, "standby");
    installed.own_page("skills/polish", "kinds: [website]");
    assert!(installed.run("wiki lint").out.contains("mobile"));
}

#[test]
fn installed_helpers_count_toward_the_places_for_a_kind() {
    let sandbox = web();
    sandbox.config("suggestions.max_per_kind = 1");
    let for_kind = |sandbox: &Sandbox| {
        let manifest = sandbox.manifest();
        let reasons = each(&manifest["suggestions"], "reason");
        reasons
            .iter()
            .filter(|reason| reason.contains("web interface"))
            .count()
    };
    assert_eq!(for_kind(&sandbox), 1);
    sandbox
        .skill("polish", "Polishes pages.")
        .own_page("skills/polish", "kinds: [web]");
    assert_eq!(for_kind(&sandbox), 0);
}

#[test]
fn adoption_admits_the_popular_drops_filler_and_spares_the_maker_and_the_uncounted() {
    let sandbox = backend();
    let verdict_with = |keys: &str| {
        list(
            &sandbox,
            "made-up",
            &format!("requires: [flask]\nquality_score: 1\n{keys}"),
        );
        sandbox.verdict("made-up").0
    };
    sandbox.config("suggestions.max_per_technology = 5");
    assert_eq!(verdict_with("scope: task"), "not-suggested");
    assert_eq!(
        verdict_with("scope: task\nadopters: 9\nadoption_sample: 30"),
        "suggested"
    );
    assert_eq!(
        verdict_with("scope: task\nadopters: 1\nadoption_sample: 1"),
        "not-suggested"
    );
    assert_eq!(verdict_with("adopters: 0\nadoption_sample: 3"), "suggested");
    assert_eq!(
        verdict_with("adopters: 0\nadoption_sample: 30\npublisher: maker"),
        "suggested"
    );
    assert_eq!(suggested(&sandbox)[0], "skill/made-up");
    assert_eq!(verdict_with("adopters: 0\nadoption_sample: 30"), "withheld");
    sandbox.config("suggestions.max_per_technology = 5\nsuggestions.min_adoption = 0");
    assert_eq!(sandbox.verdict("made-up").0, "suggested");
}

#[test]
fn the_adoption_signal_has_its_weight_and_shows_its_sample() {
    let sandbox = backend();
    list(
        &sandbox,
        "made-up",
        "requires: [flask]\nadopters: 20\nadoption_sample: 30",
    );
    sandbox.config("weights.adoption = 0.2");
    let report = &sandbox.json("why made-up")["helpers"][0];
    let is_adoption = |signal: &&Value| signal["signal"] == "adoption";
    let signal = report["signals"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_adoption)
        .unwrap();
    assert_eq!(signal["value"], 0.2);
    assert!(signal["detail"].as_str().unwrap().contains("20 of 30"));
}

#[test]
fn a_makers_server_has_a_place_beside_the_skill_and_a_subagent_takes_none() {
    let sandbox = backend();
    list(&sandbox, "made-up", "requires: [flask]\npublisher: maker");
    let server = "requires: [flask]\nlaunch: {command: made-up}\nquality_score: 1";
    let agent = "requires: [flask]\nsource_url: https://host.invalid/a\nquality_score: 1";
    sandbox
        .own_page("mcp-servers/own", &format!("{server}\npublisher: maker"))
        .own_page("mcp-servers/other", server)
        .own_page("agents/pro", agent);
    let ids = suggested(&sandbox);
    let has = |id: &str| ids.iter().any(|other| other == id);
    assert!(has("skill/made-up") && has("mcp-server/own"), "{ids:?}");
    assert!(!has("mcp-server/other") && !has("agent/pro"), "{ids:?}");
}

#[test]
fn a_renamed_skill_answers_to_its_former_name_and_is_not_suggested_beside_it() {
    let sandbox = backend();
    // So that no address is contacted.
    crate::remote::Publisher::new(&sandbox, "skills");
    list(
        &sandbox,
        "made-up",
        "requires: [flask]\npublisher: maker\nformer_names: [made-before]",
    );
    assert_eq!(sandbox.json("show made-before")["id"], "skill/made-up");
    sandbox
        .run("add made-before --dry-run")
        .refused(&["acme/made-up"]);
    assert!(suggested(&sandbox).contains(&"skill/made-up".to_owned()));
    sandbox.write(
        ".skills/made-before/SKILL.md",
        skill_text("made-before", "Old."),
    );
    assert!(!suggested(&sandbox).contains(&"skill/made-up".to_owned()));
}

#[test]
fn a_bare_name_stays_with_the_helper_that_had_it_first() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("show supabase")["id"], "mcp-server/supabase");
    assert_eq!(
        sandbox.json("add supabase --dry-run")["id"],
        "mcp-server/supabase"
    );
    assert_eq!(sandbox.json("show skill/supabase")["type"], "skill");
    sandbox
        .run("add plugin/clangd-lsp")
        .refused(&["claude plugin install clangd-lsp@"]);
}
