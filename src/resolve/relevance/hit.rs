//! A helper that matches a task, and why.

use super::clues::Clues;
use super::matches::TermSet;
use super::stance::Stance;
use crate::catalog::slot::Slot;

/// A reason names at most this many of the words that matched.
const WORDS_NAMED: usize = 5;

#[derive(Clone, Debug)]
pub struct Hit {
    pub slot: Slot,
    /// From 0 to 1, and comparable across tasks and libraries.
    pub score: f64,
    pub clues: Clues,
    /// It is about the task, and not for another stack.
    pub is_strong: bool,
    /// It is strong, no installed skill is clearly better, and it was not wrong for like tasks.
    pub is_sure: bool,
    /// It is worth naming to a model, if any skill is.
    pub is_plausible: bool,
    /// The task is no small talk, by its length or by what it shares with this helper.
    pub is_near: bool,
    /// The task's words that it has, the most telling first.
    pub matched: Vec<String>,
    pub stance: Stance,
    /// The terms that it has in its name, tags or description.
    pub(super) subject: TermSet,
}

impl Hit {
    /// Whether the two match different parts of the task, as "review this Dockerfile and write the
    /// changelog" has. Otherwise they are alternatives, and one is enough.
    pub fn complements(&self, other: &Self) -> bool {
        !self.subject.is_empty() && !self.subject.overlaps(other.subject)
    }

    pub fn reason(&self) -> String {
        let words = self.matched[..self.matched.len().min(WORDS_NAMED)].join(", ");
        let words = if words.is_empty() {
            "in meaning"
        } else {
            &words
        };
        match &self.stance {
            Stance::Fits(stack) if !stack.is_empty() => {
                format!("Matches {words}; this repository uses {stack}")
            }
            Stance::Foreign => format!("Matches {words}, but is for another stack or other files"),
            _ => format!("Matches {words}"),
        }
    }
}
