//! Every stored format as version 1 wrote it. The fixture is never to be changed: it stands for users' own files.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, copy, each, files, project};

const DATA: &str = "~/.local/share/kitroute";

fn version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    // A record's name is a hash of its repository's path.
    sandbox.json("dismiss skill/fastapi");
    let record = files(&sandbox.path(&format!("{DATA}/repositories")))
        .into_iter()
        .map(|(path, _)| path)
        .find(|path| path.extension().is_some())
        .unwrap();
    std::fs::remove_dir_all(sandbox.path("~/.cache")).unwrap();
    let root = sandbox.home.parent().unwrap();
    copy(&project().join("fixtures/formats/1"), root);
    std::fs::rename(record.with_file_name("record.json"), record).unwrap();
    for (path, bytes) in files(root) {
        std::fs::write(
            path,
            String::from_utf8(bytes)
                .unwrap()
                .replace("{root}", root.to_str().unwrap()),
        )
        .unwrap();
    }
    sandbox
}

#[test]
fn each_format_opens_whole() {
    let sandbox = version_1();
    let manifest = sandbox.manifest();
    assert_eq!(
        (
            each(&manifest["load"], "id"),
            each(&manifest["suggestions"], "id").len(),
            &manifest["warnings"]
        ),
        (vec!["skill/tea"], 1, &json!([]))
    );
    assert_eq!(sandbox.run("check").code, 0);
    assert_eq!(
        sandbox.json("dismiss")["dismissed"],
        json!(["skill/pydantic"])
    );
    assert_eq!(sandbox.json("show oolong")["description"], "Brews oolong.");
    let score = &sandbox.json("scores tea")["scores"][0];
    let figures = [
        "served",
        "uses",
        "totalOutcomes",
        "ratingCount",
        "meanScore",
    ]
    .map(|key| score[key].clone());
    assert_eq!(Value::from(figures.to_vec()), json!([1, 4, 2, 1, 0.65]));
    assert_eq!(
        each(&sandbox.json("outdated --offline")["results"], "local"),
        ["unchanged"]
    );
    let proposal = sandbox.json("proposal list")["results"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        sandbox.json(&format!("proposal show {proposal}"))["is_stale"],
        false
    );
    sandbox.json("wiki review accept tea --yes");
    assert!(
        sandbox
            .read(".claude/skills/tea/SKILL.md")
            .contains("Steep.")
    );
    sandbox.json("undo --yes");
    assert_eq!(
        sandbox.read(".claude/settings.local.json"),
        "{ \"own\": 1 }\n"
    );
}

#[test]
fn a_later_version_is_refused_and_not_rewritten() {
    let cases = [
        ("config.toml", "list"),
        ("manifest.json", "lock"),
        ("installs.json", "remove tea --yes"),
        ("repositories/", "undo --yes"),
        ("reviews/", "wiki review"),
        ("proposals/", "proposal list"),
        ("kit.ndjson", "list"),
        ("kit.ndjson", "wiki import --refresh kit"),
        ("skills/tea.md", "list"),
        ("events.ndjson", "scores"),
        ("observed.json", "audit"),
    ];
    for (name, line) in cases {
        let sandbox = version_1();
        sandbox.write("~/.claude/projects/p/a.jsonl", "");
        let stored = || {
            files(sandbox.home.parent().unwrap())
                .into_iter()
                .filter(|(path, bytes)| path.to_str().unwrap().contains(name) && !bytes.is_empty())
                .collect::<Vec<_>>()
        };
        for (path, bytes) in stored() {
            let raise =
                |text: String, key: &&str| text.replace(&format!("{key}1"), &format!("{key}2"));
            std::fs::write(
                path,
                ["schema\": ", "schema\":", "schema = ", "schema: "]
                    .iter()
                    .fold(String::from_utf8(bytes).unwrap(), raise),
            )
            .unwrap();
        }
        let (before, done) = (stored(), sandbox.run(line));
        assert!(
            done.err.contains("this kitroute") && stored() == before,
            "{name}: {}",
            done.err
        );
    }
}
