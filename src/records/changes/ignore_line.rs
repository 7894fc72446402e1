//! A line of git's `info/exclude`, which all the work trees of a repository share.

use std::path::Path;

use super::entry::RecordedEdit;
use crate::hosts::effect::Effect;
use crate::support::edit::Action;
use crate::support::git_folder;

/// Whether `entry` is such a line, and a work tree other than that of `repository` has its file.
pub fn is_needed_elsewhere(entry: &RecordedEdit, repository: &Path) -> bool {
    let (Effect::IgnoredByGit, Action::Line(line)) = (entry.effect, &entry.edit.action) else {
        return false;
    };
    let Some(common) = entry.edit.path.ancestors().nth(2) else {
        return false;
    };
    let own_tree = git_folder::work_tree(repository);
    git_folder::work_trees(common).iter().any(|tree| {
        Some(tree.as_path()) != own_tree && tree.join(line.trim_start_matches('/')).exists()
    })
}
