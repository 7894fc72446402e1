//! Reports how full the window is, and with which files.

use std::cmp::Reverse;

use serde::Serialize;

use super::advice::{self, Advice};
use super::source::display_path;
use super::tracker::{Hold, Tracker};
use crate::config::Mode;
use crate::context::Context;
use crate::support::number::rounded;

/// A list of more files than this might not fit in a reply.
pub(super) const MAX_FILES_LISTED: usize = 60;

/// Advice that was not asked for is kept short.
const MAX_AUTOMATIC_ADVICE: usize = 10;

/// How full the window is. Most replies about tracked files end with these keys.
#[derive(Serialize)]
pub struct Usage {
    turn: u32,
    tracked_tokens: usize,
    /// The tracked tokens as a share of `max_context_tokens`.
    pressure: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<Advice>,
}

#[derive(Serialize)]
pub struct Status {
    mode: Mode,
    /// The largest first.
    files: Vec<FileStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize)]
struct FileStatus {
    path: String,
    tokens: usize,
    /// The turn in which it was first tracked.
    added: u32,
    age: u32,
    edits: u32,
    staleness: f64,
    stale: bool,
    compressed: bool,
    held: Option<Hold>,
}

impl Usage {
    pub(super) fn new(context: &Context, tracker: &Tracker) -> Self {
        let capacity = context.settings.config.window.max_context_tokens.max(1);
        let tracked_tokens = tracker.tokens();
        let mut advice = advice::automatic(context, tracker);
        advice.truncate(MAX_AUTOMATIC_ADVICE);
        Self {
            turn: tracker.turn,
            tracked_tokens,
            pressure: rounded(tracked_tokens as f64 / capacity as f64),
            advice,
        }
    }
}

pub fn status(context: &Context, tracker: &mut Tracker) -> Status {
    tracker.refresh();
    let settings = &context.settings.config.window;
    let mut by_size: Vec<_> = tracker.files.iter().collect();
    by_size.sort_by_key(|(_, file)| Reverse(file.tokens));

    let mut files = Vec::new();
    for (path, file) in by_size.into_iter().take(MAX_FILES_LISTED) {
        files.push(FileStatus {
            path: display_path(&context.repo, path),
            tokens: file.tokens,
            added: file.added_in,
            age: tracker.age(file),
            edits: file.edits,
            staleness: tracker.staleness(path, settings),
            stale: tracker.is_stale(path, settings),
            compressed: file.is_compressed,
            held: tracker.hold(path, settings),
        });
    }
    let left_out = tracker.files.len() - files.len();
    let message = (left_out > 0).then(|| {
        format!("{left_out} smaller files are left out; optimize_context weighs them all.")
    });
    Status {
        mode: settings.mode,
        files,
        message,
        usage: Usage::new(context, tracker),
    }
}
