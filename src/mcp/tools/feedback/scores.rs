//! The tools that show scores, cut to fit a reply.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::feedback::scores::{self, Score, Scores};
use crate::support::finding::Finding;
use crate::support::reply::REPLY_BYTES;
use crate::support::{json, text};

/// The part of a reply that is kept free for its `report`.
const REPORT_BYTES: usize = 3000;
const MAX_TROUBLED_REPORTED: usize = 10;
const MAX_WARNINGS_REPORTED: usize = 2;
/// A person may have written more entries, or longer ones, than kitroute would.
const MAX_ENTRIES: usize = 24;
const MAX_ENTRY_CHARACTERS: usize = 400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetScores {
    /// Only this skill.
    slug: Option<String>,
}

#[derive(Serialize)]
pub struct ScoresReply {
    scores: Vec<Score>,
    /// A few sentences on what needs attention and what was left out.
    report: String,
}

pub fn get_skill_scores(context: &Context, request: &GetScores) -> Result<ScoresReply> {
    let Scores {
        mut scores,
        warnings,
    } = scores::scores(context, request.slug.as_deref())?;
    // Comments are long, so only a reply about one skill has them.
    if scores.len() > 1 {
        for score in &mut scores {
            score.comments.clear();
        }
    }
    let shown = count_fitting(&scores)?;
    let report = report(&scores, shown, &warnings);
    scores.truncate(shown);
    Ok(ScoresReply { scores, report })
}

/// How many of the first scores fit in a reply.
fn count_fitting(scores: &[Score]) -> Result<usize> {
    let mut bytes = 0;
    for (index, score) in scores.iter().enumerate() {
        bytes += json::compact(score)?.len();
        if bytes >= REPLY_BYTES - REPORT_BYTES {
            return Ok(index);
        }
    }
    Ok(scores.len())
}

/// Sums up all of `scores`, of which the reply holds the first `shown`.
fn report(scores: &[Score], shown: usize, warnings: &[Finding]) -> String {
    let total = scores.len();
    let mut sentences = vec![format!("{} with a history.", text::count(total, "skill"))];
    // Those that need attention come first.
    for score in scores.iter().take(MAX_TROUBLED_REPORTED) {
        if let Some(reason) = &score.reason {
            sentences.push(format!("{} needs attention: {reason}.", score.slug));
        }
    }
    if shown < total {
        sentences.push(format!("{} more; ask for one by its slug.", total - shown));
    }
    for warning in warnings.iter().take(MAX_WARNINGS_REPORTED) {
        sentences.push(warning.to_string());
    }
    sentences.join(" ")
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetExperience {
    /// The skill's slug.
    name: String,
}

#[derive(Serialize)]
pub struct ExperienceReply {
    #[serde(flatten)]
    score: Score,
    learned: Vec<String>,
}

pub fn skill_experience(context: &Context, request: &GetExperience) -> Result<ExperienceReply> {
    let history = scores::history(context, &request.name)?;
    let entries = history.learned.iter().take(MAX_ENTRIES);
    Ok(ExperienceReply {
        score: history.score,
        learned: entries
            .map(|entry| text::shorten(entry, MAX_ENTRY_CHARACTERS).into_owned())
            .collect(),
    })
}
