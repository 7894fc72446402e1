//! Which of a repository's files are committed, and whether all of those are here.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::catalog::inventory::Item;
use crate::context::Context;
use crate::source::git_index::GitIndex;
use crate::support::disk;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::ignore_rules::IgnoredFiles;

pub struct Checkout<'a> {
    pub repo: &'a Path,
    /// None where there is no git. What no ignore file leaves out then counts as committed.
    index: Option<GitIndex>,
    ignored: IgnoredFiles<'a>,
}

impl<'a> Checkout<'a> {
    /// git is run with the environment of `user`, since `clone` has none. A failure is a finding of
    /// `clone`.
    pub fn open(user: &Context, clone: &'a Context) -> Self {
        let index = GitIndex::read(user.fetcher(), &clone.repo).unwrap_or_else(|error| {
            let message = format!(
                "git was not asked what is committed, so the ignore files decide: {}",
                error::inline(&error)
            );
            clone.report([Finding::new(Code::Unreadable, ".git", message)]);
            None
        });
        Self {
            repo: &clone.repo,
            index,
            ignored: IgnoredFiles::new(&clone.repo),
        }
    }

    /// The index, if a sparse checkout has left out any of its files.
    pub fn sparse_index(&self) -> Option<&GitIndex> {
        self.index.as_ref().filter(|index| !index.absent.is_empty())
    }

    /// Fails if a sparse checkout has left out `file`, which is in kitroute's folder.
    pub fn ensure_has(&self, file: &str) -> Result<()> {
        ensure!(
            !self.sparse_index().is_some_and(|index| index.lacks(file)),
            Hinted::new(
                format!("{file} is outside this sparse checkout"),
                "run `git sparse-checkout add .kitroute`"
            )
        );
        Ok(())
    }

    /// Whether the file at `path` within the repository is committed.
    pub fn has_file(&mut self, path: &str) -> bool {
        match &self.index {
            Some(index) => index.has(path),
            None => self.ignored.keeps(&self.repo.join(path)),
        }
    }

    /// Whether a clone has the helper: its file, and each link on one of the ways to it.
    pub fn has_helper(&mut self, item: &Item) -> bool {
        let Some(index) = &self.index else {
            return self.is_unignored(item);
        };
        let is_tracked =
            |real: PathBuf| disk::relative(self.repo, &real).is_some_and(|path| index.has(&path));
        item.installation.paths().any(|(_, path)| {
            let mut links = path
                .ancestors()
                .filter(|part| part.starts_with(self.repo) && part.is_symlink());
            is_tracked(disk::real_path(path))
                && links.all(|link| is_tracked(disk::real_place(link)))
        })
    }

    /// Whether the helper has a file in the repository that no ignore file leaves out.
    pub fn is_unignored(&mut self, item: &Item) -> bool {
        let mut paths = item.installation.paths();
        paths.any(|(_, path)| disk::canonical(path).is_ok_and(|real| self.ignored.keeps(&real)))
    }
}
