//! Reads the transcripts, and counts their prompts, tool calls and invocations of helpers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::names::{Name, Names};
use super::vocabulary::{Overlap, Vocabulary};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::transcripts::{self, Counted, Coverage, Sighting};
use crate::support::ids::HelperId;
use crate::support::text;

/// Names that nothing installed has are the model's own words, of which only this many are kept.
const MAX_UNKNOWN_NAMES: usize = 500;
const MAX_NAME_BYTES: usize = 128;
/// The same goes for the names of tools, of which no library has this many.
const MAX_TOOL_NAMES: usize = 20_000;

/// What the transcripts held.
#[derive(Default)]
pub struct Usage {
    pub coverage: Coverage,
    /// Calls to any tool.
    pub calls: u64,
    /// The hosts whose transcripts showed anything.
    pub hosts: BTreeSet<Host>,
    pub overlap: Overlap,
    pub counts: BTreeMap<Name, Count>,
    /// By the installed server and the slug of the tool, since hosts respell tools' names.
    tool_calls: BTreeMap<(HelperId, String), u64>,
}

/// How often a name was invoked.
#[derive(Clone, Copy, Default)]
pub struct Count {
    /// By the user.
    pub typed: u64,
    /// By the model.
    pub called: u64,
    pub last: Option<Timestamp>,
}

/// The report's account of the transcripts.
#[derive(Serialize)]
pub struct Transcripts {
    #[serde(flatten)]
    pub coverage: Coverage,
    pub prompts: u64,
    pub tool_calls: u64,
    /// A sentence on what the usage figures rest on.
    pub basis: String,
}

impl Usage {
    /// Reads the transcripts of `only_hosts`, or of every host if that is empty.
    pub fn read(
        context: &Context,
        only_hosts: &[Host],
        names: &Names<'_>,
        vocabulary: &Vocabulary,
    ) -> Self {
        let mut files = transcripts::files(&context.env);
        if !only_hosts.is_empty() {
            files.retain(|(host, _)| only_hosts.contains(host));
        }
        let progress = context.cache.counter("reading transcripts", files.len());
        let counted = Counted::default();
        files
            .par_iter()
            .fold(Self::default, |mut usage, (host, path)| {
                usage.read_file(*host, path, &counted, names, vocabulary);
                progress();
                usage
            })
            .reduce(Self::default, Self::merge)
    }

    fn read_file(
        &mut self,
        host: Host,
        path: &Path,
        counted: &Counted,
        names: &Names<'_>,
        vocabulary: &Vocabulary,
    ) {
        let coverage = transcripts::read(host, path, counted, &mut |sighting, time| {
            self.hosts.insert(host);
            match sighting {
                Sighting::Prompt(prompt) => vocabulary.count(prompt, &mut self.overlap),
                Sighting::Call => self.calls += 1,
                Sighting::Typed(word) => {
                    self.count_typed(name_of(host, Kind::Skill, word), time, names);
                }
                Sighting::Chosen(kind, name) => {
                    self.count_called(name_of(host, kind, name), time, names);
                }
                Sighting::Tool { server, tool } => {
                    if let Some(server) = names.get(&name_of(host, Kind::Mcp, server)) {
                        self.count_tool(&server.id, tool);
                    }
                }
            }
        });
        self.coverage.merge(&coverage);
    }

    fn count_typed(&mut self, name: Name, time: Option<Timestamp>, names: &Names<'_>) {
        // A typed word that names no skill is part of a prompt, and is not kept.
        if names.get(&name).is_some() {
            let count = self.counts.entry(name).or_default();
            count.typed += 1;
            count.last = count.last.max(time);
        }
    }

    fn count_called(&mut self, name: Name, time: Option<Timestamp>, names: &Names<'_>) {
        let has_room = self.counts.len() < names.library_size + MAX_UNKNOWN_NAMES;
        if has_room || names.get(&name).is_some() || self.counts.contains_key(&name) {
            let count = self.counts.entry(name).or_default();
            count.called += 1;
            count.last = count.last.max(time);
        }
    }

    fn count_tool(&mut self, server: &HelperId, tool: &str) {
        let key = (server.clone(), slug_of(tool));
        if self.tool_calls.len() < MAX_TOOL_NAMES || self.tool_calls.contains_key(&key) {
            *self.tool_calls.entry(key).or_default() += 1;
        }
    }

    /// How often the model called one tool of an installed server.
    pub fn calls_to(&self, server: &HelperId, tool: &str) -> u64 {
        let calls = self.tool_calls.get(&(server.clone(), slug_of(tool)));
        calls.copied().unwrap_or(0)
    }

    fn merge(mut self, other: Self) -> Self {
        self.coverage.merge(&other.coverage);
        self.calls += other.calls;
        self.hosts.extend(other.hosts);
        self.overlap.merge(other.overlap);
        for (tool, calls) in other.tool_calls {
            *self.tool_calls.entry(tool).or_default() += calls;
        }
        for (name, more) in other.counts {
            let count = self.counts.entry(name).or_default();
            count.typed += more.typed;
            count.called += more.called;
            count.last = count.last.max(more.last);
        }
        self
    }

    pub fn summary(&self) -> Transcripts {
        Transcripts {
            coverage: self.coverage.clone(),
            prompts: self.overlap.prompts,
            tool_calls: self.calls,
            basis: self.basis(),
        }
    }

    fn basis(&self) -> String {
        if self.coverage.files == 0 {
            let hosts = text::series(Host::with_transcripts().map(Host::title), "or");
            return format!(
                "There is no transcript of {hosts}, so the usage figures rest on nothing."
            );
        }
        let files = text::count(self.coverage.files as usize, "transcript");
        if self.overlap.prompts + self.calls == 0 {
            return format!(
                "No prompt or call was found in {files}, so the usage figures rest on nothing. \
                 The format may have changed."
            );
        }
        let prompts = text::count(self.overlap.prompts as usize, "prompt");
        let calls = text::count(self.calls as usize, "tool call");
        let period = match (self.coverage.from, self.coverage.to) {
            (Some(from), Some(to)) => format!(
                ", from {} to {}",
                from.strftime("%Y-%m-%d"),
                to.strftime("%Y-%m-%d")
            ),
            _ => String::new(),
        };
        format!("{prompts} and {calls} in {files}{period}.")
    }
}

fn name_of(host: Host, kind: Kind, written: &str) -> Name {
    let slug = slug_of(written);
    Name { host, kind, slug }
}

fn slug_of(written: &str) -> String {
    text::slug(text::prefix(written, MAX_NAME_BYTES))
}
