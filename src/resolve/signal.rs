//! One part of a helper's score.

use std::fmt;

use serde::Serialize;

use crate::support::text;

#[derive(Clone, Debug, Serialize)]
pub struct Signal {
    #[serde(rename = "signal")]
    pub kind: SignalKind,
    /// What it adds to the score.
    pub value: f64,
    pub detail: String,
    /// For a signal that came over the graph, the technologies and helpers on its way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
}

/// Each but `AlwaysLoad` has the weight of the same name in the config, which says what it
/// measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SignalKind {
    AlwaysLoad,
    Stack,
    Family,
    Task,
    Tags,
    Category,
    Subcategory,
    Similarity,
    Links,
    InstalledWith,
    Source,
    Type,
    Adoption,
    Usage,
    Feedback,
    Quality,
    Security,
}

impl fmt::Display for SignalKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::label(self))
    }
}
