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
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::paths;
use crate::support::disk::{self, CheckedPath, OpenFolder, Stamp};
use crate::support::git_folder;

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
    /// Only what kind of thing is there mattered.
    Presence(Presence),
    /// Whether every link on the way to it stays in the repository.
    Inside(bool),
    /// For a work tree, where git keeps its files.
    GitFolder(Option<PathBuf>),
    /// An editor that saves through a temporary file changes a folder's stamp and not its entries,
    /// so those decide when the stamp differs. There is no stamp for a folder that is too new.
    Folder { stamp: Option<Stamp>, entries: u64 },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Presence {
    Absent,
    File,
    Folder,
    LinkToFolder,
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
        let file = disk::in_repo(self.path, path);
        self.note(path, State::Inside(file.is_ok()));
        let result = read(&file?);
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

    /// Notes where git keeps the files of the work tree `folder`, before something else looks there.
    pub fn depend_on_git_folder(&self, folder: &str) {
        let common = git_folder::common_folder(&self.place_of(folder));
        self.note(folder, State::GitFolder(common));
    }

    /// Whether `path` leads to a file in the repository.
    pub fn has_file(&self, path: &str) -> bool {
        self.read(path, |file| Ok(file.is_file())).unwrap_or(false)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.probe(path) != Presence::Absent
    }

    pub fn has_folder(&self, path: &str) -> bool {
        matches!(self.probe(path), Presence::Folder | Presence::LinkToFolder)
    }

    /// Whether it is a folder, and no link to one.
    pub fn has_real_folder(&self, path: &str) -> bool {
        self.probe(path) == Presence::Folder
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
        if self.is_unsure.into_inner() {
            return None;
        }
        let mut seen = self
            .seen
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        drop_implied(&mut seen);
        Some(seen)
    }

    /// Whether every path is as it was.
    pub fn is_as(&self, seen: &[Seen]) -> bool {
        seen.par_iter().all(|Seen { path, state }| {
            let place = self.place_of(path);
            match *state {
                State::File(stamp) => stamp_of(&self.folder, &place) == stamp,
                State::Presence(was) => presence(&place) == was,
                State::Inside(was) => disk::in_repo(self.path, path).is_ok() == was,
                State::GitFolder(ref was) => git_folder::common_folder(&place) == *was,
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

    fn probe(&self, path: &str) -> Presence {
        let found = presence(&self.place_of(path));
        self.note(path, State::Presence(found));
        found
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

fn presence(path: &Path) -> Presence {
    match path.metadata() {
        Err(_) => Presence::Absent,
        Ok(metadata) if !metadata.is_dir() => Presence::File,
        Ok(_) if path.is_symlink() => Presence::LinkToFolder,
        Ok(_) => Presence::Folder,
    }
}

/// Following each part of a path is slow. In a folder that was listed, a new link on the way shows
/// among some folder's entries.
fn drop_implied(seen: &mut Vec<Seen>) {
    let mut listed = FxHashSet::default();
    for Seen { path, state } in seen.iter() {
        if matches!(state, State::Folder { .. }) {
            listed.insert(path.clone());
        }
    }
    seen.retain(|Seen { path, state }| {
        !matches!(state, State::Inside(true)) || !listed.contains(paths::parent(path))
    });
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
