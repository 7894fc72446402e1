//! `kitroute wiki`.

use anyhow::Result;

use super::Status;
use super::ui::{BAD, NOTICE, PLAIN, Ui};
use crate::kit::Kit;
use crate::text;

/// Look after the catalog
#[derive(clap::Subcommand)]
pub enum Command {
    /// Check every page; exit 1 on errors
    Lint,
}

pub fn run(command: &Command, kit: &Kit, ui: &Ui) -> Result<Status> {
    match command {
        Command::Lint => lint(kit, ui),
    }
}

fn lint(kit: &Kit, ui: &Ui) -> Result<Status> {
    let report = kit.lint();
    ui.show(&report, &[], |screen| {
        for (style, severity, findings) in [(BAD, "error", &report.errors), (NOTICE, "warning", &report.warnings)] {
            for finding in findings {
                let label = format!("{severity}[{}]: ", text::label(&finding.code));
                screen.line(&[(style, &label), (PLAIN, &finding.to_string())]);
            }
        }
        let counts = [(report.pages, "page"), (report.errors.len(), "error"), (report.warnings.len(), "warning")];
        screen.say(&counts.map(|(count, noun)| text::count(count, noun)).join(", "));
    })?;
    Ok(if report.errors.is_empty() { Status::Done } else { Status::Found })
}
