//! What the user wrote, and what kitroute has recorded, outlasts the commands that work beside it.

use crate::sandbox::{Sandbox, each, run};

#[test]
fn remove_and_undo_keep_the_comments_above_our_toml_table() {
    for (file, add, remove) in [
        (
            "~/.codex/config.toml",
            "add mcp/context7 --user --yes --host codex",
            "remove context7 --yes",
        ),
        (
            ".codex/config.toml",
            "init --yes --host codex",
            "undo --all --yes",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, "model = 'm'\n").json(add);
        let commented = sandbox.read(file).replacen('\n', "\n# effort = 'low'\n", 1);
        sandbox.write(file, commented).json(remove);
        assert_eq!(sandbox.read(file), "model = 'm'\n# effort = 'low'\n");
    }
}

#[test]
fn damaged_counts_of_use_are_reported_and_only_a_reset_replaces_them() {
    const FILE: &str = "~/.local/share/kitroute/observed.json";
    const DAMAGED: &str = r#"{"schema": 1, "uses": {"skill/old": [40, nu"#;
    let sandbox = Sandbox::new();
    let prompt = r#"{"type":"user","message":{"role":"user","content":"brew tea"}}"#;
    sandbox
        .skill("tea", "Brews tea.")
        .write("~/.claude/projects/shop/a.jsonl", format!("{prompt}\n"))
        .write(FILE, DAMAGED);

    let audit = sandbox.json("audit");
    let messages = each(&audit["warnings"], "message").join("\n");
    assert!(messages.contains("will not count"), "{messages}");
    assert!(
        sandbox
            .run("scores")
            .err
            .contains("observed.json: it is damaged")
    );
    assert_eq!(sandbox.read(FILE), DAMAGED);

    assert_eq!(sandbox.run("reset-scores --yes").code, 0);
    assert_eq!(sandbox.run("scores").err, "");
}

#[test]
fn source_date_epoch_dates_a_report_and_no_record() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brews tea.");
    let in_nix = |args: &[&str]| run(sandbox.command(args).env("SOURCE_DATE_EPOCH", "315532800"));
    for args in [&["scan", "--recommend", "--json"][..], &["audit", "--json"]] {
        assert_eq!(in_nix(args).json()["generated_at"], "1980-01-01T00:00:00Z");
    }
    assert_eq!(in_nix(&["rate", "tea", "4"]).code, 0);
    let log = sandbox.read("~/.local/share/kitroute/events.ndjson");
    assert!(log.contains("\"time\":\"2026-"), "{log}");
}
