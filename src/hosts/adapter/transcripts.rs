//! Reading what a host records of its sessions, one line of JSON at a time.

use std::hash::{BuildHasher, Hash};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use memchr::memmem::Finder;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::project::Project;
use crate::helper::Kind;

pub trait Transcripts {
    /// A reader for one file.
    fn reader<'a>(&self, counted: &'a Counted) -> Box<dyn LineReader + 'a>;

    /// The instruction files that the host reads beyond the `instructions` of its table. They may
    /// explain a use that a transcript shows.
    fn more_instructions(&self, project: &Project<'_>) -> Vec<PathBuf>;
}

pub trait LineReader {
    /// Tells `observer` what the line shows. The line starts with `{` and ends with `}`.
    fn read(&mut self, line: &[u8], observer: &mut Observer<'_>) -> Line;
}

/// Takes each sighting, with its time if the record has one.
pub type Observer<'a> = dyn FnMut(Sighting<'_>, Option<Timestamp>) + 'a;

/// Something that a transcript shows. Text is only lent, so that none of it outlives its line.
pub enum Sighting<'a> {
    Prompt(&'a str),
    /// A word that the user typed as a command, which may name a skill.
    Typed(&'a str),
    /// Any tool call.
    Call,
    /// The helper that a call was to, by the host's name for it.
    Chosen(Kind, &'a str),
    /// The tool that a call to a server was to, by the host's names for both.
    Tool {
        server: &'a str,
        tool: &'a str,
    },
}

/// What a line turned out to be.
pub enum Line {
    Message,
    Other,
    Damaged,
}

/// The records that have been counted. A forked session starts with copies of another's.
#[derive(Default)]
pub struct Counted(Mutex<FxHashSet<u64>>);

impl Counted {
    /// Notes the record's id, and says whether it is new.
    pub(in crate::hosts) fn insert(&self, id: impl Hash) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(FxBuildHasher.hash_one(id))
    }
}

/// A word to look for in a line, so that most lines need no parsing.
pub struct Keyword(Finder<'static>);

impl Keyword {
    pub fn new(word: &'static str) -> Self {
        Self(Finder::new(word))
    }

    pub fn is_in(&self, line: &[u8]) -> bool {
        self.0.find(line).is_some()
    }
}

/// The server in a tool's name of the form `mcp__server__tool`.
pub fn server_part(full_name: &str) -> Option<&str> {
    full_name.strip_prefix("mcp__")?.split("__").next()
}

/// The tool in such a name.
pub fn tool_part(full_name: &str) -> Option<&str> {
    Some(full_name.strip_prefix("mcp__")?.split_once("__")?.1)
}
