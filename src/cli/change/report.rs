//! Carries out a set-up plan if the user agrees, and reports how it went.

use anyhow::Result;
use serde::Serialize;

use super::draw::{DrawPlan, draw_plan};
use crate::cli::Status;
use crate::cli::consent::Consent;
use crate::cli::ui::{Screen, Ui};
use crate::context::Context;
use crate::setup::{self, SetupPlan};

pub const NOTHING_TO_CHANGE: &str = "Nothing to change.";

/// A plan's own keys, and then whether it was carried out.
#[derive(Serialize)]
pub struct PlanReport<'a, T> {
    #[serde(flatten)]
    pub plan: &'a T,
    pub done: bool,
}

/// A plan with no work is shown without a question.
pub fn run_plan(plan: &SetupPlan, consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    run_plan_drawn_by(draw_plan, plan, consent, context, ui)
}

pub fn run_plan_drawn_by(
    draw: DrawPlan,
    plan: &SetupPlan,
    consent: Consent,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    if !plan.has_work {
        return show_report(plan, false, ui, |screen| {
            draw(screen, plan);
            screen.say(NOTHING_TO_CHANGE);
        });
    }
    let attempt = consent.run(
        ui,
        |screen| draw(screen, plan),
        || setup::carry_out(context, plan),
    )?;
    show_report(plan, attempt.is_done(), ui, |screen| {
        attempt.draw(screen, "Done.")
    })
}

pub fn show_report(
    plan: &SetupPlan,
    done: bool,
    ui: &Ui,
    draw: impl FnOnce(&mut Screen<'_>),
) -> Result<Status> {
    ui.show(&PlanReport { plan, done }, &plan.warnings, draw)
}
