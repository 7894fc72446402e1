//! `kitroute check`.

use std::path::Path;

use anstyle::Style;
use anyhow::Result;

use super::Status;
use super::ui::{BAD, GOOD, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::manifest::check::{self, CheckReport, Remark, Upgrades};
use crate::manifest::lock::FILE;
use crate::support::{disk, git_folder, text};

const ADVICE: &str = "Run `kitroute lock`, and commit the result.";

/// Fail if the committed manifest is out of date
///
/// It also fails if the project breaks its policy, as with a committed skill that the gate blocks.
#[derive(clap::Args)]
pub struct Args {
    /// Fail also on a difference that comes only from another version of kitroute
    #[arg(long)]
    strict: bool,
    /// How to print the result; --json gives JSON
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// For a pull request's comment or a job's summary
    Markdown,
    /// Annotations in GitHub Actions
    Github,
}

#[derive(Clone, Copy)]
enum Severity {
    Error,
    Warning,
}

impl Severity {
    /// Also the name of the command that makes an annotation in GitHub Actions.
    fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Error => BAD,
            Self::Warning => NOTICE,
        }
    }
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let upgrades = if args.strict {
        Upgrades::Fail
    } else {
        Upgrades::Warn
    };
    let report = check::check(context, upgrades)?;
    // The report has the repository's findings, and the user's own config plays no part in a check.
    ui.mark_shown(context.findings());
    ui.show(&report, &[], |screen| match args.format {
        Format::Text => draw_text(screen, &report),
        Format::Markdown => draw_markdown(screen, &report),
        Format::Github => draw_annotations(screen, &report, &context.repo),
    })?;
    Ok(Status::found_if(!report.errors.is_empty()))
}

/// The errors, and then the warnings.
fn remarks(report: &CheckReport) -> impl Iterator<Item = (Severity, &Remark)> {
    let errors = report.errors.iter().map(|one| (Severity::Error, one));
    let warnings = report.warnings.iter().map(|one| (Severity::Warning, one));
    errors.chain(warnings)
}

fn draw_text(screen: &mut Screen<'_>, report: &CheckReport) {
    for (severity, remark) in remarks(report) {
        let label = format!("{}: ", severity.name());
        screen.line(&[
            (severity.style(), &label),
            (PLAIN, &text::one_line(&remark.message)),
        ]);
    }
    if report.is_outdated {
        screen.say(ADVICE);
    } else if report.errors.is_empty() {
        screen.line(&[(GOOD, &format!("{FILE} is up to date."))]);
    }
}

fn draw_markdown(screen: &mut Screen<'_>, report: &CheckReport) {
    let result = if report.errors.is_empty() {
        "passed"
    } else {
        "failed"
    };
    screen.say(&format!("### kitroute: {result}"));
    screen.gap();
    for (severity, remark) in remarks(report) {
        // In a code span nothing is markup, a mention or a link.
        let message = text::one_line(&remark.message).replace('`', "'");
        screen.say(&format!("- **{}** `{message}`", severity.name()));
    }
    if report.is_outdated {
        screen.gap();
        screen.say(ADVICE);
    }
}

/// One workflow command of GitHub Actions for each remark. GitHub takes a path from the root of the
/// git repository, of which `project` may be only a folder.
fn draw_annotations(screen: &mut Screen<'_>, report: &CheckReport, project: &Path) {
    let root = git_folder::work_tree(project).unwrap_or(project);
    for (severity, remark) in remarks(report) {
        let file = disk::relative(root, &project.join(&remark.path))
            .filter(|file| !file.is_empty())
            .unwrap_or_else(|| remark.path.clone());
        let mut place = format!("file={}", escape_property(&file));
        if let Some(line) = remark.line {
            place += &format!(",line={line}");
        }
        let mut message = remark.message.clone();
        if remark.is_drift() {
            message += &format!("\n{ADVICE}");
        }
        screen.say(&format!(
            "::{} {place},title=kitroute::{}",
            severity.name(),
            escape_message(&message)
        ));
    }
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
