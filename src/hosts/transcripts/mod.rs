//! Streams the transcripts that Claude Code and Codex write. Both call their formats unstable, so what is not understood is counted and passed over.

#[path = "../clients/claude/transcripts.rs"]
mod claude;
#[path = "../clients/codex/transcripts.rs"]
mod codex;

use std::fs::File;
use std::hash::{BuildHasher, Hash};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::WalkBuilder;
use jiff::Timestamp;
use memchr::memmem::Finder;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use super::{Host, locate};
use crate::helper::Kind;
use crate::support::env::Env;

const MAX_LINE_BYTES: usize = 16 << 20;
const PLACES: [(Host, &str); 3] = [
    (Host::Claude, "{claude}/projects"),
    (Host::Codex, "{codex}/sessions"),
    (Host::Codex, "{codex}/archived_sessions"),
];

/// Text is only lent, so that none of it outlives its line.
pub enum Sighting<'a> {
    Prompt(&'a str),
    /// A word that the user typed as a command, which may name a skill.
    Typed(&'a str),
    /// Any tool call.
    Call,
    /// The helper that a call was to, by the host's name for it.
    Chosen(Kind, &'a str),
}

#[derive(Clone, Default, Serialize)]
pub struct Coverage {
    pub files: u64,
    pub bytes: u64,
    /// The times of the first and the last prompt or call.
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub skipped: Skipped,
}

#[derive(Clone, Default, Serialize)]
pub struct Skipped {
    /// Records of any type but a message.
    pub other_records: u64,
    pub damaged_lines: u64,
    pub oversized_lines: u64,
    pub unreadable_files: u64,
}

impl Coverage {
    pub fn merge(&mut self, other: &Self) {
        (self.files, self.bytes) = (self.files + other.files, self.bytes + other.bytes);
        [other.from, other.to]
            .into_iter()
            .flatten()
            .for_each(|time| self.reach(time));
        self.skipped.other_records += other.skipped.other_records;
        self.skipped.damaged_lines += other.skipped.damaged_lines;
        self.skipped.oversized_lines += other.skipped.oversized_lines;
        self.skipped.unreadable_files += other.skipped.unreadable_files;
    }

    fn reach(&mut self, time: Timestamp) {
        (self.from, self.to) = (
            Some(self.from.map_or(time, |from| from.min(time))),
            self.to.max(Some(time)),
        );
    }
}

/// The records that have been counted. A forked session starts with copies of another's.
#[derive(Default)]
pub struct Counted(Mutex<FxHashSet<u64>>);

impl Counted {
    fn is_new(&self, id: impl Hash) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(FxBuildHasher.hash_one(id))
    }
}

/// What a line turned out to be.
enum Line {
    Message,
    Other,
    Damaged,
}

type Tell<'a> = dyn FnMut(Sighting<'_>, Option<Timestamp>) + 'a;

/// A word to look for in a line, so that most lines need no parsing.
struct Mark(Finder<'static>);

impl Mark {
    fn new(word: &'static str) -> Self {
        Self(Finder::new(word))
    }

    fn is_in(&self, line: &[u8]) -> bool {
        self.0.find(line).is_some()
    }
}

pub fn files(env: &Env) -> Vec<(Host, PathBuf)> {
    let below = |(host, place): (Host, &str)| {
        let walk = locate(env, Path::new(""), place)
            .into_iter()
            .flat_map(|folder| WalkBuilder::new(folder).standard_filters(false).build());
        walk.flatten()
            .filter(|entry| {
                entry.file_name().to_string_lossy().contains(".jsonl") && entry.path().is_file()
            })
            .map(move |entry| (host, entry.into_path()))
    };
    let mut files: Vec<(Host, PathBuf)> = PLACES.into_iter().flat_map(below).collect();
    // While a file is being compressed, it is there twice.
    files.retain(|(_, path)| {
        path.extension().is_some_and(|ending| ending == "jsonl")
            || !path.with_extension("").exists()
    });
    files.sort();
    files
}

pub fn read(host: Host, path: &Path, counted: &Counted, tell: &mut Tell<'_>) -> Coverage {
    let (mut coverage, mut period) = (
        Coverage {
            files: 1,
            ..Coverage::default()
        },
        Coverage::default(),
    );
    let mut tell = |sighting: Sighting<'_>, time: Option<Timestamp>| {
        time.into_iter().for_each(|time| period.reach(time));
        tell(sighting, time);
    };
    let (claude, mut codex) = (claude::Reader::new(counted), codex::Reader::new());
    let each = |line: Option<&[u8]>, length: usize| {
        coverage.bytes += length as u64;
        let Some(line) = line.map(|line| line.trim_ascii()) else {
            return coverage.skipped.oversized_lines += 1;
        };
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        match (line.first(), line.last()) {
            (None, _) => {}
            (Some(b'{'), Some(b'}')) => {
                match if host == Host::Codex {
                    codex.read(line, &mut tell)
                } else {
                    claude.read(line, &mut tell)
                } {
                    Line::Message => {}
                    Line::Other => coverage.skipped.other_records += 1,
                    Line::Damaged => coverage.skipped.damaged_lines += 1,
                }
            }
            _ => coverage.skipped.damaged_lines += 1,
        }
    };
    let is_read = open(path).and_then(|stream| lines(stream, each)).is_ok();
    coverage.skipped.unreadable_files += u64::from(!is_read);
    coverage.merge(&period);
    coverage
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    Ok(match path.extension().and_then(|ending| ending.to_str()) {
        Some("jsonl") => Box::new(file),
        Some("zst") => Box::new(
            ruzstd::decoding::StreamingDecoder::new(BufReader::new(file))
                .map_err(io::Error::other)?,
        ),
        Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    })
}

/// Gives each line and its length, and None for one that is too long to hold. Few lines are copied.
fn lines(stream: impl Read, mut each: impl FnMut(Option<&[u8]>, usize)) -> io::Result<()> {
    let (mut reader, mut started, mut length) =
        (BufReader::with_capacity(1 << 18, stream), Vec::new(), 0);
    loop {
        let buffer = reader.fill_buf()?;
        let end = memchr::memchr(b'\n', buffer).map(|at| at + 1);
        let part = &buffer[..end.unwrap_or(buffer.len())];
        let (is_whole, taken) = (end.is_some() || part.is_empty(), part.len());
        if is_whole && length == 0 {
            each(Some(part), taken);
        } else {
            length += taken;
            started.extend_from_slice(if length <= MAX_LINE_BYTES { part } else { &[] });
            if is_whole {
                each(
                    (length <= MAX_LINE_BYTES).then_some(&started),
                    std::mem::take(&mut length),
                );
                started.clear();
            }
        }
        if taken == 0 {
            return Ok(());
        }
        reader.consume(taken);
    }
}
