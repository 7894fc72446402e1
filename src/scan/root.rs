//! A scan's only way to the disk. It notes the state of all that it looks at, so that a later run
//! can tell whether another scan would find the same.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::support::disk::{self, CheckedPath, OpenFolder, Stamp};

pub type Entries = Vec<(OsString, FileType)>;

/// The repository's root. Each method takes a path relative to it.
pub struct Root<'a> {
    /// It is canonical.
    pub path: &'a Path,
    folder: OpenFolder<'a>,
    started_at: SystemTime,
    seen: Mutex<Vec<Seen>>,
    /// Something failed, or was so new that it can change again and keep its stamp.
    is_unsure: AtomicBool,
}

/// The state of one path when a scan looked at it.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    path: String,
    state: State,
}

#[derive(Serialize, Deserialize)]
enum State {
    /// None if nothing is there.
    File(Option<Stamp>),
    /// Only whether it is there, and a folder, mattered.
    Presence { is_folder: Option<bool> },
    /// An editor that saves through a temporary file changes a folder's stamp and not its entries,
    /// so those decide when the stamp differs. There is no stamp for a folder that is too new.
    Folder { stamp: Option<Stamp>, entries: u64 },
}

impl<'a> Root<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            folder: OpenFolder::new(path),
            started_at: SystemTime::now(),
            seen: Mutex::default(),
            is_unsure: AtomicBool::new(false),
        }
    }

    /// Hands a file of the repository to `read`, unless it links out.
    pub fn read<T>(
        &self,
        path: &str,
        read: impl FnOnce(&CheckedPath) -> io::Result<T>,
    ) -> io::Result<T> {
        self.depend_on(Path::new(path));
        let result = read(&disk::in_repo(self.path, path)?);
        self.note_failure(&result);
        result
    }

    pub fn read_text(&self, path: &str) -> io::Result<String> {
        self.read(path, |file| file.read_text())
    }

    /// The start of a file that is only one of a sample. One that cannot be read counts as empty.
    pub fn sample(&self, path: &str, bytes: u64) -> String {
        self.read(path, |file| file.read_head(bytes))
            .unwrap_or_default()
    }

    /// Notes a file that something else is about to read. An absolute path is taken as it is.
    pub fn depend_on(&self, path: &Path) {
        let stamp = stamp_of(&self.folder, &self.path.join(path));
        if stamp.is_some_and(|stamp| !stamp.is_settled(self.started_at)) {
            self.distrust();
        }
        match path.to_str() {
            Some(path) => self.note(path, State::File(stamp)),
            None => self.distrust(),
        }
    }

    /// Whether `path` leads to a file in the repository.
    pub fn has_file(&self, path: &str) -> bool {
        self.read(path, |file| Ok(file.is_file())).unwrap_or(false)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.probe(path).is_some()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.probe(path) == Some(true)
    }

    /// Whether it is a folder, and no link to one.
    pub fn has_real_folder(&self, path: &str) -> bool {
        self.has_folder(path) && !self.path.join(path).is_symlink()
    }

    pub fn entries(&self, folder: &str) -> io::Result<Entries> {
        let place = self.place_of(folder);
        let stamp =
            stamp_of(&self.folder, &place).filter(|stamp| stamp.is_settled(self.started_at));
        let result = entries_of(&place);
        self.note_failure(&result);
        match &result {
            Ok(entries) => self.note(
                folder,
                State::Folder {
                    stamp,
                    entries: digest(entries),
                },
            ),
            Err(_) => self.depend_on(Path::new(folder)),
        }
        result
    }

    /// Keeps this scan's result from being remembered.
    pub fn distrust(&self) {
        self.is_unsure.store(true, Ordering::Relaxed);
    }

    /// All that was looked at. None if that cannot vouch for the result.
    pub fn into_seen(self) -> Option<Vec<Seen>> {
        let seen = self
            .seen
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (!self.is_unsure.into_inner()).then_some(seen)
    }

    /// Whether every path is as it was.
    pub fn is_as(&self, seen: &[Seen]) -> bool {
        seen.par_iter().all(|Seen { path, state }| {
            let place = self.place_of(path);
            match *state {
                State::File(stamp) => stamp_of(&self.folder, &place) == stamp,
                State::Presence { is_folder } => presence(&place) == is_folder,
                State::Folder { stamp, entries } => {
                    (stamp.is_some() && stamp_of(&self.folder, &place) == stamp)
                        || entries_of(&place).is_ok_and(|now| digest(&now) == entries)
                }
            }
        })
    }

    fn place_of(&self, path: &str) -> PathBuf {
        if path.is_empty() {
            self.path.to_owned()
        } else {
            self.path.join(path)
        }
    }

    fn probe(&self, path: &str) -> Option<bool> {
        let is_folder = presence(&self.place_of(path));
        self.note(path, State::Presence { is_folder });
        is_folder
    }

    fn note(&self, path: &str, state: State) {
        let path = path.to_owned();
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.push(Seen { path, state });
    }

    /// An error of the system's may pass while the file stays as it is. A limit of ours will not.
    fn note_failure<T>(&self, result: &io::Result<T>) {
        if let Err(error) = result
            && error.raw_os_error().is_some()
            && !disk::is_absent(error)
        {
            self.distrust();
        }
    }
}

fn stamp_of(root: &OpenFolder<'_>, path: &Path) -> Option<Stamp> {
    root.stat(path).map(|(stamp, _)| stamp)
}

fn presence(path: &Path) -> Option<bool> {
    path.metadata().ok().map(|metadata| metadata.is_dir())
}

fn entries_of(folder: &Path) -> io::Result<Entries> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name(), entry.file_type()?));
    }
    Ok(entries)
}

/// The same in any order of the entries.
fn digest(entries: &Entries) -> u64 {
    let mut keys: Vec<_> = entries
        .iter()
        .map(|(name, kind)| (name, kind.is_dir(), kind.is_symlink()))
        .collect();
    keys.sort_unstable();
    FxBuildHasher.hash_one(keys)
}
