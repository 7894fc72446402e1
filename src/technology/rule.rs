//! The form of a detection rule. `docs/rules.md` explains each key.
//!
//! The build script shares this file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::support::ids::TechId;

/// What a technology is, what proves that a repository uses it, and what people call it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// The name of the rule's table.
    pub id: TechId,
    pub name: String,
    pub category: Category,
    pub tier: Tier,
    pub implies: Vec<TechId>,
    pub stands_for: Vec<TechId>,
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

impl Rule {
    /// Whether this is a coding agent, which says who works on a project and not what it is.
    pub fn is_coding_agent(&self) -> bool {
        self.inference == Inference::Never
            && self.category == Category::Ai
            && self.tier == Tier::Tool
            && self.extensions.is_empty()
    }

    /// Whether this is a language with source files of its own, unlike a runtime such as .NET.
    pub fn is_source_language(&self) -> bool {
        self.category == Category::Language && !self.extensions.is_empty()
    }

    /// Whether this is a language that a stack is built on. Shell scripts and SQL are in any stack.
    pub fn is_stack_language(&self) -> bool {
        self.is_source_language() && self.inference != Inference::Never
    }

    /// The other technologies that the rule names.
    pub fn related(&self) -> impl Iterator<Item = &TechId> {
        self.implies
            .iter()
            .chain(&self.stands_for)
            .chain(&self.may_use)
    }

    /// Everything that would prove the technology, in words.
    pub fn proofs(&self) -> Vec<String> {
        let mut proofs = self.files.clone();
        for extension in &self.extensions {
            proofs.push(format!("*.{extension}"));
        }
        for (ecosystem, names) in &self.packages {
            proofs.extend(names.iter().map(|name| format!("{ecosystem} {name}")));
        }
        proofs.extend_from_slice(&self.keys);
        for marker in &self.markers {
            proofs.push(format!("{} in {}", marker.text, marker.file));
        }
        for (language, names) in &self.imports {
            proofs.extend(names.iter().map(|name| format!("{language} import {name}")));
        }
        proofs
    }
}

/// Literal text that proves a technology when a file of the given pattern holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub file: String,
    pub text: String,
}

/// The kind of a technology. Those of equal prominence are listed in this order.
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

/// How deeply a technology is part of a project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// It shapes the project, and can be primary.
    Core,
    /// It is used in the code.
    #[default]
    Library,
    /// It is used around the code, as a linter is.
    Tool,
}

/// What it means when a helper is named after the technology.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    /// The helper needs the technology.
    #[default]
    Needed,
    /// People operate the product from any repository, so only a helper about coding against it
    /// needs it.
    Service,
    /// The technology is useful in any repository, so its absence unloads nothing.
    Never,
}
