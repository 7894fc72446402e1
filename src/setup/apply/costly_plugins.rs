//! Names the plugins that take much of a listing's budget. A plugin's skill has no switch of its
//! own, so the only way to win that room is to disable the whole plugin.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::listing::{HostListing, Listed};
use super::plugins::id_of;
use super::view::HostView;
use crate::setup::plan::SetupPlan;
use crate::support::ids::HelperId;

/// A plugin is worth naming from this share of the budget.
const COSTLY_PERCENT: usize = 5;
const MAX_NAMED: usize = 3;

#[derive(Default)]
struct Share {
    characters: usize,
    /// One of its skills is loaded or in use.
    is_wanted: bool,
}

/// Adds a note for each such plugin, and lets the user pick those with no skill that is wanted.
pub fn offer_plugins(
    view: &HostView<'_>,
    listing: &HostListing<'_>,
    skills: &[Listed<'_>],
    budget: usize,
    plan: &mut SetupPlan,
) {
    for (id, share) in largest_first(view, listing, skills)
        .into_iter()
        .take(MAX_NAMED)
    {
        let percent = share.characters * 100 / budget.max(1);
        if percent < COSTLY_PERCENT {
            break;
        }
        let reason = format!("takes {percent}% of {}'s budget", view.host);
        if share.is_wanted {
            let note = format!("{id} {reason}, but it fits or you use it.");
            plan.notes.push(note);
        } else {
            let note = format!("{id} {reason}; --pick it to disable it here.");
            plan.notes.push(note);
            plan.costly_plugins
                .push((id.clone(), format!("It {reason}")));
        }
    }
}

fn largest_first<'a>(
    view: &HostView<'a>,
    listing: &HostListing<'_>,
    skills: &[Listed<'_>],
) -> Vec<(&'a HelperId, Share)> {
    let mut by_folder = BTreeMap::new();
    for skill in skills {
        if let Some(plugin) = skill.plugin() {
            let (_, share) = by_folder
                .entry(&plugin.folder)
                .or_insert((plugin, Share::default()));
            share.characters += listing.size(skill);
            share.is_wanted |= skill.is_wanted();
        }
    }
    let mut shares = Vec::new();
    for (plugin, share) in by_folder.into_values() {
        if let Some(id) = id_of(plugin, view) {
            shares.push((id, share));
        }
    }
    shares.sort_by_key(|(_, share)| Reverse(share.characters));
    shares
}
