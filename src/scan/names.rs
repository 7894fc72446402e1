//! Looks the names of packages, imports, config keys and variables up in the rules.
//!
//! Each kind of name has a namespace, or "space", of its own. Case does not count in any of them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::facts::{ENV, KEY};
use crate::support::wildcard::Wildcard;
use crate::technology::ecosystems::{self, IMPORT_PREFIX, RUNTIME};
use crate::technology::{ECOSYSTEMS, IMPORT_LANGUAGES, Rule};

/// The names that the rules list, by namespace.
pub struct Names<'a> {
    rules: &'a [Rule],
    /// Each is built on first use, since a repository meets few ecosystems.
    spaces: FxHashMap<String, OnceLock<Space<'a>>>,
}

/// The lowercase names of one namespace.
#[derive(Default)]
struct Space<'a> {
    exact: FxHashMap<String, Vec<&'a Rule>>,
    /// The names that end in `*`, without it.
    prefixes: Vec<(String, &'a Rule)>,
}

impl<'a> Names<'a> {
    pub fn new(rules: &'a [Rule]) -> Self {
        let mut spaces = FxHashMap::default();
        for &space in ECOSYSTEMS.iter().chain(&[KEY, ENV]) {
            spaces.insert(space.to_owned(), OnceLock::new());
        }
        for language in IMPORT_LANGUAGES {
            spaces.insert(ecosystems::import_space(language), OnceLock::new());
        }
        Self { rules, spaces }
    }

    /// The rules that list `name` in `space`, in the order of their ids.
    pub fn rules_listing(&self, space: &str, name: &str) -> Vec<&'a Rule> {
        let Some(names) = self.spaces.get(space) else {
            return Vec::new();
        };
        let names = names.get_or_init(|| Space::new(self.rules, space));
        let name = name.to_lowercase();
        let mut rules: Vec<&Rule> = Vec::new();
        for spelling in ecosystems::conventions(space).spellings(&name) {
            if let Some(exact) = names.exact.get(spelling) {
                rules.extend(exact);
            }
            for (prefix, rule) in &names.prefixes {
                if spelling.starts_with(prefix) {
                    rules.push(rule);
                }
            }
        }
        rules.sort_by_key(|rule| &rule.id);
        rules.dedup_by_key(|rule| &rule.id);
        rules
    }
}

impl<'a> Space<'a> {
    fn new(rules: &'a [Rule], space: &str) -> Self {
        let conventions = ecosystems::conventions(space);
        let mut names = Self::default();
        for rule in rules {
            for name in listed_names(rule, space) {
                names.add(conventions.normalise(name), rule);
            }
            // A rule may take its version from a runtime that it does not list as proof.
            if space == RUNTIME {
                for name in versioned_names(rule, space) {
                    names.add(conventions.normalise(name), rule);
                }
            }
        }
        names
    }

    fn add(&mut self, name: String, rule: &'a Rule) {
        match name.strip_suffix('*') {
            Some(prefix) => self.prefixes.push((prefix.to_owned(), rule)),
            None => self.exact.entry(name).or_default().push(rule),
        }
    }
}

/// The names that `rule` lists in `space`, as they are written.
pub fn listed_names<'a>(rule: &'a Rule, space: &str) -> &'a [String] {
    let names = match (space, space.strip_prefix(IMPORT_PREFIX)) {
        (KEY, _) => return &rule.keys,
        (ENV, _) => return &rule.env,
        (_, Some(language)) => rule.imports.get(language),
        (ecosystem, None) => rule.packages.get(ecosystem),
    };
    names.map_or(&[], Vec::as_slice)
}

/// The names in `space` that the rule's `versioned` lists.
fn versioned_names<'a>(rule: &'a Rule, space: &str) -> impl Iterator<Item = &'a str> {
    rule.versioned
        .iter()
        .filter_map(move |package| package.strip_prefix(space)?.strip_prefix(':'))
}

/// Whether the version of the package `name` is the technology's own. A driver's is not its
/// database's, for example.
pub fn is_versioned(rule: &Rule, space: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let conventions = ecosystems::conventions(space);
    let spellings = conventions.spellings(&name);
    versioned_names(rule, space).any(|pattern| {
        let pattern = Wildcard::new(conventions.normalise(pattern));
        spellings.iter().any(|spelling| pattern.matches(spelling))
    })
}
