//! The installed helpers that were not seen in use.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::rows::Row;
use super::usage::Usage;
use super::vocabulary::NearMiss;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::resolve::Outcome;

const MAX_SHORTLIST: usize = 25;

#[derive(Serialize)]
pub struct Dormant {
    /// The period that the transcripts cover.
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// How many helpers were not seen in use.
    pub total: usize,
    /// Those for another stack first, and then the most costly. Near misses are left out.
    pub shortlist: Vec<Row>,
}

/// `rows` has the order of `helpers`.
pub fn dormant(
    rows: &[Row],
    helpers: &[Helper],
    near_misses: &[NearMiss],
    usage: &Usage,
) -> Dormant {
    let mut unused: Vec<&Row> = rows
        .iter()
        .zip(helpers)
        .filter(|(row, helper)| row.uses == 0 && can_be_dormant(helper, usage))
        .map(|(row, _)| row)
        .collect();
    let total = unused.len();
    unused.retain(|row| near_misses.iter().all(|skill| skill.id != row.id));
    unused.sort_by_key(|row| (row.verdict != Outcome::Unload, Reverse(row.listing_tokens)));
    Dormant {
        from: usage.coverage.from,
        to: usage.coverage.to,
        total,
        shortlist: unused.into_iter().take(MAX_SHORTLIST).cloned().collect(),
    }
}

/// Whether a lack of uses says anything. It does not if no transcript showed anything, or none is
/// of a host that sees the helper. A host's built-in helpers and kitroute's server never count.
fn can_be_dormant(helper: &Helper, usage: &Usage) -> bool {
    let Some(installation) = &helper.installation else {
        return false;
    };
    if usage.hosts.is_empty() || installation.is_built_in() || helper.is_own_server() {
        return false;
    }
    // A transcript names a plugin's helpers and not the plugin, and what is off cannot be used.
    if helper.kind == Kind::Plugin || installation.is_off() {
        return false;
    }
    // Good outcomes show that it helps, even if it was only ever served.
    if helper.track.feedback_bias > 0.0 {
        return false;
    }
    // A helper that no host sees can only be served by kitroute, which logs every use.
    let hosts = installation.hosts();
    hosts.is_empty() || hosts.iter().any(|host| usage.hosts.contains(host))
}
