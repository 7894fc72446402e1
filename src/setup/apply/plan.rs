//! The plan of `apply`, for a person, for the start hook, or only for its cost.

use anyhow::{Context as _, Result};

use super::bring_in::bring_in;
use super::cost::cost;
use super::home::ensure_switches_stay_in_project;
use super::lazy;
use super::levels::choose_levels;
use super::listing::HostListing;
use super::plugins::picked_plugins;
use super::room::make_room;
use super::switch_off::switch_off;
use super::unattended::drop_forbidden;
use super::view::HostView;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::listing::ListingCost;
use crate::records::changes::{Change, Purpose, Record};
use crate::resolve::{self, Inputs, Verdict};
use crate::setup::git_exclude::keep_out_of_git;
use crate::setup::plan::{Cost, SetupPlan, carry_out};
use crate::support::ids::HelperId;
use crate::support::{error, finding, text};

#[derive(Clone, Default)]
pub struct ApplyRequest {
    /// Empty for the hosts that are on this machine.
    pub host: Vec<Host>,
    /// Whether to take every skill that is not loaded out of the listing. None for as before.
    pub lazy: Option<bool>,
    /// The ids or names of helpers to switch off although the project commits them.
    pub pick: Vec<String>,
    /// The ids or names of helpers to leave alone, now and later.
    pub skip: Vec<String>,
    /// The same, for helpers that are still to be served.
    pub keep: Vec<String>,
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
    /// The characters that the host leaves for the user's skills.
    pub budget: Option<usize>,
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
    let survey = catalog::survey(context);
    let mut plan = plan_for(context, &survey, request, Occasion::Asked)?;
    if request.lazy == Some(true) {
        for cost in &plan.costs {
            if !plan.lazy.contains(&cost.host) {
                continue;
            }
            let full = hypothetical_cost(context, &survey, cost.host, Some(false))?.listed_after;
            plan.notes
                .extend(lazy::small_saving(cost.host, &full, &cost.listed_after));
        }
    }
    Ok(plan)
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
    let plain = hypothetical_cost(context, survey, host, None)?;
    let lazy = hypothetical_cost(context, survey, host, Some(true))?;
    Ok(ListingCosts {
        budget: plain.budget,
        now: plain.listed_before,
        after_apply: plain.listed_after,
        after_lazy_apply: lazy.listed_after,
    })
}

/// What the listing of `host` is now. None if the host is not known to describe skills.
pub fn described_listing(
    context: &Context,
    survey: &Survey,
    host: Host,
) -> Result<Option<ListingCost>> {
    if !host.table().listing.describes_skills() {
        return Ok(None);
    }
    let cost = hypothetical_cost(context, survey, host, None)?;
    Ok(Some(cost.listed_before))
}

fn hypothetical_cost(
    context: &Context,
    survey: &Survey,
    host: Host,
    lazy: Option<bool>,
) -> Result<Cost> {
    let request = ApplyRequest {
        host: vec![host],
        lazy,
        ..ApplyRequest::default()
    };
    let mut plan = plan_for(context, survey, &request, Occasion::Hypothetical)?;
    plan.costs.pop().context("the plan has no host")
}

fn plan_for(
    context: &Context,
    survey: &Survey,
    request: &ApplyRequest,
    occasion: Occasion,
) -> Result<SetupPlan> {
    let record = context.record()?;
    let hosts = context.hosts(&request.host)?;
    if occasion != Occasion::Hypothetical {
        ensure_switches_stay_in_project(context, &hosts)?;
    }
    let picked = find_ids(survey, &request.pick)?;
    let mut plan = SetupPlan {
        purposes: vec![Purpose::Apply],
        dismissed: find_ids(survey, &request.skip)?,
        kept: record.kept.clone(),
        hosts: hosts.clone(),
        warnings: context.findings(),
        ..SetupPlan::default()
    };
    plan.kept.extend(find_ids(survey, &request.keep)?);
    plan.kept.retain(|id| !picked.contains(id));

    let inputs = Inputs::new(&context.settings, survey);
    let verdicts: Vec<_> = hosts
        .iter()
        .map(|&host| resolve::decide_for_host(host, inputs))
        .collect();

    let mut views = Vec::new();
    for (host, verdicts) in hosts.into_iter().zip(&verdicts) {
        views.push(HostView::new(host, verdicts, &record));
    }
    choose_lazy_hosts(context, &views, request, occasion, &record, &mut plan)?;
    for view in &mut views {
        view.picked_plugins = picked_plugins(view.host, &picked, &record, &plan);
        plan.warnings
            .extend(view.verdicts.iter().filter_map(Verdict::warning));
        choose_levels(context, view, &picked, &record, &mut plan);
    }
    let mut listings = Vec::new();
    for view in &views {
        switch_off(context, view, &mut plan);
        bring_in(&context.repo, view, &mut plan)?;
        let listing = HostListing::new(context, view, &record);
        make_room(context, view, &listing, &mut plan);
        listings.push(listing);
    }
    plan.warnings = finding::ordered(plan.warnings);
    plan.optional.sort();
    plan.optional.dedup();

    if occasion == Occasion::Unattended {
        drop_forbidden(&context.repo, &mut plan, &record)?;
    }
    keep_out_of_git(context, &mut plan, &record)?;
    preview_with_costs(context, &listings, &record, &mut plan)?;
    Ok(plan)
}

/// Fills in the changes, and for each host their cost and what the user must know of them.
fn preview_with_costs(
    context: &Context,
    listings: &[HostListing<'_>],
    record: &Record,
    plan: &mut SetupPlan,
) -> Result<()> {
    let file_plan = plan.preview(context, record)?;
    plan.has_work |= changes_choices(plan, record);
    for listing in listings {
        let cost = cost(listing, &file_plan);
        plan.notes.extend(overflow_note(&cost, listing, plan));
        plan.costs.push(cost);
        add_caveat(context, listing.host(), plan);
    }
    Ok(())
}

/// Fills in `plan.lazy`. A host that could not reach a hidden skill lists them all, with a note,
/// unless the user asked for lazy mode in that very host or no other can have it.
fn choose_lazy_hosts(
    context: &Context,
    views: &[HostView<'_>],
    request: &ApplyRequest,
    occasion: Occasion,
    record: &Record,
    plan: &mut SetupPlan,
) -> Result<()> {
    let mut refusals = Vec::new();
    for view in views {
        let host = view.host;
        if !request.lazy.unwrap_or(record.lazy.contains(&host)) {
            continue;
        }
        // An audit asks what lazy mode would save once the server is set up.
        let is_supposed = occasion == Occasion::Hypothetical && request.lazy.is_some();
        match lazy::ensure_reachable(context, view) {
            Err(refusal) if !is_supposed || host.ignores_served_text() => {
                refusals.push((host, refusal));
            }
            _ => {
                plan.lazy.insert(host);
            }
        }
    }
    let is_demanded = occasion == Occasion::Asked && request.lazy == Some(true);
    for (host, refusal) in refusals {
        if is_demanded && plan.lazy.is_empty() {
            return Err(refusal);
        }
        let cause = error::inline(&refusal);
        plan.notes.push(format!("Not lazy in {host}: {cause}."));
    }
    Ok(())
}

/// Whether the plan changes what is remembered for later plans, even if it changes no file.
fn changes_choices(plan: &SetupPlan, record: &Record) -> bool {
    let changes_mode = |host| plan.lazy.contains(host) != record.lazy.contains(host);
    plan.kept != record.kept || plan.hosts.iter().any(changes_mode)
}

/// What else the user can do, if a loaded skill has no description even after the plan.
fn overflow_note(cost: &Cost, listing: &HostListing<'_>, plan: &SetupPlan) -> Option<String> {
    let after = &cost.listed_after;
    if after.loaded_described == after.loaded || !cost.describes_skills {
        return None;
    }
    let mut ways = Vec::new();
    if !plan.lazy.contains(&cost.host) {
        ways.push("add --lazy");
    }
    ways.extend(listing.settings.how_to_enlarge);
    ways.push("remove some skills");
    Some(format!(
        "{} has too little room for the loaded skills: {}.",
        cost.host.title(),
        text::series(ways, "or")
    ))
}

fn find_ids(survey: &Survey, names: &[String]) -> Result<Vec<HelperId>> {
    let mut ids = Vec::new();
    for name in names {
        ids.push(survey.library.find(name)?.id.clone());
    }
    Ok(ids)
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
