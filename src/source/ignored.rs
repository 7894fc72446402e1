//! Finds the files of a local skill that git ignores. They are their owner's alone, as `.env` is,
//! and a copy would be one that another repository does not ignore.
//!
//! git's own answer would not do: to git, all of a skill in an ignored folder is ignored. Here a
//! pattern counts only within a skill, and only if it spares the skill's main file. That is why
//! the files are stacked here, and only their patterns are left to `ignore_rules`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::Match;
use ignore::gitignore::Gitignore;

use super::fetcher::Fetcher;
use super::listing::Listing;
use crate::helper::MAIN_FILE;
use crate::support::{disk, git_folder, ignore_rules};

/// The paths of the ignored files among those listed below `root`.
pub fn find(fetcher: &Fetcher<'_>, root: &Path, listing: &Listing) -> Result<BTreeSet<String>> {
    let root = disk::real_path(root);
    let mut rules = Rules::new(fetcher, &root)?;
    let mut ignored = BTreeSet::new();
    for file in listing.below("") {
        if let Some(skill) = skill_of(listing, &file.path)
            && rules.ignore(&root.join(skill), &root.join(&file.path))?
        {
            ignored.insert(file.path.clone());
        }
    }
    // A file that was committed in spite of a pattern is part of the skill. Without git, or outside
    // a repository, none is known to be.
    if !ignored.is_empty()
        && let Ok(tracked) = fetcher.ask_git(&root, &["ls-files", "-z"])
    {
        for path in tracked.split('\0') {
            ignored.remove(path);
        }
    }
    Ok(ignored)
}

/// The folder of the innermost skill that has the file at `path`.
fn skill_of<'a>(listing: &Listing, path: &'a str) -> Option<&'a str> {
    let ends = path.rmatch_indices('/').map(|(slash, _)| slash + 1);
    ends.chain([0])
        .map(|end| &path[..end])
        .find(|folder| listing.file(&format!("{folder}{MAIN_FILE}")).is_some())
}

/// The ignore files that bear on one source.
struct Rules {
    /// The work tree that holds the source, or else the source itself.
    top: PathBuf,
    /// Each folder's `.gitignore`, once it has been needed.
    by_folder: BTreeMap<PathBuf, IgnoreFile>,
    /// The repository's `info/exclude`, and then the user's own file.
    general: Vec<IgnoreFile>,
}

impl Rules {
    fn new(fetcher: &Fetcher<'_>, root: &Path) -> Result<Self> {
        let top = git_folder::work_tree(root).unwrap_or(root);
        let mut general = Vec::new();
        if let Some(common) = git_folder::common_folder(top) {
            general.push(IgnoreFile::read(top, &common.join("info/exclude"))?);
        }
        if let Some(file) = users_file(fetcher, top) {
            general.push(IgnoreFile::read(top, &file)?);
        }
        Ok(Self {
            top: top.to_owned(),
            by_folder: BTreeMap::new(),
            general,
        })
    }

    /// Whether `file` is ignored, or a folder between it and `skill` is.
    fn ignore(&mut self, skill: &Path, file: &Path) -> Result<bool> {
        let main_file = skill.join(MAIN_FILE);
        for path in file.ancestors().take_while(|path| *path != skill) {
            if self.decide(path, path != file, &main_file)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The nearest file with a pattern for `path` decides.
    fn decide(&mut self, path: &Path, is_folder: bool, main_file: &Path) -> Result<bool> {
        let above = path.ancestors().skip(1);
        for folder in above.take_while(|folder| folder.starts_with(&self.top)) {
            if !self.by_folder.contains_key(folder) {
                let file = IgnoreFile::read(folder, &folder.join(".gitignore"))?;
                self.by_folder.insert(folder.to_owned(), file);
            }
            if let Some(file) = self.by_folder.get_mut(folder)
                && let Some(is_ignored) = file.decide(path, is_folder, main_file)?
            {
                return Ok(is_ignored);
            }
        }
        for file in &mut self.general {
            if let Some(is_ignored) = file.decide(path, is_folder, main_file)? {
                return Ok(is_ignored);
            }
        }
        Ok(false)
    }
}

/// The file that `core.excludesFile` names, or else git's default for it.
fn users_file(fetcher: &Fetcher<'_>, folder: &Path) -> Option<PathBuf> {
    // git fails if the key is not set.
    if let Ok(path) = fetcher.ask_git(folder, &["config", "--path", "core.excludesFile"]) {
        return Some(folder.join(path));
    }
    Some(fetcher.env.config_dir()?.with_file_name("git/ignore"))
}

struct IgnoreFile {
    /// What its patterns are relative to.
    folder: PathBuf,
    lines: Vec<String>,
    patterns: Gitignore,
}

impl IgnoreFile {
    /// What is not a regular file has no patterns.
    fn read(folder: &Path, file: &Path) -> Result<Self> {
        let mut lines = Vec::new();
        if file.is_file() {
            let text = disk::followed(file)
                .read_text()
                .with_context(|| format!("{}: not read", file.display()))?;
            lines.extend(text.lines().map(str::to_owned));
        }
        Ok(Self {
            folder: folder.to_owned(),
            patterns: ignore_rules::compile(folder, &lines)
                .with_context(|| format!("{}: not read", file.display()))?,
            lines,
        })
    }

    /// Whether `path` is ignored. None if no pattern is about it.
    fn decide(&mut self, path: &Path, is_folder: bool, main_file: &Path) -> Result<Option<bool>> {
        if main_file.starts_with(&self.folder) {
            self.spare(main_file)?;
        }
        Ok(ignore_rules::decide(&self.patterns, path, is_folder))
    }

    /// Drops the patterns that ignore `main_file`, such as `*`.
    fn spare(&mut self, main_file: &Path) -> Result<()> {
        while let Match::Ignore(glob) = self.patterns.matched(main_file, false)
            && let Some(index) = self
                .lines
                .iter()
                .position(|line| line.trim_end() == glob.original().trim_end())
        {
            self.lines.remove(index);
            self.patterns = ignore_rules::compile(&self.folder, &self.lines)?;
        }
        Ok(())
    }
}
