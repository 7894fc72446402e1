//! Tells a host's config that only publishes the documentation from one that deploys the product.

use std::path::Path;

use super::folder_table::TABLE;
use super::paths::file_name;
use super::profile::EvidenceKind;
use super::sightings::Sighting;
use crate::support::disk;

/// What is built and published is set near the top of such a file.
const HEAD_BYTES: u64 = 4096;

/// Marks what such configs show as incidental.
pub fn mark_documentation_hosts(sightings: &mut [Sighting<'_>], root: &Path) {
    for sighting in sightings {
        let path = &sighting.evidence.path;
        if sighting.evidence.kind == EvidenceKind::File
            && TABLE.hosting.files.iter().any(|name| name == file_name(path))
            && let Ok(file) = disk::in_repo(root, path)
            // One that cannot be read is taken to deploy the product, as most do.
            && let Ok(head) = file.read_head(HEAD_BYTES)
            && head.split(['\n', ',', '{']).any(builds_documentation)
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
