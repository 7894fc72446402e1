//! Changes to other people's files, as values: previewed, carried out and taken back.
//!
//! A caller says which entries it wants. Reconciling compares those with the record of what kitroute
//! wrote and with the files as they are, so a second run changes nothing, an entry that is no longer
//! wanted is taken back, and an entry that is the user's own is never touched.

pub mod record;
pub mod step;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::record::History;
pub use self::record::{Record, RecordFile};
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::support::edit::Edit;
use crate::support::edit::contents::Contents;
use crate::support::edit::document::{Document, Presence};
use crate::support::ids::HelperId;

/// The command that an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Apply,
    Init,
    Add,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedEdit {
    pub purpose: Purpose,
    pub host: Option<Host>,
    /// The ids of the helpers that it is about.
    pub helpers: Vec<HelperId>,
    /// What it does, in a word or two.
    pub effect: Effect,
    pub reason: String,
    #[serde(flatten)]
    pub edit: Edit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Add,
    Remove,
    /// The user has a setting of their own there, which stays.
    Yield,
}

pub struct Plan {
    pub steps: Vec<(Change, RecordedEdit)>,
    /// The wanted entries that are in place already.
    pub standing: Vec<RecordedEdit>,
    /// Each file to change, as it is and as it will be.
    writes: Vec<(PathBuf, Contents, Contents)>,
    /// Covers both the old entries and the new, for a run that is killed between two files.
    during: Record,
    after: Record,
}

impl Plan {
    /// Makes `wanted` the only entries for which `is_ours` holds.
    pub fn new(
        record: &Record,
        is_ours: impl Fn(&RecordedEdit) -> bool,
        wanted: &[RecordedEdit],
    ) -> Result<Self> {
        let mut after = record.clone();
        after.entries.retain(|entry| !is_ours(entry));
        let mut plan = Self {
            steps: Vec::new(),
            standing: Vec::new(),
            writes: Vec::new(),
            during: record.clone(),
            after,
        };
        let old: Vec<&RecordedEdit> = record
            .entries
            .iter()
            .filter(|entry| is_ours(entry))
            .collect();
        for path in old
            .iter()
            .copied()
            .chain(wanted)
            .map(|entry| &entry.edit.path)
            .collect::<BTreeSet<_>>()
        {
            let is_here = |entry: &&RecordedEdit| entry.edit.path == *path;
            plan.reconcile(
                path,
                record,
                old.iter().copied().filter(is_here).collect(),
                wanted.iter().filter(is_here).collect(),
            )?;
        }
        Ok(plan)
    }

    fn reconcile(
        &mut self,
        path: &Path,
        record: &Record,
        old: Vec<&RecordedEdit>,
        wanted: Vec<&RecordedEdit>,
    ) -> Result<()> {
        let Some(sample) = old.first().or(wanted.first()) else {
            return Ok(());
        };
        let current = Contents::read(path, &sample.edit.action)?;
        let mut history = record
            .files
            .get(path)
            .cloned()
            .unwrap_or_else(|| History::begin(path, &current));
        history.note(&current);
        let mut document = Document::parse(path, &current, &sample.edit.action)?;
        let steps_before = self.steps.len();

        for entry in old {
            let is_still_wanted = wanted
                .iter()
                .copied()
                .chain(&self.after.entries)
                .any(|other| other.edit == entry.edit);
            if !is_still_wanted && document.presence(&entry.edit.action) == Presence::Present {
                document.remove(&entry.edit.action, &history.made_keys);
                self.steps.push((Change::Remove, entry.clone()));
            }
        }
        for entry in wanted {
            match document.presence(&entry.edit.action) {
                Presence::Absent => {
                    history
                        .made_keys
                        .extend(document.insert(&entry.edit.action));
                    self.steps.push((Change::Add, entry.clone()));
                    self.during.entries.push(entry.clone());
                    self.after.entries.push(entry.clone());
                }
                Presence::Present => {
                    // If it is not on record, the user wrote the very same, and it is theirs to remove.
                    let is_recorded = self
                        .during
                        .entries
                        .iter()
                        .any(|other| other.edit == entry.edit);
                    self.after
                        .entries
                        .extend(is_recorded.then(|| entry.clone()));
                    self.standing.push(entry.clone());
                }
                Presence::Taken => self.steps.push((Change::Yield, entry.clone())),
            }
        }

        let is_changed = self.steps[steps_before..]
            .iter()
            .any(|(change, _)| *change != Change::Yield);
        let is_done_with = self
            .after
            .entries
            .iter()
            .all(|entry| entry.edit.path != path);
        let next = match is_done_with {
            _ if !is_changed => current.clone(),
            true if !history.is_edited => history.original.clone(),
            _ => document.finish(&current),
        };
        history.expect(&current, &next);
        self.during.files.insert(path.to_owned(), history.clone());
        if is_done_with {
            self.after.files.remove(path);
        } else {
            self.after.files.insert(path.to_owned(), history);
        }
        if next != current {
            self.writes.push((path.to_owned(), current, next));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// The files that kitroute will have made, as opposed to edited.
    pub fn made_files(&self) -> impl Iterator<Item = &Path> {
        self.after
            .files
            .iter()
            .filter(|(_, history)| history.original == Contents::Missing)
            .map(|(path, _)| path.as_path())
    }

    /// The caller holds the lock of `file`, and made the plan while holding it.
    pub fn carry_out(&self, file: &RecordFile) -> Result<()> {
        file.save(&self.during)?;
        for (path, current, next) in &self.writes {
            next.write(path, current)?;
        }
        let made = self
            .during
            .files
            .values()
            .flat_map(|history| &history.made_folders);
        for folder in made.collect::<BTreeSet<_>>().into_iter().rev() {
            // Fails, as it should, for a folder that holds anything.
            let _ = std::fs::remove_dir(folder);
        }
        file.save(&self.after)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_run_of_applies_and_then_undo_is_the_identity(
            json in r#"\x{feff}?\{(\r?\n| |/\* c \*/){0,3}("a": \{"x": 1\},)?("b": \[ "x" \],)?\t?"own": "\$\{V\}"\}\n?"#,
            toml in r"(# c\r?\n)?(own = 'v'  # why\n)?(\[a\]\nx = false\n?)?",
            rounds in proptest::collection::vec(proptest::collection::btree_set("[xyz]", 0..3), 1..4),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let [one, two, fresh] = ["a.json", "a.toml", "new/b.json"].map(|name| folder.path().join(name));
            std::fs::write(&one, &json).unwrap();
            std::fs::write(&two, &toml).unwrap();
            let file = RecordFile::new(&folder.path().join("data"), folder.path());
            for names in rounds.iter().chain([&BTreeSet::new()]) {
                let edits = names.iter().flat_map(|name| {
                    [Edit::set(&one, &["a", name], true), Edit::add(&one, &["b"], name.as_str()), Edit::set(&two, &["a", name], true), Edit::set(&fresh, &[name], 1)]
                });
                let entry = |edit| RecordedEdit { purpose: Purpose::Apply, host: None, helpers: Vec::new(), effect: Effect::Off, reason: String::new(), edit };
                let wanted: Vec<RecordedEdit> = edits.map(entry).collect();
                Plan::new(&file.load().unwrap(), |_| true, &wanted).unwrap().carry_out(&file).unwrap();
                prop_assert!(Plan::new(&file.load().unwrap(), |_| true, &wanted).unwrap().is_empty());
            }
            prop_assert_eq!([&one, &two].map(|path| std::fs::read_to_string(path).unwrap()), [json, toml]);
            prop_assert!(!folder.path().join("new").exists());
        }
    }
}
