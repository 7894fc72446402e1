//! What was found in a collection, and what was left out of it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::draft::{Draft, Drafted};
use crate::source::address::Address;
use crate::support::ids::HelperId;

#[derive(Serialize)]
pub struct Collection {
    pub layout: SourceKind,
    pub commit: Option<String>,
    #[serde(skip)]
    pub drafts: Vec<Draft>,
    /// Why each helper was left out, by its place.
    pub skipped: BTreeMap<String, String>,
    /// The sources of a marketplace's plugins that could not be fetched.
    #[serde(skip)]
    pub unreachable: Vec<String>,
    /// The helpers that the user had pinned or blocked in another tool.
    #[serde(skip)]
    pub overrides: BTreeMap<HelperId, Override>,
}

/// What sort of source a collection was read from.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// A repository or a folder of helpers.
    Collection,
    Marketplace,
    Wiki,
    McpRegistry,
}

#[derive(Clone, Copy)]
pub enum Override {
    NeverLoad,
    AlwaysLoad,
}

impl Override {
    /// The key that says so on a page.
    pub fn key(self) -> &'static str {
        match self {
            Self::NeverLoad => "never_load",
            Self::AlwaysLoad => "always_load",
        }
    }
}

impl Collection {
    pub(super) fn new(layout: SourceKind, commit: Option<String>) -> Self {
        Self {
            layout,
            commit,
            drafts: Vec::new(),
            skipped: BTreeMap::new(),
            unreachable: Vec::new(),
            overrides: BTreeMap::new(),
        }
    }

    /// The addresses that the drafts' helpers are fetched from.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.drafts
            .iter()
            .filter_map(|draft| draft.address.as_ref())
    }

    /// Keeps the draft of the helper at `place`, or the reason why there is none.
    pub(super) fn add(&mut self, place: &str, drafted: Drafted) {
        match drafted {
            Ok(draft) => self.drafts.push(Draft {
                place: place.to_owned(),
                ..draft
            }),
            Err(reason) => self.skip(place, reason),
        }
    }

    pub(super) fn skip(&mut self, place: &str, reason: impl Into<String>) {
        self.skipped.insert(place.to_owned(), reason.into());
    }
}
