//! Where git keeps a work tree's own files. In a linked work tree and in a submodule, `.git` is a
//! file that names that folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::disk;

/// The work tree that holds `folder`.
pub fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The folder that all the work trees of one repository share. None if `tree` is not a work tree.
pub fn common_folder(tree: &Path) -> Option<PathBuf> {
    let dot_git = tree.join(".git");
    if dot_git.is_dir() {
        return (!disk::escapes(tree, &dot_git)).then_some(dot_git);
    }
    let own = named_in(&dot_git, "gitdir:")?;
    // An unpacked archive could name any folder, so it must look like git's.
    let common = named_in(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    (own.join("HEAD").is_file() && common.join("objects").is_dir()).then_some(common)
}

/// Whether `folder` is in a repository that git can be asked about. A folder that is only named
/// `.git` has committed nothing, and git would fail there.
pub fn has_history(folder: &Path) -> bool {
    let common = work_tree(folder).and_then(common_folder);
    common.is_some_and(|common| common.join("objects").is_dir())
}

/// The main checkout, if `tree` is a work tree that is linked to one.
pub fn main_checkout(tree: &Path) -> Option<PathBuf> {
    let common = common_folder(tree)?;
    let main = common.parent()?;
    (common.ends_with(".git") && main != tree).then(|| main.to_owned())
}

/// Whether `tree` is a linked work tree, or has any.
pub fn has_siblings(tree: &Path) -> bool {
    tree.join(".git/worktrees").is_dir() || main_checkout(tree).is_some()
}

/// Every work tree that shares the folder `common`.
pub fn work_trees(common: &Path) -> Vec<PathBuf> {
    let mut dot_gits = vec![common.to_owned()];
    // Most repositories have no linked work tree, and so no such folder.
    let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten();
    for entry in linked.flatten() {
        dot_gits.extend(named_in(&entry.path().join("gitdir"), ""));
    }
    dot_gits
        .iter()
        .filter(|path| path.ends_with(".git"))
        .filter_map(|path| path.parent().map(Path::to_owned))
        .collect()
}

/// The existing path that `file` names after `prefix`, which may be relative to the file.
fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = disk::followed(file).read_text().ok()?;
    let named = text.strip_prefix(prefix)?.trim();
    disk::canonical(file.parent()?.join(named)).ok()
}
