//! `kitroute apply`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::draw::draw_plan;
use super::report::{NOTHING_TO_CHANGE, run_plan, show_report};
use crate::cli::Status;
use crate::cli::confirm::Consent;
use crate::cli::ui::Ui;
use crate::context::Context;
use crate::hosts::Host;
use crate::records::changes::Change;
use crate::setup::apply::{ApplyRequest, is_automatic, plan_apply};
use crate::setup::{self, SetupPlan};

/// Make the hosts follow the manifest, for this project only
#[derive(clap::Args)]
pub struct ApplyArgs {
    /// The hosts to change [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Take every skill outside `load` out of the listing; kitroute's server still serves it
    #[arg(long)]
    lazy: bool,
    /// Switch off this helper although the project commits it; may be repeated
    #[arg(long, value_name = "NAME")]
    pick: Vec<String>,
    /// Leave this helper alone, now and later; may be repeated
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    #[command(flatten)]
    consent: Consent,
}

pub fn apply(args: ApplyArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let request = ApplyRequest {
        host: args.host,
        lazy: args.lazy,
        pick: args.pick,
        skip: args.skip,
    };
    let mut consent = args.consent;
    consent.yes |= is_automatic(context);
    let plan = plan_apply(context, &request)?;
    let has_choices = plan.has_work || !plan.optional.is_empty();
    if has_choices && ui.can_ask() && !consent.yes && !consent.dry_run {
        return ask_and_apply(plan, request, context, ui);
    }
    run_plan(&plan, consent, context, ui)
}

/// Unlike the usual question, this one also lets the user choose among the changes.
fn ask_and_apply(
    mut plan: SetupPlan,
    mut request: ApplyRequest,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    ui.tell(|screen| draw_plan(screen, &plan));
    let answer = ui.ask("Apply these changes? [y]es, [n]o, [s]elect one by one:")?;
    let is_accepted = match answer.as_str() {
        "y" | "yes" => true,
        "s" | "select" => {
            select(&plan, &mut request, ui)?;
            plan = plan_apply(context, &request)?;
            true
        }
        _ => false,
    };
    let conclusion = if is_accepted {
        setup::carry_out(context, &plan)?;
        "Done."
    } else if plan.has_work {
        "Nothing was changed."
    } else {
        NOTHING_TO_CHANGE
    };
    show_report(&plan, is_accepted, ui, |screen| screen.say(conclusion))
}

/// Asks about each helper in `plan`, and adds the answers to `request`.
fn select(plan: &SetupPlan, request: &mut ApplyRequest, ui: &Ui) -> Result<()> {
    let mut steps = BTreeMap::new();
    for step in plan
        .changes
        .iter()
        .filter(|step| step.change == Change::Add)
    {
        for id in &step.helpers {
            steps.insert(id, step);
        }
    }
    for (id, step) in steps {
        if !ui.confirm(&format!("{id}: {} ({})?", step.effect, step.reason), true)? {
            request.skip.push(id.to_string());
        }
    }
    for (id, reason) in &plan.optional {
        let question = format!("{id} is the project's own. Switch it off for you ({reason})?");
        if ui.confirm(&question, false)? {
            request.pick.push(id.to_string());
        }
    }
    Ok(())
}
