//! The tools that add to the event log.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::feedback::import::{self, ImportedScores, ScoreBatch};
use crate::feedback::outcomes::{self, Outcome, RecordedOutcome, Reported};
use crate::feedback::{self, Rated};
use crate::records::events::Signal;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReportOutcome {
    /// From the reply that held the skill.
    context_id: String,
    /// What the user did with the result, or wrong_skill.
    signal: Signal,
    /// One line on what helped or misled.
    notes: Option<String>,
    /// The kind of task.
    intent: Option<String>,
    /// The main tool used.
    tool: Option<String>,
    /// Count it for this skill only.
    skill: Option<String>,
}

pub fn report_outcome(context: &Context, request: &ReportOutcome) -> Result<OutcomeReply> {
    let outcome = Outcome {
        notes: request.notes.as_deref(),
        intent: request.intent.as_deref(),
        tool: request.tool.as_deref(),
        ..Outcome::of_signal(request.signal)
    };
    let only_skill = request.skill.as_deref();
    let reported = outcomes::report(context, &request.context_id, only_skill, outcome)?;
    Ok(match reported {
        Reported::Recorded(recorded) => OutcomeReply::recorded(recorded, request.signal),
        Reported::Repeated { event_id } => OutcomeReply::repeated(event_id),
        Reported::NothingOpened => OutcomeReply::nothing_opened(),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordExperience {
    /// The skill's slug.
    name: String,
    /// What the user did with the result.
    signal: Signal,
    /// One line on what helped or misled.
    notes: Option<String>,
}

pub fn experience_record(context: &Context, request: &RecordExperience) -> Result<OutcomeReply> {
    let outcome = Outcome {
        notes: request.notes.as_deref(),
        ..Outcome::of_signal(request.signal)
    };
    let recorded = outcomes::report_by_name(context, &request.name, outcome)?;
    Ok(OutcomeReply::recorded(recorded, request.signal))
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OutcomeReply {
    recorded: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<Signal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    derived_score: Option<f64>,
    skill_slugs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_outcomes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noted_in: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

impl OutcomeReply {
    fn recorded(outcome: RecordedOutcome, signal: Signal) -> Self {
        let skills = outcome.skills.iter();
        let mut reply = Self {
            recorded: true,
            id: outcome.event_id,
            signal: Some(signal),
            derived_score: signal.score(),
            skill_slugs: skills.map(|id| id.handle().to_owned()).collect(),
            total_outcomes: Some(outcome.total_outcomes),
            ..Self::default()
        };
        if signal == Signal::WrongSkill && !outcome.has_task {
            let message = "load_skills did not offer this skill for a task, so no match changes.";
            reply.message = Some(message.to_owned());
        }
        match outcome.noted_in {
            Ok(file) => reply.noted_in = file,
            Err(error) => {
                let message = format!("The outcome counts, but its note was not added: {error:#}");
                reply.message = Some(message);
            }
        }
        reply
    }

    fn nothing_opened() -> Self {
        let message = "No skill was served or opened under this contextId, so nothing is recorded.";
        Self {
            message: Some(message.to_owned()),
            ..Self::default()
        }
    }

    fn repeated(event_id: String) -> Self {
        Self {
            recorded: false,
            id: event_id,
            message: Some("An outcome for this was already recorded, and stands.".to_owned()),
            ..Self::default()
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportUsage {
    /// The skill's slug.
    skill_name: String,
}

/// Its JSON starts with `"status": "ok"`.
#[derive(Serialize)]
#[serde(tag = "status", rename = "ok")]
pub struct UsageReply {
    event_id: String,
    slug: String,
}

pub fn report_skill_usage(context: &Context, request: &ReportUsage) -> Result<UsageReply> {
    let recorded = feedback::record_outside_use(context, &request.skill_name)?;
    Ok(UsageReply {
        event_id: recorded.event_id,
        slug: recorded.slug,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RateSkill {
    /// The skill's slug
    skill_name: String,
    /// 1 (harmful) to 5 (excellent)
    rating: i64,
    /// Why
    comment: Option<String>,
}

pub fn rate_skill(context: &Context, request: &RateSkill) -> Result<Rated> {
    let comment = request.comment.as_deref();
    feedback::rate(context, &request.skill_name, request.rating, comment)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportScores {
    /// All are recorded, or none.
    scores: Vec<OutsideScore>,
    /// What measured them.
    source: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct OutsideScore {
    #[serde(alias = "name", alias = "skill")]
    slug: String,
    /// 0 to 1.
    score: f64,
    notes: Option<String>,
    intent: Option<String>,
}

pub fn import_scores(context: &Context, request: &ImportScores) -> Result<ImportedScores> {
    let scores = request.scores.iter().map(|given| import::OutsideScore {
        slug: given.slug.clone(),
        score: given.score,
        notes: given.notes.clone(),
        intent: given.intent.clone(),
    });
    let batch = ScoreBatch {
        scores: scores.collect(),
        source: request.source.clone(),
    };
    import::import_scores(context, &batch)
}
