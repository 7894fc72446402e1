//! The index's files: one writer at a time, any number of readers, and no trust in what was left
//! behind.
//!
//! Damaged postings can give wrong answers without an error, and checksums over them take longer
//! than a search. So a writer seals the files' stamps when it is done, and a broken seal means a
//! rebuild.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Searcher};

use super::document;
use crate::support::cache::Cache;
use crate::support::disk::{self, Stamp};

/// The names, within an index's folder, of tantivy's folder and of the seal.
const POSTINGS: &str = "postings";
const SEAL: &str = "seal";
/// How much a writer gathers in memory before it starts another segment.
const WRITER_BYTES: usize = 128 << 20;

/// Another build's index is removed once it has gone this long without an update.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct Store {
    index: tantivy::Index,
    /// The folder, and the lock that makes this process its writer.
    writing_to: Option<(PathBuf, File)>,
    is_on_disk: bool,
}

impl Store {
    pub fn in_memory() -> Self {
        Self {
            index: tantivy::Index::create_in_ram(document::schema()),
            writing_to: None,
            is_on_disk: false,
        }
    }

    pub fn is_sealed(cache: &Cache, name: &str) -> bool {
        folder(cache, name).is_some_and(|folder| is_sealed(&folder))
    }

    /// None if there is no sealed index, as while one is being written.
    pub fn for_reading(cache: &Cache, name: &str) -> Option<Self> {
        Some(Self {
            index: open_sealed(&folder(cache, name)?)?,
            writing_to: None,
            is_on_disk: true,
        })
    }

    /// Waits for any other writer, and starts afresh if what is there cannot be trusted.
    pub fn for_writing(cache: &Cache, name: &str) -> Result<Self> {
        let folder = folder(cache, name).context("there is no cache folder")?;
        let lock = disk::trusted(folder.join("lock")).lock()?;
        let index = match open_sealed(&folder).filter(|index| reader(index).is_ok()) {
            Some(index) => index,
            None => {
                remove_abandoned(&folder);
                create_afresh(&folder.join(POSTINGS))?
            }
        };
        Ok(Self {
            index,
            writing_to: Some((folder, lock)),
            is_on_disk: true,
        })
    }

    pub fn is_on_disk(&self) -> bool {
        self.is_on_disk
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

    /// Makes the writer's changes visible, with `note` attached, and seals the files.
    pub fn commit(&self, mut writer: IndexWriter, note: &str) -> Result<()> {
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(note);
        commit.commit()?;
        writer.wait_merging_threads()?;
        if let Some((folder, _)) = &self.writing_to {
            disk::trusted(folder.join(SEAL)).write(&seal(folder)?, disk::Access::Cache)?;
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
    disk::trusted(folder.join(SEAL))
        .read_bytes(8)
        .is_ok_and(|kept| seal(folder).is_ok_and(|now| kept == now))
}

fn open_sealed(folder: &Path) -> Option<tantivy::Index> {
    if !is_sealed(folder) {
        return None;
    }
    // One that does not open is rebuilt, like one whose seal is broken.
    tantivy::Index::open_in_dir(folder.join(POSTINGS)).ok()
}

/// A hash of the names and stamps of the index's files.
fn seal(folder: &Path) -> std::io::Result<[u8; 8]> {
    let mut stamps = Vec::new();
    for entry in fs::read_dir(folder.join(POSTINGS))? {
        let entry = entry?;
        // Readers make lock files, which must not break the seal.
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

fn create_afresh(postings: &Path) -> Result<tantivy::Index> {
    let folder = disk::trusted(postings);
    folder.remove()?;
    folder.create_folder()?;
    Ok(tantivy::Index::create_in_dir(postings, document::schema())?)
}

/// Removes the indexes beside `own` that other builds have left. A failure costs only space.
fn remove_abandoned(own: &Path) {
    let Some(Ok(siblings)) = own.parent().map(fs::read_dir) else {
        return;
    };
    for sibling in siblings.flatten() {
        let Ok(modified) = sibling.metadata().and_then(|metadata| metadata.modified()) else {
            continue;
        };
        if sibling.path() != own && modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = disk::trusted(sibling.path()).remove();
        }
    }
}
