//! The plan of `apply`, for a person, for the start hook, or only for its cost.

use anyhow::{Result, ensure};

use super::bring_in::bring_in;
use super::cost::cost;
use super::levels::choose_levels;
use super::switch_off::switch_off;
use super::unattended::drop_forbidden;
use super::view::HostView;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::listing::ListingCost;
use crate::records::changes::{Change, Purpose};
use crate::resolve::{self, Inputs};
use crate::setup::git_exclude::keep_out_of_git;
use crate::setup::plan::{SetupPlan, carry_out};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;

#[derive(Clone, Default)]
pub struct ApplyRequest {
    /// Empty for the hosts that are on this machine.
    pub host: Vec<Host>,
    /// Take every skill that is not loaded out of the listing.
    pub lazy: bool,
    /// The ids or names of helpers to switch off although the project commits them.
    pub pick: Vec<String>,
    /// The ids or names of helpers to leave alone, now and later.
    pub skip: Vec<String>,
}

/// Why a plan is made.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// The user ran `apply`.
    Asked,
    /// The start hook applies it, with nobody watching.
    Unattended,
    /// It is only to see what the listing would cost.
    Hypothetical,
}

/// What one host's listing costs.
pub struct ListingCosts {
    pub now: ListingCost,
    pub after_apply: ListingCost,
    pub after_lazy_apply: ListingCost,
}

/// Whether the user has agreed in advance to what `apply` does.
pub fn is_automatic(context: &Context) -> bool {
    context.settings.config.apply.automatic
}

pub fn plan_apply(context: &Context, request: &ApplyRequest) -> Result<SetupPlan> {
    // A plan that could not be recorded must fail before it is shown.
    context.record_file()?;
    plan_for(context, &catalog::survey(context), request, Occasion::Asked)
}

/// Makes `host` follow the manifest, as far as is allowed with nobody watching.
pub fn apply_unattended(context: &Context, survey: &Survey, host: Host) -> Result<()> {
    let request = ApplyRequest {
        host: vec![host],
        ..ApplyRequest::default()
    };
    let plan = plan_for(context, survey, &request, Occasion::Unattended)?;
    if plan.has_work {
        carry_out(context, &plan)?;
    }
    Ok(())
}

/// What the listing of `host` costs now, and what it would cost after `apply`. Nothing is written.
pub fn listing_costs(context: &Context, survey: &Survey, host: Host) -> Result<ListingCosts> {
    let mut request = ApplyRequest {
        host: vec![host],
        ..ApplyRequest::default()
    };
    let [now, after_apply] = costs_before_and_after(context, survey, &request)?;
    request.lazy = true;
    let [_, after_lazy_apply] = costs_before_and_after(context, survey, &request)?;
    Ok(ListingCosts {
        now,
        after_apply,
        after_lazy_apply,
    })
}

/// `request` names one host, so its plan has one cost.
fn costs_before_and_after(
    context: &Context,
    survey: &Survey,
    request: &ApplyRequest,
) -> Result<[ListingCost; 2]> {
    let mut plan = plan_for(context, survey, request, Occasion::Hypothetical)?;
    Ok(plan.costs.pop().map(|cost| cost.bills).unwrap_or_default())
}

fn plan_for(
    context: &Context,
    survey: &Survey,
    request: &ApplyRequest,
    occasion: Occasion,
) -> Result<SetupPlan> {
    let record = context.record()?;
    let hosts = context.hosts(&request.host)?;
    let picked = find_ids(survey, &request.pick)?;
    let mut plan = SetupPlan {
        purposes: vec![Purpose::Apply],
        dismissed: find_ids(survey, &request.skip)?,
        hosts: hosts.clone(),
        warnings: context.findings(),
        ..SetupPlan::default()
    };
    let inputs = Inputs::new(&context.settings, survey);
    let verdicts: Vec<_> = hosts
        .iter()
        .map(|&host| resolve::decide_for_host(host, inputs))
        .collect();

    let mut views = Vec::new();
    for (host, verdicts) in hosts.into_iter().zip(&verdicts) {
        let mut view = HostView::new(host, verdicts, &record);
        if request.lazy || (occasion == Occasion::Unattended && record.lazy.contains(&host)) {
            if occasion != Occasion::Hypothetical {
                ensure_has_server(&view)?;
            }
            plan.lazy.insert(host);
        }
        choose_levels(context, &mut view, &picked, &record, &mut plan);
        switch_off(context, &view, &mut plan);
        bring_in(&context.repo, &view, &mut plan)?;
        views.push(view);
    }
    plan.optional.sort();
    plan.optional.dedup();

    if occasion == Occasion::Unattended {
        drop_forbidden(&context.repo, &mut plan, &record)?;
    }
    keep_out_of_git(context, &mut plan, &record)?;
    let file_plan = plan.preview(&record)?;
    for view in &views {
        plan.costs.push(cost(view, &file_plan));
        add_caveat(context, view.host, &mut plan);
    }
    Ok(plan)
}

fn find_ids(survey: &Survey, names: &[String]) -> Result<Vec<HelperId>> {
    let mut ids = Vec::new();
    for name in names {
        ids.push(survey.library.find(name)?.id.clone());
    }
    Ok(ids)
}

fn ensure_has_server(view: &HostView<'_>) -> Result<()> {
    let host = view.host;
    ensure!(
        view.seen.iter().any(|seen| seen.helper().is_own_server()),
        Hinted::new(
            format!(
                "--lazy hides skills that only kitroute's server can then serve, \
                 and {host} does not have it"
            ),
            format!("run `kitroute init --host {host}` first")
        )
    );
    Ok(())
}

/// The caveat of a host with no switches says what to do by hand, so it is always given.
fn add_caveat(context: &Context, host: Host, plan: &mut SetupPlan) {
    let is_changed = plan
        .changes
        .iter()
        .any(|step| step.host == Some(host) && step.change != Change::Yield);
    if is_changed || host.switch_file(&context.repo).is_none() {
        plan.notes.push(host.caveats().apply.clone());
    }
}
