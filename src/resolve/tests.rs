//! Small libraries in small repositories, and the verdict on each helper.

use std::fs;
use std::sync::Arc;

use super::eligibility::Channel;
use super::{Inputs, decide};
use crate::catalog::library::Library;
use crate::catalog::library::tests::{item, library, page};
use crate::catalog::wiki::{Layer, Link, LinkKind, Page};
use crate::context::{Context, Locations};
use crate::scan;
use crate::support::env::Env;
use crate::support::text;

const FASTAPI: (&str, &str) = ("requirements.txt", "fastapi\n");
const REACT_18: (&str, &str) = ("package.json", r#"{"dependencies": {"react": "^18.2.0"}}"#);
const CONFIG: &str = ".kitroute/config.toml";
/// The keys that make a page's helper one that can be installed.
const SOURCE: &str = "source_url: https://example.com/skills.git\npublisher: maker";

/// A library of the `installed` ids, and of a user's pages that are each an id and its keys.
fn library_of(installed: &[&str], pages: &[(&str, &str)], dismissed: &[&str]) -> Library {
    let items = installed.iter().map(|id| item(id)).collect();
    let pages = pages
        .iter()
        .map(|(id, keys)| page(Layer::User, id, keys))
        .collect();
    library(items, pages, dismissed)
}

/// Checks that each helper's "id outcome: reason" starts as expected, in the library's order.
#[track_caller]
fn check(files: &[(&str, &str)], library: &Library, expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let env = Env::new(folder.path().to_owned(), []);
    let locations = Locations {
        repo: Some(folder.path().to_owned()),
        ..Locations::default()
    };
    let context = Context::open(&env, &locations, Arc::new(|_, _, _| {})).unwrap();
    let inputs = Inputs {
        profile: &scan::profile(&context),
        library,
        technologies: &context.settings.technologies,
        config: &context.settings.config,
    };
    let verdicts = decide(inputs, &[]);
    assert_eq!(verdicts.len(), expected.len());
    for (verdict, expected) in verdicts.iter().zip(expected) {
        let outcome = text::label(&verdict.outcome);
        let line = format!("{} {outcome}: {}", verdict.helper.id, verdict.reason);
        assert!(
            line.starts_with(expected),
            "expected `{expected}`, got `{line}`"
        );
    }
}

#[test]
fn needs_decide_between_load_unload_and_standby() {
    let installed = [
        "mcp-server/django",
        "skill/commits",
        "skill/django",
        "skill/fastapi",
    ];
    check(
        &[FASTAPI],
        &library_of(&installed, &[], &[]),
        &[
            "mcp-server/django standby: Needs Django; this repository has none, but a server",
            "skill/commits standby: Not tied to a stack",
            "skill/django unload: Needs Django; this repository has none",
            "skill/fastapi load: FastAPI in requirements.txt:1",
        ],
    );
}

#[test]
fn nothing_is_unloaded_from_a_repository_with_no_stack() {
    check(
        &[],
        &library_of(&["skill/django"], &[], &[]),
        &["skill/django standby: Needs Django, which was not found, but the repository has no"],
    );
}

#[test]
fn a_helper_for_another_version_is_withheld() {
    let pages = [
        ("skill/new", "requires: [react>=19]"),
        ("skill/old", "requires: [react>=18]"),
    ];
    check(
        &[REACT_18],
        &library_of(&["skill/new", "skill/old"], &pages, &[]),
        &[
            "skill/new withheld: Needs React >=19; package.json has ^18.2.0",
            "skill/old load",
        ],
    );
}

#[test]
fn pages_and_dismissals_come_before_the_stack() {
    for (keys, dismissed, expected) in [
        ("never_load: true", &[][..], "unload: `never_load` in"),
        (
            "status: broken\nalways_load: true",
            &[],
            "unload: Its page says that it is broken",
        ),
        (
            "status: deprecated",
            &[],
            "unload: Its page says that it is deprecated",
        ),
        (
            "status: deprecated\nalways_load: true",
            &[],
            "load: `always_load` in",
        ),
        (
            "requires: [django]\nalways_load: true",
            &[],
            "load: `always_load` in",
        ),
        (
            "always_load: true",
            &["skill/fastapi"],
            "standby: You dismissed it",
        ),
        (
            "scope: task",
            &[],
            "standby: It fits the stack, but is for one kind of task",
        ),
    ] {
        let library = library_of(&["skill/fastapi"], &[("skill/fastapi", keys)], dismissed);
        check(
            &[FASTAPI],
            &library,
            &[&format!("skill/fastapi {expected}")],
        );
    }
}

#[test]
fn every_primary_technology_gets_a_helper_before_any_gets_two() {
    let pages = [
        ("skill/a", "requires: [fastapi]\nquality_score: 1"),
        ("skill/b", "requires: [fastapi]\nquality_score: 0.9"),
        ("skill/c", "requires: [react]\nquality_score: 0"),
    ];
    let library = library_of(&["skill/a", "skill/b", "skill/c"], &pages, &[]);
    check(
        &[FASTAPI, REACT_18, (CONFIG, "[load]\nmax = 2")],
        &library,
        &[
            "skill/a load",
            "skill/b withheld: The 2 places went to others (load.max)",
            "skill/c load",
        ],
    );
}

#[test]
fn each_limit_names_its_setting() {
    let pages = [
        ("skill/a", "requires: [fastapi]\nquality_score: 1"),
        ("skill/b", "requires: [fastapi]"),
    ];
    let library = library_of(&["skill/a", "skill/b"], &pages, &[]);
    for (setting, reason) in [
        (
            "max_per_technology = 1",
            "FastAPI has skill/a (load.max_per_technology)",
        ),
        (
            "max_skills = 1",
            "The 1 place for its type went to others (load.max_skills)",
        ),
    ] {
        let files = [FASTAPI, (CONFIG, &format!("[load]\n{setting}"))];
        check(
            &files,
            &library,
            &["skill/a load", &format!("skill/b withheld: {reason}")],
        );
    }
}

#[test]
fn of_two_rivals_the_weaker_is_withheld_whichever_page_says_so() {
    let strong = "requires: [fastapi]\nquality_score: 1";
    let weak = page(Layer::User, "skill/b", "requires: [fastapi]");
    let alternative = Link {
        target: "skills/a".to_owned(),
        kind: LinkKind::Alternative,
        line: 1,
    };
    for (keys, weak, reason) in [
        (
            format!("{strong}\nconflicts: [b]"),
            weak.clone(),
            "Conflicts with skill/a",
        ),
        (
            strong.to_owned(),
            Page {
                links: vec![alternative],
                ..weak
            },
            "skill/a does the same job",
        ),
    ] {
        let pages = vec![page(Layer::User, "skill/a", &keys), weak];
        let library = library(vec![item("skill/a"), item("skill/b")], pages, &[]);
        check(
            &[FASTAPI],
            &library,
            &["skill/a load", &format!("skill/b withheld: {reason}")],
        );
    }
}

#[test]
fn nothing_is_suggested_for_what_an_installed_helper_covers() {
    let api = format!("requires: [fastapi]\n{SOURCE}");
    let ui = format!("requires: [react]\n{SOURCE}");
    let pages = [
        ("skill/api", &*api),
        ("skill/idea", "requires: [react]\ndescription: An idea."),
        ("skill/ui", &*ui),
    ];
    check(
        &[FASTAPI, REACT_18],
        &library_of(&["skill/fastapi"], &pages, &[]),
        &[
            "skill/fastapi load",
            "skill/api withheld: skill/fastapi already covers FastAPI",
            "skill/idea not-suggested: Its page gives no source to install",
            "skill/ui suggested: React in package.json:1",
        ],
    );
}

#[test]
fn each_channel_has_its_obstacles() {
    use Channel::{ByName, Manifest, PromptHook, Ranking};
    for (keys, dismissed, allowed) in [
        (
            "tags: [a]",
            &[][..],
            &[Manifest, Ranking, ByName, PromptHook][..],
        ),
        ("never_load: true", &[], &[]),
        ("status: broken", &[], &[]),
        ("status: deprecated", &[], &[ByName]),
        ("tags: [a]", &["skill/a"], &[]),
    ] {
        let library = library_of(&["skill/a"], &[("skill/a", keys)], dismissed);
        let mut channels = vec![Manifest, Ranking, ByName, PromptHook];
        channels.retain(|channel| channel.allows(&library.helpers[0]));
        assert_eq!(channels, allowed, "{keys} {dismissed:?}");
    }
}
