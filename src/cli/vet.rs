//! `kitroute vet`.

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::ui::{BAD, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::install::vet::{VetReport, vet};
use crate::install::{Gate, GateVerdict};
use crate::support::text;

/// Look through a helper's files for risks, as `add` does
///
/// Exit 1 if the gate would block or ask.
#[derive(clap::Args)]
pub struct Args {
    /// A skill's folder, a subagent's file, or a folder of them
    path: PathBuf,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let report = vet(context, &args.path)?;
    ui.show(&report, &[], |screen| draw_report(screen, &report))?;
    Ok(Status::found_if(report.blocked + report.asked > 0))
}

fn draw_report(screen: &mut Screen<'_>, report: &VetReport) {
    for vetted in &report.results {
        if !vetted.gate.findings.is_empty() {
            draw(screen, &vetted.path, &vetted.gate);
        }
    }
    screen.gap();
    screen.say(&format!(
        "{}: {} blocked, {} with questions.",
        text::count(report.results.len(), "helper"),
        report.blocked,
        report.asked
    ));
    let caution = "The gate knows only a few patterns. Read what you install.";
    screen.line(&[(DIM, caution)]);
}

/// Draws the gate's verdict beside `title`, and its findings below.
pub fn draw(screen: &mut Screen<'_>, title: &str, gate: &Gate) {
    let (style, remark) = match gate.verdict {
        GateVerdict::Blocked => (BAD, "blocked".to_owned()),
        GateVerdict::Asks => (
            NOTICE,
            format!("has questions; the content's hash is {}", gate.short_hash()),
        ),
        GateVerdict::Approved => (BOLD, "you have approved this content".to_owned()),
        GateVerdict::NoObjection => (BOLD, String::new()),
    };
    screen.heading(style, title, &remark);
    let rows = gate.findings.iter().map(|concern| {
        [
            text::label(&concern.level),
            format!("{}:{}", concern.file, concern.line),
            concern.rule.clone(),
            concern.message.clone(),
        ]
    });
    screen.table([style, PLAIN, DIM, PLAIN], rows);
}
