//! The event log: what was served, and what came of it. Append-only NDJSON, private to the user.

use std::collections::VecDeque;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::disk;

/// How many events are remembered where they cannot be written.
const REMEMBERED: usize = 2000;

/// How far back in the log a context is looked for: some 50,000 events.
const RECENT_BYTES: u64 = 16 << 20;

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub schema: u32,
    /// Two events with one id count once.
    pub id: String,
    pub time: String,
    /// The client that it happened in.
    pub agent: String,
    /// The repository's primary technologies.
    pub stack: Vec<String>,
    /// What ties an outcome to the skills that were served.
    pub context: String,
    pub skills: Vec<String>,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum What {
    Served,
    Activated,
    /// More of a skill was read.
    Continued,
    Outcome {
        signal: Signal,
        #[serde(skip_serializing_if = "Option::is_none")]
        notes: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        intent: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Praised,
    UsedAsIs,
    Revised,
    Rejected,
    RedoneByUser,
}

impl Signal {
    pub fn score(self) -> f64 {
        match self {
            Self::Praised => 0.95,
            Self::UsedAsIs => 0.70,
            Self::Revised => 0.40,
            Self::Rejected => 0.15,
            Self::RedoneByUser => 0.10,
        }
    }
}

/// Sixteen hex digits that no other process will choose.
pub fn fresh_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now()))
}

pub struct Ledger {
    /// None when nothing may be written.
    file: Option<PathBuf>,
    /// The events that are not in the file.
    unwritten: Mutex<VecDeque<Event>>,
}

impl Ledger {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { file: folder.map(|folder| folder.join("events.ndjson")), unwritten: Mutex::default() }
    }

    /// An event that cannot be written is still known until the process ends.
    pub fn append(&self, event: Event) -> io::Result<()> {
        let written = self.file.as_ref().map(|path| {
            let line = serde_json::to_string(&event)?;
            append_line(&mut disk::lock(path)?, &line)
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
        });
        if !matches!(written, Some(Ok(()))) {
            let mut unwritten = self.unwritten.lock().unwrap_or_else(PoisonError::into_inner);
            let excess = (unwritten.len() + 1).saturating_sub(REMEMBERED);
            unwritten.drain(..excess);
            unwritten.push_back(event);
        }
        written.unwrap_or(Ok(()))
    }

    /// The events of one context, oldest first.
    pub fn of_context(&self, context: &str) -> Vec<Event> {
        self.mentioning(context).filter(|event| event.context == context).collect()
    }

    pub fn has_used(&self, skill: &str) -> bool {
        self.mentioning(skill).any(|event| event.skills.iter().any(|id| id == skill))
    }

    /// Recent events, less those whose lines lack `word`.
    fn mentioning(&self, word: &str) -> impl Iterator<Item = Event> {
        let lines = self.file.as_ref().and_then(|path| File::open(path).ok()).into_iter().flat_map(|mut file| {
            // A shorter file cannot be sought that far, and is read from its start.
            let _ = file.seek(SeekFrom::End(-RECENT_BYTES.cast_signed()));
            BufReader::new(file).split(b'\n').map_while(Result::ok).filter_map(|line| String::from_utf8(line).ok())
        });
        let logged = lines.filter(move |line| line.contains(word)).filter_map(|line| serde_json::from_str(&line).ok());
        logged.chain(self.unwritten.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

/// A writer that was killed may have left a torn line, which must not swallow this one.
fn append_line(file: &mut File, line: &str) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    file.write_all(format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes())
}
