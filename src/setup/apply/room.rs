//! Makes room in a listing that overflows, so that the loaded skills keep their descriptions.
//!
//! A host drops descriptions without regard to the repository. Here the skills that matter least
//! give theirs up first. They stay listed by name, and a model can still start them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::listing::{HostListing, Listed};
use super::switch_off::subject;
use super::view::HostView;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::effect::Effect;
use crate::hosts::switches::{Level, ProjectSwitches};
use crate::resolve::Outcome;
use crate::setup::plan::SetupPlan;
use crate::support::ids::HelperId;
use crate::support::text;

/// The reason of each such entry, by which a later plan tells it from one that the user picked.
pub const MAKES_ROOM: &str = "Makes room for the loaded skills";

/// This share of the budget stays free, since a host's own skills differ by version and by mode.
const SPARE_PERCENT: usize = 10;
/// A plugin is worth naming from this share of the budget.
const COSTLY_PERCENT: usize = 5;
const MAX_NAMED_PLUGINS: usize = 3;

/// Adds to `plan` the entries that make room, and says what stands in the way of more.
pub fn make_room(
    context: &Context,
    view: &HostView<'_>,
    listing: &HostListing<'_>,
    plan: &mut SetupPlan,
) {
    let Some(budget) = listing.format.budget() else {
        return;
    };
    let mut skills = listing.with(plan.wanted.iter());
    skills.retain(|skill| skill.item.kind == Kind::Skill);
    if listing.characters(&skills) <= budget {
        return;
    }
    offer_plugins(view, listing, &skills, budget, plan);
    if !skills.iter().any(is_wanted) || listing.names(&skills) >= budget {
        return;
    }
    // What cannot be read was reported when the other switches were made.
    let Some(switches) =
        ProjectSwitches::read(view.host, &context.env, &context.repo, &mut Vec::new())
    else {
        return;
    };

    let mut excess = needed(listing, &skills).saturating_sub(budget - budget / 100 * SPARE_PERCENT);
    for skill in first_to_give_way(&skills, plan) {
        if excess == 0 {
            break;
        }
        if let Some(seen) = skill.seen
            && let Some(switch) = switches.switch(&subject(seen), Level::NameOnly)
            && switch.effect == Effect::NameOnly
        {
            let ids = vec![seen.helper().id.clone()];
            plan.wanted
                .push(view.entry(switch.edit, switch.effect, ids, MAKES_ROOM));
            excess = excess.saturating_sub(listing.description(skill));
        }
    }
}

/// Whether the skill is to keep its description. A pinned one is loaded.
fn is_wanted(skill: &Listed<'_>) -> bool {
    skill.verdict.outcome == Outcome::Load || skill.is_in_use
}

/// The characters that must fit. The plugins' skills at the end of the order are left out: they
/// have no switch, and the host drops their descriptions first.
fn needed(listing: &HostListing<'_>, skills: &[Listed<'_>]) -> usize {
    let last = skills
        .iter()
        .rposition(|skill| is_wanted(skill) || skill.plugin().is_none());
    let (first_part, rest) = skills.split_at(last.map_or(0, |last| last + 1));
    listing.characters(first_part) + listing.names(rest)
}

/// The skills that may lose their descriptions, in that order. Those in use are the last resort.
/// Of equals the longest goes first, so that the fewest go.
fn first_to_give_way<'s, 'a>(skills: &'s [Listed<'a>], plan: &SetupPlan) -> Vec<&'s Listed<'a>> {
    // A switch goes by name, so it would also hit a namesake that is to stay as it is.
    let mut staying = BTreeSet::new();
    for skill in skills {
        let is_left_alone = plan.leaves_alone(skill.verdict.helper) || skill.is_preset;
        if is_left_alone || skill.verdict.outcome == Outcome::Load {
            staying.insert(skill.item.name.as_str());
        }
    }
    let mut order: Vec<&Listed<'_>> = skills
        .iter()
        .filter(|skill| skill.item.description.is_some())
        .filter(|skill| !staying.contains(skill.item.name.as_str()))
        .collect();
    order.sort_by_key(|skill| {
        let fits_stack = !skill.verdict.serves.is_empty();
        (
            skill.is_in_use,
            skill.is_in_project(),
            skill.uses,
            fits_stack,
            Reverse(skill.verdict.helper.description.len()),
        )
    });
    order
}

/// Names the plugins that take much of the budget, and holds them out to be picked.
fn offer_plugins(
    view: &HostView<'_>,
    listing: &HostListing<'_>,
    skills: &[Listed<'_>],
    budget: usize,
    plan: &mut SetupPlan,
) {
    let mut characters: BTreeMap<&str, usize> = BTreeMap::new();
    for skill in skills {
        if let Some(plugin) = skill.plugin() {
            *characters.entry(plugin).or_default() += listing.size(skill);
        }
    }
    let mut shares: Vec<(usize, &str)> = characters
        .into_iter()
        .map(|(plugin, characters)| (characters * 100 / budget.max(1), plugin))
        .filter(|(percent, _)| *percent >= COSTLY_PERCENT)
        .collect();
    shares.sort_by_key(|&(percent, plugin)| (Reverse(percent), plugin));

    let mut named = Vec::new();
    for (percent, plugin) in shares.into_iter().take(MAX_NAMED_PLUGINS) {
        let is_needed = |skill: &Listed<'_>| skill.plugin() == Some(plugin) && is_wanted(skill);
        if skills.iter().any(is_needed) {
            named.push(format!("{plugin} {percent}% (it fits, or you use it)"));
            continue;
        }
        named.push(format!("{plugin} {percent}%"));
        let id = HelperId::new(format!("plugin/{}", text::slug(plugin)));
        let reason = format!("It takes {percent}% of the listing's budget");
        plan.costly_plugins.push((id, reason));
    }
    if !named.is_empty() {
        plan.notes.push(format!(
            "Of {}'s budget for skills, plugins take: {}. Their skills cannot be listed by name \
             only. To disable one in this project, add --pick plugin/NAME.",
            view.host.title(),
            named.join(", ")
        ));
    }
}
