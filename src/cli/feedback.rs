//! `kitroute rate`, `scores`, `review`, `reset-scores` and `import`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::Status;
use super::confirm::Consent;
use super::install::{read, with};
use super::ui::{BAD, BOLD, DIM, PLAIN, Screen, Ui};
use crate::compat;
use crate::context::Context;
use crate::feedback::{self, ImportScores, ListProposals, ProposalStatus, Rate, Score};
use crate::support::env::Env;
use crate::support::text;

/// Show what outcomes, ratings and usage say about each skill
#[derive(clap::Args)]
pub struct ScoresArgs {
    /// Only this skill, in full
    name: Option<String>,
}

/// Bring in scores, or another tool's data
#[derive(clap::Subcommand)]
pub enum Import {
    /// Scores from 0 to 1, from CI or an evaluation
    Scores {
        /// JSON or NDJSON of {"slug", "score", "notes", "intent"}; - is standard input
        file: PathBuf,
        /// What measured them
        #[arg(long)]
        source: Option<String>,
    },
    /// context-steward's config and outcomes
    Steward {
        /// Its outcomes.db [default: where its config says, else in ~/.context-steward]
        #[arg(long, value_name = "FILE")]
        db: Option<PathBuf>,
        #[command(flatten)]
        consent: Consent,
    },
    /// context-teleport's skills, usage, ratings and proposals
    Teleport {
        /// [default: .context-teleport in the repository]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn rate(request: &Rate, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_recorded(context)?;
    let rated = feedback::rate(context, request)?;
    ui.show(&rated, &[], |screen| {
        screen.say(&format!(
            "Rated {} {} of 5.",
            rated["slug"].as_str().unwrap_or(""),
            rated["rating"]
        ))
    })
}

fn mean(value: Option<f64>, count: u64) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.2} of {count}"))
}

fn last_use(score: &Score) -> String {
    score.last_used.map_or_else(
        || "-".to_owned(),
        |time| time.strftime("%Y-%m-%d").to_string(),
    )
}

pub fn scores(args: &ScoresArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let report = feedback::scores::scores(context, args.name.as_deref())?;
    ui.show(&report, &report.warnings, |screen| match &report.scores[..] {
        [] => screen.say("Nothing is recorded yet. Agents report outcomes through the server, and `kitroute rate NAME 1-5` takes yours."),
        [one] if args.name.is_some() => draw_one(screen, one),
        all => {
            let row = |score: &Score| {
                let signal = score.top_signal.as_ref().map_or_else(|| "-".to_owned(), text::label);
                let (outcomes, rating) = (mean(score.mean_score, score.total_outcomes), mean(score.mean_rating, score.rating_count));
                let flag = if score.needs_attention { "needs attention" } else { "" }.to_owned();
                [score.slug.clone(), outcomes, score.recent_trend.to_owned(), signal, rating, score.uses.to_string(), last_use(score), flag]
            };
            let header = ["SKILL", "OUTCOMES", "TREND", "MOSTLY", "RATING", "USES", "LAST USE", ""].map(str::to_owned);
            screen.table([BOLD, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, DIM, BAD], [header].into_iter().chain(all.iter().map(row)));
        }
    })
}

fn draw_one(screen: &mut Screen<'_>, score: &Score) {
    screen.heading(
        BOLD,
        &score.slug,
        &score
            .reason
            .as_ref()
            .map(|reason| format!("needs attention: {reason}"))
            .unwrap_or_default(),
    );
    let facts = [
        (
            "outcomes",
            score.mean_score.map(|_| {
                format!(
                    "{}, {}",
                    mean(score.mean_score, score.total_outcomes),
                    score.recent_trend
                )
            }),
        ),
        ("mostly", score.top_signal.as_ref().map(text::label)),
        ("best with", score.best_with_tool.clone()),
        ("worst with", score.worst_with_tool.clone()),
        (
            "rating",
            score
                .mean_rating
                .map(|_| mean(score.mean_rating, score.rating_count)),
        ),
        ("served", Some(text::count(score.served as usize, "time"))),
        (
            "used",
            (score.uses > 0).then(|| {
                text::series(
                    score
                        .uses_by_agent
                        .iter()
                        .map(|(agent, uses)| format!("{uses} in {agent}")),
                    "and",
                )
            }),
        ),
        ("last use", score.last_used.map(|_| last_use(score))),
    ];
    let comments = score
        .comments
        .iter()
        .map(|comment| ["comment".to_owned(), comment.clone()]);
    screen.table(
        [DIM, PLAIN],
        facts
            .into_iter()
            .filter_map(|(label, value)| Some([label.to_owned(), value?]))
            .chain(comments),
    );
}

pub fn review(context: &Context, ui: &Ui) -> Result<Status> {
    let report = feedback::scores::troubled(context)?;
    let pending = feedback::proposals::proposals(
        context,
        &ListProposals {
            skill_name: None,
            status: Some(ProposalStatus::Pending),
        },
    )
    .results
    .len();
    ui.show(
        &json!({"results": report.scores, "pending_proposals": pending, "warnings": report.warnings}),
        &report.warnings,
        |screen| {
            report.scores.iter().for_each(|score| draw_one(screen, score));
            match report.scores.first() {
                Some(first) => screen.next(&[
                    (&format!("proposal new {}", first.slug), "improve it"),
                    (&format!("wiki edit {}", first.slug), "or stop loading it"),
                ]),
                None => screen.say("No skill needs attention."),
            }
            if pending > 0 {
                screen.say(&format!("{} to decide on: `kitroute proposal list`.", text::count(pending, "proposal")));
            }
        },
    )
}

pub fn reset(consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_recorded(context)?;
    let plan = "Delete your private log of outcomes, ratings and usage. Learned notes and the repository's shared events stay.";
    let attempt = consent.run(
        ui,
        |screen| screen.say(plan),
        || feedback::scores::reset_scores(context),
    )?;
    ui.show(&json!({"done": attempt.is_done()}), &[], |screen| {
        attempt.draw(screen, "Done.")
    })
}

pub fn import(command: &Import, env: &Env, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_recorded(context)?;
    let (migration, consent) = match command {
        Import::Scores { file, source } => {
            let written = read(env, file)?;
            let recorded = ImportScores::parse(&written, source.as_deref())
                .and_then(|request| feedback::import_scores(context, &request));
            let recorded = recorded.with_context(|| file.display().to_string())?;
            return ui.show(&recorded, &[], |screen| {
                screen.say(&format!(
                    "Scores recorded: {}. Notes learned: {}.",
                    recorded["recorded"], recorded["improved"]
                ))
            });
        }
        Import::Steward { db, consent } => (compat::plan_steward(context, db.as_deref())?, consent),
        Import::Teleport { folder, consent } => {
            (compat::plan_teleport(context, folder.as_deref())?, consent)
        }
    };
    let plan = |screen: &mut Screen<'_>| {
        screen.table(
            [DIM, PLAIN],
            migration
                .settings
                .iter()
                .map(|(key, value)| [format!("add to `{key}` in your config"), value.clone()]),
        );
        screen.table(
            [DIM, PLAIN],
            migration.skills.iter().map(|offer| {
                [
                    format!("install {}", offer.id),
                    offer.path.to_string_lossy().into_owned(),
                ]
            }),
        );
        screen.say(&format!(
            "Found {} and {}.",
            text::count(migration.events.len(), "event"),
            text::count(migration.proposals.len(), "proposal")
        ));
    };
    // Events and proposals only add to kitroute's own records.
    let is_only_records = migration.settings.is_empty() && migration.skills.is_empty();
    let (goes_ahead, was_shown) = Consent {
        yes: consent.yes || is_only_records,
        ..*consent
    }
    .given(ui, plan)?;
    let (events, proposals) = if goes_ahead {
        compat::migrate(context, &migration)?
    } else {
        (0, 0)
    };
    ui.show(
        &with(
            &migration,
            json!({"done": goes_ahead, "events": events, "proposals": proposals}),
        )?,
        &migration.warnings,
        |screen| {
            if !was_shown {
                plan(screen);
            }
            screen.say(&if goes_ahead {
                format!(
                    "Done. New: {} and {}.",
                    text::count(events, "event"),
                    text::count(proposals, "proposal")
                )
            } else {
                "Nothing was changed.".into()
            });
        },
    )
}
