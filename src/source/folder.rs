//! Lists and reads the files of a source that is a folder on this machine.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use super::listing::{FileKind, IGNORED_NAMES, ListedFile, Listing};
use super::package::MAX_BYTES;
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;
use crate::support::{disk, text, tree};

/// The listing is held in memory, so a folder with more files is refused.
const MAX_LISTED_FILES: usize = 2_000_000;

/// An error quotes at most this many characters of a path that is too deep.
const MAX_QUOTED_CHARACTERS: usize = 200;

/// A folder that the walk has reached.
struct Folder<'a> {
    path: &'a Path,
    /// Its path from the root with a final `/`. It is empty for the root.
    prefix: &'a str,
    /// Whether one of the folders above it is a skill.
    is_below_skill: bool,
}

/// Lists the files at any depth below `root`.
pub fn list(root: &Path) -> Result<Listing> {
    let root = Folder {
        path: root,
        prefix: "",
        is_below_skill: false,
    };
    let mut files = Vec::new();
    walk(&root, &mut files)?;
    Ok(Listing::new(files))
}

fn walk(folder: &Folder<'_>, files: &mut Vec<ListedFile>) -> Result<()> {
    check_limits(folder, files.len())?;
    let is_in_skill = folder.is_below_skill || is_skill(folder.path);
    let entries = fs::read_dir(folder.path)
        .with_context(|| format!("{}: not read", folder.path.display()))?;
    for entry in entries {
        let entry = entry?;
        let metadata = entry.metadata()?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if IGNORED_NAMES.contains(&name.as_str()) {
            continue;
        }
        // People link skills into their skills folder, so such a link is followed. A link within a
        // skill is listed as one, for the gate to judge.
        let is_linked_skill = metadata.is_symlink() && !is_in_skill && is_skill(&entry.path());
        if metadata.is_dir() || is_linked_skill {
            let child = Folder {
                path: &entry.path(),
                prefix: &format!("{}{name}/", folder.prefix),
                is_below_skill: is_in_skill,
            };
            walk(&child, files)?;
        } else {
            let kind = if metadata.is_symlink() {
                FileKind::Link
            } else {
                FileKind::Regular
            };
            files.push(ListedFile {
                path: format!("{}{name}", folder.prefix),
                size: metadata.len(),
                is_executable: disk::is_executable(&metadata),
                kind,
                object_id: String::new(),
            });
        }
    }
    Ok(())
}

fn check_limits(folder: &Folder<'_>, listed: usize) -> Result<()> {
    let depth = folder.prefix.matches('/').count();
    ensure!(
        listed < MAX_LISTED_FILES && depth < tree::MAX_DEPTH,
        Hinted::new(
            format!(
                "{}: too many files, or too deep",
                text::shorten(&folder.path.to_string_lossy(), MAX_QUOTED_CHARACTERS)
            ),
            "name a narrower folder"
        )
    );
    Ok(())
}

fn is_skill(folder: &Path) -> bool {
    folder.join(MAIN_FILE).exists()
}

/// The contents of a file below `root`. Those of a link are the path of its target, as in git.
pub fn read(root: &Path, file: &ListedFile) -> io::Result<Vec<u8>> {
    let path = root.join(&file.path);
    if file.kind == FileKind::Link {
        Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes())
    } else {
        disk::followed(path).read_bytes(MAX_BYTES)
    }
}
