//! What a transaction is about to do, kept on disk until it is done or taken back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::swap::{Progress, Swap};
use crate::support::disk::{self, CheckedPath};
use crate::support::stored;

/// Within the user's data folder. It exists only during a transaction.
const FOLDER: &str = "journal";

#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    #[serde(skip)]
    data_folder: PathBuf,
    staging_folders: BTreeSet<PathBuf>,
    /// The folders that exist only for the new files, and go if those are taken back.
    made: BTreeSet<PathBuf>,
    /// The folders that go if the transaction leaves them empty.
    pub emptied: BTreeSet<PathBuf>,
    /// Empty until everything is staged.
    pub swaps: Vec<Swap>,
}

/// What became of a transaction that did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settled {
    Finished,
    TakenBack,
}

fn file_in(data_folder: &Path) -> CheckedPath {
    disk::trusted(data_folder.join(FOLDER).join("journal.json"))
}

impl Journal {
    pub fn new(data_folder: &Path) -> Self {
        Self {
            data_folder: data_folder.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_left_in(data_folder: &Path) -> bool {
        data_folder.join(FOLDER).exists()
    }

    /// Settles the journal of an earlier run, if there is one. The caller holds the lock.
    pub fn settle_left(data_folder: &Path) -> Result<Option<Settled>> {
        if !Self::is_left_in(data_folder) {
            return Ok(None);
        }
        // A run that was killed before it wrote its journal has changed nothing.
        let mut journal: Self = stored::read(&file_in(data_folder))?.unwrap_or_default();
        journal.data_folder = data_folder.to_owned();
        let settled = journal.settle();
        settled
            .map(Some)
            .context("an earlier run was interrupted, and what it left was not put right")
    }

    pub fn will_stage_in(&mut self, staging: &Path, target: &Path) {
        self.staging_folders.insert(staging.to_owned());
        for folder in target.ancestors().skip(1) {
            if folder.exists() {
                break;
            }
            self.made.insert(folder.to_owned());
        }
    }

    pub fn save(&self) -> Result<()> {
        stored::write(&file_in(&self.data_folder), self)
    }

    pub fn swap_all(&self) -> Result<()> {
        for swap in &self.swaps {
            swap.make()
                .with_context(|| format!("{}: not written", swap.target.display()))?;
        }
        Ok(())
    }

    /// Takes back the swaps that were made. They stay if that was all of them, or if someone has
    /// changed one of the new files since, whose work would be lost; then the rest are made.
    pub fn settle(&self) -> Result<Settled> {
        let mut states = Vec::new();
        for swap in &self.swaps {
            let progress = swap.progress();
            states.push(progress.with_context(|| format!("{}: not read", swap.target.display()))?);
        }
        let is_complete = !states.is_empty() && states.iter().all(|&state| state == Progress::Made);
        let settled = if is_complete || states.contains(&Progress::BuiltOn) {
            Settled::Finished
        } else {
            Settled::TakenBack
        };
        for (swap, state) in self.swaps.iter().zip(states) {
            let outcome = match settled {
                Settled::Finished => swap.finish(state),
                Settled::TakenBack => swap.take_back(state),
            };
            outcome.with_context(|| format!("{}: not written", swap.target.display()))?;
        }
        self.close(settled)?;
        Ok(settled)
    }

    /// Removes what is no longer needed, and last the journal itself. That goes even if a folder
    /// would not, since it would hold up every later change.
    pub fn close(&self, settled: Settled) -> Result<()> {
        let mut outcome = Ok(());
        for folder in &self.staging_folders {
            outcome = outcome.and(remove(folder));
        }
        let unneeded = match settled {
            Settled::Finished => &self.emptied,
            Settled::TakenBack => &self.made,
        };
        // In reverse, a folder comes before the one that holds it.
        for folder in unneeded.iter().rev() {
            disk::trusted(folder).remove_if_empty();
        }
        outcome.and(remove(&self.data_folder.join(FOLDER)))
    }
}

fn remove(folder: &Path) -> Result<()> {
    disk::trusted(folder)
        .remove()
        .with_context(|| format!("{}: not removed", folder.display()))
}
