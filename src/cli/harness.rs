//! `kitroute harness`.

use anyhow::{Result, ensure};

use super::Status;
use super::change::{PlanReport, draw_plan};
use super::consent::Consent;
use super::ui::{BOLD, DIM, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::setup::harness::{self, HarnessPlan};
use crate::support::error::Hinted;

/// Pick and install a coding agent for a local or an API model
#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the catalog's harnesses
    Recommend {
        /// The model, such as ollama/qwen3 or claude-sonnet
        #[arg(long)]
        model: Option<String>,
        /// What you want it for
        #[arg(long, value_name = "TEXT", default_value = "")]
        goal: String,
    },
    /// Install a harness, and register kitroute's server with it
    Install {
        /// The harness's id or name
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::Recommend { model, goal } => recommend(model.as_deref(), goal, context, ui),
        Command::Install { name, consent } => install(name, *consent, context, ui),
    }
}

fn recommend(model: Option<&str>, goal: &str, context: &Context, ui: &Ui) -> Result<Status> {
    let listing = harness::recommend_harness(context, model, goal);
    ui.show(&listing, &listing.warnings, |screen| {
        let Some(best) = listing.results.first() else {
            screen.say(
                "No harness fits well enough. \
                 Name the model's provider or runtime, as in ollama/qwen3.",
            );
            return;
        };
        let rows = listing.results.iter().map(|ranked| {
            [
                format!("{:.2}", ranked.score),
                ranked.id.to_string(),
                ranked.reasons.join("; "),
            ]
        });
        screen.table([DIM, BOLD, PLAIN], rows);
        let install = format!("harness install {}", best.id.handle());
        screen.next(&[(&install, "shows its command, and asks")]);
    })
}

fn install(name: &str, mut consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    let plan = harness::plan_harness(context, name)?;
    if plan.from_repository && !consent.dry_run {
        ensure_person_can_answer(&plan, ui)?;
        consent.yes = false;
    }
    let preview = |screen: &mut Screen<'_>| draw_harness_plan(screen, &plan);
    let attempt = consent.run(ui, preview, || {
        // Even with --yes, the user sees the command before the installer's own output.
        if consent.yes {
            ui.tell(preview);
        }
        harness::install_harness(context, &plan, std::io::stderr().into())
    })?;
    let report = PlanReport {
        plan: &plan,
        done: attempt.is_done(),
    };
    ui.show(&report, &[], |screen| {
        if attempt.is_done() {
            screen.say("Done.");
        } else {
            attempt.draw(screen, "Done.");
        }
    })
}

fn ensure_person_can_answer(plan: &HarnessPlan, ui: &Ui) -> Result<()> {
    ensure!(
        ui.can_ask(),
        Hinted::new(
            format!(
                "only this repository's wiki defines {}, so a person must see its command",
                plan.id
            ),
            "run this in a terminal"
        )
    );
    Ok(())
}

fn draw_harness_plan(screen: &mut Screen<'_>, plan: &HarnessPlan) {
    let remark = if plan.from_repository {
        "defined by this repository"
    } else {
        ""
    };
    screen.heading(BOLD, &plan.id, remark);
    let source = plan.source.as_ref().map(ToString::to_string);
    screen.facts([
        ("source", source.unwrap_or_default()),
        ("runs", plan.command.clone().unwrap_or_default()),
    ]);
    if let Some(attachment) = &plan.attachment {
        draw_plan(screen, attachment);
    }
    for note in &plan.notes {
        screen.say(note);
    }
}
