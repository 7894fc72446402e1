//! `kitroute remove`, `outdated` and `update`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::confirm::Consent;
use super::offer::{InstallConsent, OfferReport, Outcome, try_install};
use super::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use super::{Status, batch};
use crate::context::Context;
use crate::install::batch::Failure;
use crate::install::upkeep::{self, Check};
use crate::install::{self, Copies, Provenance};
use crate::source::origin::Origin;
use crate::support::ids::HelperId;
use crate::support::text;

/// The list of a helper's edited files is folded to this many columns.
const EDITS_WIDTH: usize = 30;

/// Remove a helper that kitroute installed and that nobody has edited
#[derive(clap::Args)]
pub struct RemoveArgs {
    /// Its id or name
    name: String,
    /// The copy in your own folders, where the project has one too
    #[arg(long, visible_alias = "global")]
    user: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Report local edits and upstream changes; exit 1 if there are any
#[derive(clap::Args)]
pub struct OutdatedArgs {
    /// Look for local edits only
    #[arg(long)]
    offline: bool,
}

/// Review and install newer versions of what kitroute installed
#[derive(clap::Args)]
pub struct UpdateArgs {
    /// Only this helper
    name: Option<String>,
    #[command(flatten)]
    flags: InstallConsent,
}

#[derive(Serialize)]
struct RemoveReport<'a> {
    id: &'a HelperId,
    path: &'a Path,
    done: bool,
    backup: Option<&'a Path>,
}

#[derive(Serialize)]
struct UpdateReport<'a> {
    results: Vec<OfferReport<'a>>,
}

pub fn remove(args: &RemoveArgs, context: &Context, ui: &Ui) -> Result<Status> {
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
    let report = RemoveReport {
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

pub fn outdated(args: &OutdatedArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let check = if args.offline {
        Check::LocalOnly
    } else {
        Check::LocalAndUpstream
    };
    let listing = upkeep::outdated(context, check)?;
    let helpers = &listing.results;
    ui.show(&listing, &listing.warnings, |screen| {
        draw_outdated(screen, helpers)
    })?;
    Ok(Status::found_if(
        helpers.iter().any(Provenance::has_changed),
    ))
}

fn draw_outdated(screen: &mut Screen<'_>, helpers: &[Provenance]) {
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

pub fn update(args: &UpdateArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let confirm = |origin: &Origin| batch::confirm_locked_contact(origin, &args.flags, ui);
    // One helper's trouble does not hold up the others.
    let mut failures = Vec::new();
    let mut fail = |id: &HelperId, error| {
        let name = id.to_string();
        failures.push(Failure { name, error });
    };
    let mut offers = Vec::new();
    for update in upkeep::updates(context, args.name.as_deref(), &confirm)? {
        match update.offer {
            Ok(offer) => offers.push(offer),
            Err(error) => fail(&update.id, error),
        }
    }
    let mut outcomes = Vec::new();
    for offer in &offers {
        match try_install(offer, &args.flags, context, ui) {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => fail(&offer.id, error),
        }
    }
    if !args.flags.consent.dry_run && outcomes.iter().all(Outcome::is_in_place) {
        batch::share_earlier_installs(context, ui)?;
    }
    if !outcomes.is_empty() || failures.is_empty() {
        let report = UpdateReport {
            results: outcomes.iter().map(Outcome::report).collect(),
        };
        ui.show(&report, &[], |screen| draw_updates(screen, &outcomes))?;
    }
    batch::ensure_none(&failures, "not updated")?;
    Ok(Status::Done)
}

fn draw_updates(screen: &mut Screen<'_>, outcomes: &[Outcome<'_>]) {
    if outcomes.is_empty() {
        screen.say("kitroute has installed nothing here that has a source.");
        return;
    }
    let mut up_to_date = 0;
    for outcome in outcomes {
        if outcome.was_up_to_date() {
            up_to_date += 1;
        } else {
            outcome.draw(screen);
        }
    }
    if up_to_date > 0 {
        let helpers = text::count(up_to_date, "helper");
        screen.say(&format!("Up to date already: {helpers}."));
    }
}
