//! Changes several files as one: all of the changes are made, or none.
//!
//! Everything new is first written to a staging folder near its place, which is where a full disk
//! shows. Only renames follow, each after a check that its target is as it was. A journal lets the
//! next run settle what a kill has interrupted.

mod journal;
mod swap;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use self::journal::Journal;
pub use self::journal::Settled;
use self::swap::Swap;
use super::disk::{self, Access, CheckedPath, Fingerprint};
use super::stored;

/// Within the user's data folder. One lock serves all repositories, since some changes are to the
/// user's own files.
const LOCK_FILE: &str = "repositories/lock";

/// Makes what is to stand at a target, at the path that it is given.
type Make = Box<dyn Fn(&CheckedPath) -> io::Result<()>>;

/// Holds the lock on changes from `begin` until it is committed or dropped. Nothing is written
/// before `commit`.
pub struct Transaction {
    data_folder: PathBuf,
    changes: Vec<Change>,
    /// The folders to remove afterwards, if they are empty then.
    emptied: Vec<PathBuf>,
    _lock: File,
}

struct Change {
    target: CheckedPath,
    /// What the target held when the change was asked for.
    before: Option<Fingerprint>,
    /// None to remove the target.
    make: Option<Make>,
    staging: PathBuf,
}

/// Settles a transaction that was interrupted, if there is one. One that is still running is left
/// to its process.
pub fn recover(data_folder: &Path) -> Result<Option<Settled>> {
    if !Journal::is_left_in(data_folder) {
        return Ok(None);
    }
    match disk::trusted(data_folder.join(LOCK_FILE)).try_lock()? {
        Some(_lock) => Journal::settle_left(data_folder),
        None => Ok(None),
    }
}

impl Transaction {
    /// Waits for any other transaction. Read what is to be changed only after this.
    pub fn begin(data_folder: &Path) -> Result<Self> {
        let lock_file = disk::trusted(data_folder.join(LOCK_FILE));
        let lock = lock_file.lock().with_context(|| {
            format!(
                "{}: cannot be written, and without a record nothing could be undone",
                lock_file.display()
            )
        })?;
        // The process that this one waited for may have been killed.
        Journal::settle_left(data_folder)?;
        Ok(Self {
            data_folder: data_folder.to_owned(),
            changes: Vec::new(),
            emptied: Vec::new(),
            _lock: lock,
        })
    }

    /// A file that exists keeps its mode, and a link to it stays a link.
    pub fn write(
        &mut self,
        file: &CheckedPath,
        contents: impl Into<Vec<u8>>,
        access: Access,
    ) -> Result<()> {
        let target = file.destination();
        let replaced = target.to_path_buf();
        let contents = contents.into();
        let make = move |new: &CheckedPath| new.create(&contents, access, Some(&replaced));
        self.add(target, Some(Box::new(make)), false)
    }

    /// Writes one of kitroute's own JSON files.
    pub fn store(&mut self, file: &CheckedPath, value: &impl Serialize) -> Result<()> {
        self.write(file, stored::to_json(value)?, Access::Private)
    }

    /// Replaces a person's text file with what `change` makes of it, or of `blank` if it is missing.
    pub fn amend(
        &mut self,
        file: &CheckedPath,
        blank: &str,
        change: impl FnOnce(&str) -> String,
    ) -> Result<()> {
        let before = file
            .read_to_amend(blank)
            .with_context(|| not_written(file))?;
        self.write(file, change(&before), Access::Shared)?;
        // `write` has noted what the file holds, and the commit guards it from there on.
        if file.read_to_amend(blank)? != before {
            return Err(disk::changed_meanwhile()).with_context(|| not_written(file));
        }
        Ok(())
    }

    /// Puts the folder that `make` makes in the place of whatever is at `folder`.
    pub fn write_folder(
        &mut self,
        folder: &CheckedPath,
        make: impl Fn(&CheckedPath) -> io::Result<()> + 'static,
    ) -> Result<()> {
        self.add(folder.destination(), Some(Box::new(make)), true)
    }

    /// Makes `path` a link to the folder `target`.
    pub fn link(&mut self, path: &CheckedPath, target: &Path) -> Result<()> {
        let target = target.to_owned();
        let make = move |new: &CheckedPath| new.create_link(&target);
        self.add(path.place(), Some(Box::new(make)), true)
    }

    /// Copies the file or folder that is at `from` now.
    pub fn copy(&mut self, from: &CheckedPath, to: &CheckedPath) -> Result<()> {
        let from = from.destination();
        let make = move |new: &CheckedPath| from.copy_to(new);
        self.add(to.place(), Some(Box::new(make)), false)
    }

    /// Removes a file, a link or a whole folder. It need not exist.
    pub fn remove(&mut self, path: &CheckedPath) -> Result<()> {
        self.add(path.place(), None, path.is_dir())
    }

    pub fn remove_if_emptied(&mut self, folder: &Path) {
        self.emptied.push(folder.to_owned());
    }

    fn add(&mut self, target: CheckedPath, make: Option<Make>, is_folder: bool) -> Result<()> {
        let before = target.fingerprint().with_context(|| not_written(&target))?;
        // A folder is staged a level higher, or a host would list a half-written skill.
        let levels = if is_folder { 2 } else { 1 };
        let near = target
            .ancestors()
            .take(levels + 1)
            .last()
            .unwrap_or(&target);
        let staging = near.join(format!(".kitroute-staging-{}", std::process::id()));
        self.changes.push(Change {
            target,
            before,
            make,
            staging,
        });
        Ok(())
    }

    /// Makes all the changes. The error says what is in place after a failure.
    pub fn commit(self) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let mut journal = self.new_journal();
        let Err(error) = self.stage(&mut journal).and_then(|()| journal.swap_all()) else {
            return journal
                .close(Settled::Finished)
                .context("the change was made");
        };
        Err(match journal.settle() {
            Ok(Settled::TakenBack) => error.context("nothing was changed"),
            Ok(Settled::Finished) => error.context("the rest of the change was made"),
            Err(_) => error.context("the next run will take back what was changed"),
        })
    }

    fn new_journal(&self) -> Journal {
        let mut journal = Journal::new(&self.data_folder);
        for change in &self.changes {
            journal.will_stage_in(&change.staging, &change.target);
        }
        journal.emptied.extend(self.emptied.iter().cloned());
        journal
    }

    /// Writes everything new, and puts the swaps on record once all of it is there.
    fn stage(&self, journal: &mut Journal) -> Result<()> {
        journal.save()?;
        let mut swaps = Vec::new();
        for (number, change) in self.changes.iter().enumerate() {
            let swap = change
                .stage(number)
                .with_context(|| not_written(&change.target))?;
            if swap.before != swap.after {
                swaps.push(swap);
            }
        }
        journal.swaps = swaps;
        journal.save()
    }
}

impl Change {
    fn stage(&self, number: usize) -> io::Result<Swap> {
        let mut swap = Swap {
            target: self.target.to_path_buf(),
            staged: self.staging.join(number.to_string()),
            before: self.before.clone(),
            after: None,
        };
        if self.make.is_some() || self.before.is_some() {
            disk::trusted(&self.staging).create_folder()?;
        }
        if let Some(make) = &self.make {
            if let Some(folder) = self.target.parent() {
                disk::trusted(folder).create_folder()?;
            }
            let staged = disk::trusted(&swap.staged);
            make(&staged)?;
            swap.after = staged.fingerprint()?;
        }
        Ok(swap)
    }
}

fn not_written(path: &Path) -> String {
    format!("{}: not written", path.display())
}
