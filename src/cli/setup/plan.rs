//! The one plan of `setup`: what to install, register, apply and download.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Args;
use super::choices::Choices;
use crate::cli::batch::{self, BatchReport};
use crate::cli::offer::InstallConsent;
use crate::cli::ui::{BOLD, PLAIN, Screen, Ui};
use crate::cli::{Status, change, contact, doctor, embed, values};
use crate::context::Context;
use crate::hosts::{Host, program};
use crate::install::batch::Batch;
use crate::install::{Placement, obtain};
use crate::records;
use crate::setup::apply::{ApplyRequest, plan_apply};
use crate::setup::doctor::Diagnosis;
use crate::setup::init::{InitRequest, plan_init};
use crate::setup::{self, SetupPlan};
use crate::support::error::Hinted;

/// All that is to be done, or that has been.
pub struct Plan {
    pub hosts: Vec<Host>,
    pub batch: Batch,
    /// False in the home folder, where there is only the registration to do.
    is_project: bool,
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

impl Plan {
    pub fn new(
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
            scope: values::scope(args.user),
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
            let confirm = |origin: &_| contact::confirm_from_wiki(origin, ui);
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
            is_project,
            init,
            apply,
            model: choices.model,
        })
    }

    pub fn has_work(&self) -> bool {
        self.batch.has_work() || self.init.has_work || self.apply.has_work || self.model.is_some()
    }

    pub fn carry_out(&mut self, context: &Context, ui: &Ui) -> Result<()> {
        self.batch.carry_out(context);
        if self.init.has_work {
            setup::carry_out(context, &self.init)?;
        }
        if self.is_project {
            // The new helpers are to be loaded, and may need room in a listing.
            let mut apply = apply_plan(context, &self.hosts)?;
            if apply.has_work {
                setup::carry_out(context, &apply)?;
            }
            apply.count_from(&self.apply);
            self.apply = apply;
        }
        if self.model.is_some()
            && let Err(error) = embed::embed(context, ui)
        {
            self.batch.fail("the model", error);
        }
        Ok(())
    }

    pub fn draw(&self, screen: &mut Screen<'_>) {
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

    /// Draws the plan, and what is left out of it because it could not be fetched or approved.
    pub fn draw_preview(&self, screen: &mut Screen<'_>, context: &Context) {
        self.draw(screen);
        batch::draw_failures(screen, &self.batch.failures);
        // Hooks fail until hosts find the program, so this is said before the user agrees to them.
        if let Some(fix) = program::path_fix(&context.env) {
            screen.wrapped(PLAIN, "", &fix);
        }
    }

    pub fn draw_outcome(&self, screen: &mut Screen<'_>, diagnosis: &Diagnosis) {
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

    pub fn show(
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

fn apply_plan(context: &Context, hosts: &[Host]) -> Result<SetupPlan> {
    let request = ApplyRequest {
        host: hosts.to_vec(),
        ..ApplyRequest::default()
    };
    plan_apply(context, &request)
}
