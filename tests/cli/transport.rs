//! The server's two transports, on the wire.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, Http};
use crate::remote::Publisher;
use crate::sandbox::{Sandbox, each, skill_text};

pub fn request(id: u32, method: &str, params: Value) -> String {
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
pub fn converse(sandbox: &Sandbox, lines: &[impl AsRef<[u8]>]) -> Value {
    let mut child = sandbox
        .command(&["serve"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    for line in lines {
        stdin.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }
    drop(stdin);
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

/// Requests that cannot be read, each with the id and the code of its error.
fn malformed_requests() -> Vec<(&'static [u8], Value, i32)> {
    vec![
        (
            br#"{"jsonrpc":"2.0","id":11,"method":"ping","params":{"a":"\ud83d"}}"#,
            json!(11),
            -32700,
        ),
        (
            b"{\"method\":\"ping\",\"params\":{\"id\":1,\"a\":\"\xff\\\"}\"},\"id\":\"b,}\"}",
            json!("b,}"),
            -32700,
        ),
        (
            br#"{"jsonrpc":"2.0","id":13,"method":"tools/call","params":{"na"#,
            json!(13),
            -32700,
        ),
        (
            br#"{"jsonrpc":"1.0","id":14,"method":"ping"}"#,
            json!(14),
            -32600,
        ),
        (
            br#"{"jsonrpc":"2.0","params":{"id":1},"id":1"#,
            Value::Null,
            -32700,
        ),
    ]
}

#[test]
fn on_stdio_a_malformed_request_gets_an_error_with_its_id() {
    let padding = "x".repeat(17 << 20);
    let oversized = format!(r#"{{"method":"ping","params":{{"a":"{padding}"}},"id":15}}"#);
    let mut cases = malformed_requests();
    cases.push((oversized.as_bytes(), json!(15), -32600));

    let mut lines = vec![initialize(1, "2025-06-18").into_bytes()];
    lines.extend(cases.iter().map(|(line, ..)| line.to_vec()));
    lines.push(request(2, "tools/list", json!({})).into_bytes());
    let answers = converse(&Sandbox::new(), &lines);
    for (_, id, code) in cases {
        assert_eq!(answers[id.to_string()]["error"]["code"], code, "{id}");
    }
    assert!(answers["1"]["result"].is_object() && answers["2"]["result"].is_object());
}

#[test]
fn a_blank_line_and_an_odd_notification_get_no_answer() {
    let odd = r#"{"method":"notifications/odd","params":7}"#;
    let answers = converse(
        &Sandbox::new(),
        &[initialize(1, "2025-06-18").as_str(), " \r", odd],
    );
    assert_eq!(answers.as_object().unwrap().len(), 1);
}

#[test]
fn over_http_a_malformed_request_gets_an_error_with_its_id() {
    let sandbox = Sandbox::new();
    let server = Http::start(&sandbox, "token", &[]);
    let mut oversized = br#"{"id":15,"#.to_vec();
    oversized.resize((2 << 20) + 1, b' ');
    let mut cases = malformed_requests();
    cases.push((&oversized, json!(15), -32600));
    for (body, id, code) in cases {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer token\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
             Connection: close\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (_, answer) = response.split_once("\r\n\r\n").unwrap();
        let answer: Value = serde_json::from_str(answer).unwrap();
        assert_eq!(
            (&answer["id"], &answer["error"]["code"]),
            (&id, &json!(code))
        );
    }
    let client = Client::http(&server, "token");
    assert!(client.request("tools/list", json!({})).is_ok());
}

#[test]
fn a_skills_provenance_has_a_skill_address_unless_a_file_takes_it() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("plain", "Plain.")
        .skill("filed", "Filed.")
        .write("~/.claude/skills/filed/provenance", "By hand.");
    let client = Client::stdio(&sandbox);
    let read = |uri: &str| {
        let result = client.request("resources/read", json!({"uri": uri}));
        result.map(|result| result["contents"][0].clone())
    };
    let report = read("skill://plain/provenance").unwrap();
    assert_eq!(report["mimeType"], "application/json");
    assert_eq!(
        report["text"],
        read("kitroute://skills/plain/provenance").unwrap()["text"]
    );
    assert_eq!(
        read("skill://filed/provenance").unwrap()["text"],
        "By hand."
    );
    assert!(read("skill://absent/provenance").is_err());
    assert!(read("skill://plain/more/provenance").is_err());
}

#[test]
fn a_provenance_that_cannot_be_read_says_why() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("plain", "Plain.")
        .write("~/.local/share/kitroute/installs.json", "{");
    let uri = json!({"uri": "kitroute://skills/plain/provenance"});
    let error = Client::stdio(&sandbox)
        .request("resources/read", uri)
        .unwrap_err();
    assert!(error.contains("installs.json: it is damaged"), "{error}");
}

#[test]
fn over_http_no_reply_resource_or_error_has_a_local_path() {
    let sandbox = Sandbox::new();
    let publisher = Publisher::new(&sandbox, "mail");
    publisher.commit(&[("SKILL.md", &skill_text("mail", "Sorts the mail."))]);
    let source = format!("file://{}", publisher.folder.display());
    sandbox.json(&format!("add {source} --user --host claude,codex --yes"));
    let entry = json!({"source": "../post", "sourceType": "local", "skillPath": sandbox.home});
    sandbox.skill("post", "Posts the mail.").write(
        "~/.agents/.skill-lock.json",
        json!({"version": 3, "skills": {"post": entry}}).to_string(),
    );
    let server = Http::start(&sandbox, "token", &["--tools", "all"]);
    let client = Client::http(&server, "token");
    let ask_everything = || {
        let mut replies = vec![
            client
                .raw("load_skills", json!({"task": "sort the mail"}))
                .0,
            client.raw("list_skills", json!({"detail": "full"})).0,
            format!("{:?}", client.request("resources/list", json!({}))),
            format!("{:?}", client.request("skills/list", json!({}))),
        ];
        for name in ["mail", "post"] {
            for tool in ["activate_skill", "skill_provenance"] {
                replies.push(client.raw(tool, json!({"name": name})).0);
            }
            let uri = json!({"uri": format!("kitroute://skills/{name}/provenance")});
            replies.push(format!("{:?}", client.request("resources/read", uri)));
        }
        let all = replies.join("\n");
        let top = sandbox.home.parent().unwrap().to_str().unwrap();
        assert!(!all.contains(top) && !all.contains("../post"), "{all}");
        all
    };
    assert!(ask_everything().contains("Steps for mail."));
    sandbox.write("~/.local/share/kitroute/installs.json", "{");
    assert!(ask_everything().contains("the cause in its log"));
    sandbox.config("unknown = 1");
    assert!(!ask_everything().contains("Steps for mail."));
}
