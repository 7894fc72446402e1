//! A trace of a task that is enough to tell a like task from an unlike one, and no more.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Every term is hashed to one of this many numbers. They are so few that many words share each,
/// so hashing a dictionary does not give the words back. Yet two tasks seldom share one by chance.
const HASH_VALUES: u16 = 4096;
/// Of a longer task the lowest hashes are kept, which is the same sample for every task.
const MAX_HASHES: usize = 24;
/// Two tasks are alike if more than this share of all their hashes is in both.
const LIKE_SHARE: f64 = 0.5;

/// The short hashes of a task's terms, without their order. It is empty if no task is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeSet<u16>")]
pub struct TaskSketch(BTreeSet<u16>);

impl TaskSketch {
    pub fn of_terms(terms: &BTreeSet<String>) -> Self {
        let hashes: BTreeSet<u16> = terms.iter().map(|term| short_hash(term)).collect();
        Self::from(hashes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An empty sketch is like no other.
    pub fn is_like(&self, other: &Self) -> bool {
        let in_both = 2 * self.0.intersection(&other.0).count();
        in_both as f64 > LIKE_SHARE * (self.0.len() + other.0.len()) as f64
    }
}

impl From<BTreeSet<u16>> for TaskSketch {
    fn from(hashes: BTreeSet<u16>) -> Self {
        Self(hashes.into_iter().take(MAX_HASHES).collect())
    }
}

/// Sketches are stored, so the hash must be the same in every release and on every machine.
fn short_hash(term: &str) -> u16 {
    let digest = Sha256::digest(term);
    u16::from_be_bytes([digest[0], digest[1]]) % HASH_VALUES
}
