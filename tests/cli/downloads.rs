//! Skills from archives and from a site's index, servers from a registry, and busy servers.

use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::remote::{assert_restored, ok, sha256, web, web_bytes};
use crate::sandbox::{Sandbox, run, skill_text};

const INDEX: &str = "/.well-known/agent-skills/index.json";
const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        let options = SimpleFileOptions::default();
        writer.start_file(name, options).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A text that starts with `->` makes a link.
fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        if let Some(target) = text.strip_prefix("->") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_size(0);
            builder.append_link(&mut header, name, target).unwrap();
        } else {
            header.set_size(text.len() as u64);
            let contents = text.as_bytes();
            builder.append_data(&mut header, name, contents).unwrap();
        }
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// Serves `files` by their paths. Gives the address, and the paths that were asked for.
fn site(files: Vec<(&'static str, Vec<u8>)>) -> (String, Arc<Mutex<Vec<String>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let address = web_bytes(move |path| {
        log.lock().unwrap().push(path.to_owned());
        match files.iter().find(|(own, _)| *own == path) {
            Some((_, bytes)) => ("200 OK".into(), bytes.clone()),
            None => ("404 Not Found".into(), Vec::new()),
        }
    });
    (address, asked)
}

fn entry(name: &str, kind: &str, url: &str, bytes: impl AsRef<[u8]>) -> Value {
    let digest = format!("sha256:{}", sha256(bytes));
    json!({"name": name, "type": kind, "url": url, "digest": digest})
}

fn index(skills: &[Value]) -> Vec<u8> {
    let index = json!({"$schema": SCHEMA, "skills": skills});
    index.to_string().into_bytes()
}

#[test]
fn an_archive_installs_from_a_file_or_an_address() {
    let tea = skill_text("tea", "Brews.");
    let archives = [
        ("/tea.skill", zip(&[("SKILL.md", &tea), ("a/b.md", "B")])),
        (
            "/tea.zip",
            zip(&[
                ("tea/SKILL.md", &tea),
                ("tea\\a\\b.md", "B"),
                ("__MACOSX/tea/._SKILL.md", ""),
                ("tea/.git/HEAD", ""),
            ]),
        ),
        (
            "/kit.tar.gz",
            tar_gz(&[
                ("./kit-1/tea/SKILL.md", &tea),
                ("kit-1/tea/a", "->../shared"),
                ("kit-1/shared/b.md", "B"),
            ]),
        ),
    ];
    for (path, bytes) in archives {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("~{path}"), &bytes);
        let plan = sandbox.json(&format!("add ~{path} --dry-run"));
        assert_eq!(plan["files"], json!(["SKILL.md", "a/b.md"]), "{path}");

        let (address, _) = site(vec![(path, bytes)]);
        sandbox.json(&format!("add {address}{path} --yes"));
        assert_restored(&sandbox, "tea");
    }
}

#[test]
fn a_helper_is_chosen_from_an_archive_and_updated_when_its_top_folder_is_renamed() {
    let sandbox = Sandbox::new();
    let publish = |version: &str| {
        let (tea, jam) = (skill_text("tea", version), skill_text("jam", "Sets."));
        let paths = ["tea", "jam"].map(|name| format!("kit-{version}/{name}/SKILL.md"));
        sandbox.write("~/kit.zip", zip(&[(&paths[0], &tea), (&paths[1], &jam)]));
    };
    publish("one");
    sandbox.run("add ~/kit.zip --yes").refused(&["2 helpers"]);
    sandbox.json("add ~/kit.zip --skill tea --yes");
    sandbox.json("add ~/kit.zip --path jam --yes");
    publish("two");
    sandbox.json("update tea --yes");
    assert!(sandbox.read(".claude/skills/tea/SKILL.md").contains("two"));
}

#[test]
fn a_bad_archive_installs_nothing() {
    let tea = skill_text("tea", "Brews.");
    let main = ("SKILL.md", tea.as_str());
    let whole = tar_gz(&[main]);
    // One header for a huge file, and many small streams of zeros.
    let mut header = tar::Header::new_gnu();
    header.set_path("zeros").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let bomb = [gzip(header.as_bytes()), gzip(&vec![0; 1 << 20]).repeat(257)].concat();
    header.set_size(0);
    header.set_cksum();
    let crowd = gzip(&header.as_bytes().repeat(1000)).repeat(51);

    for (bytes, reason) in [
        (zip(&[main, ("../out", "")]), "leads out"),
        (zip(&[main, ("/out", "")]), "leads out"),
        (tar_gz(&[main, ("up", "->../out")]), "leaves-folder"),
        (tar_gz(&[main, ("up", "->.."), ("up/out", "")]), "below"),
        (whole[..whole.len() - 6].to_vec(), "not unpacked"),
        (b"<html>".to_vec(), "not a zip"),
        (bomb, "256 MiB"),
        (crowd, "50000 entries"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("~/bad.zip", bytes);
        sandbox.run("add ~/bad.zip --yes").refused(&[reason]);
        assert!(!sandbox.path(".claude").exists());
    }
}

#[test]
fn a_sites_skills_are_found_from_its_address_and_only_the_chosen_are_downloaded() {
    let tea = skill_text("tea", "Brews.");
    let jam = tar_gz(&[("SKILL.md", &skill_text("jam", "Sets.")), ("a.md", "A")]);
    let skills = [
        entry("tea", "skill-md", "tea/SKILL.md", &tea),
        entry("jam", "archive", "/files/jam", &jam),
    ];
    let (address, asked) = site(vec![
        (INDEX, index(&skills)),
        ("/.well-known/agent-skills/tea/SKILL.md", tea.into()),
        ("/files/jam", jam),
    ]);
    let sandbox = Sandbox::new();
    let unchosen = sandbox.run(&format!("add {address} --yes"));
    unchosen.refused(&["2 helpers"]);
    sandbox.json(&format!("add {address}/ --skill tea --yes"));
    assert!(!asked.lock().unwrap().iter().any(|one| one.contains("jam")));
    sandbox.json(&format!("add {address}/.well-known/agent-skills/jam --yes"));
    assert_eq!(sandbox.read(".claude/skills/jam/a.md"), "A");
    assert_restored(&sandbox, "tea");
    assert_restored(&sandbox, "jam");

    let importer = Sandbox::new();
    importer.json(&format!("wiki import {address}"));
    importer.json("add skill/jam --yes");
    assert_eq!(importer.read(".claude/skills/jam/a.md"), "A");
}

#[test]
fn an_index_in_the_earlier_format_lists_each_skills_files() {
    let listed = json!({"skills": [{"name": "tea", "files": ["SKILL.md", "a b.md"]}]});
    let tea = skill_text("tea", "Brews.");
    let (address, _) = site(vec![
        (
            "/docs/.well-known/skills/index.json",
            listed.to_string().into(),
        ),
        ("/docs/.well-known/skills/tea/SKILL.md", tea.into()),
        ("/docs/.well-known/skills/tea/a%20b.md", "A".into()),
    ]);
    let sandbox = Sandbox::new();
    sandbox.json(&format!("add {address}/docs --yes"));
    assert_eq!(sandbox.read(".claude/skills/tea/a b.md"), "A");
    assert_restored(&sandbox, "tea");
    let elsewhere = sandbox.run(&format!("add {address}/blog --yes"));
    elsewhere.refused(&["not fetched", "nor is it a site", "404"]);
}

#[test]
fn a_skill_that_is_not_what_its_index_says_is_refused() {
    let tea = skill_text("tea", "Brews.");
    let unhashed = json!({"name": "tea", "type": "skill-md", "url": "/tea"});
    let newer = json!({"$schema": "https://host.invalid/9", "skills": []});
    let climbing = json!({"name": "tea", "files": ["../x"]});
    for (index, reason) in [
        (
            index(&[entry("tea", "skill-md", "/tea", "other")]),
            "digest",
        ),
        (index(&[unhashed]), "no digest"),
        (index(&[entry("tea", "skill-md", "/gone", &tea)]), "404"),
        (
            index(&[entry("tea", "skill-md", "file:///tea", &tea)]),
            "https",
        ),
        (
            index(&[entry("tea", "video", "/tea", &tea)]),
            "unknown `type`",
        ),
        (index(&[entry("..", "skill-md", "/tea", &tea)]), "no name"),
        (index(&[climbing]), "leaves-folder"),
        (newer.to_string().into(), "$schema"),
        (b"<html>".to_vec(), "not an index"),
    ] {
        let (address, _) = site(vec![(INDEX, index), ("/tea", tea.clone().into())]);
        let refusal = Sandbox::new().run(&format!("add {address}{INDEX} --yes"));
        refusal.refused(&[reason]);
    }
}

#[test]
fn a_busy_server_is_asked_again_but_not_for_ever() {
    let answer = |statuses: &'static [&'static str]| {
        let calls = Arc::new(AtomicUsize::new(0));
        let counted = calls.clone();
        let address = web(
            move |_| match statuses.get(counted.fetch_add(1, Ordering::SeqCst)) {
                Some(status) => (status.to_string(), String::new()),
                None => ok(skill_text("tea", "Brews.")),
            },
        );
        let done = Sandbox::new().run(&format!("add {address}/SKILL.md --yes"));
        (done.code, calls.load(Ordering::SeqCst))
    };
    let passing = &[
        "502 Bad Gateway",
        "429 Busy\r\nRetry-After: 0",
        "503 Busy\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT",
    ];
    assert_eq!(answer(passing), (0, 4));
    assert_eq!(answer(&["503 Busy\r\nRetry-After: 0"; 9]), (2, 4));
    assert_eq!(answer(&["429 Busy\r\nRetry-After: 86400"]), (2, 1));
    let far = &["429 Busy\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT"];
    assert_eq!(answer(far), (2, 1));
    assert_eq!(answer(&["404 Not Found"]), (2, 1));
}

#[test]
fn an_all_proxy_that_cannot_be_used_does_not_hide_the_https_proxy() {
    let (proxy, asked) = site(Vec::new());
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["add", "https://host.invalid/SKILL.md", "--yes"]);
    command.env("all_proxy", proxy.replace("http", "socks5"));
    run(&mut command).refused(&["`all_proxy` is not an HTTP proxy"]);
    run(command.env("https_proxy", &proxy)).refused(&["404"]);
    assert_eq!(*asked.lock().unwrap(), ["host.invalid:443"]);
}

#[test]
fn a_registry_entrys_fixed_values_reach_each_host() {
    let sandbox = Sandbox::new();
    let variables = json!([{"name": "MODE", "value": "stdio"}, {"name": "KEY", "isSecret": true}]);
    let urn =
        json!({"registryType": "npm", "identifier": "urn", "environmentVariables": variables});
    let pot = json!({"registryType": "mcpb", "identifier": "pot"});
    let servers = json!({"servers": [
        {"name": "io.acme/urn", "description": "Boils.", "packages": [urn]},
        {"name": "io.acme/pot", "description": "Pours.", "packages": [pot]},
    ]});
    sandbox.write("~/saved.json", servers.to_string());
    let skipped = &sandbox.json("wiki import ~/saved.json")["skipped"];
    assert!(skipped["io.acme/pot"].as_str().unwrap().contains("`mcpb`"));

    let report = sandbox.json("add mcp-server/urn --yes --host claude,codex");
    assert_eq!(report["launch"], "MODE=stdio npx -y urn");
    let claude: Value = serde_json::from_str(&sandbox.read(".mcp.json")).unwrap();
    let expected = json!({"KEY": "${KEY}", "MODE": "stdio"});
    assert_eq!(claude["mcpServers"]["urn"]["env"], expected);
    let codex: Value = toml::from_str(&sandbox.read(".codex/config.toml")).unwrap();
    assert_eq!(codex["mcp_servers"]["urn"]["env"], json!({"MODE": "stdio"}));
}
