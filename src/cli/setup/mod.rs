//! `kitroute setup`: `add`, `init`, `apply`, `embed` and `doctor` behind one plan and one yes.

mod choices;
mod plan;

use std::collections::BTreeSet;

use anyhow::Result;

use self::choices::{Choices, Options};
use self::plan::Plan;
use super::consent::{Consent, NOTHING_CHANGED};
use super::ui::Ui;
use super::{Status, batch, scan};
use crate::catalog::embeddings;
use crate::context::Context;
use crate::hooks;
use crate::hosts::{self, Host};
use crate::install::sync;
use crate::manifest::{Recommendation, recommend};
use crate::setup::{self, first_run};

/// Install helpers that fit, and set your coding agent up
///
/// It does the work of `add`, `init`, `apply` and `doctor`, after one plan and one yes.
#[derive(clap::Args)]
pub struct Args {
    /// The hosts to set up [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Register the server and the hooks once, for every project
    #[arg(long)]
    user: bool,
    /// Install no helper
    #[arg(long)]
    no_install: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    // The home folder is no project, so there `--user` only registers.
    let is_project = !args.user || !context.is_home();
    let Some(choices) = choose(args, is_project, context, ui)? else {
        ui.tell(|screen| screen.say(NOTHING_CHANGED));
        return Ok(Status::Done);
    };

    let mut plan = Plan::new(args, choices, is_project, context, ui)?;
    let has_work = plan.has_work();
    let is_agreed = has_work
        && args
            .consent
            .agrees(ui, |screen| plan.draw_preview(screen, context))?;
    if has_work && !is_agreed {
        return plan.show(None, false, ui, |screen| {
            if !args.consent.asks() {
                plan.draw_preview(screen, context);
            }
            screen.say(NOTHING_CHANGED);
        });
    }
    // A person who was asked has seen the failures so far.
    let mut seen_failures = 0;
    if is_agreed && args.consent.asks() {
        seen_failures = plan.batch.failures.len();
    }
    if is_agreed {
        plan.carry_out(context, ui)?;
    }
    if is_project && !args.consent.dry_run {
        finish(&plan, args, context, ui)?;
    }

    let diagnosis = setup::doctor::doctor(context, &plan.hosts);
    let has_missing = is_project && has_missing_helpers(context, &plan.hosts);
    plan.show(Some(&diagnosis), is_agreed, ui, |screen| {
        if !has_work {
            screen.say("It is set up already.");
        } else if !args.consent.asks() {
            plan.draw(screen);
        }
        batch::draw_failures(screen, &plan.batch.failures[seen_failures..]);
        plan.draw_outcome(screen, &diagnosis);
        if has_missing {
            screen.next(&[("sync", "restore the helpers that the project has locked")]);
        }
    })
}

/// Shows the stack, and asks what to set up if there is someone to ask. None if they quit.
fn choose(args: &Args, is_project: bool, context: &Context, ui: &Ui) -> Result<Option<Choices>> {
    let Recommendation { survey, manifest } = recommend(context, None)?;
    let mut options = Options {
        suggestions: Vec::new(),
        hosts: args.host.clone(),
        are_hosts_named: !args.host.is_empty(),
        model: embeddings::missing_download(context),
    };
    if args.host.is_empty() {
        options.hosts.extend(hosts::found(&context.env));
    }
    if is_project {
        setup::init::ensure_is_project(context)?;
        ui.tell(|screen| {
            scan::draw_stack(screen, &survey.profile);
            screen.gap();
        });
        if !args.no_install {
            options.suggestions = first_run::suggestions(context, &manifest)?;
        }
    }
    if args.consent.asks() && ui.can_ask() {
        return options.ask(ui);
    }
    // This fails, with its hint, if no host is named and none is on this machine.
    context.hosts(&args.host)?;
    Ok(Some(options.defaults()))
}

/// Leaves the records and the prompt hook's cache as a later run needs them.
fn finish(plan: &Plan, args: &Args, context: &Context, ui: &Ui) -> Result<()> {
    batch::share_earlier_installs(context, ui)?;
    let Recommendation {
        mut survey,
        manifest,
    } = recommend(context, None)?;
    if !args.no_install {
        let failures = plan.batch.failures.iter();
        let failed: BTreeSet<&str> = failures.map(|failure| failure.name.as_str()).collect();
        first_run::pass_over_the_rest(context, &manifest, &failed)?;
    }
    hooks::brief(context, &mut survey);
    Ok(())
}

/// A lock that cannot be read is for `sync` to explain.
fn has_missing_helpers(context: &Context, hosts: &[Host]) -> bool {
    let Ok(differences) = sync::differences(context, hosts) else {
        return true;
    };
    let mut states = differences.results.iter().map(|found| found.state);
    states.any(|state| state == sync::State::Missing)
}
