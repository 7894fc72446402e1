//! A row for each installed helper: its cost, its verdict and its uses.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::invoked::Invoked;
use crate::context::Context;
use crate::helper::Kind;
use crate::records::events::Stats;
use crate::resolve::{Outcome, Verdict};
use crate::support::ids::HelperId;

#[derive(Clone, Serialize)]
pub struct Row {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: String,
    /// For a measured server, its tools and instructions in full.
    pub listing_tokens: u32,
    pub verdict: Outcome,
    pub reason: String,
    pub uses: u64,
    /// How often kitroute chose it for a task. That is no use: the model may have ignored it.
    pub served: u64,
    pub last_used: Option<Timestamp>,
}

/// The installed helpers come first in the library, and `verdicts` has the library's order. So a
/// row has the same index as its helper.
pub fn rows(context: &Context, verdicts: &[Verdict<'_>], invoked: &[Invoked]) -> Vec<Row> {
    let experience = context.event_log().experience(&context.cache);
    let used: BTreeMap<&HelperId, &Invoked> = invoked
        .iter()
        .filter(|helper| helper.is_installed_and_used())
        .map(|helper| (&helper.id, helper))
        .collect();
    verdicts
        .iter()
        .take_while(|verdict| verdict.helper.installation.is_some())
        .map(|verdict| {
            let id = &verdict.helper.id;
            row(verdict, used.get(id).copied(), experience.skills.get(id))
        })
        .collect()
}

fn row(verdict: &Verdict<'_>, invoked: Option<&Invoked>, stats: Option<&Stats>) -> Row {
    let mut uses = 0;
    let mut last_used = None;
    if let Some(invoked) = invoked {
        uses += invoked.count;
        last_used = invoked.last_used;
    }
    // A skill that is opened through kitroute's server is not named in a transcript, only in the
    // event log.
    if let Some(stats) = stats {
        uses += stats.logged_uses();
        last_used = last_used.max(stats.last_used());
    }
    let helper = verdict.helper;
    Row {
        id: helper.id.clone(),
        name: helper.name.clone(),
        kind: helper.kind,
        description: helper.description.clone(),
        listing_tokens: helper
            .measured_tokens()
            .unwrap_or_else(|| helper.listing_tokens()),
        verdict: verdict.outcome,
        reason: verdict.reason.clone(),
        uses,
        served: stats.map_or(0, |stats| stats.served),
        last_used,
    }
}
