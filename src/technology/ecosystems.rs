//! The namespaces in which rules list packages and imports, and what `catalog/ecosystems.toml`
//! says about each.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::rule::Rule;
use crate::support::ids::TechId;

/// The package namespaces that the scanner's readers report.
pub const ECOSYSTEMS: &[&str] = &[
    "action",
    "ansible",
    "cargo",
    "composer",
    "cpp",
    "cran",
    "gem",
    "go",
    "gradle",
    "hackage",
    "helm",
    "hex",
    "hook",
    "image",
    "julia",
    "kubernetes",
    "maven",
    "model",
    "npm",
    "nuget",
    "pub",
    "pypi",
    RUNTIME,
    "swift",
    "terraform",
    "unity",
];

/// The ecosystem of what a manifest says that it runs on or is managed by, such as `node`.
pub const RUNTIME: &str = "runtime";

/// The languages whose imports the scanner's readers report.
pub const IMPORT_LANGUAGES: &[&str] = &["c", "python", "solidity", "swift"];

/// The namespace of a language's imports is this, followed by the language.
pub const IMPORT_PREFIX: &str = "import:";

const TABLE: &str = include_str!("../../catalog/ecosystems.toml");

/// What sets one namespace apart. The table's opening comment explains each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    languages: Vec<TechId>,
    hyphenated: bool,
    shortening: Option<Shortening>,
    pub sampled_widely: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shortening {
    LastParts,
    Parents,
}

/// The namespace of the imports of `language`.
pub fn import_space(language: &str) -> String {
    format!("{IMPORT_PREFIX}{language}")
}

/// The conventions of a namespace, which are the defaults unless the table says otherwise.
pub fn conventions(space: &str) -> &'static Conventions {
    // A test makes sure that the table parses.
    static BY_SPACE: LazyLock<BTreeMap<String, Conventions>> =
        LazyLock::new(|| toml::from_str(TABLE).unwrap_or_default());
    static DEFAULT: LazyLock<Conventions> = LazyLock::new(Conventions::default);
    BY_SPACE.get(space).unwrap_or(&DEFAULT)
}

impl Conventions {
    /// A name from a rule, spelled as the facts that it is compared with.
    pub fn normalise(&self, name: &str) -> String {
        let name = name.to_lowercase();
        if self.hyphenated {
            name.replace(['_', '.'], "-")
        } else {
            name
        }
    }

    /// `name`, and the shorter names that it also goes by.
    pub fn spellings<'a>(&self, name: &'a str) -> Vec<&'a str> {
        let mut spellings = vec![name];
        match self.shortening {
            Some(Shortening::LastParts) => {
                spellings.extend(name.match_indices('/').map(|(slash, _)| &name[slash + 1..]));
            }
            Some(Shortening::Parents) => {
                spellings.extend(name.match_indices('.').map(|(dot, _)| &name[..dot]));
            }
            None => {}
        }
        spellings
    }
}

impl Rule {
    /// The languages whose package managers have this technology.
    pub fn languages(&self) -> impl Iterator<Item = &'static TechId> {
        self.packages
            .keys()
            .flat_map(|ecosystem| &conventions(ecosystem).languages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::technology::Technologies;

    #[test]
    fn the_table_parses_and_names_only_known_namespaces_and_languages() {
        let table: BTreeMap<String, Conventions> = toml::from_str(TABLE).unwrap();
        let technologies = Technologies::shipped();
        for (space, conventions) in &table {
            let is_known = match space.strip_prefix(IMPORT_PREFIX) {
                Some(language) => IMPORT_LANGUAGES.contains(&language),
                None => ECOSYSTEMS.contains(&space.as_str()),
            };
            assert!(is_known, "{space}");
            for language in &conventions.languages {
                assert!(technologies.get(language).is_some(), "{language}");
            }
        }
    }
}
