//! Finds the helpers' files below one root, through links and category folders.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::roots::{Holds, Root};
use crate::support::cache::Stamped;
use crate::support::disk::{self, Identity, Stamp};
use crate::support::finding::{Code, Finding};

/// Bounds on the folders that only group helpers, so that a link to `/` ends. Skills' own folders are not counted.
const MAX_DEPTH: usize = 6;
const MAX_GROUPS: usize = 5000;

pub struct File {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub identity: Identity,
}

impl Stamped for File {
    fn path(&self) -> &Path {
        &self.path
    }

    fn stamp(&self) -> Stamp {
        self.stamp
    }
}

enum Seen {
    Helper(File),
    Group(PathBuf, Identity),
    Fault(Finding),
    Other,
}

/// In the order of their paths.
pub fn files(root: &Root, findings: &mut Vec<Finding>) -> Vec<File> {
    let (mut files, mut groups) = (Vec::new(), FxHashSet::default());
    let mut level = vec![root.path.clone()];
    let opened = disk::OpenFolder::new(&root.path);
    for depth in 0.. {
        let mut next = Vec::new();
        for seen in level
            .into_par_iter()
            .map(|path| look(path, &root.holds, &opened))
            .collect::<Vec<_>>()
        {
            match seen {
                Seen::Helper(file) => files.push(file),
                Seen::Fault(finding) => findings.push(finding),
                Seen::Group(path, identity) if !groups.contains(&identity) => {
                    if depth >= MAX_DEPTH || groups.len() >= MAX_GROUPS {
                        let message = format!(
                            "not searched past {MAX_DEPTH} levels and {MAX_GROUPS} folders; name deeper folders in `skills_dirs`"
                        );
                        findings.push(Finding::new(Code::Truncated, &root.path, message));
                        break;
                    }
                    groups.insert(identity);
                    match children(&path) {
                        Ok(children) => {
                            match children
                                .iter()
                                .find(|child| root.holds == Holds::Skills && is_skill_file(child))
                            {
                                Some(skill) => next.push(skill.clone()),
                                None => next.extend(children),
                            }
                        }
                        Err(error) => findings.push(Finding::unreadable(&path, &error)),
                    }
                }
                Seen::Group(..) | Seen::Other => {}
            }
        }
        if next.is_empty() {
            break;
        }
        level = next;
    }
    files.par_sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    files
}

fn look(path: PathBuf, holds: &Holds, root: &disk::OpenFolder<'_>) -> Seen {
    let helper = |path: PathBuf, metadata: &Metadata| {
        Seen::Helper(File {
            stamp: Stamp::of(metadata),
            identity: Identity::of(&path, metadata),
            path,
        })
    };
    // Nearly every entry is a skill's folder, and one look at its known file costs a third of listing it.
    if *holds == Holds::Skills {
        let file = joined(&path, "SKILL.md".as_ref());
        if let Some((stamp, identity)) = root.look(&file) {
            return Seen::Helper(File {
                path: file,
                stamp,
                identity,
            });
        }
    }
    match fs::metadata(&path) {
        Ok(metadata) if metadata.is_dir() => {
            let identity = Identity::of(&path, &metadata);
            Seen::Group(path, identity)
        }
        Ok(metadata) if is_wanted(&path, holds) => helper(path, &metadata),
        Ok(_)
            if *holds == Holds::Skills
                && is_wanted(&path, &Holds::Commands)
                && super::card::declares_itself(&path) =>
        {
            let message = "no host loads a skill from a loose file; move it to a folder of its own, as SKILL.md";
            Seen::Fault(Finding::new(Code::NotAHelper, path, message))
        }
        Ok(_) => Seen::Other,
        Err(_) if path.is_symlink() => Seen::Fault(Finding::new(
            Code::DanglingLink,
            path,
            "this link leads nowhere; mend it or remove it",
        )),
        Err(error) if disk::is_absent(&error) => Seen::Other,
        Err(error) => Seen::Fault(Finding::unreadable(path, &error)),
    }
}

fn is_skill_file(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case("skill.md"))
}

fn is_wanted(path: &Path, holds: &Holds) -> bool {
    let has = |extension: &str| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    };
    let is_readme = path
        .file_stem()
        .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    match holds {
        Holds::Skills => is_skill_file(path),
        Holds::Commands => has("md") && !is_readme,
        Holds::Agents => (has("md") || has("toml")) && !is_readme,
        Holds::Servers(_) => false,
    }
}

fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut names: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    // `._x` is the resource fork that macOS leaves on other file systems.
    names.retain(|name| {
        name != ".git" && name != "node_modules" && !name.as_encoded_bytes().starts_with(b"._")
    });
    names.par_sort_unstable();
    Ok(names
        .into_iter()
        .map(|name| joined(folder, &name))
        .collect())
}

/// As `join`, with one allocation.
fn joined(folder: &Path, name: &std::ffi::OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + name.len() + 1);
    path.extend([folder.as_os_str(), name]);
    path
}
