//! Compares a candidate with the version of it that is installed.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::candidate::Candidate;
use super::diff::{self, UpdateReview};
use super::target::Target;
use crate::helper::learned;
use crate::records::installs::whole_helper;
use crate::source::package::Package;
use crate::support::error::Hinted;

/// How a candidate compares with what is installed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    New,
    /// The same content is installed already.
    Present,
    /// Another version is installed.
    Update,
}

/// The version that is installed now: the files at `path`, or a server's recorded command. Fails if
/// something else is in the helper's place.
pub fn installed_version(
    candidate: &Candidate,
    target: &Target<'_>,
    path: &Path,
) -> Result<Option<Package>> {
    let place = whole_helper(candidate.kind, path);
    let is_occupied = candidate.has_files() && place.symlink_metadata().is_ok();
    ensure!(
        !is_occupied || path.exists(),
        Hinted::new(
            format!(
                "{}: something that is no helper is in the way",
                place.display()
            ),
            "move it"
        )
    );
    // A server that is on record but in no host's config any more counts as not installed.
    if let Some(launch) = target.earlier.and_then(|earlier| earlier.launch.as_ref())
        && target.namesake.is_some()
    {
        return Ok(Some(Package::of_launch(launch)));
    }
    if is_occupied {
        return Package::read(path).map(Some);
    }
    Ok(None)
}

/// `new` is what would be written, and `source` the files as they were fetched.
pub fn standing(
    target: &Target<'_>,
    old: Option<&Package>,
    new: &Package,
    source: &Package,
) -> Standing {
    if target.identical_copy.is_some() {
        return Standing::Present;
    }
    let Some(old) = old else {
        return Standing::New;
    };
    let digests = new.digests();
    // Local edits do not make an update out of a source that has not changed.
    let is_as_installed = target
        .earlier
        .is_some_and(|earlier| earlier.files == digests || earlier.hash == source.hash());
    if is_as_installed || old.digests() == digests {
        Standing::Present
    } else {
        Standing::Update
    }
}

/// What replacing `old` with `new` would change, and which of it is someone's own work.
pub fn review(
    candidate: &Candidate,
    target: &Target<'_>,
    old: &Package,
    new: &Package,
) -> UpdateReview {
    let local_edits = match target.earlier.map(|earlier| earlier.edits()) {
        Some(Ok(edits)) => edits,
        // Files that cannot be compared may hold edits, so the error is listed as one.
        Some(Err(error)) => vec![error.to_string()],
        // kitroute did not install it, so all of it is someone's own work.
        None => old.files().keys().cloned().collect(),
    };
    let mut review = UpdateReview::new(old, new, local_edits);
    let earlier = target.earlier.and_then(|earlier| earlier.launch.as_ref());
    if let (Some(old), Some(new)) = (earlier, &candidate.launch) {
        review.diff = diff::launches(old, new);
    }
    review
}

/// What the real copy is to hold, once the parts of `old` that must survive are put back.
pub fn keep_local_work(
    mut new: Package,
    old: Option<&Package>,
    candidate: &Candidate,
    standing: Standing,
) -> Package {
    let Some(old) = old else {
        return new;
    };
    // Adding a host must not take back an edit.
    if standing == Standing::Present && candidate.has_files() {
        return old.clone();
    }
    let old_text = old.text();
    if !learned::entries(&old_text).is_empty() {
        new.set_text(learned::carried_over(&old_text, &new.text()));
    }
    new
}
