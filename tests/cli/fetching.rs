//! What fetching a source leaves behind, and what it leaves out.

use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;

use crate::remote::Publisher;
use crate::sandbox::{Sandbox, run, skill_text};

#[test]
fn a_git_that_times_out_takes_its_transport_with_it() {
    let sandbox = Sandbox::new();
    // The system accepts the connection, and nobody answers on it.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/skills.git", silent.local_addr().unwrap());
    let mut command = sandbox.command(&["add", &address, "--yes"]);
    run(command.env("KITROUTE_NETWORK_TIMEOUT_SECONDS", "3")).refused(&["timed out"]);

    // Only the transport holds the connection, so it closes when the transport has ended.
    silent.set_nonblocking(true).unwrap();
    let (mut connection, _) = silent.accept().unwrap();
    connection.set_nonblocking(false).unwrap();
    let patience = Duration::from_secs(20);
    connection.set_read_timeout(Some(patience)).unwrap();
    let mut request = String::new();
    connection.read_to_string(&mut request).unwrap();
    assert!(request.starts_with("GET /skills.git"));
}

#[test]
fn what_git_ignores_in_a_local_skill_is_left_out_and_named() {
    let sandbox = Sandbox::new();
    let publisher = Publisher::new(&sandbox, "kit");
    publisher.commit(&[
        ("mail/SKILL.md", &skill_text("mail", "Sorts the mail.")),
        ("mail/committed.log", ""),
    ]);
    let kit = "~/forge/acme/kit";
    for (path, text) in [
        (".gitignore", ".env*\n!.env.example\n*.log\n"),
        (".git/info/exclude", "notes.txt\n"),
        ("mail/.gitignore", "/cache/\n"),
        ("mail/.env", "PASSWORD=plum"),
        ("mail/.env.example", ""),
        ("mail/cache/inbox", ""),
        ("mail/notes.txt", ""),
        ("mail/own.pem", ""),
        ("mail/new.md", ""),
    ] {
        sandbox.write(&format!("{kit}/{path}"), text);
    }
    sandbox.write("~/.config/git/ignore", "*.pem\n");

    let note = "What git ignores is left out: .env, cache/inbox, notes.txt and own.pem";
    assert!(
        sandbox
            .run(&format!("add {kit} --dry-run"))
            .out
            .contains(note)
    );
    let report = sandbox.json(&format!("add {kit}/mail --yes"));
    let copied = [
        ".env.example",
        ".gitignore",
        "SKILL.md",
        "committed.log",
        "new.md",
    ];
    assert_eq!(report["files"], json!(copied));
    assert_eq!(report["notes"], json!([note]));
    assert!(!sandbox.path(".claude/skills/mail/.env").exists());
    assert_eq!(
        sandbox.json("outdated")["results"][0]["upstream"],
        "current"
    );
}

#[test]
fn a_skill_that_is_ignored_as_a_whole_loses_only_what_another_pattern_names() {
    for whole in ["*", "drafts/", "drafts/**"] {
        let sandbox = Sandbox::new();
        sandbox
            .write(".gitignore", format!(".env\n{whole}\n"))
            .write("drafts/mail/SKILL.md", skill_text("mail", "Sorts."))
            .write("drafts/mail/scripts/sort.py", "")
            .write("drafts/mail/.env", "");
        let files = &sandbox.json("add ./drafts/mail --dry-run")["files"];
        assert_eq!(files, &json!(["SKILL.md", "scripts/sort.py"]), "{whole}");
    }
}

#[test]
fn a_skill_is_the_same_as_itself_with_its_ignored_files() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".gitignore", ".env\n")
        .write(".claude/skills/mail/SKILL.md", skill_text("mail", "Sorts."))
        .write(".claude/skills/mail/.env", "");
    let report = sandbox.json("add ./.claude/skills/mail --yes");
    assert_eq!(report["standing"], "present");
    assert!(sandbox.path(".claude/skills/mail/.env").exists());
}

#[test]
fn a_server_is_updated_only_from_a_page_and_from_the_repositorys_only_by_a_person() {
    let sandbox = Sandbox::new();
    sandbox.own_page("mcp-servers/maps", "launch: {command: maps}");
    let id = sandbox.json("add maps --yes")["id"].clone();
    let page = "~/.config/kitroute/wiki/entities/mcp-servers/maps.md";
    std::fs::remove_file(sandbox.path(page)).unwrap();

    let folder = id.as_str().unwrap();
    sandbox.write(&format!("{folder}/SKILL.md"), skill_text("maps", "Maps."));
    sandbox.run("update maps --yes").refused(&["has no page"]);
    sandbox.page("mcp-servers/maps", "launch: {command: other}");
    sandbox
        .run("update maps --yes")
        .refused(&["a person must see"]);
}
