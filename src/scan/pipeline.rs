//! Runs the stages of a scan, each on what the ones before it returned.

use std::sync::Arc;

use super::folders::Folders;
use super::layout::Layout;
use super::matcher::Matcher;
use super::profile::Profile;
use super::reading::Reading;
use super::root::Root;
use super::{
    claims, dependencies, git_files, kinds, languages, sidelines, sightings, unread, walk,
    workspace,
};
use crate::config;
use crate::support::finding;
use crate::technology::Technologies;

/// The revision of [digests](super::digest) from which `**` finds a workspace's deeper members.
const DEEP_MEMBERS_REVISION: u8 = 1;

/// Scans the repository. `focus` is the folder in it that the user is working in.
pub fn scan(
    root: &Root<'_>,
    focus: &str,
    settings: &config::Scan,
    technologies: &Technologies,
) -> Profile {
    let (mut folders, mut warnings) = Folders::new(root, settings);
    git_files::read_root(&mut folders, &mut warnings);
    let (mut listing, matcher) = rayon::join(
        || walk::list(&folders, settings.max_files),
        || Matcher::new(technologies),
    );
    git_files::read_nested(&listing.files, &mut folders, &mut warnings);
    let mut reading = Reading::new(root, settings.max_bytes);
    reading.read(&listing.files, &folders);

    // Only now are the workspaces known, whose members outrank a guess from a folder's name.
    let has_source = listing
        .files
        .iter()
        .any(|file| folders.is_product(file) && matcher.is_source(file));
    let deep_members = workspace::admit_members(&mut folders, &reading.members(), has_source);
    let new_files = listing.enter_admitted(&folders, settings.max_files);
    reading.read(new_files, &folders);
    reading.revise_within(&deep_members, DEEP_MEMBERS_REVISION);
    let digests = settings.shared_ignores_only.then(|| reading.digests());
    reading.link();

    folders.note_telltale_files(&listing.files);
    let sightings = sightings::gather(&listing.files, &reading, &matcher, &folders);
    sightings::note_site_generators(&sightings, &mut folders);
    let census = languages::census(
        &listing.files,
        &folders,
        &matcher,
        reading.notebook_language(),
    );
    let mut blind_spots = reading.blind_spots(&folders);
    blind_spots.extend(unread::blind_spots(
        &listing.files,
        &reading,
        &census,
        &folders,
    ));
    let mut sightings = sightings::judge_all(sightings, &blind_spots, technologies, &folders);

    let mut layout = Layout::new(root, reading.packages(), &census, focus);
    if census.is_sizeable() {
        sidelines::mark_documentation_hosts(&mut sightings, root);
        sidelines::mark_showcases(&mut sightings, &layout);
    }
    layout.note_services(&sightings);
    let claims = claims::weigh(sightings, &census, &layout, settings, technologies);

    warnings.extend(listing.findings);
    warnings.extend(reading.findings(&folders));
    let mut profile = Profile::new(root.path, claims.detections);
    profile.kinds = kinds::detect(&profile.technologies, &listing.files, &census, |file| {
        folders.is_product(file)
    });
    profile.traces = claims.traces;
    profile.set_aside = folders.set_aside(&listing.skipped_folders, &listing.files);
    profile.truncated = listing.truncated || reading.truncated;
    // The second walk reads the ignore files above its folders again.
    profile.warnings = finding::ordered(warnings);
    profile.manifests = digests.unwrap_or_default();
    profile.packages = reading.packages().into_iter().map(str::to_owned).collect();
    profile.inner_folders = folders.inner(&profile.packages, &listing.skipped_folders);
    profile.dependencies = dependencies::declared(&reading, &folders);
    profile.files = Arc::new(listing.files);
    profile
}
