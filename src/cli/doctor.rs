//! `kitroute doctor`.

use anyhow::Result;

use super::Status;
use super::ui::{BAD, GOOD, PLAIN, Ui};
use crate::context::Context;
use crate::hosts::Host;
use crate::setup;

/// Check the set-up and name each fix; exit 1 if any is needed
#[derive(clap::Args)]
pub struct Args {
    /// The hosts to check [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let diagnosis = setup::doctor::doctor(context, &args.host);
    ui.show(&diagnosis, &diagnosis.warnings, |screen| {
        for check in &diagnosis.checks {
            match &check.fix {
                None => screen.line(&[(GOOD, "ok  "), (PLAIN, &check.subject)]),
                Some(fix) => screen.line(&[
                    (BAD, "no  "),
                    (PLAIN, &check.subject),
                    (PLAIN, "\n    fix: "),
                    (PLAIN, fix),
                ]),
            }
        }
        for advice in &diagnosis.advice {
            screen.line(&[(PLAIN, "tip "), (PLAIN, advice)]);
        }
    })?;
    Ok(Status::found_if(diagnosis.needs_fix()))
}
