//! The files of a folder, a git commit, an archive or a site, behind one listing, and the packages
//! that can be read from them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::address::Address;
use super::archive::{self, Archive};
use super::fetcher::Fetcher;
use super::git::Repository;
use super::links::{Members, Tree};
use super::listing::{FileKind, ListedFile, Listing};
use super::origin::{Origin, Via};
use super::package::{File, MAX_BYTES, MAX_FILES, Package};
use super::site::Site;
use super::store::Store;
use super::{folder, ignored, lfs, submodules};
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;
use crate::support::{disk, error};

/// Packages are read in batches that are expected to take at most this much memory.
const MAX_BATCH_BYTES: u64 = MAX_BYTES;
/// The least that a package counts for, which keeps a batch to 256 of them.
const MIN_PACKAGE_BYTES: u64 = MAX_BATCH_BYTES / 256;

/// The longest target that Linux lets a link have.
const MAX_LINK_BYTES: u64 = 4096;
/// How many submodules are fetched for one package, those within others included.
const MAX_SUBMODULES: usize = 16;

pub struct Snapshot<'a> {
    /// The commit that was fetched, if the source is a git repository.
    pub commit: Option<String>,
    listing: Listing,
    /// The files of a local source that were left out of the listing, since git ignores them.
    ignored: BTreeSet<String>,
    /// The one folder that holds all of an archive, if there is one.
    wrapper: Option<String>,
    /// What each link points to. They are all read when the first is met.
    targets: OnceLock<BTreeMap<String, String>>,
    store: Store<'a>,
}

impl<'a> Fetcher<'a> {
    /// The files at `origin`, and the path among them that it names.
    pub fn open(&self, origin: &Origin) -> Result<(Snapshot<'a>, String)> {
        let source = &origin.source;
        match origin.via {
            Via::Git => {
                let reference = origin.reference.as_deref().unwrap_or("HEAD");
                let snapshot = Snapshot::of_git(*self, source, reference)?;
                Ok((snapshot, origin.path.clone()))
            }
            Via::Folder => {
                // Joining an empty path leaves a final slash, which a file's path must not have.
                let path = Path::new(source.expose()).join(&origin.path);
                let (mut snapshot, within) =
                    Snapshot::of_disk(&path.components().collect::<PathBuf>())?;
                snapshot.leave_out_ignored(self)?;
                Ok((snapshot, within))
            }
            Via::Url => {
                let bytes = self.get(source, disk::MAX_FILE_BYTES)?;
                Ok((Snapshot::of_file(MAIN_FILE, bytes), String::new()))
            }
            Via::Archive => {
                let packed = match origin.remote_url() {
                    Some(_) => self.get(source, archive::MAX_BYTES)?,
                    None => disk::followed(source.expose())
                        .read_bytes(archive::MAX_BYTES)
                        .with_context(|| format!("{source}: not read"))?,
                };
                let archive = Archive::unpack(&packed).with_context(|| source.clone())?;
                let snapshot = Snapshot::of_archive(archive);
                let within = snapshot.place_of(&origin.path);
                Ok((snapshot, within))
            }
            Via::Site => {
                let site = Site::open(*self, source)?;
                let snapshot = Snapshot::new(site.list(), Store::Site(site));
                Ok((snapshot, origin.path.clone()))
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
    fn new(listing: Listing, store: Store<'a>) -> Self {
        Self {
            commit: None,
            listing,
            ignored: BTreeSet::new(),
            wrapper: None,
            targets: OnceLock::new(),
            store,
        }
    }

    fn of_file(name: &str, bytes: Vec<u8>) -> Self {
        let listing = Listing::of_file(name, bytes.len() as u64);
        Self::new(listing, Store::Memory([(name.to_owned(), bytes)].into()))
    }

    fn of_archive(archive: Archive) -> Self {
        let wrapper = archive.only_folder().map(str::to_owned);
        let (listing, contents) = archive.into_parts();
        Self {
            wrapper,
            ..Self::new(listing, Store::Memory(contents))
        }
    }

    /// Where an origin's `path` is in a repository, an archive or a site. An archive's wrapper often
    /// has a version in its name, so a path may leave it out, or have that of an earlier version.
    pub fn place_of(&self, path: &str) -> String {
        if let Some(wrapper) = &self.wrapper
            && self.listing.at(path).is_empty()
        {
            let below_first = path.split_once('/').map(|(_, below)| below);
            for below in [Some(path), below_first].into_iter().flatten() {
                let place = format!("{wrapper}/{below}");
                if !self.listing.at(&place).is_empty() {
                    return place;
                }
            }
            if below_first.is_none() && self.has(&format!("{wrapper}/{MAIN_FILE}")) {
                return wrapper.clone();
            }
        }
        path.to_owned()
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
        let snapshot = Self::new(listing, Store::Disk(root.to_owned()));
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

    fn of_git(fetcher: Fetcher<'a>, address: &Address, reference: &str) -> Result<Self> {
        let repository = Repository::fetch(fetcher, address, reference)?;
        Ok(Self {
            commit: Some(repository.commit.clone()),
            ..Self::new(repository.list()?, Store::Git(repository))
        })
    }

    /// The paths of the files below `folder`, links and submodules left out.
    pub fn paths(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.listing
            .below(folder)
            .iter()
            .filter(|file| file.kind == FileKind::Regular)
            .map(|file| file.path.as_str())
    }

    /// Keeps only the files and links whose paths are wanted.
    pub fn retain(&mut self, is_wanted: impl FnMut(&str) -> bool) {
        self.listing.retain(is_wanted);
    }

    /// Whether there is a file or a link at `path`.
    pub fn has(&self, path: &str) -> bool {
        let file = self.listing.file(path);
        file.is_some_and(|file| file.kind != FileKind::Submodule)
    }

    /// The folder that `path` leads to through links, or else `path` itself. Fails if it lies in a
    /// submodule, which is a source of its own.
    pub fn follow<'p>(&'p self, path: &'p str) -> Result<&'p str> {
        let ends = path.match_indices('/').map(|(slash, _)| slash);
        let mut files = ends
            .chain([path.len()])
            .filter_map(|end| self.listing.file(&path[..end]));
        let Some(file) = files.find(|file| file.kind != FileKind::Regular) else {
            return Ok(path);
        };
        if let (FileKind::Submodule, Store::Git(repository)) = (file.kind, &self.store) {
            bail!(Hinted::new(
                format!("{}: `{}` is a submodule", repository.address, file.path),
                match submodules::address_of(repository, &self.listing, &file.path) {
                    Ok(address) => format!("add the helper from {address}"),
                    Err(_) => "add the helper from the submodule's own repository".to_owned(),
                }
            ));
        }
        let real = self.tree(self.link_targets()?).real_path(path);
        let folder =
            real.and_then(|real| self.listing.below(&real).first()?.path.get(..real.len()));
        Ok(folder.unwrap_or(path))
    }

    /// git's id for a folder. None if the source is not in git, or has no such folder.
    pub fn tree_id(&self, folder: &str) -> Option<String> {
        let Store::Git(repository) = &self.store else {
            return None;
        };
        repository.tree_id(folder).ok()
    }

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

    fn links(&self) -> impl Iterator<Item = &ListedFile> {
        let files = self.listing.below("").iter();
        files.filter(|file| file.kind == FileKind::Link)
    }

    /// A link that cannot be read has no target, and is reported as leading nowhere.
    fn link_targets(&self) -> Result<&BTreeMap<String, String>> {
        if let Some(targets) = self.targets.get() {
            return Ok(targets);
        }
        let mut links: Vec<&ListedFile> = self.links().collect();
        self.store.download(&links)?;
        links.retain(|link| self.store.size(link) <= MAX_LINK_BYTES);
        let mut targets = BTreeMap::new();
        for (link, contents) in links.iter().zip(self.store.read(&links)?) {
            if let Ok(target) = contents {
                let target = String::from_utf8_lossy(&target).into_owned();
                targets.insert(link.path.clone(), target);
            }
        }
        Ok(self.targets.get_or_init(|| targets))
    }

    fn tree<'s>(&'s self, targets: &'s BTreeMap<String, String>) -> Tree<'s> {
        Tree {
            listing: &self.listing,
            targets,
            is_published: !matches!(self.store, Store::Disk(_)),
        }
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
