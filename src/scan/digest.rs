//! The digests of manifests, by which `check` tells a change in the repository from one in
//! kitroute.
//!
//! Committed manifests hold them, so the hashed text must keep its form. Where a reader has come to
//! report more of a file than it once did, the digest ends in the reader's revision, as
//! `1f2e3d4c.1` does. Digests of different revisions are not compared.

use std::collections::BTreeSet;

use super::facts::Facts;
use super::paths::is_within;
use super::profile::Profile;
use crate::support::text;
use crate::support::version::Range;

/// The length of a digest, in hex digits. It only has to show that the file changed.
const LENGTH: usize = 8;

/// A hash of the names and major versions that a file declares, whatever the rules make of them.
pub fn of(facts: &Facts) -> String {
    let mut lines = BTreeSet::new();
    for fact in &facts.facts {
        let range = fact.version.as_deref().and_then(Range::parse);
        let major = range.map(|range| range.major());
        lines.insert(format!("{} {major:?}", fact.name));
    }
    for reference in &facts.references {
        if reference.is_hashed {
            lines.insert(reference.key.clone());
        }
    }
    let lines: Vec<String> = lines.into_iter().collect();
    let hash = &text::sha256(lines.join("\n").as_bytes())[..LENGTH];
    match facts.revision {
        0 => hash.to_owned(),
        revision => format!("{hash}.{revision}"),
    }
}

fn revision(digest: &str) -> Option<&str> {
    digest.split_once('.').map(|(_, revision)| revision)
}

impl Profile {
    /// Whether the manifest at `path` has certainly changed since a scan gave it the digest `old`.
    /// That scan may have been another version's, which read other files, or less of them.
    pub fn has_manifest_changed(&self, path: &str, old: Option<&str>) -> bool {
        match (old, self.manifests.get(path)) {
            (Some(old), Some(new)) => revision(old) == revision(new) && old != new,
            (None, Some(new)) => revision(new).is_none(),
            (Some(_), None) => {
                let mut set_aside = self.set_aside.iter();
                !set_aside.any(|folder| is_within(path, &folder.path))
            }
            (None, None) => false,
        }
    }
}
