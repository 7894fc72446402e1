//! Which links `init` and `apply` follow.
//!
//! People link a project's settings to their dotfiles, or to another work tree's. Such a link is
//! followed, and the plan shows the real path. One that came with a clone is not theirs.

use std::path::Path;

use anyhow::{Result, bail};

use crate::context::Context;
use crate::hosts::setup::Scope;
use crate::source::tracked::may_be_tracked;
use crate::support::disk::{self, CheckedPath};
use crate::support::git_folder;

/// A host's file or folder, unless a committed link leads it out of the repository.
pub fn host_file(context: &Context, scope: Scope, path: &Path) -> Result<CheckedPath> {
    if scope == Scope::Project
        && let Err(refusal) = disk::checked(&context.repo, path)
        && git_folder::has_history(&context.repo)
    {
        for link in path.ancestors() {
            if link.starts_with(&context.repo)
                && link.is_symlink()
                && may_be_tracked(context.fetcher(), &disk::real_place(link))
            {
                bail!(refusal.with_hint(
                    "a link that git tracks is not followed; remove it, or leave this host out \
                     with --host"
                ));
            }
        }
    }
    Ok(disk::trusted(path))
}
