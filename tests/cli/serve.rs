//! The MCP server's tools and resources.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::{Sandbox, each, files, skill_text};

const KIB_20: usize = 20 << 10;

fn tests_task() -> Value {
    json!({"task": "write unit tests for the order service"})
}

#[test]
fn the_tool_list_is_small_flat_and_annotated() {
    let listed = Client::stdio(&Sandbox::new())
        .request("tools/list", json!({}))
        .unwrap();
    assert_eq!(
        each(&listed["tools"], "name")[..5],
        [
            "load_skills",
            "activate_skill",
            "list_skills",
            "recommend",
            "report_outcome"
        ]
    );
    let core = &listed["tools"].as_array().unwrap()[..5];
    assert!(json!(core).to_string().len() <= 4000);
    for tool in core {
        assert!(tool["annotations"]["readOnlyHint"].is_boolean() && tool["outputSchema"].is_null());
        let mut arguments = tool["inputSchema"]["properties"]
            .as_object()
            .unwrap()
            .values();
        assert!(
            arguments.all(|argument| argument["type"].is_string() && argument["description"].is_string()),
            "{tool}"
        );
    }
}

#[test]
fn load_skills_serves_what_fits_and_sees_changes_at_once() {
    let sandbox = Sandbox::demo();
    let client = Client::stdio(&sandbox);
    let loaded = client.call("load_skills", tests_task());
    assert_eq!(each(&loaded["skills"], "slug"), ["pytest-fixtures"]);
    assert!(
        loaded["skills"][0]["content"]
            .as_str()
            .unwrap()
            .starts_with("# pytest fixtures")
    );
    assert!(
        loaded["skills"][0]["reason"]
            .as_str()
            .unwrap()
            .ends_with("this repository uses pytest")
    );
    assert_eq!(
        (&loaded["loaded"], &loaded["tokensUsed"]),
        (&json!(1), &json!(37))
    );

    std::fs::remove_dir_all(sandbox.path("api")).unwrap();
    sandbox
        .write("App.java", "")
        .write("build.gradle", "testImplementation 'junit:junit:4'");
    assert_eq!(
        each(&client.call("load_skills", tests_task())["skills"], "slug"),
        ["junit-tests"]
    );
    sandbox.skill("quokkas", "Grooms quokkas.");
    assert_eq!(
        each(
            &client.call("load_skills", json!({"task": "groom the quokka"}))["skills"],
            "slug"
        ),
        ["quokkas"]
    );
}

#[test]
fn with_no_fit_it_says_so_and_names_a_catalog_skill_that_would() {
    let loaded = Client::stdio(&Sandbox::demo()).call(
        "load_skills",
        json!({"task": "package this as a Helm chart"}),
    );
    assert_eq!(loaded["skills"], json!([]));
    assert!(
        loaded["message"]
            .as_str()
            .unwrap()
            .starts_with("No installed skill fits")
    );
    assert!(
        loaded["suggestion"]["install_command"]
            .as_str()
            .unwrap()
            .starts_with("kitroute add skill/helm")
    );
}

#[test]
fn with_no_task_it_serves_the_load_list_of_the_repository_given() {
    let (here, demo) = (Sandbox::new(), Sandbox::demo());
    let client = Client::stdio(&here);
    assert_eq!(client.call("load_skills", json!({}))["skills"], json!([]));
    let loaded = client.call("load_skills", json!({"repo": demo.repo}));
    assert_eq!(
        each(&loaded["skills"], "slug"),
        each(&demo.manifest()["load"], "name")
    );
    let slug = &loaded["skills"][0]["slug"];
    let opened = client.call("activate_skill", json!({"name": slug, "repo": demo.repo}));
    assert_eq!(opened["content"], loaded["skills"][0]["content"]);
    let digest = client.call("recommend", json!({"repo": demo.repo}));
    assert_eq!(
        each(&digest["unload"], "id"),
        each(&demo.manifest()["unload"], "id")
    );
}

#[test]
fn a_long_skill_is_cut_at_a_heading_and_can_be_read_on() {
    let sandbox = Sandbox::new();
    let body: String = (1..=30)
        .map(|part| format!("## Part {part}\n\n{}\n\n", "\"quokka\" ".repeat(200)))
        .collect();
    sandbox.write(
        ".skills/quokkas/SKILL.md",
        format!("---\ndescription: Grooms quokkas.\n---\n{body}"),
    );
    let client = Client::stdio(&sandbox);
    assert!(
        client
            .raw("load_skills", json!({"task": "groom quokkas"}))
            .0
            .len()
            < KIB_20
    );

    let loaded = client.call(
        "load_skills",
        json!({"task": "groom quokkas", "budget": 1200}),
    );
    let skill = &loaded["skills"][0];
    assert!(loaded["tokensUsed"].as_u64().unwrap() <= 1200);
    assert_eq!(skill["remaining_sections"][0], "Part 3");
    let (mut whole, mut next) = (
        skill["content"].as_str().unwrap().to_owned(),
        skill["next_offset"].clone(),
    );
    while !next.is_null() {
        let part = client.call("activate_skill", json!({"name": "quokkas", "offset": next}));
        assert!(part.to_string().len() < KIB_20);
        whole += part["content"].as_str().unwrap();
        next = part["next_offset"].clone();
    }
    assert_eq!(whole, body);
    sandbox.config("search.budget = 100");
    assert!(
        client.call("load_skills", json!({"task": "groom quokkas"}))["tokensUsed"]
            .as_u64()
            .unwrap()
            <= 100
    );
}

#[test]
fn list_skills_is_complete_across_pages_at_each_level() {
    let sandbox = Sandbox::demo();
    for number in 0..350 {
        sandbox.skill(
            &format!("{}-{number}", "quokka".repeat(9)),
            &"Grooms quokkas. ".repeat(20),
        );
    }
    let client = Client::stdio(&sandbox);
    for (detail, pages) in [("names", 2), ("summary", 7)] {
        let (mut seen, mut cursor, mut count) = (Vec::new(), Value::Null, 0);
        while count == 0 || !cursor.is_null() {
            let page = client.call("list_skills", json!({"detail": detail, "cursor": cursor}));
            assert!(page.to_string().len() < KIB_20);
            let names = page["roots"]
                .as_object()
                .into_iter()
                .flat_map(|roots| roots.values())
                .chain([&page["skills"]]);
            seen.extend(
                names
                    .filter_map(Value::as_array)
                    .flatten()
                    .map(Value::to_string),
            );
            (cursor, count) = (page["nextCursor"].clone(), count + 1);
        }
        assert_eq!(
            (
                seen.iter().collect::<std::collections::BTreeSet<_>>().len(),
                seen.len()
            ),
            (358, 358)
        );
        assert!(count >= pages, "{detail}: {count}");
    }
    assert_eq!(
        client.call("skills_list", json!({"root": "project-skills"}))["total"],
        8
    );
    let found = &client.call("list_skills", json!({"query": "quokka"}))["skills"][0];
    assert!(
        found["description"].as_str().unwrap().chars().count() <= 200
            && found["score"].is_number()
            && found["tokenCount"].is_number()
    );
    let full =
        &client.call("list_skills", json!({"query": "quokka", "detail": "full"}))["skills"][0];
    assert!(full["description"].as_str().unwrap().len() > 300 && full["path"].is_string());
}

#[cfg(unix)]
#[test]
fn a_skills_files_are_served_and_nothing_outside_its_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".skills/a/SKILL.md", skill_text("a", "A."))
        .write(".skills/a/notes/b c.md", "Notes.")
        .write(".skills/a/logo.png", [0, 159]);
    sandbox
        .write("~/secret", "SECRET")
        .write(".skills/a/.env", "SECRET")
        .write(".skills/other.txt", "SECRET");
    sandbox
        .link(".skills/a/out.md", "~/secret")
        .link(".skills/a/home", "~/")
        .link(".skills/a/env.md", ".skills/a/.env");
    let client = Client::stdio(&sandbox);
    assert_eq!(
        client.call("activate_skill", json!({"name": "a"}))["files"],
        json!(["logo.png", "notes/b c.md"])
    );
    assert_eq!(
        client.call(
            "activate_skill",
            json!({"name": "a", "file": "notes/b c.md"})
        )["content"],
        "Notes."
    );
    client.refused(
        "activate_skill",
        json!({"name": "a", "file": "logo.png"}),
        "not text",
    );
    let read = |path: &str| {
        client.request(
            "resources/read",
            json!({"uri": format!("skill://a/{path}")}),
        )
    };
    assert_eq!(
        read("notes/b%20c.md").unwrap()["contents"][0]["text"],
        "Notes."
    );
    assert_eq!(read("logo.png").unwrap()["contents"][0]["blob"], "AJ8=");

    let absolute = sandbox.path("~/secret");
    for path in [
        "../other.txt",
        "%2e%2e/other.txt",
        "..%2Fother.txt",
        "..\\other.txt",
        "out.md",
        "home/secret",
        ".env",
        "env.md",
        absolute.to_str().unwrap(),
    ] {
        client.refused(
            "activate_skill",
            json!({"name": "a", "file": path}),
            "no such file",
        );
        assert!(read(path).is_err(), "{path}");
    }
}

#[test]
fn the_skills_extension_lists_strictly_valid_skills_with_their_digests() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            ".skills/a/SKILL.md",
            "---\nname: a\ndescription: A.\nlicense: MIT\n---\n",
        )
        .write(".skills/a/b.txt", "abc");
    sandbox
        .skill("a", "The user's copy.")
        .skill("loose", "Use when: asked");
    let client = Client::stdio(&sandbox);
    let listed = client.request("skills/list", json!({})).unwrap();
    assert_eq!(
        each(&listed["skills"], "uri"),
        ["skill://a/SKILL.md", "skill://user-claude/a/SKILL.md"]
    );
    let skill = &client
        .request("skills/get", json!({"uri": "skill://a/SKILL.md"}))
        .unwrap()["skill"];
    assert_eq!(
        skill["frontmatter"],
        json!({"name": "a", "description": "A.", "license": "MIT"})
    );
    assert_eq!(
        skill["resources"][1]["digest"],
        "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert!(
        client
            .request("skills/get", json!({"uri": "skill://loose/SKILL.md"}))
            .is_err()
    );
    assert_eq!(
        each(
            &client.request("resources/list", json!({})).unwrap()["resources"],
            "name"
        ),
        ["a", "a@user-claude", "loose", "skill-stats"]
    );
}

#[test]
fn an_outcome_is_logged_once_and_its_context_survives_a_restart() {
    let sandbox = Sandbox::demo();
    let context = Client::stdio(&sandbox).call("load_skills", tests_task())["contextId"].clone();
    let log = sandbox.path("~/.local/share/kitroute/events.ndjson");
    std::fs::write(&log, std::fs::read_to_string(&log).unwrap() + "{\"torn").unwrap();

    let client = Client::stdio(&sandbox);
    let report = json!({"contextId": context, "signal": "revised", "notes": "Too\nterse."});
    let recorded = client.call("report_outcome", report.clone());
    assert_eq!(
        (&recorded["skillSlugs"], &recorded["derivedScore"]),
        (&json!(["pytest-fixtures"]), &json!(0.4))
    );
    assert_eq!(client.call("report_outcome", report)["recorded"], false);
    client.refused(
        "report_outcome",
        json!({"contextId": context, "signal": "praised", "skill": "junit-tests"}),
        "name pytest-fixtures",
    );
    client.call("activate_skill", json!({"name": "commit-messages"}));

    let text = std::fs::read_to_string(&log).unwrap();
    let events: Value = text
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .collect();
    assert_eq!(each(&events, "event"), ["served", "outcome", "activated"]);
    assert_eq!(
        (&events[1]["notes"], &events[1]["stack"][0]),
        (&json!("Too terse."), &json!("python"))
    );
    assert!(!text.contains("order service"));
}

#[test]
fn without_persistence_an_outcome_is_taken_and_nothing_is_written() {
    let sandbox = Sandbox::demo();
    let client = Client::stdio(sandbox.config("persistence = false"));
    let context = client.call("load_skills", tests_task())["contextId"].clone();
    assert_eq!(
        client.call(
            "report_outcome",
            json!({"contextId": context, "signal": "praised"})
        )["recorded"],
        true
    );
    assert_eq!(files(&sandbox.home), []);
}

#[test]
fn bad_arguments_get_a_clear_error_and_the_server_lives() {
    let sandbox = Sandbox::demo();
    let installs = json!({"x@m": [{"installPath": sandbox.path("~/x")}], "y@m": [{"installPath": sandbox.path("~/y")}]});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": installs}).to_string(),
    );
    sandbox
        .write("~/x/skills/twin/SKILL.md", skill_text("twin", "X."))
        .write("~/y/skills/twin/SKILL.md", skill_text("twin", "Y."));
    sandbox.page("skills/junit-tests", "never_load: true");
    let client = Client::stdio(&sandbox);
    let cases = [
        ("activate_skill", json!({}), "`name` is missing"),
        (
            "activate_skill",
            json!({"name": 3}),
            "`name` must be a string",
        ),
        (
            "activate_skill",
            json!({"name": "pytest-fixture"}),
            "did you mean `pytest-fixtures`?",
        ),
        (
            "activate_skill",
            json!({"name": "twin"}),
            "x:twin or y:twin",
        ),
        (
            "activate_skill",
            json!({"name": "fastapi"}),
            "kitroute add skill/fastapi",
        ),
        (
            "activate_skill",
            json!({"name": "junit-tests"}),
            "never_load",
        ),
        (
            "activate_skill",
            json!({"name": "commit-messages", "offset": 9999}),
            "past the end",
        ),
        (
            "load_skills",
            json!({"budget": -1}),
            "`budget` must be a whole number",
        ),
        (
            "load_skills",
            json!({"taks": "x"}),
            "takes task, files, budget and repo",
        ),
        ("load_skills", json!({"repo": "/nowhere"}), "no such folder"),
        (
            "list_skills",
            json!({"detail": "all"}),
            "names, summary or full",
        ),
        ("list_skills", json!({"cursor": "7"}), "cursor"),
        ("list_skills", json!({"root": "mine"}), "project-skills"),
        (
            "report_outcome",
            json!({"contextId": "0", "signal": "great"}),
            "used_as_is",
        ),
        (
            "report_outcome",
            json!({"contextId": "0", "signal": "praised"}),
            "no skill was served",
        ),
    ];
    for (tool, arguments, part) in cases {
        client.refused(tool, arguments, part);
    }
    assert!(
        client
            .request("tools/call", json!({"name": "nothing"}))
            .unwrap_err()
            .contains("load_skills")
    );
    let huge: String = (0..150_000).map(|number| format!("w{number} ")).collect();
    assert!(client.raw("load_skills", json!({"task": huge})).0.len() < KIB_20);
    assert!(client.raw("activate_skill", json!({"name": huge})).0.len() < KIB_20);
    assert_eq!(client.call("load_skills", tests_task())["loaded"], 1);
}

#[test]
fn the_server_logs_every_warning() {
    let sandbox = Sandbox::new();
    for number in 0..12 {
        sandbox.write(&format!(".skills/empty-{number}/SKILL.md"), "");
    }
    let log = std::fs::File::create(sandbox.path("~/log")).unwrap();
    Client::stdio_logged(&sandbox, log.into()).call("list_skills", json!({}));
    let log = sandbox.read("~/log");
    assert_eq!(log.matches("the file is empty").count(), 12, "{log}");
}
