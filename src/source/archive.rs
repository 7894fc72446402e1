//! Unpacks a zip or a tar archive into memory. Nothing of it is written to disk here.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use tar::EntryType;

use super::listing::{FileKind, IGNORED_NAMES, ListedFile, Listing};
use crate::support::error::Hinted;
use crate::support::text;

/// The limits on an archive, packed or unpacked, which bound the memory that it takes.
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 50_000;
/// The longest path that Linux takes.
const MAX_NAME_BYTES: usize = 4096;

/// A `.skill` file is a zip.
const EXTENSIONS: [&str; 5] = [".zip", ".skill", ".tar.gz", ".tgz", ".tar"];

/// Where a tar archive has the word `ustar`.
const TAR_MAGIC_OFFSET: usize = 257;
const ANY_EXECUTE_BIT: u32 = 0o111;

/// Whether the name of a file says that it is an archive.
pub fn has_extension(name: &str) -> bool {
    let name = name.to_lowercase();
    EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}

#[derive(Default)]
pub struct Archive {
    /// By path. The contents of a link are the path of its target.
    files: BTreeMap<String, (ListedFile, Vec<u8>)>,
    entries: usize,
    bytes: u64,
}

impl Archive {
    /// The format is told by the first bytes, since a download need not have a telling name.
    pub fn unpack(packed: &[u8]) -> Result<Self> {
        let mut archive = Self::default();
        let after_tar_header = packed.get(TAR_MAGIC_OFFSET..).unwrap_or(&[]);
        if packed.starts_with(b"\x1f\x8b") {
            archive.read_tar(MultiGzDecoder::new(packed))?;
        } else if after_tar_header.starts_with(b"ustar") {
            archive.read_tar(packed)?;
        } else if packed.starts_with(b"PK") {
            archive.read_zip(packed)?;
        } else {
            bail!(Hinted::new(
                "it is not a zip or a tar archive",
                "give the address of the download itself; that of a repository may end in .git"
            ));
        }
        archive.check_no_file_is_a_folder()?;
        Ok(archive)
    }

    fn read_zip(&mut self, packed: &[u8]) -> Result<()> {
        let mut zip = zip::ZipArchive::new(Cursor::new(packed)).map_err(damaged)?;
        check_count(zip.len())?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(damaged)?;
            if entry.is_dir() {
                continue;
            }
            let kind = if entry.is_symlink() {
                FileKind::Link
            } else {
                FileKind::Regular
            };
            let name = entry.name().to_owned();
            self.add(&name, kind, entry.unix_mode().unwrap_or(0), entry)?;
        }
        Ok(())
    }

    fn read_tar(&mut self, unpacked: impl Read) -> Result<()> {
        // This also bounds what is no file's contents, such as a header with a long name.
        let mut tar = tar::Archive::new(unpacked.take(2 * MAX_BYTES));
        for entry in tar.entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            self.entries += 1;
            check_count(self.entries)?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let mode = entry.header().mode().unwrap_or(0);
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            match entry.header().entry_type() {
                EntryType::Directory | EntryType::XGlobalHeader => {}
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.add(&name, FileKind::Regular, mode, entry)?;
                }
                EntryType::Symlink => self.add(&name, FileKind::Link, 0, target.as_slice())?,
                // A hard link names its target from the archive's root.
                EntryType::Link => {
                    let up = "../".repeat(safe_path(&name)?.matches('/').count());
                    self.add(&name, FileKind::Link, 0, up.as_bytes().chain(&target[..]))?;
                }
                _ => bail!("`{}` in it is not a file, a folder or a link", shown(&name)),
            }
        }
        // The checksum of a compressed stream comes after the last entry.
        std::io::copy(&mut tar.into_inner(), &mut std::io::sink()).map_err(damaged)?;
        Ok(())
    }

    fn add(&mut self, name: &str, kind: FileKind, mode: u32, contents: impl Read) -> Result<()> {
        let path = safe_path(name)?;
        if path.split('/').any(is_litter) {
            return Ok(());
        }
        // The size that an archive states may be false.
        let mut bytes = Vec::new();
        let mut contents = contents.take(MAX_BYTES - self.bytes + 1);
        contents.read_to_end(&mut bytes).map_err(damaged)?;
        self.bytes += bytes.len() as u64;
        ensure!(
            self.bytes <= MAX_BYTES,
            too_large(format!("unpacks to more than {} MiB", MAX_BYTES >> 20))
        );
        let listed = ListedFile {
            path: path.clone(),
            size: bytes.len() as u64,
            is_executable: mode & ANY_EXECUTE_BIT != 0,
            kind,
            ..ListedFile::default()
        };
        self.files.insert(path, (listed, bytes));
        Ok(())
    }

    /// An entry below a link is the usual way to make an unpacker write elsewhere.
    fn check_no_file_is_a_folder(&self) -> Result<()> {
        for path in self.files.keys() {
            for (slash, _) in path.match_indices('/') {
                ensure!(
                    !self.files.contains_key(&path[..slash]),
                    "`{}` in the archive lies below a file or a link",
                    shown(path)
                );
            }
        }
        Ok(())
    }

    /// The folder that has all of the files, if there is one.
    pub fn only_folder(&self) -> Option<&str> {
        let (first, _) = self.files.keys().next()?.split_once('/')?;
        let (last, _) = self.files.keys().next_back()?.split_once('/')?;
        (first == last).then_some(first)
    }

    /// The listing, and the contents by path.
    pub fn into_parts(self) -> (Listing, BTreeMap<String, Vec<u8>>) {
        let mut listed = Vec::new();
        let mut contents = BTreeMap::new();
        for (path, (file, bytes)) in self.files {
            listed.push(file);
            contents.insert(path, bytes);
        }
        (Listing::new(listed), contents)
    }
}

/// An entry's name as a path with `/`. Fails if it is absolute or goes up.
fn safe_path(name: &str) -> Result<String> {
    let has_drive = name.as_bytes().get(1) == Some(&b':');
    let goes_up = name.split(['/', '\\']).any(|part| part == "..");
    text::join_path("", name)
        .filter(|path| (1..=MAX_NAME_BYTES).contains(&path.len()) && !has_drive && !goes_up)
        .with_context(|| format!("`{}` leads out of the archive", shown(name)))
}

/// What tools leave in a folder, and what macOS adds when it packs one.
fn is_litter(name: &str) -> bool {
    IGNORED_NAMES.contains(&name) || name == "__MACOSX" || name.starts_with("._")
}

fn shown(name: &str) -> String {
    const MAX_QUOTED_CHARACTERS: usize = 100;
    text::shorten(name, MAX_QUOTED_CHARACTERS).into_owned()
}

fn check_count(entries: usize) -> Result<()> {
    ensure!(
        entries <= MAX_ENTRIES,
        too_large(format!("has more than {MAX_ENTRIES} entries"))
    );
    Ok(())
}

fn too_large(fault: String) -> Hinted {
    Hinted::new(
        format!("the archive {fault}"),
        "unpack it yourself, and add the helper's folder",
    )
}

fn damaged(cause: impl std::fmt::Display) -> Hinted {
    Hinted::new(
        format!("the archive was not unpacked: {cause}"),
        "download it again, or unpack it yourself and add the folder",
    )
}
