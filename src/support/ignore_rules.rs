//! What a repository's ignore files leave out.
//!
//! The `ignore` crate matches the patterns, but the files are read here. Its own walk would follow
//! a link to `/dev/zero`, or wait for ever on a named pipe.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::disk::{self, ReadablePath};
use super::finding::Finding;
use super::git_folder;

/// The rules that hold in one folder.
#[derive(Clone)]
pub struct IgnoreRules<'a> {
    /// The repository's canonical path.
    repo: &'a Path,
    /// Whether the user's own rules count too, which a clone would not have.
    is_personal: bool,
    /// Weakest first: by source, and then from the root down.
    matchers: Vec<(Source, Arc<Gitignore>)>,
}

/// Where patterns come from, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Global,
    Exclude,
    Gitignore,
    /// The file of ripgrep and its like.
    Ignore,
}

const FOLDER_FILES: [(Source, &str); 2] = [
    (Source::Gitignore, ".gitignore"),
    (Source::Ignore, ".ignore"),
];
/// Its place in git's own folder.
const EXCLUDE_FILE: &str = "info/exclude";

/// The file of the user's own rules for every repository, which need not exist.
pub fn global_file() -> Option<PathBuf> {
    std::path::absolute(ignore::gitignore::gitconfig_excludes_path()?).ok()
}

impl<'a> IgnoreRules<'a> {
    /// The rules before the repository's root is entered.
    pub fn new(repo: &'a Path, is_personal: bool) -> Self {
        let mut rules = Self {
            repo,
            is_personal,
            matchers: Vec::new(),
        };
        if is_personal {
            // A bad line is passed over, as git does, and the others count.
            let (global, _) = GitignoreBuilder::new(repo).build_global();
            rules.add(Source::Global, global);
        }
        rules
    }

    /// Adds the rules of `folder`. `has` says whether it may hold an entry with that name, so that
    /// a walk opens only the files that it has seen.
    pub fn enter(
        &mut self,
        folder: &Path,
        has: impl Fn(&str) -> bool,
        findings: &mut Vec<Finding>,
    ) {
        for (source, name) in FOLDER_FILES {
            if has(name) {
                match disk::in_repo(self.repo, folder.join(name)) {
                    Ok(file) => self.read(source, folder, &file, findings),
                    Err(refusal) => findings.push(refusal.finding()),
                }
            }
        }
        if self.is_personal
            && has(".git")
            && let Some(common) = git_folder::common_folder(folder)
            && let Ok(file) = disk::in_repo(&common, EXCLUDE_FILE)
        {
            self.read(Source::Exclude, folder, &file, findings);
        }
    }

    /// The files that [`Self::enter`] would read.
    pub fn files_in(&self, folder: &Path, has: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for (_, name) in FOLDER_FILES {
            if has(name) {
                files.push(folder.join(name));
            }
        }
        if self.is_personal && has(".git") {
            files.extend(git_folder::common_folder(folder).map(|common| common.join(EXCLUDE_FILE)));
        }
        files
    }

    /// Whether the rules leave out `path`, an entry of the folder that was entered last.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut strongest_first = self.matchers.iter().rev();
        let verdict = strongest_first.find_map(|(_, matcher)| decide(matcher, path, is_folder));
        verdict.unwrap_or(false)
    }

    fn read(
        &mut self,
        source: Source,
        folder: &Path,
        file: &ReadablePath,
        findings: &mut Vec<Finding>,
    ) {
        let text = match file.read_text() {
            Ok(text) => text,
            Err(error) if disk::is_absent(&error) => return,
            Err(error) => return findings.push(Finding::unreadable(file, &error)),
        };
        match compile(folder, text.lines()) {
            Ok(matcher) => self.add(source, matcher),
            Err(error) => findings.push(Finding::unreadable(file, &error)),
        }
    }

    fn add(&mut self, source: Source, matcher: Gitignore) {
        if !matcher.is_empty() {
            let place = self.matchers.partition_point(|(other, _)| *other <= source);
            self.matchers.insert(place, (source, Arc::new(matcher)));
        }
    }
}

/// The patterns of one ignore file, which are relative to `folder`.
pub fn compile(
    folder: &Path,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in lines {
        // A pattern that does not parse matches nothing, as in git.
        let _ = builder.add_line(None, line.as_ref());
    }
    let patterns = builder.build();
    patterns.map_err(|_| io::Error::other("it has too many patterns"))
}

/// Whether `patterns` leave out `path`. None if no pattern is about it.
pub fn decide(patterns: &Gitignore, path: &Path, is_folder: bool) -> Option<bool> {
    let found = patterns.matched(path, is_folder);
    (!found.is_none()).then(|| found.is_ignore())
}

/// Says of many files whether a clone would have them, and reads each folder's rules once.
pub struct IgnoredFiles<'a> {
    repo: &'a Path,
    /// None for a folder that is itself left out.
    folders: FxHashMap<PathBuf, Option<IgnoreRules<'a>>>,
}

impl<'a> IgnoredFiles<'a> {
    pub fn new(repo: &'a Path) -> Self {
        Self {
            repo,
            folders: FxHashMap::default(),
        }
    }

    /// Whether the canonical path `file` is in the repository, and no ignore file leaves it out.
    pub fn keeps(&mut self, file: &Path) -> bool {
        let rules = file.parent().and_then(|folder| self.rules_in(folder));
        rules.is_some_and(|rules| !rules.ignores(file, false))
    }

    fn rules_in(&mut self, folder: &Path) -> Option<IgnoreRules<'a>> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let mut rules = if folder == self.repo {
            Some(IgnoreRules::new(self.repo, false))
        } else {
            let above = self.rules_in(folder.parent()?);
            above.filter(|above| !above.ignores(folder, true))
        };
        if let Some(rules) = &mut rules {
            // The scan has reported any ignore file that cannot be read.
            rules.enter(folder, |_| true, &mut Vec::new());
        }
        self.folders.insert(folder.to_owned(), rules.clone());
        rules
    }
}
