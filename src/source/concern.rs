//! What the gate has to say about a helper's files.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How grave a concern is, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The helper is refused.
    Block,
    /// A person must approve the helper.
    Ask,
    /// The concern is only shown.
    Note,
}

/// A finding of the gate. It never quotes the line, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Concern {
    pub level: Level,
    pub file: String,
    /// Counted from 1. A concern with a whole file is on its first line.
    pub line: u32,
    pub rule: String,
    pub message: String,
}

impl Concern {
    /// A reason to refuse a whole file.
    pub fn block(rule: &str, file: &str, message: impl Into<String>) -> Self {
        Self {
            level: Level::Block,
            file: file.to_owned(),
            line: 1,
            rule: rule.to_owned(),
            message: message.into(),
        }
    }

    /// A reason to ask a person about a whole file.
    pub fn ask(rule: &str, file: &str, message: impl Into<String>) -> Self {
        Self {
            level: Level::Ask,
            ..Self::block(rule, file, message)
        }
    }
}

impl fmt::Display for Concern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: {} [{}]",
            self.file, self.line, self.message, self.rule
        )
    }
}
