//! Lists a dependency's skills, and puts them through the gate.
//!
//! Nobody saw these skills arrive, and an upgrade changes them unasked. So every file is stamped on
//! every run, and the gate runs again when a stamp differs.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::catalog::inventory::discover::File;
use crate::catalog::inventory::manual;
use crate::helper::MAIN_FILE;
use crate::source::package::Package;
use crate::source::vet::{self, Level};
use crate::support::cache::Cache;
use crate::support::disk::{self, Identity, OpenFolder, Stamp};
use crate::support::finding::{Code, Finding};

/// Bounds the work that one package can cause on every run.
const MAX_ENTRIES: usize = 10_000;

/// What lies in one dependency's folder of skills.
pub struct Contents<'a> {
    root: &'a Path,
    /// The main files, in the order of their paths. A skill's folder may hold further skills.
    pub skills: Vec<File>,
    /// Of every file, folder and link.
    stamps: Vec<(PathBuf, Stamp)>,
}

/// Why the gate holds a skill back, by its main file.
pub type Objections = BTreeMap<PathBuf, String>;

impl<'a> Contents<'a> {
    /// A folder that cannot be listed in full has no skills, since a change to one could be missed.
    pub fn list(root: &'a Path, findings: &mut Vec<Finding>) -> Self {
        let mut contents = Self {
            root,
            skills: Vec::new(),
            stamps: Vec::new(),
        };
        if let Err(error) = contents.walk() {
            let message = format!("this dependency's skills are left out: {error}");
            findings.push(Finding::new(Code::Unreadable, root, message));
            contents.skills.clear();
        }
        contents
    }

    fn walk(&mut self) -> io::Result<()> {
        let open_root = OpenFolder::new(self.root);
        for entry in disk::walk(self.root).sort_by_file_name(Ord::cmp).build() {
            if self.stamps.len() >= MAX_ENTRIES {
                return Err(io::Error::other(format!(
                    "it has more than {MAX_ENTRIES} files"
                )));
            }
            let entry = entry.map_err(io::Error::other)?;
            let metadata = entry.metadata().map_err(io::Error::other)?;
            let stamp = Stamp::of(&metadata);
            // A skill's path must be text, for a link to it to be recorded.
            if entry.file_name() == MAIN_FILE
                && entry.path().to_str().is_some()
                && let Ok(target) = entry.path().metadata()
                && target.is_file()
                && let Some(folder) = entry.path().parent()
            {
                self.skills.push(File {
                    path: entry.path().to_owned(),
                    stamp: Stamp::of(&target),
                    identity: Identity::of(entry.path(), &target),
                    mark_files: manual::mark_files(folder, &open_root),
                });
            }
            self.stamps.push((entry.into_path(), stamp));
        }
        Ok(())
    }

    pub fn objections(&self, cache: &Cache) -> Objections {
        let name = format!("gate-{:016x}", FxBuildHasher.hash_one(self.root));
        let state = FxBuildHasher.hash_one(&self.stamps);
        if let Some((cached_state, objections)) = cache.load::<(u64, Objections)>(&name)
            && cached_state == state
        {
            return objections;
        }

        let read_at = SystemTime::now();
        let vetted: Vec<_> = self.skills.par_iter().map(objection).collect();
        let mut is_lasting = self
            .stamps
            .iter()
            .all(|(_, stamp)| stamp.is_settled(read_at));
        let mut objections = Objections::new();
        for (skill, outcome) in self.skills.iter().zip(vetted) {
            let objection = outcome.unwrap_or_else(|error| {
                is_lasting = false;
                Some(format!("The gate could not read it: {error:#}"))
            });
            if let Some(objection) = objection {
                objections.insert(skill.path.clone(), objection);
            }
        }
        if is_lasting {
            cache.store(&name, &(state, &objections));
        }
        objections
    }
}

/// The gravest concern, if the gate would block the skill or ask about it.
fn objection(skill: &File) -> anyhow::Result<Option<String>> {
    let concerns = vet::inspect(&Package::read(&skill.path)?);
    Ok(concerns.first().and_then(|gravest| match gravest.level {
        Level::Block => Some(format!("The gate blocks it: {gravest}")),
        Level::Ask => Some(format!("The gate asks about it: {gravest}")),
        Level::Note => None,
    }))
}
