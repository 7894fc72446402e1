//! How many source files each language has. A language without a manifest is claimed by its share.

use std::collections::BTreeMap;

use super::paths::{depth, extension};
use super::profile::EvidenceKind;
use super::sightings::Sighting;
use crate::support::ids::TechId;
use crate::support::text;
use crate::technology::Rule;

/// A language is claimed if it reaches one of these pairs: a number of files, and a share of the
/// source. The more files it has, the smaller a share is enough.
const CLAIM_THRESHOLDS: [(usize, f64); 4] = [(1, 0.51), (2, 0.15), (4, 0.06), (25, 0.02)];

/// From this many source files, what a project lacks or has only a little of says something.
const SIZEABLE_PROJECT_FILES: usize = 20;

/// In a sizeable project, up to this many files of a language are stray scripts.
const STRAY_FILES: usize = 2;

pub struct Census<'a> {
    languages: BTreeMap<&'a str, Language<'a>>,
    /// The number of source files, with those that are no language's.
    pub total: usize,
    /// How many files each language has among the tests and the tooling, which do not count.
    uncounted: BTreeMap<&'a str, usize>,
}

struct Language<'a> {
    rule: &'a Rule,
    files: Vec<&'a str>,
}

impl<'a> Census<'a> {
    /// Starts with the number of source files that are no language's, such as Terraform modules.
    pub fn new(declarative_files: usize) -> Self {
        Self {
            languages: BTreeMap::new(),
            total: declarative_files,
            uncounted: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, rule: &'a Rule, file: &'a str) {
        let language = self.languages.entry(&rule.id).or_insert(Language {
            rule,
            files: Vec::new(),
        });
        language.files.push(file);
        self.total += 1;
    }

    pub fn add_uncounted(&mut self, rule: &'a Rule) {
        *self.uncounted.entry(&rule.id).or_default() += 1;
    }

    pub fn is_sizeable(&self) -> bool {
        self.total >= SIZEABLE_PROJECT_FILES
    }

    /// Whether a sizeable project has at most a stray script or two in this language.
    pub fn is_stray(&self, language: &str) -> bool {
        let counted = self.languages.get(language);
        let counted = counted.map_or(0, |language| language.files.len());
        let uncounted = self.uncounted.get(language).copied().unwrap_or(0);
        self.is_sizeable() && counted + uncounted <= STRAY_FILES
    }

    /// Each language's id, with its files.
    pub fn languages(&self) -> impl Iterator<Item = (&'a TechId, &[&'a str])> {
        self.languages
            .values()
            .map(|language| (&language.rule.id, language.files.as_slice()))
    }

    /// A language's share of the source, or None if it has no file here.
    pub fn share(&self, language: &TechId) -> Option<f64> {
        let language = self.languages.get(language.as_str())?;
        Some(language.files.len() as f64 / self.total as f64)
    }

    /// One sighting for each language, which is doubted if the language has too few files.
    pub fn sightings(&self) -> impl Iterator<Item = Sighting<'a>> {
        self.languages
            .values()
            .filter_map(|language| self.summary(language))
    }

    fn summary(&self, language: &Language<'a>) -> Option<Sighting<'a>> {
        let count = language.files.len();
        let share = self.share(&language.rule.id)?;
        let example = language
            .files
            .iter()
            .min_by_key(|file| (extension(file).is_none(), depth(file)))?;
        let kind = match extension(example) {
            Some(_) => EvidenceKind::Extension,
            None => EvidenceKind::Shebang,
        };
        let files = text::count(count, "file");
        let detail = format!("{files}, {:.0}% of the source", share * 100.0);
        let mut sighting = Sighting::new(language.rule, kind, example, &detail);
        let is_enough = CLAIM_THRESHOLDS
            .iter()
            .any(|&(least_count, least_share)| count >= least_count && share >= least_share);
        if !is_enough {
            sighting.doubt = Some(format!("it has only {detail}"));
        }
        Some(sighting)
    }
}
