//! Reads the sources of many helpers, and fetches each repository, archive or index only once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Error, Result, anyhow};

use crate::context::Context;
use crate::source::Fetcher;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::source::snapshot::Snapshot;
use crate::support::error::Hinted;

/// How many helpers are fetched at a time. The wait is for the network, not for a core.
const AT_A_TIME: usize = 6;

/// None until it is first read.
type Fetch<'a> = Arc<Mutex<Option<Result<Snapshot<'a>>>>>;

pub struct Sources<'a> {
    fetcher: Fetcher<'a>,
    /// By address and ref. A failure is kept too, so that a dead host is waited for only once.
    fetches: Mutex<BTreeMap<(Address, Option<String>), Fetch<'a>>>,
}

impl<'a> Sources<'a> {
    pub fn new(fetcher: Fetcher<'a>) -> Self {
        Self {
            fetcher,
            fetches: Mutex::default(),
        }
    }

    /// Calls `read` with a snapshot of `origin`, and with the helper's place in that snapshot.
    pub fn read<T>(
        &self,
        origin: &Origin,
        read: impl FnOnce(&Snapshot<'_>, &str) -> Result<T>,
    ) -> Result<T> {
        if !matches!(origin.via, Via::Git | Via::Archive | Via::Site) {
            let (snapshot, within) = self.fetcher.open(origin)?;
            return read(&snapshot, &within);
        }
        let key = (origin.source.clone(), origin.reference.clone());
        let fetch = Arc::clone(locked(&self.fetches).entry(key).or_default());
        let mut fetch = locked(&fetch);
        let fetched =
            fetch.get_or_insert_with(|| self.fetcher.open(origin).map(|(snapshot, _)| snapshot));
        match fetched {
            Ok(snapshot) => read(snapshot, &snapshot.place_of(&origin.path)),
            Err(error) => Err(copy_error(error)),
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `fetch` with each of `requests`, several at a time, and gives the results in order.
///
/// The threads are its own, since one of rayon's that waits for a source may be the very one that
/// is reading it.
pub fn in_parallel<R: Send, T: Send>(
    context: &Context,
    requests: Vec<R>,
    fetch: impl Fn(R) -> T + Sync,
) -> Vec<T> {
    let threads = requests.len().min(AT_A_TIME);
    let count_one = context.cache.counter("fetching", requests.len());
    let waiting = Mutex::new(requests.into_iter().enumerate());
    let next = || locked(&waiting).next();
    let results = Mutex::new(BTreeMap::new());
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, request)) = next() {
                    let result = fetch(request);
                    locked(&results).insert(index, result);
                    count_one();
                }
            });
        }
    });
    let results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.into_values().collect()
}

/// An error with the same causes and the same hint, since `anyhow::Error` cannot be cloned.
fn copy_error(error: &Error) -> Error {
    let root = error.root_cause();
    let mut copy = match root.downcast_ref::<Hinted>() {
        Some(Hinted { message, hint }) => anyhow!(Hinted::new(message, hint)),
        None => anyhow!("{root}"),
    };
    for cause in error.chain().rev().skip(1) {
        copy = copy.context(cause.to_string());
    }
    copy
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::error;

    #[test]
    fn a_copied_error_keeps_its_causes_and_its_hint() {
        let errors = [
            anyhow!("no route").context("not fetched").context("a/b"),
            anyhow!(Hinted::new("no such ref", "name another")).context("a/b"),
        ];
        for original in errors {
            let copy = copy_error(&original);
            assert_eq!(format!("{copy:#}"), format!("{original:#}"));
            assert_eq!(error::inline(&copy), error::inline(&original));
        }
    }
}
