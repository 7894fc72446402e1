//! Decides how far to switch off each helper that a host sees.

use std::collections::BTreeSet;

use super::lazy;
use super::room::MAKES_ROOM;
use super::view::HostView;
use crate::catalog::inventory::Scope;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::switches::Level;
use crate::records::changes::Record;
use crate::resolve::eligibility::{Channel, Obstacle};
use crate::resolve::{Outcome, Verdict};
use crate::setup::plan::SetupPlan;
use crate::support::ids::HelperId;

/// Sets each `level` in `view`. A helper that the project commits stays on unless the user has
/// picked it, now or before, and `plan` lists it as optional.
pub fn choose_levels(
    context: &Context,
    view: &mut HostView<'_>,
    picked: &[HelperId],
    record: &Record,
    plan: &mut SetupPlan,
) {
    let is_lazy = plan.lazy.contains(&view.host);
    let picked_before = earlier_picks(record, view.host);
    for seen in &mut view.seen {
        let helper = seen.helper();
        if plan.leaves_alone(helper) {
            continue;
        }
        // The server does not hand these out, so a hidden one could not be reached at all.
        let obstacle = Channel::Apply(view.host).obstacle(helper);
        if matches!(obstacle, Some(Obstacle::Manual | Obstacle::SwitchedOff)) {
            continue;
        }
        let Some(level) = level(context, seen.verdict, is_lazy) else {
            continue;
        };
        if seen.root.scope != Scope::Project
            || picked.contains(&helper.id)
            || picked_before.contains(&helper.id)
        {
            seen.level = Some(level);
        } else if seen.verdict.outcome == Outcome::Unload {
            plan.optional
                .push((helper.id.clone(), seen.verdict.reason.clone()));
        }
    }
    if view.host.runs_skill_features() {
        keep_native_skills_listed(view);
    }
}

fn level(context: &Context, verdict: &Verdict<'_>, is_lazy: bool) -> Option<Level> {
    match verdict.outcome {
        Outcome::Load => None,
        Outcome::Unload if context.settings.config.apply.claude_off => Some(Level::Off),
        _ if is_lazy && verdict.helper.kind == Kind::Skill => Some(Level::Hidden),
        Outcome::Unload => Some(Level::NameOnly),
        _ => None,
    }
}

/// A skill that the server could not stand in for keeps its name, by which the host starts it.
fn keep_native_skills_listed(view: &mut HostView<'_>) {
    let preloaded = lazy::preloaded(view);
    for seen in &mut view.seen {
        let helper = seen.helper();
        if helper.kind != Kind::Skill || seen.level.is_none() {
            continue;
        }
        let is_preloaded =
            preloaded.contains(seen.name.as_str()) || preloaded.contains(helper.name.as_str());
        if is_preloaded || (helper.activation.needs_host && seen.level == Some(Level::Hidden)) {
            seen.level = Some(Level::NameOnly);
        }
    }
}

/// An earlier pick shows in the record as a switch that was made for that helper's own sake.
fn earlier_picks(record: &Record, host: Host) -> BTreeSet<&HelperId> {
    let mut picks = BTreeSet::new();
    for entry in &record.entries {
        // Other entries name helpers too: all of a plugin's, or all in a listing that is dropped.
        let is_switch = matches!(
            entry.effect,
            Effect::Off | Effect::NameOnly | Effect::UserInvocableOnly | Effect::OffInProfile
        );
        if entry.host == Some(host) && is_switch && entry.reason != MAKES_ROOM {
            picks.extend(&entry.helpers);
        }
    }
    picks
}
