//! Orders the helpers that match a task, and says whether each matches well enough to act on.

use super::matches::{Matches, RELATED_COSINE, Tally};
use super::stance::Stance;
use super::task::{Emphasis, Task};
use crate::catalog::index::terms;
use crate::catalog::slot::{Slot, with_slots};
use crate::resolve::Inputs;
use crate::support::number::rounded;

/// The most skills that are served for one task.
pub const SERVED: usize = 3;
/// A skill is served beside the best only if its score is at least this share of the best's.
const COMPANY_SHARE: f64 = 0.88;
/// Matches weaker than this share of the best cannot be lifted into view, and are not looked at.
const CONSIDERED_SHARE: f32 = 0.12;
/// Copies are looked for among this many of the best results.
const COPIES_COMPARED: usize = 200;
/// A reason names at most this many of the words that matched.
const WORDS_NAMED: usize = 5;

/// The most that fitting the stack adds, in weights of the rarest term.
const MAX_FIT_BONUS: f32 = 0.24;
/// A helper for a technology that the task names must outrun the bonus of those for the stack.
const NAMED_FACTOR: f32 = 1.7;
const NAMED_FACTOR_WITHOUT_STACK: f32 = 1.2;
const UNPROVEN_FACTOR: f32 = 0.85;
const FOREIGN_FACTOR: f32 = 0.5;
/// Feedback takes at most this share off a score.
const MAX_FEEDBACK_PENALTY: f64 = 0.9;

/// This many of the best results back each other up by their names.
const PANEL_SIZE: usize = 15;
const AGREEMENT_WEIGHT: f32 = 0.7;

/// A sentence with fewer telling terms is scored as if it had this many: a lone word matches by
/// chance.
const SHORTEST_SENTENCE: usize = 5;
/// A match counts for this much with nothing to bear it out, and each clue adds to that, up to 1.
const BASE_CREDIBILITY: f32 = 0.4;
const CREDIBILITY_PER_CLUE: f32 = 0.2;
/// This many terms in the body are one clue.
const BODY_TERMS_PER_CLUE: f32 = 3.0;
/// Words in common count for at least this much where the model sees no likeness.
const MIN_MODEL_SUPPORT: f32 = 0.4;
/// The weight of the rarest term in a library of 10,000. A small library less often has the right
/// skill, so its scores are scaled only halfway to its own size.
const RAREST_WEIGHT_OF_LARGE_LIBRARY: f32 = 9.2;
/// The strength that scores 0.5.
const HALF_SCORE_STRENGTH: f32 = 0.17;

#[derive(Clone, Debug)]
pub struct Hit {
    pub slot: Slot,
    /// From 0 to 1, and comparable across tasks and libraries.
    pub score: f64,
    /// It is good enough to act on.
    pub is_strong: bool,
    /// The task's words that it has, the most telling first.
    pub matched: Vec<String>,
    /// How many of those are single words that say what the task is about.
    pub telling: usize,
    pub stance: Stance,
}

impl Hit {
    /// Whether it is nearly as good as `best`.
    pub fn keeps_up_with(&self, best: &Self) -> bool {
        self.score >= best.score * COMPANY_SHARE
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
            Stance::Foreign => format!("Matches {words}, but is for another stack"),
            _ => format!("Matches {words}"),
        }
    }
}

/// What the ranker asks about the helpers that match. The library answers, or for the prompt hook
/// a summary of it that is quicker to load.
pub trait Contestants {
    fn name(&self, slot: Slot) -> &str;

    /// The share by which feedback raises or lowers its score.
    fn feedback_bias(&self, slot: Slot) -> f64;

    fn stance(&self, slot: Slot, task: &Task<'_>) -> Stance;
}

impl Contestants for Inputs<'_> {
    fn name(&self, slot: Slot) -> &str {
        &self.library.helpers[slot].name
    }

    fn feedback_bias(&self, slot: Slot) -> f64 {
        // In the manifest the weight is added to a score of about a half. Here it is a share, so it
        // is doubled to have the same effect.
        let bias =
            2.0 * self.config.weights.feedback * self.library.helpers[slot].track.feedback_bias;
        bias.max(-MAX_FEEDBACK_PENALTY)
    }

    fn stance(&self, slot: Slot, task: &Task<'_>) -> Stance {
        Stance::of(
            &self.library.helpers[slot],
            task,
            self.profile,
            self.technologies,
        )
    }
}

/// A helper that matches, while its score is being worked out.
struct Candidate {
    slot: Slot,
    /// In the index's own units, which grow with the library and the task.
    raw_score: f32,
    stance: Stance,
    /// It was a strong match before feedback moved its score, and stays one.
    is_kept_strong: bool,
}

/// Gives at most `limit` hits, the best first. From `min_score` a hit is strong.
pub fn rank(
    matches: &Matches<'_>,
    contestants: &impl Contestants,
    min_score: f64,
    limit: usize,
) -> Vec<Hit> {
    let mut candidates = candidates(matches, contestants);
    add_agreement(&mut candidates, contestants);
    add_feedback(&mut candidates, matches, contestants, min_score);

    let index = matches.index;
    let mut hits: Vec<Hit> = Vec::new();
    for candidate in candidates {
        if hits.len() == limit {
            break;
        }
        let fingerprint = index.fingerprint(candidate.slot);
        if hits.len() < COPIES_COMPARED
            && hits
                .iter()
                .any(|hit| index.fingerprint(hit.slot).is_copy_of(fingerprint))
        {
            continue;
        }
        // The order is by raw score, so a scaled score is capped by the one before it.
        let ceiling = hits.last().map_or(1.0, |last| last.score);
        let score = scaled_score(&candidate, matches).min(ceiling);
        let is_strong =
            candidate.is_kept_strong || (score >= min_score && can_be_strong(&candidate, matches));
        hits.push(hit(candidate, score, is_strong, matches));
    }
    hits
}

fn hit(candidate: Candidate, score: f64, is_strong: bool, matches: &Matches<'_>) -> Hit {
    let tally = &matches.tallies[candidate.slot];
    let matched = matches
        .terms_in(tally.prominent_terms)
        .chain(matches.terms_in(tally.other_terms()));
    let telling = matches
        .terms_in(tally.terms)
        .filter(|term| term.emphasis != Emphasis::Filler && !term.word.contains(' '));
    Hit {
        slot: candidate.slot,
        score,
        is_strong,
        matched: matched.map(|term| term.word.to_owned()).collect(),
        telling: telling.count(),
        stance: candidate.stance,
    }
}

/// The helpers that match well enough to be looked at and are not ruled out, the best first.
fn candidates(matches: &Matches<'_>, contestants: &impl Contestants) -> Vec<Candidate> {
    let best = matches
        .tallies
        .iter()
        .map(|tally| tally.score)
        .fold(0.0, f32::max);
    let mut candidates = Vec::new();
    for (slot, tally) in with_slots(&matches.tallies) {
        if tally.score <= best * CONSIDERED_SHARE {
            continue;
        }
        let stance = contestants.stance(slot, matches.task);
        if let Some(raw_score) = score_in_repository(tally, &stance, matches) {
            candidates.push(Candidate {
                slot,
                raw_score,
                stance,
                is_kept_strong: false,
            });
        }
    }
    sort(&mut candidates);
    candidates
}

/// A helper's score for the task, raised or lowered for the stack. None if it is ruled out.
///
/// The stack only reorders helpers that are about the task, so each bonus is capped by what the
/// text earned.
fn score_in_repository(tally: &Tally, stance: &Stance, matches: &Matches<'_>) -> Option<f32> {
    let text = tally.score;
    let affinity = if tally.prominent_terms.is_empty() {
        0.0
    } else {
        tally.affinity_bonus()
    };
    let max_bonus = MAX_FIT_BONUS * matches.rarest_weight();
    Some(match stance {
        Stance::Excluded => return None,
        Stance::Named if matches.has_stack => text * NAMED_FACTOR,
        Stance::Named => text * NAMED_FACTOR_WITHOUT_STACK,
        Stance::Fits(_) => text + affinity + (2.0 * tally.prominent_score).min(max_bonus),
        Stance::Adoptable => text + affinity + tally.prominent_score.min(max_bonus / 4.0),
        Stance::Neutral => text + affinity,
        Stance::Unproven => text * UNPROVEN_FACTOR + affinity,
        Stance::Foreign => text * FOREIGN_FACTOR,
    })
}

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| {
        b.raw_score
            .total_cmp(&a.raw_score)
            .then(a.slot.cmp(&b.slot))
    });
}

/// Lets the best candidates with like names raise each other. Where several agree, the task is
/// about that, and a stray match on a rare word is not.
fn add_agreement(candidates: &mut [Candidate], contestants: &impl Contestants) {
    let size = candidates.len().min(PANEL_SIZE);
    let panel = &mut candidates[..size];
    let names: Vec<Vec<String>> = panel
        .iter()
        .map(|member| terms::of_text(contestants.name(member.slot)))
        .collect();
    let scores: Vec<f32> = panel.iter().map(|member| member.raw_score).collect();
    for (place, member) in panel.iter_mut().enumerate() {
        let name = &names[place];
        let mut support = 0.0;
        for other in (0..size).filter(|&other| other != place) {
            let shared = name
                .iter()
                .filter(|term| names[other].contains(term))
                .count();
            let length = ((name.len() * names[other].len()).max(1) as f32).sqrt();
            support += scores[other] * shared as f32 / length;
        }
        member.raw_score += AGREEMENT_WEIGHT * support / PANEL_SIZE as f32;
    }
    sort(panel);
}

/// Lets feedback reorder the strong matches. It neither makes one nor unmakes one.
fn add_feedback(
    candidates: &mut [Candidate],
    matches: &Matches<'_>,
    contestants: &impl Contestants,
    min_score: f64,
) {
    let mut has_moved = false;
    for candidate in candidates.iter_mut() {
        let bias = contestants.feedback_bias(candidate.slot);
        if bias != 0.0
            && can_be_strong(candidate, matches)
            && scaled_score(candidate, matches) >= min_score
        {
            candidate.raw_score *= 1.0 + bias as f32;
            candidate.is_kept_strong = true;
            has_moved = true;
        }
    }
    if has_moved {
        sort(candidates);
    }
}

/// A match in the body alone is never strong, and nor is a helper for another stack.
fn can_be_strong(candidate: &Candidate, matches: &Matches<'_>) -> bool {
    let tally = &matches.tallies[candidate.slot];
    let is_about_task = !tally.prominent_terms.is_empty() || tally.cosine >= Some(RELATED_COSINE);
    is_about_task && candidate.stance != Stance::Foreign
}

/// The raw score on a scale from 0 to 1 that means the same for every task and library.
fn scaled_score(candidate: &Candidate, matches: &Matches<'_>) -> f64 {
    let tally = &matches.tallies[candidate.slot];
    let model_support = match tally.cosine {
        Some(cosine) => (cosine / RELATED_COSINE).clamp(MIN_MODEL_SUPPORT, 1.0),
        None => 1.0,
    };
    let library_scale = (matches.rarest_weight() * RAREST_WEIGHT_OF_LARGE_LIBRARY).sqrt();
    let strength =
        candidate.raw_score * credibility(candidate, matches) * model_support / library_scale;
    rounded(f64::from(strength / (strength + HALF_SCORE_STRENGTH)))
}

/// What a raw score is worth, given the task's length and how many clues bear the match out. A clue
/// is a prominent term (two if it names a technology), a few terms in the body, or fitting the
/// stack.
fn credibility(candidate: &Candidate, matches: &Matches<'_>) -> f32 {
    let tally = &matches.tallies[candidate.slot];
    let task = matches.task;
    let telling = task
        .terms
        .iter()
        .filter(|term| term.emphasis != Emphasis::Filler)
        .count();
    if task.is_keywords && matches.terms_in(tally.prominent_terms).count() == telling {
        // Whoever types search words means every one, and this helper has them all.
        return 1.0 / (telling as f32).sqrt();
    }

    let mut clues = 0.0;
    for term in matches.terms_in(tally.prominent_terms) {
        clues += if term.emphasis == Emphasis::Technology {
            2.0
        } else {
            1.0
        };
    }
    let in_body = matches
        .terms_in(tally.other_terms())
        .filter(|term| term.emphasis != Emphasis::Filler);
    clues += in_body.count() as f32 / BODY_TERMS_PER_CLUE;
    if matches!(candidate.stance, Stance::Fits(_) | Stance::Adoptable) {
        clues += 1.0;
    }
    let length = (telling.max(SHORTEST_SENTENCE) as f32).sqrt();
    (BASE_CREDIBILITY + CREDIBILITY_PER_CLUE * clues).min(1.0) / length
}
