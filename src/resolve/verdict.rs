//! What is decided about one helper: its outcome, the reason, and the signals of its score.

use super::deprecated;
use super::outcome::Outcome;
use super::signal::{Signal, SignalKind};
use crate::catalog::graph::Step;
use crate::catalog::library::Helper;
use crate::catalog::slot::Slot;
use crate::catalog::wiki::Publisher;
use crate::helper::Kind;
use crate::scan::{Detection, ProjectKind};
use crate::support::finding::Finding;
use crate::support::number::rounded;
use crate::technology::needs::Breadth;

pub struct Verdict<'a> {
    pub slot: Slot,
    pub helper: &'a Helper,
    pub outcome: Outcome,
    pub reason: String,
    pub score: f64,
    pub signals: Vec<Signal>,
    /// The edges of all its signals' paths.
    pub steps: Vec<Step<'a>>,
    /// The repository's technologies that it is for. The first is the one that it is most about.
    pub serves: Vec<&'a Detection>,
    /// The repository's kind of project that its page asks for.
    pub project_kind: Option<&'a ProjectKind>,
    /// It is in the running for a place. Until the places are given out, `outcome` is what it gets
    /// if it wins one.
    pub is_contender: bool,
    /// It is a strong match for the task.
    pub matches_task: bool,
    /// It may be offered, and the repository has all that it needs.
    pub is_usable: bool,
    /// It is often installed with a helper that is installed here.
    pub is_companion: bool,
}

impl<'a> Verdict<'a> {
    /// What the user should be told of a helper that is left on.
    pub fn warning(&self) -> Option<Finding> {
        if self.outcome != Outcome::Standby {
            return None;
        }
        deprecated::warning(self.helper)
    }

    /// The technology of the repository that the helper is most about.
    pub fn lead(&self) -> Option<&'a Detection> {
        self.serves.first().copied()
    }

    /// Whether it is a general skill for a primary technology, from those who make that.
    pub fn is_makers_own_for_primary(&self) -> bool {
        self.is_makers(Kind::Skill)
            && self.helper.needs.breadth == Breadth::Stack
            && self.lead().is_some_and(|lead| lead.primary)
    }

    /// Such a server has a place beside the helpers that give guidance on its technology.
    pub(super) fn is_makers_server(&self) -> bool {
        self.is_makers(Kind::Mcp)
    }

    fn is_makers(&self, kind: Kind) -> bool {
        self.helper.kind == kind && self.helper.page().fields.publisher == Some(Publisher::Maker)
    }

    pub fn serves_technology(&self, id: &str) -> bool {
        self.serves.iter().any(|served| served.id == id)
    }

    /// Whether it is installed, and nothing speaks against it here.
    pub(super) fn is_installed_and_usable(&self) -> bool {
        matches!(self.outcome, Outcome::Load | Outcome::Standby) && self.is_usable
    }

    /// The score that is held against a floor. It leaves feedback out, so that feedback reorders
    /// helpers and neither buries nor admits one.
    pub(super) fn score_without_feedback(&self) -> f64 {
        let signals = self.signals.iter();
        total(signals.filter(|signal| signal.kind != SignalKind::Feedback))
    }

    /// Adds a signal to the score, unless it rounds to nothing.
    pub(super) fn add(&mut self, kind: SignalKind, value: f64, detail: impl FnOnce() -> String) {
        let value = rounded(value);
        if value != 0.0 {
            self.push_signal(Signal {
                kind,
                value,
                detail: detail(),
                path: Vec::new(),
            });
        }
    }

    pub(super) fn push_signal(&mut self, signal: Signal) {
        self.signals.push(signal);
        self.score = total(self.signals.iter());
    }
}

fn total<'s>(signals: impl Iterator<Item = &'s Signal>) -> f64 {
    let sum: f64 = signals.map(|signal| signal.value).sum();
    rounded(sum.clamp(0.0, 1.0))
}
