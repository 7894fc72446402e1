//! `kitroute rate`, `scores`, `review` and `reset-scores`.

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::consent::Consent;
use super::ui::{BAD, BOLD, DIM, PLAIN, Screen, Ui, date, or_dash};
use crate::context::Context;
use crate::feedback;
use crate::feedback::scores::{self, Backlog, Score};
use crate::support::text;

/// Rate a skill from 1 to 5
#[derive(clap::Args)]
pub struct RateArgs {
    /// The skill's slug
    #[arg(value_name = "NAME")]
    skill_name: String,
    /// 1 (harmful) to 5 (excellent)
    #[arg(value_name = "1-5", allow_negative_numbers = true)]
    rating: i64,
    /// Why
    #[arg(long, short = 'm', value_name = "TEXT")]
    comment: Option<String>,
}

/// Show what outcomes, ratings and usage say about each skill
#[derive(clap::Args)]
pub struct ScoresArgs {
    /// Only this skill, in full
    name: Option<String>,
}

#[derive(Serialize)]
struct ResetReport {
    done: bool,
}

pub fn rate(args: &RateArgs, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_can_record(context)?;
    let comment = args.comment.as_deref();
    let rated = feedback::rate(context, &args.skill_name, args.rating, comment)?;
    ui.show(&rated, &[], |screen| {
        screen.say(&format!("Rated {} {} of 5.", rated.slug, rated.rating));
    })
}

pub fn scores(args: &ScoresArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let report = scores::scores(context, args.name.as_deref())?;
    ui.show(
        &report,
        &report.warnings,
        |screen| match &report.scores[..] {
            [] => screen.say(
                "Nothing is recorded yet. Agents report outcomes through the server, \
                 and `kitroute rate NAME 1-5` takes yours.",
            ),
            [score] if args.name.is_some() => draw_details(screen, score),
            all => draw_table(screen, all),
        },
    )
}

pub fn review(context: &Context, ui: &Ui) -> Result<Status> {
    let backlog = scores::backlog(context)?;
    ui.show(&backlog, &backlog.warnings, |screen| {
        draw_backlog(screen, &backlog);
    })
}

pub fn reset(consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_can_record(context)?;
    let plan = "Delete your private log of outcomes, ratings and usage. \
                Learned notes and the repository's shared events stay.";
    let attempt = consent.run(ui, |screen| screen.say(plan), || scores::reset(context))?;
    let report = ResetReport {
        done: attempt.is_done(),
    };
    ui.show(&report, &[], |screen| attempt.draw(screen, "Done."))
}

fn draw_table(screen: &mut Screen<'_>, scores: &[Score]) {
    let header = [
        "SKILL", "OUTCOMES", "TREND", "MOSTLY", "RATING", "USES", "LAST USE", "",
    ];
    let mut rows = vec![header.map(str::to_owned)];
    for score in scores {
        let flag = if score.needs_attention {
            "needs attention"
        } else {
            ""
        };
        rows.push([
            score.slug.clone(),
            or_dash(mean_score(score)),
            text::label(&score.recent_trend),
            or_dash(score.top_signal.as_ref().map(text::label)),
            or_dash(mean_rating(score)),
            score.uses.to_string(),
            or_dash(score.last_used.map(date)),
            flag.to_owned(),
        ]);
    }
    screen.table([BOLD, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, DIM, BAD], rows);
}

fn draw_details(screen: &mut Screen<'_>, score: &Score) {
    let remark = match &score.reason {
        Some(reason) => format!("needs attention: {reason}"),
        None => String::new(),
    };
    screen.heading(BOLD, &score.slug, &remark);

    let trend = text::label(&score.recent_trend);
    let outcomes = mean_score(score).map(|mean| format!("{mean}, {trend}"));
    let wrong_skill = score
        .wrong_skill
        .map(|count| text::count(count as usize, "time"));
    let facts = [
        ("outcomes", outcomes),
        ("mostly", score.top_signal.as_ref().map(text::label)),
        ("best with", score.best_with_tool.clone()),
        ("worst with", score.worst_with_tool.clone()),
        ("rating", mean_rating(score)),
        ("served", Some(text::count(score.served as usize, "time"))),
        ("wrong skill", wrong_skill),
        ("used", uses_by_agent(score)),
        ("last use", score.last_used.map(date)),
    ];
    let mut rows = Vec::from(facts.map(|(label, value)| (label, value.unwrap_or_default())));
    for comment in &score.comments {
        rows.push(("comment", comment.clone()));
    }
    screen.facts(rows);
}

fn draw_backlog(screen: &mut Screen<'_>, backlog: &Backlog) {
    for score in &backlog.results {
        draw_details(screen, score);
    }
    match backlog.results.first() {
        Some(first) => screen.next(&[
            (&format!("proposal new {}", first.slug), "improve it"),
            (&format!("wiki edit {}", first.slug), "or stop loading it"),
        ]),
        None => screen.say("No skill needs attention."),
    }
    if backlog.pending_proposals > 0 {
        let pending = text::count(backlog.pending_proposals, "proposal");
        screen.say(&format!(
            "{pending} to decide on: `kitroute proposal list`."
        ));
    }
}

/// As in `0.70 of 3`, for three outcomes.
fn mean_score(score: &Score) -> Option<String> {
    let mean = score.mean_score?;
    Some(format!("{mean:.2} of {}", score.total_outcomes))
}

/// As in `4.50 of 2`, for two ratings.
fn mean_rating(score: &Score) -> Option<String> {
    let mean = score.mean_rating?;
    Some(format!("{mean:.2} of {}", score.rating_count))
}

/// As in `2 in cli and 5 in transcripts`.
fn uses_by_agent(score: &Score) -> Option<String> {
    if score.uses == 0 {
        return None;
    }
    let agents = score.uses_by_agent.iter();
    let parts = agents.map(|(agent, uses)| format!("{uses} in {agent}"));
    Some(text::series(parts, "and"))
}
