//! The index's files: one writer at a time, any number of readers, and no trust in what was left behind.
//!
//! Damaged postings can give wrong answers without an error, and checksums over them take longer than
//! a search. So a writer seals the files' stamps when it is done, and a broken seal means a rebuild.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Searcher};

use super::document::Fields;
use crate::support::cache::Cache;
use crate::support::disk::{self, Stamp};

const WRITER_BYTES: usize = 128 << 20;

/// Another build's index is removed once it has gone this long without an update.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct Store {
    index: tantivy::Index,
    /// The folder, and the lock that makes this process its writer.
    claim: Option<(PathBuf, File)>,
}

impl Store {
    pub fn in_memory() -> Self {
        Self {
            index: tantivy::Index::create_in_ram(Fields::new().0),
            claim: None,
        }
    }

    pub fn is_sealed(cache: &Cache, name: &str) -> bool {
        folder(cache, name).is_some_and(|folder| is_sealed(&folder))
    }

    /// None while it is being written, too.
    pub fn for_reading(cache: &Cache, name: &str) -> Option<Self> {
        Some(Self {
            index: open_sealed(&folder(cache, name)?)?,
            claim: None,
        })
    }

    pub fn for_writing(cache: &Cache, name: &str) -> Result<Self> {
        let folder = folder(cache, name).context("there is no cache folder")?;
        let lock = disk::lock(&folder.join("lock"))?;
        let index = match open_sealed(&folder).filter(|index| reader(index).is_ok()) {
            Some(index) => index,
            None => {
                remove_abandoned(&folder);
                let postings = folder.join("postings");
                fs::remove_dir_all(&postings)
                    .or_else(|_| fs::remove_file(&postings))
                    .ok();
                fs::create_dir(&postings)?;
                tantivy::Index::create_in_dir(postings, Fields::new().0)?
            }
        };
        Ok(Self {
            index,
            claim: Some((folder, lock)),
        })
    }

    pub fn searcher(&self) -> Result<Searcher> {
        Ok(reader(&self.index)?.searcher())
    }

    pub fn writer(&self) -> Result<IndexWriter> {
        Ok(self.index.writer_with_num_threads(1, WRITER_BYTES)?)
    }

    /// What the last writer left with its commit.
    pub fn note(&self) -> Result<String> {
        Ok(self.index.load_metas()?.payload.unwrap_or_default())
    }

    pub fn commit(&self, mut writer: IndexWriter, note: &str) -> Result<()> {
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(note);
        commit.commit()?;
        writer.wait_merging_threads()?;
        if let Some((folder, _)) = &self.claim {
            disk::replace(&folder.join("seal"), &seal(folder)?)?;
        }
        Ok(())
    }
}

/// Terms depend on the code and the rules, so each build has an index of its own.
fn folder(cache: &Cache, name: &str) -> Option<PathBuf> {
    Some(cache.folder()?.join("index").join(format!(
        "{name}-{:016x}",
        FxBuildHasher.hash_one(cache.context())
    )))
}

fn reader(index: &tantivy::Index) -> tantivy::Result<IndexReader> {
    index
        .reader_builder()
        .reload_policy(ReloadPolicy::Manual)
        .try_into()
}

fn is_sealed(folder: &Path) -> bool {
    disk::read_bytes(&folder.join("seal"), 8)
        .is_ok_and(|kept| seal(folder).is_ok_and(|now| kept == now))
}

fn open_sealed(folder: &Path) -> Option<tantivy::Index> {
    is_sealed(folder).then(|| tantivy::Index::open_in_dir(folder.join("postings")).ok())?
}

fn seal(folder: &Path) -> std::io::Result<[u8; 8]> {
    let mut stamps = Vec::new();
    for entry in fs::read_dir(folder.join("postings"))? {
        let entry = entry?;
        // Readers make lock files.
        if entry
            .path()
            .extension()
            .is_none_or(|extension| extension != "lock")
        {
            stamps.push((entry.file_name(), Stamp::of(&entry.metadata()?)));
        }
    }
    stamps.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(FxBuildHasher.hash_one(stamps).to_le_bytes())
}

fn remove_abandoned(own: &Path) {
    for other in own
        .parent()
        .and_then(|parent| fs::read_dir(parent).ok())
        .into_iter()
        .flatten()
        .flatten()
    {
        let age = other
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if other.path() != own && age.is_some_and(|age| age > ABANDONED_AFTER) {
            // One that cannot be removed costs only space.
            let _ = fs::remove_dir_all(other.path());
        }
    }
}
