//! Lays out a plan's changes for a person.

use super::rows::Folding;
use crate::cli::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, Screen};
use crate::records::changes::Change;
use crate::records::changes::step::Step;
use crate::setup::{Cost, SetupPlan};
use crate::support::ids::HelperId;
use crate::support::text;

/// The characters of a row that its helpers' ids may take, which leaves room for the reason.
const ROW_IDS_WIDTH: usize = 38;
/// In a folded row, a longer id gives way to a count.
const FOLDED_ID_WIDTH: usize = 24;
/// What a row's effect, helpers and reason may take of 80 columns, beside its sign and the gaps.
const FOLDED_ROW_WIDTH: usize = 71;

/// The characters that the ids of the optional helpers may take.
const OPTIONAL_IDS_WIDTH: usize = 70;

/// `draw_plan` or `draw_whole_plan`.
pub type DrawPlan = fn(&mut Screen<'_>, &SetupPlan);

/// Draws the plan, folded to fit a screen.
pub fn draw_plan(screen: &mut Screen<'_>, plan: &SetupPlan) {
    draw_steps(screen, &plan.changes);
    draw_outcome(screen, plan);
}

/// Draws the plan with a row for each helper.
pub fn draw_whole_plan(screen: &mut Screen<'_>, plan: &SetupPlan) {
    draw_files(screen, &plan.changes, Folding::None);
    draw_outcome(screen, plan);
}

/// Draws each file's path, and below it what is removed, added and left alone there.
pub fn draw_steps(screen: &mut Screen<'_>, steps: &[Step]) {
    draw_files(screen, steps, Folding::to_fit(steps));
}

fn draw_files(screen: &mut Screen<'_>, steps: &[Step], folding: Folding) {
    for file_steps in steps.chunk_by(|a, b| a.path == b.path) {
        screen.heading(BOLD, &file_steps[0].path.to_string_lossy(), "");
        for change in [Change::Remove, Change::Add, Change::Yield] {
            draw_rows(screen, file_steps, change, folding);
        }
    }
}

fn draw_rows(screen: &mut Screen<'_>, file_steps: &[Step], change: Change, folding: Folding) {
    let (style, sign) = match change {
        Change::Remove => (BAD, "-"),
        Change::Add => (GOOD, "+"),
        Change::Yield => (NOTICE, "="),
    };
    let mut lines = Vec::new();
    for row in folding.rows(file_steps, change) {
        let helpers = if folding == Folding::None || row.helpers.is_empty() {
            ui::fold(&row.helpers, ROW_IDS_WIDTH)
        } else {
            counted(&row.helpers)
        };
        lines.push([sign.to_owned(), row.effect, helpers, row.reason]);
    }
    if folding != Folding::None && file_steps.iter().all(|step| !step.helpers.is_empty()) {
        cut_reasons(&mut lines);
    }
    screen.table([style, DIM, BOLD, PLAIN], lines);
}

/// Shortens the last column to what the others leave of a line.
fn cut_reasons(lines: &mut [[String; 4]]) {
    let widest = |column: usize| lines.iter().map(|line| line[column].len()).max();
    let taken = widest(1).unwrap_or(0) + widest(2).unwrap_or(0);
    for [.., reason] in lines {
        *reason = text::shorten(reason, FOLDED_ROW_WIDTH.saturating_sub(taken)).into_owned();
    }
}

/// As in "12 skills", or the id of a single helper.
fn counted(ids: &[&HelperId]) -> String {
    if let [id] = ids
        && id.len() <= FOLDED_ID_WIDTH
    {
        return id.to_string();
    }
    let are_skills = ids.iter().all(|id| id.starts_with("skill/"));
    text::count(ids.len(), if are_skills { "skill" } else { "helper" })
}

/// Draws what the model will get.
pub fn draw_costs(screen: &mut Screen<'_>, plan: &SetupPlan) {
    if !plan.costs.is_empty() {
        screen.heading(BOLD, "Listing", "estimated, after the host's own cut");
        screen.table([PLAIN, BOLD, PLAIN], plan.costs.iter().map(cost_row));
    }
    screen.gap();
}

/// Draws what the model will get, what was left on, and the plan's notes.
fn draw_outcome(screen: &mut Screen<'_>, plan: &SetupPlan) {
    draw_costs(screen, plan);
    if !plan.optional.is_empty() {
        let ids: Vec<&HelperId> = plan.optional.iter().map(|(id, _)| id).collect();
        screen.say("The project commits these, so they stay on unless you --pick them:");
        screen.say(&format!("  {}", ui::fold(&ids, OPTIONAL_IDS_WIDTH)));
    }
    for note in &plan.notes {
        screen.wrapped(PLAIN, "", note);
    }
    screen.gap();
}

fn cost_row(cost: &Cost) -> [String; 3] {
    let (before, after) = (&cost.listed_before, &cost.listed_after);
    let mut described = String::new();
    if cost.describes_skills && after.loaded > 0 {
        let loaded = text::count(after.loaded, "loaded skill");
        described = format!("{} of {loaded} described", after.loaded_described);
        if before.loaded_described != after.loaded_described {
            described += &format!(", was {}", before.loaded_described);
        }
    }
    let tokens = format!("{} -> {} tokens", before.tokens, after.tokens);
    [cost.host.to_string(), tokens, described]
}
