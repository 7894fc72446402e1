//! Tells which packages and languages some paths of the repository belong to.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::{extension, is_within, parent};
use super::profile::Profile;
use crate::technology::{Category, Rule, Technologies, Tier};

/// The code of one package in some languages. A package may hold several stacks, as the root does
/// when a folder of Go has no `go.mod`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Part<'a> {
    /// The package's folder, which is empty for the root.
    pub package: &'a str,
    pub languages: BTreeSet<&'a str>,
}

impl<'a> Part<'a> {
    fn new(package: &'a str, language: &'a str) -> Self {
        Self {
            package,
            languages: BTreeSet::from([language]),
        }
    }

    /// Whether `id` is one of its languages, or comes with one as JavaScript does with TypeScript.
    pub fn goes_with(&self, id: &str, technologies: &Technologies) -> bool {
        for language in &self.languages {
            if let Some(rule) = technologies.get(language)
                && (rule.id == id || rule.related().any(|related| *related == id))
            {
                return true;
            }
        }
        false
    }
}

/// The parts that `paths` lie in. A path that says nothing of a stack adds none.
pub fn of_paths<'a>(
    profile: &'a Profile,
    paths: &[String],
    technologies: &'a Technologies,
) -> BTreeSet<Part<'a>> {
    let mut parts = BTreeSet::new();
    for path in paths {
        let package = profile.package_of(path);
        if let Some(language) = language_of(path, technologies) {
            parts.extend(of_source_file(profile, package, language));
        } else if !package.is_empty() {
            parts.insert(of_package(profile, package, technologies));
        } else if let Some(framework) = framework_of(path, technologies) {
            let claimed = framework.languages().filter(|id| profile.get(id).is_some());
            parts.extend(claimed.map(|id| Part::new(package, id)));
        } else if !path.is_empty() {
            parts.extend(of_folder(profile, path, technologies));
        }
    }
    parts.retain(|part| !part.languages.is_empty());
    parts
}

/// A file at the root, in a language that only packages below have, is most likely a test or a
/// script for those packages.
fn of_source_file<'a>(profile: &'a Profile, package: &'a str, language: &'a Rule) -> Vec<Part<'a>> {
    let mut parts = vec![Part::new(package, &language.id)];
    if package.is_empty()
        && let Some(detection) = profile.get(&language.id)
        && !detection.is_used_in(package)
    {
        for other in &detection.packages {
            parts.push(Part::new(other, &language.id));
        }
    }
    parts
}

fn of_package<'a>(profile: &'a Profile, package: &'a str, technologies: &Technologies) -> Part<'a> {
    let mut languages = BTreeSet::new();
    for detection in &profile.technologies {
        let rule = technologies.get(&detection.id);
        if detection.is_used_in(package) && rule.is_some_and(Rule::is_stack_language) {
            languages.insert(detection.id.as_str());
        }
    }
    Part { package, languages }
}

/// A folder that is in no package but the root's goes by the files in it.
fn of_folder<'a>(
    profile: &'a Profile,
    folder: &str,
    technologies: &'a Technologies,
) -> BTreeSet<Part<'a>> {
    let mut languages = BTreeMap::new();
    for detection in &profile.technologies {
        if let Some(rule) = technologies.get(&detection.id)
            && rule.is_stack_language()
        {
            languages.extend(rule.extensions.iter().map(|known| (known.as_str(), rule)));
        }
    }
    let mut parts = BTreeSet::new();
    for file in profile.files.iter().filter(|file| is_within(file, folder)) {
        if let Some(language) = extension(file).and_then(|found| languages.get(found)) {
            parts.insert(Part::new(profile.package_of(parent(file)), &language.id));
        }
    }
    parts
}

/// The language of a file by its extension, if a stack is built on that language.
pub fn language_of<'a>(path: &str, technologies: &'a Technologies) -> Option<&'a Rule> {
    let mut rules = technologies.with_extension(extension(path)?);
    rules.find(|rule| rule.is_stack_language())
}

/// The framework whose own kind of file this is, as `App.vue` is Vue's.
fn framework_of<'a>(path: &str, technologies: &'a Technologies) -> Option<&'a Rule> {
    let mut rules = technologies.with_extension(extension(path)?);
    rules.find(|rule| rule.category == Category::Framework && rule.tier == Tier::Core)
}
