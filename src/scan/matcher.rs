//! The rules, indexed for the questions that a scan asks of every file and fact.

use rustc_hash::FxHashMap;

use super::file_patterns::FilePatterns;
use super::names::Names;
use super::paths::extension;
use crate::technology::{Category, Rule, Technologies, words};

pub struct Matcher<'a> {
    technologies: &'a Technologies,
    pub file_patterns: FilePatterns<'a>,
    pub names: Names<'a>,
    by_extension: FxHashMap<&'a str, Vec<&'a Rule>>,
}

impl<'a> Matcher<'a> {
    pub fn new(technologies: &'a Technologies) -> Self {
        let rules = technologies.all();
        let mut by_extension: FxHashMap<&str, Vec<&Rule>> = FxHashMap::default();
        for rule in rules {
            for extension in &rule.extensions {
                by_extension.entry(extension).or_default().push(rule);
            }
        }
        Self {
            technologies,
            file_patterns: FilePatterns::new(rules),
            names: Names::new(rules),
            by_extension,
        }
    }

    /// The rules that list the extension of `path`.
    pub fn rules_of_extension(&self, path: &str) -> &[&'a Rule] {
        extension(path)
            .and_then(|extension| self.by_extension.get(extension))
            .map_or(&[], Vec::as_slice)
    }

    /// The language of a file, going by its extension.
    pub fn language_of_file(&self, path: &str) -> Option<&'a Rule> {
        self.rules_of_extension(path)
            .iter()
            .copied()
            .find(|rule| rule.category == Category::Language)
    }

    pub fn rule(&self, id: &str) -> Option<&'a Rule> {
        self.technologies.get(id)
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.language_of_file(path).is_some()
    }

    /// The language of the scripts that `interpreter` runs.
    pub fn language_of_interpreter(&self, interpreter: &str) -> Option<&'a Rule> {
        self.technologies
            .all()
            .iter()
            .find(|rule| rule.shebangs.iter().any(|shebang| shebang == interpreter))
    }

    /// The technologies that a package's or a file's name mentions, as `sqlite3-fork` does SQLite.
    pub fn mentioned_in(&self, name: &str) -> Vec<&'a Rule> {
        self.technologies
            .mentions(&words(name))
            .into_iter()
            .filter(|mention| !mention.is_ambiguous)
            .map(|mention| mention.rule)
            .collect()
    }
}
