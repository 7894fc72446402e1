//! `kitroute wiki import`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::confirm::Consent;
use super::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::catalog::curate::Imported;
use crate::context::Context;
use crate::install::import;
use crate::support::text;

/// Add a collection to the catalog, without installing any of it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["source", "refresh", "drop"]))]
pub struct ImportArgs {
    /// A repository or folder of helpers, a plugin marketplace, a ctx wiki, or the MCP registry's address or saved reply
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

pub fn import(args: &ImportArgs, context: &Context, ui: &Ui) -> Result<Status> {
    if let Some(name) = &args.drop {
        let plan = format!(
            "Take the helpers from {} out of the catalog. Installed ones stay.",
            import::catalog_origin(context, name)?
        );
        let (goes_ahead, was_shown) = args.consent.given(ui, |screen| screen.say(&plan))?;
        let backup = goes_ahead
            .then(|| import::drop_catalog(context, name))
            .transpose()?;
        return ui.show(
            &json!({"name": name, "done": backup.is_some(), "backup": backup}),
            &[],
            |screen| {
                screen.conclude((!was_shown).then_some(&plan), goes_ahead);
            },
        );
    }
    let origin = match &args.refresh {
        Some(name) => import::catalog_origin(context, name)?,
        None => import::locate(
            context,
            args.source.as_deref().unwrap_or(""),
            args.path.as_deref(),
            args.reference.as_deref(),
        )?,
    };
    let imported = import::import(
        context,
        &origin,
        args.refresh.as_deref().or(args.name.as_deref()),
        args.consent.dry_run,
    )?;
    ui.show(&imported, &[], |screen| draw_import(screen, &imported))
}

fn draw_import(screen: &mut Screen<'_>, report: &Imported) {
    let verb = if report.done { "imported" } else { "to import" };
    screen.heading(
        BOLD,
        &report.name,
        &format!(
            "{} {verb}, {} known already",
            text::count(report.imported, "helper"),
            report.duplicates
        ),
    );
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    report
        .collection
        .skipped
        .iter()
        .for_each(|(place, reason)| by_reason.entry(reason).or_default().push(place));
    screen.table(
        [NOTICE, PLAIN, DIM],
        by_reason.iter().take(20).map(|(reason, places)| {
            [
                "left out".to_owned(),
                (*reason).to_owned(),
                ui::fold(places, 60),
            ]
        }),
    );
    if report.done {
        screen.next(&[
            ("search TEXT", "finds them"),
            (
                &format!("wiki import --refresh {}", report.name),
                "fetches them again",
            ),
        ]);
    }
}
