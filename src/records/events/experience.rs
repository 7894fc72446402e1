//! What any number of logs add up to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::event::Event;
use super::observed::Observed;
use super::stats::Stats;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::text;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Experience {
    pub skills: BTreeMap<HelperId, Stats>,
    /// By the path of the log.
    skipped: BTreeMap<PathBuf, SkippedLines>,
    /// The files that could not be read. A result that has any is never cached.
    #[serde(skip)]
    pub(super) unread: Vec<Finding>,
}

/// The lines of one log that are not events.
#[derive(Clone, Serialize, Deserialize)]
struct SkippedLines {
    first: u32,
    count: u64,
}

impl Experience {
    pub(super) fn count(&mut self, event: &Event) {
        // The copy in the repository's log is the one that counts.
        if event.shared {
            return;
        }
        for id in &event.skills {
            self.add(id.clone(), Stats::of(event));
        }
    }

    pub(super) fn count_observed(&mut self, observed: Observed) {
        for (id, (uses, last_use)) in observed.uses {
            self.add(id, Stats::of_transcripts(uses, last_use));
        }
    }

    pub(super) fn skip_line(&mut self, log: &Path, line: u32) {
        let skipped = self.skipped.entry(log.to_owned()).or_insert(SkippedLines {
            first: line,
            count: 0,
        });
        skipped.count += 1;
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (id, stats) in other.skills {
            self.add(id, stats);
        }
        self.skipped.extend(other.skipped);
        self.unread.extend(other.unread);
    }

    fn add(&mut self, id: HelperId, stats: Stats) {
        self.skills.entry(id).or_default().merge(stats);
    }

    /// A finding for each file that could not be read, and each log that has lines which are not events.
    pub fn warnings(&self) -> Vec<Finding> {
        let mut warnings = self.unread.clone();
        for (log, skipped) in &self.skipped {
            let message = format!(
                "skipped {} that this kitroute cannot read as an event, from this one on",
                text::count(skipped.count as usize, "line")
            );
            warnings.push(Finding::new(Code::Syntax, log, message).at(skipped.first));
        }
        warnings
    }
}
