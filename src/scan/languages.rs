//! Counts source files, since a language without a manifest is claimed by its share of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::folders::Folders;
use super::matcher::Matcher;
use super::profile::EvidenceKind;
use super::sightings::Sighting;
use super::{depth, extension, file_name, parent, sample};
use crate::config::role::Role;
use crate::support::ids::TechId;
use crate::support::{disk, text};
use crate::technology::{Category, Rule};

/// A language is claimed from this many files, if they are this share of the source.
const ENOUGH: [(usize, f64); 4] = [(1, 0.51), (2, 0.15), (4, 0.06), (25, 0.02)];

const SAMPLED_SCRIPTS: usize = 24;
const SAMPLED_NAMESAKES: usize = 8;

/// `catalog/sources.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    uncounted: Vec<String>,
    uncounted_folders: Vec<String>,
    scripting: Vec<TechId>,
    headers: BTreeMap<String, Vec<String>>,
    shared: BTreeMap<String, Telltales>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Telltales {
    any: Vec<String>,
    not: Vec<String>,
}

pub struct Census<'a> {
    /// Each language's files, by its id.
    languages: BTreeMap<&'a str, (&'a Rule, Vec<&'a str>)>,
    pub total: usize,
}

pub fn census<'a>(files: &'a [String], folders: &Folders<'_>, matcher: &Matcher<'a>) -> Census<'a> {
    let table: Table =
        toml::from_str(include_str!("../../catalog/sources.toml")).unwrap_or_default();
    let head = |file: &str| disk::read_head(&folders.root.join(file), 1024).unwrap_or_default();

    let (mut sources, mut scripts, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for siblings in files.chunk_by(|a, b| parent(a) == parent(b)) {
        let role = siblings
            .first()
            .map_or(Role::Generated, |file| folders.role_of_file(file));
        let is_piled = siblings
            .iter()
            .take(1)
            .flat_map(|file| parent(file).split('/'))
            .any(|name| table.uncounted_folders.iter().any(|other| other == name));
        for file in siblings
            .iter()
            .filter(|_| role <= Role::Tests && !is_piled)
            .map(String::as_str)
        {
            let is_counted = || {
                !table
                    .uncounted
                    .iter()
                    .any(|pattern| text::wildcard(pattern, file_name(file)))
            };
            match matcher.language(file) {
                Some(rule) if is_counted() => sources.push((rule, file, role)),
                // LICENSE, Makefile and their like start with a capital.
                None if extension(file).is_none()
                    && !file_name(file).starts_with(char::is_uppercase)
                    && is_counted() =>
                {
                    scripts.push((file, role));
                }
                None if role == Role::Product => others.push(file),
                _ => {}
            }
        }
    }
    for &(file, role) in sample(&scripts, SAMPLED_SCRIPTS) {
        sources.extend(
            interpreter(&head(file))
                .and_then(|name| matcher.interpreter(name))
                .map(|rule| (rule, file, role)),
        );
    }
    for (shared, telltales) in &table.shared {
        let has_it = |file: &str| extension(file) == Some(shared);
        let namesakes: Vec<&str> = sources
            .iter()
            .map(|&(_, file, _)| file)
            .filter(|file| has_it(file))
            .collect();
        let verdicts: Vec<bool> = sample(&namesakes, SAMPLED_NAMESAKES)
            .map(|file| telltales.fit(&head(file)))
            .collect();
        if verdicts.iter().filter(|&&fits| fits).count() * 4 < verdicts.len() {
            sources.retain(|(_, file, _)| !has_it(file));
        }
    }

    for (header, languages) in &table.headers {
        let files_of = |id: &String| {
            sources
                .iter()
                .filter(|(rule, ..)| rule.id == *id)
                .map(|(rule, ..)| *rule)
                .collect::<Vec<_>>()
        };
        let owner = languages
            .iter()
            .map(files_of)
            .max_by_key(Vec::len)
            .and_then(|files| files.first().copied());
        let headers = others.iter().filter(|file| extension(file) == Some(header));
        sources.extend(headers.filter_map(|&file| Some((owner?, file, Role::Product))));
    }

    // A Terraform module or a repository of playbooks has source too, though it is no language's.
    let is_infrastructure = |rule: &&Rule| rule.category == Category::Infrastructure;
    let modules = others
        .iter()
        .filter(|file| matcher.extension(file).iter().any(is_infrastructure))
        .count();
    let documents = others
        .iter()
        .filter(|file| matches!(extension(file), Some("yml" | "yaml")))
        .count();
    let declarative = modules
        + if documents > 3 * sources.len() {
            documents
        } else {
            0
        };
    // Tests and tooling count only where they are all that there is.
    let product = || sources.iter().filter(|(.., role)| *role == Role::Product);
    let has_product = declarative > 0
        || product().any(|(rule, ..)| !table.scripting.contains(&rule.id))
        || product().count() > 5;
    let mut census = BTreeMap::new();
    for (rule, file, role) in sources {
        if role == Role::Product
            || !has_product
            || (role == Role::Tooling && table.scripting.contains(&rule.id))
        {
            census
                .entry(rule.id.as_str())
                .or_insert((rule, Vec::new()))
                .1
                .push(file);
        }
    }
    Census {
        total: declarative + census.values().map(|(_, files)| files.len()).sum::<usize>(),
        languages: census,
    }
}

impl Telltales {
    fn fit(&self, head: &str) -> bool {
        let holds = |signs: &[String]| signs.iter().any(|sign| head.contains(sign));
        (self.any.is_empty() || holds(&self.any)) && !holds(&self.not)
    }
}

/// `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(head: &str) -> Option<&str> {
    let mut words = head
        .lines()
        .next()?
        .strip_prefix("#!")?
        .split_whitespace()
        .map(file_name);
    let program =
        words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

impl<'a> Census<'a> {
    pub fn files(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.languages
            .iter()
            .flat_map(|(&id, (_, files))| files.iter().map(move |&file| (id, file)))
    }

    /// None for a language that has no file here.
    pub fn share(&self, language: &str) -> Option<f64> {
        self.languages
            .get(language)
            .map(|(_, files)| files.len() as f64 / self.total as f64)
    }

    pub fn sightings(&self) -> impl Iterator<Item = Sighting<'a>> {
        self.languages.values().filter_map(|(rule, files)| {
            let share = self.share(&rule.id)?;
            let example = files
                .iter()
                .min_by_key(|file| (extension(file).is_none(), depth(file)))?;
            let kind = if extension(example).is_some() {
                EvidenceKind::Extension
            } else {
                EvidenceKind::Shebang
            };
            let detail = format!(
                "{}, {:.0}% of the source",
                text::count(files.len(), "file"),
                share * 100.0
            );
            let is_enough = ENOUGH
                .iter()
                .any(|&(count, least)| files.len() >= count && share >= least);
            let doubt = (!is_enough).then(|| format!("it has only {detail}"));
            Some(Sighting {
                doubt,
                ..Sighting::new(rule, kind, example, None, &detail)
            })
        })
    }
}
