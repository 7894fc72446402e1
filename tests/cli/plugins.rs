//! Plugins: what each host finds in one, its verdict, and when `apply` disables it.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, run, skill_text};

const LOCAL: &str = ".claude/settings.local.json";
const MANIFEST: &str = "~/kit/.claude-plugin/plugin.json";
const GO_SERVER: &str = r#"{"gopls": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}"#;

/// A FastAPI project, and Claude Code's plugin `kit@shop` in `~/kit` with a skill for each name.
fn with_plugin(skills: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let installs = json!({"kit@shop": [{"scope": "user", "installPath": sandbox.path("~/kit")}]});
    sandbox
        .write("requirements.txt", "fastapi\n")
        .write("~/kit/README.md", "A kit.")
        .write(
            "~/.claude/plugins/installed_plugins.json",
            json!({"plugins": installs}).to_string(),
        );
    for name in skills {
        sandbox.write(
            &format!("~/kit/skills/{name}/SKILL.md"),
            skill_text(name, "Views."),
        );
    }
    sandbox
}

fn add_entry(sandbox: &Sandbox, entry: &Value) {
    sandbox.write(
        "~/.claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json",
        json!({"name": "shop", "plugins": [entry]}).to_string(),
    );
}

#[track_caller]
fn assert_listed(sandbox: &Sandbox, expected: &[&str]) {
    assert_eq!(each(&sandbox.json("list")["results"], "id"), expected);
}

/// Runs `apply` with `flags`, and says whether the plugin is disabled afterwards.
#[track_caller]
fn is_disabled_by(sandbox: &Sandbox, flags: &str) -> bool {
    sandbox.json(format!("apply --yes --host claude {flags}").trim_end());
    sandbox.path(LOCAL).exists() && sandbox.read(LOCAL).contains("\"kit@shop\": false")
}

#[test]
fn a_plugin_is_listed_shown_and_explained() {
    let sandbox = with_plugin(&["django", "fastapi"]);
    sandbox.write(
        MANIFEST,
        r#"{"name": "kit", "description": "Web things.", "hooks": {}}"#,
    );
    let listed = sandbox.json("list --type plugin");
    assert_eq!(each(&listed["results"], "description"), ["Web things."]);
    assert_eq!(
        sandbox.json("show kit")["parts"],
        json!(["skill/kit:django", "skill/kit:fastapi", "hooks"])
    );
    let report = &sandbox.json("why plugin/kit")["helpers"][0];
    assert_eq!(each(&report["parts"], "verdict"), ["unload", "load"]);
    assert_eq!(
        each(&sandbox.manifest()["load"], "id"),
        ["plugin/kit", "skill/kit:fastapi"]
    );
}

#[test]
fn a_name_that_a_plugin_shares_with_its_skill_means_the_skill() {
    let sandbox = with_plugin(&["kit"]);
    assert_eq!(sandbox.json("show kit")["id"], "skill/kit:kit");
    assert_eq!(sandbox.json("show plugin/kit")["type"], "plugin");
}

#[test]
fn a_skill_at_the_root_counts_unless_there_is_a_folder_of_skills() {
    let sandbox = with_plugin(&[]);
    sandbox.write("~/kit/SKILL.md", skill_text("django", "Views."));
    assert_listed(&sandbox, &["plugin/kit", "skill/kit:django"]);
    assert!(is_disabled_by(&sandbox, ""));
    sandbox.write("~/kit/skills/a/SKILL.md", skill_text("a", "A."));
    assert_listed(&sandbox, &["plugin/kit", "skill/kit:a"]);
}

#[test]
fn a_marketplaces_entry_names_skills_and_servers() {
    let sandbox = with_plugin(&["a", "b"]);
    sandbox.write("~/kit/c/SKILL.md", skill_text("c", "C."));
    let mut entry = json!({
        "name": "kit", "source": "./", "strict": false,
        "skills": ["./skills/a", "./c", "../outside"], "mcpServers": {"d": {"command": "d"}},
    });
    sandbox.write("~/outside/SKILL.md", skill_text("outside", "Outside."));
    add_entry(&sandbox, &entry);
    assert_listed(
        &sandbox,
        &[
            "mcp-server/kit:d",
            "plugin/kit",
            "skill/kit:a",
            "skill/kit:c",
        ],
    );

    // A plugin with a folder of its own keeps its usual skills.
    entry["source"] = json!("./kit");
    add_entry(&sandbox, &entry);
    assert_eq!(sandbox.json("show kit:b")["installed"], true);
}

#[test]
fn a_manifests_commands_replace_the_usual_folder() {
    for commands in [
        json!(["./more/b.md"]),
        json!("./more"),
        json!({"b": {"source": "./more/b.md"}}),
    ] {
        let sandbox = with_plugin(&[]);
        sandbox
            .write("~/kit/commands/a.md", "Do a.")
            .write("~/kit/more/b.md", "Do b.")
            .write(
                MANIFEST,
                json!({"name": "kit", "commands": commands}).to_string(),
            );
        assert_listed(&sandbox, &["plugin/kit", "skill/kit:b"]);
    }
}

#[test]
fn a_variable_moves_the_folder_of_plugins() {
    let sandbox = with_plugin(&["a"]);
    std::fs::rename(sandbox.path("~/.claude/plugins"), sandbox.path("~/moved")).unwrap();
    let mut command = sandbox.command(&["list", "--json"]);
    let listing = run(command.env("CLAUDE_CODE_PLUGIN_CACHE_DIR", sandbox.path("~/moved"))).json();
    assert_eq!(
        each(&listing["results"], "id"),
        ["plugin/kit", "skill/kit:a"]
    );
}

#[test]
fn the_projects_switch_beats_the_users_both_ways() {
    for is_on_here in [true, false] {
        let sandbox = with_plugin(&["a"]);
        for (file, is_on) in [
            ("~/.claude/settings.json", !is_on_here),
            (".claude/settings.json", is_on_here),
        ] {
            sandbox.write(
                file,
                json!({"enabledPlugins": {"kit@shop": is_on}}).to_string(),
            );
        }
        if is_on_here {
            assert_listed(&sandbox, &["plugin/kit", "skill/kit:a"]);
        } else {
            assert_listed(&sandbox, &["plugin/kit"]);
            assert_eq!(sandbox.json("show plugin/kit")["off_in"], json!(["claude"]));
        }
    }
}

#[test]
fn a_skills_folder_with_a_manifest_is_a_plugin_and_is_never_linked() {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "fastapi\n");
    for folder in ["~/.claude/skills/notes", "~/.agents/skills/fastapi"] {
        let name = folder.rsplit('/').next().unwrap();
        sandbox
            .write(&format!("{folder}/SKILL.md"), skill_text(name, "Views."))
            .write(&format!("{folder}/.claude-plugin/plugin.json"), "{}")
            .write(&format!("{folder}/.mcp.json"), r#"{"x": {"command": "x"}}"#);
    }
    assert_listed(
        &sandbox,
        &[
            "mcp-server/notes:x",
            "plugin/notes",
            "skill/fastapi",
            "skill/notes",
        ],
    );
    assert!(
        sandbox
            .run("apply --yes --host claude")
            .out
            .contains("is not linked")
    );
    assert!(!sandbox.path(".claude/skills/fastapi").exists());
}

#[test]
fn a_gemini_extension_brings_helpers_until_it_is_disabled() {
    let sandbox = Sandbox::new();
    let manifest = json!({"name": "store", "mcpServers": {"stock": {"command": "stock"}}});
    sandbox
        .write("requirements.txt", "fastapi\n")
        .write(
            "~/.gemini/extensions/store/gemini-extension.json",
            manifest.to_string(),
        )
        .write(
            "~/.gemini/extensions/store/skills/django/SKILL.md",
            skill_text("django", "Views."),
        );
    assert_listed(
        &sandbox,
        &[
            "mcp-server/store:stock",
            "plugin/store",
            "skill/store:django",
        ],
    );
    sandbox.json("apply --yes --host gemini");
    assert!(sandbox.read(".gemini/settings.json").contains("\"django\""));

    let switches = json!({"store": {"overrides": ["!/*"]}});
    sandbox.write(
        "~/.gemini/extensions/extension-enablement.json",
        switches.to_string(),
    );
    assert_listed(&sandbox, &["plugin/store"]);
}

#[test]
fn copilot_has_copied_plugins_and_those_of_a_local_marketplace() {
    let sandbox = Sandbox::new();
    let copy = "~/.copilot/installed-plugins/_direct/one";
    let config = json!({"installedPlugins": [{"name": "one", "cache_path": sandbox.path(copy)}]});
    let source = json!({"source": "directory", "path": sandbox.path("~/shop")});
    let settings = json!({
        "extraKnownMarketplaces": {"shop": {"source": source}}, "enabledPlugins": {"two@shop": true},
    });
    sandbox
        .write("~/.copilot/config.json", config.to_string())
        .write("~/.copilot/settings.json", settings.to_string())
        .write(&format!("{copy}/skills/a/SKILL.md"), skill_text("a", "A."))
        .write("~/shop/two/skills/b/SKILL.md", skill_text("b", "B."))
        .write(
            "~/shop/.claude-plugin/marketplace.json",
            r#"{"plugins": [{"name": "two", "source": "./two"}]}"#,
        );
    assert_listed(
        &sandbox,
        &["plugin/one", "plugin/two", "skill/one:a", "skill/two:b"],
    );
}

#[test]
fn a_plugin_with_a_part_that_is_not_understood_stays_on() {
    for (file, contents) in [
        (MANIFEST, r#"{"name": "kit", "hooks": {"Stop": []}}"#),
        (MANIFEST, r#"{"name": "kit", "outputStyles": "./styles"}"#),
        (MANIFEST, "{ broken"),
        ("~/kit/hooks/hooks.json", "{}"),
        ("~/kit/bin/tool", ""),
        ("~/kit/settings.json", "{}"),
        ("~/kit/.mcp.json", "{ broken"),
        ("~/kit/.lsp.json", r#"{"vague": {"command": "vague"}}"#),
    ] {
        let sandbox = with_plugin(&["django"]);
        assert!(is_disabled_by(&sandbox, ""));
        sandbox.write(file, contents);
        assert!(!is_disabled_by(&sandbox, ""), "{file}: {contents}");
        assert_eq!(sandbox.verdict("plugin/kit").0, "standby", "{file}");
    }
}

#[test]
fn a_language_server_is_judged_by_the_repositorys_files() {
    let sandbox = with_plugin(&[]);
    sandbox.write("~/kit/.lsp.json", GO_SERVER);
    assert!(is_disabled_by(&sandbox, ""));
    sandbox
        .write("go.mod", "module shop\n")
        .write("main.go", "package main\n");
    assert_eq!(sandbox.verdict("plugin/kit").0, "load");
    assert!(!is_disabled_by(&sandbox, ""));

    let sandbox = with_plugin(&[]);
    let servers: Value = serde_json::from_str(GO_SERVER).unwrap();
    add_entry(
        &sandbox,
        &json!({"name": "kit", "strict": false, "lspServers": servers}),
    );
    assert_eq!(sandbox.verdict("plugin/kit").0, "unload");
}

#[test]
fn a_page_overrides_the_verdict_of_the_parts() {
    for (skill, keys, is_disabled, skills_verdict) in [
        ("django", "always_load: true", false, "unload"),
        ("django", "requires: []", false, "standby"),
        ("fastapi", "never_load: true", true, "unload"),
        ("notes", "requires: [django]", true, "unload"),
    ] {
        let sandbox = with_plugin(&[skill]);
        sandbox.own_page("plugins/kit", keys);
        assert_eq!(is_disabled_by(&sandbox, ""), is_disabled, "{keys}");
        assert_eq!(
            sandbox.verdict(&format!("kit:{skill}")).0,
            skills_verdict,
            "{keys}"
        );
        assert_eq!(sandbox.run("wiki lint").code, 0, "{keys}");
    }
}

#[test]
fn a_dismissed_plugin_is_left_alone() {
    let sandbox = with_plugin(&["django"]);
    sandbox.json("dismiss plugin/kit");
    assert!(!is_disabled_by(&sandbox, ""));
}

#[test]
fn a_picked_plugin_stays_disabled_until_it_is_skipped() {
    let sandbox = with_plugin(&["fastapi"]);
    sandbox.write("~/kit/hooks/hooks.json", "{}");
    assert!(is_disabled_by(&sandbox, "--pick plugin/kit"));
    assert!(is_disabled_by(&sandbox, ""));
    assert!(!is_disabled_by(&sandbox, "--skip plugin/kit"));
}
