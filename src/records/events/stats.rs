//! All that the events say about one skill. Any two of these merge, in any order.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Event, Signal, What};
use crate::support::number::rounded;

/// An event counts half as much after this many seconds: 90 days.
const HALF_LIFE: f64 = 90.0 * 86_400.0;
/// What is expected of a skill with no history, and how many events' worth that belief is.
const PRIOR: f64 = 0.6;
const PRIOR_WEIGHT: f64 = 3.0;
/// What an event in a wholly different stack weighs beside one in this stack.
const ELSEWHERE: f64 = 0.5;
/// A trend sets this many latest scores against as many before them.
const TREND_WINDOW: usize = 5;
const COMMENTS_KEPT: usize = 5;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mean {
    sum: f64,
    pub count: u64,
}

/// Events weighted as they will be for ever relative to each other, so that nothing needs updating as time passes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Fading {
    weight: f64,
    sum: f64,
    count: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    pub served: u64,
    pub uses_by_agent: BTreeMap<String, u64>,
    last_used: Option<i64>,
    recent_uses: Fading,
    pub outcomes: Mean,
    pub signals: BTreeMap<Signal, u64>,
    tools: BTreeMap<String, Mean>,
    /// By time, oldest first.
    latest_scores: Vec<(i64, f64)>,
    pub ratings: Mean,
    pub comments: Vec<(i64, u8, String)>,
    /// Outcomes and ratings, by the stack's ids with spaces between them.
    by_stack: BTreeMap<String, Fading>,
}

/// What a helper's history is worth here and now.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrackRecord {
    /// From -1 to 1; zero with no feedback.
    pub feedback_bias: f64,
    /// From 0 to 1.
    pub usage: f64,
    /// How many outcomes and ratings the lean rests on.
    pub judgements: u64,
}

impl Mean {
    fn of(value: f64) -> Self {
        Self {
            sum: value,
            count: 1,
        }
    }

    fn merge(&mut self, other: Self) {
        (self.sum, self.count) = (self.sum + other.sum, self.count + other.count);
    }

    pub fn value(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

fn scale(time: Timestamp) -> f64 {
    (time.as_second() as f64 / HALF_LIFE)
        .clamp(0.0, 900.0)
        .exp2()
}

impl Fading {
    fn of(value: f64, count: u64, time: Timestamp) -> Self {
        Self {
            weight: scale(time) * count as f64,
            sum: scale(time) * value,
            count,
        }
    }

    fn merge(&mut self, other: Self) {
        *self = Self {
            weight: self.weight + other.weight,
            sum: self.sum + other.sum,
            count: self.count.saturating_add(other.count),
        };
    }

    /// An event from a clock that runs ahead counts as one of today.
    fn weight_at(self, now: Timestamp) -> f64 {
        (self.weight / scale(now)).min(self.count as f64)
    }
}

impl Stats {
    pub fn of_uses(agent: &str, count: u64, time: Timestamp) -> Self {
        let (uses_by_agent, recent_uses) = (
            [(agent.to_owned(), count)].into(),
            Fading::of(0.0, count, time),
        );
        Self {
            uses_by_agent,
            recent_uses,
            last_used: Some(time.as_second()),
            ..Self::default()
        }
    }

    pub fn of(event: &Event) -> Self {
        let second = event.time.as_second();
        let judged = |score: f64| Self {
            by_stack: [(event.stack.join(" "), Fading::of(score, 1, event.time))].into(),
            ..Self::default()
        };
        match &event.what {
            What::Continued => Self::default(),
            What::Served => Self {
                served: 1,
                last_used: Some(second),
                ..Self::default()
            },
            What::Activated | What::Used => Self::of_uses(&event.agent, 1, event.time),
            What::Outcome {
                signal,
                score,
                tool,
                ..
            } => {
                let score = score.unwrap_or(signal.score());
                let tools = tool
                    .iter()
                    .map(|tool| (tool.clone(), Mean::of(score)))
                    .collect();
                Self {
                    outcomes: Mean::of(score),
                    signals: [(*signal, 1)].into(),
                    tools,
                    latest_scores: vec![(second, score)],
                    ..judged(score)
                }
            }
            What::Rating { rating, comment } => {
                let comments = comment
                    .iter()
                    .map(|comment| {
                        (
                            second,
                            *rating,
                            crate::support::text::shorten(comment, 500).into_owned(),
                        )
                    })
                    .collect();
                Self {
                    ratings: Mean::of(f64::from(*rating)),
                    comments,
                    ..judged(f64::from(rating - 1) / 4.0)
                }
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.served += other.served;
        self.last_used = self.last_used.max(other.last_used);
        self.recent_uses.merge(other.recent_uses);
        self.outcomes.merge(other.outcomes);
        self.ratings.merge(other.ratings);
        other.uses_by_agent.into_iter().for_each(|(agent, uses)| {
            *self.uses_by_agent.entry(agent).or_default() += uses.min(1 << 40)
        });
        other
            .signals
            .into_iter()
            .for_each(|(signal, count)| *self.signals.entry(signal).or_default() += count);
        other
            .tools
            .into_iter()
            .for_each(|(tool, mean)| self.tools.entry(tool).or_default().merge(mean));
        other
            .by_stack
            .into_iter()
            .for_each(|(stack, fading)| self.by_stack.entry(stack).or_default().merge(fading));
        keep_latest(
            &mut self.latest_scores,
            other.latest_scores,
            2 * TREND_WINDOW,
            |score| score.0,
        );
        keep_latest(
            &mut self.comments,
            other.comments,
            COMMENTS_KEPT,
            |comment| comment.0,
        );
    }

    pub fn track(&self, stack: &[&str], now: Timestamp) -> TrackRecord {
        let (mut weight, mut sum) = (PRIOR_WEIGHT, PRIOR_WEIGHT * PRIOR);
        for (other, fading) in &self.by_stack {
            let shared = other
                .split_whitespace()
                .filter(|id| stack.contains(id))
                .count();
            let all = (stack.len() + other.split_whitespace().count()).saturating_sub(shared);
            let likeness = if all == 0 {
                1.0
            } else {
                (shared as f64 / all as f64).min(1.0)
            };
            let own = fading.weight_at(now) * (ELSEWHERE + (1.0 - ELSEWHERE) * likeness);
            (weight, sum) = (weight + own, sum + own * fading.sum / fading.weight);
        }
        TrackRecord {
            feedback_bias: rounded(((sum / weight - PRIOR) / (1.0 - PRIOR)).clamp(-1.0, 1.0)),
            usage: rounded(1.0 - (-self.recent_uses.weight_at(now) / 5.0).exp()),
            judgements: self.outcomes.count + self.ratings.count,
        }
    }

    pub fn uses(&self) -> u64 {
        self.uses_by_agent.values().sum()
    }

    pub fn last_used(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.last_used.filter(|&second| second != 0)?).ok()
    }

    pub fn trend(&self) -> &'static str {
        let window = (self.latest_scores.len() / 2).min(TREND_WINDOW);
        let mean = |skipped: usize| {
            self.latest_scores
                .iter()
                .rev()
                .skip(skipped)
                .take(window)
                .map(|score| score.1)
                .sum::<f64>()
                / window as f64
        };
        match mean(0) - mean(window) {
            change if window >= 2 && change > 0.1 => "improving",
            change if window >= 2 && change < -0.1 => "declining",
            _ => "stable",
        }
    }

    /// The tools that it went best and worst with. One tool is only the best.
    pub fn pairings(&self) -> (Option<&str>, Option<&str>) {
        let mut tools: Vec<(&str, f64)> = self
            .tools
            .iter()
            .filter_map(|(tool, mean)| Some((tool.as_str(), mean.value()?)))
            .collect();
        tools.sort_by(|a, b| b.1.total_cmp(&a.1));
        (
            tools.first().map(|best| best.0),
            tools.iter().skip(1).next_back().map(|worst| worst.0),
        )
    }

    /// Why it needs attention, if it does. A score of 0.5 is a rating of 3.
    pub fn trouble(&self) -> Option<String> {
        let poor = |mean: Mean, bar: f64, what: &str| {
            mean.value()
                .filter(|value| *value < bar && mean.count >= 2)
                .map(|value| format!("a mean of {value:.2} over {} {what}", mean.count))
        };
        poor(self.ratings, 3.0, "ratings").or_else(|| poor(self.outcomes, 0.5, "outcomes"))
    }
}

fn keep_latest<T>(own: &mut Vec<T>, other: Vec<T>, kept: usize, time: impl Fn(&T) -> i64) {
    if !other.is_empty() {
        own.extend(other);
        own.sort_by_key(time);
        own.drain(..own.len().saturating_sub(kept));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_800_000_000;

    fn feedback_bias(events: &[(Signal, i64, &str)]) -> f64 {
        let mut stats = Stats::default();
        for &(signal, days_ago, stack) in events {
            let line = serde_json::json!({
                "schema": 1, "id": "", "agent": "", "skills": [], "event": "outcome", "signal": signal, "stack": [stack],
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
