//! One change to a file of someone else, as a value that can be shown, made and taken back.

pub mod contents;
pub mod document;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub path: PathBuf,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Gives a key of a JSON or TOML file a value.
    Set(Vec<String>, Value),
    /// Adds a value to a list in a JSON file.
    Add(Vec<String>, Value),
    Line(String),
    File(String),
    Link(PathBuf),
}

impl Edit {
    pub fn set(path: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        Self {
            path: path.to_owned(),
            action: Action::Set(
                keys.iter().map(|&key| key.to_owned()).collect(),
                value.into(),
            ),
        }
    }

    pub fn add(path: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        Self {
            path: path.to_owned(),
            action: Action::Add(
                keys.iter().map(|&key| key.to_owned()).collect(),
                value.into(),
            ),
        }
    }

    pub fn file(path: PathBuf, text: impl Into<String>) -> Self {
        Self {
            path,
            action: Action::File(text.into()),
        }
    }
}
