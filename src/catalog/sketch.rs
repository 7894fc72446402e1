//! Makes the sketch of a task, by which outcomes are tied to like tasks.

use std::collections::BTreeSet;

use super::index::terms;
use crate::records::events::TaskSketch;
use crate::support::text;
use crate::support::word_lists::WordList;

/// A task says what it is about at its start. What follows is mostly pasted code or output.
const MAX_TASK_BYTES: usize = 4000;

/// The sketch of the task's telling terms, or of its everyday ones if it has no others.
pub fn of_task(task: &str) -> TaskSketch {
    let mut telling = BTreeSet::new();
    let mut everyday = BTreeSet::new();
    terms::words(text::prefix(task, MAX_TASK_BYTES), |word| {
        let Some(term) = terms::term(word) else {
            return;
        };
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_filler = WordList::Filler.contains(word) || WordList::Filler.contains(&term);
        if is_number || is_filler || WordList::Chatty.contains(word) {
            everyday.insert(term);
        } else {
            telling.insert(term);
        }
    });
    if telling.is_empty() {
        return TaskSketch::of_terms(&everyday);
    }
    TaskSketch::of_terms(&telling)
}
