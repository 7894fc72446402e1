//! The work at hand: given and named files, the working folder, and the changed files.

use serde_json::{Value, json};

use crate::client::{Client, Http};
use crate::sandbox::{Sandbox, each, run};

const TASK: &str = "write unit tests with mocks and coverage";

/// Go with no manifest of its own, TypeScript and Rust, with a skill for testing each.
fn monorepo() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["main", "cart", "tax"] {
        sandbox
            .write(&format!("src/checkout/{name}.go"), "package main\n")
            .write(&format!("web/src/{name}.ts"), "export {}\n")
            .write(&format!("engine/src/{name}.rs"), "\n");
    }
    sandbox
        .write("README.md", "A shop.\n")
        .write("Dockerfile", "FROM scratch\n")
        .write(
            "web/package.json",
            r#"{"dependencies": {"react": "^18.2.0"}}"#,
        )
        .write("engine/Cargo.toml", "[package]\nname = 'engine'\n");
    for stack in ["golang", "typescript", "rustlang", "react", "docker"] {
        sandbox.skill(&format!("{stack}-testing"), TASK);
        let file = format!("~/.claude/skills/{stack}-testing/SKILL.md");
        // Skills with one body would count as copies.
        let body: String = (0..40).map(|step| format!("{stack}{step} ")).collect();
        sandbox.write(&file, sandbox.read(&file) + &body);
    }
    sandbox
}

fn search(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Value {
    let mut command = sandbox.command(&["search", "--json", "--installed"]);
    run(command.args(args).current_dir(sandbox.path(folder))).json()
}

/// The stacks whose skills the ranker takes to be for this repository, in order of name.
fn present(listing: &Value) -> Vec<&str> {
    let mut stacks = Vec::new();
    for result in listing["results"].as_array().unwrap() {
        if result["reason"]
            .as_str()
            .unwrap()
            .contains("this repository uses")
        {
            stacks.push(
                result["name"]
                    .as_str()
                    .unwrap()
                    .trim_end_matches("-testing"),
            );
        }
    }
    stacks.sort_unstable();
    stacks
}

const ALL: [&str; 5] = ["docker", "golang", "react", "rustlang", "typescript"];

#[track_caller]
fn check(sandbox: &Sandbox, words: &str, expected: &[&str]) {
    let listing = search(sandbox, "", &[&format!("{TASK} for {words}")]);
    assert_eq!(present(&listing), expected, "{words}");
}

#[test]
fn a_named_file_leaves_only_its_own_stack_and_what_all_share() {
    let sandbox = monorepo();
    let absolute = sandbox.path("src/checkout/main.go");
    for words in [
        "src/checkout/main.go",
        "`src/checkout/main.go:12:3`.",
        "(src\\checkout\\main.go)",
        "cart.go, please",
        "checkout/tax.go",
        "src/checkout/refund.go",
        "src/checkout/",
        absolute.to_str().unwrap(),
    ] {
        check(&sandbox, words, &["docker", "golang"]);
    }
    check(
        &sandbox,
        "web/package.json",
        &["docker", "react", "typescript"],
    );
    sandbox.write("src/checkout/go.mod", "module shop\n");
    check(&sandbox, "src/checkout/main.go", &["docker", "golang"]);
}

#[test]
fn a_path_that_says_nothing_of_a_stack_narrows_nothing() {
    let sandbox = monorepo();
    for words in [
        "README.md",
        "https://example.test/src/checkout/main.go",
        "no/such/file.go",
    ] {
        check(&sandbox, words, &ALL);
    }
}

#[test]
fn a_technology_that_the_task_names_stays() {
    let words = "src/checkout/main.go as we do in Rust";
    check(&monorepo(), words, &["docker", "golang", "rustlang"]);
}

#[test]
fn a_language_with_too_few_files_to_be_claimed_leads_for_its_own_file() {
    let sandbox = monorepo();
    for name in ["cart", "tax"] {
        std::fs::remove_file(sandbox.path(&format!("src/checkout/{name}.go"))).unwrap();
    }
    check(&sandbox, "src/checkout/main.go", &["docker", "golang"]);
}

#[test]
fn the_version_is_that_of_the_files_package() {
    let sandbox = monorepo();
    sandbox
        .write(
            "admin/package.json",
            r#"{"dependencies": {"react": "^19.0.0"}}"#,
        )
        .write("admin/app.ts", "export {}\n")
        .page("skills/react-testing", "requires: ['react>=19']");
    check(&sandbox, "admin/app.ts", &["docker", "react", "typescript"]);
    check(&sandbox, "web/src/main.ts", &["docker", "typescript"]);
}

#[test]
fn given_files_are_relative_to_the_working_folder_which_alone_rules_nothing_out() {
    let sandbox = monorepo();
    assert_eq!(present(&search(&sandbox, "engine", &[TASK])), ALL);
    let listing = search(
        &sandbox,
        "engine",
        &[TASK, "--file", "src/main.rs", "gone.rs"],
    );
    assert_eq!(present(&listing), ["docker", "rustlang"]);
    assert_eq!(each(&listing["warnings"], "path"), ["gone.rs"]);
}

#[test]
fn an_ignored_path_gets_a_note_that_tells_nothing_of_the_outside() {
    let sandbox = monorepo();
    sandbox.write("~/there.go", "");
    let client = Client::stdio(&sandbox);
    let note = |path: &str| {
        let reply = client.call("load_skills", json!({"task": TASK, "files": [path]}));
        reply["message"].as_str().unwrap().replace(path, "PATH")
    };
    let missing = note("gone.go");
    assert!(
        missing.contains("outside the repository: PATH."),
        "{missing}"
    );
    assert_eq!(note("../home/there.go"), missing);
    assert_eq!(note("../home/gone.go"), missing);

    let many = vec!["README.md"; 51];
    let reply = client.call("load_skills", json!({"task": TASK, "files": many}));
    assert!(reply["message"].as_str().unwrap().contains("first 50"));
}

#[test]
fn the_server_serves_for_the_given_files_with_or_without_a_task() {
    let sandbox = monorepo();
    let client = Client::stdio(&sandbox);
    let files = [sandbox.path("engine/src/main.rs")];
    for task in [TASK, ""] {
        let reply = client.call("load_skills", json!({"task": task, "files": files}));
        let mut offered = each(&reply["skills"], "slug");
        offered.retain(|slug| *slug != "docker-testing");
        assert!(
            offered.iter().all(|slug| *slug == "rustlang-testing"),
            "{reply}"
        );
        offered.extend(each(&reply["candidates"], "slug"));
        assert!(offered.contains(&"rustlang-testing"), "{reply}");
    }
}

#[test]
fn files_are_not_taken_over_http() {
    let sandbox = monorepo();
    let server = Http::start(&sandbox, "token", &[]);
    let arguments = json!({"task": TASK, "files": ["README.md"]});
    Client::http(&server, "token").refused("load_skills", arguments, "unknown argument `files`");
}

#[test]
fn the_table_marks_candidates() {
    let out = run(&mut monorepo().command(&["search", "--installed", TASK])).out;
    assert!(
        out.lines()
            .filter(|line| line.trim_start().starts_with('?'))
            .count()
            > 1,
        "{out}"
    );
    assert!(
        out.contains("? what `load_skills` names as a candidate"),
        "{out}"
    );
    assert!(!out.contains("Nothing fits"), "{out}");
}

/// The first of `skills` that is for one part of the repository.
fn leader<'a>(skills: &[&'a str]) -> &'a str {
    skills
        .iter()
        .find(|name| **name != "docker-testing")
        .unwrap()
}

#[test]
fn the_working_folders_stack_leads() {
    let sandbox = monorepo();
    for (folder, skill) in [
        ("engine/src", "rustlang-testing"),
        ("src/checkout", "golang-testing"),
    ] {
        let listing = search(&sandbox, folder, &[TASK]);
        assert_eq!(leader(&each(&listing["results"], "name")), skill);
    }
}

#[cfg(unix)]
#[test]
fn git_is_asked_only_when_nothing_else_speaks_and_runs_nothing_of_the_repository() {
    use crate::remote::git;

    let sandbox = monorepo();
    sandbox.write(".gitattributes", "*.rs filter=mark\n");
    git(&sandbox, &sandbox.repo, &["init", "-q"]);
    git(&sandbox, &sandbox.repo, &["add", "."]);
    git(&sandbox, &sandbox.repo, &["commit", "-qm", "Start"]);
    git(
        &sandbox,
        &sandbox.repo,
        &["config", "filter.mark.clean", "touch ran; cat"],
    );
    git(
        &sandbox,
        &sandbox.repo,
        &["config", "filter.mark.required", "true"],
    );
    git(
        &sandbox,
        &sandbox.repo,
        &["config", "core.fsmonitor", "touch ran; false"],
    );
    // The size is the same, so git must read the file to see the change.
    sandbox.write("engine/src/main.rs", " ");
    // Git logs each of its runs where the user's config says.
    let log = sandbox.path("~/git.log");
    sandbox.write(
        "~/.gitconfig",
        format!("[trace2]\nnormalTarget = {}\n", log.display()),
    );
    let index = std::fs::read(sandbox.path(".git/index")).unwrap();

    let client = Client::stdio(&sandbox);
    client.call("load_skills", json!({"task": TASK, "files": ["web"]}));
    search(&sandbox, "", &[TASK]);
    assert!(!log.exists());

    // On a busy machine git may miss its deadline once.
    let leads = (0..3).any(|_| {
        let reply = client.call("load_skills", json!({"task": TASK}));
        let offered = [
            each(&reply["skills"], "slug"),
            each(&reply["candidates"], "slug"),
        ];
        leader(&offered.concat()) == "rustlang-testing"
    });
    assert!(leads);
    assert!(log.exists());
    assert!(!sandbox.path("ran").exists());
    assert_eq!(std::fs::read(sandbox.path(".git/index")).unwrap(), index);
}
