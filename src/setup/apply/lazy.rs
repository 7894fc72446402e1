//! Lazy mode, in which a host lists only the loaded skills and the server serves the rest. It must
//! never hide a skill that could then not be reached.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::view::HostView;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::listing::ListingCost;
use crate::resolve::Outcome;
use crate::support::error::Hinted;

/// Fetching one skill through the server takes an extra turn and about this many tokens, so a
/// smaller saving is soon spent.
const SMALLEST_SAVING: usize = 1000;

/// Fails if the model of this host could not get a hidden skill from the server.
pub fn ensure_reachable(context: &Context, view: &HostView<'_>) -> Result<()> {
    let host = view.host;
    if host.ignores_served_text() {
        bail!(Hinted::new(
            format!(
                "--lazy would strand skills in {}, which tells its model not to follow what a \
                 server returns",
                host.title()
            ),
            format!("run `kitroute apply --host {host}` without --lazy")
        ));
    }
    if !view.seen.iter().any(|seen| seen.helper().is_own_server()) {
        bail!(Hinted::new(
            format!(
                "--lazy hides skills that only kitroute's server can then serve, \
                 and {host} does not have it"
            ),
            format!("run `kitroute init --host {host}` first")
        ));
    }
    if let Some(obstacle) = host.call_obstacle(&context.env, &context.repo) {
        bail!(Hinted::new(
            format!(
                "--lazy would strand skills in {}, whose model cannot call the server: {}",
                host.title(),
                obstacle.cause
            ),
            obstacle.fix
        ));
    }
    Ok(())
}

/// The names of the skills that a subagent which stays on is given at its start. The host does not
/// preload a hidden skill.
pub fn preloaded<'a>(view: &HostView<'a>) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    for seen in &view.seen {
        let is_off = seen.level.is_some() && seen.verdict.outcome == Outcome::Unload;
        if seen.helper().kind == Kind::Agent && !is_off {
            names.extend(seen.helper().activation.preloads.iter().map(String::as_str));
        }
    }
    names
}

/// What to tell the user if lazy mode is hardly worth it.
pub fn small_saving(host: Host, full: &ListingCost, lazy: &ListingCost) -> Option<String> {
    let saving = full.tokens.saturating_sub(lazy.tokens);
    if saving >= SMALLEST_SAVING {
        return None;
    }
    Some(format!(
        "In {host}, --lazy saves only about {saving} tokens a request, which is less than \
         fetching one skill costs. --no-lazy lists the skills again."
    ))
}
