//! What tells one folder from every other, wherever on its disk it is moved.

use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

/// The folder's inode and the time at which it was made. An inode alone is soon used again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderId(String);

impl FolderId {
    /// None if there is no such folder, or its file system keeps no such time.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let made = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(Self(format!("{}-{}", inode(&metadata), made.as_nanos())))
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
