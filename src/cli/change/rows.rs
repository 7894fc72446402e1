//! Groups a plan's changes into rows, few enough for one screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::records::changes::Change;
use crate::records::changes::step::Step;
use crate::support::ids::HelperId;
use crate::support::text;

/// With the files' names and the notes, this many rows about fill a small terminal.
const MAX_ROWS: usize = 12;

/// How far the rows of a plan are folded.
#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    /// Each helper has its own row.
    None,
    /// The helpers with one reason share a row. An effect in a file has at most this many rows.
    Rows(usize),
}

pub struct Row<'a> {
    pub effect: String,
    pub helpers: Vec<&'a HelperId>,
    pub reason: String,
}

impl Folding {
    /// The least folding with which `steps` fit, or else the most.
    pub fn to_fit(steps: &[Step]) -> Self {
        if Self::None.count(steps) <= MAX_ROWS {
            return Self::None;
        }
        let mut foldings = (1..=MAX_ROWS).rev().map(Self::Rows);
        let fitting = foldings.find(|folding| folding.count(steps) <= MAX_ROWS);
        fitting.unwrap_or(Self::Rows(1))
    }

    fn count(self, steps: &[Step]) -> usize {
        let mut count = 0;
        for file_steps in steps.chunk_by(|a, b| a.path == b.path) {
            for change in [Change::Remove, Change::Add, Change::Yield] {
                count += self.rows(file_steps, change).len();
            }
        }
        count
    }

    /// The rows for those of one file's steps that make this change.
    pub fn rows(self, file_steps: &[Step], change: Change) -> Vec<Row<'_>> {
        let mut groups: BTreeMap<String, BTreeMap<(&str, usize), Vec<&HelperId>>> = BTreeMap::new();
        for (position, step) in file_steps.iter().enumerate() {
            if step.change == change {
                let has_own_row = self == Self::None && !step.helpers.is_empty();
                let key = (shown_reason(step), if has_own_row { position } else { 0 });
                let of_effect = groups.entry(step.effect.to_string()).or_default();
                of_effect.entry(key).or_default().extend(&step.helpers);
            }
        }
        let mut rows = Vec::new();
        for (effect, by_reason) in groups {
            let of_effect = by_reason.into_iter().map(|((reason, _), helpers)| Row {
                effect: effect.clone(),
                helpers,
                reason: reason.to_owned(),
            });
            rows.extend(self.fold(of_effect.collect()));
        }
        rows
    }

    /// Keeps the largest of one effect's rows, and makes one of the rest. A row that is about no
    /// helper, such as a permission, is always shown.
    fn fold(self, rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
        let Self::Rows(most) = self else {
            return rows;
        };
        let (mut shown, mut rest): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.helpers.is_empty());
        rest.sort_by_key(|row| Reverse(row.helpers.len()));
        if rest.len() <= most {
            shown.append(&mut rest);
            return shown;
        }
        shown.extend(rest.drain(..most - 1));
        let kind = if most > 1 { "other reason" } else { "reason" };
        shown.push(Row {
            effect: rest[0].effect.clone(),
            reason: format!("For {}", text::count(rest.len(), kind)),
            helpers: rest.into_iter().flat_map(|row| row.helpers).collect(),
        });
        shown
    }
}

fn shown_reason(step: &Step) -> &str {
    match step.change {
        Change::Add => &step.reason,
        Change::Remove => "taken back",
        Change::Yield => "your own setting stays",
    }
}
