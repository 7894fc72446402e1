//! Locks, and the logs that are appended to under one.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::checked::CheckedPath;
use super::read::{is_absent, regular_file_size};

impl CheckedPath {
    /// Waits until no other process holds the file, and holds it until the result is dropped. The
    /// file is made if it is not there, and is open for [`append`].
    pub fn lock(&self) -> io::Result<File> {
        let file = self.open_to_lock()?;
        file.lock()?;
        Ok(file)
    }

    /// As [`Self::lock`], but gives None where that would wait.
    pub fn try_lock(&self) -> io::Result<Option<File>> {
        let file = self.open_to_lock()?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
            Err(std::fs::TryLockError::Error(error)) => Err(error),
        }
    }

    fn open_to_lock(&self) -> io::Result<File> {
        match regular_file_size(self) {
            Ok(_) => {}
            Err(error) if is_absent(&error) => self.create_parent()?,
            Err(error) => return Err(error),
        }
        // Windows cannot shorten a file that is open only for appending.
        File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .append(!cfg!(windows))
            .open(self)
    }
}

/// Adds whole lines to a log whose lock the caller holds.
pub fn append(file: &mut File, lines: &str) -> io::Result<()> {
    // A writer that was killed may have left part of a line, which must not swallow the next one.
    let separator = if ends_mid_line(file)? { "\n" } else { "" };
    let length = file.seek(io::SeekFrom::End(0))?;
    if let Err(error) = file.write_all(format!("{separator}{lines}").as_bytes()) {
        // On a full disk it is better to add none of the lines than some of them.
        file.set_len(length)?;
        return Err(error);
    }
    Ok(())
}

fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    // The seek fails in an empty file.
    if file.seek(io::SeekFrom::End(-1)).is_err() {
        return Ok(false);
    }
    let mut last = [0];
    file.read_exact(&mut last)?;
    Ok(last != *b"\n")
}

/// Lets only the user read a file that is still empty. One with contents keeps its mode.
#[cfg(unix)]
pub fn make_private(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    if file.metadata()?.len() == 0 {
        file.set_permissions(std::fs::Permissions::from_mode(0o600))?;
    }
    Ok(())
}

/// Only Unix has modes to set.
#[cfg(not(unix))]
pub fn make_private(_file: &File) -> io::Result<()> {
    Ok(())
}
