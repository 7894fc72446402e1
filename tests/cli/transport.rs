//! The server's two transports, on the wire.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, Http};
use crate::sandbox::{Sandbox, each};

fn request(id: u32, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

fn initialize(id: u32, version: &str) -> String {
    request(
        id,
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    )
}

/// Sends `lines`, ends the input, and gives the answers by id. Anything else on stdout fails.
fn converse(sandbox: &Sandbox, lines: &[String]) -> Value {
    let mut child = sandbox
        .command(&["serve"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all((lines.join("\n") + "\n").as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let answers = String::from_utf8(output.stdout).unwrap();
    answers
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .map(|answer| (answer["id"].to_string(), answer))
        .collect()
}

#[test]
fn early_unknown_and_garbled_messages_do_not_end_the_server() {
    let lines = [
        request(1, "tools/list", json!({})),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "not JSON".to_owned(),
        initialize(2, "2025-06-18"),
        request(3, "no/such", json!({})),
        "{".to_owned(),
        request(
            4,
            "tools/call",
            json!({"name": "load_skills", "arguments": {"task": "write a commit message"}}),
        ),
    ];
    let answers = converse(&Sandbox::demo(), &lines);
    assert!(answers["1"]["error"].is_object());
    assert_eq!(answers["2"]["result"]["protocolVersion"], "2025-06-18");
    assert_eq!(answers["3"]["error"]["code"], -32601);
    assert!(
        answers["4"]["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains("commit-messages")
    );
}

#[test]
fn the_newest_revision_needs_no_handshake() {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let lines = [
        request(1, "server/discover", json!({"_meta": meta})),
        request(2, "tools/list", json!({"_meta": meta})),
        request(
            3,
            "resources/read",
            json!({"_meta": meta, "uri": "skill://none/SKILL.md"}),
        ),
    ];
    let answers = converse(&Sandbox::new(), &lines);
    assert!(
        answers["1"]["result"]["instructions"]
            .as_str()
            .unwrap()
            .contains("load_skills")
    );
    assert_eq!(each(&answers["2"]["result"]["tools"], "name").len(), 5);
    assert_eq!(answers["3"]["error"]["code"], -32602);
}

#[test]
fn the_handshake_reads_no_skill() {
    let sandbox = Sandbox::demo();
    assert!(
        converse(
            &sandbox,
            &[
                initialize(1, "2025-11-25"),
                request(2, "tools/list", json!({}))
            ]
        )["2"]["result"]
            .is_object()
    );
    assert!(!sandbox.path("~/.cache").exists());
}

#[test]
fn over_http_only_the_library_is_served_with_no_paths_and_no_records() {
    let sandbox = Sandbox::demo();
    sandbox.write(".skills/commit-messages/more.md", "More.");
    let server = Http::start(&sandbox, "token", &[]);
    let client = Client::http(&server, "token");
    assert_eq!(
        each(
            &client.request("tools/list", json!({})).unwrap()["tools"],
            "name"
        ),
        ["load_skills", "activate_skill", "list_skills"]
    );
    assert!(
        client
            .request("tools/call", json!({"name": "recommend"}))
            .is_err()
    );
    client.refused(
        "load_skills",
        json!({"repo": "/"}),
        "unknown argument `repo`",
    );
    let replies = [
        client.call("load_skills", json!({"task": "write a commit message"})),
        client.call("activate_skill", json!({"name": "commit-messages"})),
        client.call("list_skills", json!({"detail": "full"})),
    ];
    assert_eq!(each(&replies[0]["skills"], "slug"), ["commit-messages"]);
    assert!(
        !json!(replies)
            .to_string()
            .contains(sandbox.repo.to_str().unwrap())
    );
    assert!(!sandbox.path("~/.local").exists());
}

#[test]
fn http_checks_the_token_the_host_the_origin_and_the_size() {
    let sandbox = Sandbox::new();
    let server = Http::start(&sandbox, "token", &["--allow-host", "team.invalid"]);
    let status = |headers: &str, body: &str| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let usual = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nConnection: close";
        // The server may answer and hang up before it has read all of a request that is too large.
        let _ = stream.write_all(
            format!(
                "POST /mcp HTTP/1.1\r\n{usual}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .as_bytes(),
        );
        let mut line = [0; 12];
        stream.read_exact(&mut line).unwrap();
        String::from_utf8_lossy(&line[9..]).into_owned()
    };
    let cases = [
        ("Host: localhost\r\nAuthorization: Bearer token", "200"),
        (
            "Host: team.invalid\r\nAuthorization: Bearer token\r\nOrigin: http://localhost:5173",
            "200",
        ),
        ("Host: localhost", "401"),
        ("Host: localhost\r\nAuthorization: Bearer other", "401"),
        ("Host: other.invalid\r\nAuthorization: Bearer token", "403"),
        (
            "Host: localhost\r\nAuthorization: Bearer token\r\nOrigin: http://other.invalid",
            "403",
        ),
    ];
    for (headers, expected) in cases {
        assert_eq!(
            status(headers, &initialize(1, "2025-11-25")),
            expected,
            "{headers}"
        );
    }
    assert_eq!(status(cases[0].0, &" ".repeat((2 << 20) + 1)), "413");
}

#[test]
fn an_address_beyond_loopback_is_refused_without_a_token() {
    Sandbox::new()
        .run("serve --http 0.0.0.0:0")
        .refused(&["KITROUTE_TOKEN"]);
}
