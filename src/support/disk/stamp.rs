//! Tells files apart, and tells when one has changed.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The longest tick of a file system that keeps only whole seconds; FAT counts in twos.
const COARSE_TICK: Duration = Duration::from_secs(2);
/// A bound on the tick of the kernel's clock, from which other file systems take their times.
const FINE_TICK: Duration = Duration::from_millis(20);

/// A value that is the same for every path that reaches one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(dead_code, reason = "each platform builds one variant")]
pub enum Identity {
    /// The numbers of the device and of the inode.
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    #[cfg(unix)]
    pub fn of(_path: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::Inode(metadata.dev(), metadata.ino())
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path, _metadata: &Metadata) -> Self {
        Self::Path(super::canonical(path).unwrap_or_else(|_| path.to_owned()))
    }
}

/// A value that changes whenever its file does, even if an editor keeps the size and the
/// modification time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: Duration,
    /// Unix's `ctime`, which a program cannot set.
    changed: Duration,
    inode: u64,
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            size: metadata.len(),
            modified: modification_time(metadata),
            changed: Duration::from_secs(metadata.ctime().unsigned_abs())
                + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs()),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let modified = modification_time(metadata);
        Self {
            size: metadata.len(),
            modified,
            changed: modified,
            inode: 0,
        }
    }

    /// Whether any change after `read_at` would give another stamp. A file that was written within
    /// the last tick of the file system's clock can change again and keep its stamp.
    pub fn is_settled(&self, read_at: SystemTime) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 {
            COARSE_TICK
        } else {
            FINE_TICK
        };
        self.changed.saturating_add(tick) < since_epoch(read_at)
    }
}

/// Zero on a platform that keeps no such time.
fn modification_time(metadata: &Metadata) -> Duration {
    metadata.modified().map_or(Duration::ZERO, since_epoch)
}

/// Zero for a time before 1970.
fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or(Duration::ZERO)
}

/// A folder with many files to stamp. On Linux each look-up starts from the folder's handle, which
/// spares the kernel the walk down to it.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct OpenFolder<'a> {
    path: &'a Path,
    /// None if the folder did not open. Its files are then looked up by their whole paths.
    handle: Option<File>,
}

impl<'a> OpenFolder<'a> {
    pub fn new(path: &'a Path) -> Self {
        let handle = if path.is_dir() {
            File::open(path).ok()
        } else {
            None
        };
        Self { path, handle }
    }

    /// The stamp and the identity of `file`, which lies below the folder. None if it is not there.
    pub fn stat(&self, file: &Path) -> Option<(Stamp, Identity)> {
        #[cfg(target_os = "linux")]
        if let Some(handle) = &self.handle
            && let Some([b'/', below @ ..]) = file
                .as_os_str()
                .as_encoded_bytes()
                .strip_prefix(self.path.as_os_str().as_encoded_bytes())
        {
            return stat_at(handle, below);
        }
        let metadata = file.metadata().ok()?;
        Some((Stamp::of(&metadata), Identity::of(file, &metadata)))
    }
}

#[cfg(target_os = "linux")]
#[allow(
    clippy::unnecessary_cast,
    reason = "the types differ between architectures"
)]
fn stat_at(folder: &File, path: &[u8]) -> Option<(Stamp, Identity)> {
    fn time(seconds: i64, nanoseconds: u64) -> Duration {
        Duration::from_secs(seconds.max(0) as u64) + Duration::from_nanos(nanoseconds)
    }

    let stat = rustix::fs::statat(folder, path, rustix::fs::AtFlags::empty()).ok()?;
    let stamp = Stamp {
        size: stat.st_size as u64,
        modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as u64),
        changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as u64),
        inode: stat.st_ino,
    };
    Some((stamp, Identity::Inode(stat.st_dev, stat.st_ino)))
}
