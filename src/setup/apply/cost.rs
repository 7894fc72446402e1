//! What one host's listing costs before and after a plan.

use std::collections::BTreeMap;

use super::view::{HostView, Seen};
use crate::catalog::library::Helper;
use crate::hosts::effect::Effect;
use crate::hosts::listing::{ListingCost, ListingItem};
use crate::records::changes::{Change, Plan, RecordedEdit};
use crate::setup::plan::Cost;
use crate::support::ids::HelperId;

pub fn cost(view: &HostView<'_>, file_plan: &Plan) -> Cost {
    let standing = file_plan.standing.iter();
    let before = listing_cost(
        view,
        standing.clone().chain(file_plan.entries_to(Change::Remove)),
    );
    let after = listing_cost(view, standing.chain(file_plan.entries_to(Change::Add)));
    Cost {
        host: view.host,
        before: before.whole_tokens,
        after: after.whole_tokens,
        bills: [before, after],
    }
}

/// The cost of the listing while `entries` are in force.
fn listing_cost<'a>(
    view: &HostView<'_>,
    entries: impl Iterator<Item = &'a RecordedEdit>,
) -> ListingCost {
    let mut effects: BTreeMap<&HelperId, Effect> = BTreeMap::new();
    for entry in entries.filter(|entry| entry.host == Some(view.host)) {
        for id in &entry.helpers {
            effects.insert(id, entry.effect);
        }
    }
    let seen: BTreeMap<&HelperId, &Seen<'_>> = view
        .seen
        .iter()
        .map(|seen| (&seen.helper().id, seen))
        .collect();
    let items: Vec<ListingItem<'_>> = view
        .verdicts
        .iter()
        .filter_map(|verdict| {
            let id = &verdict.helper.id;
            listing_item(
                verdict.helper,
                seen.get(id).copied(),
                effects.get(id).copied(),
            )
        })
        .collect();
    view.host.table().listing.cost(&items)
}

/// How the host lists a helper on which an entry has `effect`. None if it does not list it.
fn listing_item<'a>(
    helper: &'a Helper,
    seen: Option<&Seen<'a>>,
    effect: Option<Effect>,
) -> Option<ListingItem<'a>> {
    let description = match effect {
        Some(Effect::NameOnly) => None,
        Some(Effect::Linked | Effect::Converted) => Some(helper.description.as_str()),
        None if seen.is_some() => Some(helper.description.as_str()),
        _ => return None,
    };
    let (name, path) = match seen {
        Some(seen) => (listed_name(seen), seen.path),
        None => (
            helper.name.clone(),
            helper.installation.as_ref()?.path.as_path(),
        ),
    };
    Some(ListingItem {
        kind: helper.kind,
        name,
        description,
        path,
    })
}

fn listed_name(seen: &Seen<'_>) -> String {
    match &seen.root.plugin {
        Some(plugin) => format!("{}:{}", plugin.name, seen.name),
        None => seen.name.clone(),
    }
}
