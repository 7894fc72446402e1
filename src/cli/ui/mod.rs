//! The one place that prints and asks. Data goes to stdout, and all else to stderr.

mod checklist;
mod paths;
mod progress;
mod question;
mod screen;
mod warnings;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

pub use self::checklist::ChecklistItem;
use self::paths::ShortPaths;
pub use self::paths::quoted;
pub use self::progress::progress;
pub use self::screen::{
    BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, WIDTH, date, fold, or_dash,
};
use super::Status;
use crate::context::{Context, Locations};
use crate::source::address;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::{error, json, text};

pub struct Ui {
    is_json: bool,
    paths: ShortPaths,
    /// What a suggested command needs in order to mean the same repository and helpers.
    location_flags: String,
    /// The findings that have been printed or counted, so that none is shown twice.
    warned: RefCell<BTreeSet<Finding>>,
}

impl Ui {
    pub fn new(env: &Env, is_json: bool) -> Self {
        Self {
            is_json,
            paths: ShortPaths::new(env),
            location_flags: String::new(),
            warned: RefCell::default(),
        }
    }

    /// From now on, the repository's paths are shortened too, and a suggested command repeats the
    /// flags that gave `locations`.
    pub fn set_locations(&mut self, context: &Context, locations: &Locations) {
        self.paths.set_repository(&context.repo);
        if locations.repo.is_some() {
            self.repeat_flag("--repo", &context.repo);
        }
        let env = &context.env;
        for folder in &locations.skills_dirs {
            self.repeat_flag("--skills-dir", &env.resolve(env.cwd(), folder));
        }
        for folder in &locations.wiki_dirs {
            self.repeat_flag("--wiki", &env.resolve(env.cwd(), folder));
        }
    }

    fn repeat_flag(&mut self, flag: &str, folder: &Path) {
        self.location_flags += &format!(" {flag} {}", self.paths.argument(folder));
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

    /// The text with its paths shortened, and without anything that a terminal would obey.
    fn clean(&self, text: &str) -> String {
        text::printable(&self.paths.shorten_in(text))
    }
}

/// A reader that has seen enough, such as `head`, is no error and does not change the exit code.
fn write_out(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
