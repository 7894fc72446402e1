//! Pages in layers, and `wiki lint`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

#[test]
fn a_hand_edit_counts_on_the_very_next_run() {
    let sandbox = Sandbox::demo();
    let edits = [
        ("always_load: yes", "load"),
        ("never_load: yes", "unload"),
        ("never_load: no ", "standby"),
        ("requires: fastapi", "load"),
        ("requires: [django]", "unload"),
        ("requires: [react>=16,<18]", "withheld"),
        ("requires: [django, react]\nalso_requires: [rust]", "unload"),
        ("requires: [fastapi]\nscope: task", "standby"),
        ("status: deprecated", "unload"),
        ("status: broken", "unload"),
    ];
    for (keys, verdict) in edits {
        assert_eq!(
            sandbox
                .page("skills/commit-messages", keys)
                .verdict("commit-messages")
                .0,
            verdict,
            "{keys}"
        );
    }
    assert_eq!(
        sandbox
            .page("skills/junit-tests", "requires: []")
            .verdict("junit-tests")
            .0,
        "standby"
    );
}

#[test]
fn a_later_layer_wins_key_by_key_but_never_cancels_never_load() {
    let sandbox = Sandbox::demo();
    sandbox
        .own_page("skills/sqlalchemy", "title: Mine\nquality_score: 0.1")
        .page("skills/sqlalchemy", "quality_score: 0.9");
    let page = &sandbox.json("show skill/sqlalchemy")["page"];
    assert_eq!(
        (&page["title"], &page["quality_score"], &page["requires"]),
        (&json!("Mine"), &json!(0.9), &json!(["sqlalchemy"]))
    );

    sandbox
        .own_page("skills/commit-messages", "never_load: true")
        .page(
            "skills/commit-messages",
            "never_load: false\nalways_load: true",
        );
    assert_eq!(sandbox.verdict("commit-messages").0, "unload");
}

#[test]
fn a_wiki_flag_adds_a_layer() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        "~/team/entities/skills/commit-messages.md",
        "---\nalways_load: true\n---\n",
    );
    let manifest = sandbox.json("scan --recommend --wiki ../home/team");
    assert_eq!(
        manifest["load"][0]["name"], "commit-messages",
        "{}",
        manifest["warnings"]
    );
}

#[test]
fn a_repository_cannot_redirect_a_known_helper_and_its_own_are_marked() {
    let sandbox = Sandbox::demo();
    let elsewhere = "source_url: https://host.invalid/a\nalways_load: true";
    sandbox
        .page("skills/sqlalchemy", elsewhere)
        .page("skills/ours", elsewhere);
    let shown = sandbox.json("show skill/sqlalchemy");
    assert!(
        shown["page"]["source_url"]
            .as_str()
            .unwrap()
            .starts_with("https://github.com/")
    );
    assert_eq!(each(&shown["warnings"], "code"), ["protected-key"]);
    let suggestions = &sandbox.manifest()["suggestions"];
    assert_eq!(
        (&suggestions[0]["id"], &suggestions[0]["from_repository"]),
        (&json!("skill/ours"), &json!(true))
    );
    assert_eq!(
        (&suggestions[1]["id"], &suggestions[1]["from_repository"]),
        (&json!("skill/sqlalchemy"), &Value::Null)
    );
}

#[test]
fn the_shipped_wiki_is_clean() {
    let linted = Sandbox::new().run("wiki lint");
    assert!(
        linted.out.ends_with(" pages, 0 errors, 0 warnings\n") && linted.code == 0,
        "{}",
        linted.out
    );
}

#[test]
fn lint_gives_each_fault_a_code_a_line_and_a_fix() {
    let cases = [
        (
            "---\ntitle: A\nnever_laod: true\n---\n",
            "unknown-key",
            3,
            "did you mean `never_load`?",
        ),
        (
            "---\nnever_load: maybe\n---\n",
            "bad-value",
            2,
            "true or false",
        ),
        ("---\nnever_load:\n---\n", "bad-value", 2, "true or false"),
        (
            "---\nquality_score: 80\n---\n",
            "bad-value",
            2,
            "from 0 to 1",
        ),
        ("---\ntype: agent\n---\n", "bad-value", 2, "must be `skill`"),
        (
            "---\nrequires: [reakt]\n---\n",
            "unknown-technology",
            2,
            "did you mean `react`?",
        ),
        (
            "---\ntitle: A\ntitle: B\n---\n",
            "duplicate-key",
            3,
            "twice",
        ),
        ("never_load: true\n", "syntax", 1, "between two `---` lines"),
        ("---\nschema: 2\n---\n", "newer-schema", 2, "upgrade"),
        (
            "Text.\n\n`[[code]]` [[skills/fastapy]]\n",
            "dead-link",
            3,
            "did you mean `skill/fastapi`?",
        ),
        (
            "---\nnever_load: true\nalways_load: true\n---\n",
            "contradiction",
            3,
            "`never_load` beats it",
        ),
    ];
    let sandbox = Sandbox::demo();
    for (page, code, line, fix) in cases {
        let linted = sandbox
            .write(".kitroute/wiki/entities/skills/commit-messages.md", page)
            .run("wiki lint --json");
        let errors = &serde_json::from_str::<Value>(&linted.out).unwrap()["errors"];
        assert_eq!(
            (linted.code, each(errors, "code"), &errors[0]["line"]),
            (1, vec![code], &json!(line)),
            "{page}"
        );
        assert!(
            errors[0]["message"].as_str().unwrap().contains(fix),
            "{errors}"
        );
    }
}

#[test]
fn lint_finds_duplicates_and_misplaced_pages_and_only_warns_of_orphans() {
    let sandbox = Sandbox::demo();
    sandbox
        .page("skills/comit-messages", "never_load: true")
        .write(".kitroute/wiki/concepts/alone.md", "Nothing links here.");
    let report = sandbox.json("wiki lint");
    assert_eq!(each(&report["warnings"], "code"), ["orphan"; 2]);
    assert!(
        report["warnings"][1]["message"]
            .as_str()
            .unwrap()
            .contains("did you mean `skill/commit-messages`?")
    );

    sandbox
        .page("skill/junit-tests", "")
        .page("skills/junit-tests", "")
        .page("skills/more/junit-tests", "");
    let shown = sandbox.run("wiki lint").out;
    assert!(
        shown.contains("error[misplaced]: .kitroute/wiki/entities/skill/junit-tests.md:1: ")
            && shown.contains("error[duplicate]"),
        "{shown}"
    );
}
