//! A pack: the pages of one import in one file, which is replaced whole and never edited.
//!
//! It is NDJSON: `{"schema": 1}`, and then `{"path": …, "text": …}` for each page.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::page::{self, Page};
use super::source::Layer;
use crate::support::{disk, stored};
use crate::technology::Technologies;

const FOLDER: &str = "raw/external-catalogs";

#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// Its place in a wiki.
    pub path: String,
    pub text: String,
    /// Where its line starts in the pack.
    #[serde(skip)]
    pub offset: u64,
}

pub fn path(wiki: &Path, name: &str) -> PathBuf {
    wiki.join(FOLDER).join(format!("{name}.ndjson"))
}

pub fn all_in(wiki: &Path) -> Vec<PathBuf> {
    disk::files_in(&wiki.join(FOLDER), "ndjson")
}

pub fn write(path: &Path, pages: Vec<Packed>) -> Result<()> {
    stored::check_file(path)?;
    let mut bytes = b"{\"schema\":1}\n".to_vec();
    for page in pages {
        serde_json::to_writer(&mut bytes, &page)?;
        bytes.push(b'\n');
    }
    disk::publish(path, &bytes).with_context(|| format!("{}: not written", path.display()))
}

/// None for each line that is damaged.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Option<Packed>> + use<>> {
    let mut lines = BufReader::with_capacity(1 << 16, File::open(path)?)
        .split(b'\n')
        .map_while(Result::ok);
    let header = lines.next().unwrap_or_default();
    let schema =
        serde_json::from_slice::<serde_json::Value>(&header).unwrap_or_default()["schema"].as_u64();
    ensure!(schema.is_some(), "it is not a pack");
    stored::check_schema(schema, path)?;
    Ok(lines.scan(header.len() as u64 + 1, |next, line| {
        let offset = std::mem::replace(next, *next + line.len() as u64 + 1);
        Some(
            serde_json::from_slice(&line)
                .ok()
                .map(|page| Packed { offset, ..page }),
        )
    }))
}

impl Packed {
    pub fn parse(&self, pack: &Path, technologies: &Technologies) -> Option<Page> {
        let (page, _) = page::parse(
            &self.path,
            &format!("{}#{}", pack.display(), self.offset),
            &self.text,
            technologies,
        );
        page.map(|page| Page {
            layer: Layer::Imported,
            ..page
        })
    }
}

/// `address` is a page's `path`: the pack's, `#`, and an offset.
pub fn text_at(address: &str) -> Option<String> {
    let (pack, offset) = address.rsplit_once('#')?;
    let mut file = File::open(pack).ok()?;
    file.seek(SeekFrom::Start(offset.parse().ok()?)).ok()?;
    let line = BufReader::new(file.take(2 * disk::MAX_FILE_BYTES))
        .split(b'\n')
        .next()?
        .ok()?;
    serde_json::from_slice::<Packed>(&line)
        .ok()
        .map(|page| page.text)
}
