//! What kitroute has installed, and from where.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize, Serializer};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::Host;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::support::ids::HelperId;
use crate::support::transaction::Transaction;
use crate::support::{disk, stored};

/// Within the user's data folder.
const FILE: &str = "installs.json";

/// The program that installed a helper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Installer {
    Kitroute,
    /// The `skills` CLI.
    Skills,
    GhSkill,
}

impl Installer {
    /// The command that runs it.
    fn command(self) -> &'static str {
        match self {
            Self::Kitroute => "kitroute",
            Self::Skills => "skills",
            Self::GhSkill => "gh skill",
        }
    }
}

impl fmt::Display for Installer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.command())
    }
}

impl Serialize for Installer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.command())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Installs {
    /// An earlier release that was killed during an update may have left two entries for a helper.
    pub installs: Vec<Install>,
    /// The hashes of contents about which a person has answered the gate's questions.
    pub approved: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Install {
    pub id: HelperId,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// None in the user's folders.
    pub project: Option<PathBuf>,
    /// Its main file, or the first config that names a server.
    pub path: PathBuf,
    pub hosts: Vec<Host>,
    #[serde(serialize_with = "Origin::serialize_exposed")]
    pub origin: Origin,
    /// The hash of the content that went through the gate.
    pub hash: String,
    /// Each file's digest as it was installed.
    pub files: BTreeMap<String, String>,
    /// How to start it, if it is a server.
    pub launch: Option<Launch>,
    /// The gate's rules that it set off.
    pub findings: Vec<String>,
    pub installed_at: String,
    pub updated_at: String,
    /// It has been in the project's lock. If the lock lacks it now, someone has taken it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_shared: bool,
    /// Only the project's lock says where it comes from: nothing was fetched on this machine.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_lock: bool,
}

/// All that a helper takes up on disk: a skill's folder, or else the main file itself.
pub fn whole_helper(kind: Kind, main_file: &Path) -> &Path {
    match main_file.parent() {
        Some(folder) if kind == Kind::Skill => folder,
        _ => main_file,
    }
}

impl Install {
    /// Whether both entries are about one copy of one helper.
    fn is_same_copy(&self, other: &Self) -> bool {
        self.path == other.path && self.id == other.id
    }

    /// Whether it is the user's, or this repository's.
    pub fn applies_to(&self, repo: &Path) -> bool {
        self.project.as_ref().is_none_or(|project| project == repo)
    }

    /// Whether it has a source or a page at which a newer version could appear.
    pub fn has_upstream(&self) -> bool {
        self.origin.via != Via::Written || self.origin.catalog.is_some()
    }

    /// The files that someone has changed since it was installed. A link in its place, or a git
    /// history in its folder, counts as a change too.
    pub fn edits(&self) -> Result<Vec<String>> {
        if self.kind == Kind::Mcp || !self.path.exists() {
            return Ok(Vec::new());
        }
        // The lock has one hash for all files, so it cannot tell which of them differ.
        if self.from_lock && self.files.is_empty() {
            return Ok(vec!["not as it was locked".to_owned()]);
        }
        let mut edits = Package::read(&self.path)?.edits_since(&self.files);
        let place = whole_helper(self.kind, &self.path);
        if place.is_symlink() {
            edits.push("a link in its place".to_owned());
        }
        if place.join(".git").exists() {
            edits.push(".git".to_owned());
        }
        Ok(edits)
    }

    /// Whether the files on disk are known to be the ones that this entry describes.
    fn matches_disk(&self) -> bool {
        self.edits().is_ok_and(|edits| edits.is_empty())
    }
}

impl Installs {
    /// With no file, nothing has been installed.
    pub fn load(data_folder: &Path) -> Result<Self> {
        Ok(stored::read(&disk::trusted(data_folder.join(FILE)))?.unwrap_or_default())
    }

    pub fn stage(&self, data_folder: &Path, transaction: &mut Transaction) -> Result<()> {
        transaction.store(&disk::trusted(data_folder.join(FILE)), self)
    }

    /// The project's own install of a helper, whether or not it is still on disk.
    pub fn in_project(&self, repo: &Path, id: &HelperId) -> Option<&Install> {
        let is_it =
            |install: &&Install| install.id == *id && install.project.as_deref() == Some(repo);
        let all = self.installs.iter().filter(is_it);
        all.max_by_key(|install| install.path.exists())
    }

    /// Takes out every entry for that copy of the helper.
    pub fn forget(&mut self, install: &Install) {
        self.installs.retain(|other| !other.is_same_copy(install));
    }

    /// Files the installs of the project at `from` under `to`. Gives whether it has any.
    pub fn move_project(&mut self, from: &Path, to: &Path) -> bool {
        let mut has_any = false;
        for install in &mut self.installs {
            if install.project.as_deref() == Some(from) {
                install.project = Some(to.to_owned());
                install.path = disk::moved(&install.path, from, to);
                has_any = true;
            }
        }
        has_any
    }

    /// How many installs the project at `from` has. None if one of them is not in `to`.
    pub fn found_at(&self, from: &Path, to: &Path) -> Option<usize> {
        let mut count = 0;
        for install in &self.installs {
            if install.project.as_deref() == Some(from) {
                if !disk::moved(&install.path, from, to).exists() {
                    return None;
                }
                count += 1;
            }
        }
        Some(count)
    }

    /// The installs that are still on disk, and are the user's or this repository's. Of two entries
    /// for one copy, the later counts only if its files are the ones on disk.
    pub fn visible(&self, repo: &Path) -> Vec<&Install> {
        let mut visible: Vec<&Install> = Vec::new();
        for install in &self.installs {
            if !install.applies_to(repo) || !install.path.exists() {
                continue;
            }
            match visible.iter_mut().find(|other| other.is_same_copy(install)) {
                Some(earlier) if install.matches_disk() => *earlier = install,
                Some(_) => {}
                None => visible.push(install),
            }
        }
        visible
    }
}
