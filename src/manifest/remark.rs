//! What `check` has to say.

use std::path::{MAIN_SEPARATOR, Path};

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct CheckReport {
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// Whether `kitroute lock` would settle any of them.
    pub is_outdated: bool,
}

#[derive(Serialize)]
pub struct Remark {
    pub kind: RemarkKind,
    pub message: String,
    /// The file that it is about, within the repository.
    pub path: String,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RemarkKind {
    /// A technology came, went or changed its major version.
    Technology,
    /// A committed helper came, went, was changed or has another verdict.
    Helper,
    Suggestion,
    /// The gate has found something in a committed helper.
    Gate,
    /// A helper's files are not those that the lock of helpers pins.
    Pin,
    /// The project breaks a rule of its own wiki or config.
    Policy,
    /// A file is missing or could not be read.
    File,
}

impl Remark {
    pub(super) fn new(kind: RemarkKind, message: String, path: &str) -> Self {
        Self {
            kind,
            message,
            path: path.to_owned(),
            line: None,
        }
    }

    /// Whether it is a difference from the committed manifest, which `kitroute lock` settles.
    pub fn is_drift(&self) -> bool {
        matches!(
            self.kind,
            RemarkKind::Technology | RemarkKind::Helper | RemarkKind::Suggestion
        )
    }
}

/// `text` with each path in it made relative to `repo`, since a CI log should not show the runner's
/// folders.
pub(super) fn with_relative_paths(text: &str, repo: &Path) -> String {
    text.replace(&format!("{}{MAIN_SEPARATOR}", repo.display()), "")
}
