//! `kitroute wiki review`.

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::install::{self, InstallConsent};
use super::ui::{BOLD, DIM, PLAIN, Ui};
use crate::context::Context;
use crate::install::reviews;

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
        leave: InstallConsent,
    },
    /// Keep the helper as it is
    Reject {
        /// The helper's id or name
        name: String,
    },
}

pub fn review(action: &Review, context: &Context, ui: &Ui) -> Result<Status> {
    match action {
        Review::List => {
            let waiting = reviews::reviews(context)?;
            ui.show(&json!({"results": waiting}), &[], |screen| {
                match waiting.first() {
                    None => screen.say("No update is waiting."),
                    Some(first) => {
                        screen.table(
                            [BOLD, DIM, PLAIN],
                            waiting.iter().map(|one| {
                                [
                                    one.id.to_string(),
                                    one.created_at.clone(),
                                    one.origin.to_string(),
                                ]
                            }),
                        );
                        screen.next(&[(
                            &format!("wiki review show {}", first.id),
                            "then accept or reject",
                        )]);
                    }
                }
            })
        }
        Review::Show { name } => {
            let offer = reviews::reopen_review(context, name)?;
            ui.show(&offer, &[], |screen| install::draw(screen, &offer))
        }
        Review::Accept { name, leave } => {
            let offer = reviews::reopen_review(context, name)?;
            if !offer.has_work() && !leave.consent.dry_run {
                reviews::close_review(context, &offer.id, &offer.path)?;
            }
            install::settle(&offer, leave, context, ui).map(|_| Status::Done)
        }
        Review::Reject { name } => {
            let id = reviews::reject_review(context, name)?;
            ui.show(&json!({"id": id, "done": true}), &[], |screen| {
                screen.say(&format!("{id} stays as it is."))
            })
        }
    }
}
