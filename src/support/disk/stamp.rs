//! Tells files apart, and tells when one has changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The same for every path that reaches one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(dead_code, reason = "each platform builds one variant")]
pub enum Identity {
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
        Self::Path(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

/// Changes whenever the file does, even if an editor keeps its size and modification time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: Duration,
    changed: Duration,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = Duration::from_secs(metadata.ctime().unsigned_abs());
            (
                seconds + Duration::from_nanos(metadata.ctime_nsec().unsigned_abs()),
                metadata.ino(),
            )
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self {
            size: metadata.len(),
            modified,
            changed,
            inode,
        }
    }

    /// A file written within one tick of the file system's clock can change again and keep its stamp.
    pub fn is_settled(&self, read_at: SystemTime) -> bool {
        let coarse = self.changed.subsec_nanos() == 0;
        let tick = Duration::from_millis(if coarse { 2000 } else { 20 });
        self.changed.saturating_add(tick) < since_epoch(read_at)
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}

/// A folder of many files to look at. Starting from its handle spares the kernel the walk down to it each time.
pub struct OpenFolder<'a> {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    handle: Option<(&'a Path, std::fs::File)>,
}

impl<'a> OpenFolder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            handle: path
                .is_dir()
                .then(|| std::fs::File::open(path).ok())
                .flatten()
                .map(|handle| (path, handle)),
        }
    }

    /// `file` lies below the folder.
    pub fn look(&self, file: &Path) -> Option<(Stamp, Identity)> {
        #[cfg(target_os = "linux")]
        if let Some((folder, handle)) = &self.handle
            && let Some([b'/', rest @ ..]) = file
                .as_os_str()
                .as_encoded_bytes()
                .strip_prefix(folder.as_os_str().as_encoded_bytes())
        {
            let stat = rustix::fs::statat(handle, rest, rustix::fs::AtFlags::empty()).ok()?;
            let time = |seconds: i64, nanos| {
                Duration::from_secs(seconds.max(0) as u64) + Duration::from_nanos(nanos)
            };
            #[allow(
                clippy::unnecessary_cast,
                reason = "the types differ between architectures"
            )]
            let [modified, changed] = [
                (stat.st_mtime, stat.st_mtime_nsec),
                (stat.st_ctime, stat.st_ctime_nsec),
            ]
            .map(|(seconds, nanos)| time(seconds as i64, nanos as u64));
            return Some((
                Stamp {
                    size: stat.st_size as u64,
                    modified,
                    changed,
                    inode: stat.st_ino,
                },
                Identity::Inode(stat.st_dev, stat.st_ino),
            ));
        }
        file.metadata()
            .ok()
            .map(|metadata| (Stamp::of(&metadata), Identity::of(file, &metadata)))
    }
}
