//! Decides how far to switch off each helper that a host sees.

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
    for seen in &mut view.seen {
        let helper = seen.helper();
        if helper.is_dismissed || plan.dismissed.contains(&helper.id) {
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
            || was_picked(record, view.host, &helper.id)
        {
            seen.level = Some(level);
        } else if seen.verdict.outcome == Outcome::Unload {
            plan.optional
                .push((helper.id.clone(), seen.verdict.reason.clone()));
        }
    }
}

fn level(context: &Context, verdict: &Verdict<'_>, is_lazy: bool) -> Option<Level> {
    match verdict.outcome {
        Outcome::Load => None,
        Outcome::Unload if context.settings.config.apply.claude_off => Some(Level::Off),
        _ if is_lazy && verdict.helper.kind == Kind::Skill => Some(Level::Unlisted),
        Outcome::Unload => Some(Level::NameOnly),
        _ => None,
    }
}

/// An earlier pick shows in the record as an entry for the helper that is not a link.
fn was_picked(record: &Record, host: Host, id: &HelperId) -> bool {
    record.entries.iter().any(|entry| {
        entry.host == Some(host) && entry.helpers.contains(id) && entry.effect != Effect::Linked
    })
}
