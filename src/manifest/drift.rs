//! How the committed manifest differs from the one that would be written now.

use std::collections::{BTreeMap, BTreeSet};

use super::lock::{Claim, FILE, Lock};
use super::remark::{Remark, RemarkKind};
use crate::scan::Profile;
use crate::support::ids::{HelperId, TechId};
use crate::support::text;

pub struct Difference {
    pub remark: Remark,
    /// The repository itself has changed. Otherwise another version's rules may be the cause.
    pub is_from_repository: bool,
}

/// The technologies first, then the committed helpers, then the suggestions.
pub fn differences(old: &Lock, new: &Lock, profile: &Profile) -> Vec<Difference> {
    let mut differences = Vec::new();
    for id in ids_of_either(&old.technologies, &new.technologies) {
        differences.extend(of_technology(id, old, new, profile));
    }
    for id in ids_of_either(&old.helpers, &new.helpers) {
        differences.extend(of_helper(id, old, new));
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
    let is_from_repository = claim
        .evidence
        .iter()
        .any(|file| old.manifests.get(file) != new.manifests.get(file));
    Some(Difference {
        remark,
        is_from_repository,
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

fn of_helper(id: &HelperId, old: &Lock, new: &Lock) -> Option<Difference> {
    let before = old.helpers.get(id);
    let after = new.helpers.get(id);
    let message = match (before, after) {
        (None, Some(after)) => format!("+ {id}: {after}"),
        (Some(_), None) => format!("- {id}"),
        (Some(before), Some(after)) if before != after => format!("~ {id}: {before} -> {after}"),
        _ => return None,
    };
    Some(Difference {
        remark: Remark::new(RemarkKind::Helper, message, FILE),
        is_from_repository: before.is_none() || after.is_none(),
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
        is_from_repository: false,
    })
}
