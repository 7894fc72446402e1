//! Reads a ctx wiki, in any of its dialects, or another kitroute wiki.
//!
//! A wiki in a local folder is taken to be the user's own. Any other is a stranger's: it cannot
//! point at this machine's files, nor pin or block a helper.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::Importer;
use super::contents::{Collection, Override, SourceKind};
use super::draft::{Drafted, Keys, draft};
use super::layout::{FetchedTree, join};
use crate::catalog::inventory::Card;
use crate::helper::Kind;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::support::ids::HelperId;
use crate::support::tree::Node;
use crate::support::{frontmatter, text};

/// The folder of a wiki that holds the helpers' pages.
const ENTITIES: &str = "entities";

/// The keys that mean the same here, and are copied as they are.
const CARRIED_KEYS: [&str; 14] = [
    "requires",
    "also_requires",
    "scope",
    "stack_only",
    "conflicts",
    "quality_score",
    "publisher",
    "license",
    "source_url",
    "commit",
    "sha256",
    "git_tree",
    "launch",
    "install",
];
/// `installed` is not among them, since it is about another machine.
const CARRIED_STATUSES: [&str; 2] = ["deprecated", "broken"];

/// Whose wiki it is.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    User,
    Stranger,
}

/// What one page of the wiki gives.
struct ReadPage {
    drafted: Drafted,
    /// It counts even if the page itself is left out.
    choice: Option<(HelperId, Override)>,
}

pub fn is_wiki(fetched: &FetchedTree<'_>) -> bool {
    let entities = join(&fetched.folder, ENTITIES);
    fetched.snapshot.paths(&entities).next().is_some()
}

impl Importer<'_> {
    pub(super) fn read_wiki(&self, fetched: &FetchedTree<'_>) -> Result<Collection> {
        let snapshot = &fetched.snapshot;
        let mut collection = Collection::new(SourceKind::Wiki, snapshot.commit.clone());
        let owner = match fetched.origin.via {
            Via::Folder => Owner::User,
            _ => Owner::Stranger,
        };
        for kind in Kind::ALL {
            let folder = join(&fetched.folder, &format!("{ENTITIES}/{}", kind.folder()));
            let paths: Vec<&str> = snapshot
                .paths(&folder)
                .filter(|path| path.ends_with(".md"))
                .collect();
            let progress = self.cache.counter("reading", paths.len());
            let pages = snapshot.each_package(&paths, progress, |index, package| {
                self.read_page(kind, paths[index], &package, owner)
            })?;
            for (path, page) in paths.into_iter().zip(pages) {
                if let Some((id, choice)) = page.choice {
                    collection.overrides.insert(id, choice);
                }
                collection.add(path, page.drafted);
            }
        }
        Ok(collection)
    }

    fn read_page(&self, kind: Kind, path: &str, package: &Package, owner: Owner) -> ReadPage {
        let source = package.text();
        let frontmatter::Document { keys, body, .. } = frontmatter::parse(&source);
        let name = Path::new(path).file_stem().unwrap_or_default();
        let description = description(&keys, body);
        let card = Card {
            tags: keys.get("tags").words(),
            ..Card::described(&name.to_string_lossy(), &description, self.technologies)
        };
        let choice = match owner {
            Owner::User => override_in(&keys).map(|choice| (kind.id(&card.slug), choice)),
            Owner::Stranger => None,
        };
        let given = translate_keys(&keys, owner);
        ReadPage {
            drafted: draft(kind, card, package, given, &format!("\n{body}")),
            choice,
        }
    }
}

/// The `description` key, or else the first paragraph of the section of that name or of the page.
fn description(keys: &Node, body: &str) -> String {
    if let Some(description) = keys.get("description").text() {
        return text::one_line(description);
    }
    match body.split_once("## Description") {
        Some((_, section)) => text::first_paragraph(section),
        None => text::first_paragraph(body),
    }
}

/// A page that both blocks and pins a helper blocks it.
fn override_in(keys: &Node) -> Option<Override> {
    [Override::NeverLoad, Override::AlwaysLoad]
        .into_iter()
        .find(|choice| keys.get(choice.key()).flag() == Some(true))
}

/// The keys of the other wiki's page, as a page here spells them.
fn translate_keys(keys: &Node, owner: Owner) -> Keys {
    let mut translated: Keys = vec![
        ("title", keys.get("title").text().into()),
        ("source", "curated".into()),
    ];
    for key in CARRIED_KEYS {
        if !keys.get(key).is_null() {
            translated.push((key, keys.get(key).to_json()));
        }
    }
    if let Some(status) = keys.get("status").text()
        && CARRIED_STATUSES.contains(&status)
    {
        translated.push(("status", status.into()));
    }
    let homepage = first_text(keys, &["github_url", "homepage_url"]);
    translated.push(("x-homepage", homepage.into()));

    if owner == Owner::Stranger {
        // This overrules the key that was carried above.
        let address = keys.get("source_url").to_json();
        let Some(origin) = address.as_str().and_then(Origin::remote) else {
            // Without a remote address, a `path` would be one on this machine.
            translated.push(("source_url", Value::Null));
            return translated;
        };
        translated.push(("source_url", origin.source.expose().into()));
    }
    let path = first_text(keys, &["path", "original_path", "source_path"]);
    translated.push(("path", path.into()));
    translated
}

/// The value of the first of `names` that the page has. Dialects differ in which they use.
fn first_text<'a>(keys: &'a Node, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| keys.get(name).text())
}
