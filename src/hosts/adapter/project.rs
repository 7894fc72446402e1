//! What an adapter is told about where it works.

use std::path::{Path, PathBuf};

use crate::hosts::paths;
use crate::hosts::table::Table;
use crate::support::env::Env;
use crate::support::{disk, git_folder};

/// Which projects kitroute is set up for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    /// One repository.
    #[default]
    Project,
    /// Every project of the user's.
    User,
}

impl Scope {
    pub fn pick<T>(self, for_project: T, for_user: T) -> T {
        match self {
            Self::Project => for_project,
            Self::User => for_user,
        }
    }
}

/// A repository, as one host's project.
pub struct Project<'a> {
    pub host_name: &'static str,
    pub table: &'static Table,
    pub env: &'a Env,
    pub repo: &'a Path,
}

impl Project<'_> {
    /// The path that a place stands for. None for the user's places when there is no home folder.
    pub fn locate(&self, place: &str) -> Option<PathBuf> {
        paths::locate(self.env, self.repo, place)
    }

    /// The paths of those of `places` that can be located.
    pub fn locate_all(&self, places: &[impl AsRef<str>]) -> Vec<PathBuf> {
        places
            .iter()
            .filter_map(|place| self.locate(place.as_ref()))
            .collect()
    }
}

/// The path under which a host keeps what it remembers of `repo`. All worktrees share that of
/// their main checkout. It has `/` on Windows too.
pub fn state_key(repo: &Path) -> String {
    let main_checkout = git_folder::main_checkout(repo);
    let path = main_checkout.as_deref().unwrap_or(repo);
    disk::with_slashes(path)
}
