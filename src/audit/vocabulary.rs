//! Sets prompts against the skills' descriptions.
//!
//! A prompt is reduced at once to numbers that stand for the descriptions' own words. That is all that is kept of it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::catalog::index::terms;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::support::{text, word_lists};

/// The rest of a longer prompt is mostly pasted output.
const PROMPT_BYTES: usize = 2000;
const WORDS_REMEMBERED: usize = 100_000;
/// One word in common is chance.
const TERMS_NEEDED: u16 = 2;

pub struct Vocabulary {
    numbers: FxHashMap<String, usize>,
    /// For each term, the slots of the skills that have it.
    holders: Vec<Vec<usize>>,
    /// For each slot, its terms, each as its description spells it.
    spelled: Vec<Vec<(usize, String)>>,
    skills: usize,
}

/// How many prompts had each term, and enough terms of each skill.
#[derive(Default)]
pub struct Overlap {
    pub prompts: u64,
    by_term: FxHashMap<usize, u64>,
    by_skill: FxHashMap<usize, u64>,
    /// Stemming is most of the work. Words are known here by their hashes.
    stems: FxHashMap<u64, Option<usize>>,
}

#[derive(Serialize)]
pub struct NearMiss {
    pub id: String,
    pub name: String,
    /// The product of the next two.
    pub score: f64,
    /// The share of prompts that have two or more of its terms.
    pub prevalence: f64,
    /// From 0 to 1: how few other skills have those terms.
    pub distinctiveness: f64,
    pub prompts: u64,
    pub matched: Vec<String>,
}

fn telling_term(word: &str) -> Option<String> {
    let is_empty = |word: &str| {
        ["filler", "chatty"]
            .iter()
            .any(|list| word_lists::has(list, word))
    };
    terms::term(word).filter(|term| {
        !is_empty(word) && !is_empty(term) && !word.bytes().all(|byte| byte.is_ascii_digit())
    })
}

impl Vocabulary {
    pub fn new(helpers: &[Helper]) -> Self {
        let mut own = Self {
            numbers: FxHashMap::default(),
            holders: Vec::new(),
            spelled: vec![Vec::new(); helpers.len()],
            skills: 0,
        };
        for (slot, skill) in helpers
            .iter()
            .enumerate()
            .filter(|(_, helper)| helper.kind == Kind::Skill && helper.installation.is_some())
        {
            own.skills += 1;
            terms::words(&skill.description, |word| {
                let Some(term) = telling_term(word) else {
                    return;
                };
                let number = *own.numbers.entry(term).or_insert(own.holders.len());
                own.holders
                    .resize(own.holders.len().max(number + 1), Vec::new());
                if own.holders[number].last() != Some(&slot) {
                    own.holders[number].push(slot);
                    own.spelled[slot].push((number, word.to_owned()));
                }
            });
        }
        own
    }

    /// A term that a third of a sizeable library has says nothing about any one skill.
    fn is_common(&self, term: usize) -> bool {
        self.holders[term].len() > (self.skills / 3).max(10)
    }

    fn rarity(&self, term: usize) -> f64 {
        (1.0 + self.skills as f64 / self.holders[term].len() as f64).ln()
            / (1.0 + self.skills as f64).ln()
    }

    pub fn count(&self, prompt: &str, overlap: &mut Overlap) {
        use std::hash::BuildHasher;
        let mut found = Vec::new();
        if overlap.stems.len() > WORDS_REMEMBERED {
            overlap.stems.clear();
        }
        terms::words(text::prefix(prompt, PROMPT_BYTES), |word| {
            let known = overlap
                .stems
                .entry(rustc_hash::FxBuildHasher.hash_one(word));
            found.extend(*known.or_insert_with(|| self.numbers.get(&telling_term(word)?).copied()));
        });
        found.sort_unstable();
        found.dedup();
        let mut shared: FxHashMap<usize, u16> = FxHashMap::default();
        for term in found {
            *overlap.by_term.entry(term).or_default() += 1;
            for &slot in self.holders[term].iter().filter(|_| !self.is_common(term)) {
                let count = shared.entry(slot).or_default();
                *count += 1;
                if *count == TERMS_NEEDED {
                    *overlap.by_skill.entry(slot).or_default() += 1;
                }
            }
        }
        overlap.prompts += 1;
    }

    pub fn overlaps(&self, slot: usize, overlap: &Overlap) -> bool {
        self.spelled[slot]
            .iter()
            .any(|(term, _)| overlap.by_term.contains_key(term))
    }

    pub fn near_miss(&self, slot: usize, skill: &Helper, overlap: &Overlap) -> Option<NearMiss> {
        let prompts = *overlap.by_skill.get(&slot)?;
        let telling = self.spelled[slot]
            .iter()
            .filter(|(term, _)| !self.is_common(*term));
        let mut matched: Vec<(f64, f64, &String)> = telling
            .filter_map(|(term, word)| {
                Some((*overlap.by_term.get(term)? as f64, self.rarity(*term), word))
            })
            .collect();
        let distinctiveness = matched
            .iter()
            .map(|(count, rarity, _)| count * rarity)
            .sum::<f64>()
            / matched.iter().map(|(count, ..)| count).sum::<f64>();
        let (prevalence, round) = (prompts as f64 / overlap.prompts as f64, |share: f64| {
            (share * 10_000.0).round() / 10_000.0
        });
        matched.sort_by(|a, b| (b.0 * b.1).total_cmp(&(a.0 * a.1)));
        Some(NearMiss {
            id: skill.id.to_string(),
            name: skill.name.clone(),
            score: round(prevalence * distinctiveness),
            prevalence: round(prevalence),
            distinctiveness: round(distinctiveness),
            prompts,
            matched: matched
                .into_iter()
                .take(8)
                .map(|(.., word)| word.clone())
                .collect(),
        })
    }
}

impl Overlap {
    pub fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        other
            .by_term
            .into_iter()
            .for_each(|(term, count)| *self.by_term.entry(term).or_default() += count);
        other
            .by_skill
            .into_iter()
            .for_each(|(slot, count)| *self.by_skill.entry(slot).or_default() += count);
    }
}
