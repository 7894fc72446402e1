//! How long the name, the description and the body of documents are, in terms.

use serde::{Deserialize, Serialize};

/// The lengths of one document's name, description and body.
#[derive(Clone, Copy)]
pub struct Lengths(pub [u16; 3]);

impl Lengths {
    /// As one number, for a column of the index.
    pub fn pack(self) -> u64 {
        let [name, description, body] = self.0.map(u64::from);
        name | description << 16 | body << 32
    }

    pub fn unpack(packed: u64) -> Self {
        Self([packed as u16, (packed >> 16) as u16, (packed >> 32) as u16])
    }
}

/// What it takes to work out the mean length of each field over many documents.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    terms: [u64; 3],
    /// Only those in which the field is not empty. A catalog entry has no body, and must not make
    /// every skill's body look long.
    documents: [u64; 3],
}

impl Totals {
    pub fn count(&mut self, lengths: Lengths) {
        for (field, length) in lengths.0.into_iter().enumerate() {
            self.terms[field] += u64::from(length);
            self.documents[field] += u64::from(length > 0);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for field in 0..self.terms.len() {
            self.terms[field] += other.terms[field];
            self.documents[field] += other.documents[field];
        }
    }

    pub fn means(&self) -> [f32; 3] {
        std::array::from_fn(|field| {
            self.terms[field].max(1) as f32 / self.documents[field].max(1) as f32
        })
    }
}
