//! Looks a task's terms up, and adds up what each helper has of them.

use anyhow::Result;

use super::task::{Emphasis, Task, TaskTerm};
use crate::catalog::index::{Index, Posting, terms};

/// A long task is cut to its rarest terms.
const KEPT_TERMS: usize = 32;

/// What an everyday word weighs beside any other.
const FILLER: f32 = 0.35;

/// The share of a helper's score for the primary technologies' names that is added to its score for the task.
pub(super) const AFFINITY: f32 = 0.2;

/// How many of the packs' matches are read and ranked.
const SHORTLISTED: usize = 60;
/// The cosine that unrelated texts reach, the one that is a match with no word in common, and what the difference is worth.
const UNRELATED: f32 = 0.25;
pub(super) const RELATED: f32 = 0.45;
const MEANING: f32 = 3.0;

/// What the postings of some terms add up to for one helper.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) score: f32,
    /// The part of the score that comes from terms in the name, the tags or the description.
    pub(super) prominent_score: f32,
    /// A bit for each term that it has, and for each that it has there.
    pub(super) terms: u32,
    pub(super) prominent_terms: u32,
    /// Its score for the names of the primary technologies.
    pub(super) affinity: f32,
    /// Its cosine to the task, where a model has given one.
    pub(super) likeness: Option<f32>,
}

/// A term, what it weighs and who has it.
pub(super) struct Weighed<'a> {
    pub(super) word: &'a str,
    pub(super) emphasis: Emphasis,
    weight: f32,
    postings: Vec<Posting>,
}

impl<'a> Weighed<'a> {
    fn new(index: &Index, word: &'a str, spellings: &[String], emphasis: Emphasis) -> Result<Self> {
        let postings = index.postings(spellings)?;
        let weight = index.rarity(postings.len())
            * if emphasis == Emphasis::Filler {
                FILLER
            } else {
                1.0
            };
        Ok(Self {
            word,
            emphasis,
            weight,
            postings,
        })
    }
}

fn tally(slots: usize, terms: &[Weighed<'_>]) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); slots];
    for (place, term) in terms.iter().enumerate() {
        for posting in &term.postings {
            let tally = &mut tallies[posting.slot];
            tally.score += term.weight * posting.strength;
            tally.terms |= 1 << place;
            if posting.is_prominent && term.emphasis != Emphasis::Filler {
                tally.prominent_score += term.weight * posting.strength;
                tally.prominent_terms |= 1 << place;
            }
        }
    }
    tallies
}

/// What the index says of a task, before anything is known about the helpers but their slots.
pub struct Matches<'a> {
    pub(super) index: &'a Index,
    pub(super) task: &'a Task<'a>,
    pub(super) terms: Vec<Weighed<'a>>,
    pub(super) tallies: Vec<Tally>,
    pub(super) has_stack: bool,
}

impl<'a> Matches<'a> {
    /// `primaries` are the ids of the repository's primary technologies.
    pub fn new(index: &'a Index, task: &'a Task<'a>, primaries: &[&str]) -> Result<Self> {
        let weigh =
            |term: &'a TaskTerm| Weighed::new(index, &term.word, &term.spellings, term.emphasis);
        let mut terms = task.terms.iter().map(weigh).collect::<Result<Vec<_>>>()?;
        terms.retain(|term| !term.postings.is_empty());
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(KEPT_TERMS);
        let mut tallies = tally(index.slots(), &terms);
        for id in primaries.iter().take(KEPT_TERMS) {
            let term = Weighed::new(index, "", &[terms::of_technology(id)], Emphasis::Plain)?;
            term.postings.iter().for_each(|posting| {
                tallies[posting.slot].affinity += term.weight * posting.strength
            });
        }
        Ok(Self {
            index,
            task,
            terms,
            tallies,
            has_stack: !primaries.is_empty(),
        })
    }

    /// Adds what an embedding model makes of the first slots.
    pub fn blend(&mut self, cosines: &[f32], weight: f32) {
        // A long task has more terms to match, and so higher scores.
        let scale = weight
            * MEANING
            * (self.index.size().max(2) as f32).ln()
            * (self.terms.len().max(1) as f32).sqrt();
        for (tally, &cosine) in self
            .tallies
            .iter_mut()
            .zip(cosines)
            .filter(|_| weight > 0.0)
        {
            tally.score += scale * (cosine - UNRELATED).max(0.0);
            tally.likeness = Some(cosine);
        }
    }

    /// Keeps only the best of the slots from `first` on, each in the slot that `admit` gives it.
    pub fn shortlist(&mut self, first: usize, mut admit: impl FnMut(usize) -> Option<usize>) {
        let promise = |tally: &Tally| tally.score + (AFFINITY * tally.affinity).min(tally.score);
        let mut best: Vec<(usize, Tally)> = self
            .tallies
            .drain(first..)
            .enumerate()
            .filter(|(_, tally)| tally.prominent_terms != 0)
            .collect();
        let order = |a: &(usize, Tally), b: &(usize, Tally)| {
            promise(&b.1).total_cmp(&promise(&a.1)).then(a.0.cmp(&b.0))
        };
        if best.len() > SHORTLISTED {
            best.select_nth_unstable_by(SHORTLISTED, order);
            best.truncate(SHORTLISTED);
        }
        best.sort_by(order);
        for (slot, tally) in best
            .into_iter()
            .filter_map(|(slot, tally)| Some((admit(slot)?, tally)))
        {
            self.tallies
                .resize(self.tallies.len().max(slot + 1), Tally::default());
            self.tallies[slot] = tally;
        }
    }
}
