//! The cases of `fixtures/cases`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::sandbox::{Sandbox, copy, each, files, project};

fn cases(kind: &str) -> Vec<(PathBuf, Value)> {
    let folders = std::fs::read_dir(project().join("fixtures/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let read = |case: PathBuf| {
        let expected =
            serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
        (case, expected)
    };
    let cases: Vec<_> = folders
        .filter(|case| case.join(kind).is_dir())
        .map(read)
        .collect();
    assert!(cases.len() >= 16);
    cases
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.as_str().unwrap())
}

#[test]
fn each_repository_is_read_rightly_and_leaks_no_secret() {
    for (case, expected) in cases("repo") {
        let sandbox = Sandbox::new();
        copy(&case.join("repo"), &sandbox.repo);
        let profile = sandbox.json("scan");
        let found = each(&profile["technologies"], "id");
        assert!(
            strings(&expected["must"]).all(|id| found.contains(&id)),
            "{case:?}: {found:?}"
        );
        assert!(
            !strings(&expected["must_not"]).any(|id| found.contains(&id)),
            "{case:?}: {found:?}"
        );

        for secret in strings(&expected["never_printed"]) {
            let runs = [
                "scan --json",
                "scan --recommend --all",
                "list --json",
                "show notes",
                "why postgresql",
            ]
            .map(|line| sandbox.run(line));
            let written = files(&sandbox.home)
                .into_iter()
                .map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
            assert!(
                !runs
                    .into_iter()
                    .flat_map(|run| [run.out, run.err])
                    .chain(written)
                    .any(|text| text.contains(secret)),
                "{secret}"
            );
        }
    }
}

#[test]
fn each_folder_of_skills_is_read_rightly() {
    for (case, expected) in cases("skills") {
        let sandbox = Sandbox::new();
        copy(&case.join("skills"), &sandbox.path("~/.claude/skills"));
        let listed = &sandbox.json("list")["results"];
        let names = |list| each(list, "name").into_iter().collect::<BTreeSet<_>>();
        assert_eq!(names(listed), names(&expected["skills"]), "{case:?}");
        for wanted in expected["skills"].as_array().unwrap() {
            let skill = listed
                .as_array()
                .unwrap()
                .iter()
                .find(|skill| skill["name"] == wanted["name"])
                .unwrap();
            let description = skill["description"].as_str().unwrap();
            assert!(
                description.contains(wanted["description_contains"].as_str().unwrap()),
                "{case:?}: {description}"
            );
        }
    }
}
