//! The tasks for which a skill turned out to be the wrong one.

use serde::{Deserialize, Serialize};

use super::event::Signal;
use super::sketch::TaskSketch;

/// With this much doubt a skill is no longer a sure match, until all of the doubt is gone.
const MAX_DOUBT: i32 = 2;
/// Only this many of a skill's latest reports are kept, so that the checkpoint stays small.
const REPORTS_KEPT: usize = 32;

/// The bad outcomes of a skill whose tasks are known, and the good ones that came after them for
/// like tasks. The oldest is first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskHistory(Vec<Report>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Report {
    /// In seconds since 1970.
    time: i64,
    task: TaskSketch,
    signal: Signal,
}

impl TaskHistory {
    pub(super) fn of(time: i64, task: &TaskSketch, signal: Signal) -> Self {
        if task.is_empty() || doubt_from(signal) == 0 {
            return Self::default();
        }
        let task = task.clone();
        Self(vec![Report { time, task, signal }])
    }

    pub(super) fn merge(&mut self, other: Self) {
        if other.is_empty() {
            return;
        }
        let mut reports = std::mem::take(&mut self.0);
        reports.extend(other.0);
        reports.sort_by_key(|report| report.time);
        for report in reports {
            // A good outcome that answers no bad one would only crowd the bad ones out.
            if report.is_bad() || self.has_bad_report_like(&report.task) {
                self.0.push(report);
            }
        }
        self.0.drain(..self.0.len().saturating_sub(REPORTS_KEPT));
    }

    fn has_bad_report_like(&self, task: &TaskSketch) -> bool {
        let mut reports = self.0.iter();
        reports.any(|report| report.is_bad() && report.task.is_like(task))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the outcomes of like tasks say that the skill must not be a sure match for `task`.
    pub fn was_wrong_for(&self, task: &TaskSketch) -> bool {
        let mut doubt = 0;
        let mut was_wrong = false;
        for report in self.0.iter().filter(|report| report.task.is_like(task)) {
            doubt = (doubt + doubt_from(report.signal)).max(0);
            was_wrong = doubt >= MAX_DOUBT || (was_wrong && doubt > 0);
        }
        was_wrong
    }
}

impl Report {
    fn is_bad(&self) -> bool {
        doubt_from(self.signal) > 0
    }
}

/// How much an outcome adds to the doubt that the skill fits its task. A rejection may have other
/// causes than the choice of skill, so it takes two.
fn doubt_from(signal: Signal) -> i32 {
    match signal {
        Signal::WrongSkill => MAX_DOUBT,
        Signal::Rejected | Signal::RedoneByUser => 1,
        Signal::Revised => 0,
        Signal::UsedAsIs => -1,
        Signal::Praised => -MAX_DOUBT,
    }
}
