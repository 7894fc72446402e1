//! Says which helpers the transcripts' invocations were of, and who chose them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::names::Names;
use super::share::round_share;
use super::usage::{Count, Usage};
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::instruction_lines::InstructionLines;
use crate::records::events::Observed;
use crate::support::ids::HelperId;

/// How often one helper was invoked.
#[derive(Clone, Serialize)]
pub struct Invoked {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// False for a host's built-in helper, or one of another project.
    pub installed: bool,
    /// The sum of the next three.
    pub count: u64,
    /// By the model, of its own accord.
    pub chosen: u64,
    /// By the user.
    pub typed: u64,
    /// By the model, where an instruction file or a hook tells it to.
    pub mandated: u64,
    /// That file or hook.
    pub mandated_by: Option<String>,
    /// Its share of all tool calls. What the user types is no call.
    pub share: f64,
    pub last_used: Option<Timestamp>,
}

impl Invoked {
    fn of_unknown(kind: Kind, name: &str) -> Self {
        Self {
            id: kind.id(name),
            name: name.to_owned(),
            kind,
            installed: false,
            count: 0,
            chosen: 0,
            typed: 0,
            mandated: 0,
            mandated_by: None,
            share: 0.0,
            last_used: None,
        }
    }

    fn of_installed(helper: &Helper) -> Self {
        Self {
            id: helper.id.clone(),
            installed: true,
            ..Self::of_unknown(helper.kind, &helper.name)
        }
    }

    /// `mandate` is the file or hook that tells the model to use the helper, if one does.
    fn add(&mut self, count: Count, mandate: Option<&str>) {
        match mandate {
            Some(source) if count.called > 0 => {
                self.mandated += count.called;
                self.mandated_by.get_or_insert_with(|| source.to_owned());
            }
            _ => self.chosen += count.called,
        }
        self.typed += count.typed;
        self.count += count.typed + count.called;
        self.last_used = self.last_used.max(count.last);
    }

    pub(super) fn is_installed_and_used(&self) -> bool {
        self.installed && self.count > 0
    }
}

/// The most used first. Every installed server is listed, used or not.
pub fn invoked(
    context: &Context,
    helpers: &[Helper],
    names: &Names<'_>,
    usage: &Usage,
) -> Vec<Invoked> {
    let mut instructions = BTreeMap::new();
    for host in Host::with_transcripts() {
        let lines = InstructionLines::read(host, &context.env, &context.repo);
        instructions.insert(host, lines);
    }
    let mut by_id: BTreeMap<HelperId, Invoked> = helpers
        .iter()
        .filter(|helper| helper.kind == Kind::Mcp && helper.installation.is_some())
        .map(|server| (server.id.clone(), Invoked::of_installed(server)))
        .collect();
    for (name, &count) in &usage.counts {
        let blank = match names.get(name) {
            Some(helper) => Invoked::of_installed(helper),
            None => Invoked::of_unknown(name.kind, &name.slug),
        };
        let mandate = instructions
            .get(&name.host)
            .and_then(|lines| lines.source(&blank.name));
        let entry = by_id.entry(blank.id.clone()).or_insert(blank);
        entry.add(count, mandate);
    }

    let mut invoked: Vec<Invoked> = by_id.into_values().collect();
    for helper in &mut invoked {
        let calls = helper.chosen + helper.mandated;
        helper.share = round_share(calls as f64 / usage.calls.max(1) as f64);
    }
    invoked.sort_by_key(|helper| Reverse(helper.count));
    invoked
}

/// Stores the uses of the installed helpers, so that they count when helpers are ranked.
pub fn store_for_ranking(context: &Context, helpers: &[Helper], invoked: &[Invoked]) -> Result<()> {
    let uses = invoked
        .iter()
        .filter(|helper| helper.is_installed_and_used())
        .map(|helper| (helper.id.clone(), (helper.count, helper.last_used)))
        .collect();
    context.event_log().observe(Observed { uses }, |id| {
        let mut helpers = helpers.iter();
        helpers.any(|helper| helper.installation.is_some() && helper.id == id)
    })
}
