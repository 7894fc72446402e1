//! Tells copies of one text apart from different texts.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// A body of fewer terms has no fingerprint: short ones are alike by chance.
const MIN_TERMS: usize = 30;
/// How many of the 64 bits may differ between copies. Unrelated texts differ in about 32.
const MAX_DIFFERING_BITS: u32 = 10;

/// A SimHash of a helper's body, which changes little when the body does. Zero stands for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fingerprint(pub(super) u64);

impl Fingerprint {
    /// `terms` has a space after each term.
    pub(super) fn of(terms: &str) -> Self {
        let hashes: Vec<u64> = terms
            .split_terminator(' ')
            .map(|term| FxBuildHasher.hash_one(term))
            .collect();
        if hashes.len() < MIN_TERMS {
            return Self(0);
        }
        // Each distinct pair of neighbouring terms votes once on every bit, so that boilerplate
        // which is repeated many times does not decide.
        let mut pairs: Vec<u64> = hashes
            .windows(2)
            .map(|pair| scramble(pair[0].rotate_left(17) ^ pair[1]))
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut fingerprint = 0;
        for bit in 0..u64::BITS {
            let votes = pairs.iter().filter(|&&pair| (pair >> bit) & 1 == 1).count();
            if votes * 2 > pairs.len() {
                fingerprint |= 1 << bit;
            }
        }
        Self(fingerprint)
    }

    pub fn is_copy_of(self, other: Self) -> bool {
        self.0 != 0 && other.0 != 0 && (self.0 ^ other.0).count_ones() <= MAX_DIFFERING_BITS
    }
}

/// Spreads a hash evenly over all of its bits.
fn scramble(hash: u64) -> u64 {
    let mixed = (hash ^ (hash >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}
