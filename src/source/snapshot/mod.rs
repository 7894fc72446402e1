//! The files of a folder, a git commit, an archive or a site, behind one listing.

mod open;
mod packages;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use super::address::Address;
use super::archive::Archive;
use super::fetcher::Fetcher;
use super::git::Repository;
use super::links::Tree;
use super::listing::{FileKind, ListedFile, Listing};
use super::store::Store;
use super::{folder, submodules};
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;

/// The longest target that Linux lets a link have.
const MAX_LINK_BYTES: u64 = 4096;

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
