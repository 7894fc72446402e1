//! kitroute's own JSON files. Each has a `schema`, and one that is damaged or newer is refused, never taken as empty.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk;
use super::error::Hinted;

/// Refuses a stored format from a later release, which this one might misread or damage.
pub fn check_schema(version: Option<u64>, path: &Path) -> Result<()> {
    match version {
        Some(version @ 2..) => {
            bail!(Hinted::new(
                format!(
                    "{}: it has schema {version}, and this kitroute knows only 1",
                    path.display()
                ),
                "upgrade kitroute"
            ))
        }
        _ => Ok(()),
    }
}

/// None if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match disk::read_bytes(path, 1 << 30) {
        Err(error) if disk::is_absent(&error) => return Ok(None),
        other => other.with_context(|| format!("{}: not read", path.display()))?,
    };
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    check_schema(json["schema"].as_u64(), path)?;
    let hint = "hint: restore it, or move it away to go on without what it held";
    serde_json::from_value(json)
        .map(Some)
        .map_err(|_| anyhow!("{}: it is damaged\n{hint}", path.display()))
}

/// Durably, and for the user's eyes only.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        schema: u32,
        #[serde(flatten)]
        value: &'a T,
    }
    let json = serde_json::to_string_pretty(&Versioned { schema: 1, value })? + "\n";
    disk::keep(path, json.as_bytes()).with_context(|| format!("{}: not written", path.display()))
}

/// The JSON files in `folder`, in the order of their names.
pub fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    disk::files_in(folder, "json")
}

/// Refuses to let a later release's file be written over. Its first JSON value has the version.
pub fn check_file(path: &Path) -> Result<()> {
    let file = path
        .is_file()
        .then(|| std::fs::File::open(path).ok())
        .flatten();
    let first = file.and_then(|file| {
        serde_json::Deserializer::from_reader(std::io::BufReader::new(file))
            .into_iter::<serde_json::Value>()
            .next()?
            .ok()
    });
    check_schema(first.and_then(|first| first["schema"].as_u64()), path)
}
