//! One change to someone else's file, as a value that can be shown, made and taken back.

pub mod contents;
pub mod document;
mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disk;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub path: PathBuf,
    pub action: Action,
}

/// What an edit puts in its file. A list of keys is a path through nested tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Gives a key of a JSON or TOML file a value.
    Set(Vec<String>, Value),
    /// Adds a value to a list in a JSON file.
    Add(Vec<String>, Value),
    /// Adds a line to the end of a text file.
    Line(String),
    /// Writes a whole file with this text.
    File(String),
    /// Makes a link to this folder.
    Link(PathBuf),
}

impl Edit {
    pub fn set(path: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        Self {
            path: path.to_owned(),
            action: Action::Set(owned(keys), value.into()),
        }
    }

    pub fn add(path: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        Self {
            path: path.to_owned(),
            action: Action::Add(owned(keys), value.into()),
        }
    }

    pub fn file(path: PathBuf, text: impl Into<String>) -> Self {
        Self {
            path,
            action: Action::File(text.into()),
        }
    }

    /// The file that it really changes. A config is edited through a link, while a whole file or a
    /// link is made where its path stands.
    pub fn real_path(&self) -> PathBuf {
        match self.action {
            Action::File(_) | Action::Link(_) => disk::real_place(&self.path),
            Action::Set(..) | Action::Add(..) | Action::Line(_) => disk::real_path(&self.path),
        }
    }
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| key.to_owned()).collect()
}

/// What a JSON or TOML document has at a path of keys.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Table {
        is_empty: bool,
    },
    List {
        is_empty: bool,
    },
    Scalar,
    Missing,
    /// One of the keys on the way holds something that is not a table.
    Blocked,
}

/// How the first line of `text` ends, which is how new lines are to end.
fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((line, _)) if line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
