//! The join of installed items with pages, on items and pages that are made in memory.

use std::sync::{Arc, LazyLock};

use super::{Helper, Library};
use crate::catalog::inventory::{Card, Holds, Installation, Item, Place, Root, Scope};
use crate::catalog::slot::Slot;
use crate::catalog::wiki::Layer::{self, Imported, Repository, Shipped, User};
use crate::catalog::wiki::{self, Page, Wiki};
use crate::support::cache::Cache;
use crate::support::ids::HelperId;
use crate::technology::Technologies;
use crate::technology::needs::Breadth;

static TECHNOLOGIES: LazyLock<Technologies> = LazyLock::new(Technologies::shipped);

/// An installed helper, named by its id without any qualifier. Its hash is `hash-of-NAME`.
pub fn item(id: &str) -> Item {
    let id = HelperId::new(id);
    let name = id.handle().rsplit(':').next().unwrap();
    let name = name.split('@').next().unwrap();
    let holds = match id.split_once('/').unwrap().0 {
        "skill" => Holds::Skills,
        "agent" => Holds::Agents,
        _ => Holds::Servers("servers".to_owned()),
    };
    let kind = holds.kind();
    let mut card = Card::described(name, "", &TECHNOLOGIES);
    card.sha256 = format!("hash-of-{name}");
    let root = Root {
        path: "helpers".into(),
        holds,
        scope: Scope::User,
        place: Place::Usual,
        label: "user".to_owned(),
        hosts: Vec::new(),
        plugin: None,
    };
    let path = format!("helpers/{name}-folder/SKILL.md");
    Item {
        id,
        kind,
        card: Box::new(card),
        installation: Installation::new(path.into(), Arc::new(root)),
    }
}

fn item_from(id: &str, origin: &str) -> Item {
    let mut item = item(id);
    item.card.origin = Some(origin.to_owned());
    item
}

/// `keys` are lines of frontmatter.
pub fn page(layer: Layer, id: &str, keys: &str) -> Page {
    let text = format!("---\n{keys}\n---\n");
    let (page, findings) = wiki::parse(&wiki::place(id), id, &text, &TECHNOLOGIES);
    assert_eq!(findings, []);
    Page {
        layer,
        source: layer as usize,
        ..page.unwrap()
    }
}

pub fn library(items: Vec<Item>, pages: Vec<Page>, dismissed: &[&str]) -> Library {
    let mut findings = Vec::new();
    let wiki = Wiki::new(pages, &mut findings);
    assert_eq!(findings, []);
    let dismissed = dismissed.iter().map(|&id| HelperId::new(id)).collect();
    Library::new(items, wiki, dismissed)
}

/// A helper's id, and a word for each thing that the join decides. `~` marks a need that does not
/// bind.
fn summary(helper: &Helper) -> String {
    let mut words = vec![helper.id.to_string()];
    if helper.is_proven {
        words.push(format!("is:{}", helper.page().id));
    }
    for group in &helper.needs.groups {
        let any_of: Vec<String> = group.any_of.iter().map(ToString::to_string).collect();
        let mark = if group.is_binding { "" } else { "~" };
        words.push(format!("needs:{}{mark}", any_of.join("|")));
    }
    for (holds, word) in [
        (helper.installation.is_none(), "listed"),
        (helper.needs.breadth == Breadth::Task, "task"),
        (helper.is_blocked(), "blocked"),
        (helper.is_dismissed, "dismissed"),
    ] {
        if holds {
            words.push(word.to_owned());
        }
    }
    words.join(" ")
}

fn summaries(library: &Library) -> Vec<String> {
    library.helpers.iter().map(summary).collect()
}

#[track_caller]
fn check(item: Item, pages: &[(Layer, &str, &str)], expected: &[&str]) {
    let pages = pages
        .iter()
        .map(|&(layer, id, keys)| page(layer, id, keys))
        .collect();
    assert_eq!(summaries(&library(vec![item], pages, &[])), expected);
}

#[test]
fn a_hash_proves_a_helper_under_any_name() {
    check(
        item("skill/views"),
        &[(
            Shipped,
            "skill/web",
            "path: web\nsha256: hash-of-views\nrequires: [flask]",
        )],
        &["skill/views is:skill/web needs:flask"],
    );
}

#[test]
fn a_source_and_a_name_prove_a_helper_however_the_address_is_written() {
    let pages = [(
        Shipped,
        "skill/views",
        "source_url: https://github.com/acme/kit",
    )];
    for origin in [
        "Acme/Kit",
        "git@github.com:acme/kit.git",
        "https://github.com/acme/kit/",
    ] {
        check(
            item_from("skill/views", origin),
            &pages,
            &["skill/views is:skill/views"],
        );
    }
    check(
        item_from("skill/views", "other/kit"),
        &pages,
        &["skill/views"],
    );
    check(
        item_from("skill/forms", "acme/kit"),
        &pages,
        &["skill/forms", "skill/views listed"],
    );
}

#[test]
fn a_launch_proves_a_server_under_any_name() {
    check(
        item_from("mcp-server/mine", "https://example.com/mcp"),
        &[(
            Shipped,
            "mcp-server/docs",
            "launch:\n  url: https://example.com/mcp/",
        )],
        &["mcp-server/mine is:mcp-server/docs"],
    );
}

#[test]
fn a_proof_holds_only_within_one_type() {
    check(
        item("skill/views"),
        &[(Shipped, "agent/views", "path: views\nsha256: hash-of-views")],
        &["skill/views", "agent/views listed"],
    );
}

#[test]
fn a_name_alone_proves_nothing_but_hides_the_catalogs_namesake() {
    for layer in [Shipped, Imported] {
        let keys = "path: views\nsha256: other\nrequires: [flask]";
        check(
            item("skill/views"),
            &[(layer, "skill/views", keys)],
            &["skill/views"],
        );
    }
    check(
        item("skill/views"),
        &[(Shipped, "skill/acme-views", "name: Views\npath: views")],
        &["skill/views"],
    );
}

#[test]
fn a_persons_page_binds_by_name() {
    for layer in [User, Repository] {
        check(
            item("skill/views"),
            &[(layer, "skill/views", "requires: [flask]")],
            &["skill/views needs:flask"],
        );
    }
    for id in ["skill/views", "skill/acme-views"] {
        check(
            item("skill/acme:views"),
            &[(User, id, "never_load: true")],
            &["skill/acme:views blocked"],
        );
    }
}

#[test]
fn a_later_wiki_wins_but_cannot_lift_a_block() {
    check(
        item("skill/views"),
        &[
            (User, "skill/views", "requires: [flask]\nnever_load: true"),
            (
                Repository,
                "skill/views",
                "requires: [django]\nnever_load: false",
            ),
        ],
        &["skill/views needs:django blocked"],
    );
}

#[test]
fn imported_needs_do_not_override_an_installed_helpers_own() {
    check(
        item("skill/django"),
        &[(
            Imported,
            "skill/web",
            "sha256: hash-of-django\nrequires: [flask]\nscope: task",
        )],
        &["skill/django is:skill/web needs:django"],
    );
}

#[test]
fn every_shipped_page_requires_the_same_before_and_after_installing() {
    let shipped = &wiki::Source::stack(None, &[], std::path::Path::new("none"))[0];
    let cache = Cache::new(None, "", Arc::new(|_, _, _| {}));
    let mut compared = 0;
    for page in shipped.pages(&cache, &TECHNOLOGIES, &mut Vec::new()) {
        let (Some(hash), Some(_)) = (&page.fields.sha256, &page.fields.requires) else {
            continue;
        };
        // Its name, which often has its publisher's, is all that the helper itself says.
        let mut installed = item(&page.id);
        installed.card.sha256.clone_from(hash);
        let listed = Helper::listed(vec![page.clone()]).unwrap();
        let joined = library(vec![installed], vec![page], &[]);
        assert_eq!(
            joined.helpers[0].needs.groups, listed.needs.groups,
            "{}",
            listed.id
        );
        compared += 1;
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn only_a_person_can_confine_an_installed_helper_to_a_task() {
    check(
        item("skill/views"),
        &[(Shipped, "skill/views", "sha256: hash-of-views\nscope: task")],
        &["skill/views is:skill/views"],
    );
    check(
        item("skill/views"),
        &[(User, "skill/views", "scope: task")],
        &["skill/views task"],
    );
}

#[test]
fn a_note_or_an_override_of_nothing_is_no_helper() {
    check(
        item("skill/views"),
        &[
            (User, "concepts/routing", "description: A note."),
            (User, "skill/gone", "never_load: true"),
        ],
        &["skill/views"],
    );
}

#[test]
fn a_dismissal_marks_installed_listed_and_admitted_helpers() {
    let mut library = library(
        vec![item("skill/z"), item("skill/y")],
        vec![page(Shipped, "skill/b", "path: b")],
        &["skill/z", "skill/b", "skill/a"],
    );
    library.admit(page(Imported, "skill/a", "path: a"));
    assert_eq!(
        summaries(&library),
        [
            "skill/y",
            "skill/z dismissed",
            "skill/b listed dismissed",
            "skill/a listed dismissed"
        ]
    );
}

#[test]
fn a_packs_page_is_admitted_once_and_only_if_it_is_new() {
    let pages = vec![page(Shipped, "skill/forms", "path: forms")];
    let mut library = library(vec![item("skill/views")], pages, &[]);
    for (id, keys, slot) in [
        ("skill/views", "path: x", None),
        ("skill/acme-views", "name: views\npath: x", None),
        ("skill/forms", "path: x", None),
        ("concepts/routing", "title: Routing", None),
        ("skill/models", "path: x", Some(2)),
        ("skill/admin", "path: x", Some(3)),
        ("skill/models", "path: x", Some(2)),
    ] {
        let admitted = library.admit(page(Imported, id, keys));
        assert_eq!(admitted, slot.map(Slot::new), "{id}");
    }
    assert_eq!(library.settled, 2);
    assert_eq!(library.helpers.len(), 4);
}
