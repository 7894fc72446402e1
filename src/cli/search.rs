//! `kitroute search`.

use anyhow::Result;

use super::Status;
use super::ui::{BOLD, DIM, GOOD, PLAIN, Ui};
use crate::catalog::embeddings;
use crate::context::Context;
use crate::search;
pub use crate::search::Search as Args;
use crate::support::text;

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let listing = search::search(context, args)?;
    if args.save {
        ui.saved(&search::save::save_search(
            context,
            &args.task.join(" "),
            &listing,
        )?);
    }
    ui.show(&listing, &listing.warnings, |screen| {
        let rows = listing.results.iter().map(|found| {
            [
                if found.confident { "*" } else { "" }.to_owned(),
                format!("{:.2}", found.score),
                found.listed.id.to_string(),
                if found.listed.installed {
                    ""
                } else {
                    "not installed"
                }
                .to_owned(),
                text::shorten(&found.reason, 80).into_owned(),
            ]
        });
        screen.table([GOOD, DIM, BOLD, DIM, PLAIN], rows);
        screen.gap();
        let installable = listing
            .results
            .iter()
            .find(|found| found.strong)
            .and_then(|found| found.listed.install_command.as_ref());
        match installable {
            _ if listing.results.iter().any(|found| found.confident) => {
                screen.say("* what `load_skills` serves for this task")
            }
            Some(command) => screen.say(&format!(
                "No installed skill fits this task. The catalog has a helper that does: {command}"
            )),
            None if listing.results.iter().any(|found| found.strong) => {}
            None => screen.say("Nothing fits this task well."),
        }
    })
}

pub fn embed(context: &Context, ui: &Ui) -> Result<Status> {
    let count = embeddings::embed(context)?;
    ui.show(&serde_json::json!({"embedded": count}), &[], |screen| {
        screen.say(&format!(
            "{} can be found by meaning.",
            text::count(count, "helper")
        ))
    })
}
