//! Decides which files count as source, and for which language, as `catalog/sources.toml` says.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::census::Census;
use super::folders::Folders;
use super::matcher::Matcher;
use super::paths::{extension, file_name, parent};
use super::root::Root;
use super::sampling::sample;
use crate::config::role::Role;
use crate::support::ids::TechId;
use crate::support::wildcard::Wildcard;
use crate::technology::{Category, Rule};

/// How many files without an extension are read for a shebang.
const SAMPLED_SCRIPTS: usize = 24;

/// How many files are read to tell whose an extension is, when several languages use it.
const SAMPLED_PER_SHARED_EXTENSION: usize = 8;

/// A shared extension is a language's if at least one in this many sampled files looks like it.
const FITTING_ONE_IN: usize = 4;

/// How much of a file is read to tell its language.
const HEAD_BYTES: u64 = 1024;

/// YAML counts as source where there are more than this many such files for each file of code.
const YAML_PER_SOURCE_FILE: usize = 3;

/// Up to this many shell scripts do not make a product by themselves.
const INCIDENTAL_SCRIPTS: usize = 5;

const SOURCE: &str = include_str!("../../catalog/sources.toml");

// A test makes sure that the table parses.
static TABLE: LazyLock<SourceTable> = LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

/// The comments in `catalog/sources.toml` explain each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceTable {
    uncounted: Vec<Wildcard>,
    uncounted_folders: Vec<String>,
    scripting: Vec<TechId>,
    headers: BTreeMap<String, Vec<TechId>>,
    shared: BTreeMap<String, Signs>,
}

/// What the start of a file in some language holds, and what it does not.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Signs {
    any: Vec<String>,
    not: Vec<String>,
    /// The other languages that use the extension.
    otherwise: BTreeMap<TechId, Signs>,
}

impl Signs {
    fn fit(&self, head: &str) -> bool {
        let is_ruled_out = self.not.iter().any(|sign| head.contains(sign));
        !is_ruled_out && (self.any.is_empty() || self.any.iter().any(|sign| head.contains(sign)))
    }

    fn fit_enough(&self, heads: &[String]) -> bool {
        let fitting = heads.iter().filter(|head| self.fit(head)).count();
        fitting * FITTING_ONE_IN >= heads.len()
    }

    /// The first of the extension's other languages that `heads` look like.
    fn other_language(&self, heads: &[String]) -> Option<&TechId> {
        let (id, _) = self
            .otherwise
            .iter()
            .find(|(_, signs)| signs.fit_enough(heads))?;
        Some(id)
    }
}

struct SourceFile<'a> {
    language: &'a Rule,
    path: &'a str,
    role: Role,
}

impl SourceFile<'_> {
    fn is_scripting(&self) -> bool {
        TABLE.scripting.contains(&self.language.id)
    }
}

/// The files of the product, its tooling and its tests, by what is known of their language.
#[derive(Default)]
struct Files<'a> {
    sources: Vec<SourceFile<'a>>,
    /// Files without an extension, which may have a shebang.
    possible_scripts: Vec<(&'a str, Role)>,
    /// The product's remaining files.
    others: Vec<&'a str>,
}

/// Counts each language's files. `paths` has each folder's files together. Notebooks count for
/// `notebook_language`.
pub fn census<'a>(
    paths: &'a [String],
    folders: &Folders<'_>,
    matcher: &Matcher<'a>,
    notebook_language: Option<&str>,
) -> Census<'a> {
    let mut files = Files::classify(paths, folders, matcher);
    files.add_scripts(folders.root, matcher);
    files.settle_lookalikes(folders.root, matcher);
    if let Some(language) = notebook_language.and_then(|id| matcher.rule(id)) {
        files.add_others("ipynb", language);
    }
    files.add_headers();

    let declarative_files = files.count_declarative(matcher);
    let has_product = declarative_files > 0 || files.has_product_code();
    let mut census = Census::new(declarative_files);
    for source in &files.sources {
        // Tests and tooling count only where they are all that there is. The exception is a
        // scripting language, whose usual place is the tooling.
        let is_counted = source.role == Role::Product
            || !has_product
            || (source.role == Role::Tooling && source.is_scripting());
        if is_counted {
            census.add(source.language, source.path);
        } else {
            census.add_uncounted(source.language);
        }
    }
    census
}

impl<'a> Files<'a> {
    fn classify(paths: &'a [String], folders: &Folders<'_>, matcher: &Matcher<'a>) -> Self {
        let mut files = Self::default();
        for siblings in paths.chunk_by(|a, b| parent(a) == parent(b)) {
            let Some(first) = siblings.first() else {
                continue;
            };
            let role = folders.role_of_file(first);
            if role > Role::Tests || is_uncounted_folder(parent(first)) {
                continue;
            }
            for path in siblings {
                if !folders.is_foreign_file(path) {
                    files.add(path, role, matcher);
                }
            }
        }
        files
    }

    fn add(&mut self, path: &'a str, role: Role, matcher: &Matcher<'a>) {
        if let Some(language) = matcher.language_of_file(path) {
            if !is_uncounted_file(path) {
                self.sources.push(SourceFile {
                    language,
                    path,
                    role,
                });
            }
        } else if may_be_script(path) && !is_uncounted_file(path) {
            self.possible_scripts.push((path, role));
        } else if role == Role::Product {
            self.others.push(path);
        }
    }

    /// Makes source of those of a sample of the possible scripts whose shebang names a language.
    fn add_scripts(&mut self, root: &Root<'_>, matcher: &Matcher<'a>) {
        for &(path, role) in sample(&self.possible_scripts, SAMPLED_SCRIPTS) {
            if let Some(interpreter) = interpreter(&root.sample(path, HEAD_BYTES))
                && let Some(language) = matcher.language_of_interpreter(interpreter)
            {
                self.sources.push(SourceFile {
                    language,
                    path,
                    role,
                });
            }
        }
    }

    /// Drops the files of each extension that another format uses here, as Qt's translations do
    /// TypeScript's `.ts`, or gives them to the other language that they are in.
    fn settle_lookalikes(&mut self, root: &Root<'_>, matcher: &Matcher<'a>) {
        for (shared, signs) in &TABLE.shared {
            let paths: Vec<&str> = self
                .sources
                .iter()
                .map(|source| source.path)
                .filter(|path| extension(path) == Some(shared))
                .collect();
            // With a line end before the first line, a sign can ask for the start of any line.
            let heads: Vec<String> = sample(&paths, SAMPLED_PER_SHARED_EXTENSION)
                .map(|path| format!("\n{}", root.sample(path, HEAD_BYTES)))
                .collect();
            if signs.fit_enough(&heads) {
                continue;
            }
            if let Some(id) = signs.other_language(&heads)
                && let Some(language) = matcher.rule(id)
            {
                for source in &mut self.sources {
                    if extension(source.path) == Some(shared) {
                        source.language = language;
                    }
                }
            } else {
                self.sources
                    .retain(|source| extension(source.path) != Some(shared));
            }
        }
    }

    /// Counts the product's headers for whichever of their languages has the most other files.
    fn add_headers(&mut self) {
        for (header, candidates) in &TABLE.headers {
            if let Some(language) = self.most_used(candidates) {
                self.add_others(header, language);
            }
        }
    }

    /// Counts for `language` those of the product's remaining files that end in `wanted`.
    fn add_others(&mut self, wanted: &str, language: &'a Rule) {
        for &path in &self.others {
            if extension(path) == Some(wanted) {
                let role = Role::Product;
                self.sources.push(SourceFile {
                    language,
                    path,
                    role,
                });
            }
        }
    }

    /// The one of `languages` with the most files, and the last such in a tie. None if none of
    /// them has a file.
    fn most_used(&self, languages: &[TechId]) -> Option<&'a Rule> {
        let id = languages
            .iter()
            .max_by_key(|id| self.written_in(id).count())?;
        self.written_in(id).next().map(|source| source.language)
    }

    fn written_in(&self, language: &TechId) -> impl Iterator<Item = &SourceFile<'a>> {
        self.sources
            .iter()
            .filter(move |source| source.language.id == *language)
    }

    /// The number of files that are source though they are no language's, as in a Terraform module
    /// or a repository of playbooks.
    fn count_declarative(&self, matcher: &Matcher<'a>) -> usize {
        let mut infrastructure = 0;
        let mut yaml = 0;
        for path in &self.others {
            let rules = matcher.rules_of_extension(path);
            if rules
                .iter()
                .any(|rule| rule.category == Category::Infrastructure)
            {
                infrastructure += 1;
            }
            if matches!(extension(path), Some("yml" | "yaml")) {
                yaml += 1;
            }
        }
        if yaml > YAML_PER_SOURCE_FILE * self.sources.len() {
            infrastructure + yaml
        } else {
            infrastructure
        }
    }

    /// Whether the product has more code than a few shell scripts.
    fn has_product_code(&self) -> bool {
        let mut product = self
            .sources
            .iter()
            .filter(|source| source.role == Role::Product);
        product.clone().count() > INCIDENTAL_SCRIPTS || product.any(|source| !source.is_scripting())
    }
}

fn is_uncounted_folder(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| TABLE.uncounted_folders.iter().any(|other| other == name))
}

fn is_uncounted_file(path: &str) -> bool {
    let name = file_name(path);
    TABLE.uncounted.iter().any(|pattern| pattern.matches(name))
}

/// LICENSE, Makefile and their like have no extension either, but start with a capital.
fn may_be_script(path: &str) -> bool {
    extension(path).is_none() && !file_name(path).starts_with(char::is_uppercase)
}

/// The program that a shebang names: `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(head: &str) -> Option<&str> {
    let command = head.lines().next()?.strip_prefix("#!")?;
    let program = command
        .split_whitespace()
        .map(file_name)
        .find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_parses() {
        toml::from_str::<SourceTable>(SOURCE).unwrap();
    }
}
