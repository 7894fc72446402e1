//! Reads the sources of many helpers, and fetches each repository only once.

use std::collections::BTreeMap;

use anyhow::{Error, Result, anyhow};

use crate::source::Fetcher;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::source::snapshot::Snapshot;
use crate::support::error::Hinted;

pub struct Sources<'a> {
    fetcher: Fetcher<'a>,
    /// By address and ref. A failure is kept too, so that a dead host is waited for only once.
    repositories: BTreeMap<(Address, Option<String>), Result<Snapshot<'a>>>,
}

impl<'a> Sources<'a> {
    pub fn new(fetcher: Fetcher<'a>) -> Self {
        Self {
            fetcher,
            repositories: BTreeMap::new(),
        }
    }

    /// Calls `read` with a snapshot of `origin`, and with the helper's place in that snapshot.
    pub fn read<T>(
        &mut self,
        origin: &Origin,
        read: impl FnOnce(&Snapshot<'_>, &str) -> Result<T>,
    ) -> Result<T> {
        if origin.via != Via::Git {
            let (snapshot, within) = self.fetcher.open(origin)?;
            return read(&snapshot, &within);
        }
        let fetched = self
            .repositories
            .entry((origin.source.clone(), origin.reference.clone()))
            .or_insert_with(|| self.fetcher.open(origin).map(|(snapshot, _)| snapshot));
        match fetched {
            Ok(snapshot) => read(snapshot, &origin.path),
            Err(error) => Err(copy_error(error)),
        }
    }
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
