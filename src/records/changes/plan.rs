//! Reconciles the wanted entries with the record and the files, and writes the result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::entry::{Change, RecordedEdit};
use super::files::{FileEntries, Files};
use super::history::FileHistory;
use super::ignore_line::is_needed_elsewhere;
use super::record::{Record, RecordFile};
use crate::support::disk::{self, CheckedPath};
use crate::support::edit::Action;
use crate::support::edit::contents::Contents;
use crate::support::edit::document::{Document, Presence};
use crate::support::transaction::Transaction;

pub struct Plan {
    pub steps: Vec<(Change, RecordedEdit)>,
    /// The wanted entries that are in place already.
    pub in_place: Vec<RecordedEdit>,
    writes: Vec<Write>,
    /// The folders that exist only to hold kitroute's files.
    made_folders: BTreeSet<PathBuf>,
    /// The record once all files are written.
    after: Record,
}

struct Write {
    path: PathBuf,
    current: Contents,
    next: Contents,
    /// It is a whole file or a link, which is made where its path stands.
    is_entry: bool,
    /// It only takes out what kitroute put there.
    only_removes: bool,
}

/// Says whether a host's file or folder may be written.
pub type CheckPath<'a> = &'a dyn Fn(&Path) -> Result<CheckedPath>;

impl Write {
    fn checked_path(&self, check: CheckPath<'_>) -> Result<CheckedPath> {
        // An entry can always be taken back, whatever has become of the links on its way.
        let allow = |path: &Path| Ok(disk::trusted(path));
        let check = if self.only_removes { &allow } else { check };
        match (self.path.parent(), self.path.file_name()) {
            (Some(folder), Some(name)) if self.is_entry => Ok(check(folder)?.entry(name)),
            _ => check(&self.path),
        }
    }
}

impl Plan {
    /// Puts `wanted` in the place of the recorded entries for which `is_replaced` holds.
    pub fn new(
        record: &Record,
        is_replaced: impl Fn(&RecordedEdit) -> bool,
        wanted: &[RecordedEdit],
    ) -> Result<Self> {
        let mut files = Files::default();
        for entry in &record.entries {
            let file = files.of(&entry.edit);
            if is_replaced(entry) {
                file.recorded.push(entry);
            } else {
                file.others.push(entry);
            }
        }
        for entry in wanted {
            files.of(&entry.edit).wanted.push(entry);
        }
        let mut plan = Self {
            steps: Vec::new(),
            in_place: Vec::new(),
            writes: Vec::new(),
            made_folders: BTreeSet::new(),
            after: record.clone(),
        };
        plan.after.entries.retain(|entry| !is_replaced(entry));
        for (real_path, entries) in &files.by_real_path {
            plan.reconcile_file(entries.path(real_path, record), entries, record)?;
        }
        Ok(plan)
    }

    /// Whether it changes no file.
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// The entries of the steps with this change.
    pub fn entries_to(&self, wanted_change: Change) -> impl Iterator<Item = &RecordedEdit> {
        self.steps
            .iter()
            .filter(move |(change, _)| *change == wanted_change)
            .map(|(_, entry)| entry)
    }

    /// The files that kitroute will have made, as opposed to edited.
    pub fn made_files(&self) -> impl Iterator<Item = &Path> {
        self.after
            .files
            .iter()
            .filter(|(_, history)| history.original == Contents::Missing)
            .map(|(path, _)| path.as_path())
    }

    /// Fails if `stage` would refuse one of the paths.
    pub fn check_paths(&self, check: CheckPath<'_>) -> Result<()> {
        for write in &self.writes {
            write.checked_path(check)?;
        }
        Ok(())
    }

    /// Adds the files and the record to `transaction`, which began before the plan was made.
    pub fn stage(
        &self,
        file: &RecordFile,
        check: CheckPath<'_>,
        transaction: &mut Transaction,
    ) -> Result<()> {
        for write in &self.writes {
            let path = write.checked_path(check)?;
            write.next.stage(&path, &write.current, transaction)?;
        }
        for folder in &self.made_folders {
            transaction.remove_if_emptied(folder);
        }
        file.stage(&self.after, transaction)
    }

    fn reconcile_file(
        &mut self,
        path: &Path,
        entries: &FileEntries<'_>,
        record: &Record,
    ) -> Result<()> {
        // Any one entry shows how the file is to be read.
        let Some(sample) = entries.recorded.first().or(entries.wanted.first()) else {
            return Ok(());
        };
        let current = Contents::read(path, &sample.edit.action)?;
        let mut history = match record.files.get(path) {
            Some(history) => history.clone(),
            None => FileHistory::begin(path, &current),
        };
        history.detect_edit(&current);
        let mut document = Document::parse(path, &current, &sample.edit.action)?;

        let first_step = self.steps.len();
        self.remove_unwanted(entries, &mut document, &history);
        let entries_before = self.after.entries.len();
        self.add_wanted(entries, &mut document, &mut history);
        let keeps_entry = !entries.others.is_empty() || self.after.entries.len() > entries_before;
        let is_changed = self.steps[first_step..]
            .iter()
            .any(|(change, _)| *change != Change::Yield);

        let keeps_shared_line = entries
            .recorded
            .iter()
            .any(|entry| is_needed_elsewhere(entry, record.repository()));

        let next = if !is_changed {
            current.clone()
        } else if !keeps_entry && !keeps_shared_line && !history.is_edited {
            history.original.clone()
        } else {
            document.finish(&current)
        };
        history.expect_write(&current, &next);
        self.record_history(path, history, keeps_entry);
        if next != current {
            let path = path.to_owned();
            self.writes.push(Write {
                path,
                current,
                next,
                is_entry: matches!(sample.edit.action, Action::File(_) | Action::Link(_)),
                only_removes: self.steps[first_step..]
                    .iter()
                    .all(|(change, _)| *change != Change::Add),
            });
        }
        Ok(())
    }

    /// An edit stays if it is still wanted, or if another command or host has it on record too.
    fn remove_unwanted(
        &mut self,
        entries: &FileEntries<'_>,
        document: &mut Document,
        history: &FileHistory,
    ) {
        let others = entries.wanted.iter().chain(&entries.others);
        let staying: FxHashSet<&Action> = others.map(|other| &other.edit.action).collect();
        for &entry in &entries.recorded {
            let stays = staying.contains(&entry.edit.action)
                || is_needed_elsewhere(entry, self.after.repository());
            if !stays && document.presence(&entry.edit.action) == Presence::Present {
                document.remove(&entry.edit.action, &history.made_keys);
                self.steps.push((Change::Remove, entry.clone()));
            }
        }
    }

    fn add_wanted(
        &mut self,
        entries: &FileEntries<'_>,
        document: &mut Document,
        history: &mut FileHistory,
    ) {
        let recorded = entries.recorded.iter().chain(&entries.others);
        let mut own: FxHashSet<&Action> = recorded.map(|entry| &entry.edit.action).collect();
        for &entry in &entries.wanted {
            match document.presence(&entry.edit.action) {
                Presence::Absent => {
                    let made_keys = document.insert(&entry.edit.action);
                    history.made_keys.extend(made_keys);
                    own.insert(&entry.edit.action);
                    self.steps.push((Change::Add, entry.clone()));
                    self.after.entries.push(entry.clone());
                }
                Presence::Present => {
                    // If it is not on record, the user wrote the same, and it is theirs to remove.
                    if own.contains(&entry.edit.action) {
                        self.after.entries.push(entry.clone());
                    }
                    self.in_place.push(entry.clone());
                }
                Presence::Taken => self.steps.push((Change::Yield, entry.clone())),
            }
        }
    }

    /// A file's history is forgotten together with its last entry.
    fn record_history(&mut self, path: &Path, history: FileHistory, keeps_entry: bool) {
        self.made_folders
            .extend(history.made_folders.iter().cloned());
        if keeps_entry {
            self.after.files.insert(path.to_owned(), history);
        } else {
            self.after.files.remove(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::hosts::effect::Effect;
    use crate::records::changes::Purpose;
    use crate::support::edit::Edit;

    const JSON: &str = concat!(
        r#"\x{feff}?\{(\r?\n| |/\* c \*/){0,3}("a": \{"x": 1\},)?("b": \[ "x" \],)?"#,
        r#"\t?"own": "\$\{V\}"\}\n?"#,
    );
    const TOML: &str = r"(# c\r?\n)?(own = 'v'  # why\n)?(\[a\]\nx = false\n?)?";

    /// For each name, entries in two files that exist and in one that does not.
    fn entries(folder: &Path, names: &BTreeSet<String>) -> Vec<RecordedEdit> {
        let mut edits = Vec::new();
        for name in names {
            edits.push(Edit::set(&folder.join("a.json"), &["a", name], true));
            edits.push(Edit::add(&folder.join("a.json"), &["b"], name.as_str()));
            edits.push(Edit::set(&folder.join("a.toml"), &["a", name], true));
            edits.push(Edit::set(&folder.join("new/b.json"), &[name], 1));
        }
        edits.into_iter().map(entry).collect()
    }

    fn entry(edit: Edit) -> RecordedEdit {
        RecordedEdit {
            purpose: Purpose::Apply,
            host: None,
            helpers: Vec::new(),
            effect: Effect::Off,
            reason: String::new(),
            edit,
        }
    }

    fn plan(file: &RecordFile, wanted: &[RecordedEdit]) -> Plan {
        Plan::new(&file.load().unwrap(), |_| true, wanted).unwrap()
    }

    fn carry_out(plan: &Plan, file: &RecordFile, folder: &Path) {
        let mut transaction = Transaction::begin(&folder.join("data")).unwrap();
        let allow = |path: &Path| Ok(disk::trusted(path));
        plan.stage(file, &allow, &mut transaction).unwrap();
        transaction.commit().unwrap();
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_run_of_applies_and_then_undo_is_the_identity(
            json in JSON,
            toml in TOML,
            rounds in vec(btree_set("[xyz]", 0..3), 1..4),
        ) {
            let scratch = tempfile::tempdir().unwrap();
            let folder = scratch.path();
            fs::write(folder.join("a.json"), &json).unwrap();
            fs::write(folder.join("a.toml"), &toml).unwrap();
            let file = RecordFile::new(&folder.join("data"), folder);
            for names in rounds.iter().chain([&BTreeSet::new()]) {
                let wanted = entries(folder, names);
                carry_out(&plan(&file, &wanted), &file, folder);
                prop_assert!(plan(&file, &wanted).is_empty());
            }
            prop_assert_eq!(fs::read_to_string(folder.join("a.json")).unwrap(), json);
            prop_assert_eq!(fs::read_to_string(folder.join("a.toml")).unwrap(), toml);
            prop_assert!(!folder.join("new").exists());
        }
    }
}
