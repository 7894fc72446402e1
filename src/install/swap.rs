//! Puts a helper in place, or takes it away, in one step. What was there is moved to a backup, and
//! never deleted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::helper::MAIN_FILE;
use crate::source::package::Package;
use crate::support::disk;

const STAGING_FOLDER: &str = ".kitroute-staging";

/// Makes `main`, and for a skill its whole folder, hold `package` or nothing. Gives `backup` back
/// if an earlier version was moved there.
///
/// The caller holds the lock on changes.
pub fn swap(main: &Path, package: Option<&Package>, backup: PathBuf) -> Result<Option<PathBuf>> {
    let place = match main.parent() {
        Some(folder) if main.ends_with(MAIN_FILE) => Place::Folder(folder),
        _ => Place::File(main),
    };
    swap_through_staging(place, package, backup)
        .with_context(|| format!("{}: not written", place.path().display()))
}

/// What is swapped as a whole.
#[derive(Clone, Copy)]
enum Place<'a> {
    Folder(&'a Path),
    File(&'a Path),
}

impl<'a> Place<'a> {
    fn path(self) -> &'a Path {
        match self {
            Self::Folder(path) | Self::File(path) => path,
        }
    }
}

fn swap_through_staging(
    place: Place<'_>,
    package: Option<&Package>,
    backup: PathBuf,
) -> io::Result<Option<PathBuf>> {
    fs::create_dir_all(parent(place.path()))?;
    let target = resolve_links(place.path())?;
    let staging = create_staging(&target, &backup)?;
    let staged = staging.join(target.file_name().unwrap_or_default());
    let had_old = target.exists();

    // After a success, the old version is at `staged`.
    let placed = match package {
        None => fs::rename(&target, &staged),
        Some(package) => {
            let folder = match place {
                Place::Folder(_) => &staged,
                Place::File(_) => &staging,
            };
            package.write(&disk::trusted(folder)).and_then(|()| {
                if had_old {
                    exchange(&staged, &target)
                } else {
                    fs::rename(&staged, &target)
                }
            })
        }
    };
    if placed.is_ok() && had_old {
        move_away(&staging, &backup)?;
        return Ok(Some(backup));
    }
    // If a failure has left the old version only in the staging folder, that folder stays.
    if target.exists() || !had_old {
        fs::remove_dir_all(&staging)?;
    }
    placed.map(|()| None)
}

/// Makes an empty folder on the file system of `target`. It lies beside the hosts' folder and not
/// in it, since a half-written skill must not be listed.
fn create_staging(target: &Path, backup: &Path) -> io::Result<PathBuf> {
    let grandparent = target.ancestors().nth(2).unwrap_or(target);
    let staging = grandparent.join(STAGING_FOLDER);
    if staging.exists() {
        // A run was killed, perhaps with the old version in there.
        move_away(&staging, &backup.with_extension("interrupted"))?;
    }
    fs::create_dir(&staging)?;
    Ok(staging)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The canonical form of a path whose last part may not exist yet.
fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    if let Ok(canonical) = path.canonicalize() {
        return Ok(canonical);
    }
    let folder = parent(path).canonicalize()?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

/// Makes the two change places, atomically where the system can.
fn exchange(staged: &Path, target: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // A kill between the first two renames leaves the old version in the staging folder.
    let aside = staged.with_extension("old");
    fs::rename(target, &aside)?;
    if let Err(error) = fs::rename(staged, target) {
        fs::rename(&aside, target)?;
        return Err(error);
    }
    fs::rename(aside, staged)
}

fn move_away(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(parent(to))?;
    if fs::rename(from, to).is_ok() {
        return Ok(());
    }
    // The backup may be on another file system.
    copy_tree(from, to)?;
    fs::remove_dir_all(from)
}

/// Copies links as links, and leaves out what is neither a link, a folder nor a file.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if let Ok(target) = fs::read_link(from) {
        disk::trusted(to).create_link(&target)?;
    } else if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            copy_tree(&entry.path(), &to.join(entry.file_name()))?;
        }
    } else if from.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}
