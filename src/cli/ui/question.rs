//! Questions that a person answers with a line of text.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

use super::Ui;
use crate::support::text;

impl Ui {
    /// Whether a person is there to answer.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// The answer, in lowercase. The end of input is an error, so that it is never taken for a
    /// default.
    pub fn ask(&self, question: &str) -> Result<String> {
        write!(
            io::stderr(),
            "{} ",
            text::printable_line(&self.clean(question))
        )?;
        let mut answer = String::new();
        ensure!(
            io::stdin().read_line(&mut answer)? > 0,
            "there was no answer, so nothing was changed"
        );
        Ok(answer.trim().to_lowercase())
    }

    /// Asks until the answer is yes, no or empty.
    pub fn confirm(&self, question: &str, default: bool) -> Result<bool> {
        let choices = if default { "[Y/n]" } else { "[y/N]" };
        loop {
            let answer = self.ask(&format!("{question} {choices}"))?;
            if answer.is_empty() {
                return Ok(default);
            }
            if let Some(answer) = text::boolean(&answer) {
                return Ok(answer);
            }
        }
    }
}
