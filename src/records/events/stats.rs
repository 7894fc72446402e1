//! All that the events say about one skill. Any two such summaries merge, in any order.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::{Event, EventKind, MAX_COMMENT_CHARACTERS, Signal};
use super::means::{FadingMean, Mean};
use super::sketch::TaskSketch;
use super::tasks::TaskHistory;
use super::trend::{self, Trend};
use crate::support::number::rounded;
use crate::support::text;

/// The score that is expected of a skill with no history.
const PRIOR: f64 = 0.6;
/// How many events that expectation is worth.
const PRIOR_WEIGHT: f64 = 3.0;
/// What an event in a wholly different stack weighs beside one in this stack.
const OTHER_STACK_WEIGHT: f64 = 0.5;
/// This many fresh uses bring `TrackRecord::usage` to 63%.
const USAGE_SCALE: f64 = 5.0;

/// A lower mean needs attention. The two bars are the same: a rating of 3 is a score of 0.5.
const POOR_RATING: f64 = 3.0;
const POOR_SCORE: f64 = 0.5;
/// One bad rating or outcome may be chance.
const MIN_POOR_COUNT: u64 = 2;

const COMMENTS_KEPT: usize = 5;
/// Counts are read from files, and an absurd one must not overflow a sum.
const MAX_USES: u64 = 1 << 40;
/// The agent under which the uses that an audit found are counted.
const TRANSCRIPTS_AGENT: &str = "transcripts";

/// Times are in seconds since 1970.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// How often kitroute chose it. That is no use of it, since the agent may have ignored it.
    pub served: u64,
    /// How often it was reported as the wrong skill for a task.
    pub wrong_skill: u64,
    tasks: TaskHistory,
    pub uses_by_agent: BTreeMap<String, u64>,
    last_used: Option<i64>,
    recent_uses: FadingMean,
    pub outcomes: Mean,
    signals: BTreeMap<Signal, u64>,
    /// The outcomes' scores, by the main tool of the task.
    tools: BTreeMap<String, Mean>,
    /// Each with its time, oldest first.
    latest_scores: Vec<(i64, f64)>,
    pub ratings: Mean,
    /// The latest few, oldest first.
    pub comments: Vec<Comment>,
    /// Outcomes and ratings as scores, by the stack's ids with spaces between them.
    by_stack: BTreeMap<String, FadingMean>,
}

/// What someone said with a rating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comment {
    time: i64,
    pub rating: u8,
    pub text: String,
}

/// What a helper's history is worth here and now.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TrackRecord {
    /// From -1 to 1; zero with no feedback.
    pub feedback_bias: f64,
    /// From 0 to 1.
    pub usage: f64,
    /// How many outcomes and ratings the bias rests on.
    pub judgements: u64,
    /// The mean score of its outcomes, if it has any.
    pub mean_outcome: Option<f64>,
    tasks: TaskHistory,
}

impl TrackRecord {
    /// Whether it was the wrong skill for tasks like this one, and so must not be a sure match.
    pub fn was_wrong_for(&self, task: &TaskSketch) -> bool {
        self.tasks.was_wrong_for(task)
    }
}

impl Stats {
    pub(super) fn of(event: &Event) -> Self {
        let time = event.time.as_second();
        let mut stats = Self::default();
        match &event.what {
            EventKind::Continued => {}
            EventKind::Served => stats.served = 1,
            EventKind::Activated | EventKind::Used => {
                stats = Self::of_uses(&event.agent, 1, event.time)
            }
            EventKind::Outcome {
                signal,
                score,
                tool,
                ..
            } => {
                match score.or(signal.score()) {
                    Some(score) => stats = Self::of_outcome(event, *signal, score, tool.as_deref()),
                    None => stats.wrong_skill = 1,
                }
                stats.tasks = TaskHistory::of(time, &event.task, *signal);
            }
            EventKind::Rating { rating, comment } => {
                // Ratings from 1 to 5 become scores from 0 to 1.
                stats = Self::of_judgement(event, f64::from(rating - 1) / 4.0);
                stats.ratings = Mean::of(f64::from(*rating));
                if let Some(comment) = comment {
                    stats.comments.push(Comment {
                        time,
                        rating: *rating,
                        text: text::shorten(comment, MAX_COMMENT_CHARACTERS).into_owned(),
                    });
                }
            }
        }
        stats
    }

    /// An outcome that says how good the skill is.
    fn of_outcome(event: &Event, signal: Signal, score: f64, tool: Option<&str>) -> Self {
        let mut stats = Self::of_judgement(event, score);
        stats.outcomes = Mean::of(score);
        stats.signals.insert(signal, 1);
        stats.latest_scores.push((event.time.as_second(), score));
        if let Some(tool) = tool {
            stats.tools.insert(tool.to_owned(), Mean::of(score));
        }
        stats
    }

    /// Uses that an audit found. With no time they are dated 1970, and so have faded away.
    pub(super) fn of_transcripts(uses: u64, last_use: Option<Timestamp>) -> Self {
        Self::of_uses(TRANSCRIPTS_AGENT, uses, last_use.unwrap_or_default())
    }

    fn of_uses(agent: &str, count: u64, time: Timestamp) -> Self {
        Self {
            uses_by_agent: [(agent.to_owned(), count)].into(),
            recent_uses: FadingMean::of(0.0, count, time),
            last_used: Some(time.as_second()),
            ..Self::default()
        }
    }

    /// What an outcome and a rating have in common: a score in the event's stack.
    fn of_judgement(event: &Event, score: f64) -> Self {
        Self {
            by_stack: [(event.stack.join(" "), FadingMean::of(score, 1, event.time))].into(),
            ..Self::default()
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.served += other.served;
        self.wrong_skill += other.wrong_skill;
        self.tasks.merge(other.tasks);
        self.last_used = self.last_used.max(other.last_used);
        self.recent_uses.merge(other.recent_uses);
        self.outcomes.merge(other.outcomes);
        self.ratings.merge(other.ratings);
        for (agent, uses) in other.uses_by_agent {
            *self.uses_by_agent.entry(agent).or_default() += uses.min(MAX_USES);
        }
        for (signal, count) in other.signals {
            *self.signals.entry(signal).or_default() += count;
        }
        for (tool, mean) in other.tools {
            self.tools.entry(tool).or_default().merge(mean);
        }
        for (stack, mean) in other.by_stack {
            self.by_stack.entry(stack).or_default().merge(mean);
        }
        keep_latest(
            &mut self.latest_scores,
            other.latest_scores,
            trend::SCORES_NEEDED,
            |&(time, _)| time,
        );
        keep_latest(
            &mut self.comments,
            other.comments,
            COMMENTS_KEPT,
            |comment| comment.time,
        );
    }

    /// What this history is worth in a repository whose primary technologies are `stack`.
    pub fn track(&self, stack: &[&str], now: Timestamp) -> TrackRecord {
        let mut total_weight = PRIOR_WEIGHT;
        let mut total = PRIOR_WEIGHT * PRIOR;
        for (other_stack, scores) in &self.by_stack {
            let relevance =
                OTHER_STACK_WEIGHT + (1.0 - OTHER_STACK_WEIGHT) * similarity(stack, other_stack);
            let weight = scores.weight_at(now) * relevance;
            total_weight += weight;
            total += scores.times(weight);
        }
        let bias = (total / total_weight - PRIOR) / (1.0 - PRIOR);
        TrackRecord {
            feedback_bias: rounded(bias.clamp(-1.0, 1.0)),
            usage: rounded(1.0 - (-self.recent_uses.weight_at(now) / USAGE_SCALE).exp()),
            judgements: self.outcomes.count + self.ratings.count,
            mean_outcome: self.outcomes.value().map(rounded),
            tasks: self.tasks.clone(),
        }
    }

    pub fn was_wrong_for(&self, task: &TaskSketch) -> bool {
        self.tasks.was_wrong_for(task)
    }

    pub fn uses(&self) -> u64 {
        self.uses_by_agent.values().sum()
    }

    /// The uses that are events of the logs, without those that an audit found in transcripts.
    pub fn logged_uses(&self) -> u64 {
        self.uses() - self.uses_by_agent.get(TRANSCRIPTS_AGENT).unwrap_or(&0)
    }

    pub fn last_used(&self) -> Option<Timestamp> {
        match self.last_used? {
            // The transcripts did not say when.
            0 => None,
            second => Timestamp::from_second(second).ok(),
        }
    }

    /// The most frequent signal; of several, the worst.
    pub fn top_signal(&self) -> Option<Signal> {
        let (signal, _) = self.signals.iter().max_by_key(|(_, count)| **count)?;
        Some(*signal)
    }

    pub fn trend(&self) -> Trend {
        let scores: Vec<f64> = self.latest_scores.iter().map(|&(_, score)| score).collect();
        Trend::of(&scores)
    }

    /// The tools that outcomes have named, the one with the best mean score first.
    pub fn ranked_tools(&self) -> Vec<&str> {
        let mut tools: Vec<(&str, f64)> = self
            .tools
            .iter()
            .filter_map(|(tool, mean)| Some((tool.as_str(), mean.value()?)))
            .collect();
        tools.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        tools.into_iter().map(|(tool, _)| tool).collect()
    }

    /// Why the skill needs attention, if it does.
    pub fn attention_reason(&self) -> Option<String> {
        describe_if_poor(self.ratings, POOR_RATING, "ratings")
            .or_else(|| describe_if_poor(self.outcomes, POOR_SCORE, "outcomes"))
    }
}

/// The share of their technologies that two stacks have in common, from 0 to 1. `other` has spaces
/// between its ids.
fn similarity(stack: &[&str], other: &str) -> f64 {
    let in_both = other
        .split_whitespace()
        .filter(|id| stack.contains(id))
        .count();
    let in_either = (stack.len() + other.split_whitespace().count()).saturating_sub(in_both);
    if in_either == 0 {
        return 1.0;
    }
    (in_both as f64 / in_either as f64).min(1.0)
}

fn describe_if_poor(mean: Mean, bar: f64, noun: &str) -> Option<String> {
    let value = mean.value()?;
    let is_poor = value < bar && mean.count >= MIN_POOR_COUNT;
    is_poor.then(|| format!("a mean of {value:.2} over {} {noun}", mean.count))
}

/// Adds `more` to `items`, and keeps the latest `limit` of them, oldest first.
fn keep_latest<T>(items: &mut Vec<T>, more: Vec<T>, limit: usize, time: impl Fn(&T) -> i64) {
    if more.is_empty() {
        return;
    }
    items.extend(more);
    items.sort_by_key(time);
    items.drain(..items.len().saturating_sub(limit));
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_800_000_000;

    fn feedback_bias(events: &[(Signal, i64, &str)]) -> f64 {
        let mut stats = Stats::default();
        for &(signal, days_ago, stack) in events {
            let line = serde_json::json!({
                "schema": 1, "id": "", "agent": "", "skills": [], "event": "outcome",
                "signal": signal, "stack": [stack],
                "time": Timestamp::from_second(NOW - days_ago * 86_400).unwrap(),
            });
            stats.merge(Stats::of(
                &Event::parse(line.to_string().as_bytes()).unwrap(),
            ));
        }
        stats
            .track(&["rust"], Timestamp::from_second(NOW).unwrap())
            .feedback_bias
    }

    #[test]
    fn feedback_is_shrunk_fades_and_weighs_most_in_a_like_stack() {
        let rejected = |days_ago, stack| (Signal::Rejected, days_ago, stack);
        assert_eq!(feedback_bias(&[]), 0.0);
        assert_eq!(feedback_bias(&[rejected(0, "rust")]), -0.28);
        assert_eq!(feedback_bias(&[rejected(0, "rust"); 3]), -0.56);
        assert_eq!(feedback_bias(&[rejected(90, "rust")]), -0.16);
        assert_eq!(feedback_bias(&[rejected(0, "go")]), -0.16);
        assert_eq!(feedback_bias(&[rejected(-9000, "rust")]), -0.28);
    }
}
