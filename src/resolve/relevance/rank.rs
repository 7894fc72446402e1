//! The one ranker: how well each helper serves a task in this repository, and whether well enough.

use super::matches::{AFFINITY, Matches, RELATED, Tally, Weighed};
use super::stance::Stance;
use super::task::{Emphasis, Task};
use crate::catalog::index::terms;
use crate::resolve::Inputs;
use crate::support::number::rounded;

/// The most skills that are served for one task.
pub const SERVED: usize = 3;

/// A skill is served beside the best only if its score is at least this share of the best's.
const COMPANY: f64 = 0.88;

/// Matches weaker than this share of the best cannot be lifted into view, and are not looked at.
const CONSIDERED: f32 = 0.12;

/// The most that fitting the stack adds, in units of the rarest term's weight.
const FIT: f32 = 0.24;

/// How many of the best results back each other up by their names, and how much.
const PANEL: usize = 15;
const AGREEMENT: f32 = 0.7;

/// A sentence with fewer telling terms than this is scored as if it had this many: a lone word matches by chance.
const SHORTEST: usize = 5;

/// That unit in a library of 10,000. A small library less often has the right skill, so its bar is only half lowered.
const LARGE_UNIT: f32 = 9.2;

/// The strength that scores 0.5.
const EVEN: f32 = 0.17;

/// Copies are looked for among this many results.
const COMPARED: usize = 200;

#[derive(Clone, Debug)]
pub struct Hit {
    pub slot: usize,
    /// From 0 to 1, and comparable across tasks and libraries.
    pub score: f64,
    /// Good enough to act on.
    pub is_strong: bool,
    /// The task's words that it has, the most telling first.
    pub matched: Vec<String>,
    /// How many of them are single words that say what the task is about.
    pub telling: usize,
    pub stance: Stance,
}

impl Hit {
    /// Whether it is nearly as good as `best`.
    pub fn keeps_up_with(&self, best: &Self) -> bool {
        self.score >= best.score * COMPANY
    }

    pub fn reason(&self) -> String {
        let words = self
            .matched
            .iter()
            .take(5)
            .cloned()
            .collect::<Vec<_>>()
            .join(", ");
        let matches = format!(
            "Matches {}",
            if words.is_empty() {
                "in meaning"
            } else {
                &words
            }
        );
        match &self.stance {
            Stance::Fits(stack) if !stack.is_empty() => {
                format!("{matches}; this repository uses {stack}")
            }
            Stance::Foreign => format!("{matches}, but is for another stack"),
            _ => matches,
        }
    }
}

/// The helpers that a task is ranked over, by their slots in the index.
pub trait Field {
    fn name(&self, slot: usize) -> &str;
    /// The share by which feedback raises or lowers its score.
    fn feedback_bias(&self, slot: usize) -> f64;
    /// Asked only about helpers that match.
    fn stance(&self, slot: usize, task: &Task<'_>) -> Stance;
}

impl Field for Inputs<'_> {
    fn name(&self, slot: usize) -> &str {
        &self.library.helpers[slot].name
    }

    fn feedback_bias(&self, slot: usize) -> f64 {
        (2.0 * self.config.weights.feedback * self.library.helpers[slot].track.feedback_bias)
            .max(-0.9)
    }

    fn stance(&self, slot: usize, task: &Task<'_>) -> Stance {
        Stance::of(
            &self.library.helpers[slot],
            task,
            self.profile,
            self.technologies,
        )
    }
}

struct Candidate {
    slot: usize,
    score: f32,
    stance: Stance,
    /// It is a strong match, which feedback has moved.
    is_judged: bool,
}

/// At most `limit` hits, best first.
pub fn rank(matches: &Matches<'_>, field: &impl Field, min_score: f64, limit: usize) -> Vec<Hit> {
    let Matches {
        index,
        task,
        terms,
        tallies,
        has_stack,
    } = matches;
    // About the weight of the rarest term, which grows with the library.
    let unit = (index.size().max(2) as f32).ln();
    let best = tallies.iter().map(|tally| tally.score).fold(0.0, f32::max);
    let considered = tallies
        .iter()
        .enumerate()
        .filter(|(_, tally)| tally.score > best * CONSIDERED);
    let mut candidates: Vec<Candidate> = considered
        .filter_map(|(slot, tally)| {
            let stance = field.stance(slot, task);
            Some(Candidate {
                slot,
                score: lift(tally, &stance, unit, *has_stack)?,
                stance,
                is_judged: false,
            })
        })
        .collect();
    order(&mut candidates);
    add_agreement(&mut candidates, field);

    let having = |bits: u32| {
        terms
            .iter()
            .enumerate()
            .filter(move |(place, _)| (bits >> place) & 1 == 1)
            .map(|(_, term)| term)
    };
    let absolute = |Candidate { slot, stance, .. }: &Candidate, score: f32| {
        let tally = &tallies[*slot];
        let worth = credibility(
            task,
            stance,
            having(tally.prominent_terms),
            having(tally.terms & !tally.prominent_terms),
        );
        // Words in common count for less where the model sees no likeness.
        let borne_out = tally
            .likeness
            .map_or(1.0, |cosine| (cosine / RELATED).clamp(0.4, 1.0));
        let strength = score * worth * borne_out / (unit * LARGE_UNIT).sqrt();
        rounded(f64::from(strength / (strength + EVEN)))
    };
    let is_eligible = |Candidate { slot, stance, .. }: &Candidate| {
        (tallies[*slot].prominent_terms != 0 || tallies[*slot].likeness >= Some(RELATED))
            && *stance != Stance::Foreign
    };
    // Feedback reorders the strong matches. It neither makes one nor unmakes one.
    for candidate in &mut candidates {
        let feedback_bias = field.feedback_bias(candidate.slot);
        candidate.is_judged = feedback_bias != 0.0
            && is_eligible(candidate)
            && absolute(candidate, candidate.score) >= min_score;
        candidate.score *= if candidate.is_judged {
            1.0 + feedback_bias as f32
        } else {
            1.0
        };
    }
    if candidates.iter().any(|candidate| candidate.is_judged) {
        order(&mut candidates);
    }

    let mut hits: Vec<Hit> = Vec::new();
    for candidate in candidates {
        let (slot, tally) = (candidate.slot, &tallies[candidate.slot]);
        let is_copy = |earlier: &Hit| {
            index
                .fingerprint(earlier.slot)
                .is_copy_of(index.fingerprint(slot))
        };
        if hits.len() == limit {
            break;
        }
        if hits.len() < COMPARED && hits.iter().any(is_copy) {
            continue;
        }
        // No score may pass the one before it.
        let score =
            absolute(&candidate, candidate.score).min(hits.last().map_or(1.0, |last| last.score));
        hits.push(Hit {
            slot,
            score,
            is_strong: candidate.is_judged || (score >= min_score && is_eligible(&candidate)),
            telling: having(tally.terms)
                .filter(|term| term.emphasis != Emphasis::Filler && !term.word.contains(' '))
                .count(),
            matched: having(tally.prominent_terms)
                .chain(having(tally.terms & !tally.prominent_terms))
                .map(|term| term.word.to_owned())
                .collect(),
            stance: candidate.stance,
        });
    }
    hits
}

/// What a raw score is worth, given the task's length and how many of its words bear the match out.
fn credibility<'t>(
    task: &Task<'_>,
    stance: &Stance,
    prominent: impl Iterator<Item = &'t Weighed<'t>>,
    in_body: impl Iterator<Item = &'t Weighed<'t>>,
) -> f32 {
    let telling = task
        .terms
        .iter()
        .filter(|term| term.emphasis != Emphasis::Filler)
        .count();
    let clue = |term: &Weighed<'_>| {
        if term.emphasis == Emphasis::Technology {
            2.0
        } else {
            1.0
        }
    };
    let prominent: Vec<f32> = prominent.map(clue).collect();
    if task.is_keywords && prominent.len() == telling {
        return 1.0 / (telling as f32).sqrt();
    }
    let in_body = in_body
        .filter(|term| term.emphasis != Emphasis::Filler)
        .count() as f32
        / 3.0;
    let of_stack = if matches!(stance, Stance::Fits(_) | Stance::Adoptable) {
        1.0
    } else {
        0.0
    };
    let clues = prominent.iter().sum::<f32>() + in_body + of_stack;
    (0.4 + 0.2 * clues).min(1.0) / (telling.max(SHORTEST) as f32).sqrt()
}

/// A helper's score in this repository; None if it is ruled out.
///
/// The stack only reorders helpers that are about the task, so each lift is capped by what the text earned.
fn lift(tally: &Tally, stance: &Stance, unit: f32, has_stack: bool) -> Option<f32> {
    let text = tally.score;
    let affinity = if tally.prominent_terms == 0 {
        0.0
    } else {
        (AFFINITY * tally.affinity).min(text)
    };
    Some(match stance {
        Stance::Excluded => return None,
        // It has to outrun the lift of the helpers for the stack, where there is one.
        Stance::Named => text * if has_stack { 1.7 } else { 1.2 },
        Stance::Fits(_) => text + affinity + (2.0 * tally.prominent_score).min(FIT * unit),
        Stance::Adoptable => text + affinity + tally.prominent_score.min(FIT * unit / 4.0),
        Stance::Neutral => text + affinity,
        Stance::Unproven => text * 0.85 + affinity,
        Stance::Foreign => text * 0.5,
    })
}

fn order(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.slot.cmp(&b.slot)));
}

/// Where several of the best have like names, the task is about that, and a stray match on a rare word is not.
fn add_agreement(candidates: &mut [Candidate], field: &impl Field) {
    let name_terms = |candidate: &Candidate| {
        let mut found = Vec::new();
        terms::words(field.name(candidate.slot), |word| {
            found.extend(terms::term(word))
        });
        (candidate.score, found)
    };
    let panel: Vec<(f32, Vec<String>)> = candidates.iter().take(PANEL).map(name_terms).collect();
    for (place, (_, own)) in panel.iter().enumerate() {
        let support = |(score, other): &(f32, Vec<String>)| {
            score * own.iter().filter(|term| other.contains(term)).count() as f32
                / ((own.len() * other.len()).max(1) as f32).sqrt()
        };
        let others = panel
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != place)
            .map(|(_, member)| support(member));
        candidates[place].score += AGREEMENT * others.sum::<f32>() / PANEL as f32;
    }
    order(&mut candidates[..panel.len()]);
}
