//! `audit --measure-servers`, on stand-in servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::client::Http;
use crate::sandbox::{Sandbox, each, files, project, run};

const MEASURE: &str = "audit --measure-servers --yes";

/// The stand-in's three tools of 117, 118 and 117 tokens, and its instructions of 5.
const TOKENS: u64 = 357;

/// An entry for the stand-in, which leaves `~/<mark>` if it is started.
fn stand_in(sandbox: &Sandbox, mark: &str, more: &[&str]) -> Value {
    let mut args = vec![
        json!(project().join("fixtures/servers/stand-in.sh")),
        json!(sandbox.home.join(mark)),
    ];
    args.extend(more.iter().map(|word| json!(word)));
    json!({"command": "sh", "args": args})
}

fn configure(sandbox: &Sandbox, file: &str, servers: Value) {
    sandbox.write(file, json!({"mcpServers": servers}).to_string());
}

fn server<'a>(audit: &'a Value, name: &str) -> &'a Value {
    let mut servers = audit["servers"].as_array().unwrap().iter();
    servers.find(|server| server["name"] == name).unwrap()
}

/// Waits until `is_so`, and fails if that never comes.
#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    for _ in 0..3000 {
        if is_so() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("it never came to pass");
}

#[track_caller]
fn assert_child_ends(sandbox: &Sandbox, mark: &str) {
    let id = sandbox.read(&format!("~/{mark}.pid"));
    let id = Pid::from_raw(id.trim().parse().unwrap());
    eventually(|| {
        // In a container, nothing may collect an orphan that has ended.
        let state = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        kill(id, None).is_err() || state.contains(") Z")
    });
}

#[test]
fn nothing_starts_without_a_yes_and_the_repositorys_own_only_when_picked() {
    let sandbox = Sandbox::new();
    let users = json!({"mine": stand_in(&sandbox, "mine", &[])});
    configure(&sandbox, "~/.claude.json", users);
    // The second has the name and the program of the user's server.
    let cloned = json!({
        "theirs": stand_in(&sandbox, "theirs", &[]),
        "mine": stand_in(&sandbox, "lookalike", &[]),
    });
    configure(&sandbox, ".mcp.json", cloned);
    let started = || ["mine", "theirs", "lookalike"].map(|mark| sandbox.home.join(mark).exists());

    let plain = sandbox.run("audit").out;
    assert!(plain.contains("0 of 2 measured") && plain.contains("--measure-servers"));
    let preview = sandbox.run("audit --measure-servers --dry-run --yes").out;
    assert!(preview.contains("stand-in.sh ~/mine") && preview.contains("--pick NAME"));
    sandbox.run("audit --measure-servers").refused(&["--yes"]);
    let typo = sandbox.run(&format!("{MEASURE} --pick thiers"));
    typo.refused(&["did you mean `theirs`?"]);
    assert_eq!(started(), [false; 3]);

    let audit = sandbox.json(MEASURE);
    assert_eq!(started(), [true, false, false]);
    assert_eq!(server(&audit, "theirs")["state"], "unmeasured");
    let audit = sandbox.json(&format!("{MEASURE} --pick theirs"));
    assert_eq!(started(), [true, true, false]);
    assert_eq!(server(&audit, "theirs")["tokens"], TOKENS);
    assert_child_ends(&sandbox, "theirs");
}

#[test]
fn a_measurement_counts_everywhere_but_in_the_lock_until_the_entry_changes() {
    let sandbox = Sandbox::new();
    let mut entry = stand_in(&sandbox, "mark", &["new"]);
    configure(&sandbox, ".mcp.json", json!({"shop": entry}));
    sandbox.page("mcp-servers/shop", "always_load: true");
    sandbox.config("[load]\nmax_tokens = 100\n").json("lock");
    let lock = sandbox.read(".kitroute/manifest.json");
    let listed = || sandbox.json("list --type mcp")["results"][0]["tokens"].take();

    sandbox.json(&format!("{MEASURE} --pick shop"));
    assert_eq!(listed(), TOKENS);
    assert_eq!(sandbox.manifest()["load"][0]["tokens"], TOKENS);
    assert!(sandbox.run("show shop").out.contains("about 357"));
    sandbox.json("lock");
    assert_eq!(sandbox.read(".kitroute/manifest.json"), lock);

    entry["env"] = json!({"TOOLSETS": "all"});
    configure(&sandbox, ".mcp.json", json!({"shop": entry}));
    assert_eq!(listed(), Value::Null);
    assert_eq!(server(&sandbox.json("audit"), "shop")["state"], "stale");

    sandbox.write("~/.local/share/kitroute/servers.json", "{\"schema\": 2}");
    assert!(sandbox.run("list").err.contains("upgrade kitroute"));
    sandbox.run(MEASURE).refused(&["servers.json", "schema 2"]);
}

#[test]
fn the_report_has_unused_tools_and_allows_for_hosts_that_defer() {
    let sandbox = Sandbox::new();
    let mut entry = stand_in(&sandbox, "mark", &[]);
    configure(&sandbox, "~/.claude.json", json!({"shop": entry}));
    entry["excludeTools"] = json!(["tinker"]);
    configure(&sandbox, "~/.gemini/settings.json", json!({"shop": entry}));
    let audit = sandbox.json(MEASURE);
    assert_eq!(audit["measuring"]["start"].as_array().unwrap().len(), 1);
    assert_eq!(server(&audit, "shop")["unused_tools"], Value::Null);

    let call = json!({"type": "tool_use", "name": "mcp__shop__run_tests", "input": {}});
    let record = json!({"type": "assistant", "message": {"content": [call]}});
    sandbox.write("~/.claude/projects/p/a.jsonl", record.to_string());
    let audit = sandbox.json("audit --html page.html");
    let hosts = &audit["cost"]["hosts"];
    assert_eq!(
        server(&audit, "shop")["unused_tools"],
        json!(["artisan", "tinker"])
    );
    assert_eq!(each(hosts, "host"), ["claude", "gemini"]);
    assert_eq!(hosts[0]["server_tokens"], 21);
    assert_eq!(hosts[1]["server_tokens"], TOKENS - 117);
    assert!(sandbox.read("page.html").contains("3 tools, 357 tokens"));
    let screen = sandbox.run("audit").out;
    assert!(screen.contains("artisan, tinker") && screen.contains("defers schemas"));

    sandbox.page("mcp-servers/shop", "never_load: true");
    sandbox.json("apply --yes --host gemini");
    let hosts = &sandbox.json("audit")["cost"]["hosts"];
    assert_eq!(hosts[0]["server_tokens"], 21);
    assert_eq!(hosts[1]["server_tokens"], 0);
}

#[test]
fn each_server_is_started_as_its_host_would() {
    let sandbox = Sandbox::new();
    let claudes = stand_in(&sandbox, "claude", &["usual", "${PLAIN}", "${UNSET:-else}"]);
    configure(&sandbox, "~/.claude.json", json!({"one": claudes}));
    let args = &stand_in(&sandbox, "codex", &["usual", "${PLAIN}"])["args"];
    let codex = format!(
        "[mcp_servers.two]\ncommand = 'sh'\nargs = {args}\ncwd = 'tools'\nenv_vars = ['NAMED']\n\
         env.SET = 'here'\n[mcp_servers.off]\ncommand = 'false'\nenabled = false\n"
    );
    sandbox
        .write("~/.codex/config.toml", codex)
        .write("tools/a", "");
    let mut command = sandbox.command(&["audit", "--measure-servers", "--yes", "--json"]);
    let audit = run(command.env("PLAIN", "filled").env("NAMED", "passed")).json();
    assert_eq!(each(&audit["measuring"]["start"], "name"), ["one", "two"]);

    let repo = sandbox.repo.display();
    let claude = sandbox.read("~/claude");
    assert!(claude.starts_with(&format!("{repo}\n")) && claude.contains(" filled else\n"));
    assert!(claude.contains(&format!("CLAUDE_PROJECT_DIR={repo}\n")));
    let codex = sandbox.read("~/codex");
    assert!(codex.starts_with(&format!("{repo}/tools\n")) && codex.contains(" ${PLAIN}\n"));
    assert!(codex.contains("NAMED=passed") && codex.contains("SET=here"));
    assert!(claude.contains("PLAIN=filled") && !codex.contains("PLAIN=filled"));
}

#[test]
fn servers_that_hang_flood_or_fail_are_reported_and_ended_and_no_secret_gets_out() {
    let sandbox = Sandbox::new();
    let mut failing = stand_in(&sandbox, "fail", &["fail", "--api-key", "zebra-one"]);
    failing["env"] = json!({"SHOP_PIN": "zebra-two"});
    let mut sound = stand_in(&sandbox, "sound", &["usual", "pg://me:zebra-three@db"]);
    sound["env"] = failing["env"].clone();
    let servers = json!({
        "fail": failing,
        "flood": stand_in(&sandbox, "flood", &["flood"]),
        "gone": {"command": "no-such-program"},
        "sound": sound,
    });
    configure(&sandbox, "~/.claude.json", servers);

    let done = sandbox.run(&format!("{MEASURE} --timeout 120 --json"));
    let audit = done.json();
    assert_eq!(
        each(&audit["measuring"]["failures"], "cause"),
        [
            "it ended without an answer (exit status: 3): Error: (secret) and (secret) were refused",
            "it sent more than 16 MiB",
            "`no-such-program` is not on PATH; install it first",
        ]
    );
    assert_eq!(server(&audit, "sound")["tokens"], TOKENS);
    assert!(!(done.out + &done.err).contains("zebra"));
    for folder in [".local", ".cache"] {
        for (path, bytes) in files(&sandbox.home.join(folder)) {
            assert!(
                !String::from_utf8_lossy(&bytes).contains("zebra"),
                "{path:?}"
            );
        }
    }

    let hanging = json!({"hang": stand_in(&sandbox, "hang", &["hang"])});
    configure(&sandbox, "~/.claude.json", hanging);
    let done = sandbox.run(&format!("{MEASURE} --timeout 2"));
    assert!(done.err.contains("`hang` was not measured: it timed out"));
    assert!(done.out.contains("failed: hang"), "{}", done.out);
    for mark in ["fail", "flood", "hang"] {
        assert_child_ends(&sandbox, mark);
    }
}

#[test]
fn a_server_ends_when_kitroute_is_stopped() {
    let sandbox = Sandbox::new();
    let hanging = json!({"hang": stand_in(&sandbox, "hang", &["hang"])});
    configure(&sandbox, "~/.claude.json", hanging);
    let mut command = sandbox.command(&["audit", "--measure-servers", "-y", "--timeout", "600"]);
    let mut kitroute = command.stderr(Stdio::null()).spawn().unwrap();
    eventually(|| sandbox.path("~/hang.pid").exists());
    kill(Pid::from_raw(kitroute.id().cast_signed()), Signal::SIGINT).unwrap();
    assert_eq!(kitroute.wait().unwrap().code(), None);
    assert_child_ends(&sandbox, "hang");
}

/// The address of a server with one tool, which speaks the older transport.
fn serve_events() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        let mut events = None;
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let mut length = 0;
            for line in stream.by_ref().lines().map(Result::unwrap) {
                match line.strip_prefix("content-length: ") {
                    Some(number) => length = number.parse().unwrap(),
                    None if line.is_empty() => break,
                    None => {}
                }
            }
            let mut body = vec![0; length];
            stream.read_exact(&mut body).unwrap();
            let mut stream = stream.into_inner();
            let Some(events) = &mut events else {
                let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
                write!(stream, "{head}event: endpoint\ndata: /in\n\n").unwrap();
                events = Some(stream);
                continue;
            };
            write!(stream, "HTTP/1.1 202 OK\r\ncontent-length: 0\r\n\r\n").unwrap();
            let id = &serde_json::from_slice::<Value>(&body).unwrap()["id"];
            let answer = json!({"id": id, "result": {"tools": [{"name": "old"}]}});
            write!(events, "data: {answer}\n\n").unwrap();
        }
    });
    format!("http://{address}/sse")
}

#[test]
fn remote_servers_are_reached_with_their_headers() {
    let sandbox = Sandbox::new();
    let library = Http::start(&sandbox, "zebra-token", &[]);
    let url = format!("http://{}/mcp", library.address);
    let servers = json!({
        "keyed": {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${PASS}"}},
        "keyless": {"type": "http", "url": url},
        "older": {"type": "sse", "url": serve_events()},
    });
    configure(&sandbox, "~/.claude.json", servers);
    let mut command = sandbox.command(&["audit", "--measure-servers", "--yes", "--json"]);
    let done = run(command.env("PASS", "zebra-token"));
    let audit = done.json();
    assert!(each(&server(&audit, "keyed")["tools"], "name").contains(&"load_skills"));
    assert_eq!(each(&server(&audit, "older")["tools"], "name"), ["old"]);
    assert!(
        done.err
            .contains("`keyless` was not measured: it answered 401")
    );
    assert!(done.err.contains("Authorization (from PASS)"));
    assert!(!(done.out + &done.err).contains("zebra"));
}

#[test]
fn a_script_counts_as_the_calls_that_it_makes() {
    let sandbox = Sandbox::new();
    let args = &stand_in(&sandbox, "mark", &[])["args"];
    let config = format!("[mcp_servers.shop]\ncommand = 'sh'\nargs = {args}\n");
    let script = |id: &str| {
        let payload = json!({"type": "custom_tool_call", "call_id": id, "name": "exec"});
        json!({"type": "response_item", "payload": payload})
    };
    let ended = |item: Value| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let records = [
        script("with-three-calls"),
        ended(json!({"type": "McpToolCall", "id": "exec-1", "server": "shop", "tool": "artisan"})),
        ended(json!({"type": "McpToolCall", "id": "exec-2", "server": "shop", "tool": "artisan"})),
        ended(json!({"type": "CommandExecution", "id": "exec-3", "command": ["ls"]})),
        script("with-none"),
    ];
    let lines = records.map(|record| record.to_string()).join("\n");
    sandbox
        .write("~/.codex/config.toml", config)
        .write("~/.codex/sessions/a.jsonl", lines);
    let audit = sandbox.json(MEASURE);
    assert_eq!(audit["transcripts"]["tool_calls"], 4);
    assert_eq!(audit["invoked"][0]["share"], 0.5);
    assert_eq!(
        server(&audit, "shop")["unused_tools"],
        json!(["run-tests", "tinker"])
    );
}
