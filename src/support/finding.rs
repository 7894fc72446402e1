//! One bad file is a finding: it neither stops the run nor vanishes.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A fault in a file. The message never quotes a line, which might hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    pub line: Option<u32>,
    pub code: Code,
    pub message: String,
}

/// Scripts match on these names: add to them, never rename one.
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
}

impl Code {
    /// Whether `wiki lint` fails on it.
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Orphan | Self::AmbiguousLink | Self::Shadowed)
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

    pub fn at(self, line: impl Into<Option<u32>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn unreadable(path: impl AsRef<Path>, error: &std::io::Error) -> Self {
        Self::new(Code::Unreadable, path, format!("not read: {error}"))
    }

    pub fn missing_folder(path: impl AsRef<Path>) -> Self {
        Self::new(
            Code::Unreadable,
            path,
            "this configured folder does not exist; create it, or take it out of the config",
        )
    }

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

pub fn ordered(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup();
    findings
}
