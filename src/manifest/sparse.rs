//! Completes a manifest that was decided in a sparse checkout with what the committed one says of
//! the files that are not here.

use std::path::Path;

use super::lock::{Claim, FILE, Lock};
use crate::source::git_index::GitIndex;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;

/// Says that only a part of the repository was seen. `is_completed` is whether a committed manifest
/// stood in for the rest.
pub fn finding(is_completed: bool) -> Finding {
    let message = if is_completed {
        "this is a sparse checkout, so what the manifest says of the absent files was kept as it is"
    } else {
        "this is a sparse checkout, so the manifest is partial; run `kitroute lock` in a whole one"
    };
    Finding::new(Code::Truncated, FILE, message)
}

pub fn keep_what_is_absent(new: &mut Lock, old: &Lock, index: &GitIndex, repo: &Path) {
    for (path, digest) in &old.manifests {
        if index.lacks(path) {
            new.manifests.insert(path.clone(), digest.clone());
        }
    }
    for (id, claim) in &old.technologies {
        let is_partly_absent = claim.evidence.iter().any(|path| index.lacks(path));
        let has_changed = claim.evidence.iter().any(|path| {
            old.manifests.get(path) != new.manifests.get(path) || !repo.join(path).exists()
        });
        if is_partly_absent {
            let seen = new.technologies.remove(id);
            new.technologies.insert(
                id.clone(),
                merged(claim, seen, has_same_manifests(claim, old, new), index),
            );
        } else if !has_changed {
            // Its evidence is as it was, so only the absent files can have tipped the scale.
            new.technologies
                .entry(id.clone())
                .or_insert_with(|| claim.clone());
        }
    }
    keep_helpers(new, old, index);
    // Suggestions compete for their places over the whole stack.
    new.suggestions.clone_from(&old.suggestions);
}

fn has_same_manifests(claim: &Claim, old: &Lock, new: &Lock) -> bool {
    let mut paths = claim.evidence.iter();
    paths.all(|path| old.manifests.get(path) == new.manifests.get(path))
}

/// The committed claim with what is `seen` here. The manifest does not say which file has which
/// version, so none is taken away.
fn merged(committed: &Claim, seen: Option<Claim>, is_unchanged: bool, index: &GitIndex) -> Claim {
    let mut claim = committed.clone();
    if !is_unchanged {
        claim.evidence.retain(|path| index.lacks(path));
    }
    if let Some(seen) = seen {
        // Without its strongest evidence a technology shows by weaker, which a whole checkout would
        // not list.
        if !is_unchanged || !seen.majors.is_empty() {
            claim.evidence.extend(seen.evidence);
        }
        claim.majors.extend(seen.majors);
    }
    claim.evidence.sort();
    claim.evidence.dedup();
    claim.majors.sort_unstable();
    claim.majors.dedup();
    claim
}

fn keep_helpers(new: &mut Lock, old: &Lock, index: &GitIndex) {
    for (id, verdict) in &old.helpers {
        let content = old.content(id);
        // A manifest that has no paths cannot tell a helper that is absent from one that has gone.
        let is_absent = content.is_none_or(|content| index.lacks(&content.path));
        // A verdict rests on the whole stack too.
        if is_absent || new.helpers.contains_key(id) {
            new.helpers.insert(id.clone(), verdict.clone());
        }
        if is_absent && let Some(content) = content {
            let contents = new.contents.get_or_insert_default();
            contents.insert(id.clone(), content.clone());
        }
    }
}

/// The id under which the committed manifest has the helper that is now `id` at `path`, if that is
/// another. A copy takes over the plain id when the helper that has it is absent.
pub fn committed_id<'a>(old: &'a Lock, id: &HelperId, path: &str) -> Option<&'a HelperId> {
    let plain = id.split('@').next();
    let mut contents = old.contents.iter().flatten();
    let (committed, _) = contents
        .find(|(other, content)| content.path == path && other.split('@').next() == plain)?;
    (committed != id).then_some(committed)
}
