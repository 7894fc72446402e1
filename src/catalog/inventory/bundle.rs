//! The files that come with a skill.
//!
//! A caller's name for a file is only ever compared with this list, never joined to a path, so no
//! spelling of it can lead out of the skill's folder.

use std::collections::BTreeMap;
use std::path::Path;

use super::item::Installation;
use super::root::Holds;
use crate::helper::MAIN_FILE;
use crate::support::disk::{self, ReadablePath};

/// A skill at the top of a large folder must not make the whole of it be walked.
const MAX_FILES: usize = 2000;

pub struct Bundle {
    /// The paths, by their names within the skill. Hidden files are left out, since that is where
    /// credentials are kept.
    pub files: BTreeMap<String, ReadablePath>,
    /// There were more files than are listed.
    pub is_partial: bool,
}

impl Bundle {
    /// A command or a subagent is one file, and that is all of its bundle.
    pub fn of(installation: &Installation) -> Self {
        let mut bundle = Self {
            files: BTreeMap::from([(MAIN_FILE.to_owned(), installation.main_file())]),
            is_partial: false,
        };
        // A folder that has gone is noticed when the main file is read.
        if installation.root.holds == Holds::Skills
            && let Some(folder) = installation.path.parent()
            && let Ok(folder) = disk::canonical(folder)
        {
            bundle.add_files_in(&folder);
        }
        bundle
    }

    /// `folder` is canonical.
    fn add_files_in(&mut self, folder: &Path) {
        let mut walk = disk::walk(folder);
        walk.hidden(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| {
                entry.file_name() != "node_modules" && entry.file_name() != "__pycache__"
            });
        // What cannot be listed could not be served either, so it is passed over.
        for entry in walk.build().flatten() {
            if !entry.path().is_file() {
                continue;
            }
            if self.files.len() >= MAX_FILES {
                self.is_partial = true;
                return;
            }
            if is_visible_within(folder, entry.path())
                && let Some(name) = disk::relative(folder, entry.path())
                && !name.eq_ignore_ascii_case(MAIN_FILE)
            {
                self.files.insert(name, disk::followed(entry.into_path()));
            }
        }
    }
}

/// Whether `path`, with every link resolved, lies in `folder` and has no hidden part there.
fn is_visible_within(folder: &Path, path: &Path) -> bool {
    let Ok(real) = disk::canonical(path) else {
        return false;
    };
    disk::relative(folder, &real)
        .is_some_and(|name| !name.split('/').any(|part| part.starts_with('.')))
}
