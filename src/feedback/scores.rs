//! What the events add up to, for each skill.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::proposals::{self, Filter, ProposalStatus};
use super::user_text::strip_type;
use crate::catalog;
use crate::catalog::instructions::{Notes, served_text};
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::helper::{Kind, learned};
use crate::records::events::{Experience, Signal, Stats, Trend};
use crate::support::finding::Finding;
use crate::support::ids::HelperId;
use crate::support::number::rounded;
use crate::support::text;

/// Clients name themselves, and a shared log may come from anyone, so their names are bounded.
const MAX_AGENTS: usize = 20;
const MAX_AGENT_CHARACTERS: usize = 60;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub slug: String,
    pub mean_score: Option<f64>,
    pub recent_trend: Trend,
    pub total_outcomes: u64,
    pub top_signal: Option<Signal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_with_tool: Option<String>,
    /// None unless outcomes have named at least two tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_with_tool: Option<String>,
    pub served: u64,
    /// How often it was reported as the wrong skill for a task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrong_skill: Option<u64>,
    pub uses: u64,
    pub uses_by_agent: BTreeMap<String, u64>,
    pub mean_rating: Option<f64>,
    pub rating_count: u64,
    pub last_used: Option<Timestamp>,
    pub needs_attention: bool,
    /// Why the skill needs attention.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The latest first, each after its rating, as in `2: Out of date`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
}

#[derive(Serialize)]
pub struct Scores {
    pub scores: Vec<Score>,
    pub warnings: Vec<Finding>,
}

/// What waits for a person to look at it.
#[derive(Serialize)]
pub struct Backlog {
    /// The installed skills that need attention.
    pub results: Vec<Score>,
    pub pending_proposals: usize,
    pub warnings: Vec<Finding>,
}

/// All that has been recorded of one skill.
pub struct SkillHistory {
    pub score: Score,
    /// Its learned entries, newest first.
    pub learned: Vec<String>,
}

/// Usage and ratings, in the shape that context-teleport's clients read.
#[derive(Serialize)]
pub struct SkillStats {
    skill_name: String,
    usage_count: u64,
    /// Zero if there is no rating.
    avg_rating: f64,
    rating_count: u64,
    mean_score: Option<f64>,
    outcome_count: u64,
    last_used: Option<Timestamp>,
    needs_attention: bool,
}

impl Score {
    fn of(id: &HelperId, experience: &Experience) -> Self {
        match experience.skills.get(id) {
            Some(stats) => Self::new(id, stats),
            None => Self::new(id, &Stats::default()),
        }
    }

    fn new(id: &HelperId, stats: &Stats) -> Self {
        let tools = stats.ranked_tools();
        let reason = stats.attention_reason();
        let agents = stats.uses_by_agent.iter().take(MAX_AGENTS);
        let comments = stats.comments.iter().rev();
        Self {
            slug: id.handle().to_owned(),
            mean_score: stats.outcomes.value().map(rounded),
            recent_trend: stats.trend(),
            total_outcomes: stats.outcomes.count,
            top_signal: stats.top_signal(),
            best_with_tool: tools.first().map(|&tool| tool.to_owned()),
            worst_with_tool: match tools[..] {
                [_, .., worst] => Some(worst.to_owned()),
                _ => None,
            },
            served: stats.served,
            wrong_skill: (stats.wrong_skill > 0).then_some(stats.wrong_skill),
            uses: stats.uses(),
            uses_by_agent: agents
                .map(|(agent, &uses)| (text::shorten(agent, MAX_AGENT_CHARACTERS).into(), uses))
                .collect(),
            mean_rating: stats.ratings.value().map(rounded),
            rating_count: stats.ratings.count,
            last_used: stats.last_used(),
            needs_attention: reason.is_some(),
            reason,
            comments: comments
                .map(|comment| format!("{}: {}", comment.rating, comment.text))
                .collect(),
        }
    }
}

/// The score of the skill with this name, or else of each skill that has a history. Those that need
/// attention come first.
pub fn scores(context: &Context, name: Option<&str>) -> Result<Scores> {
    let experience = context.event_log().experience(&context.cache);
    let mut scores: Vec<Score> = match name {
        Some(name) => vec![score_by_name(context, &experience, name)?],
        None => experience
            .skills
            .iter()
            .filter(|(id, _)| id.starts_with("skill/"))
            .map(|(id, stats)| Score::new(id, stats))
            .collect(),
    };
    scores.sort_by_key(|score| !score.needs_attention);
    Ok(Scores {
        scores,
        warnings: experience.warnings(),
    })
}

fn score_by_name(context: &Context, experience: &Experience, name: &str) -> Result<Score> {
    // The log is asked before the library, since a skill that has been removed keeps its history.
    let id = Kind::Skill.id(strip_type(name));
    if let Some(stats) = experience.skills.get(&id) {
        return Ok(Score::new(&id, stats));
    }
    let library = catalog::library(context);
    Ok(Score::of(&find_skill(&library, name)?.id, experience))
}

/// The scores of the installed skills that need attention.
pub fn needing_attention(context: &Context) -> Result<Scores> {
    let mut report = scores(context, None)?;
    report.scores.retain(|score| score.needs_attention);
    // Usually none does, and then the library need not be loaded.
    if report.scores.is_empty() {
        return Ok(report);
    }
    let library = catalog::library(context);
    report.scores.retain(|score| {
        let id = Kind::Skill.id(&score.slug);
        let mut helpers = library.helpers.iter();
        helpers.any(|helper| helper.id == id && helper.installation.is_some())
    });
    Ok(report)
}

pub fn backlog(context: &Context) -> Result<Backlog> {
    let Scores { scores, warnings } = needing_attention(context)?;
    let filter = Filter {
        status: Some(ProposalStatus::Pending),
        ..Filter::default()
    };
    let pending = proposals::list(context, filter);
    context.report(pending.warnings);
    Ok(Backlog {
        results: scores,
        pending_proposals: pending.results.len(),
        warnings,
    })
}

/// The history of the installed skill with this name.
pub fn history(context: &Context, name: &str) -> Result<SkillHistory> {
    let library = catalog::library(context);
    let skill = find_skill(&library, name)?;
    let experience = context.event_log().experience(&context.cache);

    let text = served_text(skill, Notes::All)?;
    let entries = learned::entries(&text);
    Ok(SkillHistory {
        score: Score::of(&skill.id, &experience),
        learned: entries.into_iter().map(str::to_owned).collect(),
    })
}

/// A row for each skill that has a history.
pub fn skill_stats(context: &Context) -> Result<Vec<SkillStats>> {
    let scores = scores(context, None)?.scores;
    let rows = scores.into_iter().map(|score| SkillStats {
        skill_name: score.slug,
        usage_count: score.uses,
        avg_rating: score.mean_rating.unwrap_or(0.0),
        rating_count: score.rating_count,
        mean_score: score.mean_score,
        outcome_count: score.total_outcomes,
        last_used: score.last_used,
        needs_attention: score.needs_attention,
    });
    Ok(rows.collect())
}

/// Deletes the user's private log. Learned notes and the repository's shared events stay.
pub fn reset(context: &Context) -> Result<()> {
    context.event_log().clear()
}
