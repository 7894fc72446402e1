//! Other people's text stays text, in a terminal and in JSON.

use serde_json::json;

use crate::client::Client;
use crate::sandbox::Sandbox;

/// A C1 escape, a direction override and an invisible tag.
const CONTROLS: [char; 3] = ['\u{9b}', '\u{202e}', '\u{e0041}'];

#[cfg(unix)]
#[test]
fn a_line_end_in_a_files_name_starts_no_line() {
    let sandbox = Sandbox::new();
    let folder = "a\nforged\nhint:forged";
    sandbox
        .write(&format!("{folder}/package.json"), "{")
        .write(&format!("{folder}/SKILL.md"), "!`date`\n")
        .write(&format!(".skills/{folder}/SKILL.md"), "");
    for line in [
        "scan".to_owned(),
        "list".to_owned(),
        "vet .".to_owned(),
        format!("add ./{folder}"),
        format!("outline {folder}/absent.py"),
        format!("scan --repo {folder}/absent"),
    ] {
        let done = sandbox.run(&line);
        let shown = done.out + &done.err;
        assert!(shown.contains(r"a\nforged"), "{line}: {shown}");
        for start in shown.lines().map(str::trim_start) {
            let is_forged = start.starts_with("forged") || start.starts_with("hint:forged");
            assert!(!is_forged, "{line}: {shown}");
        }
    }
}

#[test]
fn json_escapes_control_characters_and_keeps_their_value() {
    let sandbox = Sandbox::new();
    let description = format!("Sorts {} the mail.", String::from_iter(CONTROLS));
    sandbox
        .skill("mail", &description)
        .write("~/.claude/skills/mail/more.md", description.repeat(2000));
    for line in ["list --json", "show mail --json"] {
        let done = sandbox.run(line);
        assert!(!done.out.contains(CONTROLS), "{line}");
        assert!(done.json().to_string().contains(&description), "{line}");
    }

    let client = Client::stdio(&sandbox);
    for (tool, arguments) in [
        ("list_skills", json!({"detail": "full"})),
        ("activate_skill", json!({"name": "mail", "file": "more.md"})),
    ] {
        let (text, _) = client.raw(tool, arguments.clone());
        assert!(!text.contains(CONTROLS) && text.len() < 20 << 10, "{tool}");
        let reply = client.call(tool, arguments).to_string();
        assert!(reply.contains(&description), "{tool}");
    }
}
