//! Every number that decides how a task is matched. `docs/search.md` says how to retune them.

use crate::catalog::index::Bm25;

// What is read of a task.

/// Only this much of a task is read.
pub const MAX_TASK_BYTES: usize = 16_000;
/// Only this many distinct terms of a task are kept.
pub const MAX_TERMS: usize = 400;
/// Of those, this many of the rarest are scored: one for each bit of a `TermSet`.
pub const KEPT_TERMS: usize = 32;
/// Phrases and triggers are looked for in this many terms from the start of a task.
pub const OPENING_TERMS: usize = 40;

// The score of a text.

/// BM25F. The weights are for the name, the description and the body.
pub const BM25: Bm25 = Bm25 {
    field_weights: [20.0, 12.0, 1.5],
    saturation: 8.0,
    length_penalty: 0.9,
};
/// What an everyday word weighs beside any other.
pub const FILLER_WEIGHT: f32 = 0.35;
/// The share of a term's weight that is lost by a helper that says it is not for that.
pub const DISCLAIMED_PENALTY: f32 = 0.5;
/// The cosine that unrelated texts reach.
pub const UNRELATED_COSINE: f32 = 0.1;
/// What a cosine above the unrelated one is worth, in weights of the rarest term.
pub const MEANING_SCALE: f32 = 4.0;

// The order. Each factor multiplies the score of the text, so none makes a match out of nothing.

/// The task names the helper's technology, which the repository lacks.
pub const NAMED_FACTOR: f32 = 2.2;
pub const NAMED_FACTOR_WITHOUT_STACK: f32 = 1.2;
pub const FITS_FACTOR: f32 = 1.4;
pub const ADOPTABLE_FACTOR: f32 = 1.1;
pub const UNPROVEN_FACTOR: f32 = 0.85;
pub const FOREIGN_FACTOR: f32 = 0.5;
/// What each unit of speaking of the repository's primary technologies adds to a factor.
pub const AFFINITY_LIFT: f32 = 0.5;
pub const MAX_AFFINITY: f32 = 2.0;
/// Feedback takes at most this share off a score.
pub const MAX_FEEDBACK_PENALTY: f64 = 0.9;
/// This many of the best results back each other up by their names.
pub const PANEL_SIZE: usize = 15;
pub const AGREEMENT_WEIGHT: f32 = 1.2;

// How sure a match is. The weights are a logistic regression, from `benches/fit_ranker.py`.

/// What each of the `Clues` adds to the log odds.
pub struct Weights {
    pub base: f32,
    pub words: f32,
    pub phrases: f32,
    pub opening: f32,
    pub name: f32,
    pub disclaimed: f32,
    pub library: f32,
    pub meaning: f32,
}

pub const BY_WORDS: Weights = Weights {
    base: -3.62,
    words: 6.03,
    phrases: 1.48,
    opening: 0.92,
    name: 1.02,
    disclaimed: -1.07,
    library: -1.87,
    meaning: 0.0,
};
pub const BY_MEANING: Weights = Weights {
    base: -3.69,
    words: 5.27,
    phrases: 1.23,
    opening: 0.71,
    name: -0.30,
    disclaimed: 0.11,
    library: -3.74,
    meaning: 4.12,
};
/// A task with fewer telling terms is scored as if it had this many: a lone word matches by chance.
pub const SHORTEST_TASK: usize = 3;
/// The weights were fitted on indexes of these sizes, the shipped catalog included.
pub const LIBRARY_SIZES: (usize, usize) = (650, 1000);
/// The least score of a helper whose trigger is in the task.
pub const TRIGGERED_SCORE: f64 = 0.75;
/// In a task with more telling terms, a trigger is mostly said in passing. It then counts as a word
/// of the name does.
pub const LONGEST_TRIGGERED_TASK: usize = 5;
/// The cosine from which a helper is about the task even with no word in its name or description.
pub const RELATED_COSINE: f32 = 0.45;

// What is done with a match.

/// A match is sure only if its text scores this share of the best installed skill's.
pub const SHARE_OF_BEST: f32 = 0.8;
/// The same beside a skill that may not be offered, whose place a weaker one must not take.
pub const SHARE_OF_EXCLUDED: f32 = 0.98;
/// The most skills that are served for one task.
pub const SERVED: usize = 3;
/// A skill is served beside another from this score, and only for another part of the task.
pub const COMPANION_SCORE: f64 = 0.8;
/// The most skills that are served and named together.
pub const OFFERED: usize = 5;
/// Nothing is named unless a skill has this score, which small talk seldom gives.
pub const CANDIDATE_SCORE: f64 = 0.11;
/// A candidate's text scores at least this share of the best installed skill's.
pub const CANDIDATE_SHARE: f32 = 0.3;

// Limits on the work.

/// How many of the imported pages that match are read and ranked.
pub const SHORTLISTED: usize = 60;
/// Matches weaker than this share of the best cannot be lifted into view, and are not looked at.
pub const CONSIDERED_SHARE: f32 = 0.12;
/// Clues are weighed, and copies looked for, among this many of the best results.
pub const EXAMINED: usize = 200;
