//! Keeps each repository's last profile, and gives it again while nothing that it rests on changes.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::declared::Declared;
use super::pipeline::scan;
use super::profile::{Detection, Evidence, Profile, ProjectKind, SetAside, Trace};
use super::root::{Root, Seen};
use crate::config;
use crate::support::cache::Cache;
use crate::support::finding::Finding;
use crate::support::ids::TechId;
use crate::support::ignore_rules;
use crate::technology::{Category, Technologies, Tier};

const FILE_PREFIX: &str = "profile-";
/// Worktrees and scratch clones come and go, and each leaves a profile.
const MAX_KEPT: usize = 100;

/// The profile of the repository at the canonical path `repo`, as [`scan`] would make it now.
pub fn profile(
    cache: &Cache,
    repo: &Path,
    focus: &str,
    settings: &config::Scan,
    technologies: &Technologies,
) -> Profile {
    let name = format!(
        "{FILE_PREFIX}{:016x}",
        FxBuildHasher.hash_one((repo, settings.shared_ignores_only))
    );
    let global_ignores = ignore_rules::global_file();
    // The cache itself tells builds and rules apart.
    let inputs = format!("{repo:?} {focus:?} {settings:?} {global_ignores:?}");
    let root = Root::new(repo);
    if let Some(stored) = cache.load::<Stored>(&name)
        && stored.inputs == inputs
        && root.is_as(&stored.seen)
    {
        return stored.profile;
    }

    if let Some(file) = &global_ignores {
        root.depend_on(file);
    }
    let profile = scan(&root, focus, settings, technologies);
    match root.into_seen() {
        // Which folders a scan that was cut short has looked at differs between runs.
        Some(seen) if !profile.truncated => {
            let stored = Stored {
                inputs,
                seen,
                profile,
            };
            cache.store(&name, &stored);
            cache.keep_newest(FILE_PREFIX, MAX_KEPT);
            stored.profile
        }
        _ => profile,
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: String,
    seen: Vec<Seen>,
    #[serde(with = "WholeProfile")]
    profile: Profile,
}

/// A profile's own form is its JSON, which leaves fields out. This one has them all, and the
/// compiler holds it to that.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Profile")]
struct WholeProfile {
    schema: u32,
    repo_path: String,
    profile_hash: String,
    truncated: bool,
    #[serde(with = "whole_detections")]
    technologies: Vec<Detection>,
    kinds: Vec<ProjectKind>,
    set_aside: Vec<SetAside>,
    warnings: Vec<Finding>,
    traces: BTreeMap<TechId, Trace>,
    manifests: BTreeMap<String, String>,
    packages: BTreeSet<String>,
    inner_folders: BTreeSet<String>,
    dependencies: Vec<Declared>,
    files: Arc<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Detection")]
struct WholeDetection {
    id: TechId,
    name: String,
    category: Category,
    confidence: f64,
    primary: bool,
    incidental: Option<String>,
    prominence: f64,
    version: Option<String>,
    packages: Vec<String>,
    evidence: Vec<Evidence>,
    versions: Vec<(String, String)>,
    declarations: Vec<(String, String)>,
    versions_at_hand: usize,
    tier: Tier,
    is_coding_agent: bool,
    stands_for: Vec<TechId>,
}

/// serde's `with` does not reach into a list.
mod whole_detections {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Detection, WholeDetection};

    #[derive(Serialize, Deserialize)]
    struct Item(#[serde(with = "WholeDetection")] Detection);

    pub fn serialize<S: Serializer>(list: &[Detection], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(list.iter().cloned().map(Item))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Detection>, D::Error> {
        let items = Vec::<Item>::deserialize(from)?;
        Ok(items.into_iter().map(|item| item.0).collect())
    }
}
