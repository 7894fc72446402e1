//! The one way to replace a file: fill a temporary one beside it, then rename that over it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::checked::CheckedPath;
use super::read::{MAX_FILE_BYTES, is_absent};
use super::stamp::Identity;

/// Every write in a folder goes through this name, so the next one clears what a kill has left.
const TEMPORARY_FILE: &str = ".kitroute-tmp";
/// How often a writer lets another take the temporary file first, before it gives up.
const MAX_TURNS: usize = 10_000;

/// Who may use a new file. One that replaces another takes that one's mode.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Whomever the user's umask allows.
    Shared,
    /// The same, and they may run it.
    Executable,
    /// As `Shared`, for one of thousands that can be made again, and need not outlast a power cut.
    Unsynced,
    /// Only the user.
    Private,
    /// Only the user, and it need not outlast a power cut.
    Cache,
}

impl CheckedPath {
    /// Replaces the file so that readers see the old contents or the new, never a part. A link to
    /// the file stays a link.
    pub fn write(&self, contents: &[u8], access: Access) -> io::Result<()> {
        self.write_if(contents, access, || Ok(true))
    }

    /// Replaces a person's text file with what `change` makes of it, unless they save it meanwhile.
    pub fn amend(&self, blank: &str, change: impl FnOnce(&str) -> String) -> io::Result<()> {
        let before = self.read_to_amend(blank)?;
        let after = change(&before);
        self.write_if(after.as_bytes(), Access::Shared, || {
            Ok(self.read_to_amend(blank)? == before)
        })
    }

    /// The exact text of a file, or `blank` if it is missing. One that is not UTF-8 is refused,
    /// since it could not be written back as it was.
    pub fn read_to_amend(&self, blank: &str) -> io::Result<String> {
        let bytes = match self.read_bytes(MAX_FILE_BYTES) {
            Ok(bytes) => bytes,
            Err(error) if is_absent(&error) => return Ok(blank.to_owned()),
            Err(error) => return Err(error),
        };
        match String::from_utf8(bytes) {
            // UTF-16 without a byte-order mark can be valid UTF-8, but has zero bytes.
            Ok(text) if !text.contains('\0') => Ok(text),
            _ => Err(io::Error::other("it is not UTF-8")),
        }
    }

    /// `is_unchanged` is asked last of all, since syncing can take seconds.
    fn write_if(
        &self,
        contents: &[u8],
        access: Access,
        is_unchanged: impl FnOnce() -> io::Result<bool>,
    ) -> io::Result<()> {
        let target = self.destination();
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        target.create_parent()?;
        let temporary = target.with_file_name(TEMPORARY_FILE);
        let file = claim(&temporary, access)?;
        let written = fill(&file, contents, access, Some(&target)).and_then(|()| {
            if !is_unchanged()? {
                return Err(changed_meanwhile());
            }
            fs::rename(&temporary, &target)
        });
        if written.is_err() {
            // If this fails too, the next write in the folder removes it.
            let _ = fs::remove_file(&temporary);
        }
        written
    }

    /// Makes a file that must not exist yet, with the mode of `replaced` if that exists. A failure
    /// can leave part of it, so this is for a folder that nobody else looks at yet.
    pub fn create(
        &self,
        contents: &[u8],
        access: Access,
        replaced: Option<&Path>,
    ) -> io::Result<()> {
        self.create_parent()?;
        fill(&create_new(self, access)?, contents, access, replaced)
    }

    pub(super) fn create_parent(&self) -> io::Result<()> {
        self.parent().map_or(Ok(()), fs::create_dir_all)
    }
}

/// The error for a file that someone else has written since it was read.
pub fn changed_meanwhile() -> io::Error {
    io::Error::other("it changed while kitroute was working on it; run the command again")
}

fn fill(
    mut file: &File,
    contents: &[u8],
    access: Access,
    replaced: Option<&Path>,
) -> io::Result<()> {
    if let Some(Ok(metadata)) = replaced.map(Path::metadata) {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(contents)?;
    if !matches!(access, Access::Unsynced | Access::Cache) {
        file.sync_all()?;
    }
    Ok(())
}

/// Makes the temporary file and locks it. A writer holds its lock until it has renamed the file, so
/// one that is still there once the lock is free belongs to a process that was killed.
fn claim(path: &Path, access: Access) -> io::Result<File> {
    for _ in 0..MAX_TURNS {
        let claimed = match create_new(path, access) {
            Ok(file) => lock_at(file, path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                clear(path).map(|()| None)
            }
            Err(error) => return Err(error),
        };
        match claimed {
            Ok(Some(file)) => return Ok(file),
            // Another writer has renamed or removed the file.
            Ok(None) => {}
            Err(error) if is_absent(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other(
        "other processes keep writing in its folder",
    ))
}

/// Waits for the writer of the temporary file, and removes what it has left.
fn clear(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_file() {
        return fs::remove_file(path);
    }
    match lock_at(File::open(path)?, path)? {
        Some(_locked) => fs::remove_file(path),
        None => Ok(()),
    }
}

/// Locks `file`, and gives it back if it is still the one at `path`.
fn lock_at(file: File, path: &Path) -> io::Result<Option<File>> {
    file.lock()?;
    let held = Identity::of(path, &file.metadata()?);
    let present = Identity::of(path, &path.symlink_metadata()?);
    Ok((held == present).then_some(file))
}

#[cfg(unix)]
fn create_new(path: &Path, access: Access) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = match access {
        Access::Shared | Access::Unsynced => 0o666,
        Access::Executable => 0o777,
        Access::Private | Access::Cache => 0o600,
    };
    File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)
}

/// Only Unix has modes to set.
#[cfg(not(unix))]
fn create_new(path: &Path, _access: Access) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::disk::trusted;

    #[test]
    fn a_write_clears_what_a_killed_one_has_left() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(TEMPORARY_FILE), "half").unwrap();
        let file = trusted(folder.path().join("a"));
        file.write(b"whole", Access::Shared).unwrap();
        assert_eq!(file.read_text().unwrap(), "whole");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_is_saved_during_an_amendment_stays() {
        let folder = tempfile::tempdir().unwrap();
        let file = trusted(folder.path().join("a"));
        let amended = file.amend("", |_| {
            fs::write(&file, "theirs").unwrap();
            "ours".to_owned()
        });
        assert!(amended.unwrap_err().to_string().contains("it changed"));
        assert_eq!(file.read_text().unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn writers_in_one_folder_take_turns() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for name in ["a", "b", "c", "d"] {
                let file = trusted(folder.path().join(name));
                scope.spawn(move || {
                    for round in 0..100 {
                        let contents = format!("{name}{round}").repeat(100);
                        file.write(contents.as_bytes(), Access::Cache).unwrap();
                        assert_eq!(file.read_text().unwrap(), contents);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    }
}
