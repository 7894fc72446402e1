//! What each server adds to each host's prompts, and which of its tools were never called.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use crate::audit::usage::Usage;
use crate::catalog::inventory::ConfiguredServer;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::records::changes::{Purpose, Record};
use crate::support::ids::HelperId;
use crate::support::text;

/// What surrounds the name of a deferred tool in a host's list of them, as in `mcp__server__tool`.
const NAME_OVERHEAD_BYTES: usize = 8;

#[derive(Serialize)]
pub struct ServerCost {
    pub id: HelperId,
    pub name: String,
    pub state: ServerState,
    /// It is measured only if the user picks it.
    pub from_repository: bool,
    pub measured_at: Option<Timestamp>,
    /// Of its instructions and all its tools.
    pub tokens: Option<u32>,
    /// The most costly first.
    pub tools: Vec<ToolCost>,
    /// None unless it is measured, and a host that has it left transcripts.
    pub unused_tools: Option<Vec<String>>,
    pub unused_tokens: Option<u64>,
    /// The hosts in which it is switched on.
    pub hosts: Vec<ServerInHost>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    Measured,
    /// Its entry has changed since it was measured.
    Stale,
    Unmeasured,
}

#[derive(Serialize)]
pub struct ToolCost {
    pub name: String,
    pub tokens: u32,
    pub calls: u64,
}

#[derive(Serialize)]
pub struct ServerInHost {
    pub host: Host,
    /// The host sends a tool's schema only once the model has searched for it.
    pub defers_schemas: bool,
    /// What it adds to every prompt. None if this host's entry is not measured.
    pub prompt_tokens: Option<u64>,
}

/// The installed servers of `only_hosts`, or of every host if that is empty; the most costly first.
pub fn server_costs(
    context: &Context,
    helpers: &[Helper],
    only_hosts: &[Host],
    usage: &Usage,
) -> Vec<ServerCost> {
    // Loading the library has reported a record that cannot be read.
    let record = context.record().unwrap_or_default();
    let hosts: Vec<Host> = Host::all()
        .filter(|host| only_hosts.is_empty() || only_hosts.contains(host))
        .collect();
    let mut costs = Vec::new();
    for helper in helpers {
        // The cost of kitroute's own server is known without starting it.
        if helper.is_own_server() && helper.measured_tokens().is_none() {
            continue;
        }
        if let Some(mut cost) = server_cost(context, helper, &hosts, &record, usage) {
            cost.hosts
                .retain(|in_host| !is_replaced_in(in_host.host, helper, helpers));
            costs.push(cost);
        }
    }
    costs.sort_by_key(|cost| Reverse(cost.tokens));
    costs
}

/// Whether `host` starts another server of the same name in its place.
fn is_replaced_in(host: Host, helper: &Helper, helpers: &[Helper]) -> bool {
    let installation = helper.installation.as_ref();
    let Some(winner) = installation.and_then(|copy| copy.shadowed_by.as_ref()) else {
        return false;
    };
    let mut others = helpers.iter();
    others.any(|other| other.id == *winner && other.server_in(host).is_some())
}

/// None for a helper that is no server of these hosts.
fn server_cost(
    context: &Context,
    helper: &Helper,
    hosts: &[Host],
    record: &Record,
    usage: &Usage,
) -> Option<ServerCost> {
    let entries: Vec<(Host, &ConfiguredServer)> = hosts
        .iter()
        .filter_map(|&host| Some((host, helper.server_in(host)?)))
        .collect();
    // The entry that speaks for the server is the first that is measured, or else the first.
    let &(_, server) = entries
        .iter()
        .min_by_key(|(_, server)| server.measurement.is_none())?;

    let tools = tool_costs(helper, server, usage);
    let is_observed = entries.iter().any(|(host, _)| usage.hosts.contains(host));
    let mut unused_tools = None;
    let mut unused_tokens = None;
    if is_observed && server.measurement.is_some() {
        let unused: Vec<&ToolCost> = tools.iter().filter(|tool| tool.calls == 0).collect();
        unused_tools = Some(unused.iter().map(|tool| tool.name.clone()).collect());
        unused_tokens = Some(unused.iter().map(|tool| u64::from(tool.tokens)).sum());
    }
    let mut in_hosts = Vec::new();
    for (host, server) in entries {
        if !helper.is_server_off(server, host) && !is_off_by_apply(helper, host, record) {
            in_hosts.push(ServerInHost::new(host, server));
        }
    }
    Some(ServerCost {
        id: helper.id.clone(),
        name: helper.name.clone(),
        state: state_of(server),
        from_repository: server.is_from_repository(&context.repo),
        measured_at: server.measurement.as_ref().map(|measured| measured.time),
        tokens: server.tokens(),
        unused_tools,
        unused_tokens,
        tools,
        hosts: in_hosts,
    })
}

fn state_of(server: &ConfiguredServer) -> ServerState {
    if server.measurement.is_some() {
        ServerState::Measured
    } else if server.is_stale {
        ServerState::Stale
    } else {
        ServerState::Unmeasured
    }
}

fn tool_costs(helper: &Helper, server: &ConfiguredServer, usage: &Usage) -> Vec<ToolCost> {
    let mut tools = Vec::new();
    for tool in server.tools() {
        tools.push(ToolCost {
            name: tool.name.clone(),
            tokens: tool.tokens,
            calls: usage.calls_to(&helper.id, &tool.name),
        });
    }
    tools.sort_by_key(|tool| Reverse(tool.tokens));
    tools
}

fn is_off_by_apply(helper: &Helper, host: Host, record: &Record) -> bool {
    record.entries.iter().any(|entry| {
        entry.purpose == Purpose::Apply
            && entry.host == Some(host)
            && entry.effect == Effect::Off
            && entry.helpers.contains(&helper.id)
    })
}

impl ServerCost {
    /// What it adds to each of `host`'s prompts, as far as is known.
    pub fn prompt_tokens(&self, host: Host) -> u64 {
        let in_host = self.hosts.iter().find(|in_host| in_host.host == host);
        in_host
            .and_then(|in_host| in_host.prompt_tokens)
            .unwrap_or(0)
    }
}

impl ServerInHost {
    fn new(host: Host, server: &ConfiguredServer) -> Self {
        Self {
            host,
            defers_schemas: host.table().server_prompt.defers_schemas,
            prompt_tokens: prompt_tokens(host, server),
        }
    }
}

fn prompt_tokens(host: Host, server: &ConfiguredServer) -> Option<u64> {
    let format = &host.table().server_prompt;
    let mut tokens = server.measurement.as_ref()?.instruction_tokens as usize;
    if let Some(longest) = format.longest_instructions {
        tokens = tokens.min(longest.div_ceil(text::BYTES_PER_TOKEN));
    }
    for tool in server.tools() {
        let is_loaded = tool.is_always_loaded && format.heeds_always_load;
        tokens += if format.defers_schemas && !is_loaded {
            let listed = server.name.len() + tool.name.len() + NAME_OVERHEAD_BYTES;
            listed.div_ceil(text::BYTES_PER_TOKEN)
        } else {
            tool.tokens as usize
        };
    }
    Some(tokens as u64)
}
