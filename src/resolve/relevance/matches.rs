//! Looks a task's terms up, and adds up what each helper has of them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::task::{Emphasis, Task};
use super::tuning::{
    AFFINITY_LIFT, BM25, DISCLAIMED_PENALTY, FILLER_WEIGHT, KEPT_TERMS, MAX_AFFINITY,
    MEANING_SCALE, SHORTEST_TASK, SHORTLISTED, UNRELATED_COSINE,
};
use crate::catalog::index::{Holder, Index, PackedPage, Posting, marks, terms};
use crate::catalog::slot::Slot;

/// Some of a task's terms: a bit for each, by its place in [`Matches::terms`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TermSet(u32);

impl TermSet {
    fn insert(&mut self, place: usize) {
        self.0 |= 1 << place;
    }

    fn contains(self, place: usize) -> bool {
        (self.0 >> place) & 1 == 1
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// What the task's terms add up to for one helper.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// By words, and by meaning where a model has given a cosine.
    pub(super) score: f32,
    /// The part of the score that comes from words.
    pub(super) word_score: f32,
    /// How many of the task's pairs of words its name or description has.
    pub(super) phrases: u8,
    /// How many of the task's words it says it is not for.
    pub(super) disclaimed: u8,
    /// Its name or description has the task's first word.
    pub(super) has_opening: bool,
    /// The task has one of its triggers.
    pub(super) is_triggered: bool,
    /// The terms that it has anywhere.
    pub(super) terms: TermSet,
    /// The terms that it has in its name, tags or description, everyday words aside.
    pub(super) prominent_terms: TermSet,
    /// How much it speaks of the primary technologies, where 1 is a great deal.
    affinity: f32,
    /// Its cosine to the task, where a model has given one.
    pub(super) cosine: Option<f32>,
}

impl Tally {
    fn add_word_score(&mut self, score: f32) {
        self.word_score += score;
        self.score += score;
    }

    /// The share by which speaking of the stack raises its place.
    pub(super) fn affinity_lift(&self) -> f32 {
        AFFINITY_LIFT * self.affinity.min(MAX_AFFINITY)
    }

    /// The terms that it has, less the prominent ones.
    pub(super) fn other_terms(&self) -> TermSet {
        TermSet(self.terms.0 & !self.prominent_terms.0)
    }
}

/// One of the task's terms, with what it weighs and who has it.
pub(super) struct WeightedTerm<'a> {
    pub(super) word: &'a str,
    spellings: &'a [String],
    emphasis: Emphasis,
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
            matches.add_term(place, term);
        }
        matches.terms = terms;
        matches.add_disclaimers()?;
        matches.add_phrases()?;
        matches.add_triggers()?;
        matches.add_affinity(primaries)?;
        Ok(matches)
    }

    fn add_term(&mut self, place: usize, term: &WeightedTerm<'_>) {
        let first = self.task.opening.first();
        let is_opening = first.is_some_and(|first| term.spellings.contains(first));
        for posting in &term.postings {
            let tally = self.tally_mut(posting.holder);
            tally.add_word_score(term.weight * posting.strength);
            tally.terms.insert(place);
            tally.has_opening |= is_opening && posting.is_prominent;
            if posting.is_prominent && term.emphasis != Emphasis::Filler {
                tally.prominent_terms.insert(place);
            }
        }
    }

    fn add_disclaimers(&mut self) -> Result<()> {
        let task = self.task;
        for term in task.telling_terms().take(KEPT_TERMS) {
            let scored = self.terms.iter().find(|scored| scored.word == term.word);
            let weight = scored.map_or(self.rarest_weight(), |scored| scored.weight);
            for spelling in &term.spellings {
                for holder in self.index.marked(&marks::disclaimed(spelling))? {
                    let tally = self.tally_mut(holder);
                    tally.disclaimed = tally.disclaimed.saturating_add(1);
                    tally.add_word_score(-DISCLAIMED_PENALTY * weight);
                }
            }
        }
        Ok(())
    }

    fn add_phrases(&mut self) -> Result<()> {
        let pairs = self.task.opening.windows(2);
        let phrases: BTreeSet<String> = pairs
            .map(|pair| marks::phrase(&pair[0], &pair[1]))
            .collect();
        for phrase in phrases {
            for holder in self.index.marked(&phrase)? {
                let tally = self.tally_mut(holder);
                tally.phrases = tally.phrases.saturating_add(1);
            }
        }
        Ok(())
    }

    fn add_triggers(&mut self) -> Result<()> {
        let task = self.task;
        for length in 1..=marks::MAX_TRIGGER_TERMS {
            for run in task.opening.windows(length) {
                for holder in self.index.marked(&marks::trigger(run))? {
                    self.tally_mut(holder).is_triggered = true;
                }
            }
        }
        Ok(())
    }

    fn add_affinity(&mut self, primaries: &[&str]) -> Result<()> {
        for id in primaries.iter().take(KEPT_TERMS) {
            let postings = self.index.postings(&[terms::of_technology(id)], &BM25)?;
            let weight = self.index.rarity(postings.len()) / self.rarest_weight();
            for posting in postings {
                self.tally_mut(posting.holder).affinity += weight * posting.strength;
            }
        }
        Ok(())
    }

    fn tally_mut(&mut self, holder: Holder) -> &mut Tally {
        match holder {
            Holder::Library(slot) => &mut self.tallies[slot],
            Holder::Packed(page) => &mut self.packed_tallies[page.position()],
        }
    }

    /// What the rarest term weighs, which grows with the library.
    pub(super) fn rarest_weight(&self) -> f32 {
        self.index.rarity(1)
    }

    /// The score that counts as 1 for a task of this length.
    pub(super) fn unit(&self) -> f32 {
        let length = self.task.telling_terms().count().max(SHORTEST_TASK);
        self.rarest_weight() * (length as f32).sqrt()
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
        let postings = index.postings(&term.spellings, &BM25)?;
        if postings.is_empty() {
            continue;
        }
        let mut weight = index.rarity(postings.len());
        if term.emphasis == Emphasis::Filler {
            weight *= FILLER_WEIGHT;
        }
        terms.push(WeightedTerm {
            word: &term.word,
            spellings: &term.spellings,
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
    let promise = |tally: &Tally| tally.score * (1.0 + tally.affinity_lift());
    promise(&b.1).total_cmp(&promise(&a.1)).then(a.0.cmp(&b.0))
}
