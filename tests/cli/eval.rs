//! `eval`: its figures and floors, and the files that authors keep beside their skills.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, skill_text};

const BREAD: &str = "Bake sourdough bread from a rye starter";
const KITES: &str = "Fly stunt kites in gusty coastal wind";
const ROSES: &str = "Prune climbing roses before spring growth";

/// Three skills in `pack/`, where no host looks.
fn pack() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, description) in [("bread", BREAD), ("kites", KITES), ("roses", ROSES)] {
        sandbox.write(
            &format!("pack/{name}/SKILL.md"),
            skill_text(name, description),
        );
    }
    sandbox
}

/// Precision, recall, reach and the share of wrong ones.
fn figures(report: &Value) -> Value {
    json!([
        report["precision"],
        report["recall"],
        report["reach"],
        report["wrong"]
    ])
}

#[track_caller]
fn check(cases: &str, expected: Value) {
    let report = pack()
        .write("cases.txt", cases)
        .json("eval cases.txt --skills-dir pack");
    assert_eq!(figures(&report), expected, "{cases}");
}

#[test]
fn a_served_skill_is_right_wrong_or_neither() {
    check(&format!("{BREAD} => bread"), json!([1.0, 1.0, 1.0, null]));
    check(&format!("{BREAD}\tbread\t\t"), json!([1.0, 1.0, 1.0, null]));
    check(&format!("{BREAD} => kites"), json!([0.0, 0.0, 0.0, null]));
    check(
        &format!("{BREAD} => kites, ?bread"),
        json!([null, 0.0, 0.0, null]),
    );
    check(&format!("{BREAD} =>"), json!([0.0, null, null, 1.0]));
    check(
        &format!("{BREAD} => ?bread"),
        json!([null, null, null, 0.0]),
    );
    check(&format!("{BREAD} => !bread"), json!([0.0, null, null, 1.0]));
    check(
        &format!("{BREAD} => !kites"),
        json!([null, null, null, 0.0]),
    );
    let line = json!({"task": BREAD, "expected": [], "acceptable": ["bread"]});
    check(&line.to_string(), json!([null, null, null, 0.0]));
    check(&format!("[{line}]"), json!([null, null, null, 0.0]));
    let line = json!({"task": BREAD, "forbidden": ["bread"]});
    check(&line.to_string(), json!([0.0, null, null, 1.0]));
}

#[test]
fn a_candidate_counts_for_reach_and_not_for_recall() {
    let sandbox = pack();
    // They match alike, and there are more of them than are ever served together.
    let names = ["north", "south", "east", "west"];
    let task = "Tune a harpsichord to meantone temperament";
    let mut cases = String::new();
    for name in names {
        let description = format!("{task}, as {name} {name}ern {name}ward makers do");
        sandbox.skill(name, &description);
        cases += &format!("{task} => {name}\n");
    }
    let report = sandbox
        .write("cases.txt", cases)
        .json("eval cases.txt --skills-dir pack");
    assert!(report["recall"].as_f64().unwrap() < report["reach"].as_f64().unwrap());
}

#[test]
fn each_floor_gives_exit_1_and_says_why() {
    let sandbox = pack();
    let cases = format!("{BREAD} => bread\n{KITES} => roses\n{ROSES} => roses\n{ROSES} =>\nhi =>");
    sandbox.write("cases.txt", cases);
    for (flag, kept, broken, name) in [
        ("--min-precision", 0.5, 0.6, "Precision"),
        ("--min-recall", 0.6, 0.7, "Recall"),
        ("--min-reach", 0.6, 0.7, "Reach"),
        ("--max-wrong", 0.5, 0.4, "Wrong"),
    ] {
        let command = format!("eval cases.txt --skills-dir pack --json {flag}");
        assert_eq!(sandbox.run(&format!("{command} {kept}")).code, 0, "{flag}");
        let run = sandbox.run(&format!("{command} {broken}"));
        assert_eq!(run.code, 1, "{flag}");
        assert!(run.err.starts_with(name), "{}", run.err);
    }
    let run = sandbox
        .write("cases.txt", "hi =>")
        .run("eval cases.txt --min-recall 0.5");
    assert_eq!(run.code, 1);
    assert!(run.err.contains("nothing counts towards it"), "{}", run.err);
}

#[test]
fn every_shape_of_an_authors_file_tests_the_skill_that_holds_it() {
    let documents = [
        json!([
            {"query": BREAD, "should_trigger": true},
            {"query": BREAD, "should_trigger": false},
        ]),
        json!([{"question": BREAD}, {"question": BREAD, "expected_skill": null}]),
        json!({"skill_name": "old", "evals": [
            {"prompt": BREAD, "acceptable_skills": ["published-elsewhere"]},
            {"prompt": BREAD, "expected_skill": "bread", "should_trigger": "false"},
        ]}),
        json!({"cases": [{"task": BREAD}, {"task": BREAD, "should_trigger": false}]}),
    ];
    for document in documents {
        let sandbox = pack();
        sandbox.write("pack/bread/evals/evals.json", format!("{document:#}"));
        for path in [
            "pack/bread/evals/evals.json",
            "pack/bread",
            "pack pack/bread",
        ] {
            let report = sandbox.json(&format!("eval {path}"));
            assert_eq!(report["cases"], 2, "{path}");
            assert_eq!(figures(&report), json!([0.5, 1.0, 1.0, 1.0]), "{document}");
            assert_eq!(
                each(&report["misses"], "file"),
                ["pack/bread/evals/evals.json"]
            );
        }
    }
}

#[test]
fn a_negative_forbids_only_its_own_skill() {
    let sandbox = pack();
    let cases = json!([{"query": KITES, "should_trigger": false}]);
    sandbox.write("pack/bread/trigger-eval.json", cases.to_string());
    let report = sandbox.json("eval pack");
    assert_eq!(figures(&report), json!([null, null, null, 0.0]));
    assert_eq!(report["hit_at_1"], 1.0);
}

#[test]
fn a_skill_that_a_case_names_joins_the_library() {
    let sandbox = pack();
    let case = json!({"question": KITES, "expected_skill": "kites"});
    sandbox.write("pack/bread/evals/evals.json", case.to_string());
    assert_eq!(sandbox.json("eval pack/bread")["recall"], 1.0);
}

#[test]
fn a_bad_file_is_a_warning_in_a_folder_and_an_error_when_named() {
    let sandbox = pack();
    let good = json!([{"prompt": BREAD}]);
    sandbox.write("pack/bread/evals/evals.json", good.to_string());
    let bad = "pack/kites/evals/evals.json";
    for (contents, cause) in [
        ("[\n{\"prompt\": ", "not valid JSON"),
        ("[\n{\"id\": 1}]", "has no task"),
        ("[\n{\"query\": \"x\"}]", "`should_trigger`"),
        (
            "[\n{\"prompt\": \"x\", \"should_trigger\": \"maybe\"}]",
            "`should_trigger`",
        ),
        (
            "[\n{\"prompt\": \"x\", \"expected_skill\": true}]",
            "other than names",
        ),
        (
            "[\n{\"prompt\": \"x\", \"expected_skill\": \"kite\"}]",
            "did you mean `kites`?",
        ),
    ] {
        sandbox.write(bad, contents);
        let place = format!("{bad}:2");
        sandbox
            .run(&format!("eval {bad}"))
            .refused(&[&place, cause, "hint: "]);
        sandbox
            .run("eval pack/kites")
            .refused(&[&place, cause, "no case could be run"]);
        let report = sandbox.json("eval pack");
        assert_eq!(report["cases"], 1);
        assert_eq!(each(&report["warnings"], "path"), [bad]);
        assert_eq!(report["warnings"][0]["line"], 2);
    }
    sandbox
        .run("eval pack/roses")
        .refused(&["pack/roses", "no file of cases"]);
    sandbox
        .run("eval absent")
        .refused(&["absent: not read", "hint: "]);
    sandbox
        .write("evals.json", good.to_string())
        .run("eval evals.json")
        .refused(&["evals.json:1", "which skill"]);
}

#[test]
fn many_misses_fit_on_a_screen_with_the_worst_first() {
    let sandbox = pack();
    let cases = "hi => roses\n".repeat(40) + &format!("{BREAD} => kites\n");
    sandbox.write("cases.txt", cases);
    let shown = sandbox.run("eval cases.txt --skills-dir pack").out;
    assert!(shown.starts_with("miss cases.txt:41"), "{shown}");
    assert!(shown.lines().count() < 45, "{shown}");
    assert!(
        shown.contains("33 more") && shown.contains("roses (40), kites (1)"),
        "{shown}"
    );
    let all = sandbox.run("eval cases.txt --skills-dir pack --all").out;
    assert_eq!(all.matches("miss cases.txt").count(), 41);
}
