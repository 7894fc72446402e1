//! Skills from git: page addresses, partial fetches, links, large files and submodules.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::client::Client;
use crate::remote::{Publisher, assert_restored, sha256, web_with_bodies};
use crate::sandbox::{Sandbox, run, skill_text};

const SLIDES: &str = "The slides themselves.";

/// What a git server is able to do.
#[derive(Clone, Copy, PartialEq)]
enum Server {
    Modern,
    NoFilter,
    /// It filters, but gives nothing by its id except the tip of a branch.
    OnlyTips,
}

/// Serves a repository over HTTP, with `SLIDES` in its LFS store. Gives its address, and the number
/// of packs that it has sent.
fn serve(publisher: &Publisher<'_>, server: Server) -> (String, Arc<AtomicUsize>) {
    let folder = publisher.folder.clone();
    let packs = Arc::new(AtomicUsize::new(0));
    let sent = packs.clone();
    let site = web_with_bodies(move |path, body| {
        let (kind, reply) = if path.ends_with("/info/lfs/objects/batch") {
            let mut reply: Value = serde_json::from_slice(body).unwrap();
            for object in reply["objects"].as_array_mut().unwrap() {
                object["actions"] = json!({"download": {"href": "/large"}});
            }
            ("result", reply.to_string().into_bytes())
        } else if path == "/large" {
            ("result", SLIDES.into())
        } else if path.contains("/info/refs") {
            let refs = upload_pack(&folder, server, &["--advertise-refs"], b"");
            let service = b"001e# service=git-upload-pack\n0000".to_vec();
            ("advertisement", [service, refs].concat())
        } else {
            ("result", upload_pack(&folder, server, &[], body))
        };
        if reply.windows(4).any(|bytes| bytes == b"PACK") {
            sent.fetch_add(1, Ordering::SeqCst);
        }
        let head = format!("200 OK\r\nContent-Type: application/x-git-upload-pack-{kind}");
        (head, reply)
    });
    (format!("{site}/acme/kit"), packs)
}

fn upload_pack(folder: &Path, server: Server, args: &[&str], body: &[u8]) -> Vec<u8> {
    let mut request = body.to_vec();
    if body.starts_with(b"\x1f\x8b") {
        request.clear();
        let mut decoder = flate2::read::GzDecoder::new(body);
        decoder.read_to_end(&mut request).unwrap();
    }
    let filter = format!("uploadpack.allowFilter={}", server != Server::NoFilter);
    let version = if server == Server::OnlyTips { 0 } else { 2 };
    let mut child = Command::new("git")
        .env_clear()
        .env("PATH", env!("PATH"))
        .env("GIT_PROTOCOL", format!("version={version}"))
        .args(["-c", &filter, "upload-pack", "--stateless-rpc"])
        .args(args)
        .arg(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&request).unwrap();
    child.wait_with_output().unwrap().stdout
}

fn with_tea(sandbox: &Sandbox) -> Publisher<'_> {
    let publisher = Publisher::new(sandbox, "kit");
    publisher.commit(&[("our skills/tea/SKILL.md", &skill_text("tea", "Brews."))]);
    publisher
}

#[cfg(unix)]
#[test]
fn a_page_gives_its_real_ref_and_path_however_the_forge_spells_them() {
    for page in [
        "acme/kit/tree/fix/the/brew/our%20skills/tea",
        "acme/kit/blob/fix%2Fthe%2Fbrew/our%20skills/tea/SKILL.md#L2",
        "acme/kit/-/tree/fix/the/brew/our%20skills/tea?ref_type=heads",
        "acme/_git/kit?path=/our%20skills/tea&version=GBfix/the/brew",
    ] {
        let sandbox = Sandbox::new();
        let publisher = with_tea(&sandbox);
        sandbox.link("~/forge/acme/_git", "~/forge/acme");
        // A tag that is only the start of the branch's name must not be taken for it.
        publisher.git(&["tag", "fix"]);
        publisher.git(&["checkout", "-qb", "fix/the/brew"]);
        publisher.commit(&[("our skills/tea/new.md", "New.")]);
        publisher.git(&["checkout", "-q", "main"]);

        sandbox.json(&format!("add https://github.com/{page} --yes"));
        assert_eq!(sandbox.read(".claude/skills/tea/new.md"), "New.");
        let lock: toml::Table = sandbox.read(".kitroute/helpers.lock").parse().unwrap();
        let locked = &lock["helpers"]["skill/tea"];
        assert_eq!(locked["ref"].as_str(), Some("fix/the/brew"), "{page}");
        assert_eq!(locked["path"].as_str(), Some("our skills/tea"), "{page}");
        assert_restored(&sandbox, "tea");
    }
}

#[test]
fn an_escaped_path_cannot_leave_the_source() {
    let sandbox = Sandbox::new();
    with_tea(&sandbox);
    sandbox
        .run("add https://github.com/acme/kit/tree/main/%2e%2e/x --yes")
        .refused(&["leads out of the source"]);
}

#[test]
fn only_the_helpers_files_are_fetched_from_a_server_that_filters() {
    let sandbox = Sandbox::new();
    let publisher = with_tea(&sandbox);
    let noise: String = (0..4000).map(|n| sha256(n.to_string())).collect();
    publisher.commit(&[("video", &noise)]);
    let add = |server| {
        let (address, _) = serve(&publisher, server);
        let mut command = sandbox.command(&["add", &address, "--dry-run", "--json"]);
        run(command.env("KITROUTE_NETWORK_MAX_BYTES", "20000"))
    };
    assert_eq!(add(Server::Modern).json()["files"], json!(["SKILL.md"]));
    add(Server::NoFilter).refused(&["network.max_bytes"]);
}

#[test]
fn a_pinned_commit_is_installed_from_any_server() {
    for server in [Server::Modern, Server::NoFilter, Server::OnlyTips] {
        let sandbox = Sandbox::new();
        let publisher = with_tea(&sandbox);
        let commit = publisher.commit(&[("our skills/tea/when.md", "Then.")]);
        publisher.commit(&[("our skills/tea/when.md", "Now.")]);
        let (address, _) = serve(&publisher, server);
        let keys = format!("source_url: {address}\npath: our skills/tea\ncommit: \"{commit}\"");
        sandbox.own_page("skills/tea", &keys);
        sandbox.json("add skill/tea --yes");
        assert_eq!(sandbox.read(".claude/skills/tea/when.md"), "Then.");
    }
}

#[test]
fn a_whole_collection_takes_one_request_for_its_tree_and_one_for_its_files() {
    let sandbox = Sandbox::new();
    let publisher = with_tea(&sandbox);
    publisher.commit(&[
        ("jam/SKILL.md", &skill_text("jam", "Makes jam.")),
        ("agents/taster.md", &skill_text("taster", "Tastes.")),
        ("a/.mcp.json", r#"{"urn": {"command": "urn"}}"#),
        ("b/.mcp.json", r#"{"pot": {"command": "pot"}}"#),
    ]);
    let (address, packs) = serve(&publisher, Server::Modern);
    let report = sandbox.json(&format!("wiki import {address}"));
    assert_eq!(report["imported"], 5);
    assert_eq!(packs.swap(0, Ordering::SeqCst), 2);
    sandbox.json(&format!("add {address} --all --yes"));
    assert_eq!(packs.load(Ordering::SeqCst), 2);
}

#[cfg(unix)]
fn relative_link(publisher: &Publisher<'_>, path: &str, target: &str) {
    let path = publisher.folder.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

#[cfg(unix)]
#[test]
fn a_link_is_copied_from_anywhere_in_its_commit_but_not_from_a_folder_around_it() {
    let sandbox = Sandbox::new();
    let publisher = Publisher::new(&sandbox, "kit");
    for (link, target) in [
        ("skills/tea/water.md", "../../alias/water.md"),
        ("skills/tea/all", "../../shared"),
        ("alias", "shared"),
        ("shared/again.md", "water.md"),
        (".claude/skills/tea", "../../skills/tea"),
    ] {
        relative_link(&publisher, link, target);
    }
    publisher.commit(&[
        ("skills/tea/SKILL.md", &skill_text("tea", "Brews.")),
        ("shared/water.md", "Boil."),
    ]);
    sandbox
        .run("add ~/forge/acme/kit/skills --yes")
        .refused(&["leaves-folder"]);

    sandbox.json("add acme/kit/.claude/skills/tea --yes");
    for copy in ["water.md", "all/water.md", "all/again.md"] {
        let copy = format!(".claude/skills/tea/{copy}");
        assert!(!sandbox.path(&copy).is_symlink() && sandbox.read(&copy) == "Boil.");
    }
    assert_restored(&sandbox, "tea");

    for (target, rule) in [("../..", "leaves-folder"), ("../skills", "unreadable")] {
        relative_link(&publisher, "shared/bad", target);
        publisher.commit(&[]);
        let refusal = sandbox.run("add acme/kit/skills --user --yes");
        refusal.refused(&["all/bad", rule]);
        std::fs::remove_file(publisher.folder.join("shared/bad")).unwrap();
    }
}

fn pointer(contents: &str) -> String {
    let (oid, size) = (sha256(contents), contents.len());
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")
}

#[test]
fn a_large_file_is_fetched_from_the_lfs_server_and_checked() {
    let sandbox = Sandbox::new();
    let publisher = with_tea(&sandbox);
    publisher.commit(&[("our skills/tea/slides.txt", &pointer(SLIDES))]);
    let (address, _) = serve(&publisher, Server::Modern);
    sandbox.json(&format!("add {address} --yes"));
    assert_eq!(sandbox.read(".claude/skills/tea/slides.txt"), SLIDES);
    assert_restored(&sandbox, "tea");

    let other = pointer(&SLIDES.to_uppercase());
    publisher.commit(&[("our skills/tea/slides.txt", &other)]);
    let refusal = sandbox.run("update tea --yes");
    refusal.refused(&["slides.txt", "LFS", "does not match"]);
    assert_eq!(sandbox.read(".claude/skills/tea/slides.txt"), SLIDES);
}

#[test]
fn a_pointer_is_never_installed_in_silence() {
    let sandbox = Sandbox::new();
    let publisher = with_tea(&sandbox);
    publisher.commit(&[("our skills/tea/slides.txt", &pointer(SLIDES))]);
    for source in ["acme/kit", "~/forge/acme/kit"] {
        let refusal = sandbox.run(&format!("add {source} --yes"));
        refusal.refused(&["slides.txt", "LFS", "missing-content"]);
    }

    let oid = sha256(SLIDES);
    let object = format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
    sandbox.write(&format!("~/forge/acme/kit/.git/{object}"), SLIDES);
    sandbox.json("add acme/kit --yes");
    assert_eq!(sandbox.read(".claude/skills/tea/slides.txt"), SLIDES);
}

/// Publishes `tea` with the submodule `engine` at `address`, pinned to an earlier commit.
fn with_submodule(sandbox: &Sandbox, address: &str) {
    let engine = Publisher::new(sandbox, "engine");
    let commit = engine.commit(&[("brew.py", "pinned")]);
    engine.commit(&[("brew.py", "later")]);
    let publisher = Publisher::new(sandbox, "kit");
    let config = format!("[submodule \"e\"]\npath = tea/engine\nurl = {address}\n");
    publisher.commit(&[
        ("tea/SKILL.md", &skill_text("tea", "Brews.")),
        (".gitmodules", &config),
    ]);
    let entry = format!("160000,{commit},tea/engine");
    publisher.git(&["update-index", "--add", "--cacheinfo", &entry]);
    publisher.git(&["commit", "-qm", "Add the engine"]);
}

#[test]
fn a_submodule_is_fetched_at_its_commit() {
    for address in ["../engine", "https://github.com/acme/engine"] {
        let sandbox = Sandbox::new();
        with_submodule(&sandbox, address);
        sandbox.json("add acme/kit --yes");
        assert_eq!(sandbox.read(".claude/skills/tea/engine/brew.py"), "pinned");
        assert_restored(&sandbox, "tea");
        let inside = sandbox.run("add acme/kit/tea/engine/x --yes");
        inside.refused(&["is a submodule", "github.com/acme/engine"]);
    }
}

#[test]
fn a_submodule_on_this_machine_or_another_host_is_named_and_not_fetched() {
    for (address, reason) in [
        ("HOME/forge/acme/engine", "not that of a remote"),
        ("file://HOME/forge/acme/engine", "not that of a remote"),
        ("acme/engine", "not that of a remote"),
        ("SERVER/engine", "another host"),
    ] {
        let sandbox = Sandbox::new();
        let server = web_with_bodies(|_, _| ("404 Not Found".into(), Vec::new()));
        let address = address.replace("HOME", sandbox.home.to_str().unwrap());
        with_submodule(&sandbox, &address.replace("SERVER", &server));
        let refusal = sandbox.run("add acme/kit --yes");
        refusal.refused(&["engine", "submodule", reason]);
    }
}

#[test]
fn an_agent_gets_no_submodule_from_outside_the_allowed_addresses() {
    let sandbox = Sandbox::new();
    with_submodule(&sandbox, "../engine");
    // All of GitHub is allowed by default.
    let rewrites = sandbox.read("~/.gitconfig");
    sandbox.write(
        "~/.gitconfig",
        rewrites.replace("github.com", "host.invalid"),
    );
    let url = "https://host.invalid/acme/kit";
    let config = format!("[manage]\nallowed_urls = [\"{url}\"]");
    sandbox.write("~/.config/kitroute/config.toml", config);
    Client::stdio(&sandbox).refused("add_skill", json!({"url": url}), "missing-content");
    assert!(!sandbox.path(".claude/skills/tea").exists());
}
