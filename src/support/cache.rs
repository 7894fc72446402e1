//! Remembers what was parsed from files, so that a run reads only those that changed.
//!
//! Every file's stamp is still checked on every run, so a hand edit counts at once. A cache that is
//! missing, damaged, unwritable or from another build is not used, and nothing is reported: without
//! it a run is slower, but gives the same result.

use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::{self, Stamp};
use super::finding::Finding;

/// A digest of the source and the data that this binary was built from.
const BUILD: &str = env!("KITROUTE_BUILD");

/// A larger cache file is ignored, since it would be read into memory whole.
const MAX_CACHE_BYTES: u64 = 1 << 30;

/// This much of the digest of the configured rules is in a file's name.
const SUFFIX_DIGITS: usize = 12;

/// Called from any thread with the activity, the number of files done and their total. A total of
/// zero means that it is not known.
pub type Progress = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

#[derive(Clone)]
pub struct Cache {
    /// None when nothing may be written.
    folder: Option<PathBuf>,
    /// All that a cached value depends on besides its file.
    context: String,
    /// Ends each file's name. Repositories with different rules thus keep their values side by
    /// side, while an upgrade replaces those of the build before.
    suffix: String,
    progress: Progress,
}

/// A file as it was when it was listed.
pub trait Stamped {
    fn path(&self) -> &Path;
    fn stamp(&self) -> Stamp;
}

impl Stamped for (PathBuf, Stamp) {
    fn path(&self) -> &Path {
        &self.0
    }

    fn stamp(&self) -> Stamp {
        self.1
    }
}

/// What was parsed from a file, or why it could not be read.
pub type Outcome<T> = Result<T, Box<Finding>>;

/// What was parsed from one version of one file.
#[derive(Serialize, Deserialize)]
struct CachedFile<T> {
    path_hash: u64,
    stamp: Stamp,
    value: T,
}

impl<T> CachedFile<T> {
    fn is_current(&self, file: &impl Stamped) -> bool {
        self.path_hash == path_hash(file) && self.stamp == file.stamp()
    }
}

fn path_hash(file: &impl Stamped) -> u64 {
    FxBuildHasher.hash_one(file.path().as_os_str())
}

impl Cache {
    pub fn new(folder: Option<PathBuf>, rules_digest: &str, progress: Progress) -> Self {
        Self {
            folder,
            context: format!("{BUILD}{rules_digest}"),
            suffix: rules_digest.chars().take(SUFFIX_DIGITS).collect(),
            progress,
        }
    }

    /// A cache that outlasts an upgrade, for costly values that do not depend on kitroute's code.
    #[cfg(feature = "embeddings")]
    pub fn across_builds(&self) -> Self {
        Self {
            context: String::new(),
            suffix: String::new(),
            ..self.clone()
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// A text that differs whenever the build or the configured rules do.
    pub fn context(&self) -> &str {
        &self.context
    }

    /// A function that reports one more of `total` as done each time it is called.
    pub fn counter(&self, activity: &str, total: usize) -> impl Fn() + Sync {
        let done = AtomicUsize::new(0);
        move || self.report(activity, done.fetch_add(1, Ordering::Relaxed) + 1, total)
    }

    /// Tells the front end how far an activity has come.
    pub fn report(&self, activity: &str, done: usize, total: usize) {
        (self.progress)(activity, done, total)
    }

    /// The cached result of `compute`, which must depend on nothing but the build and the rules.
    pub fn constant<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        compute: impl FnOnce() -> T,
    ) -> T {
        if let Some(value) = self.load(name) {
            return value;
        }
        let value = compute();
        self.store(name, &value);
        value
    }

    /// Pairs each file from `list`, in order, with the cached result of `read`. The files of one
    /// `group` share a cache file. A failed read is never cached, since its cause may pass while the
    /// file stays as it is.
    pub fn files<F, T>(
        &self,
        group: impl Hash,
        list: impl FnOnce() -> Vec<F> + Send,
        read: impl Fn(&Path) -> io::Result<T> + Sync,
    ) -> Vec<(F, Outcome<T>)>
    where
        F: Stamped + Send + Sync,
        T: Serialize + DeserializeOwned + Send,
    {
        let name = format!("{:016x}", FxBuildHasher.hash_one(group));
        let (files, cached) = rayon::join(list, || {
            self.load::<Vec<CachedFile<T>>>(&name).unwrap_or_default()
        });
        if files.is_empty() {
            return Vec::new();
        }
        let is_unchanged = files.len() == cached.len()
            && std::iter::zip(&cached, &files).all(|(cached, file)| cached.is_current(file));
        if is_unchanged {
            let values = cached.into_iter().map(|cached| Ok(cached.value));
            return files.into_iter().zip(values).collect();
        }

        let cached_count = cached.len();
        let current = current_values(cached, &files);
        let kept_count = current.iter().flatten().count();
        let read_at = SystemTime::now();
        let values = self.read_missing(current, &files, read);
        // A file that can never be read must not have the cache rewritten on every run.
        if kept_count < cached_count || kept_count < values.iter().flatten().count() {
            self.store_files(&name, &files, &values, read_at);
        }
        files.into_iter().zip(values).collect()
    }

    /// Fills the gaps in `values` by reading their files in parallel.
    fn read_missing<F: Stamped + Sync, T: Send>(
        &self,
        values: Vec<Option<T>>,
        files: &[F],
        read: impl Fn(&Path) -> io::Result<T> + Sync,
    ) -> Vec<Outcome<T>> {
        let missing = values.iter().filter(|value| value.is_none()).count();
        let count_one = self.counter("indexing", missing);
        values
            .into_par_iter()
            .zip(files)
            .map(|(value, file)| match value {
                Some(value) => Ok(value),
                None => {
                    count_one();
                    read(file.path())
                        .map_err(|error| Box::new(Finding::unreadable(file.path(), &error)))
                }
            })
            .collect()
    }

    /// Leaves out the files that are so new that they could change again and keep their stamp.
    fn store_files<T: Serialize>(
        &self,
        name: &str,
        files: &[impl Stamped],
        values: &[Outcome<T>],
        read_at: SystemTime,
    ) {
        let cached: Vec<CachedFile<&T>> = std::iter::zip(files, values)
            .filter(|(file, _)| file.stamp().is_settled(read_at))
            .filter_map(|(file, value)| {
                Some(CachedFile {
                    path_hash: path_hash(file),
                    stamp: file.stamp(),
                    value: value.as_ref().ok()?,
                })
            })
            .collect();
        self.store(name, &cached);
    }

    /// The value stored under `name`, if it is intact and was stored in the same context.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = self.read(name)?;
        let (payload, checksum) = bytes.split_last_chunk()?;
        if *checksum != self.checksum(payload) {
            return None;
        }
        postcard::from_bytes(payload).ok()
    }

    /// Whether `value` is what is stored under `name`.
    pub fn holds(&self, name: &str, value: &impl Serialize) -> bool {
        let Some(bytes) = self.read(name) else {
            return false;
        };
        postcard::to_stdvec(value).is_ok_and(|payload| bytes.ends_with(&self.checksum(&payload)))
    }

    /// Writes `value` in postcard's format, followed by its checksum.
    pub fn store(&self, name: &str, value: &impl Serialize) {
        if let Some(path) = self.path(name)
            && let Ok(mut bytes) = postcard::to_stdvec(value)
        {
            bytes.extend(self.checksum(&bytes));
            // A failed write only makes the next run slower.
            let _ = disk::trusted(path).write(&bytes, disk::Access::Cache);
        }
    }

    /// Keeps other processes that ask for `name` waiting until the result is dropped. Without the
    /// lock, two writers can lose each other's additions, but no file is damaged.
    #[cfg(feature = "embeddings")]
    pub fn lock(&self, name: &str) -> Option<std::fs::File> {
        disk::trusted(self.values_folder()?.join(name).with_extension("lock"))
            .lock()
            .ok()
    }

    /// Of the values whose names start with `prefix`, deletes all but the `count` last stored.
    pub fn keep_newest(&self, prefix: &str, count: usize) {
        let Some(Ok(entries)) = self.values_folder().map(std::fs::read_dir) else {
            return;
        };
        let mut files = Vec::new();
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().starts_with(prefix)
                && let Ok(stored_at) = entry.metadata().and_then(|file| file.modified())
            {
                files.push((stored_at, entry.path()));
            }
        }
        files.sort();
        for (_, path) in files.iter().rev().skip(count) {
            // A file that stays only takes room.
            let _ = disk::trusted(path).remove();
        }
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        disk::trusted(self.path(name)?)
            .read_bytes(MAX_CACHE_BYTES)
            .ok()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.values_folder()?.join(format!("{name}{}", self.suffix)))
    }

    fn values_folder(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("parsed"))
    }

    /// Covers the context too, so that another build's file fails the check as a damaged one does.
    fn checksum(&self, payload: &[u8]) -> [u8; 8] {
        FxBuildHasher
            .hash_one((&self.context, payload))
            .to_le_bytes()
    }
}

/// For each of `files`, its cached value if the file has not changed since.
fn current_values<T>(cached: Vec<CachedFile<T>>, files: &[impl Stamped]) -> Vec<Option<T>> {
    let mut by_path: FxHashMap<u64, CachedFile<T>> = cached
        .into_iter()
        .map(|cached| (cached.path_hash, cached))
        .collect();
    let mut values = Vec::with_capacity(files.len());
    for file in files {
        values.push(match by_path.remove(&path_hash(file)) {
            Some(cached) if cached.stamp == file.stamp() => Some(cached.value),
            _ => None,
        });
    }
    values
}
