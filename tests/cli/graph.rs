//! What the catalog's graph decides: companions, paths, and the order of places.

use serde_json::Value;

use crate::sandbox::{Sandbox, each};

fn flask() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "flask\npsycopg\n");
    sandbox
}

/// A page of the user's for a made-up skill that can be installed.
fn list(sandbox: &Sandbox, name: &str, keys: &str) {
    let keys = format!("source_url: https://github.com/acme/{name}\n{keys}");
    sandbox.own_page(&format!("skills/{name}"), &keys);
}

fn signal(sandbox: &Sandbox, name: &str, kind: &str) -> Value {
    let report = sandbox.json(&format!("why {name}"));
    let signals = report["helpers"][0]["signals"].as_array().unwrap();
    let found = signals.iter().find(|signal| signal["signal"] == kind);
    found.cloned().unwrap_or_default()
}

#[test]
fn an_installed_helper_finds_its_companion_but_takes_it_past_no_gate() {
    let sandbox = flask();
    list(&sandbox, "partner", "requires: []");
    assert_eq!(sandbox.verdict("partner").0, "not-suggested");
    sandbox
        .skill("planning", "Plans work.")
        .own_page("skills/planning", "installed_with: {skills/partner: 0.7}");
    let (verdict, reason) = sandbox.verdict("partner");
    assert_eq!(
        (&*verdict, &*reason),
        ("suggested", "Often installed with skill/planning")
    );
    let path = &signal(&sandbox, "partner", "installed_with")["path"];
    assert_eq!(
        *path,
        serde_json::json!(["skill/planning", "skill/partner"])
    );
    assert!(
        sandbox
            .run("why partner")
            .out
            .contains("skill/planning -> skill/partner")
    );
    assert!(each(&sandbox.json("wiki graph")["edges"], "kind").contains(&"installed with"));

    for keys in [
        "requires: [django]",
        "kinds: [mobile]",
        "quality_score: 0.1",
        "never_load: true",
    ] {
        list(&sandbox, "partner", keys);
        assert_ne!(sandbox.verdict("partner").0, "suggested", "{keys}");
    }
    list(&sandbox, "partner", "requires: []");
    sandbox.config("weights.installed_with = 0.1");
    assert_eq!(sandbox.verdict("partner").0, "withheld");
}

#[test]
fn a_family_leads_from_the_stack_to_a_helper_and_has_its_own_weight() {
    let sandbox = flask();
    sandbox.skill("sql-tuning", "Tunes queries.");
    let path = &signal(&sandbox, "sql-tuning", "family")["path"];
    assert_eq!(
        *path,
        serde_json::json!(["PostgreSQL", "SQL", "skill/sql-tuning"])
    );
    assert_eq!(sandbox.verdict("sql-tuning").0, "load");
    assert!(each(&sandbox.json("wiki graph")["edges"], "kind").contains(&"stands for"));
    sandbox.config("weights.family = 0.0");
    assert_eq!(sandbox.verdict("sql-tuning").0, "withheld");
}

#[test]
fn a_likeness_on_a_page_withholds_a_copy_for_the_same_technology_only() {
    let sandbox = flask();
    sandbox
        .skill("first", "One.")
        .skill("second", "Two.")
        .own_page(
            "skills/first",
            "requires: [flask]\nquality_score: 1\nsimilar_to: {second: 0.9}",
        )
        .own_page("skills/second", "requires: [flask]");
    assert_eq!(sandbox.verdict("second").1, "skill/first does the same job");
    sandbox.own_page("skills/second", "requires: [postgresql]");
    assert_eq!(sandbox.verdict("second").0, "load");

    sandbox.own_page(
        "skills/second",
        "similar_to: {nowhere: 0.9}\ninstalled_with: [first]",
    );
    let findings = sandbox.run("wiki lint").out;
    assert!(
        findings.contains("`nowhere` names no page") && findings.contains("numbers from 0 to 1"),
        "{findings}"
    );
}

#[test]
fn a_subagent_takes_no_place_that_a_skill_wants() {
    let sandbox = flask();
    sandbox
        .skill("postgres-indexes", "Adds PostgreSQL indexes.")
        .write(
            "~/.claude/agents/flask-pro.md",
            "---\nname: flask-pro\ndescription: A Flask expert.\n---\n",
        );
    assert_eq!(sandbox.verdict("agent/flask-pro").0, "load");
    sandbox.config("load.max = 1");
    assert_eq!(
        each(&sandbox.manifest()["load"], "id"),
        ["skill/postgres-indexes"]
    );
}

#[test]
fn a_tool_that_the_stack_could_take_up_stays_on_standby() {
    let sandbox = flask();
    sandbox.skill("ruff", "Lints.").skill("eslint", "Lints.");
    assert_eq!(sandbox.verdict("skill/ruff").0, "standby");
    assert_eq!(sandbox.verdict("skill/eslint").0, "unload");
}

#[test]
fn nothing_is_suggested_for_what_is_incidental() {
    let sandbox = flask();
    sandbox.write("contrib/ansible.cfg", "");
    list(&sandbox, "plays", "requires: [ansible]\nquality_score: 1");
    assert_eq!(
        sandbox.verdict("plays").1,
        "Ansible is incidental here: it shows only in contrib/"
    );
}

#[test]
fn why_names_the_comparison_that_show_prints() {
    let sandbox = flask();
    assert!(
        sandbox
            .run("why python-patterns")
            .out
            .contains("kitroute show comparisons/python")
    );
    let note = sandbox.json("show comparisons/python");
    assert!(
        note["content"]
            .as_str()
            .unwrap()
            .contains("[[skills/python-patterns]]")
    );
}
