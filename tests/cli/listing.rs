//! What `apply` makes of a host's listing: room for the loaded skills, and lazy mode.

use serde_json::{Value, json};

use crate::apply::{LOCAL, settings, user};
use crate::sandbox::{Sandbox, each, skill_text};

/// A Flask project whose user has so many skills, all listed before `flask-patterns`, that Claude
/// Code has no room left for its description.
pub fn crowded() -> Sandbox {
    let sandbox = user("~/.claude");
    let description = format!("Writes Flask routes. {}", "It is thorough. ".repeat(40));
    sandbox.skill("flask-patterns", &description);
    for number in 0..60 {
        let description = format!("Does chore {number}. {}", "It takes care. ".repeat(35));
        sandbox.skill(&format!("chore-{number:02}"), &description);
    }
    sandbox
}

fn overrides(sandbox: &Sandbox) -> Value {
    settings(sandbox, LOCAL)["skillOverrides"].clone()
}

fn count(sandbox: &Sandbox) -> usize {
    overrides(sandbox).as_object().unwrap().len()
}

fn described(plan: &Value) -> [u64; 2] {
    ["listed_before", "listed_after"]
        .map(|when| plan["costs"][0][when]["loaded_described"].as_u64().unwrap())
}

fn skill_with(sandbox: &Sandbox, name: &str, keys: &str, body: &str) {
    sandbox.write(
        &format!("~/.claude/skills/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: Does a chore.\n{keys}\n---\n{body}\n"),
    );
}

#[test]
fn an_overflowing_listing_gets_room_and_no_more_than_it_needs() {
    let sandbox = crowded();
    let screen = sandbox.run("apply --dry-run").out;
    assert!(
        screen.contains("1 of 1 loaded skill described, was 0"),
        "{screen}"
    );
    assert_eq!(described(&sandbox.json("apply --yes")), [0, 1]);

    let overrides = overrides(&sandbox);
    assert!((15..30).contains(&count(&sandbox)), "{overrides}");
    assert!(
        overrides
            .as_object()
            .unwrap()
            .values()
            .all(|level| level == "name-only")
    );
    assert!(overrides["flask-patterns"].is_null());
    assert_eq!(sandbox.json("apply --yes")["changes"], json!([]));
}

#[test]
fn skills_that_are_used_pinned_or_set_by_the_user_keep_their_descriptions() {
    let sandbox = crowded();
    let usage = json!({"chore-10": {"usageCount": 1, "lastUsedAt": 1_798_000_000_000_u64}});
    sandbox
        .write("~/.claude.json", json!({"skillUsage": usage}).to_string())
        .write(
            "~/.claude/settings.json",
            r#"{"skillOverrides": {"chore-12": "on"}}"#,
        )
        .own_page("skills/chore-11", "always_load: true")
        .json("apply --yes");
    let overrides = overrides(&sandbox);
    for kept in ["chore-10", "chore-11", "chore-12"] {
        assert!(overrides[kept].is_null(), "{kept}");
    }
    assert_eq!(overrides["chore-13"], "name-only");
}

#[test]
fn the_budget_is_the_one_that_the_users_settings_give() {
    let sandbox = crowded();
    sandbox.json("apply --yes");
    let usual = count(&sandbox);
    let with = |settings: Value| {
        sandbox.write("~/.claude/settings.json", settings.to_string());
        sandbox.json("apply --yes");
        count(&sandbox)
    };
    assert_eq!(with(json!({"skillListingBudgetFraction": 0.02})), 1);
    assert!(with(json!({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "20000"}})) > usual);
    let older = json!({"model": "claude-sonnet-4-5", "skillListingBudgetFraction": 0.02});
    assert!(with(older) > usual);
}

#[test]
fn a_listing_that_names_alone_fill_gets_advice_and_no_useless_switch() {
    let sandbox = crowded();
    let budget = json!({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6600"}});
    sandbox.write("~/.claude/settings.json", budget.to_string());
    let notes = sandbox.json("apply --yes")["notes"].to_string();
    assert!(notes.contains("--lazy") && notes.contains("skillListingBudgetFraction"));
    assert_eq!(count(&sandbox), 1);
}

#[test]
fn a_plugin_that_takes_much_of_the_budget_is_named_and_can_be_picked() {
    let sandbox = crowded();
    let folder = "~/.claude/plugins/cache/shop/garden/1";
    let installed =
        json!({"garden@shop": [{"scope": "user", "installPath": sandbox.path(folder)}]});
    sandbox.write(
        "~/.claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": installed}).to_string(),
    );
    for name in ["weeding", "pruning", "sowing"] {
        let text = crate::sandbox::skill_text(name, &"Tends the garden. ".repeat(50));
        sandbox.write(&format!("{folder}/skills/{name}/SKILL.md"), text);
    }
    let plan = sandbox.json("apply --yes");
    assert_eq!(plan["costly_plugins"][0][0], "plugin/garden");
    assert!(
        plan["notes"]
            .to_string()
            .contains("plugin/garden takes 11%"),
        "{plan}"
    );
    assert!(settings(&sandbox, LOCAL)["enabledPlugins"].is_null());

    sandbox.json("apply --yes --pick plugin/garden");
    assert_eq!(
        settings(&sandbox, LOCAL)["enabledPlugins"]["garden@shop"],
        false
    );
}

#[test]
fn pins_do_not_take_the_stacks_places() {
    let sandbox = user("~/.claude");
    sandbox
        .config("load.max = 1\nload.max_skills = 1")
        .own_page("skills/notes", "always_load: true");
    let manifest = sandbox.manifest();
    let mut loaded = each(&manifest["load"], "name");
    loaded.sort();
    assert_eq!(loaded, ["flask-patterns", "notes"]);
}

#[test]
fn doctor_fails_until_the_loaded_skills_are_described() {
    let sandbox = crowded();
    let fixes = || sandbox.run("doctor --json").out;
    assert!(fixes().contains("describes 0 of 1 loaded skill"));
    sandbox.json("apply --yes");
    assert!(!fixes().contains("overflows"));
}

#[test]
fn lazy_keeps_listed_what_only_the_host_can_start() {
    let sandbox = user("~/.claude");
    skill_with(&sandbox, "arguments", "", "Fix $ARGUMENTS.");
    skill_with(&sandbox, "command", "", "The diff: !`git diff`");
    skill_with(&sandbox, "tools", "allowed-tools: Bash(ls)", "List.");
    skill_with(&sandbox, "forked", "context: fork", "Look.");
    skill_with(&sandbox, "preloaded", "", "Know.");
    let agent = "---\nname: clerk\ndescription: Files papers.\nskills: [preloaded]\n---\nFile.\n";
    sandbox.write("~/.claude/agents/clerk.md", agent);
    sandbox.json("init --yes");
    sandbox.json("apply --lazy --yes");

    let overrides = overrides(&sandbox);
    for name in ["arguments", "command", "tools", "forked", "preloaded"] {
        assert_eq!(overrides[name], "name-only", "{name}");
    }
    assert_eq!(overrides["notes"], "user-invocable-only");
}

#[test]
fn lazy_lasts_until_it_is_switched_off_and_says_when_it_saves_little() {
    let sandbox = user("~/.claude");
    sandbox.json("init --yes");
    let plan = sandbox.json("apply --lazy --yes");
    assert!(plan["notes"].to_string().contains("saves only"));
    assert_eq!(sandbox.json("apply --yes")["changes"], json!([]));
    sandbox.json("apply --no-lazy --yes");
    sandbox.json("apply --yes");
    assert_eq!(overrides(&sandbox), json!({"django-patterns": "name-only"}));

    let sandbox = crowded();
    sandbox.json("init --yes");
    let plan = sandbox.json("apply --lazy --yes");
    assert!(!plan["notes"].to_string().contains("saves only"));
}

#[test]
fn lazy_is_refused_and_given_up_once_the_server_cannot_be_called() {
    let sandbox = user("~/.claude");
    sandbox.json("init --yes");
    sandbox.json("apply --lazy --yes");
    let denial = json!({"permissions": {"deny": ["mcp__kitroute"]}});
    sandbox.write("~/.claude/settings.json", denial.to_string());

    sandbox
        .run("apply --lazy --yes")
        .refused(&["settings.json"]);
    let plan = sandbox.json("apply --yes");
    assert!(plan["notes"].to_string().contains("Not lazy in claude"));
    assert!(overrides(&sandbox)["notes"].is_null());
}

#[test]
fn lazy_passes_over_a_host_that_ignores_served_text() {
    let sandbox = user("~/.claude");
    sandbox.write("~/.gemini/settings.json", "{}");
    sandbox.json("init --yes");
    sandbox
        .run("apply --lazy --yes --host gemini")
        .refused(&["Gemini CLI", "without --lazy"]);
    let plan = sandbox.json("apply --lazy --yes");
    assert!(plan["notes"].to_string().contains("Not lazy in gemini"));
    assert_eq!(overrides(&sandbox)["notes"], "user-invocable-only");
}

#[test]
fn a_long_plan_fits_a_screen_unless_all_is_asked_for() {
    let sandbox = crowded();
    let stacks = "Rails Laravel Angular Flutter Terraform Kotlin Swift Svelte Kubernetes Rust Vue \
                  Elixir Haskell Scala Ansible";
    for stack in stacks.split(' ') {
        for subject in ["basics", "testing"] {
            let name = format!("{}-{subject}", stack.to_lowercase());
            sandbox.skill(&name, &format!("Writes {stack} code."));
        }
    }
    let screen = sandbox.run("apply --dry-run").out;
    assert!(screen.lines().count() <= 24, "{screen}");
    assert!(
        screen.lines().all(|line| line.chars().count() <= 80),
        "{screen}"
    );
    assert!(screen.contains("Makes room") && screen.contains("other reasons"));

    let whole = sandbox.run("apply --dry-run --all").out;
    assert!(whole.contains("skill/rails-basics") && whole.contains("skill/vue-testing"));
}

#[test]
fn a_spell_of_lazy_mode_in_codex_picks_none_of_the_projects_skills() {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "flask\n").write(
        ".agents/skills/django-patterns/SKILL.md",
        skill_text("django-patterns", "Writes Django views."),
    );
    sandbox.json("init --yes --host codex");
    sandbox.json("apply --lazy --yes --host codex");
    let plan = sandbox.json("apply --no-lazy --yes --host codex");
    assert_eq!(plan["optional"][0][0], "skill/django-patterns");
    assert!(!plan["changes"].to_string().contains("off in a profile"));
}

#[test]
fn the_audit_reports_the_budget_that_the_users_settings_give() {
    let sandbox = user("~/.claude");
    let budget = || sandbox.json("audit")["cost"]["hosts"][0]["budget"].clone();
    assert_eq!(budget(), 23_550);
    sandbox.write(
        "~/.claude/settings.json",
        r#"{"skillListingBudgetFraction": 0.02}"#,
    );
    assert_eq!(budget(), 53_550);
}
