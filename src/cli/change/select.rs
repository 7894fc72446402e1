//! Lets the user choose among the changes of `apply`, in one checklist.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::cli::ui::{ChecklistItem, Ui};
use crate::records::changes::Change;
use crate::setup::SetupPlan;
use crate::setup::apply::ApplyRequest;
use crate::support::ids::HelperId;

/// Most ids fit in this, so their reasons line up.
const ID_WIDTH: usize = 30;

/// One helper that the plan changes, or could.
struct Choice<'a> {
    id: &'a HelperId,
    what: String,
    is_planned: bool,
}

/// Adds the user's choices to `request`. False if they quit.
pub fn select(plan: &SetupPlan, request: &mut ApplyRequest, ui: &Ui) -> Result<bool> {
    let choices = choices(plan);
    if choices.is_empty() {
        ui.tell(|screen| screen.say("No change of this plan is about a single helper."));
        return Ok(true);
    }
    let mut items = Vec::new();
    for choice in &choices {
        items.push(ChecklistItem {
            detail: String::new(),
            text: format!("{:ID_WIDTH$} {}", choice.id.as_str(), choice.what),
            is_ticked: choice.is_planned,
        });
    }
    let Some(ticks) = ui.checklist("Which helpers may change?", &items)? else {
        return Ok(false);
    };
    for (choice, is_ticked) in choices.iter().zip(ticks) {
        let id = choice.id.to_string();
        if choice.is_planned && !is_ticked {
            request.pick.retain(|picked| *picked != id);
            request.keep.push(id);
        } else if is_ticked && !choice.is_planned {
            request.keep.retain(|kept| *kept != id);
            request.pick.push(id);
        }
    }
    Ok(true)
}

/// Those that are only offered come first, and the rest are grouped by their reasons.
fn choices(plan: &SetupPlan) -> Vec<Choice<'_>> {
    let mut reasons: BTreeMap<&HelperId, (bool, String)> = BTreeMap::new();
    for id in &plan.kept {
        reasons.insert(id, (false, "You chose to leave it as it is".to_owned()));
    }
    for (id, reason) in plan.optional.iter().chain(&plan.costly_plugins) {
        reasons.insert(id, (false, reason.clone()));
    }
    for step in &plan.changes {
        if step.change == Change::Add {
            for id in &step.helpers {
                reasons.insert(id, (true, format!("{}: {}", step.effect, step.reason)));
            }
        }
    }
    let mut choices = Vec::new();
    for (id, (is_planned, what)) in reasons {
        choices.push(Choice {
            id,
            what,
            is_planned,
        });
    }
    choices.sort_by(|a, b| (a.is_planned, &a.what).cmp(&(b.is_planned, &b.what)));
    choices
}
