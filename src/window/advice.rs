//! Chooses the files that an agent should compress or drop.

use std::path::Path;

use serde::Serialize;

use super::source::display_path;
use super::tracker::{TrackedFile, Tracker};
use crate::config::{self, Mode};
use crate::context::Context;
use crate::support::text;

/// Advice aims at this share of the limit, so that the next read does not call for it again.
const TARGET_SHARE: f64 = 0.9;

#[derive(Serialize)]
pub struct Advice {
    pub action: Action,
    pub path: String,
    /// The tokens that it frees.
    pub saves: usize,
    pub staleness: f64,
    pub reason: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Keep only the file's outline.
    Compress,
    Drop,
}

#[derive(Clone, Copy)]
struct StaleFile<'a> {
    path: &'a Path,
    file: &'a TrackedFile,
    staleness: f64,
}

struct Step<'a> {
    action: Action,
    target: StaleFile<'a>,
    saves: usize,
}

/// The advice that is added to replies without being asked for, in `auto` mode only.
pub fn automatic(context: &Context, tracker: &Tracker) -> Vec<Advice> {
    let settings = &context.settings.config.window;
    if settings.mode != Mode::Auto {
        return Vec::new();
    }
    let limit = settings.max_context_tokens as f64 * settings.pressure_threshold;
    to_get_under(context, tracker, limit)
}

/// What to do to hold fewer than `limit` tokens. Only stale files are named, the stalest first.
pub fn to_get_under(context: &Context, tracker: &Tracker, limit: f64) -> Vec<Advice> {
    let total = tracker.tokens() as f64;
    let excess = if total >= limit {
        total - limit * TARGET_SHARE
    } else {
        0.0
    };
    let settings = &context.settings.config.window;
    let mut advice = Vec::new();
    for step in plan(stale_files(tracker, settings), excess, settings) {
        let age = text::count(tracker.age(step.target.file) as usize, "turn");
        advice.push(Advice {
            action: step.action,
            path: display_path(&context.repo, step.target.path),
            saves: step.saves,
            staleness: step.target.staleness,
            reason: format!("last touched {age} ago"),
        });
    }
    advice
}

/// The stalest first, and of equally stale ones the largest.
fn stale_files<'a>(tracker: &'a Tracker, settings: &config::Window) -> Vec<StaleFile<'a>> {
    let mut files = Vec::new();
    for (path, file) in &tracker.files {
        if tracker.is_stale(path, settings) {
            files.push(StaleFile {
                path,
                file,
                staleness: tracker.staleness(path, settings),
            });
        }
    }
    files.sort_by(|a, b| {
        let by_staleness = b.staleness.total_cmp(&a.staleness);
        by_staleness.then(b.file.tokens.cmp(&a.file.tokens))
    });
    files
}

/// Frees `excess` tokens if it can: by compressing files, and then by dropping them.
fn plan<'a>(
    mut files: Vec<StaleFile<'a>>,
    mut excess: f64,
    settings: &config::Window,
) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    for &target in &files {
        if !settings.compress_before_drop || excess <= 0.0 {
            break;
        }
        if let Some(outline_tokens) = target.file.outline_tokens
            && !target.file.is_compressed
        {
            let saves = target.file.tokens.saturating_sub(outline_tokens);
            excess -= saves as f64;
            steps.push(Step {
                action: Action::Compress,
                target,
                saves,
            });
        }
    }

    // What cannot be compressed is dropped first. Only then does an outline go too.
    files.sort_by_key(|file| position_of(&steps, file.path).is_some());
    for target in files {
        if excess <= 0.0 {
            break;
        }
        let already_saved = match position_of(&steps, target.path) {
            Some(position) => steps.remove(position).saves,
            None => 0,
        };
        excess -= (target.file.tokens - already_saved) as f64;
        steps.push(Step {
            action: Action::Drop,
            target,
            saves: target.file.tokens,
        });
    }
    steps
}

fn position_of(steps: &[Step<'_>], path: &Path) -> Option<usize> {
    steps.iter().position(|step| step.target.path == path)
}
