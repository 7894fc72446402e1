//! The one place that prints and asks. Data goes to stdout, and all else to stderr.

mod checklist;
mod progress;
mod screen;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Result, ensure};
use serde::Serialize;

pub use self::checklist::ChecklistItem;
pub use self::progress::progress;
pub use self::screen::{
    BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, WIDTH, date, fold, or_dash, quoted,
};
use super::Status;
use crate::source::address;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::{error, json, text};

const WARNINGS_SHOWN: usize = 10;

pub struct Ui {
    is_json: bool,
    /// Starts of paths and what they are shortened to, the longest first.
    abbreviations: Vec<(String, &'static str)>,
    /// What a suggested command needs in order to mean the same repository.
    repo_flag: String,
    /// The findings that have been printed or counted, so that none is shown twice.
    warned: RefCell<BTreeSet<Finding>>,
}

impl Ui {
    pub fn new(env: &Env, is_json: bool) -> Self {
        let mut ui = Self {
            is_json,
            abbreviations: Vec::new(),
            repo_flag: String::new(),
            warned: RefCell::default(),
        };
        if let Some(home) = env.home() {
            ui.abbreviate(&home, "~/");
        }
        ui
    }

    /// From now on, paths within `repo` are shown relative to it. `as_given` is the `--repo` flag.
    pub fn set_repository(&mut self, repo: &Path, as_given: Option<&Path>) {
        self.abbreviate(repo, "");
        if let Some(path) = as_given {
            self.repo_flag = format!(" --repo {}", quoted(&path.to_string_lossy()));
        }
    }

    fn abbreviate(&mut self, folder: &Path, short: &'static str) {
        // Shortening the root folder would make every absolute path look relative.
        if folder.parent().is_some() {
            self.abbreviations
                .push((format!("{}{MAIN_SEPARATOR}", folder.display()), short));
            self.abbreviations
                .sort_by_key(|(start, _)| std::cmp::Reverse(start.len()));
        }
    }

    /// Prints `warnings`, and then `data`: as JSON with `--json`, else as `draw` lays it out.
    pub fn show(
        &self,
        data: &impl Serialize,
        warnings: &[Finding],
        draw: impl FnOnce(&mut Screen<'_>),
    ) -> Result<Status> {
        self.warn(warnings);
        if self.is_json {
            write_out(io::stdout(), json::pretty(data)?.as_bytes())?;
        } else {
            write_out(anstream::stdout(), Screen::render(self, draw).as_bytes())?;
        }
        Ok(Status::Done)
    }

    /// Prints to stdout what `write` makes, as it is.
    pub fn emit(&self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Status> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        write_out(io::stdout(), &bytes)?;
        Ok(Status::Done)
    }

    /// Prints to stderr.
    pub fn tell(&self, draw: impl FnOnce(&mut Screen<'_>)) {
        // Nobody is left to tell if the stream is closed.
        let _ = anstream::stderr().write_all(Screen::render(self, draw).as_bytes());
    }

    /// Prints those of `findings` that have not been shown yet.
    pub fn warn(&self, findings: &[Finding]) {
        let mut warnings = Vec::new();
        for finding in findings {
            if self.warned.borrow_mut().insert(finding.clone()) {
                warnings.push(finding);
            }
        }
        self.tell(|screen| {
            for warning in warnings.iter().take(WARNINGS_SHOWN) {
                screen.line(&[(NOTICE, "warning: "), (PLAIN, &warning.to_string())]);
            }
            if warnings.len() > WARNINGS_SHOWN {
                let rest = format!(
                    "{} more; --json lists them all",
                    warnings.len() - WARNINGS_SHOWN
                );
                screen.line(&[(NOTICE, "warning: "), (PLAIN, &rest)]);
            }
        });
    }

    /// Keeps findings from being printed as warnings, for a command that shows them in its own way.
    pub fn mark_shown(&self, findings: Vec<Finding>) {
        self.warned.borrow_mut().extend(findings);
    }

    pub fn error(&self, error: &anyhow::Error) {
        let (message, hint) = error::message_and_hint(error);
        // An error may quote what the user typed, or what another program said.
        let message = address::redact_in(&message);
        self.tell(|screen| {
            for (index, part) in message.split(error::NEW_ITEM).enumerate() {
                if index == 0 {
                    screen.line(&[(BAD, "error: "), (PLAIN, part)]);
                } else {
                    screen.say(&format!("  - {part}"));
                }
            }
            if let Some(hint) = hint {
                screen.say(&format!("hint: {hint}"));
            }
        });
    }

    pub fn saved(&self, path: &Path) {
        self.tell(|screen| screen.say(&format!("Saved {}", path.display())));
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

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

    /// The text with its paths shortened, and without anything that a terminal would obey.
    fn clean(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (start, short) in &self.abbreviations {
            // Only a path at the start of a word is shortened.
            text = text.replace(&format!(" {start}"), &format!(" {short}"));
            if let Some(rest) = text.strip_prefix(start) {
                text = format!("{short}{rest}");
            }
        }
        text::printable(&text)
    }
}

/// A reader that has seen enough, such as `head`, is no error and does not change the exit code.
fn write_out(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
