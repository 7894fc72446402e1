//! Fetches one commit into a temporary bare repository, and reads its files from the object store.
//!
//! The commit is never checked out, so none of its hooks, filters or links takes effect.

use std::path::Path;
use std::{fs, io};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::address::{self, Address};
use super::fetcher::{Fetcher, check_complete};
use super::listing::{IGNORED_NAMES, ListedFile, Listing};
use crate::support::error::Hinted;
use crate::support::process::{Program, ProgramFailed};

/// git abbreviates a commit's id to no fewer digits than this by default.
const MIN_COMMIT_DIGITS: usize = 7;

/// The modes that git gives an executable file and a symbolic link.
const EXECUTABLE_MODE: &str = "100755";
const LINK_MODE: &str = "120000";

/// A bare repository, which is deleted when this value is dropped.
pub struct Repository<'a> {
    fetcher: Fetcher<'a>,
    folder: TempDir,
}

impl<'a> Repository<'a> {
    /// Fetches a branch, a tag or a commit from `url`. Returns the repository and the commit's id.
    pub fn fetch(fetcher: Fetcher<'a>, url: &Address, reference: &str) -> Result<(Self, String)> {
        // git would read these characters as an option or as parts of a refspec.
        ensure!(
            !reference.starts_with(['-', '+']) && !reference.contains([':', '*']),
            "`{reference}` is not a branch, a tag or a commit"
        );
        check_complete(url)?;
        let repository = Self {
            fetcher,
            folder: tempfile::tempdir()?,
        };
        let init = ["init", "--quiet", "--bare", "--template=", "."];
        repository.git().run(repository.path(), &init)?;
        let fetched = repository.fetch_commit(url.expose(), reference);
        let commit = fetched.map_err(|error| {
            // git quotes the address.
            let cause = address::redact_in(&error.to_string());
            Hinted::new(
                format!("{url}: `{reference}` was not fetched: {cause}"),
                "check the address, the ref and the network",
            )
        })?;
        Ok((repository, commit))
    }

    fn fetch_commit(&self, url: &str, reference: &str) -> Result<String> {
        let revision = match self.run_fetch(&["--no-tags", "--depth=1", "--", url, reference]) {
            Ok(()) => "FETCH_HEAD",
            // No server gives a commit by a short id, and some give none by any id, so the commit
            // is looked for in the history of every branch.
            Err(error) if is_commit_id(reference) && error.is::<ProgramFailed>() => {
                self.run_fetch(&["--", url, "+refs/heads/*:refs/heads/*"])?;
                reference
            }
            Err(error) => return Err(error),
        };
        self.run(&["rev-parse", "--verify", &format!("{revision}^{{commit}}")])
    }

    /// Runs `git fetch`, and stops it if the download grows past `network.max_bytes`.
    fn run_fetch(&self, args: &[&str]) -> Result<()> {
        // git would follow a redirect to any host, allowed or not.
        let redirects = if self.fetcher.allowed.is_some() {
            "http.followRedirects=false"
        } else {
            "http.followRedirects=initial"
        };
        let mut command = vec!["--git-dir=.", "-c", redirects];
        // Every object stays in a pack, where its size is counted.
        command.extend(["-c", "fetch.unpackLimit=1"]);
        command.extend(["-c", "maintenance.auto=false", "fetch", "--quiet"]);
        command.extend(args);
        self.git()
            .pipe(self.path(), &command, &[], &|| self.check_size())?;
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        // git creates and renames packs while this runs, so one that has gone is not an error.
        let Ok(packs) = fs::read_dir(self.path().join("objects/pack")) else {
            return Ok(());
        };
        let size: u64 = packs
            .filter_map(|pack| pack.ok()?.metadata().ok())
            .map(|metadata| metadata.len())
            .sum();
        let limit = self.fetcher.limits.max_bytes;
        ensure!(
            size <= limit,
            "it is larger than the limit of {limit} bytes (network.max_bytes)"
        );
        Ok(())
    }

    /// The files of `commit`.
    pub fn list(&self, commit: &str) -> Result<Listing> {
        let output = self.run(&["ls-tree", "-r", "-l", "-z", commit])?;
        let files = output
            .split('\0')
            .filter_map(parse_tree_entry)
            .filter(|file| !is_ignored(&file.path))
            .collect();
        Ok(Listing::new(files))
    }

    /// git's id for a folder of `commit`.
    pub fn tree_id(&self, commit: &str, folder: &str) -> Result<String> {
        self.run(&["rev-parse", &format!("{commit}:{folder}")])
    }

    /// The contents of each of `files`, from one run of git.
    pub fn read(&self, files: &[&ListedFile]) -> Result<Vec<io::Result<Vec<u8>>>> {
        let ids: String = files
            .iter()
            .flat_map(|file| [file.object_id.as_str(), "\n"])
            .collect();
        let args = ["--git-dir=.", "cat-file", "--batch="];
        let output = self
            .git()
            .pipe(self.path(), &args, ids.as_bytes(), &|| Ok(()))?;

        let mut contents = Vec::with_capacity(files.len());
        let mut rest = output.as_slice();
        for file in files {
            // Each record is an empty header line, the file's bytes, and a line end.
            match rest.split_at_checked(file.size as usize + 2) {
                Some((record, after)) => {
                    contents.push(Ok(record[1..record.len() - 1].to_vec()));
                    rest = after;
                }
                None => contents.push(Err(io::ErrorKind::UnexpectedEof.into())),
            }
        }
        Ok(contents)
    }

    /// Runs a git command on this repository, and returns what it prints.
    fn run(&self, args: &[&str]) -> Result<String> {
        let args = [&["--git-dir=."], args].concat();
        self.git().run(self.path(), &args)
    }

    fn git(&self) -> Program<'a> {
        self.fetcher.program("git")
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn is_commit_id(reference: &str) -> bool {
    reference.len() >= MIN_COMMIT_DIGITS && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Parses `mode type id size<TAB>path`. None for what is not a file, such as a submodule.
fn parse_tree_entry(entry: &str) -> Option<ListedFile> {
    let (fields, path) = entry.split_once('\t')?;
    let fields: Vec<&str> = fields.split_whitespace().collect();
    let [mode, "blob", object_id, size] = fields[..] else {
        return None;
    };
    Some(ListedFile {
        path: path.to_owned(),
        size: size.parse().ok()?,
        is_executable: mode == EXECUTABLE_MODE,
        is_link: mode == LINK_MODE,
        object_id: object_id.to_owned(),
    })
}

/// No tool leaves a `.git` inside a commit, so one that is there stays listed for the gate to
/// refuse.
fn is_ignored(path: &str) -> bool {
    path.split('/')
        .any(|part| part != ".git" && IGNORED_NAMES.contains(&part))
}
