//! An error that says how to put things right.

use std::fmt;

/// Starts an item of a list within an error's message. No other line end in a message is printed as
/// one, since it may come from a file's name.
pub const NEW_ITEM: &str = "\n  - ";

/// Pass it to `bail!` or `ensure!`, or return it from `ok_or_else`. As an anyhow `context` it would
/// print the hint before the cause.
#[derive(Debug)]
pub struct Hinted {
    /// What went wrong, naming the file if there is one.
    pub message: String,
    /// What the user can do about it.
    pub hint: String,
}

impl Hinted {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: hint.into(),
        }
    }
}

impl fmt::Display for Hinted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nhint: {}", self.message, self.hint)
    }
}

impl std::error::Error for Hinted {}

/// The error with its causes, and apart from that its hint, if it has one.
pub fn message_and_hint(error: &anyhow::Error) -> (String, Option<&str>) {
    let mut parts = Vec::new();
    let mut hint = None;
    for cause in error.chain() {
        match cause.downcast_ref::<Hinted>() {
            Some(hinted) => {
                parts.push(hinted.message.clone());
                hint = Some(hinted.hint.as_str());
            }
            None => parts.push(cause.to_string()),
        }
    }
    (parts.join(": "), hint)
}

/// The error with its causes, and its hint after a semicolon: the form for a finding's message.
pub fn inline(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        parts.push(match cause.downcast_ref::<Hinted>() {
            Some(Hinted { message, hint }) => format!("{message}; {hint}"),
            None => cause.to_string(),
        });
    }
    parts.join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_comes_last_on_a_line_of_its_own_or_inline() {
        let error =
            anyhow::Error::new(Hinted::new("it is damaged", "restore it")).context("a.json");
        assert_eq!(
            format!("{error:#}"),
            "a.json: it is damaged\nhint: restore it"
        );
        assert_eq!(inline(&error), "a.json: it is damaged; restore it");
    }
}
