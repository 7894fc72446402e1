//! kitroute's own JSON files. Each has a `schema`, and a file that is damaged or from a later
//! release is refused, never taken as empty.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::disk::{self, Access, CheckedPath, ReadablePath};
use super::error::Hinted;

/// The version of the stored formats that this release reads and writes.
const SCHEMA: u64 = 1;

/// A larger file is refused, since it would be read into memory whole.
const MAX_STORED_BYTES: u64 = 1 << 30;

#[derive(Serialize)]
struct Versioned<'a, T> {
    schema: u64,
    #[serde(flatten)]
    value: &'a T,
}

/// Reads a stored file. None if there is no such file.
pub fn read<T: DeserializeOwned>(path: &ReadablePath) -> Result<Option<T>> {
    let bytes = match path.read_bytes(MAX_STORED_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if disk::is_absent(&error) => return Ok(None),
        Err(error) => return Err(error).context(format!("{}: not read", path.display())),
    };
    // What is not JSON becomes null, and is refused below like JSON of the wrong shape.
    let json: Value = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
    check_schema(json["schema"].as_u64(), path)?;
    match serde_json::from_value(json) {
        Ok(value) => Ok(Some(value)),
        Err(_) => bail!(Hinted::new(
            format!("{}: it is damaged", path.display()),
            "restore it, or move it away to go on without what it held"
        )),
    }
}

/// Writes `value` with its schema, durably, in a file that only the user may read.
pub fn write(path: &CheckedPath, value: &impl Serialize) -> Result<()> {
    path.write(to_json(value)?.as_bytes(), Access::Private)
        .with_context(|| format!("{}: not written", path.display()))
}

/// The text of the file that holds `value`.
pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    let versioned = Versioned {
        schema: SCHEMA,
        value,
    };
    Ok(serde_json::to_string_pretty(&versioned)? + "\n")
}

/// The JSON files in `folder`, in the order of their names.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    disk::files_in(folder, "json")
}

/// Refuses a format from a later release, which this one might misread or damage.
pub fn check_schema(version: Option<u64>, path: &Path) -> Result<()> {
    if let Some(version) = version
        && version > SCHEMA
    {
        bail!(Hinted::new(
            format!(
                "{}: it has schema {version}, and this kitroute knows only {SCHEMA}",
                path.display()
            ),
            "upgrade kitroute"
        ));
    }
    Ok(())
}

/// Refuses to let a later release's file be overwritten.
pub fn check_file(path: &ReadablePath) -> Result<()> {
    check_schema(schema_of(path), path)
}

/// The schema in a file's first JSON value. A file that is missing, unreadable or damaged has none,
/// and so is not known to be from a later release.
fn schema_of(path: &ReadablePath) -> Option<u64> {
    let reader = BufReader::new(path.open().ok()?);
    let mut values = serde_json::Deserializer::from_reader(reader).into_iter::<Value>();
    values.next()?.ok()?["schema"].as_u64()
}
