//! `kitroute apply`, `undo`, `init` and `dismiss`: show the plan, ask, and then act.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde_json::json;

use super::Status;
use super::confirm::Consent;
use super::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::hosts::Host;
use crate::mcp::ToolSet;
use crate::records::changes::Change;
use crate::records::changes::step::Step;
use crate::setup::apply::Apply;
use crate::setup::{self, SetupPlan};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

/// From this many changes to one file, those with one reason share a row.
const FOLDED_FROM: usize = 12;

/// Make the hosts follow the manifest, for this project only
#[derive(clap::Args)]
pub struct ApplyArgs {
    #[command(flatten)]
    request: Apply,
    #[command(flatten)]
    consent: Consent,
}

/// Take back what `apply` wrote; with nothing applied, what `init` wrote
#[derive(clap::Args)]
pub struct UndoArgs {
    /// Only for these hosts
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Take back both at once
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Write a config, and register the server and the hooks with the hosts
#[derive(clap::Args)]
pub struct InitArgs {
    /// The hosts to set up [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// The sets of tools for the server to offer
    #[arg(
        long,
        value_name = "SET,...",
        value_delimiter = ',',
        default_value = "core"
    )]
    tools: Vec<ToolSet>,
    /// Do not make a .skills/ folder
    #[arg(long)]
    no_skills_folder: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Stop recommending a helper in this repository; with no name, list what is dismissed
#[derive(clap::Args)]
pub struct DismissArgs {
    /// A helper's id or name
    name: Option<String>,
    /// Recommend it again
    #[arg(long, requires = "name")]
    undo: bool,
}

pub fn apply(
    ApplyArgs {
        mut request,
        mut consent,
    }: ApplyArgs,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    consent.yes |= setup::apply::is_automatic(context);
    let mut proposal = setup::apply::propose_apply(context, &request)?;
    if ui.can_ask()
        && !consent.yes
        && !consent.dry_run
        && (proposal.has_work || !proposal.optional.is_empty())
    {
        ui.tell(|screen| draw(screen, &proposal));
        match ui
            .ask("Apply these changes? [y]es, [n]o, [s]elect one by one:")?
            .as_str()
        {
            "y" | "yes" => {}
            "s" | "select" => {
                select(&proposal, &mut request, ui)?;
                proposal = setup::apply::propose_apply(context, &request)?;
            }
            _ => return finish(&proposal, false, false, ui),
        }
        setup::carry_out(context, &proposal)?;
        return finish(&proposal, true, false, ui);
    }
    settle(&proposal, consent, context, ui)
}

fn select(proposal: &SetupPlan, request: &mut Apply, ui: &Ui) -> Result<()> {
    let added = proposal
        .changes
        .iter()
        .filter(|step| step.change == Change::Add);
    let items: BTreeMap<&HelperId, &Step> = added
        .flat_map(|step| step.helpers.iter().map(move |id| (id, step)))
        .collect();
    for (id, step) in items {
        if !ui.confirm(&format!("{id}: {} ({})?", step.effect, step.reason), true)? {
            request.skip.push(id.to_string());
        }
    }
    for (id, reason) in &proposal.optional {
        if ui.confirm(
            &format!("{id} is the project's own. Switch it off for you ({reason})?"),
            false,
        )? {
            request.pick.push(id.to_string());
        }
    }
    Ok(())
}

pub fn undo(args: &UndoArgs, context: &Context, ui: &Ui) -> Result<Status> {
    settle(
        &setup::propose_undo(context, &args.host, args.all)?,
        args.consent,
        context,
        ui,
    )
}

pub fn init(args: &InitArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let sets: Vec<String> = args
        .tools
        .iter()
        .filter_map(|set| Some(set.to_possible_value()?.get_name().to_owned()))
        .collect();
    let tools = (args.tools != [ToolSet::Core]).then(|| sets.join(","));
    settle(
        &setup::init::propose_init(
            context,
            &args.host,
            tools.as_deref(),
            !args.no_skills_folder,
        )?,
        args.consent,
        context,
        ui,
    )
}

pub fn dismiss(args: &DismissArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let dismissed = setup::dismiss(context, args.name.as_deref(), args.undo)?;
    ui.show(&json!({"dismissed": dismissed}), &[], |screen| {
        let remark = if dismissed.is_empty() {
            "nothing"
        } else {
            "`kitroute dismiss --undo NAME` takes one back"
        };
        screen.heading(BOLD, "Dismissed here", remark);
        screen.table([PLAIN], dismissed.iter().map(|id| [id.to_string()]));
    })
}

impl Consent {
    /// Whether to go ahead, and whether `plan` was shown in order to ask.
    pub fn given(self, ui: &Ui, plan: impl FnOnce(&mut Screen<'_>)) -> Result<(bool, bool)> {
        if self.dry_run || self.yes {
            return Ok((!self.dry_run, false));
        }
        ui.tell(plan);
        if !ui.can_ask() {
            bail!(Hinted::new(
                "nothing was changed, since there is no terminal to ask in",
                "pass --yes to go ahead, or --dry-run to only look"
            ));
        }
        Ok((ui.confirm("Go ahead?", false)?, true))
    }
}

fn settle(proposal: &SetupPlan, consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    let (goes_ahead, was_shown) = if proposal.has_work {
        consent.given(ui, |screen| draw(screen, proposal))?
    } else {
        (false, false)
    };
    if goes_ahead {
        setup::carry_out(context, proposal)?;
    }
    finish(proposal, goes_ahead, !was_shown, ui)
}

fn finish(proposal: &SetupPlan, is_done: bool, shows_plan: bool, ui: &Ui) -> Result<Status> {
    let mut data = serde_json::to_value(proposal)?;
    data["done"] = is_done.into();
    ui.show(&data, &proposal.warnings, |screen| {
        if shows_plan {
            draw(screen, proposal);
        }
        screen.say(match (is_done, proposal.has_work) {
            (true, _) => "Done.",
            (false, true) => "Nothing was changed.",
            (false, false) => "Nothing to change.",
        });
    })
}

pub fn draw_steps(screen: &mut Screen<'_>, steps: &[Step]) {
    for steps in steps.chunk_by(|a, b| a.path == b.path) {
        screen.heading(BOLD, &steps[0].path.to_string_lossy(), "");
        for (change, style, sign) in [
            (Change::Remove, BAD, "-"),
            (Change::Add, GOOD, "+"),
            (Change::Yield, NOTICE, "="),
        ] {
            let mut rows: BTreeMap<(String, &str, usize), Vec<&str>> = BTreeMap::new();
            for (place, step) in steps
                .iter()
                .enumerate()
                .filter(|(_, step)| step.change == change)
            {
                let reason = match change {
                    Change::Add => &step.reason,
                    Change::Remove => "taken back",
                    Change::Yield => "your own setting stays",
                };
                let apart = if steps.len() < FOLDED_FROM && !step.helpers.is_empty() {
                    place
                } else {
                    0
                };
                rows.entry((step.effect.to_string(), reason, apart))
                    .or_default()
                    .extend(step.helpers.iter().map(HelperId::as_str));
            }
            let row = |((effect, reason, _), ids): (&(String, &str, usize), &Vec<&str>)| {
                [
                    sign.to_owned(),
                    effect.clone(),
                    ui::fold(ids, 38),
                    (*reason).to_owned(),
                ]
            };
            screen.table([style, DIM, BOLD, PLAIN], rows.iter().map(row));
        }
    }
}

pub fn draw(screen: &mut Screen<'_>, proposal: &SetupPlan) {
    draw_steps(screen, &proposal.changes);
    if !proposal.costs.is_empty() {
        screen.heading(
            BOLD,
            "Listing",
            "estimated tokens, before the host cuts it to its own budget",
        );
        screen.table(
            [PLAIN, BOLD],
            proposal.costs.iter().map(|cost| {
                [
                    text::label(&cost.host),
                    format!("{} -> {}", cost.before, cost.after),
                ]
            }),
        );
    }
    screen.gap();
    if !proposal.optional.is_empty() {
        let ids: Vec<&str> = proposal
            .optional
            .iter()
            .map(|(id, _)| id.as_str())
            .collect();
        screen.say(&format!(
            "The project commits these, so they stay on unless you --pick them: {}.",
            ui::fold(&ids, 100)
        ));
    }
    proposal.notes.iter().for_each(|note| screen.say(note));
    screen.gap();
}
