//! How much of the transcripts was read, and how much was passed over.

use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Default, Serialize)]
pub struct Coverage {
    pub files: u64,
    pub bytes: u64,
    /// The time of the first prompt or call.
    pub from: Option<Timestamp>,
    /// The time of the last prompt or call.
    pub to: Option<Timestamp>,
    pub skipped: Skipped,
}

#[derive(Clone, Default, Serialize)]
pub struct Skipped {
    /// Records of any type but a message.
    pub other_records: u64,
    pub damaged_lines: u64,
    pub oversized_lines: u64,
    pub unreadable_files: u64,
}

impl Coverage {
    pub fn merge(&mut self, other: &Self) {
        self.files += other.files;
        self.bytes += other.bytes;
        if let Some(from) = other.from {
            self.include(from);
        }
        if let Some(to) = other.to {
            self.include(to);
        }
        self.skipped.other_records += other.skipped.other_records;
        self.skipped.damaged_lines += other.skipped.damaged_lines;
        self.skipped.oversized_lines += other.skipped.oversized_lines;
        self.skipped.unreadable_files += other.skipped.unreadable_files;
    }

    /// Widens the period so that it includes `time`.
    pub(super) fn include(&mut self, time: Timestamp) {
        self.from = Some(self.from.map_or(time, |from| from.min(time)));
        self.to = self.to.max(Some(time));
    }
}
