//! Finds the helpers' files below one root, through links and category folders.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::file::declares_itself;
use super::manual::{self, MarkFile};
use super::root::{Holds, Root};
use crate::helper::MAIN_FILE;
use crate::support::cache::Stamped;
use crate::support::disk::{self, Identity, OpenFolder, Stamp, join};
use crate::support::finding::{Code, Finding};

/// These two bound the folders that only group helpers, so that the search of a link to `/` ends.
/// Skills' own folders are not counted.
const MAX_DEPTH: usize = 6;
const MAX_FOLDERS: usize = 5000;

/// The folders into which package managers install.
const DEPENDENCY_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "vendor"];

/// The main file of a helper.
pub struct File {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub identity: Identity,
    /// Empty for any helper but a skill.
    pub mark_files: Vec<MarkFile>,
}

impl Stamped for File {
    fn path(&self) -> &Path {
        &self.path
    }

    fn stamp(&self) -> Stamp {
        self.stamp
    }
}

/// What a path below a root turned out to be.
enum Entry {
    Helper(File),
    /// A folder that may group helpers.
    Folder(PathBuf, Identity),
    Fault(Finding),
    Other,
}

/// The helpers' files, in the order of their paths. The search goes level by level, and looks at
/// the entries of a level in parallel.
pub fn files(root: &Root, findings: &mut Vec<Finding>) -> Vec<File> {
    let open_root = OpenFolder::new(&root.path);
    let mut files = Vec::new();
    let mut visited = FxHashSet::default();
    let mut level = vec![root.path.clone()];
    let mut depth = 0;
    while !level.is_empty() {
        let entries: Vec<Entry> = std::mem::take(&mut level)
            .into_par_iter()
            .map(|path| classify(path, &root.holds, &open_root))
            .collect();
        for entry in entries {
            match entry {
                Entry::Helper(file) if has_bad_name(&file.path, root) => {
                    findings.push(bad_name(&file.path));
                }
                Entry::Helper(file) => files.push(file),
                Entry::Fault(finding) => findings.push(finding),
                Entry::Folder(path, identity) if !visited.contains(&identity) => {
                    if depth >= MAX_DEPTH || visited.len() >= MAX_FOLDERS {
                        findings.push(truncated(root));
                        break;
                    }
                    visited.insert(identity);
                    match candidates_in(&path, &root.holds) {
                        Ok(candidates) => level.extend(candidates),
                        Err(error) => findings.push(Finding::unreadable(&path, &error)),
                    }
                }
                Entry::Folder(..) | Entry::Other => {}
            }
        }
        depth += 1;
    }
    files.par_sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    files
}

/// Hosts' settings and kitroute's records are text, so they cannot name such a file. A home folder
/// or a repository with such a name is not the helper's fault.
fn has_bad_name(path: &Path, root: &Root) -> bool {
    path.to_str().is_none() && (root.plugin.is_some() || root.path.to_str().is_some())
}

fn bad_name(path: &Path) -> Finding {
    let message = "left out: a name in its path is not UTF-8; rename that folder or file";
    Finding::new(Code::Unreadable, path, message)
}

fn truncated(root: &Root) -> Finding {
    let message = format!(
        "not searched past {MAX_DEPTH} levels and {MAX_FOLDERS} folders; \
         name deeper folders in `skills_dirs`"
    );
    Finding::new(Code::Truncated, &root.path, message)
}

fn classify(path: PathBuf, holds: &Holds, root: &OpenFolder<'_>) -> Entry {
    // Nearly every entry is a skill's folder, and one look at its known file costs a third of what
    // listing the folder does.
    if *holds == Holds::Skills {
        let main_file = join(&path, MAIN_FILE.as_ref());
        if let Some((stamp, identity)) = root.stat(&main_file) {
            return Entry::Helper(File {
                path: main_file,
                stamp,
                identity,
                mark_files: manual::mark_files(&path, root),
            });
        }
    }
    let metadata = match fs::metadata(&path) {
        Ok(metadata) => metadata,
        Err(_) if path.is_symlink() => return Entry::Fault(dangling(&path)),
        Err(error) if disk::is_absent(&error) => return Entry::Other,
        Err(error) => return Entry::Fault(Finding::unreadable(path, &error)),
    };
    if metadata.is_dir() {
        let identity = Identity::of(&path, &metadata);
        return Entry::Folder(path, identity);
    }
    if is_helper_file(&path, holds) {
        let mark_files = match path.parent() {
            Some(folder) if *holds == Holds::Skills => manual::mark_files(folder, root),
            _ => Vec::new(),
        };
        return Entry::Helper(File {
            mark_files,
            stamp: Stamp::of(&metadata),
            identity: Identity::of(&path, &metadata),
            path,
        });
    }
    if *holds == Holds::Skills && is_document(&path, "md") && declares_itself(&path) {
        let message = "no host loads a skill from a loose file; \
                       move it to a folder of its own, as SKILL.md";
        return Entry::Fault(Finding::new(Code::NotAHelper, path, message));
    }
    Entry::Other
}

/// Says why a link leads nowhere, and what to do about it.
pub fn dangling(link: &Path) -> Finding {
    // Only the link's own text counts, since the whole repository may lie in such a folder.
    let target = link.read_link().unwrap_or_default();
    let store = target.iter().find_map(|part| {
        let mut stores = DEPENDENCY_FOLDERS.into_iter();
        stores.find(|store| part == *store)
    });
    let message = match store {
        Some(store) => format!(
            "this link leads into {store}, and dangles until the project's dependencies are \
             installed; if they are, the skill has moved or gone, so remove the link"
        ),
        None => "this link leads nowhere; mend it or remove it".to_owned(),
    };
    Finding::new(Code::DanglingLink, link, message)
}

/// Whether a file has the name of a helper of the type that its root holds.
fn is_helper_file(path: &Path, holds: &Holds) -> bool {
    match holds {
        Holds::Skills => is_skill_file(path),
        Holds::Commands => is_document(path, "md"),
        Holds::Agents => is_document(path, "md") || is_document(path, "toml"),
        Holds::Servers(_) | Holds::DeclaredServers | Holds::Plugin => false,
    }
}

fn is_skill_file(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE))
}

/// Whether a file has this extension and is no README.
fn is_document(path: &Path, extension: &str) -> bool {
    let is_readme = path
        .file_stem()
        .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    !is_readme
        && path
            .extension()
            .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// The entries of `folder` to look at next, in order. A folder with a `skill.md` in any case is one
/// skill, and its other files are only its bundle.
fn candidates_in(folder: &Path, holds: &Holds) -> io::Result<Vec<PathBuf>> {
    // An entry that fails to be listed has no name to report.
    let entries = fs::read_dir(folder)?.flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    // `._x` is the resource fork that macOS leaves on other file systems.
    names.retain(|name| {
        name != ".git" && name != "node_modules" && !name.as_encoded_bytes().starts_with(b"._")
    });
    names.par_sort_unstable();
    if *holds == Holds::Skills
        && let Some(name) = names
            .iter()
            .find(|name| name.eq_ignore_ascii_case(MAIN_FILE))
    {
        return Ok(vec![join(folder, name)]);
    }
    Ok(names.iter().map(|name| join(folder, name)).collect())
}
