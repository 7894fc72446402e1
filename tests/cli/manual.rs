//! Runs the commands of the README and the guide word for word, and compares what they print.
//!
//! The guide follows a public repository. Here git fetches a small stand-in for it, so numbers may
//! differ. To compare those too, name a checkout of the guide's commit in `GUIDE_CLONE`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::client::Client;
use crate::sandbox::{Sandbox, copy, project, run};

const GUIDE_ADDRESS: &str = "https://github.com/fastapi/full-stack-fastapi-template";
const GUIDE_COMMIT: &str = "68adb40d37";

/// Just enough for the lines that the guide shows.
const STAND_IN: [(&str, &str); 11] = [
    (
        "backend/pyproject.toml",
        "[project]\nname = \"app\"\n\
         dependencies = [\"fastapi>=0.1.0,<1.0.0\", \"psycopg\", \"alembic\"]\n",
    ),
    ("backend/app/main.py", "from fastapi import FastAPI\n"),
    (
        "frontend/package.json",
        r#"{"private": true, "dependencies": {"react": "^19.0.0", "react-dom": "^19.0.0"},
            "devDependencies": {"@hey-api/openapi-ts": "^0.1.0", "vite": "^8.0.0"}}"#,
    ),
    ("frontend/index.html", "<div id=\"root\"></div>\n"),
    ("frontend/src/main.tsx", "import React from \"react\";\n"),
    (
        "packages/mail/package.json",
        r#"{"dependencies": {"react": "^19.0.0"}}"#,
    ),
    ("packages/mail/mail.tsx", "import React from \"react\";\n"),
    ("compose.yml", "services:\n  db:\n    image: postgres:18\n"),
    (".gitignore", "node_modules/\n"),
    (".agents/skills/chores/SKILL.md", NEUTRAL_SKILL),
    (".claude/skills/chores/SKILL.md", NEUTRAL_SKILL),
];
const NEUTRAL_SKILL: &str =
    "---\nname: chores\ndescription: Plan the week's chores.\n---\nList them.\n";

#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Same,
    MayDiffer,
}

/// The language and the text of each fenced block of a page.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(project().join(page)).unwrap();
    let mut blocks = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        blocks.push((language.to_owned(), body.to_owned()));
    }
    blocks
}

/// Each command of a `console` block, with its here-document, and the output that is shown for it.
fn commands(block: &str) -> Vec<(String, String)> {
    let mut commands = Vec::new();
    for step in format!("\n{block}").split("\n$ ").skip(1) {
        let end = if step.contains("<<'EOF'") {
            "\nEOF\n"
        } else {
            "\n"
        };
        let (command, shown) =
            step.split_at(step.find(end).map_or(step.len(), |at| at + end.len()));
        commands.push((command.trim_end().to_owned(), shown.to_owned()));
    }
    commands
}

/// Runs `script` in a shell that finds the built binary, and gives both of its streams.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_kitroute")).parent().unwrap();
    let done = run(Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{script}")])
        .current_dir(&sandbox.repo)
        .env_clear()
        .env("HOME", &sandbox.home)
        .env("PATH", format!("{}:{}", binaries.display(), env!("PATH")))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("EDITOR", sandbox.path("~/editor")));
    assert_eq!(done.code, 0, "$ {script}\n{}", done.out);
    done.out
}

/// The lines of a text, with what depends on the other rows of a table taken out.
fn comparable(text: &str, numbers: Numbers) -> Vec<String> {
    let number = regex::Regex::new("[0-9]+").unwrap();
    let mut lines = Vec::new();
    for line in text.lines() {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        // An exit code is the same for any repository.
        if numbers == Numbers::Same || line.starts_with("exit ") {
            lines.push(line);
        } else {
            lines.push(number.replace_all(&line, "0").into_owned());
        }
    }
    lines
}

/// A shown line of `...` stands for any number of printed lines.
fn is_shown_as(printed: &[String], shown: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first == "..." => {
            (0..=printed.len()).any(|skipped| is_shown_as(&printed[skipped..], rest))
        }
        Some((first, rest)) => printed.first() == Some(first) && is_shown_as(&printed[1..], rest),
    }
}

/// Empty if the page is right.
fn difference(command: &str, printed: &str, shown: &str, numbers: Numbers) -> String {
    if is_shown_as(&comparable(printed, numbers), &comparable(shown, numbers)) {
        return String::new();
    }
    format!("\n$ {command}\n{printed}\nbut the page shows\n{shown}\n")
}

/// The guide shows this warning once, and says that it leaves it out after that.
fn without_link_warning(printed: &str) -> String {
    let parts = [": this link leads into site-packages", "  the same for "];
    let lines = printed.split_inclusive('\n');
    lines
        .filter(|line| !parts.iter().any(|part| line.contains(part)))
        .collect()
}

/// Makes the repository that git fetches in place of the guide's, and forbids it any other.
fn make_origin(sandbox: &Sandbox) -> Numbers {
    let mut numbers = Numbers::MayDiffer;
    if let Ok(clone) = std::env::var("GUIDE_CLONE") {
        let clone = shlex::try_quote(&clone).unwrap();
        shell(sandbox, &format!("cp -RP {clone}/. . && rm -rf .git"));
        numbers = Numbers::Same;
    } else {
        for (path, text) in STAND_IN {
            sandbox.write(path, text);
        }
        for folder in [".agents", ".claude"] {
            for name in ["fastapi", "sqlmodel"] {
                let link = sandbox.path(&format!("{folder}/skills/{name}"));
                let target = format!("../../.venv/lib/site-packages/{name}");
                std::os::unix::fs::symlink(target, link).unwrap();
            }
        }
    }
    let origin = sandbox.repo.display();
    sandbox.write(
        "~/.gitconfig",
        format!(
            "[user]\nname = Test\nemail = test@example.invalid\n\
             [url \"{origin}\"]\ninsteadOf = {GUIDE_ADDRESS}\n\
             [protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n"
        ),
    );
    // A commit's name cannot be chosen, but a tag's can.
    shell(
        sandbox,
        &format!("git init && git add --all && git commit -m Start && git tag {GUIDE_COMMIT}"),
    );
    numbers
}

#[test]
fn the_guide_can_be_followed_word_for_word() {
    let mut sandbox = Sandbox::new();
    let numbers = make_origin(&sandbox);
    sandbox.write("~/editor", "#!/bin/sh\ncp \"$HOME/typed\" \"$1\"\n");
    shell(&sandbox, "chmod +x ~/editor && mkdir ~/.claude ~/code");
    sandbox.repo = sandbox.path("~/code");

    let mut differences = String::new();
    let mut reply: Option<String> = None;
    for (language, block) in blocks("docs/guide.md") {
        match language.as_str() {
            "console" => differences += &follow(&mut sandbox, &block, numbers),
            // What the reader types into the editor that the next command opens.
            "markdown" => {
                sandbox.write("~/typed", format!("{block}\n"));
            }
            // The arguments of `load_skills`, and in the next block its reply.
            "json" => match reply.take() {
                None => {
                    let arguments = serde_json::from_str(&block).unwrap();
                    let served = Client::stdio(&sandbox).call("load_skills", arguments);
                    reply = Some(format!("{served:#}"));
                }
                Some(reply) => differences += &difference("load_skills", &reply, &block, numbers),
            },
            other => panic!("a block of `{other}` would not be tested"),
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(sandbox.read(".kitroute/manifest.json").contains("redis"));
}

/// Runs the commands of one block, and gives the differences from what it shows.
fn follow(sandbox: &mut Sandbox, block: &str, numbers: Numbers) -> String {
    let mut differences = String::new();
    for (command, shown) in commands(block) {
        let mut printed = shell(sandbox, &command);
        if let Some(folder) = command.strip_prefix("cd ") {
            sandbox.repo.push(folder);
        }
        if !shown.contains("warning: ") {
            printed = without_link_warning(&printed);
        }
        differences += &difference(&command, &printed, &shown, numbers);
    }
    differences
}

#[test]
fn the_readme_shows_what_the_demo_prints() {
    let mut sandbox = Sandbox::new();
    copy(
        &project().join("fixtures/demo"),
        &sandbox.path("fixtures/demo"),
    );
    let mut blocks = blocks("README.md").into_iter();
    let (_, block) = blocks.find(|(language, _)| language == "console").unwrap();
    let differences = follow(&mut sandbox, &block, Numbers::Same);
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn the_readme_counts_the_catalog_and_the_technologies() {
    let readme = fs::read_to_string(project().join("README.md"))
        .unwrap()
        .replace(',', "");
    let helpers = Sandbox::new().json("list --all")["results"]
        .as_array()
        .unwrap()
        .len();
    let reference = fs::read_to_string(project().join("docs/technologies.md")).unwrap();
    let technologies = reference.matches("\n| `").count();
    for claim in [
        format!("catalog of {helpers} helpers"),
        format!("knows {technologies} technologies"),
    ] {
        assert!(readme.contains(&claim), "the README should say `{claim}`");
    }
}

#[test]
fn only_a_line_of_dots_skips_output() {
    for (shown, is_right) in [
        ("a\n...\nd", true),
        ("...\nb\n...", true),
        ("a\nc\nd", false),
        ("a\n...\nc", false),
    ] {
        let found = difference("", "a\nb\nc\nd\n", shown, Numbers::Same);
        assert_eq!(found.is_empty(), is_right, "{shown}");
    }
}
