//! Small repositories, and exactly what a scan claims of each.

mod ai;
mod bad_input;
mod builds;
mod cached;
mod claims;
mod ecosystems;
mod folders;
mod manifests;
mod ownership;
mod python;
mod rules;
mod scripts;
mod usage;

use std::collections::BTreeSet;
use std::fs;

use super::Profile;
use super::paths::parent;
use super::pipeline::scan;
use super::root::Root;
use crate::config::{REPOSITORY_FILE as CONFIG, Settings};
use crate::support::disk;
use crate::support::env::Env;
use crate::technology::Technologies;

const DJANGO: &str = "[project]\ndependencies = ['django']\n";

/// Scans a repository of `files`, each a path and its text, from its folder `focus`.
fn scan_in(focus: &str, files: &[(&str, &str)]) -> Profile {
    let folder = tempfile::tempdir().unwrap();
    let root = disk::canonical(folder.path()).unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.join(parent(path))).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let env = Env::new(root.clone(), []);
    let settings = Settings::load(&env, &root, Technologies::shipped).unwrap();
    scan(
        &Root::new(&root),
        focus,
        &settings.config.scan,
        &settings.technologies,
    )
}

/// Checks that a scan claims just the ids in `expected`, which has spaces between them, and warns
/// of nothing.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let profile = scan_in("", files);
    let claimed: BTreeSet<&str> = profile
        .technologies
        .iter()
        .map(|detection| detection.id.as_str())
        .collect();
    assert_eq!(claimed, expected.split_whitespace().collect(), "{files:?}");
    assert_eq!(profile.warnings, []);
}

#[track_caller]
fn check_version(files: &[(&str, &str)], id: &str, version: Option<&str>) {
    let profile = scan_in("", files);
    assert_eq!(profile.get(id).unwrap().version.as_deref(), version);
}

/// Checks that a scan claims each id in `claimed` and none in `unclaimed`, and warns of nothing.
#[track_caller]
fn check_some(files: &[(&str, &str)], claimed: &str, unclaimed: &str) {
    let profile = scan_in("", files);
    for id in claimed.split_whitespace() {
        assert!(profile.get(id).is_some(), "missed {id} in {files:?}");
    }
    for id in unclaimed.split_whitespace() {
        assert!(profile.get(id).is_none(), "claimed {id} in {files:?}");
    }
    assert_eq!(profile.warnings, []);
}

/// Checks the place of a technology's best evidence, written as `path:line`.
#[track_caller]
fn check_cited(files: &[(&str, &str)], id: &str, place: &str) {
    let profile = scan_in("", files);
    assert_eq!(profile.get(id).unwrap().evidence[0].to_string(), place);
}
