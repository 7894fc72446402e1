//! What is at a path, and how to replace it without a moment in which it is damaged.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Action;
use crate::support::config_file::MAX_CONFIG_BYTES;
use crate::support::disk;
use crate::support::error::Hinted;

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

    /// Puts these contents at `path`, unless it no longer holds `expected`. A file keeps its mode,
    /// and a link that leads to it stays a link.
    pub fn write(&self, path: &Path, expected: &Self) -> Result<()> {
        self.replace(path, expected)
            .with_context(|| format!("{}: not written", path.display()))
    }

    fn replace(&self, path: &Path, expected: &Self) -> Result<()> {
        let real = match expected {
            Self::Text(_) => path.canonicalize()?,
            _ => path.to_owned(),
        };
        let folder = real.parent().context("it has no folder")?;
        expected.ensure_still_at(path)?;
        match self {
            Self::Missing | Self::Other => fs::remove_file(path)?,
            Self::Text(text) => {
                disk::trusted(&real).write(text.as_bytes(), disk::Access::Shared)?
            }
            Self::Link(target) => {
                fs::create_dir_all(folder)?;
                if *expected != Self::Missing {
                    fs::remove_file(path)?;
                }
                disk::trusted(path).create_link(target)?;
            }
        }
        Ok(())
    }

    fn ensure_still_at(&self, path: &Path) -> Result<()> {
        let current = match self {
            Self::Link(_) => Self::read_link_or_file(path),
            _ => Self::read_file(path)?,
        };
        ensure!(
            current == *self,
            Hinted::new(
                "it changed while kitroute was working on it",
                "run the command again"
            )
        );
        Ok(())
    }
}
