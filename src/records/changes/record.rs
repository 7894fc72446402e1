//! What kitroute has written for one repository, and what the user has turned down there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::entry::RecordedEdit;
use super::history::History;
use crate::hosts::Host;
use crate::support::ids::HelperId;
use crate::support::{disk, stored, text};

/// A record's file is named with this much of the hash of the repository's path.
const NAME_DIGITS: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    repository: PathBuf,
    pub entries: Vec<RecordedEdit>,
    pub(super) files: BTreeMap<PathBuf, History>,
    /// The ids of helpers that are not to be proposed again.
    pub dismissed: BTreeSet<HelperId>,
    /// The hosts whose last `apply` was lazy.
    pub lazy: BTreeSet<Host>,
}

/// Where one repository's record is kept.
pub struct RecordFile {
    path: PathBuf,
    repository: PathBuf,
}

impl RecordFile {
    pub fn new(data_folder: &Path, repository: &Path) -> Self {
        let name = &text::sha256(repository.as_os_str().as_encoded_bytes())[..NAME_DIGITS];
        Self {
            path: data_folder.join(format!("repositories/{name}.json")),
            repository: repository.to_owned(),
        }
    }

    /// The record of what is set up for every project, which belongs to no repository.
    pub fn for_user(data_folder: &Path) -> Self {
        Self {
            path: data_folder.join("repositories/user.json"),
            repository: PathBuf::new(),
        }
    }

    /// Waits for the lock, which is held until the result is dropped. There is one lock for all
    /// repositories, since some entries are in the user's own files.
    pub fn lock(&self) -> Result<File> {
        let lock = self.path.with_file_name("lock");
        disk::lock(&lock).with_context(|| {
            format!(
                "{}: cannot be written, and without a record nothing could be undone",
                lock.display()
            )
        })
    }

    /// The record, which is empty if it has never been saved.
    pub fn load(&self) -> Result<Record> {
        Ok(stored::read(&self.path)?.unwrap_or_else(|| Record {
            repository: self.repository.clone(),
            ..Record::default()
        }))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        stored::write(&self.path, record)
    }
}
