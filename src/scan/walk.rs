//! Lists the files that ignore files and folder roles leave.

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;

use super::folder_table::TABLE;
use super::folders::Folders;
use super::paths::{file_name, is_within, parent};
use crate::support::disk;
use crate::support::finding::{Code, Finding};

/// The most levels that are tried when a repository has too many files to list them all.
const MAX_LEVELS: usize = 1000;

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
                limit: limit.saturating_sub(known),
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

/// What to list: at most `limit` files, at or below the folders in `starts`.
struct Walk<'a> {
    folders: &'a Folders<'a>,
    starts: &'a [String],
    limit: usize,
}

impl Walk<'_> {
    fn list(&self) -> Listing {
        let mut listing = self.run(None);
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
        for depth in 1..=MAX_LEVELS {
            let deeper = self.run(Some(depth));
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
    fn run(&self, max_depth: Option<usize>) -> Listing {
        // Every walk begins at the root, so that the ignore files above `starts` count.
        let walker = WalkBuilder::new(self.folders.root)
            .hidden(false)
            .parents(false)
            .require_git(false)
            .git_global(self.folders.is_personal)
            .git_exclude(self.folders.is_personal)
            .max_depth(max_depth)
            .build_parallel();
        let file_count = &AtomicUsize::new(0);
        let (sender, thread_listings) = mpsc::channel();
        walker.run(|| {
            let mut visitor = Visitor {
                walk: self,
                file_count,
                listing: Listing::default(),
                sender: sender.clone(),
            };
            Box::new(move |entry| visitor.visit(entry))
        });
        drop(sender);

        let mut listing = Listing::default();
        for thread_listing in thread_listings {
            listing.append(thread_listing);
        }
        listing.truncated = file_count.load(Ordering::Relaxed) > self.limit;
        listing
    }
}

/// One thread's part of a walk. It sends its listing when it is dropped, so that the threads need
/// no lock.
struct Visitor<'a> {
    walk: &'a Walk<'a>,
    /// How many files all the threads have listed.
    file_count: &'a AtomicUsize,
    listing: Listing,
    sender: mpsc::Sender<Listing>,
}

impl Visitor<'_> {
    fn visit(&mut self, entry: Result<DirEntry, ignore::Error>) -> WalkState {
        match entry {
            Ok(_) if self.file_count.load(Ordering::Relaxed) > self.walk.limit => WalkState::Quit,
            Ok(entry) => self.visit_entry(&entry),
            Err(error) => {
                if let Some(finding) = unreadable(self.walk.folders, &error) {
                    self.listing.findings.push(finding);
                }
                WalkState::Continue
            }
        }
    }

    fn visit_entry(&mut self, entry: &DirEntry) -> WalkState {
        let Walk {
            folders, starts, ..
        } = self.walk;
        let path = match disk::relative(folders.root, entry.path()) {
            Some(path) if !path.is_empty() => path,
            _ => return WalkState::Continue,
        };
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if !starts.iter().any(|start| is_within(&path, start)) {
            let leads_to_start = is_folder && starts.iter().any(|start| is_within(start, &path));
            return if leads_to_start {
                WalkState::Continue
            } else {
                WalkState::Skip
            };
        }
        if TABLE.is_unreported(file_name(&path)) {
            return WalkState::Skip;
        }
        if is_folder {
            if folders.is_entered(&path) {
                return WalkState::Continue;
            }
            self.listing.skipped_folders.push(path);
            return WalkState::Skip;
        }
        // A link counts only if it leads to a file in the repository.
        if !entry.path_is_symlink()
            || disk::in_repo(folders.root, entry.path()).is_ok_and(|file| file.is_file())
        {
            self.file_count.fetch_add(1, Ordering::Relaxed);
            self.listing.files.push(path);
        }
        WalkState::Continue
    }
}

impl Drop for Visitor<'_> {
    fn drop(&mut self) {
        // Sending cannot fail, since the receiver outlives the walk.
        let _ = self.sender.send(mem::take(&mut self.listing));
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

/// The finding for a file or folder of the repository that could not be read. Other errors, such
/// as a bad line in an ignore file, leave no file out of the listing and so have none.
fn unreadable(folders: &Folders<'_>, error: &ignore::Error) -> Option<Finding> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(folders, err),
        ignore::Error::WithPath { path, err } => {
            let cause = std::io::Error::from(err.io_error()?.kind());
            let path = disk::relative(folders.root, path)?;
            Some(Finding::unreadable(path, &cause))
        }
        _ => None,
    }
}
