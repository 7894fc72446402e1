//! `audit`, on transcripts of known content.

use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, copy, each, files, project, skill_text};

fn with_transcripts() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&project().join("fixtures/transcripts"), &sandbox.home);
    sandbox.skill(
        "flask-patterns",
        "Use when writing Flask routes with blueprints and application factories.",
    );
    sandbox.skill(
        "release-notes",
        "Use when drafting the notes for a new version of the product.",
    );
    sandbox
        .skill(
            "postgres-tuning",
            "Use when a Postgres query is slow and needs an index.",
        )
        .skill("garden-diary", "Garden diary.");
    sandbox
        .write(
            "~/.claude/agents/reviewer.md",
            skill_text("reviewer", "Reviews."),
        )
        .write(
            "CLAUDE.md",
            "Always hand diffs to the reviewer agent.\nNever use flask-patterns.\n",
        );
    sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"laravel": {"command": "start-me"}, "idle": {"command": "start-me-too"}}}).to_string(),
    );
    sandbox
}

fn counts(audit: &Value) -> Vec<String> {
    let line = |one: &Value| {
        format!(
            "{} {} {} {}",
            one["id"].as_str().unwrap(),
            one["chosen"],
            one["typed"],
            one["mandated"]
        )
    };
    audit["invoked"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn invocations_are_counted_exactly_and_no_prompt_text_gets_out() {
    let sandbox = with_transcripts();
    let shown = sandbox.run("audit --out report --html report/page.html");
    let audit: Value = serde_json::from_str(&sandbox.read("report/audit.json")).unwrap();
    let expected = [
        "mcp-server/laravel 3 0 0",
        "skill/flask-patterns 3 0 0",
        "agent/reviewer 1 0 1",
        "skill/release-notes 0 2 0",
        "agent/explore 1 0 0",
        "mcp-server/idle 0 0 0",
    ];
    assert_eq!(counts(&audit), expected);
    assert_eq!(
        audit["transcripts"]["basis"],
        "7 prompts and 12 tool calls in 6 transcripts, from 2026-12-01 to 2026-12-04."
    );
    assert_eq!(
        (
            &audit["invoked"][0]["share"],
            &audit["invoked"][0]["last_used"]
        ),
        (&json!(0.25), &json!("2026-12-04T10:00:00Z"))
    );
    let near = &audit["near_misses"];
    assert_eq!(
        (each(near, "name"), &near[0]["prompts"], &near[0]["matched"]),
        (
            vec!["postgres-tuning"],
            &json!(2),
            &json!(["postgres", "query", "slow"])
        )
    );
    assert_eq!(
        each(&audit["description_problems"], "problem"),
        ["too_short", "no_prompt_overlap", "no_trigger_vocabulary"]
    );
    assert_eq!(
        each(&audit["dormant"]["shortlist"], "name"),
        ["garden-diary", "idle"]
    );
    assert_eq!(
        sandbox.json("scores flask-patterns")["scores"][0]["usesByAgent"],
        json!({"transcripts": 3})
    );
    assert_eq!(
        counts(&sandbox.json("audit --host codex"))[0],
        "mcp-server/laravel 2 0 0"
    );

    let elsewhere = sandbox.write("~/other/a", "").path("~/other");
    sandbox.write(".skills/own/SKILL.md", skill_text("own", "Does."));
    sandbox
        .write(
            "~/.claude/projects/p/own.jsonl",
            json!({"type": "user", "message": {"content": "<command-name>/own</command-name>"}})
                .to_string(),
        )
        .json("audit");
    sandbox.json(&format!("audit --repo {}", elsewhere.display()));
    assert_eq!(sandbox.json("scores own")["scores"][0]["uses"], 1);

    let written = files(sandbox.home.parent().unwrap())
        .into_iter()
        .filter(|(path, _)| path.extension().is_none_or(|ending| ending != "jsonl"));
    for (place, bytes) in written.chain([("output".into(), (shown.out + &shown.err).into_bytes())])
    {
        assert!(
            !String::from_utf8_lossy(&bytes)
                .to_lowercase()
                .contains("zebramarker"),
            "{place:?}"
        );
    }
}

#[test]
fn what_cannot_be_read_is_counted_and_the_rest_still_is() {
    let sandbox = Sandbox::new();
    let nothing = sandbox.skill("a", "Does.").json("audit");
    assert!(
        nothing["transcripts"]["basis"]
            .as_str()
            .unwrap()
            .contains("rest on nothing")
            && nothing["dormant"]["total"] == 0
    );

    let prompt = json!({"type": "user", "message": {"content": "hello"}}).to_string() + "\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(prompt.as_bytes()).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(
        prompt.as_bytes(),
        ruzstd::encoding::CompressionLevel::Fastest,
    );
    let damaged = format!(
        "{{\"type\": \"novel\"}}\n{{\"x\": \"{}\"}}\n{prompt}{}",
        "y".repeat(50 << 20),
        &prompt[..20]
    );
    for (name, bytes) in [
        ("a.jsonl", damaged.into_bytes()),
        ("b.jsonl.gz", gzip.finish().unwrap()),
        ("c.jsonl.zst", zstd),
        ("d.jsonl.zst", vec![1; 9]),
    ] {
        sandbox.write(&format!("~/.claude/projects/p/{name}"), bytes);
    }
    let read = &sandbox.json("audit")["transcripts"];
    assert_eq!(
        (&read["prompts"], &read["skipped"]),
        (
            &json!(3),
            &json!({"other_records": 1, "damaged_lines": 1, "oversized_lines": 1, "unreadable_files": 1})
        )
    );
}

/// The figures are those that each client was seen to send for such a library.
#[test]
fn the_cost_is_each_hosts_own_within_its_own_budget() {
    let sandbox = Sandbox::demo();
    std::fs::remove_dir_all(sandbox.path(".skills")).unwrap();
    for (number, folder) in (0..300).flat_map(|number| [(number, ".claude"), (number, ".agents")]) {
        let name = format!("skill-{number:03}");
        sandbox.write(
            &format!("~/{folder}/skills/{name}/SKILL.md"),
            skill_text(&name, &"abcde".repeat(60)),
        );
    }
    let audit = sandbox.json("audit --host claude,codex,copilot");
    let figures = |host: &Value| {
        [
            &host["now"]["skill_characters"],
            &host["now"]["descriptions_dropped"],
            &host["through_server"]["skills"],
        ]
        .map(|figure| figure.as_u64().unwrap())
    };
    assert_eq!(
        audit["cost"]["hosts"]
            .as_array()
            .unwrap()
            .iter()
            .map(figures)
            .collect::<Vec<_>>(),
        [[23_532, 234, 0], [12_900, 0, 0], [17_693, 263, 0]]
    );
    assert!(!sandbox.path(".claude").exists());
}

#[test]
fn duplicates_say_who_loads_which_and_hostile_text_stays_text() {
    let sandbox = Sandbox::new();
    let hostile = "Use when: </script><script>alert(1)</script> \"q\" \u{1b}[31m";
    sandbox
        .skill("tea", "One.")
        .write(".claude/skills/tea/SKILL.md", skill_text("tea", "Two."))
        .own_page("skills/evil", "always_load: true");
    sandbox.write(
        "~/.claude/skills/folder/SKILL.md",
        skill_text("evil", hostile),
    );
    let audit = sandbox.json("audit --host claude,copilot --html page.html");
    let (duplicate, page) = (&audit["duplicates"][0], sandbox.read("page.html"));
    assert_eq!(
        [
            &duplicate["diverged"],
            &duplicate["copies"][0]["loaded_by"],
            &duplicate["copies"][1]["loaded_by"]
        ],
        [&json!(true), &json!(["copilot"]), &json!(["claude"])]
    );
    assert_eq!(
        each(&audit["description_problems"], "problem")[..2],
        ["invalid_yaml", "name_mismatch"]
    );
    assert!(
        page.contains("&lt;script&gt;alert(1)")
            && page.matches("<script").count() == 1
            && !page.contains('\u{1b}')
            && !page.contains("://")
    );
}
