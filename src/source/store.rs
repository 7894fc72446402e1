//! Where the contents of a snapshot's files are.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::folder;
use super::git::Repository;
use super::listing::ListedFile;
use super::site::Site;

pub enum Store<'a> {
    Disk(PathBuf),
    Git(Repository<'a>),
    /// One downloaded file, or those of an archive, by path.
    Memory(BTreeMap<String, Vec<u8>>),
    /// It gives whole skills, and no single files.
    Site(Site<'a>),
}

impl Store<'_> {
    /// Brings `files` to this machine, in one request, if they are not here yet.
    pub fn download(&self, files: &[&ListedFile]) -> Result<()> {
        match self {
            Self::Git(repository) => repository.download(files),
            _ => Ok(()),
        }
    }

    /// The size of a file that has been downloaded.
    pub fn size(&self, file: &ListedFile) -> u64 {
        match self {
            Self::Git(repository) => repository.size(file),
            _ => file.size,
        }
    }

    /// The contents of each of `files`. Those of a link are the path of its target.
    pub fn read(&self, files: &[&ListedFile]) -> Result<Vec<io::Result<Vec<u8>>>> {
        match self {
            Self::Disk(root) => Ok(files
                .par_iter()
                .map(|file| folder::read(root, file))
                .collect()),
            Self::Git(repository) => repository.read(files),
            Self::Memory(contents) => Ok(files
                .iter()
                .map(|file| contents.get(&file.path).cloned())
                .map(|bytes| bytes.ok_or(io::ErrorKind::NotFound.into()))
                .collect()),
            Self::Site(_) => bail!("a site gives only whole skills"),
        }
    }
}
