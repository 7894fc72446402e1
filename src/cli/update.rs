//! `kitroute update`.

use anyhow::Result;
use serde::Serialize;

use super::offer::{InstallConsent, OfferReport, Outcome, try_install};
use super::ui::{Screen, Ui};
use super::{Status, batch, contact};
use crate::context::Context;
use crate::install::batch::Failure;
use crate::install::upkeep;
use crate::source::origin::Origin;
use crate::support::ids::HelperId;
use crate::support::text;

/// Review and install newer versions of helpers
///
/// Only those that kitroute installed are updated.
#[derive(clap::Args)]
pub struct Args {
    /// Only this helper
    name: Option<String>,
    #[command(flatten)]
    flags: InstallConsent,
}

#[derive(Serialize)]
struct Report<'a> {
    results: Vec<OfferReport<'a>>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let confirm = |origin: &Origin| contact::confirm_from_lock(origin, args.flags.consent, ui);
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
        let report = Report {
            results: outcomes.iter().map(Outcome::report).collect(),
        };
        ui.show(&report, &[], |screen| draw(screen, &outcomes))?;
    }
    batch::ensure_none(&failures, "not updated")?;
    Ok(Status::Done)
}

fn draw(screen: &mut Screen<'_>, outcomes: &[Outcome<'_>]) {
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
