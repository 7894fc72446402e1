//! The vectors that one model has worked out, by the hash of their text. They are held in memory
//! and in one cache file, which every repository and every process shares.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::model::{self, Vector};
use crate::support::cache::Cache;

const FILE_PREFIX: &str = "vectors-";
/// The files of this many models are kept, so that trying another does not lose the first's work.
const MAX_FILES: usize = 3;
/// About 8 MB with the default model. Beyond it the oldest go, but never one of the library at
/// hand.
const MAX_VECTORS: usize = 20_000;

/// What a text's vector is kept under.
pub type Key = u64;

pub fn key(text: &str) -> Key {
    FxBuildHasher.hash_one(text)
}

pub struct Vectors {
    file: String,
    /// The oldest first, as in the file.
    known: Mutex<Vec<(Key, Vector)>>,
}

impl Vectors {
    /// `identity` must differ whenever the model does.
    pub fn new(identity: u64) -> Self {
        Self {
            file: format!("{FILE_PREFIX}{identity:016x}"),
            known: Mutex::default(),
        }
    }

    /// Those of `keys` that have no vector. The file is read only if memory lacks some.
    pub fn missing(&self, cache: &Cache, keys: &[Key]) -> FxHashSet<Key> {
        let mut known = self.lock();
        if keys_without_vector(&known, keys).is_empty() {
            return FxHashSet::default();
        }
        self.merge_file(cache, &mut known);
        keys_without_vector(&known, keys)
    }

    /// Keeps new vectors, together with any that another process has stored meanwhile. `in_use`
    /// are the keys of the library at hand.
    pub fn add(&self, cache: &Cache, new: Vec<(Key, Vector)>, in_use: &[Key]) {
        let _other_processes = cache.lock("vectors");
        let mut known = self.lock();
        self.merge_file(cache, &mut known);
        merge(&mut known, new);
        evict(&mut known, in_use, MAX_VECTORS);
        cache.across_builds().store(&self.file, &*known);
        cache.keep_newest(FILE_PREFIX, MAX_FILES);
    }

    /// The cosine between `asked` and the vector of each of `keys` that has one.
    pub fn cosines(&self, asked: &[i8], keys: &[Key]) -> Vec<Option<f32>> {
        let known = self.lock();
        let by_key: FxHashMap<Key, &Vector> =
            known.iter().map(|(key, vector)| (*key, vector)).collect();
        keys.iter()
            .map(|key| Some(model::cosine(asked, by_key.get(key)?)))
            .collect()
    }

    fn merge_file(&self, cache: &Cache, known: &mut Vec<(Key, Vector)>) {
        if let Some(stored) = cache.across_builds().load(&self.file) {
            merge(known, stored);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Key, Vector)>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn keys_without_vector(known: &[(Key, Vector)], keys: &[Key]) -> FxHashSet<Key> {
    let mut missing: FxHashSet<Key> = keys.iter().copied().collect();
    for (key, _) in known {
        missing.remove(key);
    }
    missing
}

fn merge(known: &mut Vec<(Key, Vector)>, others: Vec<(Key, Vector)>) {
    let mut seen: FxHashSet<Key> = known.iter().map(|(key, _)| *key).collect();
    known.extend(others.into_iter().filter(|(key, _)| seen.insert(*key)));
}

/// Drops the oldest vectors that are not in use, until `limit` are left.
fn evict(known: &mut Vec<(Key, Vector)>, in_use: &[Key], limit: usize) {
    let in_use: FxHashSet<&Key> = in_use.iter().collect();
    let mut excess = known.len().saturating_sub(limit);
    known.retain(|(key, _)| {
        if excess == 0 || in_use.contains(key) {
            return true;
        }
        excess -= 1;
        false
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn entries(keys: &[Key]) -> Vec<(Key, Vector)> {
        keys.iter().map(|&key| (key, vec![1])).collect()
    }

    #[test]
    fn the_oldest_vectors_that_are_not_in_use_go_first() {
        let mut known = entries(&[1, 2, 3, 4, 5]);
        evict(&mut known, &[1], 3);
        assert_eq!(known, entries(&[1, 4, 5]));
        evict(&mut known, &[1, 4], 1);
        assert_eq!(known, entries(&[1, 4]));
    }

    #[test]
    fn two_writers_keep_each_others_vectors() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path().into()), "", Arc::new(|_, _, _| {}));
        let first = Vectors::new(7);
        let second = Vectors::new(7);
        first.add(&cache, entries(&[1]), &[]);
        second.add(&cache, entries(&[2]), &[]);
        first.add(&cache, entries(&[3]), &[]);
        let missing = Vectors::new(7).missing(&cache, &[1, 2, 3, 4]);
        assert_eq!(Vec::from_iter(missing), [4]);
    }
}
