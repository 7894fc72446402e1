//! `kitroute list`.

use anyhow::Result;

use super::Status;
use super::ui::{BOLD, DIM, PLAIN, Ui};
use crate::catalog;
use crate::catalog::listing::Listed;
use crate::context::Context;
use crate::helper::Kind;
use crate::support::text;

/// List the installed helpers, with token counts
#[derive(clap::Args)]
pub struct Args {
    /// Only helpers of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<Kind>,
    /// The catalog's helpers too
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let listing = catalog::listing::list(context, args.kind, args.all);
    ui.show(&listing, &listing.warnings, |screen| {
        if listing.results.is_empty() {
            screen.say("None is installed.");
            return screen.next(&[
                ("scan --recommend", "what is worth installing here"),
                ("list --all", "the whole catalog"),
            ]);
        }
        let row = |listed: &Listed| {
            let about = listed.shadowed_by.as_ref().map_or_else(
                || text::shorten(&listed.description, 60).into_owned(),
                |id| format!("shadowed by {id}"),
            );
            let place = listed.root.clone().unwrap_or_else(|| {
                if listed.installed {
                    "installed"
                } else {
                    "catalog"
                }
                .to_owned()
            });
            [
                listed.id.to_string(),
                listed
                    .tokens
                    .map_or("-".to_owned(), |tokens| tokens.to_string()),
                place,
                about,
            ]
        };
        let header = ["ID", "TOKENS", "WHERE", "DESCRIPTION"].map(str::to_owned);
        screen.table(
            [BOLD, PLAIN, DIM, PLAIN],
            [header].into_iter().chain(listing.results.iter().map(row)),
        );
        let installed = listing
            .results
            .iter()
            .filter(|listed| listed.installed)
            .count();
        let tokens: u64 = listing
            .results
            .iter()
            .filter_map(|listed| listed.tokens)
            .map(u64::from)
            .sum();
        screen.gap();
        screen.say(&format!(
            "{installed} installed, with about {tokens} tokens of instructions (bytes / 4)."
        ));
    })
}
