//! The files that come with a skill.
//!
//! A caller's name for a file is only ever compared with this list, never joined to a path, so no
//! spelling of it can lead out of the skill's folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ignore::WalkBuilder;

use super::Installation;
use super::roots::Holds;
use crate::helper::MAIN_FILE;
use crate::support::disk;

const MAX_FILES: usize = 2000;

pub struct Bundle {
    /// By their names within the skill. Hidden files are left out: that is where credentials are kept.
    pub files: BTreeMap<String, PathBuf>,
    /// There were more than are listed.
    pub is_partial: bool,
}

impl Bundle {
    pub fn of(installation: &Installation) -> Self {
        let mut bundle = Self {
            files: BTreeMap::from([(MAIN_FILE.to_owned(), installation.path.clone())]),
            is_partial: false,
        };
        let folder = installation
            .path
            .parent()
            .and_then(|folder| folder.canonicalize().ok());
        let Some(folder) = folder.filter(|_| installation.root.holds == Holds::Skills) else {
            return bundle;
        };
        let mut walk = WalkBuilder::new(&folder);
        walk.standard_filters(false)
            .hidden(true)
            .sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| {
            entry.file_name() != "node_modules" && entry.file_name() != "__pycache__"
        });
        for entry in walk
            .build()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            let real = entry
                .path()
                .canonicalize()
                .ok()
                .and_then(|real| disk::relative(&folder, &real));
            let is_inside =
                real.is_some_and(|real| !real.split('/').any(|part| part.starts_with('.')));
            let name = disk::relative(&folder, entry.path())
                .filter(|name| is_inside && !name.eq_ignore_ascii_case(MAIN_FILE));
            if bundle.files.len() >= MAX_FILES {
                bundle.is_partial = true;
                break;
            }
            bundle
                .files
                .extend(name.map(|name| (name, entry.into_path())));
        }
        bundle
    }
}
