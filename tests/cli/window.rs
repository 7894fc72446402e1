//! Staleness, outlines and budgets.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::{Sandbox, each, files, project};

fn module(imports: &str) -> String {
    let body: String = (0..20)
        .map(|line| format!("    total += compute(value, {line}) * {line}\n"))
        .collect();
    (0..8).fold(imports.to_owned(), |source, number| {
        format!("{source}\ndef step_{number}(value):\n{body}    return total\n")
    })
}

fn with_modules(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (0..count).for_each(|number| _ = sandbox.write(&format!("m{number}.py"), module("")));
    sandbox
}

fn read(client: &Client, path: &str) -> String {
    let (text, is_error) = client.raw("read_file", json!({"path": path}));
    assert!(!is_error, "{text}");
    text
}

fn turns(client: &Client, count: usize) -> Value {
    (0..count)
        .map(|_| client.call("start_task", json!({})))
        .last()
        .unwrap()
}

fn stale(client: &Client) -> Vec<String> {
    let status = client.call("status", json!({}));
    let mut paths: Vec<String> = status["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|file| file["stale"] == true)
        .map(|file| file["path"].as_str().unwrap().to_owned())
        .collect();
    paths.sort();
    paths
}

#[test]
fn over_ten_turns_old_files_are_flagged_and_the_edited_one_never_is() {
    let sandbox = with_modules(10);
    sandbox
        .write("main.py", module("import helper\n"))
        .write("helper.py", module(""));
    let client = Client::stdio(&sandbox);
    ["main.py", "./helper.py", "helper.py"]
        .iter()
        .for_each(|path| _ = read(&client, path));
    let mut advice = Value::Null;
    for turn in 0..10 {
        turns(&client, 1);
        assert_eq!(read(&client, &format!("m{turn}.py")), module(""));
        sandbox.write(
            "main.py",
            module(&format!("import helper\nTURN = {turn}\n")),
        );
        advice = client.call("optimize_context", json!({"budget": 16000}));
        assert!(
            each(&advice["advice"], "path").iter().all(|path| ![
                "main.py",
                "helper.py",
                &format!("m{turn}.py")
            ]
            .contains(path))
        );
    }
    assert_eq!(
        stale(&client),
        ["m0.py", "m1.py", "m2.py", "m3.py", "m4.py"]
    );
    assert_eq!(advice["advice"][0]["path"], "m0.py");
    let roomier = client.call(
        "optimize_context",
        json!({"budget": 25000, "pressure": 0.9}),
    );
    assert!(
        !roomier["advice"][0].is_null()
            && each(&roomier["advice"], "action")
                .iter()
                .all(|action| *action == "compress"),
        "{roomier}"
    );

    let again = read(&client, "m0.py");
    assert!(
        again.starts_with("[COMPRESSED VIEW] m0.py")
            && again.contains("compress_if_stale: false")
            && again.contains("def step_7(value): ...  # L")
    );
    assert_eq!(
        client
            .raw(
                "read_file",
                json!({"path": "m1.py", "compress_if_stale": false})
            )
            .0,
        module("")
    );
    client.call("drop_file", json!({"path": "./m2.py"}));
    assert_eq!(stale(&client), ["m3.py", "m4.py"]);
    assert_eq!(
        Client::stdio(&sandbox).call("status", json!({}))["files"],
        json!([])
    );
}

#[test]
fn each_setting_has_its_effect_in_either_file() {
    let sandbox = with_modules(2);
    let client = Client::stdio(&sandbox);
    read(&client, "m0.py");
    client.call("track_file", json!({"path": "m1.py", "edited": true}));
    turns(&client, 2);
    let with = |settings: &str| {
        sandbox.write(
            ".context-pilot.toml",
            format!("[context-pilot]\nunknown = 1\n{settings}"),
        );
        (
            stale(&client).len(),
            each(
                &client.call("optimize_context", json!({}))["advice"],
                "action",
            )
            .join(" "),
        )
    };
    let tight = "stale_after_turns = 2\nmax_context_tokens = 4500\n";
    assert_eq!(with(""), (0, "".into()));
    assert_eq!(with("min_staleness_to_flag = 0.2"), (1, "".into()));
    assert_eq!(
        with("stale_after_turns = 2\nedit_stickiness = 1"),
        (2, "".into())
    );
    assert_eq!(
        with(&format!("{tight}pressure_threshold = 1.0")),
        (1, "".into())
    );
    assert_eq!(
        with(&format!("{tight}compress_before_drop = false")),
        (1, "drop".into())
    );
    assert_eq!(with(tight), (1, "compress".into()));
    assert_eq!(turns(&client, 1).get("advice"), None);

    sandbox.config("window.mode = 'auto'");
    assert_eq!(
        client.call("status", json!({}))["advice"][0]["path"],
        "m0.py"
    );
    assert!(read(&client, "m1.py").contains("[CONTEXT ADVICE] compress m0.py"));
    sandbox.config("window.mode = 'off'");
    assert_eq!(
        (with(tight), read(&client, "m0.py")),
        ((1, "".into()), module(""))
    );
    sandbox
        .config("window.mode = 'on'")
        .run("list")
        .refused(&["suggest, auto or off"]);
}

#[test]
fn only_text_within_the_repository_is_read_and_a_large_file_comes_in_pages() {
    let sandbox = Sandbox::new();
    let long: String = (0..5000).map(|line| format!("línea {line}\n")).collect();
    sandbox
        .write("long.txt", &long)
        .write("image.bin", b"\x89\0\0\0\0")
        .write("sub/a", "")
        .write("~/private.txt", "x");
    let client = Client::stdio(&sandbox);
    let refused =
        |path: &str, cause: &str| client.refused("read_file", json!({"path": path}), cause);
    [
        ("gone.txt", "not found"),
        ("sub", "a folder"),
        ("image.bin", "a binary"),
        ("../home/private.txt", "outside"),
        ("../home/gone", "outside"),
    ]
    .iter()
    .for_each(|(path, cause)| refused(path, cause));
    #[cfg(unix)]
    {
        sandbox.link("link.txt", "~/private.txt");
        assert!(
            std::process::Command::new("mkfifo")
                .arg(sandbox.path("pipe"))
                .status()
                .unwrap()
                .success()
        );
        refused("link.txt", "outside");
        refused("pipe", "not a regular file");
    }
    let (mut whole, mut reply) = (String::new(), read(&client, "long.txt"));
    while let Some((page, rest)) = reply.split_once("\n[Cut at line") {
        assert!(reply.len() < 20 << 10);
        whole += page;
        let offset: usize = rest
            .rsplit(' ')
            .next()
            .unwrap()
            .trim_end_matches(".]")
            .parse()
            .unwrap();
        reply = client
            .raw("read_file", json!({"path": "long.txt", "offset": offset}))
            .0;
    }
    assert_eq!(whole + &reply, long);
}

#[test]
fn each_language_has_an_outline_and_any_other_comes_unchanged() {
    let sandbox = Sandbox::new();
    let outline = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        format!(
            "=== {name}\n{}",
            sandbox
                .write(name, bytes)
                .run(&format!("outline {name}"))
                .out
        )
    };
    insta::assert_snapshot!(
        files(&project().join("fixtures/outlines"))
            .into_iter()
            .map(outline)
            .collect::<String>()
    );
    for (name, text) in [
        ("a.rb", "def a\n  1\nend\n"),
        ("b.py", "import os\nX = 1\n"),
    ] {
        assert_eq!(
            sandbox
                .write(name, text)
                .run(&format!("outline {name}"))
                .out,
            text
        );
    }
}

#[test]
fn tokens_are_counted_and_packed_with_a_named_tokenizer() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("oolong", "Brews oolong tea from loose leaves.")
        .write("a.txt", "hello wörld\n");
    let (client, counted) = (
        Client::stdio(&sandbox),
        json!({"tokens": 5, "characters": 12, "lines": 1, "tokenizer": "o200k_base"}),
    );
    assert_eq!(
        [
            sandbox.json("estimate a.txt"),
            client.call("estimate_tokens", json!({"file": "a.txt"}))
        ],
        [counted.clone(), counted]
    );
    client.refused("estimate_tokens", json!({}), "either");

    let messages = json!([{"role": "assistant", "content": "word ".repeat(50)}, {"role": "user", "content": "brew oolong tea leaves"}]);
    let request = |budget: u32, skills: bool| json!({"budget": budget, "system": "Be brief.", "messages": messages, "autoLoadSkills": skills});
    let kept = |budget, skills| {
        ["messagesKept", "skillsLoaded"]
            .map(|key| client.call("pack_context", request(budget, skills))["stats"][key].clone())
    };
    assert_eq!(
        [
            kept(200, true),
            kept(200, false),
            kept(25, true),
            kept(14, true)
        ],
        [[2, 1], [2, 0], [1, 1], [1, 0]]
    );
    assert_eq!(
        client.call("pack_context", request(14, true))["dropped"],
        json!({"oldestMessages": 1, "skills": ["oolong"]})
    );
    client.refused("pack_context", request(5, true), "over the budget");

    client.call("load_skills", json!({"task": "brew oolong tea leaves"}));
    let unneeded = || client.call("optimize_context", json!({}))["unneeded_skills"].clone();
    assert_eq!(
        (turns(&client, 1)["turn"].clone(), unneeded()),
        (json!(1), json!([]))
    );
    client.call("load_skills", json!({"task": "rename this variable"}));
    assert_eq!(unneeded()[0]["id"], "skill/oolong");
}

#[test]
fn a_long_outline_comes_in_pages_too() {
    let sandbox = Sandbox::new();
    let client = Client::stdio(&sandbox);
    sandbox.write("big.py", module("").repeat(70));
    client.call("track_file", json!({"path": "big.py"}));
    turns(&client, 5);
    let first = read(&client, "big.py");
    let offset: usize = first
        .rsplit(' ')
        .next()
        .unwrap()
        .trim_end_matches(".]")
        .parse()
        .unwrap();
    let second = client
        .raw("read_file", json!({"path": "big.py", "offset": offset}))
        .0;
    assert!(
        second.starts_with("[COMPRESSED VIEW]")
            && (first + &second).matches("def step_").count() == 560
    );
}
