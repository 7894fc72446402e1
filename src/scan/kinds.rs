//! Tells what kinds of project a repository is, from its stack and the names of its files.

use super::census::Census;
use super::paths::{extension, file_name};
use super::profile::{Detection, ProjectKind};
use crate::technology::kinds::{self, KindRule};
use crate::technology::{Category, Tier};

const PROSE_EXTENSIONS: [&str; 5] = ["md", "mdx", "rst", "adoc", "qmd"];

/// `stack` has the most prominent technology first.
pub fn detect(
    stack: &[Detection],
    files: &[String],
    census: &Census<'_>,
    is_product: impl Fn(&str) -> bool,
) -> Vec<ProjectKind> {
    // A game has a `main.rs` too.
    let has_framework = stack
        .iter()
        .any(|used| used.primary && used.category == Category::Framework);
    let mut found: Vec<ProjectKind> = Vec::new();
    for rule in kinds::all() {
        if found.iter().any(|kind| rule.unless.contains(&kind.id)) {
            continue;
        }
        let evidence = match showing_technology(rule, stack) {
            Some(detection) => Some(detection.summary()),
            None if has_framework => None,
            None => find_file(files, &rule.files, &is_product).cloned(),
        };
        if let Some(evidence) = evidence
            && find_file(files, &rule.unless_files, &is_product).is_none()
            && (!rule.is_mostly_prose || is_mostly_prose(files, census, &is_product))
        {
            found.push(ProjectKind {
                id: rule.id.clone(),
                name: rule.name.clone(),
                evidence,
            });
        }
    }
    found
}

/// The first of the product's files that has one of `names`.
fn find_file<'a>(
    files: &'a [String],
    names: &[String],
    is_product: &impl Fn(&str) -> bool,
) -> Option<&'a String> {
    if names.is_empty() {
        return None;
    }
    files
        .iter()
        .find(|file| names.iter().any(|name| name == file_name(file)) && is_product(file))
}

/// A sizeable project's manual may be long too, so there only the product's own pages count.
fn is_mostly_prose(
    files: &[String],
    census: &Census<'_>,
    is_product: &impl Fn(&str) -> bool,
) -> bool {
    let pages = files.iter().filter(|file| {
        extension(file).is_some_and(|ending| PROSE_EXTENSIONS.contains(&ending))
            && (!census.is_sizeable() || is_product(file))
    });
    pages.count() >= census.total
}

fn showing_technology<'a>(rule: &KindRule, stack: &'a [Detection]) -> Option<&'a Detection> {
    let is_native = stack.iter().any(|used| rule.native.contains(&used.id));
    stack.iter().find(|used| {
        let matters = used.primary || (used.tier != Tier::Core && used.incidental.is_none());
        let is_borrowed = is_native && rule.shared.contains(&used.id);
        matters && !is_borrowed && rule.technologies.contains(&used.id)
    })
}
