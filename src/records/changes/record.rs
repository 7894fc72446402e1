//! What kitroute has written for one repository, and what the user has turned down there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::entry::RecordedEdit;
use super::folder_id::FolderId;
use super::history::FileHistory;
use crate::hosts::Host;
use crate::support::edit::contents::Contents;
use crate::support::edit::document::{Document, Presence};
use crate::support::edit::{Action, Edit};
use crate::support::ids::HelperId;
use crate::support::transaction::Transaction;
use crate::support::{disk, stored, text};

/// A record's file is named with this much of the hash of the repository's path.
const NAME_DIGITS: usize = 16;
/// Within the user's data folder.
const FOLDER: &str = "repositories";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    repository: PathBuf,
    /// The folder that stood at that path when the record was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<FolderId>,
    pub entries: Vec<RecordedEdit>,
    pub(super) files: BTreeMap<PathBuf, FileHistory>,
    /// The ids of helpers that are not to be proposed again.
    pub dismissed: BTreeSet<HelperId>,
    /// The helpers that `apply` leaves as they are. They are still served, unlike dismissed ones.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub kept: BTreeSet<HelperId>,
    /// The suggestions that `setup` does not take unasked, since the user has had their turn.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub passed_over: BTreeSet<HelperId>,
    /// The hosts whose last `apply` was lazy.
    pub lazy: BTreeSet<Host>,
}

impl Record {
    pub fn repository(&self) -> &Path {
        &self.repository
    }

    pub fn folder(&self) -> Option<&FolderId> {
        self.folder.as_ref()
    }

    /// Every edit that is on record.
    pub fn edits(&self) -> FxHashSet<&Edit> {
        self.entries.iter().map(|entry| &entry.edit).collect()
    }

    /// Takes as its own an entry that is in place, and that a teammate's kitroute has written.
    pub fn adopt(&mut self, entry: RecordedEdit) {
        let edit = &entry.edit;
        if self.entries.iter().any(|own| own.edit == *edit) {
            return;
        }
        // What the file held before is not known, so the entry can only be taken out of it.
        let history = self.files.entry(edit.path.clone());
        let history = history.or_insert_with(|| FileHistory::begin(&edit.path, &Contents::Other));
        history.is_edited = true;
        self.entries.push(entry);
    }

    /// The same record, for the repository at another path.
    pub fn moved_to(mut self, repository: &Path) -> Self {
        let from = std::mem::replace(&mut self.repository, repository.to_owned());
        self.folder = FolderId::of(repository);
        for entry in &mut self.entries {
            entry.edit.path = disk::moved(&entry.edit.path, &from, repository);
        }
        for (path, mut history) in std::mem::take(&mut self.files) {
            for folder in &mut history.made_folders {
                *folder = disk::moved(folder, &from, repository);
            }
            self.files
                .insert(disk::moved(&path, &from, repository), history);
        }
        self
    }

    /// How many of its entries are within the repository. None if a file of theirs is missing, or
    /// has none of them.
    pub fn entries_in_place(&self) -> Option<usize> {
        let mut count = 0;
        for path in self.files.keys() {
            if !path.starts_with(&self.repository) {
                continue;
            }
            let entries = self.entries.iter().filter(|entry| entry.edit.path == *path);
            let mut actions: Vec<&Action> = entries.map(|entry| &entry.edit.action).collect();
            let sample = actions.first()?;
            let contents = Contents::read(path, sample).ok()?;
            let document = Document::parse(path, &contents, sample).ok()?;
            actions.retain(|action| document.presence(action) == Presence::Present);
            if actions.is_empty() {
                return None;
            }
            count += actions.len();
        }
        Some(count)
    }
}

/// Where one repository's record is kept.
pub struct RecordFile {
    path: disk::CheckedPath,
    repository: PathBuf,
}

impl RecordFile {
    pub fn new(data_folder: &Path, repository: &Path) -> Self {
        let name = &text::sha256(repository.as_os_str().as_encoded_bytes())[..NAME_DIGITS];
        Self {
            path: disk::trusted(data_folder.join(FOLDER).join(format!("{name}.json"))),
            repository: repository.to_owned(),
        }
    }

    /// The record of what is set up for every project, which belongs to no repository.
    pub fn for_user(data_folder: &Path) -> Self {
        Self {
            path: disk::trusted(data_folder.join(FOLDER).join("user.json")),
            repository: PathBuf::new(),
        }
    }

    /// The path of every record.
    pub fn all(data_folder: &Path) -> Vec<PathBuf> {
        stored::files(&data_folder.join(FOLDER))
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn remove(&self, transaction: &mut Transaction) -> Result<()> {
        transaction.remove(&self.path)
    }

    /// The record, which is empty if it has never been saved.
    pub fn load(&self) -> Result<Record> {
        Ok(stored::read(&self.path)?.unwrap_or_else(|| Record {
            repository: self.repository.clone(),
            folder: FolderId::of(&self.repository),
            ..Record::default()
        }))
    }

    pub fn stage(&self, record: &Record, transaction: &mut Transaction) -> Result<()> {
        transaction.store(&self.path, record)
    }
}
