//! What is at a path, and replacing it without a moment in which it is damaged.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::Action;
use crate::support::disk;
use crate::support::error::Hinted;

const MAX_CONFIG_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    Missing,
    Text(String),
    Link(PathBuf),
    /// Something that is not kitroute's to replace.
    Other,
}

impl Contents {
    /// A config file is read through a link. Where kitroute would make the whole file, the link itself is what counts.
    pub fn read(path: &Path, action: &Action) -> Result<Self> {
        let is_whole = matches!(action, Action::File(_) | Action::Link(_));
        if let Some(target) = fs::read_link(path).ok().filter(|_| is_whole) {
            return Ok(Self::Link(target));
        }
        match disk::read_bytes(path, MAX_CONFIG_BYTES).map(String::from_utf8) {
            Ok(Ok(text)) => Ok(Self::Text(text)),
            Err(error) if disk::is_absent(&error) && !path.is_symlink() => Ok(Self::Missing),
            _ if is_whole => Ok(Self::Other),
            Ok(Err(_)) => Err(anyhow!(Hinted::new(
                format!(
                    "{}: it is not UTF-8, so nothing was changed",
                    path.display()
                ),
                "save it as UTF-8"
            ))),
            Err(error) => Err(anyhow!(Hinted::new(
                format!("{}: {error}, so nothing was changed", path.display()),
                "make it a readable file, or remove it"
            ))),
        }
    }

    /// Refuses if the path no longer holds `expected`. Keeps a file's mode, and a link that leads to it.
    pub fn write(&self, path: &Path, expected: &Self) -> Result<()> {
        let like = if matches!(expected, Self::Link(_)) {
            Action::Link(PathBuf::new())
        } else {
            Action::Line(String::new())
        };
        let check = || {
            ensure!(
                Self::read(path, &like)? == *expected,
                Hinted::new(
                    "it changed while kitroute was working on it",
                    "run the command again"
                )
            );
            Ok(())
        };
        let written = || -> Result<()> {
            let real = if matches!(expected, Self::Text(_)) {
                path.canonicalize()?
            } else {
                path.to_owned()
            };
            let folder = real.parent().context("it has no folder")?;
            match self {
                Self::Missing | Self::Other => check().and_then(|()| Ok(fs::remove_file(path)?)),
                Self::Link(target) => {
                    check()?;
                    fs::create_dir_all(folder)?;
                    if *expected != Self::Missing {
                        fs::remove_file(path)?;
                    }
                    Ok(disk::link(target, path)?)
                }
                Self::Text(text) => {
                    check().and_then(|()| Ok(disk::publish(&real, text.as_bytes())?))
                }
            }
        };
        written().with_context(|| format!("{}: not written", path.display()))
    }
}
