//! `kitroute wiki import`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::cli::Status;
use crate::cli::consent::Consent;
use crate::cli::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::install::import::{self, Imported};
use crate::support::text;

/// At most this many reasons for leaving helpers out are shown. `--json` has them all.
const SHOWN_REASONS: usize = 20;
/// The list of the places that share a reason is folded to this many columns.
const PLACES_WIDTH: usize = 60;

/// Add a collection to the catalog, without installing any of it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["source", "refresh", "drop"]))]
pub struct ImportArgs {
    /// A repository or folder of helpers, a plugin marketplace, a ctx wiki, or the MCP registry's
    /// address or saved reply
    source: Option<String>,
    /// Only this folder of the source
    #[arg(long, requires = "source")]
    path: Option<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    reference: Option<String>,
    /// What to call it [default: after its source]
    #[arg(long, requires = "source")]
    name: Option<String>,
    /// Fetch an earlier import again
    #[arg(long, value_name = "NAME")]
    refresh: Option<String>,
    /// Take an earlier import out of the catalog
    #[arg(long, value_name = "NAME")]
    drop: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct DropReport<'a> {
    name: &'a str,
    done: bool,
    backup: Option<&'a Path>,
}

pub fn import(args: &ImportArgs, context: &Context, ui: &Ui) -> Result<Status> {
    if let Some(name) = &args.drop {
        return drop_import(name, args.consent, context, ui);
    }
    let origin = match &args.refresh {
        Some(name) => import::origin_of(context, name)?,
        // Without --drop and --refresh, clap has required a source.
        None => import::locate(
            context,
            args.source.as_deref().unwrap_or(""),
            args.path.as_deref(),
            args.reference.as_deref(),
        )?,
    };
    // An import installs nothing, so the user is not asked.
    let request = import::Request {
        origin,
        name: args.refresh.as_deref().or(args.name.as_deref()),
        is_dry_run: args.consent.dry_run,
    };
    let imported = import::import(context, &request)?;
    ui.show(&imported, &[], |screen| draw(screen, &imported))
}

fn drop_import(name: &str, consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    let origin = import::origin_of(context, name)?;
    let plan = format!("Take the helpers from {origin} out of the catalog. Installed ones stay.");
    let attempt = consent.run(
        ui,
        |screen| screen.say(&plan),
        || import::drop_import(context, name),
    )?;
    let report = DropReport {
        name,
        done: attempt.is_done(),
        backup: attempt.result.as_deref(),
    };
    ui.show(&report, &[], |screen| attempt.draw(screen, "Done."))
}

fn draw(screen: &mut Screen<'_>, report: &Imported) {
    let verb = if report.done { "imported" } else { "to import" };
    let counts = format!(
        "{} {verb}, {} known already",
        text::count(report.imported, "helper"),
        report.duplicates
    );
    screen.heading(BOLD, &report.name, &counts);
    draw_skipped(screen, &report.collection.skipped);
    if report.done {
        let refresh = format!("wiki import --refresh {}", report.name);
        screen.next(&[
            ("search TEXT", "finds them"),
            (&refresh, "fetches them again"),
        ]);
    }
}

/// Draws one row for each reason. `skipped` has the reasons by the helpers' places.
fn draw_skipped(screen: &mut Screen<'_>, skipped: &BTreeMap<String, String>) {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (place, reason) in skipped {
        by_reason.entry(reason).or_default().push(place);
    }
    let mut rows = Vec::new();
    for (reason, places) in by_reason.into_iter().take(SHOWN_REASONS) {
        let places = ui::fold(&places, PLACES_WIDTH);
        rows.push(["left out".to_owned(), reason.to_owned(), places]);
    }
    screen.table([NOTICE, PLAIN, DIM], rows);
}
