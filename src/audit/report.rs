//! Puts the audit together: what the library costs, and what of it is used.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::cost::{Costs, costs};
use super::descriptions::Descriptions;
use super::dormant::{Dormant, dormant};
use super::duplicates::{Duplicate, duplicates};
use super::graph;
use super::invoked::{Invoked, invoked, store_for_ranking};
use super::names::Names;
use super::picture::Picture;
use super::problems::Problem;
use super::rows::{Row, rows};
use super::servers::{ServerCost, server_costs};
use super::usage::{Transcripts, Usage};
use super::vocabulary::{NearMiss, Vocabulary};
use crate::catalog;
use crate::context::Context;
use crate::hosts::Host;
use crate::resolve::{self, Inputs};
use crate::scan::Detection;
use crate::support::finding::{Code, Finding};

const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Audit {
    schema: u32,
    pub generated_at: Timestamp,
    pub transcripts: Transcripts,
    pub cost: Costs,
    pub servers: Vec<ServerCost>,
    pub invoked: Vec<Invoked>,
    pub near_misses: Vec<NearMiss>,
    pub duplicates: Vec<Duplicate>,
    pub description_problems: Vec<Problem>,
    pub dormant: Dormant,
    /// Every installed helper.
    pub helpers: Vec<Row>,
    pub stack: Vec<Detection>,
    #[serde(skip)]
    pub graph: Picture,
    pub warnings: Vec<Finding>,
}

/// Audits the library for `only_hosts`, or for the hosts on this machine if that is empty.
/// `own_server_tokens` is what kitroute's own server adds to a prompt.
pub fn audit(context: &Context, only_hosts: &[Host], own_server_tokens: usize) -> Result<Audit> {
    let survey = catalog::survey(context);
    let helpers = &survey.library.helpers;
    let mut warnings = context.findings();

    let vocabulary = Vocabulary::new(helpers);
    let names = Names::new(helpers);
    let usage = Usage::read(context, only_hosts, &names, &vocabulary);
    let invoked = invoked(context, helpers, &names, &usage);
    // Only an audit of every host's transcripts has counts that may replace the stored ones.
    if only_hosts.is_empty()
        && usage.coverage.files > 0
        && let Err(error) = store_for_ranking(context, helpers, &invoked)
    {
        let message = format!("the usage will not count in the ranking: {error:#}");
        warnings.push(Finding::new(Code::Unreadable, &context.repo, message));
    }

    let inputs = Inputs::new(&context.settings, &survey);
    let verdicts = resolve::decide(inputs, &[]);
    let rows = rows(context, &verdicts, &invoked);
    let descriptions = Descriptions::new(helpers, &rows, &vocabulary, &usage.overlap);
    let near_misses = descriptions.near_misses();
    // With no host on this machine there is still a cost to estimate.
    let hosts = context
        .hosts(only_hosts)
        .unwrap_or_else(|_| vec![Host::FALLBACK]);
    let servers = server_costs(context, helpers, only_hosts, &usage);
    let mut cost = costs(
        context,
        &survey,
        &hosts,
        own_server_tokens,
        &rows,
        &mut warnings,
    );
    cost.add_servers(&servers);
    Ok(Audit {
        schema: SCHEMA,
        cost,
        servers,
        generated_at: context.env.generated_at(),
        duplicates: duplicates(helpers, &hosts),
        description_problems: descriptions.problems(),
        dormant: dormant(&rows, helpers, &near_misses, &usage),
        transcripts: usage.summary(),
        graph: graph::of_manifest(&verdicts, inputs),
        stack: survey.profile.technologies.clone(),
        helpers: rows,
        invoked,
        near_misses,
        warnings,
    })
}
