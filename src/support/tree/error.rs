//! The error of every parser, and the finding that it becomes.

use std::path::Path;

use crate::support::finding::{Code, Finding};
use crate::support::text;

/// The deepest nesting that is read, in any format.
pub const MAX_DEPTH: usize = 100;

/// Why a file did not parse. The cause quotes nothing of the file, which might hold a secret.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: Option<u32>,
    pub cause: String,
}

impl SyntaxError {
    /// The error for a parser's message, `cause`, about the byte at `offset` in `source`. If the
    /// file has a merge conflict, that is named instead, since it explains any other error.
    pub fn new(format: &str, source: &str, offset: Option<usize>, cause: &str) -> Self {
        if let Some(conflict) = Self::conflict(source) {
            return conflict;
        }
        Self {
            line: offset.map(|offset| text::line_at(source, offset)),
            cause: format!("not valid {format}: {}", text::one_line(cause)),
        }
    }

    /// The error for the first line that starts with git's conflict marker, if there is one.
    pub fn conflict(source: &str) -> Option<Self> {
        let (offset, _) = source
            .match_indices("<<<<<<<")
            .find(|(at, _)| *at == 0 || source[..*at].ends_with('\n'))?;
        Some(Self {
            line: Some(text::line_at(source, offset)),
            cause: "unresolved merge conflict".to_owned(),
        })
    }

    /// The error for nesting beyond [`MAX_DEPTH`].
    pub fn too_deep() -> Self {
        Self {
            line: None,
            cause: format!("nested deeper than the limit of {MAX_DEPTH} levels"),
        }
    }

    /// `effect` says what follows for the user, as in "the file was skipped".
    pub fn finding(&self, path: impl AsRef<Path>, effect: &str) -> Finding {
        Finding::new(Code::Syntax, path, format!("{}; {effect}", self.cause)).at(self.line)
    }
}
