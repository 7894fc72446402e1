//! A loaded model with its vectors. A process keeps one, so that a server loads its model once.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Error, Result};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::model::{self, Model, Vector};
use super::vectors::{self, Key, Vectors};
use crate::support::cache::Cache;
use crate::support::disk::Stamp;

/// What all-MiniLM-L6-v2 is meant to read at most.
const MAX_TASK_TOKENS: usize = 256;
/// Few descriptions are longer, and theirs is the time that adds up.
const MAX_GIST_TOKENS: usize = 128;
/// Enough texts for a matrix product to run at full speed, and few enough for its rows to stay in
/// the processor's cache.
const TEXTS_PER_PRODUCT: usize = 4;
/// Vectors are kept after this many, so that a server's calls see them, and an interrupted run
/// loses a few seconds at most.
const TEXTS_PER_SAVE: usize = 256;

/// The model that was opened last. A failure is remembered too, until the files change.
static LAST_OPENED: Mutex<Option<Opened>> = Mutex::new(None);

struct Opened {
    identity: u64,
    outcome: Result<Arc<Embedder>, String>,
}

pub struct Embedder {
    model: Model,
    pub vectors: Vectors,
    is_busy_in_background: AtomicBool,
}

impl Embedder {
    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        let stamps =
            model::FILES.map(|name| folder.join(name).metadata().ok().as_ref().map(Stamp::of));
        let identity = FxBuildHasher.hash_one(stamps);
        if let Some(last) = &*last_opened()
            && last.identity == identity
        {
            return last.outcome.clone().map_err(Error::msg);
        }
        // Loading runs on the shared thread pool, so no lock may be held meanwhile.
        let outcome = Self::load(folder, identity).map_err(|error| format!("{error:#}"));
        *last_opened() = Some(Opened {
            identity,
            outcome: outcome.clone(),
        });
        outcome.map_err(Error::msg)
    }

    fn load(folder: &Path, identity: u64) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            model: Model::load(folder)?,
            vectors: Vectors::new(identity),
            is_busy_in_background: AtomicBool::new(false),
        }))
    }

    pub fn embed_task(&self, task: &str) -> Result<Vector> {
        Ok(self.model.embed(&[task], MAX_TASK_TOKENS)?.concat())
    }

    /// Works out and keeps the vectors of `gists`, calling `count_one` after each. `in_use` are the
    /// keys of the whole library.
    pub fn embed_gists(
        &self,
        cache: &Cache,
        gists: &[String],
        in_use: &[Key],
        count_one: impl Fn() + Sync,
    ) -> Result<()> {
        for saved_together in gists.chunks(TEXTS_PER_SAVE) {
            let batches = saved_together
                .par_chunks(TEXTS_PER_PRODUCT)
                .map(|batch| self.embed_batch(batch, &count_one))
                .collect::<Result<Vec<_>>>()?;
            self.vectors.add(cache, batches.concat(), in_use);
        }
        Ok(())
    }

    fn embed_batch(&self, gists: &[String], count_one: impl Fn()) -> Result<Vec<(Key, Vector)>> {
        let gists: Vec<&str> = gists.iter().map(String::as_str).collect();
        let mut keyed = Vec::new();
        for (gist, vector) in gists.iter().zip(self.model.embed(&gists, MAX_GIST_TOKENS)?) {
            keyed.push((vectors::key(gist), vector));
            count_one();
        }
        Ok(keyed)
    }

    /// Starts [`Self::embed_gists`] on a thread that the process does not wait for, unless one is
    /// at work already.
    pub fn embed_in_background(
        self: Arc<Self>,
        cache: Cache,
        gists: Vec<String>,
        in_use: Vec<Key>,
    ) -> Result<()> {
        if self.is_busy_in_background.swap(true, Ordering::SeqCst) {
            return Ok(());
        }
        // A pool of its own holds the work to one core, and leaves the shared pool to the calls.
        let pool = ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .inspect_err(|_| self.is_busy_in_background.store(false, Ordering::SeqCst))?;
        pool.spawn(move || {
            // A gist that fails stays without a vector, so a later call meets the error again and
            // reports it.
            let _ = self.embed_gists(&cache, &gists, &in_use, || {});
            self.is_busy_in_background.store(false, Ordering::SeqCst);
        });
        Ok(())
    }
}

fn last_opened() -> MutexGuard<'static, Option<Opened>> {
    LAST_OPENED.lock().unwrap_or_else(PoisonError::into_inner)
}
