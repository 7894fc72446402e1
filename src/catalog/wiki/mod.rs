//! The catalog: Markdown pages in layers, of which a later one wins key by key.

mod fields;
mod lint;
pub mod pack;
mod page;
mod source;

use std::collections::BTreeMap;

pub use self::fields::{Fields, Publisher, Scope, Status};
pub use self::lint::lint;
pub use self::page::{Link, LinkKind, Page, parse, place, text_of};
pub use self::source::{Layer, SHIPPED_PREFIX, Source};
use crate::helper::Kind;
use crate::support::finding::{Code, Finding};

pub struct Wiki {
    /// Every layer's page for an id, earliest layer first.
    pub entries: BTreeMap<String, Vec<Page>>,
}

/// The pages of one helper, merged.
#[derive(Clone, Debug, Default)]
pub struct Entity {
    /// The id of the pages, which an installed copy may not share.
    pub id: String,
    pub fields: Fields,
    pub links: Vec<Link>,
    /// The files that it was merged from, earliest first.
    pub pages: Vec<(Layer, String)>,
    /// The page that pins or blocks it.
    pub overruled_in: Option<String>,
}

impl Wiki {
    /// `pages` are in the order of their layers.
    pub fn new(pages: impl IntoIterator<Item = Page>, findings: &mut Vec<Finding>) -> Self {
        let mut entries: BTreeMap<String, Vec<Page>> = BTreeMap::new();
        for mut page in pages {
            let earlier = entries.entry(page.id.clone()).or_default();
            if let Some(twin) = earlier.last().filter(|twin| twin.source == page.source) {
                let message = format!(
                    "{} is a page for `{}` too; keep one of them",
                    twin.path, page.id
                );
                findings.push(Finding::new(Code::Duplicate, &page.path, message).at(1));
            }
            if page.layer == Layer::Repository
                && earlier.iter().any(|known| known.fields.has_source())
            {
                let restated = Entity::merge(earlier.iter().cloned()).fields;
                for key in page.fields.drop_source(&restated) {
                    let message = format!(
                        "`{key}` is ignored: a repository cannot change where a known helper comes from"
                    );
                    findings.push(
                        Finding::new(Code::ProtectedKey, &page.path, message).at(page.line_of(key)),
                    );
                }
            }
            earlier.push(page);
        }
        Self { entries }
    }
}

impl Entity {
    pub fn merge(pages: impl IntoIterator<Item = Page>) -> Self {
        let mut entity = Self::default();
        for page in pages {
            let is_blocked = entity.fields.never_load == Some(true);
            if !is_blocked
                && (page.fields.never_load == Some(true) || page.fields.always_load == Some(true))
            {
                entity.overruled_in = Some(page.path.clone());
            }
            if entity.pages.is_empty() {
                (entity.id, entity.fields, entity.links) = (page.id, page.fields, page.links);
            } else {
                entity.fields.overlay(page.fields);
                entity.links.extend(page.links);
            }
            entity.fields.never_load = if is_blocked {
                Some(true)
            } else {
                entity.fields.never_load
            };
            entity.pages.push((page.layer, page.path));
        }
        entity
    }

    /// Whether only the repository vouches for it.
    pub fn is_repositorys(&self) -> bool {
        !self.pages.is_empty()
            && self
                .pages
                .iter()
                .all(|(layer, _)| *layer == Layer::Repository)
    }
}

/// The ids that a link or a `conflicts` item may mean: `skills/x`, `skill/x`, `entities/skills/x.md` or `x`.
pub fn targets(written: &str) -> Vec<String> {
    let path = written
        .split('#')
        .next()
        .unwrap_or(written)
        .trim()
        .trim_end_matches(".md");
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let slug = page::slug(name);
    let is_named = |prefixes: &[&str]| {
        folders.is_empty() || folders.split('/').any(|folder| prefixes.contains(&folder))
    };
    let kinds = Kind::ALL.into_iter().filter(|&kind| {
        is_named(&[kind.prefix(), kind.folder()]) || (kind == Kind::Mcp && folders == "mcp")
    });
    let notes = page::NOTE_FOLDERS
        .into_iter()
        .filter(|folder| is_named(&[folder]));
    kinds
        .map(|kind| kind.id(&slug).to_string())
        .chain(notes.map(|folder| format!("{folder}/{slug}")))
        .collect()
}
