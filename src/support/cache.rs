//! Remembers what was made of files, so that a run reads only those that changed.
//!
//! Every file is still looked at on every run: that is how a hand edit counts at once. A cache that is
//! missing, damaged, unwritable or from another build is simply not used.

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{self, Stamp};

pub const BUILD: &str = env!("KITROUTE_BUILD");

#[derive(Clone)]
pub struct Cache {
    /// None when nothing may be written.
    folder: Option<PathBuf>,
    /// All that a result depends on besides its file.
    context: String,
    progress: Progress,
}

/// Told what is going on and how many of how many files are done, from any thread. A total of zero is not known.
pub type Progress = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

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

impl Cache {
    pub fn new(folder: Option<PathBuf>, rules_digest: &str, progress: Progress) -> Self {
        Self {
            folder,
            context: format!("{BUILD}{rules_digest}"),
            progress,
        }
    }

    /// For what does not depend on kitroute's code, and is dear to work out again.
    #[cfg(feature = "embeddings")]
    pub fn across_builds(&self) -> Self {
        Self {
            context: String::new(),
            ..self.clone()
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn context(&self) -> &str {
        &self.context
    }

    /// Reports one more of `total` as done each time that it is called.
    pub fn counter(&self, doing: &str, total: usize) -> impl Fn() + Sync {
        let done = AtomicUsize::new(0);
        move || self.report(doing, done.fetch_add(1, Ordering::Relaxed) + 1, total)
    }

    pub fn report(&self, doing: &str, done: usize, total: usize) {
        (self.progress)(doing, done, total)
    }

    /// The result of `make`, which depends on nothing but the build and the rules.
    pub fn constant<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        make: impl FnOnce() -> T,
    ) -> T {
        self.load(name).unwrap_or_else(|| {
            let made = make();
            self.store(name, &made);
            made
        })
    }

    /// `read` of each file that `list` finds in `group`, in their order.
    pub fn files<F, T>(
        &self,
        group: impl Hash,
        list: impl FnOnce() -> Vec<F> + Send,
        read: impl Fn(&Path) -> T + Sync,
    ) -> Vec<(F, T)>
    where
        F: Stamped + Send + Sync,
        T: Serialize + DeserializeOwned + Send,
    {
        let name = format!("{:016x}", FxBuildHasher.hash_one(group));
        let key = |file: &F| FxBuildHasher.hash_one(file.path().as_os_str());
        let (files, stored) = rayon::join(list, || {
            self.load::<Vec<(u64, Stamp, T)>>(&name).unwrap_or_default()
        });
        if files.is_empty()
            || (files.len() == stored.len()
                && files
                    .iter()
                    .zip(&stored)
                    .all(|(file, old)| (key(file), file.stamp()) == (old.0, old.1)))
        {
            return files
                .into_iter()
                .zip(stored)
                .map(|(file, old)| (file, old.2))
                .collect();
        }

        let mut known: FxHashMap<u64, (Stamp, T)> = stored
            .into_iter()
            .map(|(key, stamp, made)| (key, (stamp, made)))
            .collect();
        let remembered: Vec<Option<T>> = files
            .iter()
            .map(|file| {
                known
                    .remove(&key(file))
                    .filter(|old| old.0 == file.stamp())
                    .map(|old| old.1)
            })
            .collect();
        let read_at = SystemTime::now();
        let count = self.counter(
            "indexing",
            remembered.iter().filter(|old| old.is_none()).count(),
        );
        let read = |file: &F| {
            count();
            read(file.path())
        };
        let made: Vec<T> = remembered
            .into_par_iter()
            .zip(&files)
            .map(|(old, file)| old.unwrap_or_else(|| read(file)))
            .collect();
        let settled = files
            .iter()
            .zip(&made)
            .filter(|(file, _)| file.stamp().is_settled(read_at));
        self.store(
            &name,
            &settled
                .map(|(file, made)| (key(file), file.stamp(), made))
                .collect::<Vec<_>>(),
        );
        files.into_iter().zip(made).collect()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("parsed").join(name))
    }

    fn seal(&self, payload: &[u8]) -> [u8; 8] {
        FxBuildHasher
            .hash_one((&self.context, payload))
            .to_le_bytes()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = disk::read_bytes(&self.path(name)?, 1 << 30).ok()?;
        let (payload, seal) = bytes.split_last_chunk()?;
        (*seal == self.seal(payload)).then(|| postcard::from_bytes(payload).ok())?
    }

    /// Whether `value` is what is stored under `name`.
    pub fn holds(&self, name: &str, value: &impl Serialize) -> bool {
        let stored = self
            .path(name)
            .and_then(|path| disk::read_bytes(&path, 1 << 30).ok());
        stored
            .zip(postcard::to_stdvec(value).ok())
            .is_some_and(|(stored, payload)| stored.ends_with(&self.seal(&payload)))
    }

    pub fn store(&self, name: &str, value: &impl Serialize) {
        let Some(path) = self.path(name) else { return };
        if let Ok(mut bytes) = postcard::to_stdvec(value) {
            bytes.extend(self.seal(&bytes));
            // Without a cache the next run is slower, and no less right.
            let _ = disk::replace(&path, &bytes);
        }
    }
}
