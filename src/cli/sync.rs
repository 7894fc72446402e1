//! `kitroute sync`.

use anyhow::Result;
use serde::Serialize;

use super::batch::{self, BatchReport};
use super::consent::{Consent, NOTHING_CHANGED};
use super::offer::InstallConsent;
use super::ui::{BAD, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use super::{Status, contact};
use crate::context::Context;
use crate::hosts::Host;
use crate::install::sync::{self, Differences, Left, State, SyncPlan};
use crate::records::helpers_lock;
use crate::source::origin::Origin;
use crate::support::ids::HelperId;
use crate::support::text;

/// Restore the helpers that .kitroute/helpers.lock names
#[derive(clap::Args)]
pub struct Args {
    /// Only compare, with no network; exit 1 on a difference
    #[arg(long)]
    check: bool,
    /// The hosts that are to see them [default: those on this machine, else the lock's]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Answer the gate's questions for the content with this hash; may be repeated
    #[arg(long, value_name = "HASH")]
    approve: Vec<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    batch: BatchReport<'a>,
    removed: Vec<&'a HelperId>,
    left: &'a [Left],
    matching: usize,
    done: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let differences = sync::differences(context, &args.host)?;
    if args.check {
        ui.show(&differences, &[], |screen| {
            draw_differences(screen, &differences)
        })?;
        batch::ensure_none(&differences.failures, "not compared")?;
        return Ok(Status::found_if(!differences.results.is_empty()));
    }

    let flags = InstallConsent::keeping_edits(args.approve.clone(), args.consent);
    let confirm = |origin: &Origin| contact::confirm_from_lock(origin, args.consent, ui);
    let mut plan = sync::plan(context, differences, &confirm)?;
    batch::approve(&mut plan.batch, &flags, ui.can_ask(), ui);
    let has_work = plan.has_work();
    let is_agreed = has_work
        && args.consent.agrees(ui, |screen| {
            draw_plan(screen, &plan);
            batch::draw_failures(screen, &plan.batch.failures);
        })?;
    if is_agreed {
        plan.carry_out(context);
    }
    if !args.consent.dry_run && (is_agreed || !has_work) {
        batch::share_earlier_installs(context, ui)?;
    }

    let report = Report {
        batch: BatchReport::new(&plan.batch),
        removed: plan.removals.iter().map(|install| &install.id).collect(),
        left: &plan.left,
        matching: plan.matching,
        done: is_agreed,
    };
    ui.show(&report, &[], |screen| {
        if !has_work || !args.consent.asks() {
            draw_plan(screen, &plan);
        }
        if is_agreed {
            screen.say("Done.");
        } else if has_work || !plan.left.is_empty() {
            screen.say(NOTHING_CHANGED);
        } else if plan.batch.failures.is_empty() {
            draw_matching(screen, plan.matching);
        }
    })?;
    batch::ensure_none(&plan.batch.failures, "not restored")?;
    Ok(Status::Done)
}

fn draw_plan(screen: &mut Screen<'_>, plan: &SyncPlan) {
    batch::draw_plan(screen, &plan.batch);
    if !plan.removals.is_empty() {
        screen.heading(BAD, "Remove", "no longer in the lock; a copy is kept");
        let rows = plan.removals.iter().map(|install| [install.id.to_string()]);
        screen.table([BOLD], rows);
    }
    if !plan.left.is_empty() {
        screen.heading(NOTICE, "Left as it is", "");
        let rows = plan
            .left
            .iter()
            .map(|left| [left.id.to_string(), left.reason.clone()]);
        screen.table([BOLD, PLAIN], rows);
    }
    screen.gap();
}

fn draw_differences(screen: &mut Screen<'_>, differences: &Differences) {
    if differences.results.is_empty() {
        if differences.failures.is_empty() {
            draw_matching(screen, differences.matching);
        }
        return;
    }
    screen.heading(BAD, "Not as locked", "");
    let rows = differences.results.iter().map(|difference| {
        let state = match difference.state {
            State::Missing => "missing",
            State::OtherVersion => "another version",
            State::Edited => "edited",
            State::Unlinked => "one of your hosts does not see it",
            State::Dropped => "no longer in the lock",
        };
        [&difference.id, state, difference.lock].map(str::to_owned)
    });
    screen.table([BOLD, PLAIN, DIM], rows);
    screen.next(&[("sync", "restore what is missing; your edits stay")]);
}

fn draw_matching(screen: &mut Screen<'_>, matching: usize) {
    if matching == 0 {
        let file = helpers_lock::FILE;
        screen.say(&format!(
            "No helper is locked here. `kitroute add` keeps {file}."
        ));
    } else {
        screen.say(&format!("As locked: {}.", text::count(matching, "helper")));
    }
}
