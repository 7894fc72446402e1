//! Reads helpers' files out of a snapshot, within the limits on a package.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::Snapshot;
use crate::helper::MAIN_FILE;
use crate::source::archive::Archive;
use crate::source::git::Repository;
use crate::source::links::Members;
use crate::source::listing::{FileKind, ListedFile};
use crate::source::package::{File, MAX_BYTES, MAX_FILES, Package};
use crate::source::store::Store;
use crate::source::{lfs, submodules};
use crate::support::error;

/// Packages are read in batches that are expected to take at most this much memory.
const MAX_BATCH_BYTES: u64 = MAX_BYTES;
/// The least that a package counts for, which keeps a batch to 256 of them.
const MIN_PACKAGE_BYTES: u64 = MAX_BATCH_BYTES / 256;

/// How many submodules are fetched for one package, those within others included.
const MAX_SUBMODULES: usize = 16;

impl Package {
    /// Reads a skill's folder, its `SKILL.md`, or a subagent's file.
    pub fn read(path: &Path) -> Result<Self> {
        let (snapshot, path_within) = Snapshot::of_disk(path)?;
        snapshot.package(&path_within)
    }
}

impl<'a> Snapshot<'a> {
    /// The text of the file at `path`.
    pub fn text(&self, path: &str) -> Result<String> {
        let package = self.package(path)?;
        if let Some(fault) = package.faults.first() {
            bail!("{path}: {}", fault.message);
        }
        Ok(package.text())
    }

    /// Reads the skill's folder or the single file at `path`, with its large files and submodules.
    pub fn package(&self, path: &str) -> Result<Package> {
        self.whole_package(path, &mut 0)
    }

    /// `fetched` counts the submodules so far.
    fn whole_package(&self, path: &str, fetched: &mut usize) -> Result<Package> {
        let members = self.download(&[path])?;
        let package = self.packages(&[path], &members)?.pop();
        let mut package = package.context("nothing was read")?;
        let Store::Git(repository) = &self.store else {
            return Ok(package);
        };
        lfs::fill_in(&repository.fetcher, &repository.lfs_store(), &mut package);
        for (name, file) in members.iter().flat_map(|members| &members.files) {
            if file.kind != FileKind::Submodule || !package.faults.is_empty() {
                continue;
            }
            match self.submodule(repository, file, fetched) {
                Ok(inner) => package.insert_folder(name, inner),
                Err(cause) => {
                    let (cause, _) = error::message_and_hint(&cause);
                    let reason = format!("is a submodule, and was not fetched: {cause}");
                    package.note_missing(name, reason);
                }
            }
        }
        Ok(package)
    }

    fn submodule(
        &self,
        repository: &Repository<'a>,
        file: &ListedFile,
        fetched: &mut usize,
    ) -> Result<Package> {
        *fetched += 1;
        ensure!(
            *fetched <= MAX_SUBMODULES,
            "there are more than {MAX_SUBMODULES}"
        );
        let address = submodules::address_of(repository, &self.listing, &file.path)?;
        Self::of_git(repository.fetcher, &address, &file.object_id)?.whole_package("", fetched)
    }

    /// Downloads the files at all of `paths` together. Reading them one by one from a repository
    /// would otherwise take a request for each.
    pub fn prefetch(&self, paths: &[&str]) -> Result<()> {
        self.download(paths)?;
        Ok(())
    }

    /// Calls `read`, in parallel, with the index of each of `paths` and the package there, and
    /// returns the results in order. Only one batch of packages is in memory at a time. A
    /// repository's large files and submodules are not fetched.
    pub fn each_package<T: Send>(
        &self,
        paths: &[&str],
        progress: impl Fn() + Sync,
        read: impl Fn(usize, Package) -> T + Sync,
    ) -> Result<Vec<T>> {
        let members = self.download(paths)?;
        let mut results = Vec::with_capacity(paths.len());
        while results.len() < paths.len() {
            let start = results.len();
            let end = start + self.batch_length(&members[start..]);
            let packages = self.packages(&paths[start..end], &members[start..end])?;
            let batch = packages.into_par_iter().enumerate();
            results.par_extend(batch.map(|(index, package)| {
                progress();
                read(start + index, package)
            }));
        }
        Ok(results)
    }

    /// How many of the first packages fit in one batch. It is at least one.
    fn batch_length(&self, packages: &[Members<'_>]) -> usize {
        // A site does not say how large its skills are.
        if matches!(self.store, Store::Site(_)) {
            return 1;
        }
        let mut bytes = 0;
        for (index, members) in packages.iter().enumerate() {
            bytes += self.size(members).max(MIN_PACKAGE_BYTES);
            if bytes > MAX_BATCH_BYTES {
                return index.max(1);
            }
        }
        packages.len()
    }

    /// Finds the files of the package at each of `paths`, and downloads them: in one request, and
    /// in a second those that links lead to.
    fn download(&self, paths: &[&str]) -> Result<Vec<Members<'_>>> {
        static NO_TARGETS: BTreeMap<String, String> = BTreeMap::new();
        let listed = paths.iter().map(|path| self.listing.at(path));
        let mut files: Vec<&ListedFile> = listed
            .filter(|files| files.len() <= MAX_FILES)
            .flatten()
            .collect();
        let mut targets = &NO_TARGETS;
        if files.iter().any(|file| file.kind == FileKind::Link) {
            files.extend(self.links());
            self.store.download(&files)?;
            targets = self.link_targets()?;
        }
        let tree = self.tree(targets);
        let packages: Vec<Members<'_>> = paths
            .iter()
            .map(|path| tree.members(path, &self.prefix_and_main_file(path).0))
            .collect();
        let wanted: Vec<&ListedFile> = packages
            .iter()
            .filter(|members| !members.are_too_many())
            .flat_map(|members| members.files.iter().map(|(_, file)| *file))
            .collect();
        self.store.download(&wanted)?;
        Ok(packages)
    }

    /// The package at each of `paths`. All their files are read at once, in one run of git.
    fn packages(&self, paths: &[&str], members: &[Members<'_>]) -> Result<Vec<Package>> {
        if let Store::Site(site) = &self.store {
            return paths
                .iter()
                .map(|name| site.package(name, unpack_skill))
                .collect();
        }
        let wanted: Vec<&ListedFile> = members
            .iter()
            .filter(|members| self.is_within_limits(members))
            .flat_map(|members| members.regular_files().map(|(_, file)| *file))
            .collect();
        let mut contents = self.store.read(&wanted)?.into_iter();

        let mut packages = Vec::with_capacity(paths.len());
        for (path, members) in paths.iter().zip(members) {
            let mut package = Package::new(self.prefix_and_main_file(path).1);
            if self.is_within_limits(members) {
                fill(&mut package, members, &mut contents);
            } else {
                package.block_as_too_large();
            }
            if !matches!(self.store, Store::Git(_)) {
                lfs::note_pointers(&mut package);
            }
            packages.push(package);
        }
        Ok(packages)
    }

    fn is_within_limits(&self, members: &Members<'_>) -> bool {
        !members.are_too_many() && self.size(members) <= MAX_BYTES
    }

    fn size(&self, members: &Members<'_>) -> u64 {
        let files = members.regular_files();
        files.map(|(_, file)| self.store.size(file)).sum()
    }
}

/// Adds each regular file to `package`, with the next of `contents`. One that could not be read
/// becomes a fault.
fn fill(
    package: &mut Package,
    members: &Members<'_>,
    contents: impl Iterator<Item = io::Result<Vec<u8>>>,
) {
    for ((name, listed), contents) in members.regular_files().zip(contents) {
        match contents {
            Ok(bytes) => {
                let file = File {
                    bytes,
                    is_executable: listed.is_executable,
                };
                package.insert(name.clone(), file);
            }
            Err(error) => package.block_for(name, &error.into()),
        }
    }
    package.faults.extend_from_slice(&members.faults);
}

/// A site should have a skill at its archive's root, but some wrap it in a folder.
fn unpack_skill(packed: &[u8]) -> Result<Package> {
    let snapshot = Snapshot::of_archive(Archive::unpack(packed)?);
    let package = snapshot.package(snapshot.wrapper.as_deref().unwrap_or(""))?;
    ensure!(
        package.files().contains_key(MAIN_FILE) || !package.faults.is_empty(),
        "it is not in the archive"
    );
    Ok(package)
}
