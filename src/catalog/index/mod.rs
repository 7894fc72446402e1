//! The full-text index: a cache of postings, shared by every run and every repository of one user.
//!
//! A document is known by a hash of its contents. A run adds the documents that it misses, and
//! scores only its own, with statistics over those alone. So an index with any history answers as a
//! fresh one does.

mod document;
mod fingerprint;
mod lengths;
pub mod marks;
mod packs;
mod score;
mod store;
pub mod terms;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::{DocAddress, Searcher, Term};

pub use self::document::key;
use self::document::{Columns, Fields, Stems};
use self::fingerprint::Fingerprint;
use self::lengths::Totals;
pub use self::packs::{Label, PackedPage, Packs};
pub use self::score::{Bm25, Holder, Posting};
use self::store::Store;
use super::instructions::instructions;
use super::library::Helper;
use super::slot::{Slot, with_slots};
use crate::support::cache::Cache;
use crate::technology::Technologies;

const NAME: &str = "helpers";
/// Once this many documents are not used by a run, those whose files are gone are removed.
const PRUNE_FROM: usize = 500;

/// The index as one library sees it.
pub struct Index {
    searcher: Searcher,
    fields: Fields,
    /// In the order of the searcher's segments.
    segments: Vec<Segment>,
    /// In the library's order. None where the index lacks the document, or where an earlier helper
    /// has the very same.
    documents: Vec<Option<DocAddress>>,
    totals: Totals,
    /// The imported pages, which are searched too.
    packs: Option<Packs>,
    size: usize,
    /// False where memory stands in, so that no other process sees what it holds.
    pub is_on_disk: bool,
}

struct Segment {
    columns: Columns,
    /// For each document, the slot of its helper. None if the library has no such.
    slots: Vec<Option<Slot>>,
}

impl Index {
    /// Brings the cache up to date with `helpers`. Where it cannot be written, or a helper's text
    /// cannot be read, memory stands in.
    pub fn sync(cache: &Cache, helpers: &[Helper], technologies: &Technologies) -> Result<Self> {
        let keys: Vec<u64> = helpers.par_iter().map(key).collect();
        if let Some(index) = Self::cached(cache, &keys)
            && index.missing(&keys).is_empty()
        {
            return Ok(index);
        }
        if let Ok(store) = Store::for_writing(cache, NAME)
            && let Ok(index) = Self::update(&store, &keys, helpers, cache, technologies)
        {
            return Ok(index);
        }
        Self::update(&Store::in_memory(), &keys, helpers, cache, technologies)
    }

    /// What the cache has of the documents with these keys. It never waits, and never writes.
    pub fn cached(cache: &Cache, keys: &[u64]) -> Option<Self> {
        Self::view(&Store::for_reading(cache, NAME)?, keys).ok()
    }

    pub fn exists(cache: &Cache) -> bool {
        Store::is_sealed(cache, NAME)
    }

    /// Finds the document of each key in a store. `keys` are in the library's order.
    fn view(store: &Store, keys: &[u64]) -> Result<Self> {
        let searcher = store.searcher()?;
        let mut wanted: FxHashMap<u64, Slot> = FxHashMap::default();
        wanted.reserve(keys.len());
        for (slot, &key) in with_slots(keys) {
            wanted.entry(key).or_insert(slot);
        }

        let mut segments = Vec::new();
        let mut documents = vec![None; keys.len()];
        let mut totals = Totals::default();
        let mut size = 0;
        for (number, reader) in (0..).zip(searcher.segment_readers()) {
            let columns = Columns::open(reader)?;
            let mut slots = vec![None; reader.max_doc() as usize];
            for doc in reader.doc_ids_alive() {
                if let Some(&slot) = wanted.get(&columns.key(doc))
                    && documents[slot].is_none()
                {
                    slots[doc as usize] = Some(slot);
                    documents[slot] = Some(DocAddress::new(number, doc));
                    totals.count(columns.lengths(doc));
                    size += 1;
                }
            }
            segments.push(Segment { columns, slots });
        }
        Ok(Self {
            searcher,
            fields: Fields::new(),
            segments,
            documents,
            totals,
            packs: None,
            size,
            is_on_disk: store.is_on_disk(),
        })
    }

    /// The first slot of each key that has no document.
    fn missing(&self, keys: &[u64]) -> Vec<Slot> {
        let mut missing = Vec::new();
        if self.size == keys.len() {
            return missing;
        }
        let mut seen = FxHashSet::default();
        for (slot, key) in with_slots(keys) {
            if seen.insert(key) && self.documents[slot].is_none() {
                missing.push(slot);
            }
        }
        missing
    }

    /// Adds the missing documents to a store, and removes those that they replace.
    fn update(
        store: &Store,
        keys: &[u64],
        helpers: &[Helper],
        cache: &Cache,
        technologies: &Technologies,
    ) -> Result<Self> {
        // Another process may have done the work while this one waited for its turn.
        let before = Self::view(store, keys)?;
        let missing = before.missing(keys);
        if missing.is_empty() {
            return Ok(before);
        }
        let writer = store.writer()?;
        let owners = missing
            .iter()
            .map(|&slot| document::owner(&helpers[slot]))
            .collect();
        for key in before.outdated(&owners)? {
            writer.delete_term(Term::from_field_u64(before.fields.key, key));
        }
        let count_one = cache.counter("indexing", missing.len());
        missing
            .par_iter()
            .try_for_each_init(Stems::default, |stems, &slot| {
                count_one();
                let helper = &helpers[slot];
                let body = match instructions(helper) {
                    Ok(body) => body.unwrap_or_default(),
                    // On disk the gap would outlast its cause.
                    Err(error) if store.is_on_disk() => return Err(error),
                    // It is still found by its name and description, and serving it says why it
                    // cannot be read.
                    Err(_) => String::new(),
                };
                let fields = &before.fields;
                let (document, _) = fields.document(keys[slot], helper, &body, technologies, stems);
                writer.add_document(document)?;
                Ok(())
            })?;
        store.commit(writer, "")?;
        Self::view(store, keys)
    }

    /// The keys of the unused documents that are earlier versions of the helpers with these owners,
    /// or whose files are gone.
    fn outdated(&self, owners: &FxHashSet<u64>) -> Result<Vec<u64>> {
        let is_crowded = self.searcher.num_docs() as usize >= self.size + PRUNE_FROM;
        let mut outdated = Vec::new();
        for (reader, segment) in self.searcher.segment_readers().iter().zip(&self.segments) {
            let stored = reader.get_store_reader(1)?;
            for doc in reader.doc_ids_alive() {
                if segment.slots[doc as usize].is_some() {
                    continue;
                }
                if owners.contains(&segment.columns.owner(doc))
                    || (is_crowded && self.fields.is_gone(&stored.get(doc)?))
                {
                    outdated.push(segment.columns.key(doc));
                }
            }
        }
        Ok(outdated)
    }

    /// Searches `packs` too, with statistics over both.
    pub fn with_packs(mut self, packs: &Packs) -> Self {
        self.totals.merge(packs.totals());
        self.size += packs.size();
        self.packs = Some(packs.clone());
        self
    }

    /// How many helpers of the library it was opened for.
    pub fn slot_count(&self) -> usize {
        self.documents.len()
    }

    /// How many imported pages it searches.
    pub fn packed_count(&self) -> usize {
        self.packs.as_ref().map_or(0, Packs::size)
    }

    /// How many documents it searches in all.
    pub fn size(&self) -> usize {
        self.size
    }

    /// An imported helper has none, since only its page is known.
    pub fn fingerprint(&self, slot: Slot) -> Fingerprint {
        let Some(Some(address)) = self.documents.get(slot.position()) else {
            return Fingerprint::default();
        };
        let segment = &self.segments[address.segment_ord as usize];
        segment.columns.fingerprint(address.doc_id)
    }
}
