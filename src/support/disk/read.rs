//! Reads that are bounded in size, and that never block on a pipe or a device.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::checked::{ReadablePath, in_repo};
use crate::support::text;

/// The most that is read of a manifest, skill, page or config.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

impl ReadablePath {
    /// Reads and decodes a file of at most [`MAX_FILE_BYTES`].
    pub fn read_text(&self) -> io::Result<String> {
        self.read_bytes(MAX_FILE_BYTES).map(text::decode)
    }

    /// Refuses a file of more than `limit` bytes without reading it.
    pub fn read_bytes(&self, limit: u64) -> io::Result<Vec<u8>> {
        let size = regular_file_size(self)?;
        if size > limit {
            let message = format!("it is larger than the limit of {} MiB", limit >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        read_up_to(self, size, limit)
    }

    /// Reads and decodes the first `limit` bytes of a file.
    pub fn read_head(&self, limit: u64) -> io::Result<String> {
        read_up_to(self, regular_file_size(self)?, limit).map(text::decode)
    }

    /// Opens a file that is read a piece at a time.
    pub fn open(&self) -> io::Result<File> {
        regular_file_size(self)?;
        File::open(self)
    }
}

/// Reads and decodes a repository's file, for a caller to whom a refusal is one more read error.
pub fn read_in_repo(repo: &Path, path: impl AsRef<Path>) -> io::Result<String> {
    in_repo(repo, path)?.read_text()
}

/// Opening a pipe or a device could block for ever, so this check comes before any `open`.
pub(super) fn regular_file_size(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(metadata.len())
}

fn read_up_to(path: &Path, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    // The spare byte lets the read find the end of the file without growing the buffer.
    let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether an error means only that there is no such file.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// The files in `folder` with this extension, in the order of their names. A folder that cannot be
/// listed has none, since most do not exist until their first file is written.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = entries_in(folder, extension);
    files.retain(|path| path.is_file());
    files
}

/// As [`files_in`], with whatever else has such a name, for a caller that reports what it cannot
/// read.
pub fn entries_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut files: Vec<PathBuf> = entries
        .filter_map(Result::ok)
        .map(|entry| entry.path())
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect();
    files.sort();
    files
}

/// A walk that reads no ignore file. The crate would open those without any check, so a walk that
/// heeds them uses `IgnoreRules`.
pub fn walk(folder: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false);
    walk
}

/// Whether the file's owner may run it.
#[cfg(unix)]
pub fn is_executable(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.mode() & 0o100 != 0
}

/// Only Unix marks a file as executable.
#[cfg(not(unix))]
pub fn is_executable(_metadata: &Metadata) -> bool {
    false
}
