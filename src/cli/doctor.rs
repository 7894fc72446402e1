//! `kitroute doctor`.

use anyhow::Result;

use super::Status;
use super::ui::{BAD, GOOD, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::hosts::Host;
use crate::setup::doctor::{self, Check, Diagnosis};

/// Check the set-up and name each fix; exit 1 if any is needed
#[derive(clap::Args)]
pub struct Args {
    /// The hosts to check [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let diagnosis = doctor::doctor(context, &args.host);
    ui.show(&diagnosis, &diagnosis.warnings, |screen| {
        draw(screen, &diagnosis)
    })?;
    Ok(Status::found_if(diagnosis.needs_fix()))
}

/// What failed comes after what passed, so that it is what the terminal is left showing.
pub fn draw(screen: &mut Screen<'_>, diagnosis: &Diagnosis) {
    let (mut passed, failed): (Vec<&Check>, Vec<&Check>) = diagnosis
        .checks
        .iter()
        .partition(|check| check.fix.is_none());
    // Of a host that needs a fix, only what failed is shown.
    passed.retain(|check| check.host.is_none() || failed.iter().all(|bad| bad.host != check.host));
    for group in passed.chunk_by(|a, b| a.host.is_some() && a.host == b.host) {
        draw_passed(screen, group);
    }
    // One fix often mends several checks, and is then given once.
    for group in failed.chunk_by(|a, b| a.fix == b.fix) {
        draw_failed(screen, group);
    }
    for advice in &diagnosis.advice {
        screen.wrapped(PLAIN, "tip ", advice);
    }
}

/// One check, or all of one host's on one line.
fn draw_passed(screen: &mut Screen<'_>, checks: &[&Check]) {
    let Some(first) = checks.first() else { return };
    let topics: Vec<&str> = checks.iter().map(|check| check.topic).collect();
    match first.host {
        Some(host) => screen.wrapped(GOOD, "ok  ", &format!("{host}: {}", topics.join(", "))),
        None => screen.wrapped(GOOD, "ok  ", &first.subject),
    }
}

/// `checks` have the same fix.
fn draw_failed(screen: &mut Screen<'_>, checks: &[&Check]) {
    for same_cause in checks.chunk_by(|a, b| a.cause == b.cause) {
        for check in same_cause {
            screen.wrapped(BAD, "no  ", &check.subject);
        }
        if let Some(cause) = same_cause.first().and_then(|check| check.cause.as_ref()) {
            screen.wrapped(PLAIN, "    ", cause);
        }
    }
    if let Some(fix) = checks.first().and_then(|check| check.fix.as_ref()) {
        screen.wrapped(PLAIN, "    fix: ", fix);
    }
}
