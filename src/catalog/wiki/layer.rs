//! Whose word a page is.

use serde::{Deserialize, Serialize};

/// From the earliest layer to the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    /// Built into the binary.
    Shipped,
    /// In a pack.
    Imported,
    User,
    Repository,
}

impl Layer {
    /// Whether a person wrote its pages, about the helpers that they have.
    pub fn is_by_hand(self) -> bool {
        matches!(self, Self::User | Self::Repository)
    }
}
