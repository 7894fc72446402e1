//! Appends to the user's log and the repository's, and reads them back.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result};

use super::event::Event;
use super::experience::Experience;
use super::fold;
use super::observed::Observed;
use crate::support::cache::Cache;
use crate::support::disk::{Access, CheckedPath};
use crate::support::finding::Finding;
use crate::support::ids::HelperId;
use crate::support::{disk, text};

/// How many events are kept in memory where they cannot be written.
const MAX_UNWRITTEN: usize = 20_000;
/// How far back in the log a context is looked for: some 50,000 events.
const RECENT_BYTES: i64 = 16 << 20;
/// How far back the offer of a skill is looked for when it is opened: some 200 events.
const LATEST_BYTES: i64 = 64 << 10;
const SHARED_FOLDER: &str = ".kitroute/events";

/// The events that a process could not write, or was not allowed to.
#[derive(Default)]
pub struct Unwritten(Mutex<VecDeque<Event>>);

impl Unwritten {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Event>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct EventLog<'a> {
    /// The folder of the user's records. None when nothing may be written.
    pub folder: Option<PathBuf>,
    /// None for a caller who does not work in the repository.
    pub repo: Option<&'a Path>,
    pub unwritten: &'a Unwritten,
}

impl EventLog<'_> {
    fn private_file(&self) -> Option<CheckedPath> {
        Some(disk::trusted(self.folder.as_ref()?.join("events.ndjson")))
    }

    /// Records all of `events` or none. When nothing may be written, they are only remembered.
    pub fn append(&self, events: &[Event]) -> Result<()> {
        let Some(file) = self.private_file() else {
            self.remember(events);
            return Ok(());
        };
        let shared: Vec<Event> = events
            .iter()
            .filter(|event| event.shared)
            .map(Event::shared_copy)
            .collect();
        // The shared copy is the one that counts, so a kill between the two leaves no half rating.
        let private = append_to(&file, events, disk::make_private)?;
        if let Some(repo) = self.repo
            && !shared.is_empty()
            && let Err(error) = append_shared(repo, &file, &shared)
        {
            private.take_back()?;
            return Err(error);
        }
        Ok(())
    }

    /// Appends those of `events` whose ids the log does not have yet, and counts them.
    pub fn append_new(&self, mut events: Vec<Event>) -> Result<usize> {
        let mut known = BTreeSet::new();
        self.read_lines(SeekFrom::Start(0), |line| {
            if let Some(event) = Event::parse(line) {
                known.insert(event.id);
            }
        })
        .context("the event log was not read, so nothing was recorded")?;
        events.retain(|event| known.insert(event.id.clone()));
        self.append(&events)?;
        Ok(events.len())
    }

    /// Keeps events until the process ends.
    pub fn remember(&self, events: &[Event]) {
        let mut unwritten = self.unwritten.lock();
        unwritten.extend(events.iter().cloned());
        let excess = unwritten.len().saturating_sub(MAX_UNWRITTEN);
        unwritten.drain(..excess);
    }

    /// The events with this context id, and those of skills that were offered under it, oldest
    /// first.
    pub fn of_context(&self, context_id: &str) -> Vec<Event> {
        let mut events = self.mentioning(context_id, RECENT_BYTES);
        events.retain(|event| event.context == context_id || event.offered_in == context_id);
        events
    }

    /// The last of the very latest events that are about `skill` and that `is_wanted`.
    pub fn last_about(
        &self,
        skill: &HelperId,
        is_wanted: impl Fn(&Event) -> bool,
    ) -> Option<Event> {
        let events = self.mentioning(skill.as_str(), LATEST_BYTES);
        events.into_iter().rfind(|event| {
            (event.skills.contains(skill) || event.candidates.contains(skill)) && is_wanted(event)
        })
    }

    /// The events in the last `bytes` of the log whose lines hold `text`, and the unwritten ones.
    fn mentioning(&self, text: &str, bytes: i64) -> Vec<Event> {
        // Searching a line is much faster than parsing it.
        let finder = memchr::memmem::Finder::new(text);
        let mut events = Vec::new();
        // Appending to a log that cannot be read says what is wrong with it.
        let _ = self.read_lines(SeekFrom::End(-bytes), |line| {
            if finder.find(line).is_some()
                && let Some(event) = Event::parse(line)
            {
                events.push(event);
            }
        });
        events.extend(self.unwritten.lock().iter().cloned());
        events
    }

    /// Hands each line of the private log to `visit`. A log that does not exist has no lines.
    fn read_lines(&self, from: SeekFrom, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
        let Some(path) = self.private_file() else {
            return Ok(());
        };
        let mut file = match path.open() {
            Ok(file) => file,
            Err(error) if disk::is_absent(&error) => return Ok(()),
            Err(error) => return Err(error),
        };
        // A shorter file cannot be sought that far, and is read from its start.
        let _ = file.seek(from);
        for line in BufReader::new(file).split(b'\n') {
            visit(&line?);
        }
        Ok(())
    }

    /// Adds up the private log, the repository's logs, the unwritten events and the uses that an
    /// audit has seen.
    pub fn experience(&self, cache: &Cache) -> Experience {
        let mut experience = match self.private_file() {
            Some(file) => fold::private(&file, cache),
            None => Experience::default(),
        };
        if let Some(repo) = self.repo {
            let mut files = Vec::new();
            for file in disk::files_in(&repo.join(SHARED_FOLDER), "ndjson") {
                match disk::in_repo(repo, file) {
                    Ok(file) => files.push(file),
                    Err(refusal) => experience.unread.push(refusal.finding()),
                }
            }
            experience.merge(fold::shared(&files, cache));
        }
        for event in self.unwritten.lock().iter() {
            experience.count(event);
        }
        if let Some(folder) = &self.folder {
            match Observed::load(folder) {
                Ok(observed) => experience.count_observed(observed),
                Err(error) => {
                    let finding = Finding::of_error(Observed::path(folder), &error);
                    experience.unread.push(finding);
                }
            }
        }
        experience
    }

    /// Stores what an audit found. It replaces what earlier audits found of the helpers for whose
    /// ids `was_audited` holds; those of other repositories keep their counts.
    pub fn observe(&self, fresh: Observed, was_audited: impl Fn(&str) -> bool) -> Result<()> {
        match &self.folder {
            Some(folder) => fresh.store(folder, was_audited),
            None => Ok(()),
        }
    }

    /// Empties the private log, and forgets what audits found.
    pub fn clear(&self) -> Result<()> {
        if let Some(path) = self.private_file() {
            // The file itself stays, since other processes may be waiting to append to it.
            path.lock()
                .and_then(|file| file.set_len(0))
                .context("the event log was not cleared")?;
        }
        match &self.folder {
            Some(folder) => Observed::clear(folder),
            None => Ok(()),
        }
    }
}

/// Lines at the end of a log that is still locked.
struct Appended {
    file: File,
    length_before: u64,
}

impl Appended {
    fn take_back(self) -> Result<()> {
        self.file
            .set_len(self.length_before)
            .context("it was recorded in your own log, but not in the repository's")
    }
}

/// Appends to the log at `path`. `prepare` runs first, while the log is locked.
fn append_to(
    path: &CheckedPath,
    events: &[Event],
    prepare: impl FnOnce(&File) -> io::Result<()>,
) -> Result<Appended> {
    let mut lines = String::new();
    for event in events {
        lines += &serde_json::to_string(event)?;
        lines.push('\n');
    }
    let written = path.lock().and_then(|mut file| {
        prepare(&file)?;
        let length_before = file.metadata()?.len();
        disk::append(&mut file, &lines)?;
        Ok(Appended {
            file,
            length_before,
        })
    });
    written.with_context(|| format!("{}: not written, so nothing was recorded", path.display()))
}

/// Appends to this user's log in the repository.
///
/// Each user writes a file for each branch, so that a forge can merge branches without a conflict.
/// Where two branches change one file all the same, git's union merge keeps the lines of both.
fn append_shared(repo: &Path, private_log: &Path, events: &[Event]) -> Result<()> {
    // Without a readable HEAD, as outside git, all branches share one file.
    let head = disk::followed(repo.join(".git/HEAD"))
        .read_text()
        .unwrap_or_default();
    let writer = format!("{}{}{head}", private_log.display(), repo.display());
    let folder = disk::in_repo(repo, SHARED_FOLDER)?;
    let name = format!("{}.ndjson", &text::sha256(writer.as_bytes())[..8]);
    let file = disk::in_repo(repo, folder.join(name))?;
    append_to(&file, events, |_| ask_for_union_merge(&folder))?;
    Ok(())
}

fn ask_for_union_merge(folder: &CheckedPath) -> io::Result<()> {
    let attributes = folder.entry(".gitattributes");
    if attributes.symlink_metadata().is_ok() {
        return Ok(());
    }
    attributes.write(b"*.ndjson merge=union\n", Access::Shared)
}
