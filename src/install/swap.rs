//! Puts a helper in place, or takes it away, in one step. What was there is moved to a backup, never deleted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::helper::MAIN_FILE;
use crate::source::package::Package;
use crate::support::disk;

const STAGING: &str = ".kitroute-staging";

/// Makes `main`, and for a skill its whole folder, hold `package` or nothing. Says whether `backup` was made.
///
/// The caller holds the lock on changes.
pub fn swap(main: &Path, package: Option<&Package>, backup: &Path) -> Result<bool> {
    let is_folder = main.ends_with(MAIN_FILE);
    let place = if is_folder {
        main.parent().unwrap_or(main)
    } else {
        main
    };
    let swapped = || -> io::Result<bool> {
        fs::create_dir_all(place.parent().unwrap_or(place))?;
        let place = real(place)?;
        // Beside the hosts' folder, not in it: a half-written skill must not be listed.
        let staging = place.ancestors().nth(2).unwrap_or(&place).join(STAGING);
        if staging.exists() {
            // A run was killed, perhaps with the old version in there.
            move_away(&staging, &backup.with_extension("interrupted"))?;
        }
        fs::create_dir(&staging)?;
        let staged = staging.join(place.file_name().unwrap_or_default());
        let had_old = place.exists();
        let placed = match package {
            None => fs::rename(&place, &staged),
            Some(package) => package
                .write(if is_folder { &staged } else { &staging })
                .and_then(|()| {
                    if had_old {
                        exchange(&staged, &place)
                    } else {
                        fs::rename(&staged, &place)
                    }
                }),
        };
        if placed.is_ok() && had_old {
            move_away(&staging, backup)?;
        } else if place.exists() || !had_old {
            fs::remove_dir_all(&staging)?;
        }
        placed.map(|()| had_old)
    };
    swapped().with_context(|| format!("{}: not written", place.display()))
}

fn real(place: &Path) -> io::Result<PathBuf> {
    place.canonicalize().or_else(|_| {
        Ok(place
            .parent()
            .unwrap_or(place)
            .canonicalize()?
            .join(place.file_name().unwrap_or_default()))
    })
}

fn exchange(staged: &Path, place: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, place, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // Without an atomic exchange, a kill between these two leaves the old version in the staging folder.
    let aside = staged.with_extension("old");
    fs::rename(place, &aside)?;
    fs::rename(staged, place).or_else(|error| fs::rename(&aside, place).and(Err(error)))?;
    fs::rename(aside, staged)
}

fn move_away(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to).or_else(|_| copy(from, to).and_then(|()| fs::remove_dir_all(from)))
}

/// For a backup on another file system.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    match fs::read_link(from) {
        Ok(target) => disk::link(&target, to),
        Err(_) if from.is_dir() => {
            fs::create_dir_all(to)?;
            fs::read_dir(from)?.try_for_each(|entry| {
                entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
            })
        }
        Err(_) if from.is_file() => fs::copy(from, to).map(drop),
        Err(_) => Ok(()),
    }
}
