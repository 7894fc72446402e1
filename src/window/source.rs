//! Reads a source file as text, and names it in replies.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use crate::support::error::Hinted;
use crate::support::{disk, text};

/// A larger file is refused, since it would be held in memory whole.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// An error quotes at most this many characters of a path that an agent gave.
pub const SHOWN_PATH_CHARACTERS: usize = 200;

/// Reads a text file of any usual encoding. Errors call the file `name`.
pub fn read_source(path: &disk::ReadablePath, name: &str) -> Result<String> {
    ensure!(
        !path.is_dir(),
        Hinted::new(format!("{name}: it is a folder"), "name a file in it")
    );
    let bytes = path
        .read_bytes(MAX_TEXT_BYTES)
        .with_context(|| format!("{name}: not read"))?;
    let source = text::decode(bytes);
    ensure!(!source.contains('\0'), "{name}: it is a binary, not text");
    Ok(source)
}

/// `path` relative to the repository if it lies below it, and otherwise in full.
pub fn display_path(repo: &Path, path: &Path) -> String {
    match disk::relative(repo, path) {
        Some(relative) if !relative.is_empty() => relative,
        _ => path.to_string_lossy().into_owned(),
    }
}
