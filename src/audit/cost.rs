//! What each host's listing of the library costs in every prompt, now and after `apply`.

use anyhow::Result;
use serde::Serialize;

use super::rows::Row;
use super::servers::ServerCost;
use crate::catalog::Survey;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::listing::ListingCost;
use crate::setup::apply::listing_costs;
use crate::support::finding::{Code, Finding};
use crate::support::{error, text};

const ESTIMATES: &str = "Tokens are estimates: characters / 4, in each host's own format. \
                         A server counts only once `audit --measure-servers` has started it.";

#[derive(Serialize)]
pub struct Costs {
    pub hosts: Vec<HostCost>,
    /// How many helpers are installed.
    pub installed: usize,
    /// How many of those were used.
    pub used: usize,
    /// How the figures were arrived at.
    estimates: &'static str,
}

#[derive(Serialize)]
pub struct HostCost {
    pub host: Host,
    /// Whether the host's format was seen in its requests.
    pub measured: bool,
    /// What the host leaves for the user's skills, in characters.
    pub budget: Option<usize>,
    pub now: ListingCost,
    pub after_apply: ListingCost,
    /// After `apply --lazy`, with the server's own tools and instructions.
    pub through_server: ListingCost,
    pub tokens_per_used_helper: Option<usize>,
    /// What the measured servers add to every prompt, on top of the listing.
    pub server_tokens: u64,
}

impl Costs {
    pub(super) fn add_servers(&mut self, servers: &[ServerCost]) {
        for cost in &mut self.hosts {
            let each = servers.iter().map(|server| server.prompt_tokens(cost.host));
            cost.server_tokens = each.sum();
        }
    }

    /// Whether `apply --lazy` would save more than `apply` in any host.
    pub fn is_cheaper_through_server(&self) -> bool {
        let mut hosts = self.hosts.iter();
        hosts.any(|cost| cost.through_server.tokens < cost.after_apply.tokens)
    }
}

/// A host whose cost cannot be worked out is left out, with a warning.
pub fn costs(
    context: &Context,
    survey: &Survey,
    hosts: &[Host],
    own_server_tokens: usize,
    rows: &[Row],
    warnings: &mut Vec<Finding>,
) -> Costs {
    let mut host_costs = Vec::new();
    for &host in hosts {
        match host_cost(context, survey, host, own_server_tokens, rows) {
            Ok(cost) => host_costs.push(cost),
            Err(error) => {
                let cause = text::one_line(&error::inline(&error));
                let message = format!("no cost for {}: {cause}", host.name());
                warnings.push(Finding::new(Code::Syntax, &context.repo, message));
            }
        }
    }
    Costs {
        hosts: host_costs,
        installed: rows.len(),
        used: rows.iter().filter(|row| row.uses > 0).count(),
        estimates: ESTIMATES,
    }
}

fn host_cost(
    context: &Context,
    survey: &Survey,
    host: Host,
    own_server_tokens: usize,
    rows: &[Row],
) -> Result<HostCost> {
    let costs = listing_costs(context, survey, host)?;
    let mut through_server = costs.after_lazy_apply;
    through_server.tokens += own_server_tokens;
    through_server.whole_tokens += own_server_tokens;

    let used = rows
        .iter()
        .zip(&survey.library.helpers)
        .filter(|(row, helper)| row.uses > 0 && is_listed_by(host, helper))
        .count();
    Ok(HostCost {
        host,
        measured: host.table().listing.is_measured(),
        budget: costs.budget,
        tokens_per_used_helper: costs.now.tokens.checked_div(used),
        now: costs.now,
        after_apply: costs.after_apply,
        through_server,
        server_tokens: 0,
    })
}

/// Whether the helper is part of the host's listing. Servers are not.
fn is_listed_by(host: Host, helper: &Helper) -> bool {
    let Some(installation) = &helper.installation else {
        return false;
    };
    helper.kind.has_instructions() && installation.is_listed_by(host)
}
