//! A direct dependency that may ship skills.

use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::support::ids::TechId;
use crate::technology::Technologies;

/// An ecosystem whose packages ship skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ecosystem {
    Npm,
    Python,
    Composer,
}

impl Ecosystem {
    pub(super) const ALL: [Self; 3] = [Self::Npm, Self::Python, Self::Composer];

    /// As the detection rules spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Python => "pypi",
            Self::Composer => "composer",
        }
    }
}

/// A direct dependency, as one manifest declares it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    pub ecosystem: Ecosystem,
    /// As the repository wrote it, so it is not yet safe to join to a path.
    pub name: String,
    pub manifest: String,
    pub line: usize,
}

impl Declared {
    /// The technologies that the package is proof of.
    pub fn technologies(&self, technologies: &Technologies) -> Vec<TechId> {
        let names = Names::new(technologies.all());
        let rules = names.rules_listing(self.ecosystem.name(), &self.name);
        rules.into_iter().map(|rule| rule.id.clone()).collect()
    }
}
