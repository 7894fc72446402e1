//! A damaged cache, no home folder, and many processes at once. `tests/limits/run` has what needs a mount or a cap.

use std::process::Stdio;

use crate::sandbox::{Sandbox, each, files, run};

#[test]
fn a_damaged_cache_changes_no_answer() {
    let sandbox = Sandbox::demo();
    sandbox
        .write(
            "~/kit/oolong/SKILL.md",
            crate::sandbox::skill_text("oolong", "Brews an endpoint."),
        )
        .json("wiki import ~/kit");
    let answers = || [sandbox.manifest(), sandbox.json("search add an endpoint")];
    let sound = answers();
    for damage in [
        |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec(),
        |bytes: Vec<u8>| bytes.iter().map(|byte| byte ^ 1).collect(),
    ] {
        files(&sandbox.path("~/.cache"))
            .into_iter()
            .for_each(|(path, bytes)| std::fs::write(path, damage(bytes)).unwrap());
        assert_eq!(answers(), sound);
    }
}

#[test]
fn with_no_home_folder_it_answers_and_refuses_to_forget() {
    let sandbox = Sandbox::demo();
    let homeless = |args: &[&str]| run(sandbox.command(args).env_remove("HOME"));
    assert_eq!(
        homeless(&["scan", "--recommend", "--json"]).json(),
        sandbox.manifest()
    );
    assert_eq!(
        homeless(&["audit", "--json"]).json()["cost"]["installed"],
        8
    );
    homeless(&["rate", "react-components", "3"]).refused(&["no home folder"]);
}

#[test]
fn twenty_processes_on_a_cold_cache_agree_and_lose_nothing() {
    let sandbox = Sandbox::demo();
    let line = |number: usize| {
        if number.is_multiple_of(4) {
            &["rate", "junit-tests", "3"][..]
        } else {
            &["search", "fastapi endpoint", "--json"]
        }
    };
    let running: Vec<_> = (0..20)
        .map(|number| {
            sandbox
                .command(line(number))
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    let outputs: Vec<_> = running
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .collect();
    assert!(
        outputs
            .iter()
            .enumerate()
            .all(|(number, output)| output.status.success()
                && (number % 4 == 0 || output.stdout == outputs[1].stdout))
    );
    assert_eq!(sandbox.json("scores")["scores"][0]["ratingCount"], 5);
}

#[test]
fn completions_and_the_man_page_cover_the_commands_whatever_the_config() {
    let sandbox = Sandbox::new();
    sandbox.config("not toml");
    ["bash", "zsh", "fish", "powershell"]
        .iter()
        .for_each(|shell| {
            assert!(
                sandbox
                    .run(&format!("completions {shell}"))
                    .out
                    .contains("reset-scores")
            )
        });
    let page = sandbox.run("man").out;
    assert!(
        page.contains(".TH kitroute 1")
            && page.contains(".SH \"kitroute wiki import\"")
            && page.contains("\\-\\-discard\\-edits")
    );
}

#[test]
fn a_model_that_is_not_there_leaves_search_to_words() {
    let sandbox = Sandbox::demo();
    sandbox.config("embeddings.model = 'acme/model'");
    assert_eq!(
        each(&sandbox.json("search endpoint")["warnings"], "code"),
        ["protected-key"]
    );
    sandbox.config("").write(
        "~/.config/kitroute/config.toml",
        "embeddings.model = '~/gone'",
    );
    let found = sandbox.json("search fastapi endpoint --installed");
    assert_eq!(
        (
            each(&found["warnings"], "path"),
            &found["results"][0]["name"]
        ),
        (vec!["embeddings.model"], &"fastapi-endpoints".into())
    );
    assert_eq!(
        sandbox.json("scan --recommend --task endpoint")["warnings"],
        serde_json::json!([])
    );
}
