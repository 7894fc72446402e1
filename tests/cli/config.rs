//! Settings: their layers, their errors, and that each has its effect.

use crate::sandbox::{Sandbox, each, files, run, skill_text};

#[test]
fn a_variable_beats_the_repository_which_beats_the_user() {
    let sandbox = Sandbox::demo();
    let loaded = |manifest: serde_json::Value| each(&manifest["load"], "id").len();
    assert_eq!(
        loaded(
            sandbox
                .write("~/.config/kitroute/config.toml", "[load]\nmax = 0")
                .manifest()
        ),
        0
    );
    assert_eq!(loaded(sandbox.config("[load]\nmax = 1").manifest()), 1);
    assert_eq!(
        loaded(
            run(sandbox
                .command(&["scan", "--recommend", "--json"])
                .env("KITROUTE_LOAD_MAX", "2"))
            .json()
        ),
        2
    );
}

#[test]
fn a_mistake_is_refused_with_its_line_and_its_fix() {
    let cases: [(&str, &[&str]); 9] = [
        (
            "[load]\nmax_skils = 1",
            &["config.toml:2", "did you mean `load.max_skills`?"],
        ),
        (
            "confidence_floor = 0.5",
            &["config.toml:1", "did you mean `scan.confidence_floor`?"],
        ),
        (
            "[scan]\nconfidence_floor = 70",
            &["config.toml:2", "a number from 0 to 1"],
        ),
        (
            "[scan]\ndeny = ['reakt']",
            &["config.toml:2", "did you mean `react`?"],
        ),
        ("[scan.roles]\na = 'sample'", &["config.toml:2", "example"]),
        (
            "[technologies.a]\nfile = ['a']",
            &["config.toml:2", "did you mean `files`?"],
        ),
        (
            "[technologies.a]\npackages.pip = ['a']",
            &["config.toml:1", "packages.pip"],
        ),
        ("[load\n", &["config.toml:1", "not valid TOML"]),
        ("schema = 2", &["upgrade kitroute"]),
    ];
    for (config, parts) in cases {
        Sandbox::new().config(config).run("scan").refused(parts);
    }
    run(Sandbox::new()
        .command(&["scan"])
        .env("KITROUTE_LOAD_MAX", "many"))
    .refused(&["KITROUTE_LOAD_MAX", "whole number"]);
}

#[test]
fn each_gate_and_cap_withholds_and_names_its_key() {
    let cases = [
        ("load.min_score = 0.9", "skill/fastapi-endpoints"),
        ("load.max = 0", "skill/fastapi-endpoints"),
        ("load.max_skills = 0", "skill/fastapi-endpoints"),
        ("load.max_agents = 0", "agent/react-reviewer"),
        ("load.max_servers = 0", "mcp-server/postgres"),
        ("load.max_per_technology = 0", "skill/fastapi-endpoints"),
        ("load.max_tokens = 10", "skill/fastapi-endpoints"),
        ("suggestions.min_score = 1.0", "skill/fastapi"),
        ("suggestions.min_quality = 1.0", "skill/fastapi"),
        ("suggestions.max = 0", "skill/fastapi"),
        ("suggestions.max_per_technology = 0", "skill/fastapi"),
    ];
    let sandbox = Sandbox::demo();
    sandbox.write(
        ".claude/agents/react-reviewer.md",
        skill_text("react-reviewer", "Reviews."),
    );
    sandbox.write(
        ".mcp.json",
        r#"{"mcpServers": {"postgres": {"command": "own"}}}"#,
    );
    for (setting, id) in cases {
        assert_ne!(sandbox.config("").verdict(id).0, "withheld", "{id}");
        let (verdict, reason) = sandbox.config(setting).verdict(id);
        assert_eq!(verdict, "withheld", "{setting}");
        assert!(
            reason.ends_with(&format!("({})", setting.split(' ').next().unwrap())),
            "{reason}"
        );
    }
    assert_eq!(
        each(
            &sandbox.config("withheld.max = 1").manifest()["withheld"],
            "id"
        )
        .len(),
        1
    );
}

#[test]
fn each_weight_scales_its_signal() {
    let sandbox = Sandbox::demo();
    let shared = "category: framework/web\nsource_url: https://host.invalid/ours";
    sandbox.skill(
        "react-forms",
        "Builds React forms with typed props and local state. Use when adding to the user interface.",
    );
    sandbox.page("skills/react-forms", shared);
    let page = format!(
        "---\n{shared}\ntags: [vite]\nusage_score: 1\nflags: [declares-hooks]\n---\n[[react-forms]]\n"
    );
    sandbox.write(".kitroute/wiki/entities/skills/react-components.md", page);
    let all = "stack tags category type usage quality security links similarity subcategory source";
    let signals_without = |left_out: &str| {
        let weights = all.split(' ').map(|weight| {
            let value = if weight == left_out { 0.0 } else { 0.05 };
            format!("weights.{weight} = {value:?}\n")
        });
        sandbox.config(&weights.collect::<String>());
        let report = sandbox.json("why react-components");
        each(&report["helpers"][0]["signals"], "signal").join(" ")
    };
    assert_eq!(signals_without(""), all);
    for weight in all.split(' ') {
        let rest: Vec<&str> = all.split(' ').filter(|other| *other != weight).collect();
        assert_eq!(signals_without(weight), rest.join(" "));
    }
}

#[test]
fn configured_folders_are_read_but_a_repository_cannot_name_one_outside_itself() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/kit/a/SKILL.md", skill_text("a", "A."))
        .write("~/crew/b.md", skill_text("b", "B."));
    sandbox.write(
        "~/notes/entities/skills/a.md",
        "---\nnever_load: true\n---\n",
    );
    let folders =
        "skills_dirs = ['~/kit']\nagents_dirs = ['../home/crew']\nwiki_dirs = ['~/notes']";
    let listing = sandbox.config(folders).json("list");
    assert_eq!(each(&listing["results"], "id"), [""; 0]);
    assert_eq!(
        each(&listing["warnings"], "code"),
        ["outside-repository"; 3]
    );

    sandbox.config("").write(
        "~/.config/kitroute/config.toml",
        folders.replace("../home", "../.."),
    );
    assert_eq!(
        each(&sandbox.json("list")["results"], "id"),
        ["agent/b", "skill/a"]
    );
    assert_eq!(sandbox.verdict("a").0, "unload");
}

#[test]
fn without_persistence_nothing_is_written_and_no_layer_turns_it_back_on() {
    let sandbox = Sandbox::demo();
    sandbox
        .write("~/.config/kitroute/config.toml", "persistence = false")
        .config("persistence = true");
    assert_eq!(each(&sandbox.manifest()["load"], "id").len(), 3);
    assert_eq!(files(&sandbox.home).len(), 1);
}

#[test]
fn it_works_with_no_home_folder() {
    let manifest = run(Sandbox::demo()
        .command(&["scan", "--recommend", "--json"])
        .env_remove("HOME"))
    .json();
    assert_eq!(each(&manifest["load"], "id").len(), 3);
}
