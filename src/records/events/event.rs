//! One line of a log.

use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::ids::HelperId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub schema: u32,
    /// Two events with one id count once.
    pub id: String,
    pub time: Timestamp,
    /// The client that it happened in.
    pub agent: String,
    /// The repository's primary technologies.
    pub stack: Vec<String>,
    /// What ties an outcome to the skills that were served.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
    pub skills: Vec<HelperId>,
    /// It is in the repository's log too, and counts from there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum What {
    Served,
    Activated,
    /// More of a skill was read.
    Continued,
    /// Somewhere that kitroute did not see.
    Used,
    Outcome {
        signal: Signal,
        /// From outside, in the place of the signal's own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        score: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        notes: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        intent: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<String>,
    },
    Rating {
        rating: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        comment: Option<String>,
    },
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Praised,
    UsedAsIs,
    Revised,
    Rejected,
    RedoneByUser,
}

impl Signal {
    pub fn score(self) -> f64 {
        match self {
            Self::Praised => 0.95,
            Self::UsedAsIs => 0.70,
            Self::Revised => 0.40,
            Self::Rejected => 0.15,
            Self::RedoneByUser => 0.10,
        }
    }

    /// What an outside score amounts to.
    pub fn of_score(score: f64) -> Self {
        let floors = [
            (0.8, Self::Praised),
            (0.5, Self::UsedAsIs),
            (0.275, Self::Revised),
            (0.125, Self::Rejected),
        ];
        floors
            .into_iter()
            .find(|(floor, _)| score >= *floor)
            .map_or(Self::RedoneByUser, |(_, signal)| signal)
    }
}

impl Event {
    /// None for a line that is torn, foreign, or from a later release.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice::<Self>(line.trim_ascii())
            .ok()
            .filter(|event| {
                event.schema == 1
                    && match event.what {
                        What::Rating { rating, .. } => (1..=5).contains(&rating),
                        What::Outcome { score, .. } => {
                            score.is_none_or(|score| (0.0..=1.0).contains(&score))
                        }
                        _ => true,
                    }
            })
    }

    /// Outcomes, with their notes on someone's task, are never shared.
    pub fn is_shareable(&self) -> bool {
        matches!(
            self.what,
            What::Activated | What::Used | What::Rating { .. }
        )
    }

    pub(super) fn for_the_team(&self) -> Self {
        Self {
            context: String::new(),
            shared: false,
            ..self.clone()
        }
    }
}

/// Sixteen hex digits that no other process will choose.
pub fn fresh_id() -> String {
    format!(
        "{:016x}",
        RandomState::new().hash_one(std::time::SystemTime::now())
    )
}
