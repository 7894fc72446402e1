//! One line of a log.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sketch::TaskSketch;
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
    /// The skills that were only named beside those that were served.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<HelperId>,
    /// For a skill that an agent opened, the context id of the reply that had offered it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub offered_in: String,
    /// The task that the skills were chosen for. It never goes to the repository's log.
    #[serde(default, skip_serializing_if = "TaskSketch::is_empty")]
    pub task: TaskSketch,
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

/// What the user did with the result of a task, or that the skill was not for that task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Praised,
    UsedAsIs,
    Revised,
    Rejected,
    RedoneByUser,
    /// The choice of the skill was at fault, which says nothing of the skill's quality.
    WrongSkill,
}

impl Signal {
    /// Those with a score come first, from best to worst.
    pub const ALL: [Self; 6] = [
        Self::Praised,
        Self::UsedAsIs,
        Self::Revised,
        Self::Rejected,
        Self::RedoneByUser,
        Self::WrongSkill,
    ];

    /// What it says of the skill's quality, if anything.
    pub fn score(self) -> Option<f64> {
        match self {
            Self::Praised => Some(0.95),
            Self::UsedAsIs => Some(0.70),
            Self::Revised => Some(0.40),
            Self::Rejected => Some(0.15),
            Self::RedoneByUser => Some(0.10),
            Self::WrongSkill => None,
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
            candidates: Vec::new(),
            offered_in: String::new(),
            task: TaskSketch::default(),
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
            offered_in: String::new(),
            task: TaskSketch::default(),
            shared: false,
            ..self.clone()
        }
    }
}

/// Sixteen hex digits that no other process will choose.
pub fn fresh_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(SystemTime::now()))
}
