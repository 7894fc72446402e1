//! Lists the files that ignore files and folder roles leave.

use std::fs::FileType;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, mem};

use rayon::prelude::*;

use super::folder_table::TABLE;
use super::folders::Folders;
use super::paths::{depth, file_name, is_within, parent};
use crate::support::disk;
use crate::support::finding::{Code, Finding};
use crate::support::ignore_rules::IgnoreRules;

/// No folder deeper than this is listed, which bounds the walk's stack.
const MAX_LEVELS: usize = 200;

#[derive(Default)]
pub struct Listing {
    /// Paths relative to the root, with each folder's files together.
    pub files: Vec<String>,
    /// The folders that were not entered because of their role.
    pub skipped_folders: Vec<String>,
    pub truncated: bool,
    pub findings: Vec<Finding>,
}

/// Lists the repository's files, at most `limit` of them.
pub fn list(folders: &Folders<'_>, limit: usize) -> Listing {
    let walk = Walk {
        folders,
        starts: &[String::new()],
        already_listed: 0,
        limit,
    };
    walk.list()
}

impl Listing {
    /// Enters the skipped folders that have turned out to be product, and returns the new files.
    pub fn enter_admitted(&mut self, folders: &Folders<'_>, limit: usize) -> &[String] {
        let known = self.files.len();
        let (admitted, skipped): (Vec<String>, _) = mem::take(&mut self.skipped_folders)
            .into_iter()
            .partition(|folder| folders.is_entered(folder));
        self.skipped_folders = skipped;
        if !admitted.is_empty() && !self.truncated {
            let walk = Walk {
                folders,
                starts: &admitted,
                already_listed: known,
                limit,
            };
            self.append(walk.list());
        }
        &self.files[known..]
    }

    fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.skipped_folders.extend(other.skipped_folders);
        self.findings.extend(other.findings);
        self.truncated |= other.truncated;
    }
}

/// What to list: the files at or below the folders in `starts`.
struct Walk<'a> {
    folders: &'a Folders<'a>,
    starts: &'a [String],
    /// The files of an earlier walk count towards the limit.
    already_listed: usize,
    limit: usize,
}

impl Walk<'_> {
    fn list(&self) -> Listing {
        let mut listing = self.run(MAX_LEVELS);
        if listing.truncated {
            listing = self.whole_levels();
        }
        listing.files = sorted_by_folder(listing.files);
        listing
    }

    /// Lists as many whole levels as fit within the limit. Which files a parallel walk reaches
    /// first differs between runs, and a profile must not.
    fn whole_levels(&self) -> Listing {
        let mut listing = Listing::default();
        for levels in 1..=MAX_LEVELS {
            let deeper = self.run(levels);
            if deeper.truncated {
                break;
            }
            listing = deeper;
        }
        let message = format!(
            "more than {} files, so the deepest folders were left out; raise `scan.max_files`",
            self.limit
        );
        listing
            .findings
            .push(Finding::new(Code::Truncated, ".", message));
        listing.truncated = true;
        listing
    }

    /// Walks in parallel, and stops once it is past the limit. The files are in no order.
    fn run(&self, levels: usize) -> Listing {
        let run = Run {
            walk: self,
            file_count: AtomicUsize::new(self.already_listed),
        };
        // Every walk begins at the root, so that the ignore files above `starts` count.
        let rules = IgnoreRules::new(self.folders.root.path, self.folders.is_personal);
        let mut listing = run.list_folder("", rules, levels);
        listing.truncated = run.file_count.into_inner() > self.limit;
        listing
    }
}

/// One pass over the folders.
struct Run<'a> {
    walk: &'a Walk<'a>,
    /// How many files all the threads have listed.
    file_count: AtomicUsize,
}

/// What a folder's entry is to the walk.
enum Found {
    File,
    Folder,
    SkippedFolder,
    Nothing,
}

impl Run<'_> {
    /// Lists `levels` levels, of which the entries of `folder` are the first.
    fn list_folder(&self, folder: &str, mut rules: IgnoreRules<'_>, levels: usize) -> Listing {
        let mut listing = Listing::default();
        if levels == 0 && depth(folder) + 1 == MAX_LEVELS {
            let message = format!("folders more than {MAX_LEVELS} levels deep were left out");
            listing
                .findings
                .push(Finding::new(Code::Truncated, ".", message));
        }
        if levels == 0 || self.file_count.load(Ordering::Relaxed) > self.walk.limit {
            return listing;
        }
        let root = self.walk.folders.root;
        let place = root.path.join(folder);
        let entries = match root.entries(folder) {
            Ok(entries) => entries,
            Err(error) => {
                let cause = io::Error::from(error.kind());
                listing.findings.push(Finding::unreadable(folder, &cause));
                return listing;
            }
        };
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if has(".git") {
            root.depend_on_git_folder(folder);
        }
        for file in rules.files_in(&place, has) {
            root.depend_on(&file);
        }
        rules.enter(&place, has, &mut listing.findings);
        for finding in &mut listing.findings {
            // An ignore file is not read through the root, and its failure may pass.
            root.distrust();
            if let Some(relative) = disk::relative(root.path, Path::new(&finding.path)) {
                finding.path = relative;
            }
        }

        let mut subfolders = Vec::new();
        for (name, kind) in &entries {
            let entry = place.join(name);
            if rules.ignores(&entry, kind.is_dir()) {
                continue;
            }
            let name = name.to_string_lossy();
            let path = match folder {
                "" => name.into_owned(),
                _ => format!("{folder}/{name}"),
            };
            match self.classify(&path, *kind) {
                Found::File => listing.files.push(path),
                Found::Folder => subfolders.push(path),
                Found::SkippedFolder => listing.skipped_folders.push(path),
                Found::Nothing => {}
            }
        }
        self.file_count
            .fetch_add(listing.files.len(), Ordering::Relaxed);
        let below: Vec<Listing> = subfolders
            .par_iter()
            .map(|path| self.list_folder(path, rules.clone(), levels - 1))
            .collect();
        for other in below {
            listing.append(other);
        }
        listing
    }

    fn classify(&self, path: &str, kind: FileType) -> Found {
        let Walk {
            folders, starts, ..
        } = self.walk;
        if !starts.iter().any(|start| is_within(path, start)) {
            let leads_to_start = kind.is_dir() && starts.iter().any(|start| is_within(start, path));
            return if leads_to_start {
                Found::Folder
            } else {
                Found::Nothing
            };
        }
        if TABLE.is_unreported(file_name(path)) {
            return Found::Nothing;
        }
        if kind.is_dir() {
            return if folders.is_entered(path) {
                Found::Folder
            } else {
                Found::SkippedFolder
            };
        }
        // A link counts only if it leads to a file in the repository.
        if !kind.is_symlink() || folders.root.has_file(path) {
            Found::File
        } else {
            Found::Nothing
        }
    }
}

/// Sorts by folder and then by name. Each path is split only once, before the sort.
fn sorted_by_folder(files: Vec<String>) -> Vec<String> {
    let mut keyed: Vec<(usize, String)> = files
        .into_iter()
        .map(|file| (parent(&file).len(), file))
        .collect();
    keyed.par_sort_unstable_by(|(a_split, a), (b_split, b)| {
        a.split_at(*a_split).cmp(&b.split_at(*b_split))
    });
    keyed.into_iter().map(|(_, file)| file).collect()
}
