//! Tells an agent that asks which files to compress or drop, and which skills it no longer needs.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::advice::{self, Advice};
use super::status::MAX_FILES_LISTED;
use super::tracker::Tracker;
use crate::config::{self, Mode};
use crate::context::Context;
use crate::support::ids::HelperId;
use crate::support::number::rounded;

/// The skills share the reply with the files, so few are named.
const MAX_SKILLS_LISTED: usize = 20;

pub struct OptimizeRequest {
    /// The window's size in tokens. The default is `max_context_tokens`.
    pub budget: Option<u64>,
    /// The share of the budget from which to act. The default is `pressure_threshold`.
    pub threshold: Option<f64>,
}

#[derive(Serialize)]
pub struct Optimization {
    turn: u32,
    tracked_tokens: usize,
    budget: u64,
    /// The tracked tokens as a share of the budget.
    pressure: f64,
    advice: Vec<Advice>,
    /// The tokens that all of the advice frees, including any that was too much to list.
    saves: usize,
    unneeded_skills: Vec<UnneededSkill>,
    message: &'static str,
}

#[derive(Serialize)]
struct UnneededSkill {
    id: HelperId,
    saves: usize,
}

pub fn optimize(
    context: &Context,
    tracker: &mut Tracker,
    request: &OptimizeRequest,
) -> Result<Optimization> {
    tracker.refresh();
    let settings = &context.settings.config.window;
    let budget = request.budget.unwrap_or(settings.max_context_tokens);
    let threshold = request.threshold.unwrap_or(settings.pressure_threshold);
    ensure!(budget > 0, "`budget` must be more than 0");
    ensure!(
        (0.0..=1.0).contains(&threshold),
        "`pressure` must be a number from 0 to 1"
    );

    let tracked_tokens = tracker.tokens();
    let mut report = Optimization {
        turn: tracker.turn,
        tracked_tokens,
        budget,
        pressure: rounded(tracked_tokens as f64 / budget as f64),
        advice: Vec::new(),
        saves: 0,
        unneeded_skills: Vec::new(),
        message: "`window.mode` is off, so there is no advice.",
    };
    if settings.mode == Mode::Off {
        return Ok(report);
    }

    let limit = budget as f64 * threshold;
    report.advice = advice::to_get_under(context, tracker, limit);
    report.saves = report.advice.iter().map(|advice| advice.saves).sum();
    report.advice.truncate(MAX_FILES_LISTED);
    report.unneeded_skills = unneeded_skills(tracker, settings);
    report.message = if !report.advice.is_empty() {
        "Stop relying on these. read_file gives the outline of one to compress, and drop_file \
         forgets one."
    } else if (tracked_tokens as f64) < limit {
        "No file needs to go."
    } else {
        "The window is under pressure, but every file is active."
    };
    Ok(report)
}

/// The skills that were not served again for a later task, and those that have simply aged.
fn unneeded_skills(tracker: &Tracker, settings: &config::Window) -> Vec<UnneededSkill> {
    let mut unneeded = Vec::new();
    for (id, skill) in &tracker.skills {
        let is_replaced = skill.served_in < tracker.skills_requested_in;
        let is_old = tracker.turn - skill.served_in >= settings.stale_after_turns.max(1);
        if is_replaced || is_old {
            unneeded.push(UnneededSkill {
                id: id.clone(),
                saves: skill.tokens,
            });
        }
    }
    unneeded.truncate(MAX_SKILLS_LISTED);
    unneeded
}
