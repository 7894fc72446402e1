//! Lays out a plan's changes for a person.

use std::collections::BTreeMap;

use crate::cli::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, Screen};
use crate::records::changes::Change;
use crate::records::changes::step::Step;
use crate::setup::SetupPlan;
use crate::support::ids::HelperId;

/// From this many changes to one file, those with one effect and one reason share a row.
const FOLDED_FROM: usize = 12;

/// The characters of a row that its helpers' ids may take, which leaves room for the reason.
const ROW_IDS_WIDTH: usize = 38;

/// The characters that the ids of the optional helpers may take.
const OPTIONAL_IDS_WIDTH: usize = 100;

/// Steps with equal keys share a row, and rows are in the order of their keys.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowKey<'a> {
    effect: String,
    reason: &'a str,
    /// The position of a step that is to have its own row, and otherwise 0.
    position: usize,
}

pub fn draw_plan(screen: &mut Screen<'_>, plan: &SetupPlan) {
    draw_steps(screen, &plan.changes);
    if !plan.costs.is_empty() {
        let remark = "estimated tokens, before the host cuts it to its own budget";
        screen.heading(BOLD, "Listing", remark);
        let rows = plan.costs.iter().map(|cost| {
            [
                cost.host.to_string(),
                format!("{} -> {}", cost.before, cost.after),
            ]
        });
        screen.table([PLAIN, BOLD], rows);
    }
    screen.gap();
    if !plan.optional.is_empty() {
        let ids: Vec<&HelperId> = plan.optional.iter().map(|(id, _)| id).collect();
        screen.say(&format!(
            "The project commits these, so they stay on unless you --pick them: {}.",
            ui::fold(&ids, OPTIONAL_IDS_WIDTH)
        ));
    }
    for note in &plan.notes {
        screen.say(note);
    }
    screen.gap();
}

/// Draws each file's path, and below it what is removed, added and left alone there.
pub fn draw_steps(screen: &mut Screen<'_>, steps: &[Step]) {
    for file_steps in steps.chunk_by(|a, b| a.path == b.path) {
        screen.heading(BOLD, &file_steps[0].path.to_string_lossy(), "");
        for change in [Change::Remove, Change::Add, Change::Yield] {
            draw_rows(screen, file_steps, change);
        }
    }
}

/// Draws those of one file's steps that make this change.
fn draw_rows(screen: &mut Screen<'_>, file_steps: &[Step], change: Change) {
    let is_folded = file_steps.len() >= FOLDED_FROM;
    let mut ids_by_row: BTreeMap<RowKey<'_>, Vec<&HelperId>> = BTreeMap::new();
    for (position, step) in file_steps.iter().enumerate() {
        if step.change != change {
            continue;
        }
        let shares_row = is_folded || step.helpers.is_empty();
        let key = RowKey {
            effect: step.effect.to_string(),
            reason: shown_reason(step),
            position: if shares_row { 0 } else { position },
        };
        ids_by_row.entry(key).or_default().extend(&step.helpers);
    }
    let (style, sign) = match change {
        Change::Remove => (BAD, "-"),
        Change::Add => (GOOD, "+"),
        Change::Yield => (NOTICE, "="),
    };
    let rows = ids_by_row.into_iter().map(|(key, ids)| {
        [
            sign.to_owned(),
            key.effect,
            ui::fold(&ids, ROW_IDS_WIDTH),
            key.reason.to_owned(),
        ]
    });
    screen.table([style, DIM, BOLD, PLAIN], rows);
}

fn shown_reason(step: &Step) -> &str {
    match step.change {
        Change::Add => &step.reason,
        Change::Remove => "taken back",
        Change::Yield => "your own setting stays",
    }
}
