//! `kitroute proposal`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::consent::{Consent, NOTHING_CHANGED};
use super::ui::{BAD, BOLD, DIM, PLAIN, Screen, Ui};
use super::{Status, input, vet};
use crate::context::Context;
use crate::feedback::proposals::{self, Comparison, Filter, Proposal, ProposalStatus, Proposed};
use crate::feedback::upstream::{self, Contribution};
use crate::install::Answers;
use crate::support::text;

/// How much of a rationale fits in a row of the list.
const LISTED_RATIONALE_CHARACTERS: usize = 60;

/// Propose a better text for a skill, and decide on proposals
#[derive(clap::Subcommand)]
pub enum Command {
    /// Propose a new text, from a file, standard input or your editor
    New(NewArgs),
    /// List proposals, newest first
    List(ListArgs),
    /// Show one, with its diff
    Show {
        /// The proposal's id, or the start of it
        id: String,
    },
    /// Write it into the skill, with a backup
    Accept(AcceptArgs),
    /// Turn it down
    Reject {
        /// The proposal's id, or the start of it
        id: String,
    },
    /// Push it to the skill's source and open a pull request
    Upstream {
        /// The proposal's id, or the start of it
        id: String,
        /// That source, or your fork of it [default: the recorded one]. Without this flag, --repo
        /// means the same
        #[arg(long = "to", value_name = "REPOSITORY")]
        target: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(clap::Args)]
pub struct NewArgs {
    /// The skill's id or name
    name: String,
    /// The whole new SKILL.md; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What was wrong, and why this is better
    #[arg(long, short = 'm', value_name = "TEXT")]
    rationale: Option<String>,
}

#[derive(clap::Args)]
pub struct ListArgs {
    /// Only this skill's
    #[arg(value_name = "NAME")]
    skill_name: Option<String>,
    /// Only those in this state
    #[arg(long)]
    status: Option<ProposalStatus>,
}

#[derive(clap::Args)]
pub struct AcceptArgs {
    /// The proposal's id, or the start of it
    id: String,
    /// Answer the gate's questions for the content with this hash
    #[arg(long, value_name = "HASH")]
    approve: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct AcceptReport<'a> {
    #[serde(flatten)]
    proposal: Proposal,
    done: bool,
    backup: Option<&'a Path>,
}

#[derive(Serialize)]
struct UpstreamReport<'a> {
    #[serde(flatten)]
    plan: &'a Contribution,
    done: bool,
    message: &'a str,
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::New(args) => new(args, context, ui),
        Command::List(args) => list(args, context, ui),
        Command::Show { id } => show(id, context, ui),
        Command::Accept(args) => accept(args, context, ui),
        Command::Reject { id } => reject(id, context, ui),
        Command::Upstream {
            id,
            target,
            consent,
        } => send_upstream(id, target.as_deref(), *consent, context, ui),
    }
}

fn new(args: &NewArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let current = proposals::current_text(context, &args.name)?;
    let rationale = args.rationale.as_deref();
    input::compose(&context.env, ui, args.file.as_deref(), &current, |text| {
        let proposed = proposals::propose(context, &args.name, text, rationale)?;
        ui.show(&proposed, &[], |screen| draw_proposed(screen, &proposed))?;
        Ok(true)
    })
}

fn list(args: &ListArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let filter = Filter {
        skill_name: args.skill_name.as_deref(),
        status: args.status,
    };
    let listing = proposals::list(context, filter);
    ui.show(&listing, &listing.warnings, |screen| {
        draw_list(screen, &listing.results);
    })
}

fn show(id: &str, context: &Context, ui: &Ui) -> Result<Status> {
    let proposal = proposals::find(context, id)?;
    match proposals::compare(context, id) {
        Ok(comparison) => ui.show(&comparison, &[], |screen| {
            draw_comparison(screen, &comparison);
        }),
        // A proposal that has no diff, as when its skill is gone, can still be read.
        Err(_) => ui.show(&proposal, &[], |screen| {
            draw_facts(screen, &proposal);
            screen.verbatim(&proposal.proposed_content);
        }),
    }
}

fn accept(args: &AcceptArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let comparison = proposals::compare(context, &args.id)?;
    comparison.ensure_acceptable()?;

    let gate = &comparison.gate;
    let mut answers = Answers::default();
    if let Some(hash) = &args.approve {
        answers.approve.push(hash.clone());
    }
    let mut consent = args.consent;
    if !ui.can_ask() && !consent.dry_run {
        let hash = gate.short_hash();
        let hint = format!("run this in a terminal, or read it and pass --approve {hash}");
        gate.refuse_if_asks(&answers, &hint)?;
    }
    // `--yes` does not answer the gate's questions.
    if gate.is_open_question(&answers) {
        consent.yes = false;
    }

    let attempt = consent.run(
        ui,
        |screen| draw_comparison(screen, &comparison),
        || proposals::accept(context, &comparison),
    )?;
    let report = AcceptReport {
        proposal: proposals::find(context, &args.id)?,
        done: attempt.is_done(),
        backup: attempt.result.as_deref(),
    };
    let done = match report.backup {
        Some(backup) => format!("Done. The earlier text is in {}", backup.display()),
        None => String::new(),
    };
    ui.show(&report, &[], |screen| attempt.draw(screen, &done))
}

fn reject(id: &str, context: &Context, ui: &Ui) -> Result<Status> {
    let proposal = proposals::reject(context, id)?;
    ui.show(&proposal, &[], |screen| {
        screen.say(&format!("Proposal {} is rejected.", proposal.id));
    })
}

fn send_upstream(
    id: &str,
    repository: Option<&str>,
    consent: Consent,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let plan = upstream::plan(context, id, repository)?;
    let attempt = consent.run(
        ui,
        |screen| draw_contribution(screen, &plan),
        || upstream::send(context, &plan),
    )?;
    let report = UpstreamReport {
        plan: &plan,
        done: attempt.is_done(),
        message: attempt.result.as_deref().unwrap_or(NOTHING_CHANGED),
    };
    ui.show(&report, &[], |screen| attempt.draw(screen, report.message))
}

fn draw_proposed(screen: &mut Screen<'_>, proposed: &Proposed) {
    let id = &proposed.proposal_id;
    screen.say(&format!("Proposal {id}: {}.", proposed.diff_summary));
    screen.next(&[
        (&format!("proposal accept {id}"), "write it into the skill"),
        (
            &format!("proposal upstream {id}"),
            "send it to the skill's source",
        ),
    ]);
}

fn draw_list(screen: &mut Screen<'_>, proposals: &[Proposal]) {
    if proposals.is_empty() {
        screen.say("There is no proposal.");
        return;
    }
    let rows = proposals.iter().map(|proposal| {
        [
            proposal.id.clone(),
            text::label(&proposal.status),
            proposal.skill_name.clone(),
            proposal.diff_summary.clone(),
            text::shorten(&proposal.rationale, LISTED_RATIONALE_CHARACTERS).into_owned(),
        ]
    });
    screen.table([BOLD, PLAIN, BOLD, DIM, PLAIN], rows);
}

/// Who made the proposal and why, and what has become of it.
fn draw_facts(screen: &mut Screen<'_>, proposal: &Proposal) {
    let title = format!("Proposal {} for {}", proposal.id, proposal.skill_name);
    screen.heading(BOLD, &title, &text::label(&proposal.status));

    let made = format!("{} in {}", proposal.created_at, proposal.agent);
    let mut facts = vec![("made", made), ("why", proposal.rationale.clone())];
    if let Some(time) = proposal.resolved_at {
        let person = proposal.resolved_by.as_deref().unwrap_or("someone");
        facts.push(("resolved", format!("{time} by {person}")));
    }
    facts.push(("upstream", proposal.upstream.clone().unwrap_or_default()));
    screen.facts(facts);
    screen.gap();
}

fn draw_comparison(screen: &mut Screen<'_>, comparison: &Comparison) {
    draw_facts(screen, &comparison.proposal);
    screen.say(&comparison.path.to_string_lossy());
    screen.diff(&comparison.diff);
    if comparison.is_stale && comparison.proposal.resolved_at.is_none() {
        screen.line(&[(BAD, "The skill has changed since this was proposed.")]);
    }
    if !comparison.gate.findings.is_empty() {
        vet::draw(screen, "The gate", &comparison.gate);
    }
}

fn draw_contribution(screen: &mut Screen<'_>, plan: &Contribution) {
    let pull_request = if plan.has_gh {
        "opened with `gh`"
    } else {
        "left to you, since `gh` is not installed"
    };
    screen.facts([
        ("clone", plan.repository.to_string()),
        ("commit", plan.title.clone()),
        ("push the branch", plan.branch.clone()),
        ("pull request", pull_request.to_owned()),
    ]);
    screen.gap();
    screen.diff(&plan.diff);
}
