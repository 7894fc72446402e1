//! All the files that git tracks in a repository, from one run of git.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::fetcher::Fetcher;
use crate::support::git_folder;

/// How `git ls-files -t` marks a file that git does not expect in the work tree.
const SKIPPED_TAG: &str = "S";

/// Paths are relative to the folder that was asked about, with `/`.
#[derive(Default)]
pub struct GitIndex {
    /// Files, links and submodules.
    entries: BTreeSet<String>,
    /// Those that a sparse checkout has left out.
    pub absent: BTreeSet<String>,
}

impl GitIndex {
    /// None if `folder` is in no repository of git's.
    pub fn read(fetcher: Fetcher<'_>, folder: &Path) -> Result<Option<Self>> {
        if !git_folder::has_history(folder) {
            return Ok(None);
        }
        let listed = fetcher.ask_git(folder, &["ls-files", "-z", "-t"])?;

        let mut index = Self::default();
        for (tag, path) in listed.split('\0').filter_map(|entry| entry.split_once(' ')) {
            // People also set that mark by hand, on a file that they keep local edits in.
            if tag == SKIPPED_TAG && folder.join(path).symlink_metadata().is_err() {
                index.absent.insert(path.to_owned());
            }
            index.entries.insert(path.to_owned());
        }
        Ok(Some(index))
    }

    /// Whether git tracks `path`, a file below it, or a submodule that holds it.
    pub fn has(&self, path: &str) -> bool {
        let mut ends = path.match_indices('/').map(|(slash, _)| slash);
        has_within(&self.entries, path) || ends.any(|end| self.entries.contains(&path[..end]))
    }

    /// Whether a sparse checkout has left out the file at `path`, or any file below it.
    pub fn lacks(&self, path: &str) -> bool {
        has_within(&self.absent, path)
    }
}

/// Whether one of `files` is at or below `path`. The empty path is the root.
fn has_within(files: &BTreeSet<String>, path: &str) -> bool {
    if path.is_empty() {
        return !files.is_empty();
    }
    let folder = format!("{path}/");
    let first_after = files.range(folder.clone()..).next();
    files.contains(path) || first_after.is_some_and(|file| file.starts_with(&folder))
}
