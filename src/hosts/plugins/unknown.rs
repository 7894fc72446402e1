//! Finds what a plugin has besides the parts that kitroute can judge.
//!
//! Hosts keep gaining kinds of part, such as hooks, programs and output styles. So the lists here
//! name what is known to do nothing, and all else is taken to be of use to someone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::tree::Node;

/// The keys of a manifest, or of a marketplace's entry, that only describe the plugin.
const DESCRIBING_KEYS: [&str; 17] = [
    "$schema",
    "author",
    "category",
    "description",
    "displayName",
    "homepage",
    "icon",
    "interface",
    "keywords",
    "license",
    "logo",
    "name",
    "repository",
    "source",
    "strict",
    "tags",
    "version",
];

/// How the names start, in lower case, of the files and folders that are for people, for version
/// control or for a host's book-keeping.
const IDLE_NAMES: [&str; 20] = [
    ".claude-plugin",
    ".codex-plugin",
    ".cursor-plugin",
    ".ds_store",
    ".editorconfig",
    ".gemini-extension-install",
    ".git",
    ".in_use",
    ".orphaned_at",
    "assets",
    "changelog",
    "code_of_conduct",
    "contributing",
    "copying",
    "docs",
    "licence",
    "license",
    "notice",
    "readme",
    "security.md",
];

/// The keys of `manifest` that neither describe the plugin nor are among `part_keys`.
pub fn keys(manifest: &Node, part_keys: &[&str]) -> Vec<String> {
    let keys = manifest.entries().map(|(key, _)| key);
    keys.filter(|key| !DESCRIBING_KEYS.contains(key) && !part_keys.contains(key))
        .map(str::to_owned)
        .collect()
}

/// The entries of a plugin's `folder` that are not idle, and hold none of the `known` paths.
pub fn files(folder: &Path, known: &[PathBuf]) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else {
        return vec!["a folder that cannot be listed".to_owned()];
    };
    let mut unknown = Vec::new();
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let lowercase = name.to_lowercase();
        let is_idle = IDLE_NAMES.iter().any(|idle| lowercase.starts_with(idle));
        if !is_idle && !known.iter().any(|path| path.starts_with(entry.path())) {
            unknown.push(name);
        }
    }
    unknown
}
