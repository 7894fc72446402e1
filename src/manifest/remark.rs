//! One thing that `check` has to say.

use serde::Serialize;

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
    /// A committed helper came, went or has another verdict.
    Helper,
    Suggestion,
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
