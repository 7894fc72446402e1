//! Asks git whether a file is committed.

use std::path::Path;

use super::fetcher::Fetcher;
use crate::support::{disk, git_folder};

/// Whether git tracks the file or link at `place`, whose folder is canonical. If that cannot be
/// found out, it is assumed.
pub fn may_be_tracked(fetcher: Fetcher<'_>, place: &Path) -> bool {
    let Some(root) = place.parent().and_then(git_folder::work_tree) else {
        return false;
    };
    let path = disk::relative(root, place).unwrap_or_default();
    match fetcher.ask_git(root, &["ls-files", "--", &path]) {
        Ok(listed) => !listed.is_empty(),
        Err(_) => true,
    }
}
