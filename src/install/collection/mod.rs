//! Turns someone's collection of helpers into pages that point at them. Their instructions are not
//! copied.
//!
//! There is one reader for each sort of source: `tree`, `ctx` and `registry`.

mod contents;
mod ctx;
mod draft;
mod layout;
mod registry;
mod registry_input;
mod registry_launch;
mod tree;

use anyhow::Result;

pub use self::contents::Collection;
pub(super) use self::draft::Draft;
pub use self::layout::helpers;
pub(super) use self::registry::is_registry;
use crate::context::Context;
use crate::source::Fetcher;
use crate::source::origin::Origin;
use crate::support::cache::Cache;
use crate::technology::Technologies;

/// What the readers need of the context.
#[derive(Clone, Copy)]
pub(super) struct Importer<'a> {
    fetcher: Fetcher<'a>,
    technologies: &'a Technologies,
    cache: &'a Cache,
}

impl<'a> Importer<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            fetcher: context.fetcher(),
            technologies: &context.settings.technologies,
            cache: &context.cache,
        }
    }

    /// Fetches `origin`, and reads it as whatever sort of source it turns out to be.
    pub fn read(&self, origin: &Origin) -> Result<Collection> {
        if is_registry(origin) {
            return self.read_registry(origin);
        }
        let fetched = layout::FetchedTree::open(self.fetcher, origin)?;
        if ctx::is_wiki(&fetched) {
            self.read_wiki(&fetched)
        } else {
            self.read_tree(&fetched)
        }
    }
}
