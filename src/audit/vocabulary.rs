//! Sets prompts against the skills' descriptions.
//!
//! A prompt is reduced at once to numbers that stand for the descriptions' own words. That is all
//! that is kept of it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use super::share::round_share;
use crate::catalog::index::terms;
use crate::catalog::library::Helper;
use crate::catalog::slot::{Slot, with_slots};
use crate::helper::Kind;
use crate::support::ids::HelperId;
use crate::support::text;
use crate::support::word_lists::WordList;

/// The rest of a longer prompt is mostly pasted output.
const MAX_PROMPT_BYTES: usize = 2000;
/// Past this many words the cache of stems starts afresh, to bound its memory.
const MAX_CACHED_WORDS: usize = 100_000;
/// One word in common is chance.
const TERMS_NEEDED: u16 = 2;
/// A term that no more skills than this have is never too common, however small the library.
const ALWAYS_RARE_SKILLS: usize = 10;
const MAX_MATCHED_WORDS: usize = 8;

/// A term's index in `Vocabulary::holders`.
type TermNumber = usize;

/// The terms of the installed skills' descriptions.
pub struct Vocabulary {
    numbers: FxHashMap<String, TermNumber>,
    /// For each term, the slots of the skills that have it.
    holders: Vec<Vec<Slot>>,
    /// For each slot, its terms, each with the word that stands for it in the description.
    terms_by_slot: Vec<Vec<(TermNumber, String)>>,
    skill_count: usize,
}

/// What the prompts have in common with a vocabulary.
#[derive(Default)]
pub struct Overlap {
    pub prompts: u64,
    /// How many prompts had each term.
    by_term: FxHashMap<TermNumber, u64>,
    /// How many prompts had enough terms of the skill in each slot.
    by_slot: FxHashMap<Slot, u64>,
    /// The term of each word that has been seen, by the word's hash. Stemming is most of the work.
    stems: FxHashMap<u64, Option<TermNumber>>,
}

/// A skill that was never used, though prompts had its words.
#[derive(Serialize)]
pub struct NearMiss {
    pub id: HelperId,
    pub name: String,
    /// The product of the next two.
    pub score: f64,
    /// The share of prompts that have two or more of its terms.
    pub prevalence: f64,
    /// From 0 to 1: how few other skills have those terms.
    pub distinctiveness: f64,
    pub prompts: u64,
    /// The words that weigh most, as the description spells them.
    pub matched: Vec<String>,
}

/// A word of a description that prompts have too.
struct Match<'a> {
    word: &'a str,
    prompts: f64,
    /// The number of prompts, multiplied by the term's rarity.
    weight: f64,
}

impl Vocabulary {
    pub fn new(helpers: &[Helper]) -> Self {
        let mut vocabulary = Self {
            numbers: FxHashMap::default(),
            holders: Vec::new(),
            terms_by_slot: vec![Vec::new(); helpers.len()],
            skill_count: 0,
        };
        for (slot, helper) in with_slots(helpers) {
            if helper.kind == Kind::Skill && helper.installation.is_some() {
                vocabulary.skill_count += 1;
                terms::words(&helper.description, |word| vocabulary.add(slot, word));
            }
        }
        vocabulary
    }

    /// Adds a word of the description in `slot`. All of one skill's words come together.
    fn add(&mut self, slot: Slot, word: &str) {
        let Some(term) = meaningful_term(word) else {
            return;
        };
        let number = *self.numbers.entry(term).or_insert(self.holders.len());
        if number == self.holders.len() {
            self.holders.push(Vec::new());
        }
        if self.holders[number].last() != Some(&slot) {
            self.holders[number].push(slot);
            self.terms_by_slot[slot].push((number, word.to_owned()));
        }
    }

    /// A term that a third of a sizeable library has says nothing about any one skill.
    fn is_common(&self, term: TermNumber) -> bool {
        self.holders[term].len() > (self.skill_count / 3).max(ALWAYS_RARE_SKILLS)
    }

    /// The inverse document frequency, scaled so that a term which only one skill has gives 1.
    fn rarity(&self, term: TermNumber) -> f64 {
        let skills = self.skill_count as f64;
        (1.0 + skills / self.holders[term].len() as f64).ln() / (1.0 + skills).ln()
    }

    /// Adds one prompt to `overlap`.
    pub fn count(&self, prompt: &str, overlap: &mut Overlap) {
        overlap.prompts += 1;
        let mut terms_in_common: FxHashMap<Slot, u16> = FxHashMap::default();
        for term in self.terms_in(prompt, &mut overlap.stems) {
            *overlap.by_term.entry(term).or_default() += 1;
            if self.is_common(term) {
                continue;
            }
            for &slot in &self.holders[term] {
                let count = terms_in_common.entry(slot).or_default();
                *count += 1;
                if *count == TERMS_NEEDED {
                    *overlap.by_slot.entry(slot).or_default() += 1;
                }
            }
        }
    }

    /// The vocabulary's terms that `prompt` has, each once.
    fn terms_in(
        &self,
        prompt: &str,
        stems: &mut FxHashMap<u64, Option<TermNumber>>,
    ) -> Vec<TermNumber> {
        if stems.len() > MAX_CACHED_WORDS {
            stems.clear();
        }
        let mut numbers = Vec::new();
        terms::words(text::prefix(prompt, MAX_PROMPT_BYTES), |word| {
            let cached = stems.entry(FxBuildHasher.hash_one(word));
            if let Some(number) = *cached.or_insert_with(|| self.number_of(word)) {
                numbers.push(number);
            }
        });
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn number_of(&self, word: &str) -> Option<TermNumber> {
        self.numbers.get(&meaningful_term(word)?).copied()
    }

    /// Whether any prompt had any term of the skill in `slot`.
    pub fn overlaps(&self, slot: Slot, overlap: &Overlap) -> bool {
        let mut terms = self.terms_by_slot[slot].iter();
        terms.any(|(term, _)| overlap.by_term.contains_key(term))
    }

    /// How near the prompts came to `skill`, which is in `slot`. None if no prompt had enough of
    /// its terms.
    pub fn near_miss(&self, slot: Slot, skill: &Helper, overlap: &Overlap) -> Option<NearMiss> {
        let prompts = *overlap.by_slot.get(&slot)?;
        let mut matches = self.matches(slot, overlap);
        let total_weight: f64 = matches.iter().map(|matched| matched.weight).sum();
        let total_prompts: f64 = matches.iter().map(|matched| matched.prompts).sum();
        let distinctiveness = total_weight / total_prompts;
        let prevalence = prompts as f64 / overlap.prompts as f64;
        matches.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let heaviest = matches.iter().take(MAX_MATCHED_WORDS);
        Some(NearMiss {
            id: skill.id.clone(),
            name: skill.name.clone(),
            score: round_share(prevalence * distinctiveness),
            prevalence: round_share(prevalence),
            distinctiveness: round_share(distinctiveness),
            prompts,
            matched: heaviest.map(|matched| matched.word.to_owned()).collect(),
        })
    }

    /// The words of the description in `slot` that prompts have too, less the common ones.
    fn matches(&self, slot: Slot, overlap: &Overlap) -> Vec<Match<'_>> {
        let mut matches = Vec::new();
        for (term, word) in &self.terms_by_slot[slot] {
            if !self.is_common(*term)
                && let Some(&prompts) = overlap.by_term.get(term)
            {
                matches.push(Match {
                    word,
                    prompts: prompts as f64,
                    weight: prompts as f64 * self.rarity(*term),
                });
            }
        }
        matches
    }
}

impl Overlap {
    pub fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        for (term, count) in other.by_term {
            *self.by_term.entry(term).or_default() += count;
        }
        for (slot, count) in other.by_slot {
            *self.by_slot.entry(slot).or_default() += count;
        }
    }
}

/// The term that `word` stands for, unless it is a number or says nothing about a task.
fn meaningful_term(word: &str) -> Option<String> {
    let term = terms::term(word)?;
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    if is_number || is_stop_word(word) || is_stop_word(&term) {
        return None;
    }
    Some(term)
}

fn is_stop_word(word: &str) -> bool {
    WordList::Filler.contains(word) || WordList::Chatty.contains(word)
}
