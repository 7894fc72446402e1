//! Loads settings from files and variables that each case lists.

use std::fmt::Debug;
use std::fs;

use super::{Config, Settings};
use crate::support::disk;
use crate::support::env::Env;
use crate::technology::Technologies;

const USER: &str = "home/.config/kitroute/config.toml";
const REPO: &str = "repo/.kitroute/config.toml";
const STEWARD: &str = "repo/steward.config.json";
const PILOT: &str = "repo/.context-pilot.toml";

/// Each input is a file and its text, or a `KITROUTE_*` variable and its value.
type Inputs<'a> = &'a [(&'a str, &'a str)];

/// Loads `inputs`, and returns the lines that `show` makes of the settings, or those of the error.
/// Paths are relative to the temporary folder that holds `home` and `repo`.
fn load(inputs: Inputs<'_>, show: impl Fn(&Settings) -> Vec<String>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = disk::canonical(folder.path()).unwrap();
    let repo = root.join("repo");
    fs::create_dir(&repo).unwrap();
    let mut vars = vec![("HOME".into(), root.join("home").into_os_string())];
    for &(name, text) in inputs {
        if name.starts_with("KITROUTE_") {
            vars.push((name.into(), text.into()));
        } else {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
    let env = Env::new(repo.clone(), vars);
    let lines = match Settings::load(&env, &repo, Technologies::names_only) {
        Ok(settings) => show(&settings),
        Err(error) => format!("{error:#}").lines().map(str::to_owned).collect(),
    };
    let prefix = format!("{}/", root.display()).replace('\\', "/");
    lines
        .iter()
        .map(|line| line.replace("\\\\", "/").replace('\\', "/"))
        .map(|line| line.replace(&prefix, ""))
        .collect()
}

/// `expected` is the value that `get` picks, and then each finding.
#[track_caller]
fn check<T: Debug>(inputs: Inputs<'_>, get: fn(Config) -> T, expected: &[&str]) {
    let lines = load(inputs, |settings| {
        let mut lines = vec![format!("{:?}", get(settings.config.clone()))];
        lines.extend(settings.findings.iter().map(ToString::to_string));
        lines
    });
    assert_eq!(lines, expected);
}

#[track_caller]
fn check_error(inputs: Inputs<'_>, expected: &[&str]) {
    assert_eq!(load(inputs, |_| Vec::new()), expected);
}

#[test]
fn each_layer_overrides_those_before_it() {
    let layers = [
        (USER, "search.budget = 1"),
        (STEWARD, r#"{"defaultBudget": 8}"#),
        (REPO, "search.budget = 3"),
        ("KITROUTE_SEARCH_BUDGET", "4"),
    ];
    for (count, budget) in ["4000", "1", "2", "3", "4"].into_iter().enumerate() {
        check(&layers[..count], |config| config.search.budget, &[budget]);
    }
}

#[test]
fn a_layer_keeps_the_keys_of_a_table_that_it_does_not_set() {
    check(
        &[(USER, "load.max = 1"), (REPO, "load.max_skills = 2")],
        |config| [config.load.max, config.load.max_skills],
        &["[1, 2]"],
    );
}

#[test]
fn persistence_stays_off_once_any_layer_turns_it_off() {
    let inputs = [
        (USER, "persistence = false"),
        (REPO, "persistence = true"),
        ("KITROUTE_PERSISTENCE", "yes"),
    ];
    check(&inputs, |config| config.persistence, &["false"]);
}

#[test]
fn lists_add_up_and_each_folder_starts_from_its_own_layer() {
    let inputs = [
        (USER, "wiki_dirs = ['a', '~/b']"),
        (REPO, "wiki_dirs = 'c'"),
        ("KITROUTE_WIKI_DIRS", " d , e "),
    ];
    let folders = r#"["home/.config/kitroute/a", "home/b", "repo/c", "repo/d", "repo/e"]"#;
    check(&inputs, |config| config.wiki_dirs, &[folders]);
}

#[test]
fn a_repository_cannot_set_a_protected_key() {
    let cases = [
        ("apply.automatic", "true"),
        ("embeddings.model", "'other'"),
        ("feedback.edit_skills", "'tracked'"),
        ("manage.allowed_urls", "['host.invalid']"),
        ("network.max_bytes", "1"),
        ("network.timeout_seconds", "1"),
    ];
    let defaults = load(&[], |settings| vec![format!("{:?}", settings.config)]);
    for (key, value) in cases {
        let text = format!("{key} = {value}");
        let finding = format!("{REPO}:1: `{key}` is ignored here; set it in your own config");
        check(&[(REPO, &text)], |config| config, &[&defaults[0], &finding]);

        let users = load(&[(USER, &text)], |settings| {
            assert_eq!(settings.findings, []);
            vec![format!("{:?}", settings.config)]
        });
        assert!(users[0].starts_with("Config") && users != defaults, "{key}");
    }
}

#[test]
fn only_the_users_file_turns_automatic_apply_on_but_any_layer_turns_it_off() {
    let get = |config: Config| config.apply.automatic;
    let on = (USER, "apply.automatic = true");
    check(&[on], get, &["true"]);
    check(&[on, (REPO, "apply.automatic = false")], get, &["false"]);
    check(&[on, ("KITROUTE_APPLY_AUTOMATIC", "0")], get, &["false"]);
    let finding =
        "KITROUTE_APPLY_AUTOMATIC: `apply.automatic` is ignored here; set it in your own config";
    let inputs = [("KITROUTE_APPLY_AUTOMATIC", "1")];
    check(&inputs, get, &["false", finding]);
}

#[test]
fn a_repository_cannot_name_a_folder_outside_itself() {
    for folder in ["../other", "~/skills", "a/../b"] {
        let text = format!("read_dirs = ['docs', '{folder}']");
        let finding = format!(
            "{REPO}:1: `{folder}` is outside the repository and is ignored; \
             name it in your own config"
        );
        let expected = [r#"["repo/docs"]"#, &finding];
        check(&[(REPO, &text)], |config| config.read_dirs, &expected);
    }
}

#[test]
fn a_variable_is_read_as_the_type_of_its_key() {
    let inputs = [
        ("KITROUTE_LOAD_MIN_SCORE", " 0.5 "),
        ("KITROUTE_WINDOW_MODE", "off"),
        ("KITROUTE_NETWORK_MAX_BYTES", "7"),
    ];
    check(&inputs, |config| config.load.min_score, &["0.5"]);
    check(&inputs, |config| config.window.mode, &["Off"]);
    check(&inputs, |config| config.network.max_bytes, &["7"]);
    let empty = [("KITROUTE_LOAD_MAX", "")];
    check(&empty, |config| config.load.max, &["10"]);
    check_error(
        &[("KITROUTE_FEEDBACK_SHARE", "maybe")],
        &["KITROUTE_FEEDBACK_SHARE: `feedback.share` must be true or false"],
    );
}

#[test]
fn an_unknown_key_is_refused_with_a_hint() {
    let cases = [
        ("load.max_skils", "did you mean `load.max_skills`?"),
        ("load.budget", "did you mean `search.budget`?"),
        ("persistance", "did you mean `persistence`?"),
        ("search.zzz", "the keys here are budget and min_score"),
        (
            "never_load",
            "`never_load` goes on the helper's page, such as \
             .kitroute/wiki/entities/skills/NAME.md",
        ),
        ("technologies.x.implys", "did you mean `implies`?"),
        (
            "technologies.x.zzz",
            "docs/rules.md lists the keys of a rule",
        ),
    ];
    for (key, hint) in cases {
        let error = format!("{REPO}:2: unknown key `{key}`");
        check_error(
            &[(REPO, &format!("\n{key} = 1"))],
            &[&error, &format!("hint: {hint}")],
        );
    }
}

#[test]
fn a_bad_value_is_refused_with_what_it_should_be() {
    let cases = [
        ("load = 1", "`load` must be a table"),
        (
            "load.min_score = 1.5",
            "`load.min_score` must be a number from 0 to 1",
        ),
        (
            "load.max = -1",
            "`load.max` must be a whole number, 0 or more, and under 4294967296",
        ),
        ("wiki_dirs = 1", "`wiki_dirs` must be a list of strings"),
        (
            "window.mode = 'on'",
            "`window.mode` must be suggest, auto or off",
        ),
        (
            "scan.deny = ['react>=19']",
            "`scan.deny` takes technologies without a version",
        ),
        (
            "scan.roles.'./a/' = 'tests'",
            "the role of `a` must be product, docs, example, fixture, template, vendored or \
             generated",
        ),
        ("technologies.x = 1", "`technologies.x` must be a table"),
    ];
    for (text, message) in cases {
        check_error(&[(REPO, text)], &[&format!("{REPO}:1: {message}")]);
    }
}

#[test]
fn a_config_from_a_later_release_is_refused() {
    let error = format!("{USER}: it has schema 2, and this kitroute knows only 1");
    check_error(&[(USER, "schema = 2")], &[&error, "hint: upgrade kitroute"]);
}

#[test]
fn a_layer_may_deny_a_technology_that_a_later_one_defines() {
    let inputs = [
        (USER, "scan.deny = ['in-house']"),
        (REPO, "technologies.in-house.files = ['in-house.cfg']"),
    ];
    let count = |config: Config| config.scan.deny.len();
    check(&inputs, count, &["1"]);
}

#[test]
fn only_a_claim_that_the_repository_forces_keeps_its_line() {
    check(
        &[
            (USER, "scan.force = ['python']"),
            (REPO, "\nscan.force = ['react>=19']"),
        ],
        |config| Vec::from_iter(config.scan.force.iter().map(|forced| forced.line)),
        &["[None, Some(2)]"],
    );
}

#[test]
fn stewards_budget_counts_for_a_quarter_up_to_a_limit() {
    for (total, budget) in [("1000", "250"), ("100000", "4000")] {
        let text = format!(r#"{{"defaultBudget": {total}, "unknown": 1}}"#);
        let inputs = [(USER, "search.budget = 1"), (STEWARD, &text)];
        check(&inputs, |config| config.search.budget, &[budget]);
    }
}

#[test]
fn a_bad_setting_in_a_peers_file_is_a_finding_and_the_rest_counts() {
    let text = "[context-pilot]\nmode = 'loud'\nunknown = 1\nedit_stickiness = 9";
    let finding = format!("{PILOT}:2: `window.mode` must be suggest, auto or off");
    check(
        &[(PILOT, text)],
        |config| (config.window.mode, config.window.edit_stickiness),
        &["(Suggest, 9)", &finding],
    );
}

#[test]
fn a_peers_file_that_does_not_parse_is_a_finding() {
    let codes = load(&[(STEWARD, "{"), (PILOT, "[")], |settings| {
        let findings = settings.findings.iter();
        findings.map(|fault| format!("{:?}", fault.code)).collect()
    });
    assert_eq!(codes, ["Syntax", "Syntax"]);
}

#[test]
fn stewards_hosts_count_only_once_they_are_in_the_users_config() {
    let is_allowed = |config: Config| config.manage.allowed_urls.contains(&"host.invalid".into());
    let steward = (STEWARD, r#"{"allowedUrlPrefixes": ["host.invalid"]}"#);
    let finding = format!(
        "{STEWARD}:1: a folder outside the repository, or a host, counts only once \
         `kitroute import steward` has moved it into your own config"
    );
    check(&[steward], is_allowed, &["false", &finding]);
    let user = (USER, "manage.allowed_urls = ['host.invalid']");
    check(&[user, steward], is_allowed, &["true"]);
}
