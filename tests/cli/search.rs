//! `search`, `scan --task` and `eval`, and the index behind them.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, files, run};

const TESTS: &str = "write unit tests for the order service";

fn search(sandbox: &Sandbox, task: &str) -> Value {
    run(&mut sandbox.command(&["search", "--json", "--installed", "--", task])).json()["results"]
        .clone()
}

/// The skills that `load_skills` would serve.
fn served(sandbox: &Sandbox, task: &str) -> Vec<String> {
    let results = search(sandbox, task);
    let confident = results
        .as_array()
        .unwrap()
        .iter()
        .filter(|result| result["confident"] == true);
    confident
        .map(|result| result["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_repository_decides_between_skills_for_one_task() {
    let sandbox = Sandbox::demo();
    assert_eq!(served(&sandbox, TESTS), ["pytest-fixtures"]);
    std::fs::remove_dir_all(sandbox.path("api")).unwrap();
    sandbox.write("src/App.java", "").write(
        "build.gradle",
        "testImplementation 'org.springframework.boot:spring-boot-starter-test'",
    );
    assert_eq!(served(&sandbox, TESTS), ["junit-tests"]);
}

#[test]
fn a_test_tool_that_the_language_could_take_up_is_still_served() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        "api/pyproject.toml",
        "[project]\ndependencies = ['fastapi']",
    );
    assert_eq!(served(&sandbox, TESTS), ["pytest-fixtures"]);
}

#[test]
fn a_skill_for_another_stack_is_served_only_when_the_task_names_it() {
    let sandbox = Sandbox::demo();
    assert_eq!(served(&sandbox, "lay out the widgets for tablets"), [""; 0]);
    assert_eq!(
        served(&sandbox, "lay out the widgets for tablets in Flutter"),
        ["flutter-widgets"]
    );
}

#[test]
fn nothing_is_served_for_a_prompt_that_needs_no_skill() {
    let sandbox = Sandbox::demo();
    for prompt in [
        "thanks, that's all",
        "move that line up a bit",
        "what is the capital of Peru",
        "???",
    ] {
        assert_eq!(served(&sandbox, prompt), [""; 0], "{prompt}");
    }
    assert!(sandbox.run("search thanks").out.contains("Nothing fits"));
    run(&mut sandbox.command(&["search", " "])).refused(&["the task is empty"]);
}

#[test]
fn overrides_version_ranges_and_the_threshold_hold() {
    let sandbox = Sandbox::demo();
    let forms = "handle the submit of this form with actions";
    assert!(!each(&search(&sandbox, forms), "name").contains(&"react-19-actions"));
    sandbox.write("web/package.json", r#"{"dependencies": {"react": "19"}}"#);
    assert_eq!(served(&sandbox, forms), ["react-19-actions"]);
    assert_eq!(served(&sandbox, TESTS), ["pytest-fixtures"]);
    assert_eq!(
        served(sandbox.config("search.min_score = 0.99"), TESTS),
        [""; 0]
    );
    sandbox
        .config("")
        .page("skills/react-19-actions", "never_load: true");
    assert!(!each(&search(&sandbox, forms), "name").contains(&"react-19-actions"));
}

#[test]
fn bodies_triggers_aliases_and_other_scripts_are_searched() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".skills/a/SKILL.md",
        "---\ndescription: One.\ntriggers: [zeppelin]\n---\nMind the quokka.\n",
    );
    sandbox
        .skill("b", "Debugs Kubernetes pods.")
        .skill("c", "为服务编写单元测试")
        .skill("d", "データベースの移行を計画する")
        .skill("e", "Revisión de código");
    for (task, name) in [
        ("quokka", "a"),
        ("zeppelin", "a"),
        ("k8s", "b"),
        ("帮我写单元测试", "c"),
        ("データベースを移行したい", "d"),
        ("revision", "e"),
    ] {
        assert_eq!(each(&search(&sandbox, task), "name"), [name], "{task}");
    }
    assert_eq!(served(&sandbox, "帮我写单元测试"), ["c"]);
}

#[test]
fn copies_with_nearly_the_same_body_are_one_result() {
    let sandbox = Sandbox::new();
    let body = |seed: usize| {
        (0..300)
            .map(|number| format!("word{} ", number * seed))
            .collect::<String>()
    };
    for (name, body) in [
        ("a", body(1)),
        ("b", body(1) + "with a note added"),
        ("c", body(7)),
    ] {
        sandbox.write(
            &format!(".skills/{name}/SKILL.md"),
            format!("---\ndescription: Grooms quokkas.\n---\n{body}"),
        );
    }
    let results = search(&sandbox, "quokka");
    assert!(
        matches!(
            each(&results, "name")[..],
            ["a" | "b", "c"] | ["c", "a" | "b"]
        ),
        "{results}"
    );
}

#[test]
fn the_flags_narrow_the_results() {
    let sandbox = Sandbox::demo();
    let all = sandbox.json("search postgres indexes")["results"].clone();
    assert_eq!(
        (all.as_array().unwrap().len(), &all[0]["installed"]),
        (10, &json!(false))
    );
    assert_eq!(
        each(
            &sandbox.json("search postgres --type mcp --limit 2")["results"],
            "type"
        ),
        ["mcp"; 2]
    );
}

#[test]
fn an_updated_index_answers_as_a_fresh_one_does() {
    let sandbox = Sandbox::demo();
    search(
        sandbox
            .skill("old", "Writes tests for orders.")
            .skill("kept", "Tests."),
        TESTS,
    );
    std::fs::remove_dir_all(sandbox.path("~/.claude/skills/old")).unwrap();
    let updated = search(
        sandbox
            .skill("new", "Tests a service.")
            .skill("kept", "Orders."),
        TESTS,
    );
    std::fs::remove_dir_all(sandbox.path("~/.cache")).unwrap();
    assert_eq!(updated, search(&sandbox, TESTS));
    assert_eq!(
        updated,
        search(sandbox.config("persistence = false"), TESTS)
    );
    assert!(each(&updated, "name").contains(&"new") && !each(&updated, "name").contains(&"old"));
}

#[test]
fn a_damaged_or_unwritable_cache_changes_no_answer() {
    let sandbox = Sandbox::demo();
    let expected = search(&sandbox, TESTS);
    for (path, bytes) in files(&sandbox.path("~/.cache"))
        .into_iter()
        .filter(|(path, _)| path.extension().is_some_and(|kind| kind == "idx"))
    {
        std::fs::write(path, vec![0x55; bytes.len()]).unwrap();
    }
    assert_eq!(search(&sandbox, TESTS), expected);
    std::fs::remove_dir_all(sandbox.path("~/.cache")).unwrap();
    assert_eq!(search(sandbox.write("~/.cache", "a file"), TESTS), expected);
}

#[test]
fn several_runs_can_build_the_index_at_once() {
    let sandbox = Sandbox::demo();
    let start = |_| {
        sandbox
            .command(&["search", "--json", TESTS])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let outputs: Vec<_> = (0..6)
        .map(start)
        .collect::<Vec<_>>()
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .collect();
    assert!(
        outputs
            .iter()
            .all(|output| output.status.success() && output.stdout == outputs[0].stdout)
    );
}

#[test]
fn a_task_puts_its_helpers_first_in_the_manifest() {
    let sandbox = Sandbox::demo();
    let manifest = || {
        run(&mut sandbox.command(&[
            "scan",
            "--recommend",
            "--json",
            "--task",
            "write the commit message",
        ]))
        .json()
    };
    assert_eq!(manifest()["load"][0]["name"], "commit-messages");
    assert!(each(&manifest()["load"][0]["signals"], "signal").contains(&"task"));
    assert_eq!(
        sandbox.json("why commit-messages --task commit")["helpers"][0]["verdict"],
        "load"
    );
    sandbox.config("weights.task = 0.0");
    assert!(!each(&manifest()["load"], "name").contains(&"commit-messages"));
}

#[test]
fn eval_prints_each_miss_and_fails_under_the_floor() {
    let sandbox = Sandbox::demo();
    let cases = "# A comment\nwrite unit tests for the order service => pytest-fixtures\nthanks =>\n\
                 {\"task\": \"write a commit message\", \"expected\": [\"commit-messages\"]}\nadd unit tests\tjunit-tests\n";
    let shown = sandbox
        .write("cases.txt", cases)
        .run("eval cases.txt --floor 0.75");
    assert_eq!(shown.code, 0);
    insta::assert_snapshot!(shown.out);
    assert_eq!(sandbox.run("eval cases.txt --floor 0.8").code, 1);
    sandbox
        .write("cases.txt", "\ntests => pytest-fixture")
        .run("eval cases.txt")
        .refused(&["cases.txt:2", "did you mean `pytest-fixtures`?"]);
    sandbox
        .write("cases.txt", "only a task")
        .run("eval cases.txt")
        .refused(&["cases.txt:1", "=>"]);
}
