//! `kitroute outdated`.

use anyhow::Result;

use super::Status;
use super::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::install::Provenance;
use crate::install::upkeep::{self, Check};
use crate::support::text;

/// The list of a helper's edited files is folded to this many columns.
const EDITS_WIDTH: usize = 30;

/// Report local edits and upstream changes; exit 1 on any
#[derive(clap::Args)]
pub struct Args {
    /// Look for local edits only
    #[arg(long)]
    offline: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let check = if args.offline {
        Check::LocalOnly
    } else {
        Check::LocalAndUpstream
    };
    let listing = upkeep::outdated(context, check)?;
    let helpers = &listing.results;
    ui.show(&listing, &listing.warnings, |screen| draw(screen, helpers))?;
    Ok(Status::found_if(
        helpers.iter().any(Provenance::has_changed),
    ))
}

fn draw(screen: &mut Screen<'_>, helpers: &[Provenance]) {
    if helpers.is_empty() {
        screen.say("No helper here has a recorded source.");
        return;
    }
    let mut rows = vec![["ID", "LOCAL", "UPSTREAM", "INSTALLER", "SOURCE"].map(str::to_owned)];
    for helper in helpers {
        let local = if helper.edited_files.is_empty() {
            text::label(&helper.local)
        } else {
            format!("edited: {}", ui::fold(&helper.edited_files, EDITS_WIDTH))
        };
        rows.push([
            helper.id.to_string(),
            local,
            text::label(&helper.upstream),
            helper.installer.to_string(),
            helper.origin.source.clone(),
        ]);
    }
    screen.table([BOLD, PLAIN, NOTICE, DIM, DIM], rows);
    if helpers.iter().any(Provenance::is_updatable) {
        screen.next(&[("update", "review the changes, and install them")]);
    }
}
