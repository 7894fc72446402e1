//! The form of a detection rule; `docs/rules.md` explains each key. The build script shares this file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::support::ids::TechId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// The name of the rule's table.
    pub id: TechId,
    pub name: String,
    pub category: Category,
    pub tier: Tier,
    pub implies: Vec<TechId>,
    pub may_use: Vec<TechId>,

    pub files: Vec<String>,
    pub hints: Vec<String>,
    pub extensions: Vec<String>,
    pub shebangs: Vec<String>,
    pub packages: BTreeMap<String, Vec<String>>,
    pub imports: BTreeMap<String, Vec<String>>,
    pub keys: Vec<String>,
    pub markers: Vec<Marker>,
    pub env: Vec<String>,
    pub versioned: Vec<String>,

    pub aliases: Vec<String>,
    pub terms: Vec<String>,
    pub ambiguous: Vec<String>,
    pub inference: Inference,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub file: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Language,
    #[default]
    Framework,
    Data,
    Infrastructure,
    Ai,
    Testing,
    Docs,
    Build,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Core,
    #[default]
    Library,
    Tool,
}

/// What it means when a helper is named after the technology.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    #[default]
    Needed,
    Service,
    Never,
}
