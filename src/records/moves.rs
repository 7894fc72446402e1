//! Keeps a project's records with it when its folder is moved or renamed.
//!
//! Records are filed under the project's path. An index says which folder stood at each such path,
//! so that the folder is known again elsewhere. Nothing is written into the project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::changes::{FolderId, Record, RecordFile};
use super::installs::Installs;
use crate::support::transaction::Transaction;
use crate::support::{disk, stored};

/// Within the user's data folder.
const INDEX_FILE: &str = "projects.json";

/// By the name of each record's file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Index {
    projects: BTreeMap<String, Project>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Project {
    path: PathBuf,
    folder: Option<FolderId>,
    /// The folders that were compared with it after it had gone, and are not it. Comparing is slow,
    /// so it is done once.
    #[serde(default)]
    unlike: BTreeSet<PathBuf>,
}

/// Gives `repo` the records that it had at an earlier path, if it has none at this one.
pub fn follow(data_folder: &Path, repo: &Path) -> Result<()> {
    let own_file = RecordFile::new(data_folder, repo);
    let index_file = disk::trusted(data_folder.join(INDEX_FILE));
    // The index is made from the records, so a damaged one is simply made again.
    let stored_index: Index = stored::read(&index_file).ok().flatten().unwrap_or_default();
    let mut index = stored_index.refreshed(data_folder, repo);
    let earlier = if own_file.exists() {
        None
    } else {
        index.earlier_path(data_folder, repo)?
    };
    if index != stored_index {
        stored::check_file(&index_file)?;
        stored::write(&index_file, &index)?;
    }
    match earlier {
        Some(earlier) => move_records(data_folder, &earlier, repo),
        None => Ok(()),
    }
}

fn move_records(data_folder: &Path, earlier: &Path, repo: &Path) -> Result<()> {
    let own_file = RecordFile::new(data_folder, repo);
    let earlier_file = RecordFile::new(data_folder, earlier);
    let mut transaction = Transaction::begin(data_folder)?;
    // Another run may have done it while this one waited.
    if own_file.exists() || !earlier_file.exists() {
        return Ok(());
    }
    let mut installs = Installs::load(data_folder)?;
    if installs.move_project(earlier, repo) {
        installs.stage(data_folder, &mut transaction)?;
    }
    own_file.stage(&earlier_file.load()?.moved_to(repo), &mut transaction)?;
    earlier_file.remove(&mut transaction)?;
    transaction.commit()
}

impl Index {
    /// With an entry for each record that there is now. Only the new records are read.
    fn refreshed(&self, data_folder: &Path, repo: &Path) -> Self {
        let mut projects = BTreeMap::new();
        for file in RecordFile::all(data_folder) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let known = self.projects.get(name.as_ref()).cloned();
            if let Some(mut project) = known.or_else(|| Project::of_record(&file)) {
                // The project may have been cloned afresh at the same path.
                if project.path == repo {
                    project.folder = FolderId::of(repo);
                }
                projects.insert(name.into_owned(), project);
            }
        }
        Self { projects }
    }

    /// The path from which `repo` was moved, if it was.
    fn earlier_path(&mut self, data_folder: &Path, repo: &Path) -> Result<Option<PathBuf>> {
        let folder = FolderId::of(repo);
        let mut gone = Vec::new();
        for project in self.projects.values_mut() {
            if folder.is_some() && project.folder == folder {
                // A folder that is mounted at two paths has not left the first.
                let has_left = FolderId::of(&project.path) != folder;
                return Ok(has_left.then(|| project.path.clone()));
            }
            let is_gone = project.path.is_absolute() && !project.path.exists();
            if is_gone && !project.unlike.contains(repo) {
                gone.push(project);
            }
        }
        let paths = gone.iter().map(|project| project.path.as_path()).collect();
        let earlier = best_match(data_folder, paths, repo)?.map(Path::to_owned);
        if earlier.is_none() {
            for project in gone {
                project.unlike.insert(repo.to_owned());
            }
        }
        Ok(earlier)
    }
}

impl Project {
    /// None for a damaged record, which a command in its own project reports.
    fn of_record(file: &Path) -> Option<Self> {
        let record: Record = stored::read(&disk::trusted(file)).ok()??;
        let path = record.repository().to_owned();
        // A record of the first release does not say which folder it was for.
        let folder = record.folder().cloned().or_else(|| FolderId::of(&path));
        Some(Self {
            path,
            folder,
            unlike: BTreeSet::new(),
        })
    }
}

/// A move to another disk makes a new folder, which is known only by what kitroute wrote into it.
/// This looks among the projects that are `gone` for those whose files are all in `repo`, and gives
/// the one with the most. A tie gives none.
fn best_match<'a>(
    data_folder: &Path,
    gone: Vec<&'a Path>,
    repo: &Path,
) -> Result<Option<&'a Path>> {
    if gone.is_empty() {
        return Ok(None);
    }
    let installs = Installs::load(data_folder)?;
    let mut matches = Vec::new();
    for path in gone {
        // A damaged record of a project that is gone is of no concern to this one.
        let Ok(record) = RecordFile::new(data_folder, path).load() else {
            continue;
        };
        if let Some(entries) = record.moved_to(repo).entries_in_place()
            && let Some(helpers) = installs.found_at(path, repo)
            && entries + helpers > 0
        {
            let likeness = Likeness {
                files: entries + helpers,
                has_same_name: path.file_name() == repo.file_name(),
            };
            matches.push((likeness, path));
        }
    }
    matches.sort();
    match matches.as_slice() {
        [.., (second, _), (best, _)] if second == best => Ok(None),
        [.., (_, path)] => Ok(Some(*path)),
        [] => Ok(None),
    }
}

/// How like a project that is gone a folder is. The first field counts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    /// How many of the project's entries and installs the folder has.
    files: usize,
    has_same_name: bool,
}
