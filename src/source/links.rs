//! Works out which files make up a package. A link stands for a copy of its target, so that no link
//! is ever installed.

use std::collections::BTreeMap;

use super::concern::Concern;
use super::listing::{FileKind, ListedFile, Listing};
use super::package::MAX_FILES;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// The files of a source, with what its links point to.
pub struct Tree<'s> {
    pub listing: &'s Listing,
    /// By each link's path. A target is relative to the link's folder.
    pub targets: &'s BTreeMap<String, String>,
    /// Whether a link may lead out of its package. In a commit or an archive it then still leads to
    /// something published, but in a folder it would lead to one of the user's own files.
    pub is_published: bool,
}

/// What goes into one package.
#[derive(Default)]
pub struct Members<'s> {
    /// Regular files and submodules, under the names that they have in the package.
    pub files: Vec<(String, &'s ListedFile)>,
    pub faults: Vec<Concern>,
    /// How many entries were looked at, links too. The walk ends once this is over the limit.
    visited: usize,
}

impl<'s> Members<'s> {
    pub fn regular_files(&self) -> impl Iterator<Item = &(String, &'s ListedFile)> {
        let files = self.files.iter();
        files.filter(|(_, file)| file.kind == FileKind::Regular)
    }

    pub fn are_too_many(&self) -> bool {
        self.visited > MAX_FILES
    }
}

/// Why a link cannot be copied.
enum Broken {
    LeadsOut,
    LeadsNowhere,
    IntoSubmodule,
}

impl Broken {
    fn concern(&self, name: &str) -> Concern {
        let (rule, message) = match self {
            Self::LeadsOut => ("leaves-folder", "is a link that leads out of the folder"),
            Self::LeadsNowhere => ("unreadable", "is a link to nothing that can be copied"),
            Self::IntoSubmodule => ("unreadable", "is a link into a submodule"),
        };
        Concern::block(rule, name, message)
    }
}

impl<'s> Tree<'s> {
    /// The members of the package at `path`, named by their paths without `prefix`.
    pub fn members(&self, path: &str, prefix: &str) -> Members<'s> {
        let boundary = if self.is_published { "" } else { path };
        let mut members = Members::default();
        for file in self.listing.at(path) {
            let name = file.path.get(prefix.len()..).unwrap_or("").to_owned();
            self.add(name, file, boundary, &mut Vec::new(), &mut members);
        }
        members
    }

    /// `passed` holds the links through which `file` was reached.
    fn add(
        &self,
        name: String,
        file: &'s ListedFile,
        boundary: &str,
        passed: &mut Vec<&'s str>,
        members: &mut Members<'s>,
    ) {
        members.visited += 1;
        if members.are_too_many() {
            return;
        }
        if file.kind != FileKind::Link {
            members.files.push((name, file));
            return;
        }
        let target = match self.target_of(file, boundary, passed) {
            Ok(target) => target,
            Err(broken) => {
                members.faults.push(broken.concern(&name));
                return;
            }
        };
        passed.push(&file.path);
        for original in self.listing.at(&target) {
            let name = format!("{name}{}", &original.path[target.len()..]);
            self.add(name, original, boundary, passed, members);
        }
        passed.pop();
    }

    fn target_of(
        &self,
        link: &ListedFile,
        boundary: &str,
        passed: &[&str],
    ) -> Result<String, Broken> {
        let target = self.resolve(&link.path)?;
        if !is_within(&target, boundary) {
            return Err(Broken::LeadsOut);
        }
        // A copy of a folder that holds the link would never end.
        let is_circle = is_within(&link.path, &target)
            || passed.len() >= MAX_LINKS
            || passed.contains(&link.path.as_str());
        if is_circle || self.listing.at(&target).is_empty() {
            return Err(Broken::LeadsNowhere);
        }
        Ok(target)
    }

    /// Where `path` leads, with every link on the way followed. None if it leads out of the source.
    pub fn real_path(&self, path: &str) -> Option<String> {
        self.resolve(path).ok()
    }

    fn resolve(&self, path: &str) -> Result<String, Broken> {
        let mut reached: Vec<&str> = Vec::new();
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            match part {
                "" | "." => continue,
                ".." => {
                    reached.pop().ok_or(Broken::LeadsOut)?;
                    continue;
                }
                name => reached.push(name),
            }
            let here = reached.join("/");
            match self.listing.file(&here).map(|file| file.kind) {
                Some(FileKind::Link) => {
                    let target = self.targets.get(&here).ok_or(Broken::LeadsNowhere)?;
                    links += 1;
                    if target.starts_with(['/', '\\']) {
                        return Err(Broken::LeadsOut);
                    } else if links > MAX_LINKS {
                        return Err(Broken::LeadsNowhere);
                    }
                    reached.pop();
                    ahead.extend(target.rsplit(['/', '\\']));
                }
                Some(FileKind::Submodule) if ahead.iter().any(|part| !part.is_empty()) => {
                    return Err(Broken::IntoSubmodule);
                }
                _ => {}
            }
        }
        Ok(reached.join("/"))
    }
}

/// Whether `path` is `folder` or lies below it. The empty path is the root.
fn is_within(path: &str, folder: &str) -> bool {
    let below = path.strip_prefix(folder);
    folder.is_empty() || below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
}
