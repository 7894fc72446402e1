//! Compares, copies, moves and removes whatever stands at a path: a file, a link or a whole folder.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::checked::CheckedPath;
use super::read::{is_absent, is_executable};

/// A hash of what stands at a path, which a move or a copy keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint([u8; 32]);

impl CheckedPath {
    /// None if nothing is there. Links are not followed.
    pub fn fingerprint(&self) -> io::Result<Option<Fingerprint>> {
        match self.symlink_metadata() {
            Err(error) if is_absent(&error) => Ok(None),
            _ => fingerprint(self).map(Some),
        }
    }

    pub fn create_folder(&self) -> io::Result<()> {
        fs::create_dir_all(self)
    }

    /// Makes it a link to the folder `target`.
    pub fn create_link(&self, target: &Path) -> io::Result<()> {
        link(target, self)
    }

    /// Copies links as links, and leaves out what is neither a link, a folder nor a file.
    pub fn copy_to(&self, to: &Self) -> io::Result<()> {
        copy(self, to)
    }

    pub fn move_to(&self, to: &Self) -> io::Result<()> {
        fs::rename(self, to)
    }

    /// Takes the place of `target`, which exists. What was there is then at this path, or, on a
    /// system that cannot exchange two paths, at `aside`.
    pub fn displace(&self, target: &Self, aside: &Self) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            let (from, to): (&Path, &Path) = (self, target);
            if renameat_with(CWD, from, CWD, to, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        // A file can be renamed over another, so that its readers never find it missing.
        if self.symlink_metadata()?.is_file() && target.symlink_metadata()?.is_file() {
            copy(target, aside)?;
        } else {
            fs::rename(target, aside)?;
        }
        fs::rename(self, target)
    }

    /// Removes a file, a link, or a folder with all that it holds. It need not exist.
    pub fn remove(&self) -> io::Result<()> {
        let removed = match self.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => fs::remove_file(self),
            // This removes a link itself, not what it leads to.
            Ok(metadata) if metadata.is_dir() || metadata.is_symlink() => fs::remove_dir_all(self),
            _ => fs::remove_file(self),
        };
        match removed {
            Err(error) if is_absent(&error) => Ok(()),
            other => other,
        }
    }

    /// Removes a folder, unless it holds anything.
    pub fn remove_if_empty(&self) {
        // The one likely failure is the wanted one, and an empty folder that stays does no harm.
        let _ = fs::remove_dir(self);
    }
}

fn fingerprint(path: &Path) -> io::Result<Fingerprint> {
    let metadata = path.symlink_metadata()?;
    let mut hash = Sha256::new();
    if metadata.is_symlink() {
        hash.update(b"link");
        hash.update(fs::read_link(path)?.as_os_str().as_encoded_bytes());
    } else if metadata.is_dir() {
        hash.update(b"folder");
        let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            hash.update(entry.file_name().as_encoded_bytes());
            hash.update(fingerprint(&entry.path())?.0);
        }
    } else if metadata.is_file() {
        hash.update([u8::from(is_executable(&metadata))]);
        let mut reader = BufReader::new(File::open(path)?);
        while let piece @ [_, ..] = reader.fill_buf()? {
            hash.update(piece);
            let length = piece.len();
            reader.consume(length);
        }
    }
    Ok(Fingerprint(hash.finalize().into()))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata()?;
    if metadata.is_symlink() {
        link(&fs::read_link(from)?, to)?;
    } else if metadata.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            copy(&entry.path(), &to.join(entry.file_name()))?;
        }
    } else if metadata.is_file() {
        let mut copied = File::create_new(to)?;
        copied.set_permissions(metadata.permissions())?;
        io::copy(&mut File::open(from)?, &mut copied)?;
        copied.sync_all()?;
    }
    Ok(())
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    // Windows makes a link whose target has a `/`, but cannot follow it.
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(std::path::PathBuf::from_iter(target), path);
}
