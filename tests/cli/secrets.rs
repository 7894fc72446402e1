//! A key in an address, a header or an ignored file reaches no output and no shared file.

use serde_json::json;

use crate::client::Client;
use crate::remote::{ok, web};
use crate::sandbox::{Sandbox, files, skill_text};

const KEY: &str = "plumcake";

/// Serves a skill and a registry to whoever has the key, and redirects `/loop` to itself.
fn keyed_host() -> String {
    web(|path| {
        if !path.contains(KEY) || path.contains(".git") {
            ("403 Forbidden".to_owned(), String::new())
        } else if path.starts_with("/loop") {
            (format!("302 Found\r\nLocation: {path}"), String::new())
        } else if path.contains("/servers") {
            let remote = json!({"url": "https://maps.invalid/mcp"});
            ok(json!({"servers": [{"name": "org.maps/maps", "remotes": [remote]}]}))
        } else {
            ok("---\ndescription: Sorts the mail.\n---\nSteps.\n")
        }
    })
}

/// Runs `line` with and without `--json`, and expects this exit code and no key in the output.
#[track_caller]
fn run_keyless(sandbox: &Sandbox, line: &str, code: i32) {
    for flag in ["", " --json"] {
        let done = sandbox.run(&format!("{line}{flag}"));
        let shown = done.out + &done.err;
        assert!(done.code == code && !shown.contains(KEY), "{line}: {shown}");
    }
}

/// The names of the files that hold the key. Only their owner may read them.
#[track_caller]
fn files_with_key(sandbox: &Sandbox) -> Vec<String> {
    let mut names = Vec::new();
    for (path, bytes) in files(sandbox.home.parent().unwrap()) {
        assert!(!path.to_string_lossy().contains(KEY), "{path:?}");
        if String::from_utf8_lossy(&bytes).contains(KEY) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
            }
            names.push(path.file_name().unwrap().to_string_lossy().into_owned());
        }
    }
    names
}

#[test]
fn a_key_in_a_query_is_used_for_updates_and_never_shown() {
    let sandbox = Sandbox::new();
    let add = format!("add {}/mail/SKILL.md?token={KEY}", keyed_host());
    for line in [
        &format!("{add} --dry-run"),
        &format!("{add} --yes"),
        "show mail",
        "outdated",
        "update --yes",
        "lock",
    ] {
        run_keyless(&sandbox, line, 0);
    }
    assert_eq!(files_with_key(&sandbox), ["installs.json"]);
    let reply = Client::stdio(&sandbox).call("skill_provenance", json!({"name": "mail"}));
    assert!(!reply.to_string().contains(KEY));
}

#[test]
fn no_error_quotes_a_key() {
    let sandbox = Sandbox::new();
    let host = keyed_host();
    for source in [
        format!("{host}/loop/SKILL.md?token={KEY}"),
        format!("{host}/skills.git?token={KEY}"),
        format!("{host}/skills.git/tree/main/mail?token={KEY}"),
        format!("{host}/loop/v0/servers?token={KEY}"),
        format!("https://[bad/SKILL.md?token={KEY}"),
        format!("a:b/c/SKILL.md?token={KEY}"),
    ] {
        run_keyless(&sandbox, &format!("add {source} --yes"), 2);
        run_keyless(&sandbox, &format!("wiki import {source}"), 2);
    }
}

#[test]
fn an_import_keeps_its_key_out_of_the_wiki_and_can_still_be_fetched() {
    let sandbox = Sandbox::new();
    let host = keyed_host();
    for line in [
        &format!("wiki import {host}/v0/servers?key={KEY}"),
        &format!("wiki import {host}/mail/SKILL.md?key={KEY} --name post"),
        "wiki import --refresh mcp-registry",
        "show mail",
        "add mail --dry-run",
    ] {
        run_keyless(&sandbox, line, 0);
    }
    assert_eq!(files_with_key(&sandbox), ["addresses.json"]);
    sandbox.json("wiki import --drop post --yes");

    // This is what a copy of the wiki is on another machine.
    let record = "~/.local/share/kitroute/addresses.json";
    assert!(!sandbox.read(record).contains("SKILL.md"));
    std::fs::remove_file(sandbox.path(record)).unwrap();
    let refresh = sandbox.run("wiki import --refresh mcp-registry");
    refresh.refused(&["not on record", "import it again"]);
    sandbox.json(&format!("wiki import {host}/v0/servers?key={KEY}"));
    sandbox.json("wiki import --drop mcp-registry --yes");
    assert!(files_with_key(&sandbox).is_empty());
}

#[test]
fn a_key_in_a_servers_address_or_arguments_is_not_shown_or_imported() {
    let sandbox = Sandbox::new();
    let url = format!("https://maps.invalid/mcp?key={KEY}");
    sandbox.own_page("mcp-servers/maps", &format!("launch: {{url: '{url}'}}"));
    for line in ["show maps", "add maps --yes"] {
        run_keyless(&sandbox, line, 0);
    }
    let command = format!("launch: {{command: maps, args: [--token, {KEY}]}}");
    sandbox.own_page("mcp-servers/maps", &command);
    run_keyless(&sandbox, "update maps --dry-run", 0);

    let config = json!({"mcpServers": {"atlas": {"url": url.replace("maps", "atlas")}}});
    sandbox
        .write("~/kit/.mcp.json", config.to_string())
        .write("~/kit/mail/SKILL.md", skill_text("mail", "Sorts."));
    let skipped = &sandbox.json("wiki import ~/kit")["skipped"];
    assert!(skipped.to_string().contains("holds a secret"), "{skipped}");
}

#[test]
fn each_imported_server_reads_its_header_from_a_variable_of_its_own() {
    let sandbox = Sandbox::new();
    let listed = |name: &str, host: &str, value: &str| {
        let header = json!({"name": "Authorization", "isRequired": true, "value": value});
        let remote = json!({"url": format!("https://{host}/mcp"), "headers": [header]});
        json!({"name": name, "description": name, "remotes": [remote]})
    };
    let registry = json!({"servers": [
        listed("one/maps", "a.b.invalid", ""),
        listed("two/maps", "a-b.invalid", ""),
        listed("three/3d", "c.invalid", "Bearer {github_token}"),
    ]});
    let entry = |host: &str, value: &str| json!({"url": format!("https://{host}/mcp"), "headers": {"Authorization": value}});
    let config = json!({"mcpServers": {
        "mail": entry("d.invalid", "Bearer ${API_KEY}"),
        "post": entry("e.invalid", "Bearer ${POST_TOKEN}"),
    }});
    sandbox
        .write("~/reply.json", registry.to_string())
        .write("~/kit/.mcp.json", config.to_string());
    sandbox.json("wiki import ~/reply.json");
    sandbox.json("wiki import ~/kit");
    for (name, header) in [
        ("maps", "${MAPS_A_B_INVALID_AUTHORIZATION}"),
        ("maps-reply", "${MAPS_A__B_INVALID_AUTHORIZATION}"),
        ("3d", "Bearer ${_3D_C_INVALID_AUTHORIZATION}"),
        ("mail", "Bearer ${MAIL_D_INVALID_AUTHORIZATION}"),
        ("post", "Bearer ${POST_TOKEN}"),
    ] {
        let page = &sandbox.json(&format!("show {name}"))["page"];
        assert_eq!(page["launch"]["headers"]["Authorization"], header);
    }
}

#[test]
fn a_key_that_a_person_wrote_on_a_page_is_not_explained_or_exported() {
    let sandbox = Sandbox::new();
    let source = format!("source_url: https://host.invalid/SKILL.md?token={KEY}");
    let launch = format!("launch:\n  url: https://host.invalid/mcp?key={KEY}");
    sandbox
        .config("weights.source = 0.02")
        .write("requirements.txt", "fastapi")
        .own_page("skills/one", &format!("requires: [fastapi]\n{source}"))
        .own_page("skills/two", &format!("requires: [fastapi]\n{source}"))
        .own_page("mcp-servers/maps", &launch);
    let explained = sandbox.run("why one").out;
    assert!(explained.contains("host.invalid/SKILL.md") && !explained.contains(KEY));

    sandbox.json("wiki export copy");
    for page in ["skills/one", "mcp-servers/maps"] {
        let text = sandbox.read(&format!("copy/entities/{page}.md"));
        assert!(
            text.contains("host.invalid") && !text.contains(KEY),
            "{text}"
        );
    }
}
