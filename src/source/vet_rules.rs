//! The gate's rules, from `catalog/vetting.toml`, whose header says what each key means.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::concern::Level;

/// A rule reports at most this many lines of one file, since more would tell a reader nothing new.
const MAX_LINES_PER_RULE: usize = 5;

pub const TABLE: &str = include_str!("../../catalog/vetting.toml");

/// The rules by their ids. A test fails if the table does not parse.
pub static RULES: LazyLock<BTreeMap<String, Rule>> =
    LazyLock::new(|| toml::from_str(TABLE).unwrap_or_default());

#[derive(Deserialize)]
pub struct Rule {
    pub level: Level,
    pub message: String,
    #[serde(default)]
    pub part: Part,
    #[serde(default)]
    files: Patterns,
    #[serde(default)]
    only_in: Patterns,
    #[serde(default)]
    pub patterns: Patterns,
    #[serde(default)]
    unless: Patterns,
    #[serde(default)]
    unless_with_next: Patterns,
    #[serde(default)]
    near: Patterns,
    #[serde(default)]
    within: usize,
}

/// What a rule looks at: all of every file, or only the files that a host loads as helpers.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    #[default]
    Any,
    Frontmatter,
    /// All of such a file, since hosts differ in where its body starts.
    Helper,
}

impl Rule {
    /// Whether a file with this name sets the rule off, whatever it holds.
    pub fn fires_on_file(&self, name: &str) -> bool {
        self.files.matches(&folded(name))
    }

    /// Whether the rule's patterns apply to the file with this name.
    pub fn reads_file(&self, name: &str) -> bool {
        self.only_in.written.is_empty() || self.only_in.matches(&folded(name))
    }

    /// The indices, from 0, of the first few lines of `source` on which the rule fires.
    pub fn matching_lines(&self, source: &str) -> Vec<usize> {
        // One pass over the whole text rules out nearly every pattern.
        let patterns: Vec<&Regex> = self
            .patterns
            .compiled()
            .iter()
            .filter(|pattern| pattern.is_match(source.as_bytes()))
            .collect();
        if patterns.is_empty() {
            return Vec::new();
        }
        let lines: Vec<&str> = source.lines().collect();
        (0..lines.len())
            .filter(|&index| {
                let line = lines[index].as_bytes();
                patterns.iter().any(|pattern| pattern.is_match(line))
                    && !self.is_excused(&lines, index)
                    && self.is_near_enough(&lines, index)
            })
            .take(MAX_LINES_PER_RULE)
            .collect()
    }

    /// Whether an `unless` or an `unless_with_next` pattern clears the line at `index`.
    fn is_excused(&self, lines: &[&str], index: usize) -> bool {
        if self.unless.matches(lines[index]) {
            return true;
        }
        let pair = lines.get(index..index + 2);
        pair.is_some_and(|pair| self.unless_with_next.matches(&pair.join("\n")))
    }

    /// Whether a `near` pattern matches close to the line at `index`, or the rule needs none.
    fn is_near_enough(&self, lines: &[&str], index: usize) -> bool {
        if self.near.written.is_empty() {
            return true;
        }
        let start = index.saturating_sub(self.within);
        let end = lines.len().min(index + self.within + 1);
        lines[start..end].iter().any(|line| self.near.matches(line))
    }
}

/// A file's name as the file systems that ignore case compare it. Going through uppercase also
/// turns letters such as the long s into their plain ones.
pub fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

/// Patterns of which any may match. They are compiled when first needed.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Patterns {
    written: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Vec<Regex>>,
}

impl Patterns {
    pub fn compiled(&self) -> &[Regex] {
        self.compiled.get_or_init(|| {
            // A test fails if a pattern does not compile.
            let patterns = self.written.iter();
            patterns.filter_map(|text| compile(text).ok()).collect()
        })
    }

    fn matches(&self, text: &str) -> bool {
        self.compiled()
            .iter()
            .any(|pattern| pattern.is_match(text.as_bytes()))
    }
}

/// Uses ASCII classes, which compile far faster than Unicode's.
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern)
        .unicode(false)
        .multi_line(true)
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_parses_and_every_pattern_compiles() {
        let rules: BTreeMap<String, Rule> = toml::from_str(TABLE).unwrap();
        assert!(!rules.is_empty());
        for (id, rule) in &rules {
            for patterns in [
                &rule.files,
                &rule.only_in,
                &rule.patterns,
                &rule.unless,
                &rule.unless_with_next,
                &rule.near,
            ] {
                for pattern in &patterns.written {
                    compile(pattern).unwrap_or_else(|error| panic!("{id}: {error}"));
                }
            }
        }
    }

    #[test]
    fn no_rule_has_a_misspelt_key() {
        let known = "level message part files only_in patterns unless unless_with_next near within \
                     examples counterexamples example_files counterexample_files";
        let tables: BTreeMap<String, toml::Table> = toml::from_str(TABLE).unwrap();
        for (id, table) in &tables {
            for key in table.keys() {
                assert!(known.split(' ').any(|known| known == key), "{id}.{key}");
            }
        }
    }
}
