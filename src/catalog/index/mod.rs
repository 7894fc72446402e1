//! The full-text index: a cache of postings, shared by every run and every repository of one user.
//!
//! A document is known by a hash of its contents. A run adds the documents that it misses, and scores
//! only its own, with statistics over those alone. So an index with any history answers as a fresh one does.

mod document;
mod packs;
mod score;
mod store;
pub mod terms;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::{Searcher, Term};

use self::document::{Fields, Sketch};
pub use self::document::{Fingerprint, key};
pub use self::packs::{Label, Packs};
pub use self::score::Posting;
use self::store::Store;
use super::library::Helper;
use crate::support::cache::Cache;
use crate::technology::Technologies;

const NAME: &str = "helpers";
/// From this many documents that a run does not use, those whose files are gone are removed.
const PRUNE_FROM: usize = 500;

/// The index as one list of helpers sees it. A slot is a place in that list.
pub struct Index {
    searcher: Searcher,
    fields: Fields,
    /// For each segment, the slot of each document that is in use.
    slots: Vec<Vec<Option<u32>>>,
    /// By slot; None where the index lacks the document, or has given it to an earlier slot.
    sketches: Vec<Option<Sketch>>,
    /// Each field's terms in all, and how many documents have any.
    lengths: [(u64, u64); 3],
    /// Their slots follow those of the list.
    packs: Option<Packs>,
    /// How many slots have a document.
    size: usize,
}

impl Index {
    /// Brings the cache up to date with `helpers`. Where it cannot be written, memory stands in.
    pub fn sync(cache: &Cache, helpers: &[Helper], technologies: &Technologies) -> Result<Self> {
        let keys: Vec<u64> = helpers.par_iter().map(key).collect();
        let update = |store: &Store| Self::update(store, &keys, helpers, cache, technologies);
        let on_disk = Self::cached(cache, &keys).filter(|index| index.missing(&keys).is_empty());
        on_disk
            .or_else(|| update(&Store::for_writing(cache, NAME).ok()?).ok())
            .map_or_else(|| update(&Store::in_memory()), Ok)
    }

    /// What the cache has of the documents with these keys. Never waits, and never writes.
    pub fn cached(cache: &Cache, keys: &[u64]) -> Option<Self> {
        Self::view(&Store::for_reading(cache, NAME)?, keys).ok()
    }

    pub fn exists(cache: &Cache) -> bool {
        Store::is_sealed(cache, NAME)
    }

    fn view(store: &Store, keys: &[u64]) -> Result<Self> {
        let searcher = store.searcher()?;
        let mut wanted: FxHashMap<u64, u32> = keys
            .iter()
            .zip(0..keys.len() as u32)
            .rev()
            .map(|(&key, slot)| (key, slot))
            .collect();
        let mut sketches = vec![None; keys.len()];
        let mut slots = Vec::new();
        for segment in searcher.segment_readers() {
            let mut in_segment = vec![None; segment.max_doc() as usize];
            for (doc, key, sketch) in document::sketches(segment)? {
                if let Some(slot) = wanted.remove(&key) {
                    (in_segment[doc as usize], sketches[slot as usize]) =
                        (Some(slot), Some(sketch));
                }
            }
            slots.push(in_segment);
        }
        let mut lengths = [(0, 0); 3];
        sketches
            .iter()
            .flatten()
            .for_each(|sketch: &Sketch| document::count_lengths(&mut lengths, sketch.lengths));
        let size = sketches.iter().flatten().count();
        Ok(Self {
            searcher,
            fields: Fields::new().1,
            slots,
            sketches,
            lengths,
            packs: None,
            size,
        })
    }

    /// The first slot of each key that has no document.
    fn missing(&self, keys: &[u64]) -> Vec<usize> {
        if self.size == keys.len() {
            return Vec::new();
        }
        let mut seen = FxHashSet::default();
        (0..keys.len())
            .filter(|&slot| seen.insert(keys[slot]) && self.sketches[slot].is_none())
            .collect()
    }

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
        for key in before.outdated(missing.iter().map(|&slot| &helpers[slot]))? {
            writer.delete_term(Term::from_field_u64(before.fields.key, key));
        }
        let count = cache.counter("indexing", missing.len());
        missing
            .par_iter()
            .try_for_each_init(FxHashMap::default, |stems, &slot| {
                count();
                writer
                    .add_document(
                        before
                            .fields
                            .document(keys[slot], &helpers[slot], technologies, stems)
                            .0,
                    )
                    .map(drop)
            })?;
        store.commit(writer, "")?;
        Self::view(store, keys)
    }

    /// The keys of unused documents that `fresh` helpers replace, or whose files are gone.
    fn outdated<'a>(&self, fresh: impl Iterator<Item = &'a Helper>) -> Result<Vec<u64>> {
        let replaced: FxHashSet<u64> = fresh.map(document::owner).collect();
        let is_crowded = self.searcher.num_docs() as usize >= self.size + PRUNE_FROM;
        let mut outdated = Vec::new();
        for (segment, slots) in self.searcher.segment_readers().iter().zip(&self.slots) {
            let stored = segment.get_store_reader(1)?;
            for (doc, key, sketch) in
                document::sketches(segment)?.filter(|(doc, ..)| slots[*doc as usize].is_none())
            {
                if replaced.contains(&sketch.owner)
                    || (is_crowded && self.fields.is_gone(&stored.get(doc)?))
                {
                    outdated.push(key);
                }
            }
        }
        Ok(outdated)
    }

    /// Searches `packs` too, with statistics over both.
    pub fn with_packs(mut self, packs: &Packs) -> Self {
        for (own, (sum, count)) in self.lengths.iter_mut().zip(packs.lengths()) {
            *own = (own.0 + sum, own.1 + count);
        }
        Self {
            size: self.size + packs.size(),
            packs: Some(packs.clone()),
            ..self
        }
    }

    /// How many slots there are, those of the packs included.
    pub fn slots(&self) -> usize {
        self.sketches.len() + self.packs.as_ref().map_or(0, Packs::size)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn fingerprint(&self, slot: usize) -> Fingerprint {
        self.sketches
            .get(slot)
            .copied()
            .flatten()
            .map(|sketch| sketch.fingerprint)
            .unwrap_or_default()
    }
}
