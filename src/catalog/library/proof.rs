//! Proofs that an installed helper is the one on a catalog's page.
//!
//! A name proves nothing, since anyone can call a skill `react`. A proof is a string that the page
//! and the installed helper both yield: the hash of the text, the repository together with the
//! name, or what a server's launch command runs.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::catalog::inventory::Item;
use crate::catalog::wiki::{Page, Wiki};
use crate::helper::launch::Launch;
use crate::source::address::Address;
use crate::support::text;

/// The proofs that a page offers.
pub fn proofs_of(page: &Page) -> Vec<String> {
    let mut proofs = Vec::from_iter(page.fields.sha256.clone());
    proofs.extend(origin_proofs_of(page));
    proofs
}

/// The proofs that come from a page's source or its launch command.
fn origin_proofs_of(page: &Page) -> Vec<String> {
    let fields = &page.fields;
    let mut proofs = Vec::new();
    if let Some(url) = &fields.source_url {
        let handle = page.id.rsplit('/').next().unwrap_or(&page.id);
        let name = fields.name.as_deref().unwrap_or(handle);
        proofs.push(source_proof(url, &text::slug(name)));
    }
    if let Some(identity) = fields.launch.as_deref().and_then(Launch::identity) {
        proofs.push(identity);
    }
    proofs
}

/// The proofs that an installed helper offers, strongest first. This runs for every installed
/// helper, and allocates nothing for one that has only a hash.
pub fn proofs_for(item: &Item) -> impl Iterator<Item = Cow<'_, str>> {
    let card = &item.card;
    let from_origin = match &card.origin {
        Some(origin) => vec![origin.into(), source_proof(origin, &card.slug).into()],
        None => Vec::new(),
    };
    std::iter::once(Cow::from(&card.sha256)).chain(from_origin)
}

/// `owner/repo slug`, however the address of a repository on GitHub was written.
fn source_proof(url: &str, slug: &str) -> String {
    let url = Address::new(url).to_string();
    let repository = url
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .trim_start_matches("https://github.com/")
        .trim_start_matches("git@github.com:");
    format!("{} {slug}", repository.to_lowercase())
}

/// The earliest page for each id, by its proofs.
pub struct PagesByProof<'a> {
    wiki: &'a Wiki,
    by_hash: FxHashMap<&'a str, &'a Page>,
    /// It takes a millisecond to make, and only a helper with an origin needs it.
    by_origin: OnceLock<FxHashMap<String, &'a Page>>,
}

impl<'a> PagesByProof<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        let mut by_hash = FxHashMap::default();
        for page in earliest_pages(wiki) {
            if let Some(hash) = &page.fields.sha256 {
                by_hash.insert(hash.as_str(), page);
            }
        }
        Self {
            wiki,
            by_hash,
            by_origin: OnceLock::new(),
        }
    }

    /// The id of the page that `item` is proven to be the helper of.
    pub fn identify(&self, item: &Item) -> Option<&'a str> {
        for proof in proofs_for(item) {
            let mut page = self.by_hash.get(proof.as_ref());
            if page.is_none() && item.card.origin.is_some() {
                page = self.by_origin().get(proof.as_ref());
            }
            if let Some(page) = page
                && page.kind == Some(item.kind)
            {
                return Some(&page.id);
            }
        }
        None
    }

    fn by_origin(&self) -> &FxHashMap<String, &'a Page> {
        self.by_origin.get_or_init(|| {
            let mut by_origin = FxHashMap::default();
            for page in earliest_pages(self.wiki) {
                for proof in origin_proofs_of(page) {
                    by_origin.insert(proof, page);
                }
            }
            by_origin
        })
    }
}

fn earliest_pages(wiki: &Wiki) -> impl Iterator<Item = &Page> {
    wiki.entries.values().filter_map(|pages| pages.first())
}
