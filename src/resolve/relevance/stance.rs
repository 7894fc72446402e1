//! How a helper stands to the repository and to the task.

use std::collections::BTreeSet;
use std::path::Path;

use globset::Glob;
use serde::{Deserialize, Serialize};

use super::task::Task;
use crate::catalog::library::Helper;
use crate::resolve::eligibility::{Channel, is_pinned};
use crate::resolve::fit::{self, Fit};
use crate::scan::Profile;
use crate::support::text;
use crate::technology::Technologies;
use crate::technology::needs::{Group, Needs};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stance {
    /// The task names its technology, which the repository lacks.
    Named,
    /// It is for these technologies of the stack, in words. They are empty for a helper that is
    /// pinned, or that is for the files at hand.
    Fits(String),
    /// It is for no technology in particular.
    Neutral,
    /// It is for something that neither the repository nor the task shows or rules out.
    Unproven,
    /// It is for a library or a tool that the repository lacks, but could take up.
    Adoptable,
    /// It is for another stack, or its globs match none of the files at hand.
    Foreign,
    /// It is for another version, or it is for another stack and may not be offered either.
    Unusable,
    /// It may not be offered, but could otherwise be the right one.
    Excluded,
}

impl Stance {
    pub fn of(
        helper: &Helper,
        task: &Task<'_>,
        profile: &Profile,
        technologies: &Technologies,
    ) -> Self {
        // As `Excluded`, it would keep the version that takes its place from being a sure match.
        if helper.is_superseded() {
            return Self::Unusable;
        }
        let stance = Self::of_needs(&helper.needs, task, profile, technologies);
        if !Channel::Ranking.allows(helper) {
            return stance.ruled_out();
        }
        if is_pinned(helper) && !matches!(stance, Self::Fits(_) | Self::Named) {
            return Self::Fits(String::new());
        }
        stance.for_files(&helper.activation.paths, &task.files)
    }

    /// What this stance becomes for a skill with these globs, in work on `files`.
    pub fn for_files(self, globs: &[String], files: &[String]) -> Self {
        if self == Self::Named || self == Self::Unusable {
            return self;
        }
        match is_for_files(globs, files) {
            Some(true) if !matches!(self, Self::Fits(_)) => Self::Fits(String::new()),
            Some(false) => Self::Foreign,
            _ => self,
        }
    }

    /// What this stance becomes for a helper that may not be offered.
    pub fn ruled_out(&self) -> Self {
        match self {
            Self::Foreign | Self::Unusable => Self::Unusable,
            _ => Self::Excluded,
        }
    }

    fn of_needs(
        needs: &Needs,
        task: &Task<'_>,
        profile: &Profile,
        technologies: &Technologies,
    ) -> Self {
        // A need that the task speaks of counts as met. The rest must be met by the repository.
        let mut rest = Needs {
            groups: Vec::new(),
            doubt: None,
            ..*needs
        };
        let mut is_named = false;
        for group in &needs.groups {
            let is_absent = fit::is_absent(group, profile);
            if is_absent && has_any(group, &task.named) {
                is_named = true;
            } else if !(is_absent && has_any(group, &task.hinted)) {
                rest.groups.push(group.clone());
            }
        }
        match fit::assess(&rest, profile, technologies) {
            Fit::OtherVersion(..) => Self::Unusable,
            Fit::Foreign(_)
                if fit::could_take_up(&rest, profile, technologies, fit::is_addition_to_stack) =>
            {
                Self::Adoptable
            }
            Fit::Foreign(_) => Self::Foreign,
            Fit::Unsure(_) => Self::Unproven,
            Fit::Fits(_) | Fit::Neutral if is_named => Self::Named,
            Fit::Fits(serves) if needs.doubt.is_none() => Self::Fits(text::series(
                serves.iter().map(|served| &served.name),
                "and",
            )),
            Fit::Fits(_) | Fit::Neutral => Self::Neutral,
        }
    }
}

/// Whether any of a skill's globs has one of the files at hand. None if there is no telling.
fn is_for_files(globs: &[String], files: &[String]) -> Option<bool> {
    if globs.is_empty() || files.is_empty() {
        return None;
    }
    for glob in globs {
        // What the author meant by a broken glob is unknown, so it rules nothing out.
        let matcher = Glob::new(glob.trim_start_matches("./"))
            .ok()?
            .compile_matcher();
        if files.iter().any(|file| matcher.is_match(file)) {
            return Some(true);
        }
    }
    // A folder may well hold a file that matches.
    let has_folder = files
        .iter()
        .any(|file| Path::new(file).extension().is_none());
    if has_folder { None } else { Some(false) }
}

fn has_any(group: &Group, ids: &BTreeSet<&str>) -> bool {
    group
        .any_of
        .iter()
        .any(|needed| ids.contains(needed.technology.as_str()))
}
