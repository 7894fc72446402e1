//! The one place that prints. Data goes to stdout and all else to stderr, and other people's text stays text.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

use super::Status;
use crate::support::cache::Progress;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default().bold();
pub const OFFER: Style = AnsiColor::Cyan.on_default().bold();

/// The width that folded lines are kept within.
pub const WIDTH: usize = 110;

const WARNINGS_SHOWN: usize = 10;

pub struct Ui {
    is_json: bool,
    /// Starts of paths and what they are shortened to, longest first.
    abbreviations: Vec<(String, &'static str)>,
    /// What a suggested command needs in order to mean the same repository.
    repo_flag: String,
    /// The findings that have been printed or counted, so that none is shown twice.
    warned: RefCell<BTreeSet<Finding>>,
}

/// Text for a person, built up before it is printed.
pub struct Screen<'a> {
    ui: &'a Ui,
    text: String,
}

impl Ui {
    pub fn new(env: &Env, is_json: bool) -> Self {
        let home = env.home().filter(|home| home.parent().is_some());
        let abbreviations =
            Vec::from_iter(home.map(|home| (format!("{}{MAIN_SEPARATOR}", home.display()), "~/")));
        Self {
            is_json,
            abbreviations,
            repo_flag: String::new(),
            warned: RefCell::default(),
        }
    }

    pub fn set_repository(&mut self, repo: &Path, as_given: Option<&Path>) {
        if repo.parent().is_some() {
            self.abbreviations
                .push((format!("{}{MAIN_SEPARATOR}", repo.display()), ""));
            self.abbreviations
                .sort_by_key(|(start, _)| std::cmp::Reverse(start.len()));
        }
        self.repo_flag = as_given
            .map(|path| format!(" --repo {}", quoted(&path.to_string_lossy())))
            .unwrap_or_default();
    }

    /// Prints `warnings`, then `data` as JSON or as `draw` lays it out.
    pub fn show(
        &self,
        data: &impl Serialize,
        warnings: &[Finding],
        draw: impl FnOnce(&mut Screen<'_>),
    ) -> Result<Status> {
        self.warn(warnings);
        if self.is_json {
            let mut json = serde_json::to_vec_pretty(data)?;
            json.push(b'\n');
            write_out(io::stdout(), &json)?;
        } else {
            let mut screen = Screen {
                ui: self,
                text: String::new(),
            };
            draw(&mut screen);
            write_out(anstream::stdout(), screen.text.as_bytes())?;
        }
        Ok(Status::Done)
    }

    /// Prints what `write` makes, as it is.
    pub fn emit(&self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Status> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        write_out(io::stdout(), &bytes)?;
        Ok(Status::Done)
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

    pub fn error(&self, error: &anyhow::Error) {
        self.tell(|screen| screen.line(&[(BAD, "error: "), (PLAIN, &format!("{error:#}"))]));
    }

    pub fn saved(&self, path: &Path) {
        self.tell(|screen| screen.say(&format!("Saved {}", path.display())));
    }

    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// The answer, in lowercase. The end of input is an error, so that it is never taken for a default.
    pub fn ask(&self, question: &str) -> Result<String> {
        write!(io::stderr(), "{} ", self.clean(question))?;
        let mut answer = String::new();
        anyhow::ensure!(
            io::stdin().read_line(&mut answer)? > 0,
            "there was no answer, so nothing was changed"
        );
        Ok(answer.trim().to_lowercase())
    }

    /// Asks until the answer is yes, no or empty.
    pub fn confirm(&self, question: &str, default: bool) -> Result<bool> {
        loop {
            let answer = self.ask(&format!(
                "{question} {}",
                if default { "[Y/n]" } else { "[y/N]" }
            ))?;
            if let Some(answer) = text::boolean(&answer).or(answer.is_empty().then_some(default)) {
                return Ok(answer);
            }
        }
    }

    /// Prints to stderr.
    pub fn tell(&self, draw: impl FnOnce(&mut Screen<'_>)) {
        let mut screen = Screen {
            ui: self,
            text: String::new(),
        };
        draw(&mut screen);
        // Nobody is left to tell if the stream is closed.
        let _ = anstream::stderr().write_all(screen.text.as_bytes());
    }

    fn clean(&self, text: &str) -> String {
        let shortened = self
            .abbreviations
            .iter()
            .fold(text.to_owned(), |text, (start, short)| {
                let after_space = text.replace(&format!(" {start}"), &format!(" {short}"));
                after_space
                    .strip_prefix(start)
                    .map_or_else(|| after_space.clone(), |rest| format!("{short}{rest}"))
            });
        text::printable(&shortened)
    }
}

/// Speaks up once reading has taken a second, and then once a second.
pub fn progress() -> Progress {
    let last = Mutex::new(None::<Instant>);
    Arc::new(move |doing, done, total| {
        let Ok(mut last) = last.try_lock() else {
            return;
        };
        let now = Instant::now();
        if done == 1 || now - *last.get_or_insert(now) >= Duration::from_secs(1) {
            *last = Some(now);
            if done > 1 {
                let of = if total == 0 {
                    String::new()
                } else {
                    format!(" of {total}")
                };
                let _ = writeln!(io::stderr(), "{doing}: {done}{of}");
            }
        }
    })
}

/// A reader that has seen enough, such as `head`, is no error and does not change the exit code.
fn write_out(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// As one word of a shell command.
pub fn quoted(word: &str) -> String {
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-+:@~".contains(c));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', "'\\''"))
    }
}

impl Screen<'_> {
    pub fn line(&mut self, spans: &[(Style, &str)]) {
        for (style, span) in spans {
            // Writing to a string cannot fail.
            let _ = write!(self.text, "{style}{}{style:#}", self.ui.clean(span));
        }
        self.text.push('\n');
    }

    pub fn say(&mut self, line: &str) {
        self.line(&[(PLAIN, line)]);
    }

    /// A helper's own text, with no path in it shortened.
    pub fn verbatim(&mut self, body: &str) {
        self.text += text::printable(body).trim_end();
        self.text.push('\n');
    }

    pub fn diff(&mut self, diff: &str) {
        for line in diff.lines() {
            let colour = [
                ("+", AnsiColor::Green),
                ("-", AnsiColor::Red),
                ("@@", AnsiColor::Cyan),
            ]
            .into_iter()
            .find(|(sign, _)| line.starts_with(sign));
            let style = colour.map_or(PLAIN, |(_, colour)| colour.on_default());
            let _ = writeln!(self.text, "{style}{}{style:#}", text::printable(line));
        }
    }

    /// `plan` is what has not been shown already.
    pub fn conclude(&mut self, plan: Option<&str>, is_done: bool) {
        plan.into_iter()
            .chain([if is_done {
                "Done."
            } else {
                "Nothing was changed."
            }])
            .for_each(|line| self.say(line));
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, style: Style, title: &str, remark: &str) {
        self.gap();
        self.line(&[
            (style, title),
            (DIM, if remark.is_empty() { "" } else { "  " }),
            (DIM, remark),
        ]);
    }

    /// Indented rows whose columns line up.
    pub fn table<const N: usize>(
        &mut self,
        styles: [Style; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let rows: Vec<[String; N]> = rows
            .into_iter()
            .map(|row| row.map(|cell| text::one_line(&self.ui.clean(&cell))))
            .collect();
        // One long name should not push every other row's columns off the screen.
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .filter(|&width| width <= 48)
                .max()
                .unwrap_or(0)
        };
        let widths: [usize; N] = std::array::from_fn(width);
        for row in &rows {
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            for (column, cell) in row.iter().enumerate().take(last + 1) {
                let (style, width) = (
                    styles[column],
                    if column == last { 0 } else { widths[column] },
                );
                let _ = write!(self.text, "  {style}{cell:width$}{style:#}");
            }
            self.text.push('\n');
        }
    }

    /// What to run next, and what for.
    pub fn next(&mut self, commands: &[(&str, &str)]) {
        self.heading(BOLD, "Next", "");
        let flag = self.ui.repo_flag.clone();
        self.table(
            [PLAIN, DIM],
            commands.iter().map(|(command, purpose)| {
                [format!("kitroute {command}{flag}"), (*purpose).to_owned()]
            }),
        );
    }
}

/// As many of `items` as fit in `width`, then a count of the rest.
pub fn fold<T: AsRef<str>>(items: &[T], width: usize) -> String {
    let mut used = 0;
    let fits = |item: &&T| {
        used += item.as_ref().chars().count() + 2;
        used <= width
    };
    let shown = items
        .iter()
        .take_while(fits)
        .count()
        .max(1)
        .min(items.len());
    let list = items[..shown]
        .iter()
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    if shown == items.len() {
        list
    } else {
        format!("{list} and {} more", items.len() - shown)
    }
}
