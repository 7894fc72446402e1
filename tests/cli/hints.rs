//! The paths in hints, warnings and errors are short, and can be pasted.

use crate::sandbox::{Run, Sandbox, run};

fn run_in(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Run {
    run(sandbox.command(args).current_dir(sandbox.path(folder)))
}

fn next_lines(done: &Run) -> Vec<&str> {
    done.out.split_once("\nNext\n").unwrap().1.lines().collect()
}

#[test]
fn a_suggested_command_repeats_the_folders_in_short_and_runs() {
    let sandbox = Sandbox::demo();
    sandbox.write("~/my skills/README.md", "");
    let repo = sandbox.repo.to_str().unwrap();
    let skills = sandbox.path("~/my skills");
    let args = [
        "scan",
        "--repo",
        repo,
        "--skills-dir",
        skills.to_str().unwrap(),
    ];
    let scanned = run_in(&sandbox, "web", &args);
    let command = "kitroute scan --recommend --repo .. --skills-dir ~/'my skills'";
    let line = next_lines(&scanned)[0];
    assert!(line.starts_with(&format!("  {command}  ")), "{line}");

    let words = shlex::split(command).unwrap();
    let args: Vec<&str> = words[1..].iter().map(String::as_str).collect();
    assert!(
        run_in(&sandbox, "web", &args)
            .out
            .starts_with("Stack of shop")
    );
}

#[test]
fn the_purposes_line_up_however_long_the_repository_s_path() {
    let sandbox = Sandbox::new();
    for (length, rows_for_each) in [(15, 1), (70, 2)] {
        let folder = "x".repeat(length);
        sandbox.write(&format!("{folder}/requirements.txt"), "fastapi\n");
        let scanned = sandbox.run(&format!("scan --recommend --repo {folder}"));
        let lines = next_lines(&scanned);
        assert_eq!(lines.len(), 3 * rows_for_each, "{}", scanned.out);
        let purposes = ["install what fits", "the signals", "every list"];
        let columns =
            purposes.map(|purpose| lines.iter().find_map(|line| line.find(purpose)).unwrap());
        assert_eq!(columns, [columns[0]; 3], "{}", scanned.out);
    }
}

#[test]
fn a_warning_leads_from_the_working_folder_and_json_keeps_its_path() {
    let sandbox = Sandbox::demo();
    sandbox.write("web/package.json", "{");
    let warned = run_in(&sandbox, "api", &["scan", "--json"]);
    assert!(
        warned.err.starts_with("warning: ../web/package.json:"),
        "{}",
        warned.err
    );
    assert_eq!(warned.json()["warnings"][0]["path"], "web/package.json");
}

#[cfg(unix)]
#[test]
fn links_that_dangle_for_one_cause_share_a_warning() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.link(&format!(".claude/skills/{name}"), "gone");
    }
    assert_eq!(
        sandbox.run("list").err,
        "warning: .claude/skills/a: this link leads nowhere; mend it or remove it\n  \
         the same for .claude/skills/b, .claude/skills/c\n"
    );
}
