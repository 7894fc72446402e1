//! `kitroute proposal`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::confirm::Consent;
use super::install::{self, with};
use super::ui::{BAD, BOLD, DIM, PLAIN, Screen, Ui};
use super::{Status, vet};
use crate::context::Context;
use crate::feedback::{self, Acceptance, ListProposals, Proposal, Propose};
use crate::install::Answers;
use crate::support::env::Env;
use crate::support::text;

/// Propose a better text for a skill, and decide on proposals
#[derive(clap::Subcommand)]
pub enum Command {
    /// Propose a new text, from a file, standard input or your editor
    New {
        /// The skill's id or name
        name: String,
        /// The whole new SKILL.md; - is standard input
        #[arg(long)]
        file: Option<PathBuf>,
        /// What was wrong, and why this is better
        #[arg(long, short = 'm', value_name = "TEXT")]
        rationale: Option<String>,
    },
    /// List proposals, newest first
    List(ListProposals),
    /// Show one, with its diff
    Show {
        /// The proposal's id, or the start of it
        id: String,
    },
    /// Write it into the skill, with a backup
    Accept {
        /// The proposal's id, or the start of it
        id: String,
        /// Answer the gate's questions for the content with this hash
        #[arg(long, value_name = "HASH")]
        approve: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Turn it down
    Reject {
        /// The proposal's id, or the start of it
        id: String,
    },
    /// Push it to the skill's source and open a pull request. Here --repo names that source
    Upstream {
        /// The proposal's id, or the start of it
        id: String,
        #[arg(skip)]
        target: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(command: &Command, env: &Env, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::New {
            name,
            file,
            rationale,
        } => install::compose(
            env,
            ui,
            file.as_deref(),
            &feedback::proposals::skill_text(context, name)?,
            |text| {
                let made = feedback::proposals::propose(
                    context,
                    &Propose {
                        skill_name: name.clone(),
                        proposed_content: text.to_owned(),
                        rationale: rationale.clone(),
                    },
                )?;
                let [id, summary] =
                    ["proposal_id", "diff_summary"].map(|key| made[key].as_str().unwrap_or(""));
                ui.show(&made, &[], |screen| {
                    screen.say(&format!("Proposal {id}: {summary}."));
                    screen.next(&[
                        (&format!("proposal accept {id}"), "write it into the skill"),
                        (
                            &format!("proposal upstream {id}"),
                            "send it to the skill's source",
                        ),
                    ]);
                })
                .map(|_| true)
            },
        ),
        Command::List(request) => {
            let listing = feedback::proposals::proposals(context, request);
            ui.show(&listing, &listing.warnings, |screen| {
                let row = |one: &Proposal| {
                    [
                        one.id.clone(),
                        text::label(&one.status),
                        one.skill_name.clone(),
                        one.diff_summary.clone(),
                        text::shorten(&one.rationale, 60).into_owned(),
                    ]
                };
                screen.table(
                    [BOLD, PLAIN, BOLD, DIM, PLAIN],
                    listing.results.iter().map(row),
                );
                if listing.results.is_empty() {
                    screen.say("There is no proposal.");
                }
            })
        }
        // One whose skill is gone can still be read.
        Command::Show { id } => match (
            feedback::proposals::proposal(context, id)?,
            feedback::proposals::weigh_proposal(context, id),
        ) {
            (_, Ok(weighed)) => ui.show(&weighed, &[], |screen| draw(screen, &weighed)),
            (proposal, Err(_)) => ui.show(&proposal, &[], |screen| {
                draw_facts(screen, &proposal);
                screen.verbatim(&proposal.proposed_content);
            }),
        },
        Command::Accept {
            id,
            approve,
            consent,
        } => accept(
            id,
            &Answers {
                approve: Vec::from_iter(approve.clone()),
                discard_edits: false,
            },
            *consent,
            context,
            ui,
        ),
        Command::Reject { id } => {
            let proposal = feedback::proposals::reject_proposal(context, id)?;
            ui.show(&proposal, &[], |screen| {
                screen.say(&format!("Proposal {} is rejected.", proposal.id))
            })
        }
        Command::Upstream {
            id,
            target,
            consent,
        } => upstream(id, target.as_deref(), *consent, context, ui),
    }
}

fn draw_facts(screen: &mut Screen<'_>, proposal: &Proposal) {
    screen.heading(
        BOLD,
        &format!("Proposal {} for {}", proposal.id, proposal.skill_name),
        &text::label(&proposal.status),
    );
    let resolved = proposal.resolved_at.map(|time| {
        format!(
            "{time} by {}",
            proposal.resolved_by.as_deref().unwrap_or("someone")
        )
    });
    let facts = [
        (
            "made",
            Some(format!("{} in {}", proposal.created_at, proposal.agent)),
        ),
        ("why", Some(proposal.rationale.clone())),
        ("resolved", resolved),
        ("upstream", proposal.upstream.clone()),
    ];
    screen.table(
        [DIM, PLAIN],
        facts.into_iter().filter_map(|(label, value)| {
            Some([label.to_owned(), value.filter(|value| !value.is_empty())?])
        }),
    );
    screen.gap();
}

fn draw(screen: &mut Screen<'_>, weighed: &Acceptance) {
    draw_facts(screen, &weighed.proposal);
    screen.say(&weighed.path.to_string_lossy());
    screen.diff(&weighed.diff);
    if weighed.is_stale && weighed.proposal.resolved_at.is_none() {
        screen.line(&[(BAD, "The skill has changed since this was proposed.")]);
    }
    if !weighed.gate.findings.is_empty() {
        vet::draw(screen, "The gate", &weighed.gate);
    }
}

fn accept(
    id: &str,
    answers: &Answers,
    consent: Consent,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let weighed = feedback::proposals::weigh_proposal(context, id)?;
    weighed.check()?;
    if !ui.can_ask() && !consent.dry_run {
        weighed.gate.refuse_if_asks(
            answers,
            &format!(
                "run this in a terminal, or read it and pass --approve {}",
                weighed.gate.short_hash()
            ),
        )?;
    }
    let consent = Consent {
        yes: consent.yes && !weighed.gate.is_open_question(answers),
        ..consent
    };
    let (goes_ahead, was_shown) = consent.given(ui, |screen| draw(screen, &weighed))?;
    let backup = goes_ahead
        .then(|| feedback::proposals::accept_proposal(context, &weighed))
        .transpose()?;
    ui.show(
        &with(
            &feedback::proposals::proposal(context, id)?,
            json!({"done": goes_ahead, "backup": backup}),
        )?,
        &[],
        |screen| {
            if !was_shown {
                draw(screen, &weighed);
            }
            screen.say(
                &backup
                    .as_ref()
                    .map_or("Nothing was changed.".to_owned(), |backup| {
                        format!("Done. The earlier text is in {}", backup.display())
                    }),
            );
        },
    )
}

fn upstream(
    id: &str,
    target: Option<&str>,
    consent: Consent,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let plan = feedback::upstream::plan_upstream(context, id, target)?;
    let draw = |screen: &mut Screen<'_>| {
        let request = if plan.has_gh {
            "opened with `gh`"
        } else {
            "left to you, since `gh` is not installed"
        };
        let steps = [
            ("clone", &*plan.repository),
            ("commit", &plan.title),
            ("push the branch", &plan.branch),
            ("pull request", request),
        ];
        screen.table(
            [DIM, PLAIN],
            steps.map(|(step, what)| [step.to_owned(), what.to_owned()]),
        );
        screen.gap();
        screen.diff(&plan.diff);
    };
    let (goes_ahead, was_shown) = consent.given(ui, draw)?;
    let message = if goes_ahead {
        feedback::upstream::send_upstream(context, &plan)?
    } else {
        "Nothing was changed.".to_owned()
    };
    ui.show(
        &with(&plan, json!({"done": goes_ahead, "message": message}))?,
        &[],
        |screen| {
            if !was_shown {
                draw(screen);
            }
            screen.say(&message);
        },
    )
}
