//! One line of a log.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::ids::{HelperId, TechId};

const SCHEMA: u32 = 1;
/// A rating goes from harmful to excellent.
pub const RATINGS: RangeInclusive<u8> = 1..=5;
/// An outcome's score goes from worst to best.
pub const SCORES: RangeInclusive<f64> = 0.0..=1.0;
/// A longer comment on a rating is cut, both when it is written and when it is read.
pub const MAX_COMMENT_CHARACTERS: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub schema: u32,
    /// Two events with one id count once.
    pub id: String,
    pub time: Timestamp,
    /// The client in which the event happened.
    pub agent: String,
    /// The repository's primary technologies.
    pub stack: Vec<TechId>,
    /// The id that ties an outcome to the skills that were served. Agents know it as `contextId`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
    pub skills: Vec<HelperId>,
    /// Whether the event is also in the repository's log. If so, only that copy counts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    #[serde(flatten)]
    pub what: EventKind,
}

/// The kind of an event, with the fields that only that kind has.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum EventKind {
    Served,
    Activated,
    /// More of a skill was read.
    Continued,
    /// A skill was used somewhere that kitroute did not see.
    Used,
    Outcome {
        signal: Signal,
        /// A score that was measured outside kitroute. It replaces the signal's score.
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

/// What the user did with the result of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Praised,
    UsedAsIs,
    Revised,
    Rejected,
    RedoneByUser,
}

impl Signal {
    /// From best to worst.
    pub const ALL: [Self; 5] = [
        Self::Praised,
        Self::UsedAsIs,
        Self::Revised,
        Self::Rejected,
        Self::RedoneByUser,
    ];

    pub fn score(self) -> f64 {
        match self {
            Self::Praised => 0.95,
            Self::UsedAsIs => 0.70,
            Self::Revised => 0.40,
            Self::Rejected => 0.15,
            Self::RedoneByUser => 0.10,
        }
    }

    /// The signal that a score from outside kitroute amounts to.
    pub fn of_score(score: f64) -> Self {
        match score {
            0.8.. => Self::Praised,
            0.5.. => Self::UsedAsIs,
            0.275.. => Self::Revised,
            0.125.. => Self::Rejected,
            _ => Self::RedoneByUser,
        }
    }
}

impl Event {
    /// A private event with no stack and no context.
    pub fn new(
        id: String,
        time: Timestamp,
        agent: String,
        skills: Vec<HelperId>,
        what: EventKind,
    ) -> Self {
        Self {
            schema: SCHEMA,
            id,
            time,
            agent,
            stack: Vec::new(),
            context: String::new(),
            skills,
            shared: false,
            what,
        }
    }

    /// None for a line that is torn, another program's, or from a later release.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let event: Self = serde_json::from_slice(line.trim_ascii()).ok()?;
        let is_in_range = match event.what {
            EventKind::Rating { rating, .. } => RATINGS.contains(&rating),
            EventKind::Outcome { score, .. } => score.is_none_or(|score| SCORES.contains(&score)),
            _ => true,
        };
        (event.schema == SCHEMA && is_in_range).then_some(event)
    }

    pub fn is_outcome(&self) -> bool {
        matches!(self.what, EventKind::Outcome { .. })
    }

    /// Whether the team may see it. Outcomes, with their notes on someone's task, are never shared.
    pub fn is_shareable(&self) -> bool {
        matches!(
            self.what,
            EventKind::Activated | EventKind::Used | EventKind::Rating { .. }
        )
    }

    /// The copy that goes to the repository's log.
    pub(super) fn shared_copy(&self) -> Self {
        Self {
            context: String::new(),
            shared: false,
            ..self.clone()
        }
    }
}

/// Sixteen hex digits that no other process will choose.
pub fn fresh_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(SystemTime::now()))
}
