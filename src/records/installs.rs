//! What kitroute has installed, and from where.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::Host;
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::support::ids::HelperId;
use crate::support::stored;

#[derive(Default, Serialize, Deserialize)]
pub struct Installs {
    /// While a helper is being replaced, it has two entries: a kill leaves one or the other version on disk.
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
    pub origin: Origin,
    pub hash: String,
    /// Each file's digest as it was installed.
    pub files: BTreeMap<String, String>,
    pub launch: Option<Launch>,
    /// The gate's rules that it set off.
    pub findings: Vec<String>,
    pub installed_at: String,
    pub updated_at: String,
}

impl Install {
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.path == other.path && self.id == other.id
    }

    /// The files that someone has changed since. To link a checkout in, or to start a history there, is a change too.
    pub fn edits(&self) -> Result<Vec<String>> {
        if self.kind == Kind::Mcp || !self.path.exists() {
            return Ok(Vec::new());
        }
        let place = self
            .path
            .parent()
            .filter(|_| self.kind == Kind::Skill)
            .unwrap_or(&self.path);
        let taken_over = [
            (place.is_symlink(), "a link in its place"),
            (place.join(".git").exists(), ".git"),
        ];
        let mut edits = Package::read(&self.path)?.edits_since(&self.files);
        edits.extend(
            taken_over
                .into_iter()
                .filter(|(is_so, _)| *is_so)
                .map(|(_, what)| what.to_owned()),
        );
        Ok(edits)
    }
}

impl Installs {
    pub fn load(data_folder: &Path) -> Result<Self> {
        Ok(stored::read(&data_folder.join("installs.json"))?.unwrap_or_default())
    }

    pub fn save(&self, data_folder: &Path) -> Result<()> {
        stored::write(&data_folder.join("installs.json"), self)
    }

    /// Those that are still on disk, and are the user's or this repository's.
    pub fn visible(&self, repo: &Path) -> Vec<&Install> {
        let is_here = |install: &&Install| {
            install
                .project
                .as_deref()
                .is_none_or(|project| project == repo)
                && install.path.exists()
        };
        let mut visible: Vec<&Install> = Vec::new();
        for install in self.installs.iter().filter(is_here) {
            match visible
                .iter_mut()
                .find(|known| known.is_same_place(install))
            {
                Some(known) if install.edits().is_ok_and(|edits| edits.is_empty()) => {
                    *known = install
                }
                Some(_) => {}
                None => visible.push(install),
            }
        }
        visible
    }
}
