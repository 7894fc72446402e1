//! Proofs that an installed helper is the one on a catalog's page.
//!
//! A name proves nothing, since anyone can call a skill `react`. A proof is a string that the page
//! and the installed helper both yield: the hash of the text, the repository together with the
//! name, or what a server's launch command runs.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::catalog::inventory::Item;
use crate::catalog::wiki::{Page, Wiki};
use crate::helper::launch::Launch;
use crate::source::address::Address;
use crate::support::text;

/// The proofs that a page offers.
pub fn proofs_of(page: &Page) -> Vec<String> {
    let fields = &page.fields;
    let mut proofs = Vec::new();
    if let Some(hash) = &fields.sha256 {
        proofs.push(hash.clone());
    }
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
pub struct PagesByProof<'a>(FxHashMap<String, &'a Page>);

impl<'a> PagesByProof<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        let mut by_proof = FxHashMap::default();
        for page in wiki.entries.values().filter_map(|pages| pages.first()) {
            for proof in proofs_of(page) {
                by_proof.insert(proof, page);
            }
        }
        Self(by_proof)
    }

    /// The id of the page that `item` is proven to be the helper of.
    pub fn identify(&self, item: &Item) -> Option<&'a str> {
        let page = proofs_for(item)
            .filter_map(|proof| self.0.get(proof.as_ref()))
            .find(|page| page.kind == Some(item.kind))?;
        Some(&page.id)
    }
}
