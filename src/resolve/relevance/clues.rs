//! How likely it is that a helper is the one for a task. The stack has no say in this.

use serde::Serialize;

use super::matches::{Matches, Tally};
use super::rivals::Rivals;
use super::tuning::{BY_MEANING, BY_WORDS, FAINTEST_WORDS, LARGEST_LIBRARY, SMALLEST_LIBRARY};
use crate::catalog::index::terms;
use crate::support::word_lists::WordList;

/// What speaks for and against a match, on scales that are the same for every task and library.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Clues {
    /// Grows with the score of the words in common, for a task of this length.
    pub words: f32,
    /// The score of words that an unrelated skill of the library gets.
    pub background: f32,
    /// Grows with the pairs of words that both the task and the name or description have.
    pub phrases: f32,
    /// 1 if the name or description has the task's first word, which mostly says what is wanted.
    pub opening: f32,
    /// The share of the helper's name that the task has.
    pub name: f32,
    /// Grows with the task's words that the helper says it is not for.
    pub disclaimed: f32,
    /// 1 if the task is a question, which mostly wants an answer and no procedure.
    pub question: f32,
    /// Grows with the library, since some helper of many will match by chance.
    pub library: f32,
    /// The cosine between the task and the helper, where a model has given one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<f32>,
}

impl Clues {
    pub(super) fn of(name: &str, tally: &Tally, matches: &Matches<'_>, rivals: Rivals) -> Self {
        let unit = matches.unit();
        let library = rivals.count.clamp(SMALLEST_LIBRARY, LARGEST_LIBRARY);
        Self {
            words: (tally.word_score.max(0.0) / unit + FAINTEST_WORDS).ln(),
            background: rivals.background / unit,
            phrases: f32::from(tally.phrases).ln_1p(),
            opening: f32::from(tally.has_opening),
            name: share_of_name(name, matches),
            disclaimed: f32::from(tally.disclaimed).ln_1p(),
            question: f32::from(matches.task.is_question),
            library: (library as f32 / SMALLEST_LIBRARY as f32).ln(),
            meaning: tally.cosine,
        }
    }

    /// From 0 to 1.
    pub fn score(&self) -> f64 {
        let by = match self.meaning {
            Some(_) => BY_MEANING,
            None => BY_WORDS,
        };
        let log_odds = by.base
            + by.words * self.words
            + by.background * self.background
            + by.phrases * self.phrases
            + by.opening * self.opening
            + by.name * self.name
            + by.disclaimed * self.disclaimed
            + by.question * self.question
            + by.library * self.library
            + by.meaning * self.meaning.unwrap_or(0.0);
        1.0 / (1.0 + f64::from(-log_odds).exp())
    }
}

/// Words such as "patterns" and "expert", which many names have, are left out.
fn share_of_name(name: &str, matches: &Matches<'_>) -> f32 {
    // A plugin's skill may be known as `plugin:skill`.
    let name = name.rsplit(':').next().unwrap_or(name);
    let mut all = 0;
    let mut in_task = 0;
    terms::words(name, |word| {
        if !terms::says_nothing(word) && !WordList::General.contains(word) {
            all += 1;
            in_task += usize::from(matches.task.has_word(word));
        }
    });
    in_task as f32 / all.max(1) as f32
}
