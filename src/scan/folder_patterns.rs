//! Finds the folders that a pattern such as `packages/*` names, in the config or in a workspace.

use std::collections::BTreeSet;

use super::folder_table::TABLE;
use super::paths::join;
use super::root::Root;
use crate::support::wildcard::Wildcard;

/// How many levels `**` spans at most.
const MAX_LEVELS: usize = 8;

/// The folders below `root` that match `pattern`, not counting links. `*` matches within one name.
///
/// `**` matches any number of levels. It does not look inside a folder that holds `manifest`, since
/// what lies in a package is that package's samples and output. If `manifest` is empty, a final
/// `**` is one level, whose role the levels below inherit.
pub fn expand(root: &Root<'_>, pattern: &str, manifest: &str) -> Vec<String> {
    let mut folders = vec![String::new()];
    let mut parts = pattern.split('/').peekable();
    while let Some(part) = parts.next() {
        let is_last = parts.peek().is_none();
        if part == "**" && !(is_last && manifest.is_empty()) {
            let mut matching = descendants(root, &folders, manifest);
            if !is_last {
                matching.extend(folders);
            }
            folders = matching.into_iter().collect();
            continue;
        }
        let wildcard = Wildcard::new(part);
        let mut below = Vec::new();
        for folder in &folders {
            if part.contains('*') {
                let names = subfolders_matching(root, folder, &wildcard);
                below.extend(names.iter().filter_map(|name| join(folder, name)));
            } else {
                below.extend(join(folder, part).filter(|path| root.has_real_folder(path)));
            }
        }
        if below.is_empty() {
            return below;
        }
        folders = below;
    }
    folders
}

/// The folders below `tops`, without hidden ones and installed packages.
fn descendants(root: &Root<'_>, tops: &[String], manifest: &str) -> BTreeSet<String> {
    let any = Wildcard::new("*");
    let mut found = BTreeSet::new();
    let mut level = tops.to_vec();
    for _ in 0..MAX_LEVELS {
        for folder in std::mem::take(&mut level) {
            for name in subfolders_matching(root, &folder, &any) {
                if !name.starts_with('.')
                    && !TABLE.is_never_member(&name)
                    && let Some(below) = join(&folder, &name)
                    && found.insert(below.clone())
                    && (manifest.is_empty() || !root.exists(&format!("{below}/{manifest}")))
                {
                    level.push(below);
                }
            }
        }
    }
    found
}

/// What cannot be listed matches nothing. The walk reports such a folder if the scan needs it.
fn subfolders_matching(root: &Root<'_>, folder: &str, wildcard: &Wildcard) -> Vec<String> {
    let mut names = Vec::new();
    for (name, kind) in root.entries(folder).unwrap_or_default() {
        if kind.is_dir()
            && let Ok(name) = name.into_string()
            && wildcard.matches(&name)
        {
            names.push(name);
        }
    }
    names
}
