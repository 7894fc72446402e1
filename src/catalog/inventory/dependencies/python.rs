//! Looks a package up in a Python environment, where its folder need not have its name.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::names::is_plain_name;
use crate::support::disk;

/// Within the folder that a package is imported by.
const SKILLS_FOLDER: &str = ".agents/skills";

/// Ends the name of the folder that records an installed package: `name-1.0.dist-info`.
const RECORD_SUFFIX: &str = ".dist-info";

pub struct SitePackages {
    path: PathBuf,
    /// The name of each package's record folder, by the package's name as a module.
    records: FxHashMap<String, String>,
}

impl SitePackages {
    /// None if there is no environment at that path.
    pub fn of(environment: &Path) -> Option<Self> {
        // Unix has a folder for the Python version, and Windows does not.
        let lib = environment.join("lib");
        let mut candidates: Vec<PathBuf> = names_in(&lib).map(|name| lib.join(name)).collect();
        candidates.sort();
        candidates.push(environment.join("Lib"));
        let path = candidates
            .into_iter()
            .map(|folder| folder.join("site-packages"))
            .find(|folder| folder.is_dir())?;

        let mut records = FxHashMap::default();
        for folder in names_in(&path) {
            if let Some((name, _)) = name_and_version(&folder) {
                records.insert(module_name(name), folder);
            }
        }
        Some(Self { path, records })
    }

    /// Where the package would have its skills. None if it is not installed.
    pub fn skill_folders(&self, name: &str) -> Option<Vec<PathBuf>> {
        let module = module_name(name);
        let folder = self.path.join(&module);
        if folder.is_dir() {
            return Some(vec![folder.join(SKILLS_FOLDER)]);
        }
        Some(self.recorded_skill_folders(self.records.get(&module)?))
    }

    /// For a package that is imported by another name, as `pyyaml` is, only its list of files tells
    /// which folders are its own.
    fn recorded_skill_folders(&self, record: &str) -> Vec<PathBuf> {
        // Some installers leave no such list.
        let files = disk::followed(self.path.join(record).join("RECORD")).read_text();
        let marker = format!("/{SKILLS_FOLDER}/");
        let mut folders = BTreeSet::new();
        for line in files.unwrap_or_default().lines() {
            if let Some((package, _)) = line.split_once(&marker)
                && package.split('/').all(is_plain_name)
            {
                folders.insert(self.path.join(package).join(SKILLS_FOLDER));
            }
        }
        folders.into_iter().collect()
    }

    pub fn version_of(&self, name: &str) -> Option<&str> {
        let (_, version) = name_and_version(self.records.get(&module_name(name))?)?;
        Some(version)
    }
}

/// Most of the folders that are tried do not exist, and so have no names.
fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn name_and_version(record: &str) -> Option<(&str, &str)> {
    record.strip_suffix(RECORD_SUFFIX)?.rsplit_once('-')
}

fn module_name(package: &str) -> String {
    package.to_lowercase().replace(['-', '.'], "_")
}
