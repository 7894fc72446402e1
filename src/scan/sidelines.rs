//! Finds the sightings in the product's folders that are only for its documentation and samples.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::folder_table::TABLE;
use super::layout::Layout;
use super::paths::file_name;
use super::profile::EvidenceKind;
use super::root::Root;
use super::sightings::Sighting;
use crate::config::role::Role;
use crate::technology::Category;

/// What a host builds and publishes is set near the top of its config.
const HEAD_BYTES: u64 = 4096;

/// A package with this share of the source is the product, whatever it is called.
const MAIN_PACKAGE_SHARE: f64 = 0.5;

/// Marks as incidental what shows in a workspace's member that is named like a sample or a manual.
pub fn mark_showcases(sightings: &mut [Sighting<'_>], layout: &Layout<'_>) {
    let mut is_showcase: FxHashMap<&str, bool> = FxHashMap::default();
    for sighting in sightings {
        let package = layout.package_of(&sighting.evidence.path);
        let is_aside = *is_showcase.entry(package).or_insert_with(|| {
            let role = TABLE.names.role_of(&file_name(package).to_lowercase());
            matches!(role, Some(Role::Example | Role::Docs))
                && layout.reach(&BTreeSet::from([package])) < MAIN_PACKAGE_SHARE
        });
        if is_aside && sighting.rule.category != Category::Docs {
            sighting.incidental = Some(format!("it shows only in {package}/"));
            sighting.is_dev = true;
        }
    }
}

/// Marks as incidental a host whose config only publishes the documentation.
pub fn mark_documentation_hosts(sightings: &mut [Sighting<'_>], root: &Root<'_>) {
    for sighting in sightings {
        let path = &sighting.evidence.path;
        if sighting.evidence.kind == EvidenceKind::File
            && TABLE
                .hosting
                .files
                .iter()
                .any(|name| name == file_name(path))
            && root
                .sample(path, HEAD_BYTES)
                .split(['\n', ',', '{'])
                .any(builds_documentation)
        {
            sighting.incidental = Some(format!("{path} only publishes the documentation"));
            sighting.is_dev = true;
        }
    }
}

/// Whether a setting reads like `command = "pnpm docs:build"` or `"outputDirectory": "docs/dist"`.
fn builds_documentation(setting: &str) -> bool {
    let hosting = &TABLE.hosting;
    let mut words = setting
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let is_build_setting = words
        .next()
        .is_some_and(|key| hosting.keys.iter().any(|known| known == key));
    is_build_setting && words.any(|word| hosting.words.iter().any(|known| known == word))
}
