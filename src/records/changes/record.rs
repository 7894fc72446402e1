//! What kitroute has written for one repository, and what the user has turned down there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::RecordedEdit;
use crate::hosts::Host;
use crate::support::edit::contents::Contents;
use crate::support::ids::HelperId;
use crate::support::{disk, stored, text};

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

/// What it takes to put one file back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub original: Contents,
    /// Someone else has changed the file since, so the original is no longer the thing to go back to.
    pub is_edited: bool,
    /// Hashes of what the file holds if nobody has: before the last write, and after it.
    expected: Vec<String>,
    /// Tables, lists and folders that exist only to hold kitroute's entries.
    pub made_keys: BTreeSet<Vec<String>>,
    pub made_folders: Vec<PathBuf>,
}

/// OpenCode adds a `$schema` key to any config that it loads, which is nobody's edit.
fn hash(contents: &Contents) -> String {
    let plain = |text: &String| {
        let lines = text.split_inclusive('\n').filter(|line| {
            !line
                .trim_start()
                .starts_with("\"$schema\": \"https://opencode.ai/")
        });
        Contents::Text(lines.collect())
    };
    let contents = if let Contents::Text(text) = contents {
        &plain(text)
    } else {
        contents
    };
    text::sha256(&serde_json::to_vec(contents).unwrap_or_default())
}

impl History {
    pub fn begin(path: &Path, current: &Contents) -> Self {
        let made_folders = path
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists())
            .map(Path::to_owned)
            .collect();
        Self {
            original: current.clone(),
            is_edited: false,
            expected: vec![hash(current)],
            made_keys: BTreeSet::new(),
            made_folders,
        }
    }

    pub fn note(&mut self, current: &Contents) {
        self.is_edited |= !self.expected.contains(&hash(current));
    }

    pub fn expect(&mut self, current: &Contents, next: &Contents) {
        self.expected = vec![hash(current), hash(next)];
    }
}

/// Where one repository's record is kept.
pub struct RecordFile {
    path: PathBuf,
    repository: PathBuf,
}

impl RecordFile {
    pub fn new(data_folder: &Path, repository: &Path) -> Self {
        let name = &text::sha256(repository.as_os_str().as_encoded_bytes())[..16];
        Self {
            path: data_folder.join(format!("repositories/{name}.json")),
            repository: repository.to_owned(),
        }
    }

    /// One lock for all repositories, since some entries are in the user's own files.
    pub fn lock(&self) -> Result<File> {
        let lock = self.path.with_file_name("lock");
        disk::lock(&lock).with_context(|| {
            format!(
                "{}: cannot be written, and without a record nothing could be undone",
                lock.display()
            )
        })
    }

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
