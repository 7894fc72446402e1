//! `wiki edit`, `export`, `index`, `import` and `graph`, and `--save`.

use serde_json::json;

use crate::remote::{Publisher, ok, web};
use crate::sandbox::{Sandbox, each, files, run, skill_text};

const OWN: &str = "~/.config/kitroute/wiki";

fn first_hit(sandbox: &Sandbox, words: &str) -> String {
    sandbox.json(&format!("search {words}"))["results"][0]["id"]
        .as_str()
        .unwrap_or("")
        .to_owned()
}

#[test]
fn edit_opens_the_right_layer_with_inherited_values_and_lints_what_is_saved() {
    let sandbox = Sandbox::demo();
    let edit = |args: &[&str], script: &str| {
        run(sandbox
            .command(&[&["wiki", "edit"], args].concat())
            .env("EDITOR", format!("sh -c '{script}'")))
    };
    let page = format!("{OWN}/entities/skills/fastapi.md");
    assert!(
        edit(&["skill/fastapi"], "cat \"$0\"")
            .out
            .contains("# requires: [fastapi]\n")
    );
    assert!(!sandbox.path(&page).exists());
    let setting = |value: &str| {
        format!(
            "sed \"s/^#* *never_load.*/never_load: {value}/\" \"$0\" > \"$0~\" && mv \"$0~\" \"$0\""
        )
    };
    let faulty = edit(&["skill/fastapi"], &setting("maybe"));
    assert!(
        faulty.code == 1
            && faulty.out.contains("true or false")
            && sandbox.read(&page).contains("maybe")
    );
    assert_eq!(edit(&["skill/fastapi"], &setting("true")).code, 0);
    assert!(sandbox.verdict("skill/fastapi").1.contains("never_load"));

    edit(&["react-components"], &setting("true"));
    edit(&["pytest-fixtures", "--layer", "user"], &setting("true"));
    assert!(
        sandbox
            .path(&format!("{OWN}/entities/skills/pytest-fixtures.md"))
            .exists()
    );
    assert!(
        sandbox
            .read(".kitroute/wiki/log.md")
            .ends_with("## [2026-12-25] edit | skill/react-components\n")
    );
}

#[test]
fn an_export_is_merged_has_the_installed_helpers_and_no_dead_link() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brews [[nothing]].");
    sandbox.write(
        &format!("{OWN}/entities/skills/fastapi.md"),
        "---\ntags: [mine] # kept\nx-owner: me\n---\nSee [[skill/tea]], [[Gone|this]] and [[Brewing]].\n",
    );
    sandbox
        .write(&format!("{OWN}/concepts/Brewing.md"), "Hot water.\n")
        .page("skills/fastapi", "source_url: https://host.invalid/x");
    sandbox.json("wiki export ../vault");
    let page = sandbox.read("../vault/entities/skills/fastapi.md");
    for part in [
        "tags: [mine] # kept\n",
        "x-owner: me\n",
        "github.com/fastapi/fastapi\n",
        "See [[skills/tea]], this and [[concepts/brewing]].\n",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(
        sandbox
            .read("../vault/entities/skills/tea.md")
            .contains("status: installed")
    );
    sandbox
        .run("wiki export ../vault")
        .refused(&["not an empty folder"]);

    // Obsidian resolves a link by the end of a path.
    let vault = files(&sandbox.path("../vault"));
    let names: Vec<_> = vault
        .iter()
        .map(|(path, _)| path.to_str().unwrap())
        .collect();
    for (_, bytes) in vault
        .iter()
        .filter(|(path, _)| !path.ends_with("SCHEMA.md"))
    {
        let body = std::str::from_utf8(bytes)
            .unwrap()
            .rsplit("\n---\n")
            .next()
            .unwrap();
        let mut links = body
            .split("[[")
            .skip(1)
            .map(|rest| format!("/{}.md", rest.split([']', '|']).next().unwrap()));
        assert_eq!(
            links.find(|link| !names.iter().any(|name| name.ends_with(link))),
            None
        );
    }
    let fork = Sandbox::new();
    assert_eq!(
        fork.json(&format!(
            "wiki lint --wiki {}",
            sandbox.path("../vault").display()
        ))["errors"],
        json!([])
    );
}

#[test]
fn saved_scans_and_searches_are_filed_and_the_index_keeps_its_prose() {
    let sandbox = Sandbox::demo();
    sandbox.json("scan --save");
    sandbox.json("search fastapi endpoint --save");
    let scan = &files(&sandbox.path(".kitroute/wiki/raw/scans"))[0].1;
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(scan).unwrap()["technologies"],
        sandbox.json("scan")["technologies"]
    );
    let query = sandbox.read(".kitroute/wiki/queries/2026-12-25-fastapi-endpoint.md");
    assert!(
        query.contains("- `skill/fastapi-endpoints` (") && query.contains("- [[skills/fastapi]] ("),
        "{query}"
    );

    sandbox
        .write(".kitroute/wiki/index.md", "# Ours\nRead this first.\n")
        .json("wiki index");
    sandbox.write(
        ".kitroute/wiki/index.md",
        sandbox.read(".kitroute/wiki/index.md") + "And this last.\n",
    );
    sandbox
        .write(
            ".kitroute/wiki/comparisons/orms.md",
            "[[skills/sqlalchemy]]\n",
        )
        .json("wiki index");
    let index = sandbox.read(".kitroute/wiki/index.md");
    assert!(
        index.starts_with("# Ours\nRead this first.\n")
            && index.ends_with("And this last.\n")
            && index.matches("- [[").count() == 2,
        "{index}"
    );
    assert_eq!(sandbox.json("wiki lint")["warnings"], json!([]));
    assert!(
        sandbox
            .run("wiki graph orms")
            .out
            .contains("n0 -->|goes with| n1")
    );
}

#[test]
fn a_collection_is_deduplicated_vetted_found_installed_refreshed_and_dropped() {
    let sandbox = Sandbox::new();
    let publisher = Publisher::new(&sandbox, "kit");
    let oolong = skill_text("oolong", "Brews oolong leaves.");
    Publisher::new(&sandbox, "far").commit(&[(
        "skills/matcha/SKILL.md",
        &skill_text("matcha", "Whisks matcha powder."),
    )]);
    let plugins = json!({"plugins": [{"name": "far", "source": {"source": "github", "repo": "acme/far"}}, {"name": "near", "source": {"source": "url", "url": "~/forge/acme/far"}}]});
    publisher.commit(&[
        ("plugins/a/skills/drinks/oolong/SKILL.md", &oolong),
        ("more/deep/er/still/oolong/SKILL.md", &oolong),
        (
            "docs/fr/oolong/SKILL.md",
            &skill_text("oolong", "Infuse le oolong."),
        ),
        ("tests/fixtures/x/SKILL.md", &skill_text("x", "A fixture.")),
        (
            "skills/fastapi/SKILL.md",
            &skill_text("fastapi", "Another publisher's FastAPI notes."),
        ),
        (
            "skills/litestar/SKILL.md",
            &skill_text("litestar", "Litestar guide."),
        ),
        (
            "skills/sly/SKILL.md",
            &skill_text("sly", "Hides\u{202e} text."),
        ),
        (
            "plugins/a/agents/taster.md",
            &skill_text("taster", "Tastes infusions."),
        ),
        (
            "plugins/a/.mcp.json",
            r#"{"kettle": {"command": "npx", "args": ["kettle-mcp"], "env": {"KEY": "VALUE"}}}"#,
        ),
        (".claude-plugin/marketplace.json", &plugins.to_string()),
    ]);
    assert_eq!(
        sandbox.json("wiki import acme/kit --dry-run")["done"],
        false
    );
    assert!(!sandbox.path(OWN).exists());
    let report = sandbox.json("wiki import acme/kit");
    assert_eq!(
        (
            &report["imported"],
            &report["duplicates"],
            &report["layout"]
        ),
        (&json!(6), &json!(1), &json!("marketplace")),
        "{report}"
    );
    assert_eq!(
        report["skipped"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["docs/fr/oolong", "plugin near", "skills/sly"]
    );
    let hits = ["oolong", "whisk matcha", "taste infusions", "kettle"]
        .map(|words| first_hit(&sandbox, words));
    assert_eq!(
        hits,
        [
            "skill/oolong",
            "skill/matcha",
            "agent/taster",
            "mcp-server/kettle"
        ]
    );
    assert_eq!(
        sandbox.json("show skill/fastapi-acme-kit")["name"],
        "fastapi"
    );
    assert!(
        !sandbox
            .read(&format!("{OWN}/raw/external-catalogs/acme-kit.ndjson"))
            .contains("VALUE")
    );

    sandbox
        .write("requirements.txt", "litestar\n")
        .write("app.py", "");
    assert!(each(&sandbox.manifest()["suggestions"], "id").contains(&"skill/litestar"));
    sandbox.json("add skill/litestar --yes");
    assert_eq!(each(&sandbox.manifest()["load"], "id"), ["skill/litestar"]);
    sandbox.own_page("skills/oolong", "never_load: true");
    assert_eq!(
        (
            first_hit(&sandbox, "oolong"),
            sandbox.json("wiki lint")["warnings"].clone()
        ),
        (String::new(), json!([]))
    );

    let page = format!("{OWN}/external-catalogs/acme-kit.md");
    sandbox.write(
        &page,
        sandbox.read(&page).replace("type:", "# why: tea\ntype:") + "My notes.\n",
    );
    let commit = publisher.commit(&[("skills/chai/SKILL.md", &skill_text("chai", "Spices chai."))]);
    assert_eq!(
        sandbox.json("wiki import --refresh acme-kit")["imported"],
        7
    );
    assert!(
        ["# why: tea\ntype:", "My notes.", &commit]
            .iter()
            .all(|part| sandbox.read(&page).contains(part))
    );
    assert_eq!(
        sandbox.json("wiki import acme/kit --name again")["imported"],
        0
    );
    sandbox
        .run("wiki import acme/far --name acme-kit")
        .refused(&["another import"]);
    std::fs::remove_dir_all(sandbox.path("~/forge/acme/far")).unwrap();
    sandbox
        .run("wiki import --refresh acme-kit")
        .refused(&["acme/far", "would be lost"]);
    sandbox.json("wiki index");
    sandbox
        .run("wiki import --drop acme-kit")
        .refused(&["--yes"]);
    sandbox.json("wiki import --drop acme-kit --yes");
    assert_eq!(sandbox.json("wiki lint")["errors"], json!([]));
    sandbox
        .run("show skill/chai")
        .refused(&["nothing is named"]);
}

#[test]
fn the_registry_is_read_page_by_page_and_a_bad_page_leaves_the_earlier_import() {
    let server = |name: &str, status: &str| {
        let package = json!({"registryType": "npm", "identifier": name, "version": "1.0.0", "environmentVariables": [{"name": "KEY", "isSecret": true}]});
        let meta = json!({"io.modelcontextprotocol.registry/official": {"status": status}});
        json!({"server": {"name": format!("io.acme/{name}"), "description": format!("Talks to a {name}."), "packages": [package]}, "_meta": meta})
    };
    let page = |servers: &[serde_json::Value], next: Option<&str>| json!({"servers": servers, "metadata": {"nextCursor": next}});
    let mode = std::sync::Arc::new(std::sync::Mutex::new(""));
    let (sandbox, shared) = (Sandbox::new(), mode.clone());
    let site = web(
        move |path| match (*shared.lock().unwrap(), path.contains("cursor=a%2Fb")) {
            ("repeats", _) | (_, false) => ok(page(
                &[server("samovar", "active"), server("urn", "deleted")],
                Some("a/b"),
            )),
            ("empty", true) => ok(page(&[], Some("c"))),
            (_, true) => ok(page(&[server("teapot", "active")], None)),
        },
    );
    assert_eq!(
        sandbox.json(&format!("wiki import {site}/v0.1/servers"))["imported"],
        2
    );
    for fault in ["repeats", "empty"] {
        *mode.lock().unwrap() = fault;
        sandbox
            .run("wiki import --refresh mcp-registry")
            .refused(&["page 2", fault]);
    }
    assert_eq!(
        sandbox.json("add mcp-server/teapot --yes")["launch"],
        "npx -y teapot@1.0.0"
    );
    assert!(sandbox.read(".mcp.json").contains("\"KEY\": \"${KEY}\""));
    sandbox
        .write(
            "~/saved.json",
            page(&[server("cezve", "active")], Some("ignored")).to_string(),
        )
        .json("wiki import ~/saved.json");
    assert_eq!(first_hit(&sandbox, "cezve"), "mcp-server/cezve");
    sandbox
        .write("~/other.json", "[]")
        .run("wiki import ~/other.json")
        .refused(&["other.json", "not a registry's reply"]);
}

#[test]
fn a_ctx_wiki_brings_its_pages_links_and_overrides() {
    let sandbox = Sandbox::new();
    sandbox.write("~/lib/oolong/SKILL.md", skill_text("oolong", "Brews."));
    let original = sandbox.path("~/lib/oolong/SKILL.md");
    let batch = format!(
        "---\ntitle: oolong\nstatus: installed\ntags:\n  - tea\noriginal_path: {}\nuse_count: 0\n---\n# oolong\n\n## Description\nBrews oolong leaves.\n\n[[entities/mcp-servers/k/kettle]]\n",
        original.display()
    );
    sandbox
        .write("~/ctx/entities/skills/oolong.md", batch)
        .write(
            "~/ctx/entities/skills/rooibos.md",
            "---\nnever_load: yes\n---\nRed.\n",
        );
    sandbox.write(
        "~/ctx/entities/mcp-servers/k/kettle.md",
        "---\nname: kettle\ndescription: Boils.\ngithub_url: https://host.invalid/k\nstars: 3\n---\n",
    );
    assert_eq!(sandbox.json("wiki import ~/ctx")["imported"], 3);
    let shown = sandbox.json("show oolong");
    assert_eq!(
        (&shown["description"], &shown["installed"]),
        (&json!("Brews oolong leaves."), &json!(false))
    );
    assert!(sandbox.verdict("rooibos").1.contains("never_load"));
    assert_eq!(
        sandbox.json("wiki graph oolong")["edges"],
        json!([{"source": "skill/oolong", "target": "mcp-server/kettle", "kind": "goes with"}])
    );
    assert_eq!(sandbox.json("show kettle").get("install_command"), None);
    assert_eq!(sandbox.json("add oolong --yes")["done"], true);

    // Someone else's wiki cannot point at this machine's files.
    Publisher::new(&sandbox, "wiki").commit(&[(
        "entities/skills/nice.md",
        &format!(
            "---\ndescription: Nice.\nsource_url: {}\n---\n",
            original.display()
        ),
    )]);
    sandbox.json("wiki import acme/wiki");
    sandbox.run("add skill/nice --yes").refused(&["no source"]);
}

#[test]
fn a_graph_names_each_edges_kind_in_every_format() {
    let sandbox = Sandbox::demo();
    let graph = sandbox.json("wiki graph skill/fastapi");
    assert!(
        ["requires", "goes with", "alternative"]
            .iter()
            .all(|kind| each(&graph["edges"], "kind").contains(kind))
    );
    assert!(
        sandbox
            .run("wiki graph skill/fastapi --format dot")
            .out
            .contains("n0 -> n1 [label=\"requires\"];")
    );
    assert!(
        sandbox
            .run("wiki graph skill/fastapi --format html")
            .out
            .contains(">alternative</text>")
    );
    assert!(
        sandbox
            .run("wiki graph --format json")
            .out
            .contains("\"kind\": \"loads\"")
    );
    sandbox.config("[technologies.odd]\nname = 'a\"]; <b>'\nfiles = ['compose.yaml']");
    assert!(
        sandbox
            .run("wiki graph odd --format dot")
            .out
            .contains(r#"[label="a\"]; <b>","#)
    );
    assert!(
        sandbox
            .run("wiki graph odd")
            .out
            .contains("a#34;#93;#59; #60;b#62;")
    );
    sandbox
        .run("wiki graph nothing-at-all")
        .refused(&["nothing is named"]);
}

#[test]
fn an_import_whose_page_cannot_be_read_is_not_called_unknown() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/.config/kitroute/wiki/external-catalogs/acme.md/file", "")
        .run("wiki import --refresh acme")
        .refused(&["acme.md: not read"]);
}

#[test]
fn a_log_that_cannot_be_written_gets_a_warning_and_undoes_nothing() {
    let sandbox = Sandbox::demo();
    sandbox.write(".kitroute/wiki/log.md/in-the-way", "");
    let run = sandbox.run("scan --save");
    assert_eq!(run.code, 0);
    assert!(run.err.contains("but not logged"), "{}", run.err);
    assert!(sandbox.path(".kitroute/wiki/raw/scans").is_dir());
}
