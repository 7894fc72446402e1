//! The roles that a folder of the repository can have.

use serde::{Deserialize, Serialize};

/// What a folder of the repository is, from the most believed to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Product,
    Tooling,
    Tests,
    Docs,
    /// A native project that a cross-platform toolkit generated to host the app.
    Runner,
    Example,
    Fixture,
    Template,
    Vendored,
    Generated,
}

impl Role {
    /// The roles that users see and set.
    pub const NAMED: [Self; 7] = [
        Self::Product,
        Self::Docs,
        Self::Example,
        Self::Fixture,
        Self::Template,
        Self::Vendored,
        Self::Generated,
    ];

    pub fn is_walked(self) -> bool {
        self <= Self::Runner
    }

    /// How the folder is listed among those set aside, if it is.
    pub fn reported(self) -> Option<Self> {
        match self {
            Self::Product | Self::Tooling | Self::Tests => None,
            Self::Runner => Some(Self::Generated),
            other => Some(other),
        }
    }
}
