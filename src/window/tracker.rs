//! Which files and skills an agent holds, and how stale each file has gone.
//!
//! Time is counted in turns. A turn is one request of the user.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::outline::outline;
use super::source::read_source;
use super::{imports, tokens};
use crate::config;
use crate::support::disk::{self, Stamp};
use crate::support::ids::HelperId;
use crate::support::number::rounded;
use crate::support::text;

/// Parsing and tokenizing are too slow for a larger file. It gets no outline, and a rough count.
const LARGE_FILE_BYTES: usize = 2 << 20;

/// An outline that is more than this share of its file is not worth a second read.
const MAX_OUTLINE_SHARE: f64 = 0.6;

/// What remains of a file's freshness after `stale_after_turns`. Its staleness is then 0.6, which
/// is the default of `min_staleness_to_flag`.
const FRESHNESS_WHEN_STALE: f64 = 0.4;

/// An edit holds the files that the edited file imports for at most this many turns.
const IMPORT_HOLD_TURNS: u32 = 2;

/// What one server has handed to its client, or has been told that the client holds.
#[derive(Default)]
pub struct Tracker {
    pub(super) turn: u32,
    /// By their canonical paths, so that two spellings are one file.
    pub(super) files: BTreeMap<PathBuf, TrackedFile>,
    pub(super) skills: BTreeMap<HelperId, TrackedSkill>,
    /// The turn in which skills were last asked for, whether or not any fitted.
    pub(super) skills_requested_in: u32,
}

pub struct TrackedFile {
    /// How much of it the agent holds.
    pub tokens: usize,
    /// None if it has no outline that saves much.
    pub outline_tokens: Option<usize>,
    /// The agent holds its outline, and not its source.
    pub is_compressed: bool,
    pub added_in: u32,
    pub touched_in: u32,
    pub edits: u32,
    edited_in: Option<u32>,
    stamp: Stamp,
    /// When the stamp was taken. An edit within the same tick of the clock leaves it as it was.
    stamped_at: SystemTime,
    /// A hash of its text, since a new stamp alone does not mean an edit.
    hash: u64,
    /// What it imports, in the form of `imports::of`.
    imports: BTreeSet<PathBuf>,
}

pub struct TrackedSkill {
    pub tokens: usize,
    pub served_in: u32,
}

/// What an agent did with a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Edit,
}

/// Why a file stays fresh whatever its age.
#[derive(Clone, Copy, Serialize)]
pub enum Hold {
    #[serde(rename = "edited lately")]
    Edited,
    #[serde(rename = "touched this turn")]
    Touched,
    #[serde(rename = "imported by a file just edited")]
    Imported,
}

impl Tracker {
    /// Notes that skills were asked for anew. Those of earlier turns are no longer needed.
    pub fn record_skill_request(&mut self) {
        self.skills_requested_in = self.turn;
    }

    /// Notes that the agent was given `content` of a skill.
    pub fn record_skill(&mut self, id: &HelperId, content: &str) {
        let skill = TrackedSkill {
            tokens: text::tokens(content) as usize,
            served_in: self.turn,
        };
        self.skills.insert(id.clone(), skill);
    }

    /// Notes that the agent holds all of `source`, and returns its outline if that is worth reading
    /// in its place. A text that differs from the last one counts as an edit, whatever `access` is.
    pub(super) fn record_file(
        &mut self,
        path: &Path,
        source: &str,
        access: Access,
    ) -> Result<Option<String>> {
        // These come before the slow work, during which the file may be edited again.
        let stamped_at = SystemTime::now();
        let stamp = Stamp::of(&path.metadata()?);
        let tokens = count_tokens(source);
        let (outline, outline_tokens) = useful_outline(path, source, tokens).unzip();
        let previous = self.files.get(path);
        let mut file = TrackedFile {
            tokens,
            outline_tokens,
            is_compressed: false,
            added_in: previous.map_or(self.turn, |previous| previous.added_in),
            touched_in: self.turn,
            edits: previous.map_or(0, |previous| previous.edits),
            edited_in: previous.and_then(|previous| previous.edited_in),
            stamp,
            stamped_at,
            hash: hash(source),
            imports: imports::of(path, text::prefix(source, LARGE_FILE_BYTES)),
        };
        if access == Access::Edit || previous.is_some_and(|previous| previous.hash != file.hash) {
            file.edited_in = Some(self.turn);
            file.edits += 1;
        }
        self.files.insert(path.to_owned(), file);
        Ok(outline)
    }

    /// Records an edit of each file whose text has changed on disk.
    pub(super) fn refresh(&mut self) {
        let paths: Vec<PathBuf> = self.files.keys().cloned().collect();
        for path in paths {
            if let Some(source) = self.changed_source(&path) {
                // This fails only if the file has just gone. The agent still holds it as it was.
                let _ = self.record_file(&path, &source, Access::Edit);
            }
        }
    }

    /// A tracked file's text, if it has changed. A file that can no longer be read is no error,
    /// since it is still in the agent's context as it was.
    fn changed_source(&self, path: &Path) -> Option<String> {
        let file = self.files.get(path)?;
        let stamp = Stamp::of(&path.metadata().ok()?);
        if stamp == file.stamp && file.stamp.is_settled(file.stamped_at) {
            return None;
        }
        // The file may have become a link to one that the agent may not read.
        if disk::canonical(path).ok()? != path {
            return None;
        }
        let source = read_source(&disk::followed(path), "").ok()?;
        (hash(&source) != file.hash).then_some(source)
    }

    /// The tokens of all that the agent holds.
    pub(super) fn tokens(&self) -> usize {
        let files: usize = self.files.values().map(|file| file.tokens).sum();
        let skills: usize = self.skills.values().map(|skill| skill.tokens).sum();
        files + skills
    }

    /// The turns since the file was last read or edited.
    pub(super) fn age(&self, file: &TrackedFile) -> u32 {
        self.turn - file.touched_in
    }

    pub(super) fn hold(&self, path: &Path, settings: &config::Window) -> Option<Hold> {
        let file = self.files.get(path)?;
        if self.was_edited_within(file, settings.edit_stickiness) {
            return Some(Hold::Edited);
        }
        if file.touched_in == self.turn {
            return Some(Hold::Touched);
        }
        let turns = settings.edit_stickiness.min(IMPORT_HOLD_TURNS);
        let is_imported = self.files.values().any(|importer| {
            self.was_edited_within(importer, turns) && imports::includes(&importer.imports, path)
        });
        is_imported.then_some(Hold::Imported)
    }

    fn was_edited_within(&self, file: &TrackedFile, turns: u32) -> bool {
        file.edited_in.is_some_and(|turn| self.turn - turn <= turns)
    }

    /// From 0 for a file that is held or not tracked, towards 1 as it ages.
    pub(super) fn staleness(&self, path: &Path, settings: &config::Window) -> f64 {
        let Some(file) = self.files.get(path) else {
            return 0.0;
        };
        if self.hold(path, settings).is_some() {
            return 0.0;
        }
        let periods = f64::from(self.age(file)) / f64::from(settings.stale_after_turns.max(1));
        rounded(1.0 - FRESHNESS_WHEN_STALE.powf(periods))
    }

    pub(super) fn is_stale(&self, path: &Path, settings: &config::Window) -> bool {
        let staleness = self.staleness(path, settings);
        staleness > 0.0 && staleness >= settings.min_staleness_to_flag
    }
}

impl TrackedFile {
    /// Notes that the agent holds only this many of the file's tokens.
    pub fn limit_tokens(&mut self, held: usize) {
        self.tokens = self.tokens.min(held);
        if let Some(outline_tokens) = self.outline_tokens
            && !saves_much(self.tokens, outline_tokens)
        {
            self.outline_tokens = None;
        }
    }
}

/// Counts exactly, unless the text is too large for that.
pub fn count_tokens(source: &str) -> usize {
    if source.len() > LARGE_FILE_BYTES {
        text::tokens(source) as usize
    } else {
        tokens::count(source)
    }
}

/// A file's outline and its tokens, if it is worth reading in the file's place.
fn useful_outline(path: &Path, source: &str, source_tokens: usize) -> Option<(String, usize)> {
    if source.len() > LARGE_FILE_BYTES {
        return None;
    }
    let outline = outline(path, source)?;
    let outline_tokens = tokens::count(&outline);
    saves_much(source_tokens, outline_tokens).then_some((outline, outline_tokens))
}

fn saves_much(source_tokens: usize, outline_tokens: usize) -> bool {
    (outline_tokens as f64) < source_tokens as f64 * MAX_OUTLINE_SHARE
}

fn hash(source: &str) -> u64 {
    FxBuildHasher.hash_one(source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_keeps_a_new_files_stamp_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = disk::canonical(folder.path()).unwrap().join("notes.txt");
        std::fs::write(&path, "new").unwrap();
        // The file was read as "old", and edited within the tick in which it had been written.
        let mut tracker = Tracker::default();
        tracker.record_file(&path, "old", Access::Read).unwrap();
        let written_at = path.metadata().unwrap().modified().unwrap();
        tracker.files.get_mut(&path).unwrap().stamped_at = written_at;

        tracker.refresh();
        assert_eq!(tracker.files[&path].edits, 1);
    }
}
