//! `kitroute remove`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::consent::Consent;
use super::ui::Ui;
use crate::context::Context;
use crate::install::{self, Copies};
use crate::support::ids::HelperId;

/// Remove a helper that kitroute installed, unless it is edited
#[derive(clap::Args)]
pub struct Args {
    /// Its id or name
    name: String,
    /// The copy in your own folders, where the project has one too
    #[arg(long, visible_alias = "global")]
    user: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Report<'a> {
    id: &'a HelperId,
    path: &'a Path,
    done: bool,
    backup: Option<&'a Path>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let copies = if args.user { Copies::User } else { Copies::Any };
    let install = install::removable(context, &args.name, copies)?;
    let plan = format!(
        "Remove {} from {}, with its links and copies for other hosts.",
        install.id,
        install.path.display()
    );
    let attempt = args.consent.run(
        ui,
        |screen| screen.say(&plan),
        || install::remove(context, &install),
    )?;
    let report = Report {
        id: &install.id,
        path: &install.path,
        done: attempt.is_done(),
        backup: attempt
            .result
            .as_ref()
            .and_then(|done| done.backup.as_deref()),
    };
    ui.show(&report, &[], |screen| {
        attempt.draw(screen, "Done.");
        if let Some(backup) = report.backup {
            screen.say(&format!("A copy is in {}", backup.display()));
        }
    })
}
