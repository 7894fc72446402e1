//! `kitroute list`.

use anyhow::Result;

use super::Status;
use super::ui::{BOLD, DIM, PLAIN, Screen, Ui, or_dash};
use crate::catalog::listing::{self, ListRequest, Listed};
use crate::context::Context;
use crate::helper::Kind;
use crate::support::text;

/// A description is cut to this many characters, so that a row fits on one line.
const DESCRIPTION_CHARACTERS: usize = 60;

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
    let request = ListRequest {
        kind: args.kind,
        with_catalog: args.all,
    };
    let listing = listing::list(context, &request);
    ui.show(&listing, &listing.warnings, |screen| {
        draw(screen, &listing.results)
    })
}

fn draw(screen: &mut Screen<'_>, helpers: &[Listed]) {
    if helpers.is_empty() {
        screen.say("None is installed.");
        screen.next(&[
            ("scan --recommend", "what is worth installing here"),
            ("list --all", "the whole catalog"),
        ]);
        return;
    }
    let mut rows = vec![["ID", "TOKENS", "WHERE", "DESCRIPTION"].map(str::to_owned)];
    rows.extend(helpers.iter().map(row));
    screen.table([BOLD, PLAIN, DIM, PLAIN], rows);

    let installed = helpers.iter().filter(|helper| helper.installed).count();
    let off = helpers
        .iter()
        .filter(|helper| !helper.off_in.is_empty())
        .count();
    let tokens: u64 = helpers
        .iter()
        .filter(|helper| helper.off_in.is_empty())
        .filter_map(|helper| helper.tokens)
        .map(u64::from)
        .sum();
    screen.gap();
    screen.say(&format!(
        "{installed} installed, with about {tokens} tokens of instructions (bytes / 4)."
    ));
    if off > 0 {
        screen.say(&format!(
            "You have switched off {off} of them, whose tokens are left out."
        ));
    }
}

fn row(helper: &Listed) -> [String; 4] {
    let place = match helper.package.as_ref().or(helper.root.as_ref()) {
        Some(root) => root,
        None if helper.installed => "installed",
        None => "catalog",
    };
    [
        helper.id.to_string(),
        or_dash(helper.tokens),
        place.to_owned(),
        about(helper),
    ]
}

/// Its description, unless something keeps a host from listing it.
fn about(helper: &Listed) -> String {
    if let Some(objection) = &helper.held_back {
        return objection.clone();
    }
    if !helper.off_in.is_empty() {
        let hosts = helper.off_in.iter().map(|host| host.name());
        return format!("off in {}", text::series(hosts, "and"));
    }
    match &helper.shadowed_by {
        Some(id) if helper.only_in.is_none() && helper.package.is_none() => {
            format!("shadowed by {id}")
        }
        _ => text::shorten(&helper.description, DESCRIPTION_CHARACTERS).into_owned(),
    }
}
