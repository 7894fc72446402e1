//! `kitroute wiki review`.

use anyhow::Result;
use serde::Serialize;

use crate::cli::Status;
use crate::cli::offer::{self, InstallConsent, try_install};
use crate::cli::ui::{BOLD, DIM, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::install::reviews::{self, Waiting};
use crate::support::ids::HelperId;

#[derive(clap::Subcommand)]
pub enum Review {
    /// List them
    List,
    /// Show the diff, and what is gained and risked
    Show {
        /// The helper's id or name
        name: String,
    },
    /// Install the update, with a backup
    Accept {
        /// The helper's id or name
        name: String,
        #[command(flatten)]
        flags: InstallConsent,
    },
    /// Keep the helper as it is
    Reject {
        /// The helper's id or name
        name: String,
    },
}

#[derive(Serialize)]
struct RejectReport {
    id: HelperId,
    done: bool,
}

pub fn review(action: &Review, context: &Context, ui: &Ui) -> Result<Status> {
    match action {
        Review::List => {
            let list = reviews::list(context)?;
            ui.show(&list, &[], |screen| draw_list(screen, &list.results))
        }
        Review::Show { name } => {
            let offer = reviews::reopen(context, name)?;
            ui.show(&offer, &[], |screen| offer::draw(screen, &offer))
        }
        Review::Accept { name, flags } => {
            let offer = reviews::reopen(context, name)?;
            if !flags.consent.dry_run {
                reviews::close_if_obsolete(context, &offer)?;
            }
            try_install(&offer, flags, context, ui)?.show(ui)
        }
        Review::Reject { name } => {
            let id = reviews::reject(context, name)?;
            let report = RejectReport { id, done: true };
            ui.show(&report, &[], |screen| {
                screen.say(&format!("{} stays as it is.", report.id))
            })
        }
    }
}

fn draw_list(screen: &mut Screen<'_>, waiting: &[Waiting]) {
    let Some(first) = waiting.first() else {
        screen.say("No update is waiting.");
        return;
    };
    let rows = waiting.iter().map(|update| {
        [
            update.id.to_string(),
            update.created_at.clone(),
            update.origin.to_string(),
        ]
    });
    screen.table([BOLD, DIM, PLAIN], rows);
    let show = format!("wiki review show {}", first.id);
    screen.next(&[(&show, "then accept or reject")]);
}
