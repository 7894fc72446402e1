//! `kitroute setup`: `add`, `init`, `apply`, `embed` and `doctor` behind one plan and one yes.

mod choices;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::choices::{Choices, Options};
use super::batch::{self, BatchReport};
use super::confirm::Consent;
use super::offer::InstallConsent;
use super::ui::{BOLD, PLAIN, Screen, Ui};
use super::{Status, add, change, doctor, scan};
use crate::catalog::embeddings;
use crate::context::Context;
use crate::hosts::setup::Scope;
use crate::hosts::{self, Host};
use crate::install::batch::Batch;
use crate::install::{Placement, obtain, sync};
use crate::manifest::{Recommendation, recommend};
use crate::setup::apply::{ApplyRequest, plan_apply};
use crate::setup::doctor::Diagnosis;
use crate::setup::init::{InitRequest, plan_init};
use crate::setup::{self, SetupPlan, first_run};
use crate::support::error::Hinted;
use crate::{hooks, records};

/// Set this repository up: install helpers that fit, register kitroute with the hosts, and apply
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

/// All that is to be done, or that has been.
struct Plan {
    hosts: Vec<Host>,
    batch: Batch,
    init: SetupPlan,
    apply: SetupPlan,
    model: Option<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    install: BatchReport<'a>,
    init: &'a SetupPlan,
    apply: &'a SetupPlan,
    /// None unless it is set up.
    doctor: Option<&'a Diagnosis>,
    done: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    // The home folder is no project, so there `--user` only registers.
    let is_project = !args.user || !context.is_home();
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
    let choices = if args.consent.asks() && ui.can_ask() {
        options.ask(ui)?
    } else {
        context.hosts(&args.host)?;
        Some(options.defaults())
    };
    let Some(choices) = choices else {
        ui.tell(|screen| screen.say("Nothing was changed."));
        return Ok(Status::Done);
    };

    let mut plan = Plan::new(args, choices, is_project, context, ui)?;
    let has_work = plan.has_work();
    let is_agreed = has_work
        && args.consent.agrees(ui, |screen| {
            plan.draw(screen);
            batch::draw_failures(screen, &plan.batch.failures);
            draw_path_fix(screen, context);
        })?;
    if has_work && !is_agreed {
        return plan.show(None, false, ui, |screen| {
            if !args.consent.asks() {
                plan.draw(screen);
                batch::draw_failures(screen, &plan.batch.failures);
                draw_path_fix(screen, context);
            }
            screen.say("Nothing was changed.");
        });
    }
    // A person who was asked has seen the failures so far.
    let mut seen_failures = 0;
    if is_agreed && args.consent.asks() {
        seen_failures = plan.batch.failures.len();
    }
    if is_agreed {
        plan.carry_out(is_project, context, ui)?;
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

impl Plan {
    fn new(
        args: &Args,
        choices: Choices,
        is_project: bool,
        context: &Context,
        ui: &Ui,
    ) -> Result<Self> {
        let hosts = choices.hosts;
        ensure!(
            !hosts.is_empty(),
            Hinted::new(
                "no coding agent was chosen",
                "tick one, or name it with --host"
            )
        );
        // What can be refused with no network is planned before anything is fetched.
        let request = InitRequest {
            hosts: hosts.clone(),
            scope: if args.user {
                Scope::User
            } else {
                Scope::Project
            },
            tools: None,
            with_skills_folder: true,
        };
        let init = plan_init(context, &request)?;
        let mut apply = SetupPlan::default();
        if is_project {
            apply = apply_plan(context, &hosts)?;
        }

        let mut batch = Batch::default();
        if !choices.helpers.is_empty() {
            let confirm = |origin: &_| add::confirm_contact(ui, origin);
            let fetched = obtain::obtain_each(context, &choices.helpers, &confirm);
            let placement = Placement {
                user: false,
                hosts: hosts.clone(),
            };
            batch = Batch::adding(context, fetched, &placement)?;
            // With --yes nobody is asked, so it takes only what the gate lets through.
            let flags = InstallConsent::keeping_edits(Vec::new(), args.consent);
            batch::approve(&mut batch, &flags, ui.can_ask() && !args.consent.yes, ui);
        }
        Ok(Self {
            hosts,
            batch,
            init,
            apply,
            model: choices.model,
        })
    }

    fn has_work(&self) -> bool {
        self.batch.has_work() || self.init.has_work || self.apply.has_work || self.model.is_some()
    }

    fn carry_out(&mut self, is_project: bool, context: &Context, ui: &Ui) -> Result<()> {
        self.batch.carry_out(context);
        if self.init.has_work {
            setup::carry_out(context, &self.init)?;
        }
        if is_project {
            // The new helpers are to be loaded, and may need room in a listing.
            let mut apply = apply_plan(context, &self.hosts)?;
            if apply.has_work {
                setup::carry_out(context, &apply)?;
            }
            apply.count_from(&self.apply);
            self.apply = apply;
        }
        if self.model.is_some() {
            let announce =
                |model: &str| ui.tell(|screen| screen.say(&format!("Downloading {model}")));
            if let Err(error) = embeddings::embed(context, announce) {
                self.batch.fail("the model", error);
            }
        }
        Ok(())
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        batch::draw_plan(screen, &self.batch);
        let mut steps = self.init.changes.clone();
        steps.extend(self.apply.changes.iter().cloned());
        steps.sort_by(|a, b| a.path.cmp(&b.path));
        change::draw_steps(screen, &steps);
        screen.gap();
        if self.batch.has_work() && self.apply.is_crowded() {
            let note = "More skills may be listed by name only, to make room for the new ones.";
            screen.wrapped(PLAIN, "", note);
        }
        if let Some(model) = &self.model {
            screen.say(&format!("Download {model}."));
        }
        screen.gap();
    }

    fn draw_outcome(&self, screen: &mut Screen<'_>, diagnosis: &Diagnosis) {
        change::draw_costs(screen, &self.apply);
        screen.heading(BOLD, "Doctor", "");
        doctor::draw(screen, diagnosis);
        screen.gap();
        // The doctor has repeated some of the plans' notes, and others may no longer hold.
        for caveat in &self.init.caveats {
            screen.wrapped(PLAIN, "", caveat);
        }
        if self.batch.items.iter().any(|item| item.done.is_some()) {
            let file = records::helpers_lock::FILE;
            let note =
                format!("Commit {file}, and `kitroute sync` gives a teammate the same helpers.");
            screen.wrapped(PLAIN, "", &note);
        }
    }

    fn show(
        &self,
        doctor: Option<&Diagnosis>,
        done: bool,
        ui: &Ui,
        draw: impl FnOnce(&mut Screen<'_>),
    ) -> Result<Status> {
        let report = Report {
            install: BatchReport::new(&self.batch),
            init: &self.init,
            apply: &self.apply,
            doctor,
            done,
        };
        ui.show(&report, &self.apply.warnings, draw)
    }
}

/// Hooks fail until hosts find the program, so this is said before the user agrees to them.
fn draw_path_fix(screen: &mut Screen<'_>, context: &Context) {
    if let Some(fix) = hosts::program::path_fix(&context.env) {
        screen.wrapped(PLAIN, "", &fix);
    }
}

fn apply_plan(context: &Context, hosts: &[Host]) -> Result<SetupPlan> {
    let request = ApplyRequest {
        host: hosts.to_vec(),
        ..ApplyRequest::default()
    };
    plan_apply(context, &request)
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
