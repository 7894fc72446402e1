//! `kitroute vet`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::ui::{BAD, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::install::{self, Gate, GateVerdict};
use crate::support::text;

/// Look through a helper's files, as `add` does; exit 1 if the gate would block or ask
#[derive(clap::Args)]
pub struct Args {
    /// A skill's folder, a subagent's file, or a folder of them
    path: PathBuf,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let results = install::gate::vet(context, &args.path)?;
    let count = |verdict| {
        results
            .iter()
            .filter(|one| one.gate.verdict == verdict)
            .count()
    };
    let (blocked, asked) = (count(GateVerdict::Blocked), count(GateVerdict::Asks));
    ui.show(
        &json!({"results": results, "blocked": blocked, "asked": asked}),
        &[],
        |screen| {
            results
                .iter()
                .filter(|one| !one.gate.findings.is_empty())
                .for_each(|one| draw(screen, &one.path, &one.gate));
            screen.gap();
            screen.say(&format!(
                "{}: {blocked} blocked, {asked} with questions.",
                text::count(results.len(), "helper")
            ));
            screen.line(&[(
                DIM,
                "The gate knows only a few patterns. Read what you install.",
            )]);
        },
    )?;
    Ok(Status::found_if(blocked + asked > 0))
}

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
    let rows = gate.findings.iter().map(|found| {
        [
            text::label(&found.level),
            format!("{}:{}", found.file, found.line),
            found.rule.clone(),
            found.message.clone(),
        ]
    });
    screen.table([style, PLAIN, DIM, PLAIN], rows);
}
