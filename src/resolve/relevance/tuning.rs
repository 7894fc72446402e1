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
pub const FOREIGN_FACTOR: f32 = 0.5;
/// What is added to a factor of 1, in a crowded index.
pub const FITS_LIFT: f32 = 0.6;
pub const ADOPTABLE_LIFT: f32 = 0.1;
pub const UNPROVEN_LIFT: f32 = -0.15;
/// What each unit of speaking of the repository's primary technologies adds to a factor.
pub const AFFINITY_LIFT: f32 = 0.75;
pub const MAX_AFFINITY: f32 = 2.0;
/// An index of this size, about the shipped catalog's, is not crowded.
pub const SMALL_INDEX: f32 = 840.0;
/// An index of this size is wholly crowded. The lifts and the agreement grow between the two.
pub const CROWDED_INDEX: f32 = 10_000.0;
/// The share of a lift that holds in the smallest index, where it settles close calls.
pub const LEAST_LIFT_SHARE: f32 = 0.15;
/// What the clues of these names add to the score of the text.
pub const PHRASE_BONUS: f32 = 0.08;
pub const NAME_BONUS: f32 = 0.12;
/// In a crowded index, the agreement of names does most of that.
pub const CROWDED_NAME_BONUS: f32 = 0.03;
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
    pub background: f32,
    pub phrases: f32,
    pub opening: f32,
    pub name: f32,
    pub disclaimed: f32,
    pub question: f32,
    pub library: f32,
    pub meaning: f32,
}

pub const BY_WORDS: Weights = Weights {
    base: 3.54,
    words: 4.76,
    background: -4.54,
    phrases: 1.39,
    opening: 0.76,
    name: 0.60,
    disclaimed: -0.60,
    question: -0.77,
    library: -0.25,
    meaning: 0.00,
};
pub const BY_MEANING: Weights = Weights {
    base: 2.10,
    words: 3.42,
    background: -4.74,
    phrases: 1.11,
    opening: 0.81,
    name: 0.00,
    disclaimed: 0.00,
    question: -0.72,
    library: -0.40,
    meaning: 4.36,
};
/// Added to the score of words before its logarithm is taken, so that no word at all is finite.
pub const FAINTEST_WORDS: f32 = 0.1;
/// This many skills may all be about one task, or one in so many if that is more. The next best is
/// taken to be unrelated.
pub const FEWEST_RELATED: usize = 4;
pub const SKILLS_PER_RELATED: usize = 20;
/// A task with fewer telling terms is scored as if it had this many: a lone word matches by chance.
pub const SHORTEST_TASK: usize = 3;
/// The weights were fitted on libraries with between these numbers of skills.
pub const SMALLEST_LIBRARY: usize = 20;
pub const LARGEST_LIBRARY: usize = 300;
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
pub const SECOND_SKILL_SCORE: f64 = 0.9;
/// The most skills that are served and named together.
pub const OFFERED: usize = 5;
/// For a task with no more telling terms than this, nothing is named unless a skill's text scores
/// `NEAR_SCORE` weights of the rarest term.
pub const LONGEST_SMALL_TALK: usize = 3;
pub const NEAR_SCORE: f32 = 0.5;
/// A candidate's text scores at least this share of the best installed skill's.
pub const CANDIDATE_SHARE: f32 = 0.3;

// Limits on the work.

/// How many of the imported pages that match are read and ranked.
pub const SHORTLISTED: usize = 60;
/// Matches weaker than this share of the best cannot be lifted into view, and are not looked at.
pub const CONSIDERED_SHARE: f32 = 0.12;
/// Clues are weighed, and copies looked for, among this many of the best results.
pub const EXAMINED: usize = 200;
