//! Which files an agent holds, and how stale each has gone. Time is counted in turns.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config;
use crate::support::disk::Stamp;
use crate::support::number::rounded;

/// An outline that is more than this share of its file is not worth a second read.
const WORTH_COMPRESSING: f64 = 0.6;
/// Advice aims this far under the threshold, so that the next read does not call for it again.
const HEADROOM: f64 = 0.9;

#[derive(Default)]
pub struct Tracker {
    pub turn: u32,
    /// By their canonical paths, so that two spellings are one file.
    pub files: BTreeMap<PathBuf, Tracked>,
    /// The skills that were served: each one's tokens and turn, by its id.
    pub skills: BTreeMap<String, (usize, u32)>,
    /// The turn in which skills were last asked for, whether or not any fitted.
    pub asked_at: Option<u32>,
}

#[derive(Clone)]
pub struct Tracked {
    /// What the agent holds of it.
    pub tokens: usize,
    /// None where it has no outline that saves much.
    pub outline_tokens: Option<usize>,
    pub is_compressed: bool,
    pub added: u32,
    pub touched: u32,
    pub edited: Option<u32>,
    pub edits: u32,
    pub stamp: Stamp,
    /// Of its text. A file that was only touched on disk has not been edited.
    pub hash: u64,
    /// What it imports, as paths or ends of paths without an extension.
    pub imports: BTreeSet<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct Advice {
    /// `compress` or `drop`.
    pub action: &'static str,
    pub path: PathBuf,
    /// The tokens that it frees.
    pub saves: usize,
    pub staleness: f64,
    pub reason: String,
}

impl Tracker {
    pub fn tokens(&self) -> usize {
        self.files
            .values()
            .map(|file| file.tokens)
            .chain(self.skills.values().map(|(tokens, _)| *tokens))
            .sum()
    }

    /// Why a file stays whatever its age, if it does.
    pub fn hold(&self, path: &Path, settings: &config::Window) -> Option<&'static str> {
        let is_being_edited = |file: &Tracked| {
            file.edited
                .is_some_and(|turn| self.turn - turn <= settings.edit_stickiness)
        };
        let is_just_edited = |file: &Tracked| {
            file.edited
                .is_some_and(|turn| self.turn - turn <= settings.edit_stickiness.min(2))
        };
        match self.files.get(path)? {
            file if is_being_edited(file) => Some("edited lately"),
            file if file.touched == self.turn => Some("touched this turn"),
            _ => self
                .files
                .values()
                .any(|other| {
                    is_just_edited(other) && super::imports::includes(&other.imports, path)
                })
                .then_some("imported by a file just edited"),
        }
    }

    /// From 0 to 1. It reaches the default level for flagging, 0.6, after `stale_after_turns`.
    pub fn staleness(&self, path: &Path, settings: &config::Window) -> f64 {
        let Some(file) = self
            .files
            .get(path)
            .filter(|_| self.hold(path, settings).is_none())
        else {
            return 0.0;
        };
        let age =
            f64::from(self.turn - file.touched) / f64::from(settings.stale_after_turns.max(1));
        rounded(1.0 - 0.4_f64.powf(age))
    }

    pub fn is_stale(&self, path: &Path, settings: &config::Window) -> bool {
        let staleness = self.staleness(path, settings);
        staleness > 0.0 && staleness >= settings.min_staleness_to_flag
    }

    /// What to do to get under `limit` tokens: nothing while that holds, else the stalest first, and no active file.
    pub fn advise(&self, limit: f64, settings: &config::Window) -> Vec<Advice> {
        let mut stale: Vec<(&PathBuf, &Tracked, f64)> = self
            .files
            .iter()
            .filter(|(path, _)| self.is_stale(path, settings))
            .map(|(path, file)| (path, file, self.staleness(path, settings)))
            .collect();
        stale.sort_by(|a, b| b.2.total_cmp(&a.2).then(b.1.tokens.cmp(&a.1.tokens)));
        let total = self.tokens() as f64;
        let mut excess = if total >= limit {
            total - limit * HEADROOM
        } else {
            0.0
        };
        let mut advice: Vec<Advice> = Vec::new();
        let one = |action, &(path, file, staleness): &(&PathBuf, &Tracked, f64), saves| {
            let reason = format!(
                "last touched {} ago",
                crate::support::text::count((self.turn - file.touched) as usize, "turn")
            );
            Advice {
                action,
                path: path.clone(),
                saves,
                staleness,
                reason,
            }
        };
        for entry in stale
            .iter()
            .filter(|(_, file, _)| settings.compress_before_drop && !file.is_compressed)
        {
            if let Some(saves) = entry
                .1
                .outline_tokens
                .map(|outline| entry.1.tokens.saturating_sub(outline))
                .filter(|_| excess > 0.0)
            {
                excess -= saves as f64;
                advice.push(one("compress", entry, saves));
            }
        }
        // What cannot be compressed goes first; only then does an outline go too.
        stale.sort_by_key(|(path, ..)| advice.iter().any(|given| given.path == **path));
        for entry in &stale {
            if excess <= 0.0 {
                break;
            }
            let compressed = advice
                .iter()
                .position(|given| given.path == *entry.0)
                .map_or(0, |place| advice.remove(place).saves);
            excess -= (entry.1.tokens - compressed) as f64;
            advice.push(one("drop", entry, entry.1.tokens));
        }
        advice
    }
}

impl Tracked {
    pub fn saves_much(tokens: usize, outline_tokens: usize) -> bool {
        (outline_tokens as f64) < tokens as f64 * WORTH_COMPRESSING
    }
}
