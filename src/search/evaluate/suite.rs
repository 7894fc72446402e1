//! Gathers the cases below the paths that the user named, and the skills that they test.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::case::Case;
use super::{authors, lines};
use crate::context::Context;
use crate::helper::MAIN_FILE;
use crate::support::disk;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};

/// Deep enough for `evals/evals.json` in any skill that the library would find, and so the search
/// of a link to `/` ends.
const MAX_DEPTH: usize = 8;
const WHAT_TO_NAME: &str = "name a file of cases, or a folder in which skills have \
                            evals/evals.json or trigger-eval.json";

#[derive(Default)]
pub struct Suite {
    pub(super) files: Vec<CaseFile>,
    /// The folders that must join the library, since the cases test the skills in them.
    pub skills_dirs: Vec<PathBuf>,
    /// So that a file counts once, however many of the paths lead to it.
    seen: BTreeSet<PathBuf>,
}

pub(super) struct CaseFile {
    /// As the user would write it.
    pub path: PathBuf,
    /// The user named this very file, so a fault in it is an error and not a warning.
    pub is_named: bool,
    /// It is in an author's format, and may accept skills that are published elsewhere.
    pub is_authors: bool,
    pub cases: Vec<Case>,
}

impl Suite {
    /// Each path is a file of cases, a skill's folder or a folder of skills.
    pub fn read(context: &Context, paths: &[PathBuf]) -> Result<Self> {
        let mut suite = Self::default();
        for given in paths {
            if absolute(context, given)?.is_dir() {
                suite.add_folder(context, given)?;
            } else {
                suite.add_file(context, given, true)?;
            }
        }
        Ok(suite)
    }

    fn add_folder(&mut self, context: &Context, given: &Path) -> Result<()> {
        let folder = absolute(context, given)?;
        let files = authors_files(context, &folder);
        ensure!(
            !files.is_empty(),
            Hinted::new(
                format!("{}: it has no file of cases", given.display()),
                WHAT_TO_NAME
            )
        );
        // Skills that have no cases of their own still compete for the others' tasks.
        self.join(holder(&folder).unwrap_or(&folder));
        for file in files {
            let path = given.join(file.strip_prefix(&folder)?);
            if let Err(error) = self.add_file(context, &path, false) {
                context.report([skipped(&path, &error)]);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, context: &Context, path: &Path, is_named: bool) -> Result<()> {
        let file = absolute(context, path)?;
        if !self.seen.insert(file.clone()) {
            return Ok(());
        }
        // A file that the user did not name may be a link that came with the repository.
        let source = if is_named {
            disk::followed(&file).read_text()
        } else {
            disk::checked(&context.repo, &file)?.read_text()
        };
        let source = source.map_err(|error| not_read(path, &error))?;
        let is_authors = authors::is_document(&source, path);
        let cases = if is_authors {
            let holder = holder(&file);
            let name = holder.and_then(Path::file_name).map(OsStr::to_string_lossy);
            let cases = authors::parse(&source, path, name.as_deref())?;
            if let Some(holder) = holder {
                self.join_tested(holder, &cases);
            }
            cases
        } else {
            lines::parse(&source, path)?
        };
        self.files.push(CaseFile {
            path: path.to_owned(),
            is_named,
            is_authors,
            cases,
        });
        Ok(())
    }

    /// Adds the skill in `holder`, and those beside it that its cases name.
    fn join_tested(&mut self, holder: &Path, cases: &[Case]) {
        self.join(holder);
        for case in cases {
            for name in case.expected.iter().chain(&case.forbidden) {
                let sibling = holder.with_file_name(name);
                let is_plain_name = sibling.file_name() == Some(name.as_ref());
                if is_plain_name && is_skill(&sibling) {
                    self.join(&sibling);
                }
            }
        }
    }

    fn join(&mut self, folder: &Path) {
        // The library looks below a folder of skills, but not for one skill inside another.
        let is_covered = self
            .skills_dirs
            .iter()
            .any(|known| folder == known || (folder.starts_with(known) && !is_skill(known)));
        if !is_covered {
            self.skills_dirs.push(folder.to_owned());
        }
    }
}

/// Links are kept where they can be, since a skill goes by the name of the link to it.
fn absolute(context: &Context, given: &Path) -> Result<PathBuf> {
    let path = context.env.resolve(context.env.cwd(), given);
    if path.components().any(|part| part == Component::ParentDir) {
        return Ok(disk::canonical(path).map_err(|error| not_read(given, &error))?);
    }
    Ok(path)
}

fn not_read(path: &Path, error: &std::io::Error) -> Hinted {
    let message = format!("{}: not read: {error}", path.display());
    Hinted::new(message, WHAT_TO_NAME)
}

/// The warning for a bad file in a folder. The error starts with the file and perhaps a line,
/// for which a finding has fields of its own.
fn skipped(path: &Path, error: &anyhow::Error) -> Finding {
    let message = error::inline(error);
    let place = format!("{}:", path.display());
    let mut cause = message.strip_prefix(&place).unwrap_or(&message);
    let mut line = None;
    if let Some((number, rest)) = cause.split_once(':')
        && let Ok(number) = number.parse::<u32>()
    {
        line = Some(number);
        cause = rest;
    }
    let message = format!("the file was skipped: {}", cause.trim_start());
    Finding::new(Code::Syntax, path, message).at(line)
}

/// The folder of the nearest skill that holds `path`.
fn holder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_skill(folder))
}

fn is_skill(folder: &Path) -> bool {
    folder.join(MAIN_FILE).is_file() || folder.join(MAIN_FILE.to_lowercase()).is_file()
}

/// The authors' files below `folder`, in the order of their paths.
fn authors_files(context: &Context, folder: &Path) -> Vec<PathBuf> {
    let walk = disk::walk(folder)
        .follow_links(true)
        .max_depth(Some(MAX_DEPTH))
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules")
        .build();
    let mut files = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) => {
                if authors::FILE_NAMES
                    .iter()
                    .any(|name| entry.file_name() == *name)
                {
                    files.push(entry.into_path());
                }
            }
            Err(error) => {
                let message = format!("not all of it was searched for cases: {error}");
                context.report([Finding::new(Code::Unreadable, folder, message)]);
            }
        }
    }
    files
}
