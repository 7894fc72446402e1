//! `kitroute add`.

use anyhow::{Result, ensure};

use super::batch::{self, BatchReport};
use super::consent::{Consent, NOTHING_CHANGED};
use super::offer::{self, InstallConsent, OfferReport, try_install};
use super::ui::Ui;
use super::{Status, contact};
use crate::context::Context;
use crate::hosts::Host;
use crate::install::batch::Batch;
use crate::install::{self, Candidate, Offer, Placement, Standing, obtain, reviews};
use crate::manifest;
use crate::source::origin::Origin;
use crate::support::error::Hinted;

/// Install skills, subagents or MCP servers
#[derive(clap::Args)]
pub struct Args {
    /// A catalog id, a path, a git address, owner/repo[/path][@ref], or the https address of a
    /// SKILL.md or an archive
    #[arg(value_name = "SOURCE", required_unless_present = "suggested")]
    sources: Vec<String>,
    /// Install all that `scan --recommend` suggests
    #[arg(long, conflicts_with_all = ["path", "reference", "skill", "all"])]
    suggested: bool,
    /// Take the helpers with these names from a source that has several
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    skill: Vec<String>,
    /// Take every helper that the source has
    #[arg(long, conflicts_with = "skill")]
    all: bool,
    /// The helper's folder or file within the source
    #[arg(long)]
    path: Option<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    placement: PlacementArgs,
    #[command(flatten)]
    flags: InstallConsent,
}

#[derive(clap::Args)]
pub struct PlacementArgs {
    /// Install it in your own folders, for every project
    #[arg(long, visible_alias = "global")]
    user: bool,
    /// The hosts that are to see it [default: those on this machine, else claude]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
}

impl From<&PlacementArgs> for Placement {
    fn from(args: &PlacementArgs) -> Self {
        Self {
            user: args.user,
            hosts: args.host.clone(),
        }
    }
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let confirm = |origin: &Origin| contact::confirm_from_wiki(origin, ui);
    let is_collection = args.all || !args.skill.is_empty();
    let fetched = match args.sources.as_slice() {
        [source] if !args.suggested => {
            let request = obtain::Request {
                source,
                path: args.path.as_deref(),
                reference: args.reference.as_deref(),
            };
            if !is_collection {
                let candidate = obtain::obtain(context, request, &confirm)?;
                if add_candidate(candidate, &args.placement, &args.flags, context, ui)? {
                    share_earlier_installs(args, context, ui)?;
                }
                return Ok(Status::Done);
            }
            obtain::obtain_among(context, request, &args.skill)?
        }
        sources => {
            ensure!(
                !is_collection && args.path.is_none() && args.reference.is_none(),
                Hinted::new(
                    "--skill, --all, --path and --ref are for one source",
                    "run `kitroute add` once for each"
                )
            );
            let mut names = sources.to_vec();
            if args.suggested {
                let suggestions = manifest::recommend(context, None)?.manifest.suggestions;
                names.extend(suggestions.iter().map(|entry| entry.id.to_string()));
            }
            obtain::obtain_each(context, &names, &confirm)
        }
    };
    let batch = Batch::adding(context, fetched, &(&args.placement).into())?;
    add_batch(batch, args, context, ui)
}

fn add_batch(mut batch: Batch, args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    batch::approve(&mut batch, &args.flags, ui.can_ask(), ui);
    let consent = args.flags.consent;
    let is_agreed = batch.has_work()
        && consent.agrees(ui, |screen| {
            batch::draw_plan(screen, &batch);
            batch::draw_failures(screen, &batch.failures);
        })?;
    let is_shown = batch.has_work() && consent.asks();
    if is_agreed {
        batch.carry_out(context);
        share_earlier_installs(args, context, ui)?;
    }
    if !batch.items.is_empty() || batch.failures.is_empty() || ui.is_json() {
        ui.show(&BatchReport::new(&batch), &[], |screen| {
            if !is_shown {
                batch::draw_plan(screen, &batch);
            }
            screen.say(if is_agreed { "Done." } else { NOTHING_CHANGED });
        })?;
    }
    batch::ensure_none(&batch.failures, "not installed")?;
    Ok(Status::Done)
}

fn share_earlier_installs(args: &Args, context: &Context, ui: &Ui) -> Result<()> {
    if args.flags.consent.dry_run || args.placement.user {
        return Ok(());
    }
    batch::share_earlier_installs(context, ui)
}

/// Installs a new helper. One that exists is never replaced: its update is filed for review. Says
/// whether the candidate is stored now, in either way.
pub fn add_candidate(
    candidate: Candidate,
    placement: &PlacementArgs,
    flags: &InstallConsent,
    context: &Context,
    ui: &Ui,
) -> Result<bool> {
    let offer = install::offer::offer(context, candidate, &placement.into())?;
    if offer.standing == Standing::Update {
        file_for_review(&offer, flags.consent, context, ui)?;
        return Ok(!flags.consent.dry_run);
    }
    let outcome = try_install(&offer, flags, context, ui)?;
    outcome.show(ui)?;
    Ok(outcome.is_in_place())
}

/// Filing replaces nothing, so the user is not asked.
fn file_for_review(offer: &Offer, consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    offer.gate.refuse_if_blocked()?;
    if !consent.dry_run {
        reviews::file(context, offer)?;
    }
    ui.show(&OfferReport::unattempted(offer), &[], |screen| {
        offer::draw(screen, offer);
        screen.say("It exists, and was not replaced.");
        if !consent.dry_run {
            let accept = format!("wiki review accept {}", offer.id);
            let reject = format!("wiki review reject {}", offer.id);
            screen.next(&[
                (&accept, "replace it, with a backup"),
                (&reject, "keep what you have"),
            ]);
        }
    })
}
