//! Looks a task's terms up, and adds up what each helper has of them.

use anyhow::Result;

use super::task::{Emphasis, Task};
use crate::catalog::index::{Holder, Index, PackedPage, Posting, terms};
use crate::catalog::slot::Slot;

/// A long task is cut to this many of its rarest terms, one for each bit of a [`TermSet`].
const KEPT_TERMS: usize = 32;
/// What an everyday word weighs beside any other.
const FILLER_WEIGHT: f32 = 0.35;
/// The share of a helper's score for the names of the primary technologies that is added to its
/// score for the task.
const AFFINITY_SHARE: f32 = 0.2;
/// How many of the imported pages that match are read and ranked.
const SHORTLISTED: usize = 60;
/// The cosine that unrelated texts reach.
const UNRELATED_COSINE: f32 = 0.25;
/// The cosine that is a match even with no word in common.
pub(super) const RELATED_COSINE: f32 = 0.45;
/// What a cosine above the unrelated one is worth, in weights of the rarest term.
const MEANING_SCALE: f32 = 3.0;

/// Some of a task's terms: a bit for each, by its place in [`Matches::terms`].
#[derive(Clone, Copy, Default)]
pub(super) struct TermSet(u32);

impl TermSet {
    fn insert(&mut self, place: usize) {
        self.0 |= 1 << place;
    }

    fn contains(self, place: usize) -> bool {
        (self.0 >> place) & 1 == 1
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// What the task's terms add up to for one helper.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub(super) score: f32,
    /// The part of the score that comes from `prominent_terms`.
    pub(super) prominent_score: f32,
    /// The terms that it has anywhere.
    pub(super) terms: TermSet,
    /// The terms that it has in its name, tags or description, everyday words aside.
    pub(super) prominent_terms: TermSet,
    /// Its score for the names of the primary technologies.
    affinity: f32,
    /// Its cosine to the task, where a model has given one.
    pub(super) cosine: Option<f32>,
}

impl Tally {
    /// What speaking of the stack adds to the score. It is never more than the task itself earned.
    pub(super) fn affinity_bonus(&self) -> f32 {
        (AFFINITY_SHARE * self.affinity).min(self.score)
    }

    /// The terms that it has, less the prominent ones.
    pub(super) fn other_terms(&self) -> TermSet {
        TermSet(self.terms.0 & !self.prominent_terms.0)
    }
}

/// One of the task's terms, with what it weighs and who has it.
pub(super) struct WeightedTerm<'a> {
    pub(super) word: &'a str,
    pub(super) emphasis: Emphasis,
    weight: f32,
    postings: Vec<Posting>,
}

/// What the index says of a task, before anything is known about the helpers but their slots.
pub struct Matches<'a> {
    pub(super) index: &'a Index,
    pub(super) task: &'a Task<'a>,
    /// The terms that anyone has, the weightiest first.
    pub(super) terms: Vec<WeightedTerm<'a>>,
    /// In the library's order.
    pub(super) tallies: Vec<Tally>,
    /// In the order of the imported pages.
    packed_tallies: Vec<Tally>,
    pub(super) has_stack: bool,
}

impl<'a> Matches<'a> {
    /// `primaries` are the ids of the repository's primary technologies.
    pub fn new(index: &'a Index, task: &'a Task<'a>, primaries: &[&str]) -> Result<Self> {
        let mut matches = Self {
            index,
            task,
            terms: Vec::new(),
            tallies: vec![Tally::default(); index.slot_count()],
            packed_tallies: vec![Tally::default(); index.packed_count()],
            has_stack: !primaries.is_empty(),
        };
        let terms = weightiest_terms(index, task)?;
        for (place, term) in terms.iter().enumerate() {
            for posting in &term.postings {
                let score = term.weight * posting.strength;
                let tally = matches.tally_mut(posting.holder);
                tally.score += score;
                tally.terms.insert(place);
                if posting.is_prominent && term.emphasis != Emphasis::Filler {
                    tally.prominent_score += score;
                    tally.prominent_terms.insert(place);
                }
            }
        }
        matches.terms = terms;

        for id in primaries.iter().take(KEPT_TERMS) {
            let postings = index.postings(&[terms::of_technology(id)])?;
            let weight = index.rarity(postings.len());
            for posting in postings {
                matches.tally_mut(posting.holder).affinity += weight * posting.strength;
            }
        }
        Ok(matches)
    }

    fn tally_mut(&mut self, holder: Holder) -> &mut Tally {
        match holder {
            Holder::Library(slot) => &mut self.tallies[slot],
            Holder::Packed(page) => &mut self.packed_tallies[page.position()],
        }
    }

    /// About what the rarest term weighs, which grows with the library.
    pub(super) fn rarest_weight(&self) -> f32 {
        (self.index.size().max(2) as f32).ln()
    }

    /// The terms of a set, the weightiest first.
    pub(super) fn terms_in(&self, set: TermSet) -> impl Iterator<Item = &WeightedTerm<'a>> {
        self.terms
            .iter()
            .enumerate()
            .filter(move |(place, _)| set.contains(*place))
            .map(|(_, term)| term)
    }

    /// Adds what an embedding model makes of the helpers. `cosines` are in the library's order.
    pub fn add_meaning(&mut self, cosines: &[Option<f32>], weight: f32) {
        if weight <= 0.0 {
            return;
        }
        // A long task has more terms to match, and so higher scores.
        let length = (self.terms.len().max(1) as f32).sqrt();
        let scale = weight * MEANING_SCALE * self.rarest_weight() * length;
        for (tally, &cosine) in self.tallies.iter_mut().zip(cosines) {
            let Some(cosine) = cosine else { continue };
            tally.score += scale * (cosine - UNRELATED_COSINE).max(0.0);
            tally.cosine = Some(cosine);
        }
    }

    /// The imported pages that are worth reading and ranking, the most promising first.
    pub fn shortlist(&self) -> Vec<(PackedPage, Tally)> {
        let mut best = Vec::new();
        for (position, tally) in self.packed_tallies.iter().enumerate() {
            if !tally.prominent_terms.is_empty() {
                best.push((PackedPage::new(position), *tally));
            }
        }
        if best.len() > SHORTLISTED {
            best.select_nth_unstable_by(SHORTLISTED, by_promise);
            best.truncate(SHORTLISTED);
        }
        best.sort_by(by_promise);
        best
    }

    /// Lets a page of the shortlist be ranked, now that it has a slot in the library.
    pub fn include(&mut self, slot: Slot, tally: Tally) {
        if self.tallies.len() <= slot.position() {
            self.tallies.resize(slot.position() + 1, Tally::default());
        }
        self.tallies[slot] = tally;
    }
}

fn weightiest_terms<'a>(index: &Index, task: &'a Task<'_>) -> Result<Vec<WeightedTerm<'a>>> {
    let mut terms = Vec::new();
    for term in &task.terms {
        let postings = index.postings(&term.spellings)?;
        if postings.is_empty() {
            continue;
        }
        let mut weight = index.rarity(postings.len());
        if term.emphasis == Emphasis::Filler {
            weight *= FILLER_WEIGHT;
        }
        terms.push(WeightedTerm {
            word: &term.word,
            emphasis: term.emphasis,
            weight,
            postings,
        });
    }
    terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    terms.truncate(KEPT_TERMS);
    Ok(terms)
}

/// Orders pages by what they could score in this repository, the highest first.
fn by_promise(a: &(PackedPage, Tally), b: &(PackedPage, Tally)) -> std::cmp::Ordering {
    let promise = |tally: &Tally| tally.score + tally.affinity_bonus();
    promise(&b.1).total_cmp(&promise(&a.1)).then(a.0.cmp(&b.0))
}
