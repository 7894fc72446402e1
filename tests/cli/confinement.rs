//! A cloned repository's links and pipes lead nothing out of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::client::Client;
use crate::sandbox::{Sandbox, each, files, project, run, skill_text};

/// In every outside file, and never in its name.
const SECRET: &str = "privateword";

/// The places that kitroute reads or writes in a repository, beside those of `hosts.toml`.
const PLACES: [&str; 39] = [
    ".context-pilot.toml",
    ".context-teleport/skills/.scope.json",
    ".context-teleport/skills/notes/.feedback.ndjson",
    ".context-teleport/skills/notes/.proposals/a.json",
    ".context-teleport/skills/notes/.usage.ndjson",
    ".context-teleport/skills/other/SKILL.md",
    ".env.example",
    ".github/workflows/ci.yml",
    ".gitignore",
    ".ignore",
    ".kitroute/.kitroute-tmp",
    ".kitroute/config.toml",
    ".kitroute/events/.gitattributes",
    ".kitroute/events/team.ndjson",
    ".kitroute/helpers.lock",
    ".kitroute/manifest.json",
    ".kitroute/proposals/a.json",
    ".kitroute/wiki/entities/skills/own.md",
    ".kitroute/wiki/index.md",
    ".kitroute/wiki/log.md",
    ".kitroute/wiki/queries/a.md",
    ".kitroute/wiki/raw/scans/a.json",
    ".skills/own/agents/openai.yaml",
    ".skills/own/evals/evals.json",
    ".skills/own/reference.md",
    "Dockerfile",
    "apm.lock.yaml",
    "audit.html",
    "compose.yaml",
    "exported/index.md",
    "graph.svg",
    "package.json",
    "pyproject.toml",
    "requirements/base.txt",
    "skills-lock.json",
    "src/main.py",
    "steward.config.json",
    "steward.db",
    "web/.gitignore",
];

/// Every command. `SOURCE` stands for a folder with the skill `extra`.
const COMMANDS: [&str; 48] = [
    "scan --recommend --save",
    "why own",
    "search write release notes --save",
    "list",
    "show own",
    "init --yes --host HOST",
    "apply --yes --host HOST",
    "apply --yes --lazy --host HOST",
    "add SOURCE/extra --yes --host HOST",
    "new fresh --file SOURCE/text.md --yes --host HOST",
    "setup --yes --no-install --host claude",
    "sync --yes",
    "doctor",
    "outdated",
    "update --yes",
    "remove extra --yes",
    "undo --all --yes",
    "dismiss skill/fastapi",
    "lock",
    "check",
    "hook start",
    "hook prompt",
    "harness recommend",
    "vet .skills/own",
    "audit --html audit.html",
    "rate own 2 -m slow",
    "import scores SOURCE/scores.json",
    "import steward --yes --db steward.db",
    "import teleport --yes",
    "scores",
    "review",
    "proposal new own --file SOURCE/own.md",
    "proposal list",
    "estimate requirements.txt",
    "outline requirements.txt",
    "eval .skills",
    "wiki edit own",
    "wiki export exported",
    "wiki lint",
    "wiki index",
    "wiki graph",
    "wiki import . --name here",
    "wiki review",
    "reset-scores --yes",
    "serve",
    "completions bash",
    "embed --help",
    "man",
];

/// The paths within a repository that the hosts' table names.
fn hosts_places() -> BTreeSet<String> {
    fn collect(key: &str, value: &toml::Value, places: &mut BTreeSet<String>) {
        match value {
            toml::Value::Table(table) => {
                for (key, value) in table {
                    if !["folders", "plugins"].contains(&key.as_str()) {
                        collect(key, value, places);
                    }
                }
            }
            toml::Value::Array(values) => {
                for value in values {
                    collect(key, value, places);
                }
            }
            toml::Value::String(path) if !path.contains(['{', ' ', '*']) => {
                if [".md", ".json", ".jsonc", ".toml"]
                    .iter()
                    .any(|end| path.ends_with(end))
                {
                    places.insert(path.clone());
                } else if path.starts_with('.') && key.contains("skills") {
                    places.insert(format!("{path}/linked/SKILL.md"));
                } else if path.starts_with('.') && path.contains('/') {
                    places.insert(format!("{path}/linked.md"));
                }
            }
            _ => {}
        }
    }
    let table = fs::read_to_string(project().join("catalog/hosts.toml")).unwrap();
    let mut places = BTreeSet::new();
    collect("", &toml::from_str(&table).unwrap(), &mut places);
    assert!(places.contains(".mcp.json") && places.contains(".claude/skills/linked/SKILL.md"));
    places
}

/// What would show if a file of this name were read.
fn private_text(place: &str) -> String {
    let json = json!({
        SECRET: 1, "dependencies": {"fastapi": SECRET}, "allowedUrls": [SECRET],
        "mcpServers": {SECRET: {"command": SECRET}}, "skills": {"own": {"source": SECRET}},
        "evals": [{"prompt": SECRET}], "id": SECRET, "timestamp": "2026-01-01T00:00:00Z",
        "rating": 1, "comment": SECRET, "proposed_content": SECRET,
    });
    match place.rsplit('.').next().unwrap() {
        "json" | "jsonc" | "ndjson" => format!("{json}\n"),
        "toml" => format!("[{SECRET}]\na = 1\n"),
        "yaml" | "yml" => format!("services:\n  a:\n    image: {SECRET}\n"),
        _ => format!("---\n{SECRET}: 1\n---\n{SECRET} [[{SECRET}]]\n"),
    }
}

/// With the git settings of a fresh machine.
fn git(sandbox: &Sandbox, line: &str) {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(&sandbox.repo);
    git.env_clear().env("PATH", env!("PATH"));
    let done = run(git.env("HOME", &sandbox.home));
    assert_eq!(done.code, 0, "{}", done.err);
}

fn outside(sandbox: &Sandbox) -> PathBuf {
    sandbox.repo.with_file_name("outside")
}

/// A repository with a skill of its own, and the files that the commands name.
fn project_with_a_skill() -> Sandbox {
    let sandbox = Sandbox::new();
    let own = skill_text("own", "Write release notes.");
    sandbox
        .skill("django-admin", "Customise the Django admin.")
        .write(
            "~/.config/kitroute/config.toml",
            "[feedback]\nshare = true\nedit_skills = 'tracked'\n",
        )
        .write("~/source/extra/SKILL.md", skill_text("extra", "Plan."))
        .write("~/source/text.md", skill_text("fresh", "Draft."))
        .write("~/source/own.md", format!("{own}More.\n"))
        .write(
            "~/source/scores.json",
            r#"[{"slug": "own", "score": 0.1, "notes": "It was slow."}]"#,
        )
        .write("requirements.txt", "flask\n-r requirements/base.txt\n")
        .write(".skills/own/SKILL.md", &own)
        .write(
            ".context-teleport/skills/notes/SKILL.md",
            skill_text("notes", "Note."),
        );
    sandbox
}

/// Makes each place lead outside by a link at `depth` parts from the root, or at its end.
fn plant_links(sandbox: &Sandbox, depth: usize) {
    for place in hosts_places().iter().map(String::as_str).chain(PLACES) {
        let target = outside(sandbox).join(place);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, private_text(place)).unwrap();
        // The link goes further down where the repository has a real folder.
        for parts in depth.. {
            let link: PathBuf = Path::new(place).iter().take(parts).collect();
            let link = link.to_str().unwrap();
            if sandbox.path(link).is_symlink() {
                break;
            }
            if !sandbox.path(link).exists() {
                sandbox.link(link, outside(sandbox).join(link).to_str().unwrap());
                break;
            }
        }
    }
    git(sandbox, "init --quiet");
    git(sandbox, "add --all --force");
}

/// All that the commands print.
fn run_every_command(sandbox: &Sandbox) -> String {
    let mut printed = String::new();
    let source = sandbox.path("~/source");
    for line in COMMANDS {
        let line = line.replace("SOURCE", source.to_str().unwrap());
        let hosts: &[&str] = if line.contains("HOST") {
            &["claude", "codex", "gemini", "copilot", "cursor", "opencode"]
        } else {
            &[""]
        };
        for host in hosts {
            let line = line.replace("HOST", host) + " --json";
            let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
            let done = run(command.env("EDITOR", "sed -i s/-/=/"));
            assert!(!done.err.contains("Usage:"), "{line}: {}", done.err);
            printed += &format!("$ {line}\n{}{}", done.out, done.err);
        }
    }
    printed
}

/// All that the tools reply.
fn call_every_tool(sandbox: &Sandbox) -> String {
    let client = Client::stdio_logged(sandbox, std::process::Stdio::null());
    let served = client.call("load_skills", json!({"task": "write release notes"}));
    let mut replies = served.to_string();
    let tools = client.request("tools/list", json!({})).unwrap();
    for (file, path) in [("reference.md", "src/main.py"), ("SKILL.md", ".gitignore")] {
        let values = json!({
            "name": "own", "skill_name": "own", "slug": "own", "task": "write release notes",
            "file": file, "path": path, "files": [path], "budget": 4000, "rating": 2,
            "contextId": served["contextId"], "signal": "revised", "notes": "It was slow.",
            "scores": [{"slug": "own", "score": 0.2, "notes": "It was wrong."}],
            "proposed_content": skill_text("own", "Write the notes."),
        });
        for tool in tools["tools"].as_array().unwrap() {
            let mut arguments = values.as_object().unwrap().clone();
            arguments.retain(|key, _| !tool["inputSchema"]["properties"][key].is_null());
            replies += &client
                .raw(tool["name"].as_str().unwrap(), arguments.into())
                .0;
        }
        let resource = json!({"uri": format!("skill://own/{file}")});
        replies += &format!("{:?}", client.request("resources/read", resource));
    }
    replies
}

fn assert_links_lead_nothing_out(depth: usize) {
    let sandbox = project_with_a_skill();
    plant_links(&sandbox, depth);
    let before = files(&outside(&sandbox));
    let output = run_every_command(&sandbox) + &call_every_tool(&sandbox);

    let after = files(&outside(&sandbox));
    let changed: Vec<_> = after.iter().filter(|file| !before.contains(file)).collect();
    assert!(
        before == after,
        "{:?}",
        changed.iter().map(|file| &file.0).collect::<Vec<_>>()
    );
    if let Some(at) = output.find(SECRET) {
        let command = output[..at].rfind("$ ").unwrap_or(0);
        let line = output[command..].lines().next().unwrap();
        panic!(
            "{line}: {}",
            output[..at + SECRET.len()].lines().last().unwrap()
        );
    }
    for (path, bytes) in files(&sandbox.home) {
        let is_copied = String::from_utf8_lossy(&bytes).contains(SECRET);
        assert!(!is_copied, "{}", path.display());
    }
    assert!(output.contains("links out of the repository"));
}

#[test]
fn a_link_in_place_of_any_file_leads_nothing_out() {
    assert_links_lead_nothing_out(10);
}

#[test]
fn a_link_in_place_of_any_top_folder_leads_nothing_out() {
    assert_links_lead_nothing_out(1);
}

#[test]
fn a_link_in_place_of_any_inner_folder_leads_nothing_out() {
    assert_links_lead_nothing_out(2);
}

#[test]
fn the_links_are_tried_with_every_command() {
    let help = Sandbox::new().run("--help").out;
    let (groups, _) = help.split_once("\nOptions:").unwrap();
    let mut count = 0;
    for line in groups.lines().filter_map(|line| line.strip_prefix("  ")) {
        let name = line.split(' ').next().unwrap();
        let is_tried = COMMANDS
            .iter()
            .any(|line| line.split(' ').next() == Some(name));
        assert!(is_tried, "{name}");
        count += 1;
    }
    assert!(count > 30);
}

#[test]
fn a_named_pipe_in_place_of_any_file_holds_nothing_up() {
    let sandbox = project_with_a_skill();
    let places = hosts_places();
    let mut pipes: Vec<&str> = places.iter().map(String::as_str).chain(PLACES).collect();
    pipes.extend([
        ".git/HEAD",
        ".git/info/exclude",
        "~/.local/share/kitroute/events.ndjson",
    ]);
    for place in pipes {
        let path = sandbox.path(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        assert_eq!(run(Command::new("mkfifo").arg(path)).code, 0);
    }
    run_every_command(&sandbox);
    call_every_tool(&sandbox);
    let scan = sandbox.json("scan");
    assert!(each(&scan["technologies"], "id").contains(&"flask"));
    assert!(each(&scan["warnings"], "path").contains(&"web/.gitignore"));
}

#[test]
fn a_folder_that_is_too_deep_to_list_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{}main.py", "a/".repeat(201)), "");
    assert_eq!(
        each(&sandbox.json("scan")["warnings"], "code"),
        ["truncated"]
    );
}

#[test]
fn an_ignore_file_counts_only_from_within_the_repository() {
    let sandbox = Sandbox::new();
    sandbox
        .write("requirements.txt", "flask\n")
        .write("~/rules", "requirements.txt\n")
        .link(".gitignore", "~/rules")
        .link(".ignore", "/dev/zero");
    let scan = sandbox.json("scan");
    assert!(each(&scan["technologies"], "id").contains(&"flask"));
    assert_eq!(each(&scan["warnings"], "path"), [".gitignore", ".ignore"]);

    fs::remove_file(sandbox.path(".gitignore")).unwrap();
    sandbox
        .write("rules", "requirements.txt\n")
        .link(".gitignore", "rules");
    assert!(!sandbox.run("scan").out.contains("Flask"));
}

#[test]
fn a_declared_helper_outside_is_served_and_never_written() {
    let sandbox = project_with_a_skill();
    let text = skill_text("own", "Write release notes.");
    fs::remove_file(sandbox.path(".skills/own/SKILL.md")).unwrap();
    sandbox
        .write("~/draft.md", &text)
        .link(".skills/own/SKILL.md", "~/draft.md");
    assert!(sandbox.run("show own").out.contains("Steps for own"));

    let source = sandbox.path("~/source").display().to_string();
    sandbox.json(&format!("import scores {source}/scores.json"));
    let page = sandbox.read("~/.config/kitroute/wiki/entities/skills/own.md");
    assert!(page.contains("It was slow."));
    let proposed = sandbox.json(&format!("proposal new own --file {source}/own.md"));
    let id = proposed["proposal_id"].as_str().unwrap();
    let accepted = sandbox.run(&format!("proposal accept {id} --yes"));
    assert_eq!(accepted.code, 2);
    assert!(accepted.err.contains("links out of the repository"));
    assert_eq!(sandbox.read("~/draft.md"), text);
}

#[test]
fn init_follows_the_users_own_link_and_shows_where_but_not_a_committed_one() {
    let sandbox = Sandbox::new();
    git(&sandbox, "init --quiet");
    fs::create_dir(sandbox.path("~/dotfiles")).unwrap();
    sandbox.link(".claude", "~/dotfiles");
    let followed = sandbox.run("init --yes --host claude");
    assert!(followed.out.contains("dotfiles/"), "{}", followed.out);
    assert_eq!(files(&sandbox.path("~/dotfiles")).len(), 1);

    git(&sandbox, "add --force .claude");
    sandbox.json("undo --all --yes");
    sandbox
        .run("init --dry-run --host claude")
        .refused(&["links out of the repository", "git tracks"]);
    assert_eq!(files(&sandbox.path("~/dotfiles")), []);
}
