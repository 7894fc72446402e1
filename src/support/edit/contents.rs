//! What is at a path that kitroute edits, and what is to take its place.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Action;
use crate::support::config_file::MAX_CONFIG_BYTES;
use crate::support::disk::{self, Access, CheckedPath};
use crate::support::error::Hinted;
use crate::support::transaction::Transaction;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    Missing,
    Text(String),
    Link(PathBuf),
    /// Something that kitroute must not replace, such as a folder or a binary.
    Other,
}

impl Contents {
    /// Reads what `action` would change. A config file is read through a link, but where kitroute
    /// would make the whole file, the link itself is what counts.
    pub fn read(path: &Path, action: &Action) -> Result<Self> {
        match action {
            Action::File(_) | Action::Link(_) => Ok(Self::read_link_or_file(path)),
            Action::Set(..) | Action::Add(..) | Action::Line(_) => Self::read_file(path),
        }
    }

    /// What cannot be read as text is [`Self::Other`], so that it is left alone.
    fn read_link_or_file(path: &Path) -> Self {
        match fs::read_link(path) {
            Ok(target) => Self::Link(target),
            Err(_) => Self::read_file(path).unwrap_or(Self::Other),
        }
    }

    /// Follows links. A link to nothing is an error, not a missing file.
    fn read_file(path: &Path) -> Result<Self> {
        let shown = path.display();
        let bytes = match disk::followed(path).read_bytes(MAX_CONFIG_BYTES) {
            Ok(bytes) => bytes,
            Err(error) if disk::is_absent(&error) && !path.is_symlink() => {
                return Ok(Self::Missing);
            }
            Err(error) => bail!(Hinted::new(
                format!("{shown}: {error}, so nothing was changed"),
                "make it a readable file, or remove it"
            )),
        };
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self::Text(text)),
            Err(_) => bail!(Hinted::new(
                format!("{shown}: it is not UTF-8, so nothing was changed"),
                "save it as UTF-8"
            )),
        }
    }

    /// Has `transaction` put these contents at `path`, unless that no longer holds `expected`.
    pub fn stage(
        &self,
        path: &CheckedPath,
        expected: &Self,
        transaction: &mut Transaction,
    ) -> Result<()> {
        match self {
            Self::Missing | Self::Other => transaction.remove(path)?,
            Self::Text(text) => transaction.write(path, text.as_str(), Access::Shared)?,
            Self::Link(target) => transaction.link(path, target)?,
        }
        // The transaction has noted what is there now, and guards it from here on.
        expected
            .ensure_still_at(path)
            .with_context(|| format!("{}: not written", path.display()))
    }

    fn ensure_still_at(&self, path: &Path) -> Result<()> {
        let current = match self {
            Self::Link(_) => Self::read_link_or_file(path),
            _ => Self::read_file(path)?,
        };
        ensure!(current == *self, disk::changed_meanwhile());
        Ok(())
    }
}
