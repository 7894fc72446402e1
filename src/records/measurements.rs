//! What each MCP server offered when it was last started to be measured.
//!
//! It holds names and sizes. Of a server's entry it holds only a hash, and never a value.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::{disk, stored};

const FILE: &str = "servers.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Measurements {
    servers: Vec<Measurement>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement {
    #[serde(flatten)]
    pub key: EntryKey,
    /// The digest of the entry that was started. Once the entry has another, this is stale.
    pub digest: String,
    pub time: Timestamp,
    pub instruction_tokens: u32,
    pub tools: Vec<MeasuredTool>,
}

/// Names one entry of one config.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct EntryKey {
    pub name: String,
    pub config: String,
    /// The project, for an entry that the user's config keeps for one.
    pub project: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MeasuredTool {
    pub name: String,
    /// Of its name, its description and the schema of its input.
    pub tokens: u32,
    /// It asks hosts not to defer it.
    pub is_always_loaded: bool,
}

impl Measurements {
    pub fn load(data_folder: &Path) -> Result<Self> {
        Ok(stored::read(&path(data_folder))?.unwrap_or_default())
    }

    /// Replaces what is stored for the same entries, and keeps all else.
    pub fn store(data_folder: &Path, new: Vec<Measurement>) -> Result<()> {
        let path = path(data_folder);
        let lock = path.with_extension("lock");
        let _lock = disk::trusted(&lock)
            .lock()
            .with_context(|| format!("{}: not written", lock.display()))?;
        let mut all = Self::load(data_folder)?;
        all.servers
            .retain(|old| new.iter().all(|new| new.key != old.key));
        all.servers.extend(new);
        stored::write(&path, &all)
    }

    pub fn get(&self, key: &EntryKey) -> Option<&Measurement> {
        self.servers.iter().find(|server| server.key == *key)
    }
}

fn path(data_folder: &Path) -> disk::CheckedPath {
    disk::trusted(data_folder.join(FILE))
}
