//! Repository → profile. A scan runs nothing, writes nothing in the repository and follows no link
//! out of it.
//!
//! `pipeline` runs the stages in this order:
//!
//! 1. `walk` lists the files, and `folders` gives each folder a role, such as product or example.
//! 2. `reading` runs the `readers` over the manifests, which yields `facts`.
//!    `inheritance` and `compiled` settle those that depend on another file.
//! 3. `sightings` matches the facts and the file names against the rules.
//! 4. `languages` counts the source files into a `census`.
//! 5. `claims` weighs all that into the detections and traces of a `profile`. `usage` tells
//!    it how much of the source imports a technology.
//!
//! All of them reach the disk through a `root`, whose notes tell whether a `cached` profile still
//! holds. Afterwards `narrow` can cut a profile down to the `parts` that some work is on.

mod cached;
mod census;
mod claims;
mod compiled;
mod confidence;
mod declared;
mod dependencies;
mod detection;
mod digest;
mod facts;
mod file;
mod file_patterns;
mod folder_patterns;
mod folder_table;
mod folders;
mod git_files;
mod inheritance;
mod kinds;
mod languages;
mod layout;
mod markers;
mod matcher;
mod names;
mod narrow;
mod notebook_text;
mod parts;
pub mod paths;
mod pipeline;
mod profile;
mod readers;
mod reading;
mod root;
mod sampling;
mod sidelines;
mod sightings;
#[cfg(test)]
mod tests;
mod unread;
mod usage;
mod walk;
mod workspace;

pub use self::declared::{Declared, Ecosystem};
pub use self::narrow::{Rest, narrow};
pub use self::profile::{Detection, Evidence, EvidenceKind, Profile, ProjectKind};
use crate::context::Context;

/// The profile of the repository that a call works in. Its warnings go to the context too.
pub fn profile(context: &Context) -> Profile {
    if context.is_shared {
        return Profile::empty();
    }
    let profile = quiet_profile(context);
    context.report(profile.warnings.iter().cloned());
    profile
}

/// The profile, for a call that only looks for skills, and shows none of the scan's warnings.
pub fn quiet_profile(context: &Context) -> Profile {
    let settings = &context.settings;
    cached::profile(
        &context.cache,
        &context.repo,
        &context.focus,
        &settings.config.scan,
        &settings.technologies,
    )
}
