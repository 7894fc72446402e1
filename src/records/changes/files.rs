//! Sorts entries by the file that they change. Two hosts' paths can be one file, through a link.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::entry::RecordedEdit;
use super::record::Record;
use crate::support::edit::Edit;

#[derive(Default)]
pub struct Files<'a> {
    pub by_real_path: BTreeMap<PathBuf, FileEntries<'a>>,
    /// Hundreds of entries have one path, which is resolved once.
    real_paths: BTreeMap<&'a Path, PathBuf>,
}

/// The entries of one file.
#[derive(Default)]
pub struct FileEntries<'a> {
    /// Those on record that the plan replaces.
    pub recorded: Vec<&'a RecordedEdit>,
    /// Those on record for another command or host.
    pub others: Vec<&'a RecordedEdit>,
    pub wanted: Vec<&'a RecordedEdit>,
}

impl<'a> Files<'a> {
    /// The entries of the file that `edit` changes.
    pub fn of(&mut self, edit: &'a Edit) -> &mut FileEntries<'a> {
        let known = self.real_paths.entry(&edit.path);
        let real_path = known.or_insert_with(|| edit.real_path());
        self.by_real_path.entry(real_path.clone()).or_default()
    }
}

impl FileEntries<'_> {
    /// The path by which the file is read, written and kept in the record: the one that has its
    /// history, else its real one if an entry has that, else the first.
    pub fn path<'p>(&'p self, real_path: &'p Path, record: &Record) -> &'p Path {
        let entries = self.recorded.iter().chain(&self.others).chain(&self.wanted);
        let paths: Vec<&Path> = entries.map(|entry| entry.edit.path.as_path()).collect();
        if let Some(path) = paths.iter().find(|path| record.files.contains_key(**path)) {
            return path;
        }
        if record.files.contains_key(real_path) || paths.contains(&real_path) {
            return real_path;
        }
        paths.first().copied().unwrap_or(real_path)
    }
}
