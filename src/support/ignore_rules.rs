//! What a repository's ignore files leave out.
//!
//! The `ignore` crate matches the patterns, but the files are read here. Its own walk would follow
//! a link to `/dev/zero`, or wait for ever on a named pipe.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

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
        for (source, name) in [
            (Source::Gitignore, ".gitignore"),
            (Source::Ignore, ".ignore"),
        ] {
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
            && let Ok(file) = disk::in_repo(&common, "info/exclude")
        {
            self.read(Source::Exclude, folder, &file, findings);
        }
    }

    /// Whether the rules leave out `path`, an entry of the folder that was entered last.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        for (_, matcher) in self.matchers.iter().rev() {
            let found = matcher.matched(path, is_folder);
            if !found.is_none() {
                return found.is_ignore();
            }
        }
        false
    }

    /// Whether the rules leave out the file at `path`, or a folder between the root and it.
    pub fn leave_out(mut self, path: &Path, findings: &mut Vec<Finding>) -> bool {
        let mut above: Vec<&Path> = path.ancestors().collect();
        above.retain(|folder| folder.starts_with(self.repo));
        for pair in above.windows(2).rev() {
            let (entry, folder) = (pair[0], pair[1]);
            self.enter(folder, |_| true, findings);
            if self.ignores(entry, entry != path) {
                return true;
            }
        }
        false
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
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.lines() {
            // A pattern that does not parse matches nothing, as in git.
            let _ = builder.add_line(None, line);
        }
        match builder.build() {
            Ok(matcher) => self.add(source, matcher),
            Err(_) => {
                let error = std::io::Error::other("it has too many patterns");
                findings.push(Finding::unreadable(file, &error));
            }
        }
    }

    fn add(&mut self, source: Source, matcher: Gitignore) {
        if !matcher.is_empty() {
            let place = self.matchers.partition_point(|(other, _)| *other <= source);
            self.matchers.insert(place, (source, Arc::new(matcher)));
        }
    }
}
