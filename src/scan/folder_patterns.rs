//! Finds the folders that a pattern such as `packages/*` names, in the config or in a workspace.

use std::fs;
use std::path::Path;

use super::paths::join;
use crate::support::wildcard::Wildcard;

/// The folders below `root` that match `pattern`, not counting links. `*` matches within one name,
/// and so does `**`.
pub fn expand(root: &Path, pattern: &str) -> Vec<String> {
    let mut folders = vec![String::new()];
    for part in pattern.split('/') {
        let wildcard = Wildcard::new(part);
        let mut below = Vec::new();
        for folder in &folders {
            let path = root.join(folder);
            let names = if part.contains('*') {
                subfolders_matching(&path, &wildcard)
            } else if is_real_folder(&path.join(part)) {
                vec![part.to_owned()]
            } else {
                continue;
            };
            below.extend(names.iter().filter_map(|name| join(folder, name)));
        }
        if below.is_empty() {
            return below;
        }
        folders = below;
    }
    folders
}

/// What cannot be listed matches nothing. The walk reports such a folder if the scan needs it.
fn subfolders_matching(folder: &Path, wildcard: &Wildcard) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| wildcard.matches(name))
        .collect()
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
}
