//! The files of a folder or of a git commit, behind one listing.
//!
//! A commit is read from git's object store and never checked out, so no hook, filter or link of it takes effect.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use super::Fetcher;
use super::package::{File, MAX_BYTES, MAX_FILES, Package};
use super::vet::Concern;
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;
use crate::support::process::Program;
use crate::support::{disk, text};

const MAX_LISTED: usize = 2_000_000;
/// What tools leave in a folder, and is no part of a helper.
const LITTER: [&str; 5] = [".git", "node_modules", "__pycache__", ".DS_Store", ".venv"];

pub struct Snapshot<'a> {
    pub commit: Option<String>,
    /// In the order of their paths.
    listing: Vec<Listed>,
    store: Store<'a>,
}

enum Store<'a> {
    Disk(PathBuf),
    Git(Program<'a>, TempDir),
    Memory(Vec<u8>),
}

#[derive(Default)]
struct Listed {
    path: String,
    size: u64,
    is_executable: bool,
    is_link: bool,
    /// Its id in git.
    object: String,
}

impl<'a> Snapshot<'a> {
    pub fn of_file(name: &str, bytes: Vec<u8>) -> Self {
        let listing = vec![Listed {
            path: name.to_owned(),
            size: bytes.len() as u64,
            ..Listed::default()
        }];
        Self {
            commit: None,
            listing,
            store: Store::Memory(bytes),
        }
    }

    /// A folder, or one file. Also gives the place in the snapshot that `path` is.
    pub fn of_disk(path: &Path) -> Result<(Self, String)> {
        let metadata = path
            .metadata()
            .with_context(|| format!("{}: not read", path.display()))?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let root = if metadata.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        let (mut listing, is_one_file) = (Vec::new(), !metadata.is_dir() && name != MAIN_FILE);
        if is_one_file {
            listing.push(Listed {
                path: name.clone(),
                size: metadata.len(),
                ..Listed::default()
            });
        } else {
            list(root, "", false, &mut listing)?;
        }
        listing.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok((
            Self {
                commit: None,
                listing,
                store: Store::Disk(root.to_owned()),
            },
            if is_one_file { name } else { String::new() },
        ))
    }

    pub fn of_git(fetcher: Fetcher<'a>, url: &str, reference: Option<&str>) -> Result<Self> {
        let (git, clone, wanted) = (
            fetcher.program("git"),
            tempfile::tempdir()?,
            reference.unwrap_or("HEAD"),
        );
        ensure!(
            !wanted.starts_with(['-', '+']) && !wanted.contains([':', '*']),
            "`{wanted}` is not a branch, a tag or a commit"
        );
        git.run(
            clone.path(),
            &["init", "--quiet", "--bare", "--template=", "."],
        )?;
        let watch = || {
            let packs = fs::read_dir(clone.path().join("objects/pack"))
                .into_iter()
                .flatten()
                .flatten();
            let (size, limit) = (
                packs
                    .filter_map(|pack| Some(pack.metadata().ok()?.len()))
                    .sum::<u64>(),
                fetcher.limits.max_bytes,
            );
            ensure!(
                size <= limit,
                "it is larger than the limit of {limit} bytes (network.max_bytes)"
            );
            Ok(())
        };
        let fetch = |args: &[&str]| {
            // git would follow a redirect to any host.
            let redirects = if fetcher.allowed.is_some() {
                "http.followRedirects=false"
            } else {
                "http.followRedirects=initial"
            };
            let fetch = [
                "--git-dir=.",
                "-c",
                redirects,
                "-c",
                "fetch.unpackLimit=1",
                "-c",
                "maintenance.auto=false",
                "fetch",
                "--quiet",
            ];
            git.pipe(clone.path(), &[&fetch, args].concat(), &[], &watch)
        };
        let is_commit = wanted.len() >= 7 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit());
        let fetched = match fetch(&["--no-tags", "--depth=1", "--", url, wanted]) {
            Ok(_) => Ok("FETCH_HEAD"),
            // No server gives a commit by a short id, and some give none by any.
            Err(error) if is_commit && error.to_string().starts_with("git: ") => {
                fetch(&["--", url, "+refs/heads/*:refs/heads/*"]).map(|_| wanted)
            }
            Err(error) => Err(error),
        };
        let resolve = |name| {
            git.run(
                clone.path(),
                &[
                    "--git-dir=.",
                    "rev-parse",
                    "--verify",
                    &format!("{name}^{{commit}}"),
                ],
            )
        };
        let commit = fetched.and_then(resolve).map_err(|error| {
            anyhow::anyhow!(Hinted::new(
                format!("{url}: `{wanted}` was not fetched: {error}"),
                "check the address, the ref and the network"
            ))
        })?;

        let tree = git.run(
            clone.path(),
            &["--git-dir=.", "ls-tree", "-r", "-l", "-z", &commit],
        )?;
        let entry = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            let [mode, "blob", object, size] = facts.split_whitespace().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let (is_executable, is_link) = (mode == "100755", mode == "120000");
            let listed = Listed {
                path: path.to_owned(),
                size: size.parse().ok()?,
                is_executable,
                is_link,
                object: object.to_owned(),
            };
            path.split('/')
                .all(|part| part == ".git" || !LITTER.contains(&part))
                .then_some(listed)
        };
        let mut listing: Vec<Listed> = tree.split('\0').filter_map(entry).collect();
        listing.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(Self {
            commit: Some(commit),
            listing,
            store: Store::Git(git, clone),
        })
    }

    /// The paths of the files below `folder`, links left out.
    pub fn paths(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.below(folder)
            .iter()
            .filter(|file| !file.is_link)
            .map(|file| file.path.as_str())
    }

    pub fn has(&self, path: &str) -> bool {
        self.file(path).is_some()
    }

    /// git's id for a folder.
    pub fn tree_id(&self, folder: &str) -> Option<String> {
        let Store::Git(git, clone) = &self.store else {
            return None;
        };
        git.run(
            clone.path(),
            &[
                "--git-dir=.",
                "rev-parse",
                &format!("{}:{folder}", self.commit.as_ref()?),
            ],
        )
        .ok()
    }

    pub fn text(&self, path: &str) -> Result<String> {
        let package = self.package(path)?;
        package
            .faults
            .iter()
            .try_for_each(|fault| bail!("{path}: {}", fault.message))?;
        Ok(package.text())
    }

    pub fn package(&self, path: &str) -> Result<Package> {
        self.packages(&[path])?.pop().context("nothing was read")
    }

    /// What `read` makes of the package at each of `paths`, by its place there. Only a few are in memory at a time.
    pub fn each_package<T: Send>(
        &self,
        paths: &[&str],
        progress: impl Fn() + Sync,
        read: impl Fn(usize, Package) -> T + Sync,
    ) -> Result<Vec<T>> {
        // A link may be copied many times over.
        let weight = |path: &str| {
            self.members(path)
                .iter()
                .map(|file| {
                    if file.is_link {
                        MAX_BYTES / 8
                    } else {
                        file.size
                    }
                })
                .sum::<u64>()
                .max(MAX_BYTES / 256)
        };
        let mut made = Vec::with_capacity(paths.len());
        while made.len() < paths.len() {
            let (first, mut held) = (made.len(), 0);
            let count = paths[first..]
                .iter()
                .take_while(|path| {
                    held += weight(path);
                    held <= MAX_BYTES
                })
                .count()
                .max(1);
            let packages = self
                .packages(&paths[first..first + count])?
                .into_par_iter()
                .enumerate();
            made.par_extend(
                packages
                    .inspect(|_| progress())
                    .map(|(place, package)| read(first + place, package)),
            );
        }
        Ok(made)
    }

    /// `path` is a skill's folder, or one file.
    fn members(&self, path: &str) -> &[Listed] {
        self.file(path)
            .map_or_else(|| self.below(path), std::slice::from_ref)
    }

    fn packages(&self, paths: &[&str]) -> Result<Vec<Package>> {
        let is_within_limits = |files: &[Listed]| {
            files.len() <= MAX_FILES && files.iter().map(|file| file.size).sum::<u64>() <= MAX_BYTES
        };
        let members: Vec<&[Listed]> = paths.iter().map(|path| self.members(path)).collect();
        let wanted: Vec<&Listed> = members
            .iter()
            .copied()
            .filter(|files| is_within_limits(files))
            .flatten()
            .collect();
        let mut contents = self.read(&wanted)?.into_iter();
        let package = |(path, files): (&&str, &&[Listed])| {
            let start = if self.has(path) {
                path.rfind('/').map_or(0, |slash| slash + 1)
            } else {
                path.len() + usize::from(!path.is_empty())
            };
            let mut package = Package::new(if self.has(path) {
                &path[start..]
            } else {
                MAIN_FILE
            });
            if !is_within_limits(files) {
                let message = format!("has more than {MAX_FILES} files or {} MiB", MAX_BYTES >> 20);
                package
                    .faults
                    .push(Concern::block("too-large", ".", message));
                return package;
            }
            let mut links = Vec::new();
            for (file, bytes) in files.iter().zip(&mut contents) {
                let name = file.path[start..].to_owned();
                match bytes {
                    Ok(target) if file.is_link => {
                        links.push((name, String::from_utf8_lossy(&target).into_owned()))
                    }
                    Ok(bytes) => package.insert(
                        name,
                        File {
                            bytes,
                            is_executable: file.is_executable,
                        },
                    ),
                    Err(error) => package.faults.push(Concern::block(
                        "unreadable",
                        &name,
                        format!("could not be read: {error}"),
                    )),
                }
            }
            package.resolve_links(&links);
            package
        };
        Ok(paths.iter().zip(&members).map(package).collect())
    }

    fn file(&self, path: &str) -> Option<&Listed> {
        self.listing
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.listing[index])
    }

    fn below(&self, folder: &str) -> &[Listed] {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let rest = &self.listing[self.listing.partition_point(|file| file.path < prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// A link's contents are its target.
    fn read(&self, files: &[&Listed]) -> Result<Vec<std::io::Result<Vec<u8>>>> {
        Ok(match &self.store {
            Store::Memory(bytes) => files.iter().map(|_| Ok(bytes.clone())).collect(),
            Store::Disk(root) => {
                let read = |file: &&Listed| match file.is_link {
                    true => fs::read_link(root.join(&file.path))
                        .map(|target| target.into_os_string().into_encoded_bytes()),
                    false => disk::read_bytes(&root.join(&file.path), MAX_BYTES),
                };
                files.par_iter().map(read).collect()
            }
            Store::Git(git, clone) => {
                let ids: String = files
                    .iter()
                    .flat_map(|file| [file.object.as_str(), "\n"])
                    .collect();
                let output = git.pipe(
                    clone.path(),
                    &["--git-dir=.", "cat-file", "--batch="],
                    ids.as_bytes(),
                    &|| Ok(()),
                )?;
                // An empty header line, the bytes, and a line end.
                let mut rest = output.as_slice();
                let next = |file: &&Listed| {
                    let (record, after) = rest
                        .split_at_checked(file.size as usize + 2)
                        .ok_or(std::io::ErrorKind::UnexpectedEof)?;
                    rest = after;
                    Ok(record[1..record.len() - 1].to_vec())
                };
                files.iter().map(next).collect()
            }
        })
    }
}

fn list(folder: &Path, prefix: &str, is_in_skill: bool, listing: &mut Vec<Listed>) -> Result<()> {
    let is_in_skill = is_in_skill || folder.join(MAIN_FILE).exists();
    let is_bounded =
        listing.len() < MAX_LISTED && prefix.matches('/').count() < crate::support::tree::MAX_DEPTH;
    ensure!(
        is_bounded,
        Hinted::new(
            format!(
                "{}: too many files, or too deep",
                text::shorten(&folder.to_string_lossy(), 200)
            ),
            "name a narrower folder"
        )
    );
    for entry in fs::read_dir(folder).with_context(|| format!("{}: not read", folder.display()))? {
        let entry = entry?;
        let (name, metadata) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.metadata()?,
        );
        // People link skills into their skills folder. Within a skill, a link is for the gate to judge.
        let is_linked_skill =
            metadata.is_symlink() && !is_in_skill && entry.path().join(MAIN_FILE).exists();
        if LITTER.contains(&name.as_str()) {
            continue;
        } else if metadata.is_dir() || is_linked_skill {
            list(
                &entry.path(),
                &format!("{prefix}{name}/"),
                is_in_skill,
                listing,
            )?;
        } else {
            let (is_link, is_executable) = (metadata.is_symlink(), disk::is_executable(&metadata));
            listing.push(Listed {
                path: format!("{prefix}{name}"),
                size: metadata.len(),
                is_executable,
                is_link,
                object: String::new(),
            });
        }
    }
    Ok(())
}
