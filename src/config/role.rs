//! The roles that a folder of the repository can have.

use serde::{Deserialize, Serialize};

/// What a folder of the repository is for. Evidence counts most in the first role, and least in
/// the last.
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

    /// Whether a scan goes into a folder with this role.
    pub fn is_walked(self) -> bool {
        self <= Self::Runner
    }

    /// The role under which the folder is listed as set aside. None if it is not listed.
    pub fn reported(self) -> Option<Self> {
        match self {
            Self::Product | Self::Tooling | Self::Tests => None,
            Self::Runner => Some(Self::Generated),
            other => Some(other),
        }
    }
}
