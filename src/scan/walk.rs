//! Lists the files that ignore files and folder roles leave.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;

use super::folders::Folders;
use super::{file_name, is_within, parent};
use crate::support::disk;
use crate::support::finding::{Code, Finding};

#[derive(Default)]
pub struct Listing {
    /// Relative to the root, each folder's files together.
    pub files: Vec<String>,
    /// Folders that were not entered.
    pub set_aside: Vec<String>,
    pub truncated: bool,
    pub findings: Vec<Finding>,
}

/// The files below `starts`. Past `limit` entries, as many whole levels as fit: which files a parallel
/// walk reaches first differs between runs, and a profile must not.
pub fn list(folders: &Folders<'_>, starts: &[&str], limit: usize) -> Listing {
    let mut listing = walk(folders, starts, None, limit);
    if listing.truncated {
        let levels = (1..).map(|depth| walk(folders, starts, Some(depth), limit));
        listing = levels
            .take_while(|listing| !listing.truncated)
            .take(1000)
            .last()
            .unwrap_or_default();
        listing.truncated = true;
        let message = format!(
            "more than {limit} files, so the deepest folders were left out; raise `scan.max_files`"
        );
        listing
            .findings
            .push(Finding::new(Code::Truncated, ".", message));
    }
    let mut keyed: Vec<(usize, String)> = listing
        .files
        .drain(..)
        .map(|file| (parent(&file).len(), file))
        .collect();
    keyed.par_sort_unstable_by(|a, b| (&a.1[..a.0], &a.1[a.0..]).cmp(&(&b.1[..b.0], &b.1[b.0..])));
    listing
        .files
        .extend(keyed.into_iter().map(|(_, file)| file));
    listing
}

impl Listing {
    /// Enters the folders that have turned out to be product, and says which files are new.
    pub fn reopen(&mut self, folders: &Folders<'_>, limit: usize) -> Range<usize> {
        let known = self.files.len();
        let (reopened, closed): (Vec<_>, _) = self
            .set_aside
            .drain(..)
            .partition(|folder| folders.is_entered(folder));
        self.set_aside = closed;
        if !reopened.is_empty() && !self.truncated {
            let starts: Vec<&str> = reopened.iter().map(String::as_str).collect();
            let more = list(folders, &starts, limit.saturating_sub(known));
            self.files.extend(more.files);
            self.set_aside.extend(more.set_aside);
            self.findings.extend(more.findings);
            self.truncated = more.truncated;
        }
        known..self.files.len()
    }
}

/// One thread's share, handed over when the thread ends.
struct Share {
    listing: Listing,
    done: mpsc::Sender<Listing>,
}

impl Drop for Share {
    fn drop(&mut self) {
        // The receiver outlives the walk.
        let _ = self.done.send(std::mem::take(&mut self.listing));
    }
}

fn walk(folders: &Folders<'_>, starts: &[&str], max_depth: Option<usize>, limit: usize) -> Listing {
    let (done, shares) = mpsc::channel();
    let (seen, findings) = (&AtomicUsize::new(0), &Mutex::new(Vec::new()));
    // Every walk begins at the root, so that the ignore files above `starts` count.
    WalkBuilder::new(folders.root)
        .hidden(false)
        .parents(false)
        .require_git(false)
        .git_global(folders.is_personal)
        .git_exclude(folders.is_personal)
        .max_depth(max_depth)
        .build_parallel()
        .run(|| {
            let mut share = Share {
                listing: Listing::default(),
                done: done.clone(),
            };
            Box::new(move |entry| match entry {
                Ok(_) if seen.load(Ordering::Relaxed) > limit => WalkState::Quit,
                Ok(entry) => visit(&entry, folders, starts, seen, &mut share.listing),
                Err(error) => {
                    if let Ok(mut findings) = findings.lock() {
                        findings.extend(unreadable(folders, &error));
                    }
                    WalkState::Continue
                }
            })
        });
    drop(done);
    let mut listing = Listing {
        truncated: seen.load(Ordering::Relaxed) > limit,
        ..Listing::default()
    };
    for share in shares {
        listing.files.extend(share.files);
        listing.set_aside.extend(share.set_aside);
    }
    listing.findings = findings
        .lock()
        .map(|findings| findings.clone())
        .unwrap_or_default();
    listing
}

fn visit(
    entry: &DirEntry,
    folders: &Folders<'_>,
    starts: &[&str],
    seen: &AtomicUsize,
    found: &mut Listing,
) -> WalkState {
    let Some(path) = disk::relative(folders.root, entry.path()).filter(|path| !path.is_empty())
    else {
        return WalkState::Continue;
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
    if folders.is_unreported(file_name(&path)) {
        return WalkState::Skip;
    }
    if is_folder {
        if folders.is_entered(&path) {
            return WalkState::Continue;
        }
        found.set_aside.push(path);
        return WalkState::Skip;
    }
    if !entry.path_is_symlink()
        || (entry.path().is_file() && !disk::escapes(folders.root, entry.path()))
    {
        seen.fetch_add(1, Ordering::Relaxed);
        found.files.push(path);
    }
    WalkState::Continue
}

fn unreadable(folders: &Folders<'_>, error: &ignore::Error) -> Option<Finding> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(folders, err),
        ignore::Error::WithPath { path, err } => {
            let cause = std::io::Error::from(err.io_error()?.kind());
            Some(Finding::unreadable(
                disk::relative(folders.root, path)?,
                &cause,
            ))
        }
        _ => None,
    }
}
