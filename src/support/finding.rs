//! Findings: faults in single files, which are reported to the user and do not stop the run.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error;

/// A fault in a file. The message never quotes a line, which might hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    pub line: Option<u32>,
    pub code: Code,
    pub message: String,
}

/// The kind of a finding. Scripts match on these names, so add to them, but never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unreadable,
    Syntax,
    Truncated,
    DanglingLink,
    OutsideRepository,
    NoDescription,
    NotAHelper,
    Shadowed,
    UnknownKey,
    BadValue,
    DuplicateKey,
    UnknownTechnology,
    NewerSchema,
    Misplaced,
    ProtectedKey,
    DeadLink,
    AmbiguousLink,
    Duplicate,
    Contradiction,
    Orphan,
    NotEmbedded,
    ServerFailed,
    Deprecated,
    Interrupted,
    NotInstalled,
    OtherVersion,
    NotCommitted,
}

impl Code {
    /// Whether `wiki lint` fails on it.
    pub fn is_error(self) -> bool {
        !matches!(
            self,
            Self::Orphan | Self::AmbiguousLink | Self::Shadowed | Self::Interrupted
        )
    }
}

impl Finding {
    pub fn new(code: Code, path: impl AsRef<Path>, message: impl Into<String>) -> Self {
        Self {
            path: path.as_ref().to_string_lossy().into_owned(),
            line: None,
            code,
            message: message.into(),
        }
    }

    /// Sets the line, counted from 1.
    pub fn at(self, line: impl Into<Option<u32>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn unreadable(path: impl AsRef<Path>, error: &std::io::Error) -> Self {
        Self::new(Code::Unreadable, path, format!("not read: {error}"))
    }

    /// For an error about the file at `path`, with its hint. The path is not said twice.
    pub fn of_error(path: impl AsRef<Path>, error: &anyhow::Error) -> Self {
        let message = error::inline(error);
        let start = format!("{}: ", path.as_ref().display());
        let message = message.strip_prefix(&start).unwrap_or(&message);
        Self::new(Code::Unreadable, path, message)
    }

    /// For a folder that the config names, and that does not exist.
    pub fn missing_folder(path: impl AsRef<Path>) -> Self {
        Self::new(
            Code::Unreadable,
            path,
            "this configured folder does not exist; create it, or take it out of the config",
        )
    }

    /// For a file of the repository that is a link to somewhere outside it.
    pub fn outside(path: impl AsRef<Path>) -> Self {
        Self::new(
            Code::OutsideRepository,
            path,
            "not read: it links out of the repository",
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path, self.message),
            None => write!(f, "{}: {}", self.path, self.message),
        }
    }
}

/// Sorts findings by path and line, and drops repeats.
pub fn ordered(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup();
    findings
}
