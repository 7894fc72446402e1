//! The event log: what was served and used, and what came of it. Append-only NDJSON.
//!
//! The user's log is private. With sharing on, usage and ratings of the repository's skills also go to a log
//! in the repository, and count from there.

mod event;
mod fold;
mod stats;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::event::{Event, Signal, What, fresh_id};
pub use self::fold::Experience;
pub use self::stats::{Stats, TrackRecord};
use crate::support::cache::Cache;
use crate::support::error::Hinted;
use crate::support::{disk, stored, text};

/// How many events are remembered where they cannot be written.
const REMEMBERED: usize = 20_000;
/// How far back in the log a context is looked for: some 50,000 events.
const RECENT_BYTES: i64 = 16 << 20;
const SHARED_FOLDER: &str = ".kitroute/events";

/// The events that a process could not write, or was not to.
#[derive(Default)]
pub struct Unwritten(Mutex<VecDeque<Event>>);

/// The uses that the last audit found in transcripts, by id: how many, and the time of the last.
#[derive(Default, Serialize, Deserialize)]
pub struct Observed {
    pub uses: BTreeMap<String, (u64, Option<jiff::Timestamp>)>,
}

pub struct EventLog<'a> {
    /// None when nothing may be written.
    pub folder: Option<PathBuf>,
    /// None for a caller who is not in it.
    pub repo: Option<&'a Path>,
    pub unwritten: &'a Unwritten,
}

impl EventLog<'_> {
    fn file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("events.ndjson"))
    }

    fn unwritten(&self) -> MutexGuard<'_, VecDeque<Event>> {
        self.unwritten
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// All of them or none.
    pub fn append(&self, events: &[Event]) -> Result<()> {
        let Some(file) = self.file() else {
            self.remember(events);
            return Ok(());
        };
        let shared: Vec<Event> = events
            .iter()
            .filter(|event| event.shared)
            .map(Event::for_the_team)
            .collect();
        if let Some(repo) = self.repo.filter(|_| !shared.is_empty()) {
            share(repo, &file, &shared)?;
        }
        write(&file, events, disk::make_private)
    }

    /// Keeps events until the process ends.
    pub fn remember(&self, events: &[Event]) {
        let mut unwritten = self.unwritten();
        unwritten.extend(events.iter().cloned());
        let excess = unwritten.len().saturating_sub(REMEMBERED);
        unwritten.drain(..excess);
    }

    /// The events of one context, oldest first.
    pub fn of_context(&self, context: &str) -> Vec<Event> {
        let finder = memchr::memmem::Finder::new(context);
        let lines = self
            .lines(SeekFrom::End(-RECENT_BYTES))
            .filter(|line| finder.find(line).is_some());
        let logged = lines.filter_map(|line| Event::parse(&line));
        logged
            .chain(self.unwritten().clone())
            .filter(|event| event.context == context)
            .collect()
    }

    /// Appends those of `events` whose ids the log does not have yet, and counts them.
    pub fn append_new(&self, mut events: Vec<Event>) -> Result<usize> {
        let mut known: BTreeSet<String> = self
            .lines(SeekFrom::Start(0))
            .filter_map(|line| Some(Event::parse(&line)?.id))
            .collect();
        events.retain(|event| known.insert(event.id.clone()));
        self.append(&events).map(|()| events.len())
    }

    fn lines(&self, from: SeekFrom) -> impl Iterator<Item = Vec<u8>> + use<> {
        self.file()
            .and_then(|path| File::open(path).ok())
            .into_iter()
            .flat_map(move |mut file| {
                // A shorter file cannot be sought that far, and is read from its start.
                let _ = file.seek(from);
                BufReader::new(file).split(b'\n').map_while(Result::ok)
            })
    }

    pub fn experience(&self, cache: &Cache) -> Experience {
        let mut experience = self
            .file()
            .map(|file| fold::private(&file, cache))
            .unwrap_or_default();
        if let Some(repo) = self.repo {
            let mut files = disk::files_in(&repo.join(SHARED_FOLDER), "ndjson");
            files.retain(|file| !disk::escapes(repo, file));
            experience.merge(fold::shared(&files, cache));
        }
        self.unwritten()
            .iter()
            .for_each(|event| experience.count(event));
        let observed = self
            .folder
            .as_ref()
            .and_then(|folder| stored::read::<Observed>(&folder.join("observed.json")).ok()?);
        for (id, (uses, last)) in observed.unwrap_or_default().uses {
            experience
                .skills
                .entry(id)
                .or_default()
                .merge(Stats::of_uses(
                    "transcripts",
                    uses,
                    last.unwrap_or_default(),
                ));
        }
        experience
    }

    /// Replaces what earlier audits found of the helpers that this one could see.
    pub fn observe(&self, fresh: Observed, is_seen: impl Fn(&str) -> bool) -> Result<()> {
        let Some(file) = self
            .folder
            .as_ref()
            .map(|folder| folder.join("observed.json"))
        else {
            return Ok(());
        };
        stored::check_file(&file)?;
        let mut all: Observed = stored::read(&file).ok().flatten().unwrap_or_default();
        all.uses.retain(|id, _| !is_seen(id));
        all.uses.extend(fresh.uses);
        stored::write(&file, &all)
    }

    /// Empties the private log. The file itself stays, since other processes may be waiting to append to it.
    pub fn clear(&self) -> Result<()> {
        self.file()
            .iter()
            .try_for_each(|file| disk::lock(file)?.set_len(0))
            .context("the event log was not cleared")?;
        self.observe(Observed::default(), |_| true)
    }
}

fn write(
    path: &Path,
    events: &[Event],
    prepare: impl FnOnce(&File) -> io::Result<()>,
) -> Result<()> {
    let lines = events
        .iter()
        .map(|event| Ok(serde_json::to_string(event)? + "\n"))
        .collect::<Result<String>>()?;
    let written = disk::lock(path)
        .and_then(|mut file| prepare(&file).and_then(|()| disk::append(&mut file, &lines)));
    written.with_context(|| format!("{}: not written, so nothing was recorded", path.display()))
}

/// Each user writes a file for each branch, so that a forge can merge them too. For the rest there is git's union merge.
fn share(repo: &Path, own_log: &Path, events: &[Event]) -> Result<()> {
    let (folder, head) = (
        repo.join(SHARED_FOLDER),
        disk::read_text(&repo.join(".git/HEAD")).unwrap_or_default(),
    );
    let writer = text::sha256(format!("{}{}{head}", own_log.display(), repo.display()).as_bytes());
    let (file, attributes) = (
        folder.join(format!("{}.ndjson", &writer[..8])),
        folder.join(".gitattributes"),
    );
    ensure!(
        !disk::leads_out(repo, &file),
        Hinted::new(
            format!("{}: it links out of the repository", file.display()),
            "remove the link"
        )
    );
    write(&file, events, |_| {
        if attributes.symlink_metadata().is_ok() {
            Ok(())
        } else {
            fs::write(&attributes, "*.ndjson merge=union\n")
        }
    })
}
