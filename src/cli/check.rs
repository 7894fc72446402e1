//! `kitroute lock` and `kitroute check`.

use anyhow::Result;

use super::Status;
use super::ui::{BAD, GOOD, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::manifest;
use crate::manifest::check::{CheckReport, Remark};
use crate::manifest::lock::FILE as LOCK_FILE;
use crate::support::text;

const ADVICE: &str = "Run `kitroute lock`, and commit the result.";

/// Fail if the committed manifest is out of date, or the project breaks its policy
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

pub fn lock(context: &Context, ui: &Ui) -> Result<Status> {
    let (lock, is_changed) = manifest::lock::lock(context)?;
    ui.show(&lock, &[], |screen| {
        screen.say(&if is_changed {
            format!("Wrote {LOCK_FILE}. Commit it.")
        } else {
            format!("{LOCK_FILE} is up to date.")
        })
    })
}

pub fn check(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let review = manifest::check::check(context, args.strict)?;
    ui.show(&review, &[], |screen| match args.format {
        Format::Text => draw_text(screen, &review),
        Format::Markdown => draw_markdown(screen, &review),
        Format::Github => remarks(&review)
            .for_each(|(severity, remark)| screen.say(&annotation(severity, remark))),
    })?;
    Ok(Status::found_if(!review.errors.is_empty()))
}

fn remarks(review: &CheckReport) -> impl Iterator<Item = (&'static str, &Remark)> {
    review
        .errors
        .iter()
        .map(|remark| ("error", remark))
        .chain(review.warnings.iter().map(|remark| ("warning", remark)))
}

fn draw_text(screen: &mut Screen<'_>, review: &CheckReport) {
    for (severity, remark) in remarks(review) {
        screen.line(&[
            (
                if severity == "error" { BAD } else { NOTICE },
                &format!("{severity}: "),
            ),
            (PLAIN, &text::one_line(&remark.message)),
        ]);
    }
    if review.is_outdated {
        screen.say(ADVICE);
    } else if review.errors.is_empty() {
        screen.line(&[(GOOD, &format!("{LOCK_FILE} is up to date."))]);
    }
}

fn draw_markdown(screen: &mut Screen<'_>, review: &CheckReport) {
    screen.say(if review.errors.is_empty() {
        "### kitroute: passed\n"
    } else {
        "### kitroute: failed\n"
    });
    // In a code span nothing is markup, a mention or a link.
    remarks(review).for_each(|(severity, remark)| {
        screen.say(&format!(
            "- **{severity}** `{}`",
            text::one_line(&remark.message).replace('`', "'")
        ))
    });
    if review.is_outdated {
        screen.say(&format!("\n{ADVICE}"));
    }
}

fn annotation(severity: &str, remark: &Remark) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let file = data(&remark.path).replace(':', "%3A").replace(',', "%2C");
    let line = remark
        .line
        .map(|line| format!(",line={line}"))
        .unwrap_or_default();
    let advice = if matches!(remark.kind, "technology" | "helper" | "suggestion") {
        format!("%0A{ADVICE}")
    } else {
        String::new()
    };
    format!(
        "::{severity} file={file}{line},title=kitroute::{}{advice}",
        data(&remark.message)
    )
}
