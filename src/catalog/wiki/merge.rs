//! Lays the pages for one id over each other.
//!
//! A later page wins key by key, with two exceptions: no page lifts an earlier `never_load`, and a
//! repository's page cannot change where a known helper comes from.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::layer::Layer;
use super::links::{Link, LinkKind};
use super::page::Page;
use super::reread::line_of;
use crate::support::finding::{Code, Finding};

#[derive(Clone)]
pub struct Wiki {
    /// Every layer's page for an id, earliest layer first.
    pub entries: BTreeMap<String, Vec<Page>>,
}

impl Wiki {
    /// `pages` are in the order of their layers.
    pub fn new(pages: impl IntoIterator<Item = Page>, findings: &mut Vec<Finding>) -> Self {
        let mut entries: BTreeMap<String, Vec<Page>> = BTreeMap::new();
        for mut page in pages {
            let earlier = entries.entry(page.id.clone()).or_default();
            if let Some(other) = earlier.last()
                && other.source == page.source
            {
                let message = format!(
                    "{} is a page for `{}` too; keep one of them",
                    other.path, page.id
                );
                findings.push(Finding::new(Code::Duplicate, &page.path, message).at(1));
            }
            if page.layer == Layer::Repository
                && earlier.iter().any(|known| known.fields.has_source())
            {
                protect_source(earlier, &mut page, findings);
            }
            earlier.push(page);
        }
        Self { entries }
    }
}

/// Takes from a repository's `page` the keys that say where the helper comes from. To restate what
/// the `earlier` pages say is no fault.
fn protect_source(earlier: &[Page], page: &mut Page, findings: &mut Vec<Finding>) {
    let known = Entity::merge(earlier.iter().cloned()).fields;
    for key in page.fields.drop_source(&known) {
        let message = format!(
            "`{key}` is ignored: a repository cannot change where a known helper comes from"
        );
        findings.push(Finding::new(Code::ProtectedKey, &page.path, message).at(line_of(page, key)));
    }
}

/// The pages of one helper, merged.
#[derive(Clone, Debug, Default)]
pub struct Entity {
    /// The id of the pages, which an installed copy may not share.
    pub id: String,
    pub fields: Fields,
    pub links: Vec<Link>,
    /// The layer and the path of each page that it was merged from, earliest first.
    pub pages: Vec<(Layer, String)>,
    /// The path of the page that pins or blocks it.
    pub overruled_in: Option<String>,
}

impl Entity {
    /// `pages` are in the order of their layers.
    pub fn merge(pages: impl IntoIterator<Item = Page>) -> Self {
        let mut entity = Self::default();
        for page in pages {
            entity.overlay(page);
        }
        entity
    }

    fn overlay(&mut self, mut page: Page) {
        if matches!(page.layer, Layer::Shipped | Layer::Imported) {
            for link in page
                .links
                .iter_mut()
                .filter(|link| link.kind == LinkKind::Companion)
            {
                link.kind = LinkKind::Related;
            }
        }
        let was_blocked = self.fields.is_blocked();
        if !was_blocked && (page.fields.is_blocked() || page.fields.is_pinned()) {
            self.overruled_in = Some(page.path.clone());
        }
        if self.pages.is_empty() {
            self.id = page.id;
            self.fields = page.fields;
            self.links = page.links;
        } else {
            self.fields.overlay(page.fields);
            self.links.extend(page.links);
        }
        if was_blocked {
            self.fields.never_load = Some(true);
        }
        self.pages.push((page.layer, page.path));
    }

    /// Whether only the repository vouches for it.
    pub fn is_repository_only(&self) -> bool {
        !self.pages.is_empty()
            && self
                .pages
                .iter()
                .all(|(layer, _)| *layer == Layer::Repository)
    }
}
