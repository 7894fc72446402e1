//! The files of a folder, a git commit or a download, behind one listing, and the packages that can
//! be read from them.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::address::Address;
use super::fetcher::Fetcher;
use super::links::{self, Link};
use super::listing::{ListedFile, Listing};
use super::origin::{Origin, Via};
use super::package::{File, MAX_BYTES, MAX_FILES, Package};
use super::{folder, git, ignored};
use crate::helper::MAIN_FILE;
use crate::support::disk;

/// Packages are read in batches that are expected to take at most this much memory.
const MAX_BATCH_BYTES: u64 = MAX_BYTES;
/// What a link counts for in a batch. Its size says nothing, since it may be copied many times.
const LINK_BYTES: u64 = MAX_BATCH_BYTES / 8;
/// The least that a package counts for, which keeps a batch to 256 of them.
const MIN_PACKAGE_BYTES: u64 = MAX_BATCH_BYTES / 256;

pub struct Snapshot<'a> {
    /// The commit that was fetched, if the source is a git repository.
    pub commit: Option<String>,
    listing: Listing,
    /// The files of a local source that were left out of the listing, since git ignores them.
    ignored: BTreeSet<String>,
    store: Store<'a>,
}

/// Where the contents of the listed files are.
enum Store<'a> {
    Disk(PathBuf),
    Git(git::Repository<'a>),
    /// The bytes of the only file.
    Memory(Vec<u8>),
}

impl<'a> Fetcher<'a> {
    /// The files at `origin`, and the path among them that it names.
    pub fn open(&self, origin: &Origin) -> Result<(Snapshot<'a>, String)> {
        match origin.via {
            Via::Git => {
                let reference = origin.reference.as_deref();
                let snapshot = Snapshot::of_git(*self, &origin.source, reference)?;
                Ok((snapshot, origin.path.clone()))
            }
            Via::Folder => {
                // Joining an empty path leaves a final slash, which a file's path must not have.
                let path = Path::new(origin.source.expose()).join(&origin.path);
                let (mut snapshot, within) =
                    Snapshot::of_disk(&path.components().collect::<PathBuf>())?;
                snapshot.leave_out_ignored(self)?;
                Ok((snapshot, within))
            }
            Via::Url => {
                let bytes = self.get(&origin.source, disk::MAX_FILE_BYTES)?;
                Ok((Snapshot::of_file(MAIN_FILE, bytes), String::new()))
            }
            Via::Written => bail!("it was written here, and has no source to fetch"),
        }
    }
}

impl Package {
    /// Reads a skill's folder, its `SKILL.md`, or a subagent's file.
    pub fn read(path: &Path) -> Result<Self> {
        let (snapshot, path_within) = Snapshot::of_disk(path)?;
        snapshot.package(&path_within)
    }
}

impl<'a> Snapshot<'a> {
    fn of_file(name: &str, bytes: Vec<u8>) -> Self {
        Self {
            commit: None,
            listing: Listing::of_file(name, bytes.len() as u64),
            ignored: BTreeSet::new(),
            store: Store::Memory(bytes),
        }
    }

    /// Lists a folder or one file; a `SKILL.md` stands for its folder. Also returns where `path` is
    /// within the snapshot.
    pub fn of_disk(path: &Path) -> Result<(Self, String)> {
        let metadata = path
            .metadata()
            .with_context(|| format!("{}: not read", path.display()))?;
        let root = if metadata.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (listing, path_within) = if metadata.is_dir() || name == MAIN_FILE {
            (folder::list(root)?, String::new())
        } else {
            (Listing::of_file(&name, metadata.len()), name.into_owned())
        };
        let snapshot = Self {
            commit: None,
            listing,
            ignored: BTreeSet::new(),
            store: Store::Disk(root.to_owned()),
        };
        Ok((snapshot, path_within))
    }

    fn leave_out_ignored(&mut self, fetcher: &Fetcher<'_>) -> Result<()> {
        if let Store::Disk(root) = &self.store {
            self.ignored = ignored::find(fetcher, root, &self.listing)?;
            self.listing.remove(&self.ignored);
        }
        Ok(())
    }

    /// The names that the files which git ignores would have had in the package at `path`.
    pub fn ignored_in(&self, path: &str) -> Vec<String> {
        let (prefix, _) = self.prefix_and_main_file(path);
        let names = self
            .ignored
            .iter()
            .filter_map(|file| file.strip_prefix(&prefix));
        names.map(str::to_owned).collect()
    }

    /// Fetches `reference`, or else the repository's default branch.
    fn of_git(fetcher: Fetcher<'a>, url: &Address, reference: Option<&str>) -> Result<Self> {
        let reference = reference.unwrap_or("HEAD");
        let (repository, commit) = git::Repository::fetch(fetcher, url, reference)?;
        Ok(Self {
            listing: repository.list(&commit)?,
            commit: Some(commit),
            ignored: BTreeSet::new(),
            store: Store::Git(repository),
        })
    }

    /// The paths of the files below `folder`, links left out.
    pub fn paths(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.listing
            .below(folder)
            .iter()
            .filter(|file| !file.is_link)
            .map(|file| file.path.as_str())
    }

    /// Whether there is a file or a link at `path`.
    pub fn has(&self, path: &str) -> bool {
        self.listing.file(path).is_some()
    }

    /// git's id for a folder. None if the source is not in git, or has no such folder.
    pub fn tree_id(&self, folder: &str) -> Option<String> {
        let Store::Git(repository) = &self.store else {
            return None;
        };
        repository.tree_id(self.commit.as_ref()?, folder).ok()
    }

    /// The text of the file at `path`.
    pub fn text(&self, path: &str) -> Result<String> {
        let package = self.package(path)?;
        if let Some(fault) = package.faults.first() {
            bail!("{path}: {}", fault.message);
        }
        Ok(package.text())
    }

    /// Reads the skill's folder or the single file at `path`.
    pub fn package(&self, path: &str) -> Result<Package> {
        self.packages(&[path])?.pop().context("nothing was read")
    }

    /// Calls `read`, in parallel, with the index of each of `paths` and the package there, and
    /// returns the results in order. Only one batch of packages is in memory at a time.
    pub fn each_package<T: Send>(
        &self,
        paths: &[&str],
        progress: impl Fn() + Sync,
        read: impl Fn(usize, Package) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(paths.len());
        while results.len() < paths.len() {
            let start = results.len();
            let packages = self.packages(self.first_batch(&paths[start..]))?;
            let batch = packages.into_par_iter().enumerate();
            results.par_extend(batch.map(|(index, package)| {
                progress();
                read(start + index, package)
            }));
        }
        Ok(results)
    }

    /// As many of `paths` as fit in one batch, and at least one.
    fn first_batch<'p>(&self, paths: &'p [&'p str]) -> &'p [&'p str] {
        let mut bytes = 0;
        for (index, path) in paths.iter().enumerate() {
            bytes += expected_bytes(self.listing.at(path));
            if bytes > MAX_BATCH_BYTES {
                return &paths[..index.max(1)];
            }
        }
        paths
    }

    /// The package at each of `paths`. All their files are read at once, in one run of git.
    fn packages(&self, paths: &[&str]) -> Result<Vec<Package>> {
        let members: Vec<&[ListedFile]> = paths.iter().map(|path| self.listing.at(path)).collect();
        let wanted: Vec<&ListedFile> = members
            .iter()
            .copied()
            .filter(|files| is_within_limits(files))
            .flatten()
            .collect();
        let mut contents = self.read(&wanted)?.into_iter();

        let mut packages = Vec::with_capacity(paths.len());
        for (path, files) in paths.iter().zip(members) {
            let (prefix, main) = self.prefix_and_main_file(path);
            let mut package = Package::new(main);
            if is_within_limits(files) {
                fill(&mut package, &prefix, files.iter().zip(&mut contents));
            } else {
                let message = format!("has more than {MAX_FILES} files or {} MiB", MAX_BYTES >> 20);
                package.block("too-large", ".", message);
            }
            packages.push(package);
        }
        Ok(packages)
    }

    /// What the paths of the files in the package at `path` start with, and its main file's name.
    fn prefix_and_main_file<'p>(&self, path: &'p str) -> (String, &'p str) {
        if self.has(path) {
            let (prefix, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            (prefix.to_owned(), name)
        } else if path.is_empty() {
            (String::new(), MAIN_FILE)
        } else {
            (format!("{path}/"), MAIN_FILE)
        }
    }

    /// The contents of each of `files`. Those of a link are the path of its target.
    fn read(&self, files: &[&ListedFile]) -> Result<Vec<io::Result<Vec<u8>>>> {
        match &self.store {
            Store::Memory(bytes) => Ok(files.iter().map(|_| Ok(bytes.clone())).collect()),
            Store::Disk(root) => Ok(files
                .par_iter()
                .map(|file| folder::read(root, file))
                .collect()),
            Store::Git(repository) => repository.read(files),
        }
    }
}

fn is_within_limits(files: &[ListedFile]) -> bool {
    files.len() <= MAX_FILES && files.iter().map(|file| file.size).sum::<u64>() <= MAX_BYTES
}

/// What the package with these files counts for in a batch.
fn expected_bytes(files: &[ListedFile]) -> u64 {
    let sizes = files
        .iter()
        .map(|file| if file.is_link { LINK_BYTES } else { file.size });
    sizes.sum::<u64>().max(MIN_PACKAGE_BYTES)
}

/// Adds files to `package`, named by their paths without `prefix`. One that could not be read
/// becomes a fault.
fn fill<'f>(
    package: &mut Package,
    prefix: &str,
    files: impl Iterator<Item = (&'f ListedFile, io::Result<Vec<u8>>)>,
) {
    let mut links = Vec::new();
    for (listed, contents) in files {
        let name = listed.path[prefix.len()..].to_owned();
        match contents {
            Ok(target) if listed.is_link => links.push(Link {
                name,
                target: String::from_utf8_lossy(&target).into_owned(),
            }),
            Ok(bytes) => {
                let file = File {
                    bytes,
                    is_executable: listed.is_executable,
                };
                package.insert(name, file);
            }
            Err(error) => package.block("unreadable", &name, format!("could not be read: {error}")),
        }
    }
    links::resolve(package, &links);
}
