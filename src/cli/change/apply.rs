//! `kitroute apply`.

use anyhow::Result;

use super::draw::{DrawPlan, draw_plan, draw_whole_plan};
use super::report::{NOTHING_TO_CHANGE, run_plan_drawn_by, show_report};
use super::select::select;
use crate::cli::Status;
use crate::cli::consent::{Consent, NOTHING_CHANGED};
use crate::cli::ui::Ui;
use crate::context::Context;
use crate::hosts::Host;
use crate::setup::apply::{ApplyRequest, is_automatic, plan_apply};
use crate::setup::{self, SetupPlan};

/// Switch off the helpers that do not fit, in this project only
#[derive(clap::Args)]
pub struct ApplyArgs {
    /// The hosts to change [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Take every skill outside `load` out of the listing; kitroute's server still serves it
    #[arg(long)]
    lazy: bool,
    /// List the skills again, after an earlier --lazy
    #[arg(long, conflicts_with = "lazy")]
    no_lazy: bool,
    /// Show a row for each helper, however long the plan
    #[arg(long)]
    all: bool,
    /// Switch off this plugin, or this helper although the project commits it; may be repeated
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
        lazy: (args.lazy || args.no_lazy).then_some(args.lazy),
        pick: args.pick,
        skip: args.skip,
        keep: Vec::new(),
    };
    let mut consent = args.consent;
    consent.yes |= is_automatic(context);
    let plan = plan_apply(context, &request)?;
    let draw = if args.all { draw_whole_plan } else { draw_plan };
    if plan.has_choices() && ui.can_ask() && !consent.yes && !consent.dry_run {
        return ask_and_apply(draw, plan, request, context, ui);
    }
    run_plan_drawn_by(draw, &plan, consent, context, ui)
}

/// Unlike the usual question, this one also lets the user choose among the changes. Leaving one
/// skill as it is can take room from another, so the plan is then shown again.
fn ask_and_apply(
    draw: DrawPlan,
    mut plan: SetupPlan,
    mut request: ApplyRequest,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let is_accepted = loop {
        ui.tell(|screen| draw(screen, &plan));
        let answer = ui.ask("Apply these changes? [y]es, [n]o, [s]elect:")?;
        match answer.as_str() {
            "y" | "yes" => break true,
            "s" | "select" if select(&plan, &mut request, ui)? => {
                plan = plan_apply(context, &request)?;
            }
            _ => break false,
        }
    };
    let conclusion = if is_accepted {
        setup::carry_out(context, &plan)?;
        "Done."
    } else if plan.has_work {
        NOTHING_CHANGED
    } else {
        NOTHING_TO_CHANGE
    };
    show_report(&plan, is_accepted, ui, |screen| screen.say(conclusion))
}
