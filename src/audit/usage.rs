//! Counts invocations in transcripts, and says whose they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Overlap, Vocabulary};
use crate::catalog::inventory;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::instruction_lines::InstructionLines;
use crate::hosts::transcripts::{self, Counted, Coverage, Sighting};
use crate::support::ids::HelperId;
use crate::support::text;

/// Names that nothing installed has are the model's own words, of which only this many are kept.
const STRANGERS_KEPT: usize = 500;

#[derive(Clone, Serialize)]
pub struct Invoked {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// False for a host's built-in helper, or one of another project.
    pub installed: bool,
    pub count: u64,
    /// By the model, of its own accord.
    pub chosen: u64,
    /// By the user.
    pub typed: u64,
    /// By the model, where an instruction file or a hook tells it to.
    pub mandated: u64,
    pub mandated_by: Option<String>,
    /// Of all tool calls. What the user types is no call.
    pub share: f64,
    pub last_used: Option<Timestamp>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    typed: u64,
    called: u64,
    last: Option<Timestamp>,
}

#[derive(Default)]
pub struct Usage {
    pub coverage: Coverage,
    pub calls: u64,
    /// Those whose transcripts showed anything.
    pub hosts: BTreeSet<Host>,
    pub overlap: Overlap,
    /// By host, type and the host's name for it.
    counts: BTreeMap<(Host, Kind, String), Count>,
}

/// The installed helpers, by each name that a transcript may have for one.
struct Names<'a>(FxHashMap<(Host, Kind, String), &'a Helper>);

impl<'a> Names<'a> {
    fn new(helpers: &'a [Helper]) -> Self {
        let mut names = FxHashMap::default();
        // A copy that the host does not see only stands in where there is no other.
        let sighted = Host::with_transcripts().map(|host| (host, true));
        for (host, must_see) in sighted.chain(Host::with_transcripts().map(|host| (host, false))) {
            for (helper, installation) in helpers
                .iter()
                .filter_map(|helper| Some((helper, helper.installation.as_ref()?)))
            {
                let on_disk =
                    (helper.kind != Kind::Mcp).then(|| inventory::name_on_disk(&installation.path));
                let plugin = installation
                    .root
                    .plugin
                    .as_ref()
                    .map_or("", |plugin| &plugin.name);
                let prefixes = [
                    plugin.to_owned(),
                    format!("plugin {plugin}"),
                    if must_see {
                        plugin.to_owned()
                    } else {
                        String::new()
                    },
                ];
                for name in on_disk
                    .iter()
                    .chain([&helper.name])
                    .filter(|_| !must_see || installation.hosts().contains(&host))
                {
                    prefixes.iter().for_each(|prefix| {
                        _ = names
                            .entry((host, helper.kind, text::slug(&format!("{prefix} {name}"))))
                            .or_insert(helper)
                    });
                }
            }
        }
        Self(names)
    }
}

impl Usage {
    pub fn read(
        files: &[(Host, PathBuf)],
        helpers: &[Helper],
        vocabulary: &Vocabulary,
        progress: impl Fn() + Sync,
    ) -> Self {
        let (names, counted) = (Names::new(helpers), Counted::default());
        let read = |mut usage: Self, (host, path): &(Host, PathBuf)| {
            let coverage = transcripts::read(*host, path, &counted, &mut |sighting, time| {
                usage.hosts.insert(*host);
                let (kind, name, typed) = match sighting {
                    Sighting::Prompt(prompt) => {
                        return vocabulary.count(prompt, &mut usage.overlap);
                    }
                    Sighting::Call => return usage.calls += 1,
                    Sighting::Typed(name) => (Kind::Skill, name, 1),
                    Sighting::Chosen(kind, name) => (kind, name, 0),
                };
                let key = (*host, kind, text::slug(text::prefix(name, 128)));
                // A typed word that names no skill is part of a prompt, and is not kept.
                if names.0.contains_key(&key)
                    || (typed == 0
                        && (usage.counts.len() < helpers.len() + STRANGERS_KEPT
                            || usage.counts.contains_key(&key)))
                {
                    usage.counts.entry(key).or_default().merge(Count {
                        typed,
                        called: 1 - typed,
                        last: time,
                    });
                }
            });
            progress();
            usage.coverage.merge(&coverage);
            usage
        };
        files
            .par_iter()
            .fold(Self::default, read)
            .reduce(Self::default, Self::merge)
    }

    fn merge(mut self, other: Self) -> Self {
        self.coverage.merge(&other.coverage);
        self.calls += other.calls;
        self.hosts.extend(other.hosts);
        self.overlap.merge(other.overlap);
        other
            .counts
            .into_iter()
            .for_each(|(key, count)| self.counts.entry(key).or_default().merge(count));
        self
    }

    /// The most used first. Every installed server is listed, used or not.
    pub fn invoked(
        &self,
        helpers: &[Helper],
        mandates: &BTreeMap<Host, InstructionLines>,
    ) -> Vec<Invoked> {
        let blank = |id: String, name: &str, kind, installed| Invoked {
            id: HelperId::new(id),
            name: name.to_owned(),
            kind,
            installed,
            count: 0,
            chosen: 0,
            typed: 0,
            mandated: 0,
            mandated_by: None,
            share: 0.0,
            last_used: None,
        };
        let servers = helpers
            .iter()
            .filter(|helper| helper.kind == Kind::Mcp && helper.installation.is_some());
        let mut invoked: BTreeMap<HelperId, Invoked> = servers
            .map(|server| {
                (
                    server.id.clone(),
                    blank(server.id.to_string(), &server.name, Kind::Mcp, true),
                )
            })
            .collect();
        let names = Names::new(helpers);
        for (key @ (host, kind, name), count) in &self.counts {
            let helper = names.0.get(key);
            let (id, name) = helper.map_or_else(
                || (kind.id(name), name),
                |helper| (helper.id.clone(), &helper.name),
            );
            let own = invoked
                .entry(id.clone())
                .or_insert_with(|| blank(id.into(), name, *kind, helper.is_some()));
            let source = mandates
                .get(host)
                .and_then(|mandates| mandates.source(name))
                .filter(|_| count.called > 0);
            *if source.is_some() {
                &mut own.mandated
            } else {
                &mut own.chosen
            } += count.called;
            own.mandated_by = own.mandated_by.take().or(source.map(str::to_owned));
            (own.typed, own.count, own.last_used) = (
                own.typed + count.typed,
                own.count + count.typed + count.called,
                own.last_used.max(count.last),
            );
            own.share = ((own.chosen + own.mandated) as f64 / self.calls.max(1) as f64 * 10_000.0)
                .round()
                / 10_000.0;
        }
        let mut invoked: Vec<Invoked> = invoked.into_values().collect();
        invoked.sort_by_key(|one| std::cmp::Reverse(one.count));
        invoked
    }
}

impl Count {
    fn merge(&mut self, other: Self) {
        *self = Self {
            typed: self.typed + other.typed,
            called: self.called + other.called,
            last: self.last.max(other.last),
        };
    }
}
