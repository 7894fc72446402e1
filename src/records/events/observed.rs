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
    /// A file that cannot be read counts as empty, since an audit makes it again from the
    /// transcripts.
    pub(super) fn load(folder: &Path) -> Self {
        match stored::read(&disk::trusted(folder.join(FILE_NAME))) {
            Ok(Some(observed)) => observed,
            Ok(None) | Err(_) => Self::default(),
        }
    }

    /// Adds these uses to the stored ones, less those for whose ids `is_replaced` holds.
    pub(super) fn store(self, folder: &Path, is_replaced: impl Fn(&str) -> bool) -> Result<()> {
        let file = disk::trusted(folder.join(FILE_NAME));
        stored::check_file(&file)?;
        let mut all = Self::load(folder);
        all.uses.retain(|id, _| !is_replaced(id));
        all.uses.extend(self.uses);
        stored::write(&file, &all)
    }
}
