//! Joins each installed item with the pages that describe it.
//!
//! A catalog's page binds only with a proof. A page that a person wrote binds by name, since they
//! mean the helper that they have.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::helper::Helper;
use super::proof::PagesByProof;
use crate::catalog::inventory::Item;
use crate::catalog::wiki::{Entity, Layer, Page, Wiki};
use crate::support::text;
use crate::technology::needs::Breadth;

/// Fewer items than this are joined faster than they are handed to another thread.
const MIN_ITEMS_PER_THREAD: usize = 500;

/// The ids that the installed helpers answer to. Only hashes are kept, to save an allocation each.
pub struct InstalledIds(FxHashSet<u64>);

impl InstalledIds {
    /// Whether an installed helper has the id, the name or a former name of this one from the catalog.
    pub fn covers(&self, listed: &Helper) -> bool {
        let id_by_name = listed.kind.id(&text::slug(&listed.name));
        let mut former_names = listed.page().fields.former_names.iter().flatten();
        self.0.contains(&hash(&listed.id))
            || self.0.contains(&hash(&id_by_name))
            || former_names.any(|name| self.0.contains(&hash(&listed.kind.id(name))))
    }
}

fn hash(id: &str) -> u64 {
    FxBuildHasher.hash_one(id)
}

/// The helpers of `items` in the order of their ids, with spare capacity for the wiki's helpers.
pub fn join_installed(items: Vec<Item>, wiki: &Wiki) -> (Vec<Helper>, InstalledIds) {
    let (pages, items) = rayon::join(|| Pages::new(wiki), || sorted_by_id(items));
    let mut helpers = Vec::with_capacity(items.len() + wiki.entries.len());
    let mut id_hashes = Vec::new();
    items
        .into_par_iter()
        .with_min_len(MIN_ITEMS_PER_THREAD)
        .map(|item| pages.join(item))
        .unzip_into_vecs(&mut helpers, &mut id_hashes);
    (
        helpers,
        InstalledIds(id_hashes.concat().into_iter().collect()),
    )
}

/// Items are large, so their positions are sorted and each item is moved once.
fn sorted_by_id(items: Vec<Item>) -> Vec<Item> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.par_sort_by_key(|&position| &items[position].id);
    let mut unsorted: Vec<Option<Item>> = items.into_iter().map(Some).collect();
    let mut sorted = Vec::with_capacity(order.len());
    for position in order {
        if let Some(item) = unsorted[position].take() {
            sorted.push(item);
        }
    }
    sorted
}

/// The ids under which a person's page binds to an installed helper, most general first.
pub fn page_ids(item: &Item) -> Vec<String> {
    let plain = item.kind.id(&item.card.slug);
    let is_qualified = item.id != plain;
    let mut ids = vec![plain.into()];
    // Windows allows no colon in a file's name.
    if item.id.contains(':') {
        ids.push(item.id.replace(':', "-"));
    }
    if is_qualified {
        ids.push(item.id.to_string());
    }
    ids
}

/// The wiki, arranged for many look-ups.
struct Pages<'a> {
    by_proof: PagesByProof<'a>,
    by_id: FxHashMap<&'a str, &'a [Page]>,
}

impl<'a> Pages<'a> {
    fn new(wiki: &'a Wiki) -> Self {
        let entries = wiki.entries.iter();
        Self {
            by_proof: PagesByProof::new(wiki),
            by_id: entries
                .map(|(id, pages)| (id.as_str(), pages.as_slice()))
                .collect(),
        }
    }

    /// The item's helper, and the hashes of the ids that it answers to.
    fn join(&self, item: Item) -> (Helper, Vec<u64>) {
        let proven_id = self.by_proof.identify(&item);
        let page_ids = page_ids(&item);
        let mut id_hashes: Vec<u64> = page_ids.iter().map(|id| hash(id)).collect();
        if let Some(id) = proven_id {
            id_hashes.push(hash(id));
        }

        let mut helper = Helper::new(item.id, item.kind, *item.card, Some(item.installation));
        helper.is_proven = proven_id.is_some();
        attach_pages(&mut helper, &self.bound_pages(proven_id, &page_ids));
        (helper, id_hashes)
    }

    /// Every page for `proven_id` and people's pages for `page_ids`, in the order of their wikis.
    fn bound_pages(&self, proven_id: Option<&str>, page_ids: &[String]) -> Vec<&'a Page> {
        let mut pages = Vec::new();
        if let Some(id) = proven_id {
            pages.extend(self.with_id(id));
        }
        for id in page_ids {
            if Some(id.as_str()) != proven_id {
                pages.extend(
                    self.with_id(id)
                        .iter()
                        .filter(|page| page.layer.is_by_hand()),
                );
            }
        }
        pages.sort_by_key(|page| page.source);
        pages
    }

    fn with_id(&self, id: &str) -> &'a [Page] {
        self.by_id.get(id).copied().unwrap_or_default()
    }
}

/// Lays `pages` over an installed helper. What a page says that it requires is final.
fn attach_pages(helper: &mut Helper, pages: &[&Page]) {
    if pages.is_empty() {
        return;
    }
    let is_scoped_by_hand = pages
        .iter()
        .any(|page| page.layer.is_by_hand() && page.fields.scope.is_some());

    helper.attach_page(Entity::merge(
        pages.iter().copied().map(without_imported_needs),
    ));

    // The catalog's `scope: task` stops a suggestion. Whoever installed the helper has such tasks.
    if helper.needs.breadth == Breadth::Task && !is_scoped_by_hand {
        helper.needs.breadth = Breadth::Narrow;
    }
}

/// An import only inferred a page's needs, and the installed helper's own text gives better ones.
fn without_imported_needs(page: &Page) -> Page {
    let mut page = page.clone();
    if page.layer == Layer::Imported {
        page.fields.requires = None;
        page.fields.also_requires = None;
        page.fields.scope = None;
    }
    page
}
