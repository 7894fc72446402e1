//! Repository → profile. A scan runs nothing, writes nothing and follows no link out of the repository.
//!
//! It lists the files, reads the manifests among them into facts, gives each folder a role, matches
//! facts and file names against the rules, and weighs what matched into claims.

mod claims;
mod facts;
mod folders;
mod languages;
mod matcher;
mod paths;
mod profile;
mod readers;
mod reading;
mod sightings;
#[cfg(test)]
mod tests;
mod walk;

use std::path::Path;

use self::folders::Folders;
use self::matcher::Matcher;
use self::paths::{depth, extension, file_name, is_within, join, parent};
pub use self::profile::{Detection, Evidence, EvidenceKind, Profile};
use self::reading::Reading;
use crate::config;
use crate::context::Context;
use crate::technology::Technologies;

/// `root` is canonical. `focus` is the folder below it that the user is working in.
pub fn scan(
    root: &Path,
    focus: &str,
    settings: &config::Scan,
    technologies: &Technologies,
) -> Profile {
    let (mut folders, unmatched) = Folders::new(root, settings);
    let (mut listing, matcher) = rayon::join(
        || walk::list(&folders, &[""], settings.max_files),
        || Matcher::new(technologies),
    );
    let mut reading = Reading::new(root, settings.max_bytes);
    reading.read(&listing.files, &folders);

    // Only now are the workspaces known, whose members outrank a guess from a folder's name.
    let has_source = listing
        .files
        .iter()
        .any(|file| folders.is_product(file) && matcher.is_source(file));
    folders.declare(reading.members(), has_source);
    let reopened = listing.reopen(&folders, settings.max_files);
    reading.read(&listing.files[reopened], &folders);

    let sighted = sightings::gather(&listing.files, &reading, &matcher, &mut folders);
    let sources = languages::census(&listing.files, &folders, &matcher);
    let (technologies, traces) = claims::weigh(
        sighted,
        &sources,
        &reading.packages(),
        focus,
        settings,
        technologies,
    );

    let mut warnings = [unmatched, listing.findings, reading.findings(&folders)].concat();
    warnings.sort();
    let set_aside = folders.report(listing.set_aside, &listing.files);
    let truncated = listing.truncated || reading.truncated;
    let mut profile = Profile::new(root, technologies, traces, set_aside, truncated, warnings);
    if settings.is_impersonal {
        profile.manifests = reading.digests();
    }
    profile
}

/// At most `limit` items, evenly spaced, so that a sample is the same on every run.
fn sample<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(limit).max(1))
}

/// The profile of the repository that a call works in. Its warnings go to the context too.
pub fn profile(context: &Context) -> Profile {
    if context.is_shared {
        return Profile::none();
    }
    let settings = &context.settings;
    let profile = scan(
        &context.repo,
        &context.focus,
        &settings.config.scan,
        &settings.technologies,
    );
    context.report(profile.warnings.iter().cloned());
    profile
}
