//! What the events add up to, for each skill.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::handle;
use crate::catalog;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::helper::learned;
use crate::install::Named;
use crate::records::events::{Signal, Stats};
use crate::serve::excerpt::REPLY_BYTES;
use crate::support::finding::Finding;
use crate::support::number::rounded;
use crate::support::text;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetScores {
    /// Only this skill.
    slug: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub slug: String,
    pub mean_score: Option<f64>,
    pub recent_trend: &'static str,
    pub total_outcomes: u64,
    pub top_signal: Option<Signal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_with_tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_with_tool: Option<String>,
    pub served: u64,
    pub uses: u64,
    pub uses_by_agent: BTreeMap<String, u64>,
    pub mean_rating: Option<f64>,
    pub rating_count: u64,
    pub last_used: Option<Timestamp>,
    pub needs_attention: bool,
    /// Why it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The latest, each after its rating.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
}

#[derive(Serialize)]
pub struct Scores {
    pub scores: Vec<Score>,
    pub warnings: Vec<Finding>,
}

impl Score {
    fn new(id: &str, stats: &Stats) -> Self {
        let ((best, worst), reason) = (stats.pairings(), stats.trouble());
        Self {
            slug: handle(id).to_owned(),
            mean_score: stats.outcomes.value().map(rounded),
            recent_trend: stats.trend(),
            total_outcomes: stats.outcomes.count,
            top_signal: stats
                .signals
                .iter()
                .max_by_key(|(_, count)| **count)
                .map(|(signal, _)| *signal),
            best_with_tool: best.map(str::to_owned),
            worst_with_tool: worst.map(str::to_owned),
            served: stats.served,
            uses: stats.uses(),
            uses_by_agent: stats
                .uses_by_agent
                .iter()
                .take(20)
                .map(|(agent, uses)| (text::shorten(agent, 60).into_owned(), *uses))
                .collect(),
            mean_rating: stats.ratings.value().map(rounded),
            rating_count: stats.ratings.count,
            last_used: stats.last_used(),
            needs_attention: reason.is_some(),
            reason,
            comments: stats
                .comments
                .iter()
                .rev()
                .map(|(_, rating, comment)| format!("{rating}: {comment}"))
                .collect(),
        }
    }
}

/// Of one skill, or of each that has a history; those that need attention first.
pub fn scores(context: &Context, name: Option<&str>) -> Result<Scores> {
    let experience = context.event_log().experience(&context.cache);
    let mut scores: Vec<Score> = match name {
        None => experience
            .skills
            .iter()
            .filter(|(id, _)| id.starts_with("skill/"))
            .map(|(id, stats)| Score::new(id, stats))
            .collect(),
        Some(name) => {
            // A skill that has been removed still has its history.
            let plain = format!("skill/{}", handle(name));
            let id = if experience.skills.contains_key(&plain) {
                plain
            } else {
                find_skill(&catalog::library(context), name)?.id.to_string()
            };
            vec![Score::new(
                &id,
                &experience.skills.get(&id).cloned().unwrap_or_default(),
            )]
        }
    };
    scores.sort_by_key(|score| !score.needs_attention);
    Ok(Scores {
        scores,
        warnings: experience.warnings(),
    })
}

/// The installed skills that need attention.
pub fn troubled(context: &Context) -> Result<Scores> {
    let mut all = scores(context, None)?;
    all.scores.retain(|score| score.needs_attention);
    if !all.scores.is_empty() {
        let library = catalog::library(context);
        all.scores.retain(|score| {
            library.helpers.iter().any(|helper| {
                helper.installation.is_some() && helper.id == format!("skill/{}", score.slug)
            })
        });
    }
    Ok(all)
}

pub fn get_scores(context: &Context, request: &GetScores) -> Result<Value> {
    let Scores { scores, warnings } = scores(context, request.slug.as_deref())?;
    let (total, mut used) = (scores.len(), 0);
    let troubled: Vec<String> = scores
        .iter()
        .filter_map(|score| {
            Some(format!(
                "{} needs attention: {}.",
                score.slug,
                score.reason.as_ref()?
            ))
        })
        .take(10)
        .collect();
    let fits = |score: &Value| {
        used += score.to_string().len();
        used < REPLY_BYTES - 3000
    };
    let brief = |score: Score| {
        json!(Score {
            comments: if total == 1 {
                score.comments
            } else {
                Vec::new()
            },
            ..score
        })
    };
    let shown: Vec<Value> = scores.into_iter().map(brief).take_while(fits).collect();
    let cut = (shown.len() < total)
        .then(|| format!("{} more; ask for one by its slug.", total - shown.len()));
    let lines = [format!("{} with a history.", text::count(total, "skill"))]
        .into_iter()
        .chain(troubled)
        .chain(cut);
    Ok(
        json!({"scores": shown, "report": lines.chain(warnings.iter().take(2).map(Finding::to_string)).collect::<Vec<_>>().join(" ")}),
    )
}

pub fn skill_experience(context: &Context, request: &Named) -> Result<Value> {
    let library = catalog::library(context);
    let skill = find_skill(&library, &request.name)?;
    let mut reply = json!(scores(context, Some(&skill.id))?.scores.pop());
    reply["learned"] = learned::entries(&crate::catalog::instructions::served_text(skill, true)?)
        .into_iter()
        .take(24)
        .map(|entry| text::shorten(entry, 400).into_owned())
        .collect();
    Ok(reply)
}

/// Usage and ratings, in the shape that context-teleport's clients read.
pub fn skill_stats(context: &Context) -> Result<Value> {
    let row = |score: Score| {
        json!({
            "skill_name": score.slug, "usage_count": score.uses, "avg_rating": score.mean_rating.unwrap_or(0.0), "rating_count": score.rating_count,
            "mean_score": score.mean_score, "outcome_count": score.total_outcomes, "last_used": score.last_used, "needs_attention": score.needs_attention,
        })
    };
    Ok(scores(context, None)?.scores.into_iter().map(row).collect())
}

pub fn reset_scores(context: &Context) -> Result<()> {
    context.event_log().clear()
}
