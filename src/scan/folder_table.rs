//! What a folder's name or contents say about it, as `catalog/folders.toml` has it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::config::role::Role;
use crate::support::ids::TechId;
use crate::support::wildcard::Wildcard;

const SOURCE: &str = include_str!("../../catalog/folders.toml");

// A test makes sure that the table parses.
pub static TABLE: LazyLock<FolderTable> =
    LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

/// The comments in `catalog/folders.toml` explain each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FolderTable {
    pub source_roots: Vec<String>,
    pub site_generators: Vec<TechId>,
    sites: Vec<Wildcard>,
    pub conventional: Vec<String>,
    never_members: Vec<String>,
    unreported: Vec<String>,
    pub hosting: Hosting,
    pub names: NamesByRole,
    pub at_top: NamesByRole,
    pub in_tests: NamesByRole,
    pub in_hidden: NamesByRole,
    pub beside: BTreeMap<String, NamesByRole>,
    pub holding: BTreeMap<String, Role>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hosting {
    pub files: Vec<String>,
    pub keys: Vec<String>,
    pub words: Vec<String>,
}

impl FolderTable {
    /// Whether a folder of this lowercase name is documentation when it holds a site generator.
    pub fn may_be_site(&self, name: &str) -> bool {
        let docs = self.names.0.get(&Role::Docs);
        any_matches(&self.sites, name) || docs.is_some_and(|docs| any_matches(docs, name))
    }

    /// Whether a folder of this name keeps its role even where a workspace's pattern matches it.
    pub fn is_never_member(&self, name: &str) -> bool {
        self.never_members.iter().any(|never| never == name)
    }

    /// Whether this is the name of version control's folder or a cache, which no profile mentions.
    pub fn is_unreported(&self, name: &str) -> bool {
        self.unreported
            .iter()
            .any(|unreported| unreported.eq_ignore_ascii_case(name))
    }
}

/// The patterns of the folder names that suggest each role.
#[derive(Default, Deserialize)]
pub struct NamesByRole(BTreeMap<Role, Vec<Wildcard>>);

impl NamesByRole {
    /// The least believed of the roles that a lowercase name suggests.
    pub fn role_of(&self, name: &str) -> Option<Role> {
        self.0
            .iter()
            .rfind(|(_, patterns)| any_matches(patterns, name))
            .map(|(&role, _)| role)
    }
}

fn any_matches(patterns: &[Wildcard], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_parses() {
        toml::from_str::<FolderTable>(SOURCE).unwrap();
    }
}
