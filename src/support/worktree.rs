//! The several checkouts of one git repository, found without running git.

use std::path::{Path, PathBuf};

use super::disk;

/// The main checkout, if `repo` is a linked worktree of one. A submodule is none, and neither is a
/// worktree of a bare repository.
pub fn main_checkout(repo: &Path) -> Option<PathBuf> {
    let pointer = disk::read_text(&repo.join(".git")).ok()?;
    let own_folder = repo.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = disk::read_text(&own_folder.join("commondir")).ok()?;
    let common = own_folder.join(common.trim()).canonicalize().ok()?;
    if !common.ends_with(".git") {
        return None;
    }
    common.parent().map(Path::to_owned)
}

/// Whether `repo` is a linked worktree, or has any.
pub fn has_siblings(repo: &Path) -> bool {
    repo.join(".git/worktrees").is_dir() || main_checkout(repo).is_some()
}
