//! One commit of a repository. Its tree is fetched first, and the contents of files as they are
//! needed.
//!
//! The commit is never checked out, so none of its hooks, filters or links takes effect.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::address::Address;
use super::fetcher::Fetcher;
use super::lfs;
use super::listing::{FileKind, IGNORED_NAMES, ListedFile, Listing};
use super::remote::{self, Blobs, Remote};
use crate::support::process::ProgramFailed;

/// The modes that git gives an executable file, a symbolic link and a submodule.
const EXECUTABLE_MODE: &str = "100755";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Repository<'a> {
    pub fetcher: Fetcher<'a>,
    pub address: Address,
    pub commit: String,
    remote: Remote<'a>,
    /// The size of each object that has been fetched, by its id.
    sizes: Mutex<FxHashMap<String, u64>>,
}

impl<'a> Repository<'a> {
    /// Fetches the tree of a branch, a tag or a commit.
    pub fn fetch(fetcher: Fetcher<'a>, address: &Address, reference: &str) -> Result<Self> {
        // git would read these characters as an option or as parts of a refspec.
        ensure!(
            !reference.starts_with(['-', '+']) && !reference.contains([':', '*']),
            "`{reference}` is not a branch, a tag or a commit"
        );
        let remote = Remote::new(fetcher, address)?;
        let commit = remote
            .fetch_commit(reference, Blobs::Later)
            .map_err(|error| remote::not_fetched(address, reference, &error))?;
        let sizes = object_sizes(&remote)?;
        Ok(Self {
            fetcher,
            address: address.clone(),
            commit,
            remote,
            sizes: Mutex::new(sizes),
        })
    }

    pub fn list(&self) -> Result<Listing> {
        let output = self.remote.text(&["ls-tree", "-r", "-z", &self.commit])?;
        let files = output
            .split('\0')
            .filter_map(parse_tree_entry)
            .filter(|file| !is_ignored(&file.path))
            .collect();
        Ok(Listing::new(files))
    }

    /// git's id for a folder.
    pub fn tree_id(&self, folder: &str) -> Result<String> {
        self.remote
            .text(&["rev-parse", &format!("{}:{folder}", self.commit)])
    }

    /// Fetches the contents of those of `files` that are not here yet, in one request.
    pub fn download(&self, files: &[&ListedFile]) -> Result<()> {
        let mut sizes = self.sizes();
        let missing: BTreeSet<&str> = files
            .iter()
            .filter(|file| file.kind != FileKind::Submodule)
            .map(|file| file.object_id.as_str())
            .filter(|id| !sizes.contains_key(*id))
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        let ids: String = missing.iter().flat_map(|id| [id, "\n"]).collect();
        let fetched = match self.remote.fetch_blobs(&ids) {
            // Some servers filter, and yet give no blob by its id.
            Err(error) if error.is::<ProgramFailed>() => self.remote.fetch_whole(&self.commit),
            other => other,
        };
        fetched.map_err(|error| remote::not_fetched(&self.address, &self.commit, &error))?;
        *sizes = object_sizes(&self.remote)?;
        Ok(())
    }

    /// It is 0 until the file is downloaded.
    pub fn size(&self, file: &ListedFile) -> u64 {
        self.sizes().get(&file.object_id).copied().unwrap_or(0)
    }

    /// The contents of each of `files`, from one run of git.
    pub fn read(&self, files: &[&ListedFile]) -> Result<Vec<io::Result<Vec<u8>>>> {
        self.download(files)?;
        let sizes = self.sizes();
        let ids: String = files
            .iter()
            .filter(|file| sizes.contains_key(&file.object_id))
            .flat_map(|file| [file.object_id.as_str(), "\n"])
            .collect();
        let output = self.remote.bytes(&["cat-file", "--batch="], &ids)?;

        let mut contents = Vec::with_capacity(files.len());
        let mut rest = output.as_slice();
        for file in files {
            // Each record is an empty header line, the file's bytes, and a line end.
            let size = sizes.get(&file.object_id);
            match size.and_then(|&size| rest.split_at_checked(size as usize + 2)) {
                Some((record, after)) => {
                    contents.push(Ok(record[1..record.len() - 1].to_vec()));
                    rest = after;
                }
                None => contents.push(Err(io::Error::other("the server did not send it"))),
            }
        }
        Ok(contents)
    }

    /// The keys and values of a file in git's config format, such as `.gitmodules`.
    pub fn read_config(&self, file: &ListedFile) -> Result<Vec<(String, String)>> {
        self.download(&[file])?;
        let blob = format!("--blob={}", file.object_id);
        let output = self
            .remote
            .text(&["config", &blob, "--no-includes", "-z", "--list"])?;
        let pairs = output.split('\0').filter_map(|pair| pair.split_once('\n'));
        Ok(pairs
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect())
    }

    /// Where the repository keeps its large files.
    pub fn lfs_store(&self) -> lfs::Store {
        match self.remote.local_path() {
            Some(path) => lfs::Store::Folder(path),
            None => lfs::Store::Server(Address::new(self.remote.real_address())),
        }
    }

    fn sizes(&self) -> MutexGuard<'_, FxHashMap<String, u64>> {
        self.sizes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn object_sizes(remote: &Remote<'_>) -> Result<FxHashMap<String, u64>> {
    let format = "--batch-check=%(objectname) %(objectsize)";
    let output = remote.text(&["cat-file", "--batch-all-objects", "--unordered", format])?;
    let mut sizes = FxHashMap::default();
    for (id, size) in output.lines().filter_map(|line| line.split_once(' ')) {
        sizes.insert(id.to_owned(), size.parse()?);
    }
    Ok(sizes)
}

/// Parses `mode type id<TAB>path`.
fn parse_tree_entry(entry: &str) -> Option<ListedFile> {
    let (fields, path) = entry.split_once('\t')?;
    let fields: Vec<&str> = fields.split_whitespace().collect();
    let [mode, _, object_id] = fields[..] else {
        return None;
    };
    let kind = match mode {
        LINK_MODE => FileKind::Link,
        SUBMODULE_MODE => FileKind::Submodule,
        _ => FileKind::Regular,
    };
    Some(ListedFile {
        path: path.to_owned(),
        size: 0,
        is_executable: mode == EXECUTABLE_MODE,
        kind,
        object_id: object_id.to_owned(),
    })
}

/// No tool leaves a `.git` inside a commit, so one that is there stays listed for the gate to
/// refuse.
fn is_ignored(path: &str) -> bool {
    path.split('/')
        .any(|part| part != ".git" && IGNORED_NAMES.contains(&part))
}
