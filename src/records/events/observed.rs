//! The uses that audits have found in transcripts. They count beside the events.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::ids::HelperId;
use crate::support::{disk, stored};

const FILE_NAME: &str = "observed.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Observed {
    /// For each helper, the number of uses and the time of the last.
    pub uses: BTreeMap<HelperId, (u64, Option<Timestamp>)>,
}

impl Observed {
    /// A file that cannot be read is an error, and is never overwritten. Hosts delete old
    /// transcripts, so an audit could not make it again.
    pub(super) fn load(folder: &Path) -> Result<Self> {
        Ok(stored::read(&Self::path(folder))?.unwrap_or_default())
    }

    pub(super) fn path(folder: &Path) -> disk::CheckedPath {
        disk::trusted(folder.join(FILE_NAME))
    }

    /// Adds these uses to the stored ones, less those for whose ids `is_replaced` holds.
    pub(super) fn store(self, folder: &Path, is_replaced: impl Fn(&str) -> bool) -> Result<()> {
        let mut all = Self::load(folder)?;
        all.uses.retain(|id, _| !is_replaced(id));
        all.uses.extend(self.uses);
        stored::write(&Self::path(folder), &all)
    }

    /// Forgets every use, even if the file is damaged.
    pub(super) fn clear(folder: &Path) -> Result<()> {
        let file = Self::path(folder);
        stored::check_file(&file)?;
        stored::write(&file, &Self::default())
    }
}
