//! How the committed manifest differs from the one that would be written now.

use std::collections::{BTreeMap, BTreeSet};

use super::committed::Committed;
use super::lock::{Claim, FILE, Lock};
use super::remark::{Remark, RemarkKind};
use crate::scan::Profile;
use crate::support::ids::{HelperId, TechId};
use crate::support::text;

pub struct Difference {
    pub remark: Remark,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The repository itself has changed.
    Repository,
    /// Another version's rules may be the cause.
    Unknown,
    /// Suggestions compete for a few places, so one may come or go with any change to the others.
    Churn,
}

impl Cause {
    fn repository_if(has_changed: bool) -> Self {
        if has_changed {
            Self::Repository
        } else {
            Self::Unknown
        }
    }
}

/// The technologies first, then the committed helpers, then the suggestions.
pub fn differences(old: &Lock, committed: &Committed) -> Vec<Difference> {
    let new = &committed.lock;
    let profile = &committed.survey.profile;
    let mut differences = Vec::new();
    for id in ids_of_either(&old.technologies, &new.technologies) {
        differences.extend(of_technology(id, old, new, profile));
    }
    for id in ids_of_either(&old.helpers, &new.helpers) {
        differences.extend(of_helper(id, old, committed));
    }
    for id in ids_of_either(&old.suggestions, &new.suggestions) {
        differences.extend(of_suggestion(id, old, new));
    }
    differences
}

fn ids_of_either<'a, Id: Ord, T>(
    old: &'a BTreeMap<Id, T>,
    new: &'a BTreeMap<Id, T>,
) -> BTreeSet<&'a Id> {
    old.keys().chain(new.keys()).collect()
}

fn of_technology(id: &TechId, old: &Lock, new: &Lock, profile: &Profile) -> Option<Difference> {
    let before = old.technologies.get(id);
    let after = new.technologies.get(id);
    let claim = after.or(before)?;
    let files = claim.evidence.join(", ");
    let message = match (before, after) {
        (None, _) => format!("+ {id}: {files}{}", new_suggestions_for(id, old, new)),
        (_, None) => format!("- {id}: was in {files}"),
        (Some(before), Some(after)) if before.majors != after.majors => {
            format!(
                "~ {id}: version {} -> {} in {files}",
                majors(before),
                majors(after)
            )
        }
        _ => return None,
    };
    let mut remark = Remark::new(RemarkKind::Technology, message, FILE);
    if let Some(evidence) = profile
        .get(id)
        .and_then(|detection| detection.evidence.first())
    {
        remark.path = evidence.path.clone();
        remark.line = evidence.line;
    }
    let is_from_repository = claim.evidence.iter().any(|file| {
        profile.has_manifest_changed(file, old.manifests.get(file).map(String::as_str))
    });
    Some(Difference {
        remark,
        cause: Cause::repository_if(is_from_repository),
    })
}

/// "; suggests a and b", or nothing.
fn new_suggestions_for(technology: &TechId, old: &Lock, new: &Lock) -> String {
    let mut ids = Vec::new();
    for (id, technologies) in &new.suggestions {
        if technologies.contains(technology) && !old.suggestions.contains_key(id) {
            ids.push(id);
        }
    }
    if ids.is_empty() {
        String::new()
    } else {
        format!("; suggests {}", text::series(ids, "and"))
    }
}

fn majors(claim: &Claim) -> String {
    if claim.majors.is_empty() {
        return "any".to_owned();
    }
    text::series(claim.majors.iter().map(u64::to_string), "and")
}

fn of_helper(id: &HelperId, old: &Lock, committed: &Committed) -> Option<Difference> {
    let new = &committed.lock;
    let contents = old.content(id).zip(new.content(id));
    // An older manifest went by the ignore files, and not by what git tracks.
    let is_disputed = old.contents.is_none() && committed.disputed.contains(id);
    let (message, cause) = match (old.helpers.get(id), new.helpers.get(id)) {
        (None, Some(after)) => (
            format!("+ {id}: {after}"),
            Cause::repository_if(!is_disputed),
        ),
        (Some(_), None) => (format!("- {id}"), Cause::repository_if(!is_disputed)),
        _ if contents.is_some_and(|(before, after)| before.hash != after.hash) => (
            format!("~ {id}: its content has changed"),
            Cause::Repository,
        ),
        (Some(before), Some(after)) if before != after => {
            (format!("~ {id}: {before} -> {after}"), Cause::Unknown)
        }
        _ if contents.is_some_and(|(before, after)| before.findings != after.findings) => (
            format!("~ {id}: the gate's findings have changed"),
            Cause::Unknown,
        ),
        _ => return None,
    };
    let helper = committed.helpers.get(id);
    let path = helper.map_or(FILE, |helper| &helper.main_file);
    Some(Difference {
        remark: Remark::new(RemarkKind::Helper, message, path),
        cause,
    })
}

fn of_suggestion(id: &HelperId, old: &Lock, new: &Lock) -> Option<Difference> {
    let message = match (old.suggestions.get(id), new.suggestions.get(id)) {
        (None, Some(technologies)) => {
            // A suggestion for a new technology has been named in that technology's remark.
            if technologies
                .iter()
                .any(|technology| !old.technologies.contains_key(technology))
            {
                return None;
            }
            format!("+ suggests {id}, for {}", text::series(technologies, "and"))
        }
        (Some(_), None) => format!("- no longer suggests {id}"),
        _ => return None,
    };
    Some(Difference {
        remark: Remark::new(RemarkKind::Suggestion, message, FILE),
        cause: Cause::Churn,
    })
}
