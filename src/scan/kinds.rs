//! Tells what kinds of project a repository is, from its stack and the names of its files.

use super::paths::file_name;
use super::profile::{Detection, ProjectKind};
use crate::technology::Tier;
use crate::technology::kinds::{self, KindRule};

/// `stack` has the most prominent technology first.
pub fn detect(
    stack: &[Detection],
    files: &[String],
    is_product: impl Fn(&str) -> bool,
) -> Vec<ProjectKind> {
    let mut found: Vec<ProjectKind> = Vec::new();
    for rule in kinds::all() {
        if found
            .iter()
            .any(|kind| rule.unless.iter().any(|id| id == kind.id))
        {
            continue;
        }
        let evidence = match showing_technology(rule, stack) {
            Some(detection) => Some(detection.summary()),
            None if rule.files.is_empty() => None,
            None => {
                let is_sign =
                    |file: &&String| rule.files.iter().any(|name| name == file_name(file));
                files
                    .iter()
                    .filter(is_sign)
                    .find(|file| is_product(file))
                    .cloned()
            }
        };
        if let Some(evidence) = evidence {
            found.push(ProjectKind {
                id: &rule.id,
                name: &rule.name,
                evidence,
            });
        }
    }
    found
}

fn showing_technology<'a>(rule: &KindRule, stack: &'a [Detection]) -> Option<&'a Detection> {
    let is_native = stack.iter().any(|used| rule.native.contains(&used.id));
    stack.iter().find(|used| {
        let matters = used.primary || used.tier != Tier::Core;
        let is_borrowed = is_native && rule.shared.contains(&used.id);
        matters && !is_borrowed && rule.technologies.contains(&used.id)
    })
}
