//! Makes room in a listing that overflows, so that the loaded skills keep their descriptions.
//!
//! A host drops descriptions without regard to the repository. Here the skills that matter least
//! give theirs up first. They stay listed by name, and a model can still start them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::costly_plugins::offer_plugins;
use super::listing::{HostListing, Listed};
use super::switch_off::subject;
use super::view::HostView;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::effect::Effect;
use crate::hosts::switches::{Level, ProjectSwitches};
use crate::resolve::Outcome;
use crate::setup::plan::SetupPlan;

/// The reason of each such entry, by which a later plan tells it from one that the user picked.
pub const MAKES_ROOM: &str = "Makes room for the loaded skills";

/// This share of the budget stays free, since a host's own skills differ by version and by mode.
const SPARE_PERCENT: usize = 10;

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
    let mut skills = listing.listed_with(plan.wanted.iter());
    skills.retain(|skill| skill.item.kind == Kind::Skill);
    if listing.characters(&skills) <= budget {
        return;
    }
    offer_plugins(view, listing, &skills, budget, plan);
    if !skills.iter().any(Listed::is_wanted) || listing.name_characters(&skills) >= budget {
        return;
    }
    // What cannot be read was reported when the other switches were made.
    let Some(switches) =
        ProjectSwitches::read(view.host, &context.env, &context.repo, &mut Vec::new())
    else {
        return;
    };

    let spare = budget / 100 * SPARE_PERCENT;
    let mut excess = needed(listing, &skills).saturating_sub(budget - spare);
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
            excess = excess.saturating_sub(listing.description_size(skill));
        }
    }
}

/// The characters that must fit. The plugins' skills at the end of the order are left out: they
/// have no switch, and the host drops their descriptions first.
fn needed(listing: &HostListing<'_>, skills: &[Listed<'_>]) -> usize {
    let last = skills
        .iter()
        .rposition(|skill| skill.is_wanted() || skill.plugin().is_none());
    let (first_part, rest) = skills.split_at(last.map_or(0, |last| last + 1));
    listing.characters(first_part) + listing.name_characters(rest)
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
