//! A pack: the pages of one import in one file, which is replaced whole and never edited.
//!
//! It is NDJSON: `{"schema": 1}`, and then `{"path": …, "text": …}` for each page.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::layer::Layer;
use super::page::{self, Page};
use crate::support::disk::{self, Access, CheckedPath};
use crate::support::stored;
use crate::support::transaction::Transaction;
use crate::technology::Technologies;

const FOLDER: &str = "raw/external-catalogs";
const HEADER: &[u8] = b"{\"schema\":1}\n";

/// A pack may hold 100,000 pages, so it is read in large pieces.
const BUFFER_BYTES: usize = 64 << 10;

/// A line is one page, with room for JSON's escapes.
const MAX_LINE_BYTES: u64 = 2 * disk::MAX_FILE_BYTES;

/// One page of a pack.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// Its place in a wiki.
    pub path: String,
    pub text: String,
    /// Where its line starts in the pack.
    #[serde(skip)]
    pub offset: u64,
}

impl Packed {
    /// The page, with the address that `text_at` takes as its path.
    pub fn parse(&self, pack: &Path, technologies: &Technologies) -> Option<Page> {
        let address = format!("{}#{}", pack.display(), self.offset);
        // The import checked the page, and nobody can mend one within a pack.
        let (page, _findings) = page::parse(&self.path, &address, &self.text, technologies);
        Some(Page {
            layer: Layer::Imported,
            ..page?
        })
    }
}

/// Where `wiki` keeps the pack of the import with this name.
pub fn path(wiki: &Path, name: &str) -> PathBuf {
    wiki.join(FOLDER).join(format!("{name}.ndjson"))
}

/// The paths of the packs in `wiki`.
pub fn all_in(wiki: &Path) -> Vec<PathBuf> {
    disk::entries_in(&wiki.join(FOLDER), "ndjson")
}

pub fn stage(path: &CheckedPath, pages: Vec<Packed>, transaction: &mut Transaction) -> Result<()> {
    stored::check_file(path)?;
    let mut bytes = HEADER.to_vec();
    for page in pages {
        serde_json::to_writer(&mut bytes, &page)?;
        bytes.push(b'\n');
    }
    transaction.write(path, bytes, Access::Shared)
}

/// The pages of a pack, with None for each line that is damaged.
pub fn read(path: &Path) -> Result<impl Iterator<Item = io::Result<Option<Packed>>> + use<>> {
    let mut lines =
        BufReader::with_capacity(BUFFER_BYTES, disk::trusted(path).open()?).split(b'\n');
    let header = lines.next().transpose()?.unwrap_or_default();
    let schema = schema_in(&header);
    ensure!(schema.is_some(), "it is not a pack");
    stored::check_schema(schema, path)?;

    let mut next_offset = header.len() as u64 + 1;
    Ok(lines.map(move |line| {
        let line = line?;
        let offset = next_offset;
        next_offset += line.len() as u64 + 1;
        Ok(parse_line(&line, offset))
    }))
}

/// The text of the page at `address`, which is the pack's path, `#`, and an offset. None if the
/// pack has been removed or replaced since.
pub(super) fn text_at(address: &str) -> Option<String> {
    let (pack, offset) = address.rsplit_once('#')?;
    let offset = offset.parse().ok()?;
    let mut file = disk::trusted(pack).open().ok()?;
    file.seek(SeekFrom::Start(offset)).ok()?;
    let mut lines = BufReader::new(file.take(MAX_LINE_BYTES)).split(b'\n');
    let line = lines.next()?.ok()?;
    Some(parse_line(&line, offset)?.text)
}

fn schema_in(header: &[u8]) -> Option<u64> {
    let header: serde_json::Value = serde_json::from_slice(header).ok()?;
    header["schema"].as_u64()
}

fn parse_line(line: &[u8], offset: u64) -> Option<Packed> {
    let page = serde_json::from_slice(line).ok()?;
    Some(Packed { offset, ..page })
}
