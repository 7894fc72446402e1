//! Goes through the installed skills' descriptions: which nearly met a prompt, and which have
//! problems.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::problems::{Problem, problems};
use super::rows::Row;
use super::vocabulary::{NearMiss, Overlap, Vocabulary};
use crate::catalog::library::Helper;
use crate::catalog::slot::{Slot, with_slots};
use crate::helper::Kind;

const MAX_NEAR_MISSES: usize = 25;

pub struct Descriptions<'a> {
    helpers: &'a [Helper],
    /// The rows of the installed helpers, which are the first of `helpers`, in the same order.
    rows: &'a [Row],
    vocabulary: &'a Vocabulary,
    overlap: &'a Overlap,
    /// The slots in `helpers` of the skills to report on.
    slots: Vec<Slot>,
}

impl<'a> Descriptions<'a> {
    pub fn new(
        helpers: &'a [Helper],
        rows: &'a [Row],
        vocabulary: &'a Vocabulary,
        overlap: &'a Overlap,
    ) -> Self {
        Self {
            helpers,
            rows,
            vocabulary,
            overlap,
            slots: slots_to_report(helpers),
        }
    }

    /// The skills of which no copy was ever used, though prompts have their words; nearest first.
    pub fn near_misses(&self) -> Vec<NearMiss> {
        let mut used_hashes = BTreeSet::new();
        for (row, helper) in self.rows.iter().zip(self.helpers) {
            if row.uses > 0 {
                used_hashes.insert(helper.sha256.as_str());
            }
        }
        let mut near_misses: Vec<NearMiss> = self
            .slots
            .par_iter()
            .map(|&slot| (slot, &self.helpers[slot]))
            .filter(|(_, skill)| !used_hashes.contains(skill.sha256.as_str()))
            .filter_map(|(slot, skill)| self.vocabulary.near_miss(slot, skill, self.overlap))
            .collect();
        near_misses.sort_by(|a, b| b.score.total_cmp(&a.score));
        near_misses.truncate(MAX_NEAR_MISSES);
        near_misses
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.slots
            .par_iter()
            .flat_map_iter(|&slot| problems(&self.helpers[slot], self.misses_all_prompts(slot)))
            .collect()
    }

    /// Whether a skill was never used, and no prompt has any of its words. With no prompts to go
    /// by, that is not held against it.
    fn misses_all_prompts(&self, slot: Slot) -> bool {
        self.overlap.prompts > 0
            && self.rows[slot].uses == 0
            && !self.vocabulary.overlaps(slot, self.overlap)
    }
}

/// The installed skills, less a host's built-in ones. An exact copy of the skill that shadows it is
/// left out too, since what is said of the one need not be said again of the other.
fn slots_to_report(helpers: &[Helper]) -> Vec<Slot> {
    let hashes: BTreeMap<&str, &str> = helpers
        .iter()
        .map(|helper| (helper.id.as_str(), helper.sha256.as_str()))
        .collect();
    let mut slots = Vec::new();
    for (slot, helper) in with_slots(helpers) {
        let Some(installation) = &helper.installation else {
            continue;
        };
        let is_exact_copy = installation
            .shadowed_by
            .as_deref()
            .is_some_and(|original| hashes.get(original) == Some(&helper.sha256.as_str()));
        // The user cannot mend what the host or a dependency ships.
        let is_shipped = installation.is_built_in() || installation.dependency().is_some();
        if helper.kind == Kind::Skill && !is_shipped && !is_exact_copy {
            slots.push(slot);
        }
    }
    slots
}
