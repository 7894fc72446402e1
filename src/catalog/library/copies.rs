//! Prefers a dependency's own skill to a copy of it, since only that one matches the installed
//! version.

use super::helper::Helper;
use crate::catalog::inventory::Dependency;
use crate::support::finding::{Code, Finding};
use crate::support::ids::TechId;
use crate::support::text;
use crate::technology::needs::Basis;

/// Puts each dependency's skill in the place of its copies with another text, and gives a finding
/// for each of those. A copy with the same text stays, since a host already sees it.
pub fn prefer_dependencies(helpers: &mut [Helper]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for own in 0..helpers.len() {
        let Some(installation) = &helpers[own].installation else {
            continue;
        };
        let Some(dependency) = installation.dependency().cloned() else {
            continue;
        };
        if installation.is_replaced || installation.objection.is_some() {
            continue;
        }
        let copies: Vec<usize> = (0..helpers.len())
            .filter(|&other| is_copy(&helpers[other], &helpers[own], &dependency))
            .collect();
        let (same, different): (Vec<usize>, Vec<usize>) = copies
            .into_iter()
            .partition(|&copy| helpers[copy].sha256 == helpers[own].sha256);

        let winner = same.first().copied().unwrap_or(own);
        for &copy in &different {
            findings.push(other_version(&helpers[copy], &helpers[own], &dependency));
            helpers[copy].is_outdated_copy = true;
            replace(helpers, copy, winner);
        }
        if winner != own {
            // The copy's own text need not say which package it is for.
            if helpers[winner].needs.basis != Basis::Page {
                helpers[winner].needs = helpers[own].needs.clone();
            }
            replace(helpers, own, winner);
        }
    }
    findings
}

/// Has the helper at `winner` take the place of the one at `loser`.
fn replace(helpers: &mut [Helper], loser: usize, winner: usize) {
    let loser_id = helpers[loser].id.clone();
    let winner_id = helpers[winner].id.clone();
    if let Some(installation) = &mut helpers[loser].installation {
        installation.shadowed_by = Some(winner_id);
        installation.is_replaced = true;
    }
    if let Some(installation) = &mut helpers[winner].installation
        && installation.shadowed_by == Some(loser_id)
    {
        installation.shadowed_by = None;
        installation.is_replaced = false;
    }
}

/// A name proves nothing: anyone may write a skill called `auth`, or their own `fastapi`. A copy is
/// also about the same package, and shows that it came from elsewhere.
fn is_copy(other: &Helper, own: &Helper, dependency: &Dependency) -> bool {
    if other.name != own.name || !other.is_installed_skill() || other.dependency().is_some() {
        return false;
    }
    if other.description == own.description {
        return true;
    }
    let words = format!("-{}-", text::slug(&other.description));
    let is_about = |id: &TechId| {
        words.contains(&format!("-{id}-")) || other.needs.technologies().any(|needed| id == needed)
    };
    let is_about_package = text::slug(&other.name) == text::slug(dependency.short_name())
        || dependency.technologies.iter().any(is_about);
    is_about_package && (other.is_proven || other.has_origin || other.library_version.is_some())
}

fn other_version(copy: &Helper, own: &Helper, dependency: &Dependency) -> Finding {
    // Publishers do not raise `library_version` with every release, so it is held against the
    // package's own skill and not against the package.
    let state = match &copy.library_version {
        Some(version) if copy.library_version != own.library_version => {
            format!("is for version {version}")
        }
        _ => "is for another version, or was edited".to_owned(),
    };
    let message = format!(
        "this copy {state}; the installed {dependency} ships its own, which kitroute prefers; \
         remove the copy, and run `kitroute apply`"
    );
    Finding::new(Code::OtherVersion, copy.path().unwrap_or_default(), message)
}
