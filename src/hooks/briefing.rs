//! The library as it stood to one repository, laid out so that the prompt hook reads it with few
//! allocations.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::catalog::index;
use crate::catalog::slot::{Slot, with_slots};
use crate::resolve::eligibility::Channel;
use crate::resolve::{HelperLookup, Inputs, Stance, Task};
use crate::support::ids::TechId;

#[derive(Default, Serialize, Deserialize)]
pub struct Briefing {
    /// The ids of the repository's primary technologies.
    pub primaries: Vec<String>,
    /// Each helper's key in the text index, in the library's order.
    pub keys: Vec<u64>,
    /// The installed helpers, which come first in the library.
    helpers: Vec<BriefedHelper>,
    /// Their handles, one after another in one string.
    handles: String,
    /// Each distinct standing once. Most helpers share theirs with many others.
    standings: Vec<Standing>,
}

#[derive(Serialize, Deserialize)]
struct BriefedHelper {
    /// Where its handle ends in `handles`. It starts where the one before ends.
    handle_end: u32,
    /// Its place in `standings`.
    standing: u32,
    feedback_bias: f32,
    is_skill: bool,
}

/// How a helper stands to the repository, before any task is known.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Standing {
    stance: Stance,
    /// What it needs and the repository lacks: one technology of every list.
    lacks: Vec<Vec<TechId>>,
    /// The programming languages that it is for.
    languages: Vec<String>,
    /// The globs of the files that it is for.
    paths: Vec<String>,
}

impl Briefing {
    pub fn new(inputs: Inputs<'_>) -> Self {
        let helpers = &inputs.library.helpers[..inputs.library.settled];
        let mut briefing = Self {
            primaries: inputs
                .profile
                .primaries()
                .into_iter()
                .map(str::to_owned)
                .collect(),
            keys: helpers.iter().map(index::key).collect(),
            ..Self::default()
        };
        let mut places: FxHashMap<Standing, u32> = FxHashMap::default();
        for (slot, helper) in with_slots(helpers) {
            if helper.installation.is_none() {
                break;
            }
            let standing =
                *places
                    .entry(Standing::of(slot, inputs))
                    .or_insert_with_key(|standing| {
                        briefing.standings.push(standing.clone());
                        briefing.standings.len() as u32 - 1
                    });
            briefing.handles += helper.handle();
            briefing.helpers.push(BriefedHelper {
                handle_end: briefing.handles.len() as u32,
                standing,
                feedback_bias: inputs.feedback_bias(slot) as f32,
                is_skill: helper.is_installed_skill(),
            });
        }
        briefing
    }

    /// Whether nothing is installed.
    pub fn is_empty(&self) -> bool {
        self.helpers.is_empty()
    }
}

impl Standing {
    fn of(slot: Slot, inputs: Inputs<'_>) -> Self {
        let helper = &inputs.library.helpers[slot];
        let mut stance = inputs.stance(slot, &Task::none());
        if !Channel::PromptHook.allows(helper) {
            stance = stance.ruled_out();
        }
        let mut lacks = Vec::new();
        for group in &helper.needs.groups {
            let ids = group.any_of.iter().map(|needed| &needed.technology);
            if ids.clone().all(|id| inputs.profile.get(id).is_none()) {
                lacks.push(ids.cloned().collect());
            }
        }
        let is_language = |id: &&str| {
            inputs
                .technologies
                .get(id)
                .is_some_and(|rule| rule.is_source_language())
        };
        let languages = helper.needs.technologies().filter(is_language);
        Self {
            stance,
            lacks,
            languages: languages.map(str::to_owned).collect(),
            paths: helper.activation.paths.clone(),
        }
    }

    /// Whether the prompt names source files, and the helper is for other languages than theirs.
    fn is_for_other_files(&self, task: &Task<'_>) -> bool {
        let is_at_hand = |id: &String| {
            task.file_languages.contains(id.as_str()) || task.named.contains(id.as_str())
        };
        !task.file_languages.is_empty()
            && !self.languages.is_empty()
            && !self.languages.iter().any(is_at_hand)
    }

    /// Whether the repository lacks something for the helper, and these sets hold all that it
    /// lacks.
    fn is_supplied_by(&self, sets: &[&BTreeSet<&str>]) -> bool {
        let is_supplied = |id: &TechId| sets.iter().any(|set| set.contains(id.as_str()));
        !self.lacks.is_empty()
            && self
                .lacks
                .iter()
                .all(|any_of| any_of.iter().any(is_supplied))
    }
}

impl HelperLookup for Briefing {
    /// Its handle, which is all that is kept of its name. Empty for a helper of the catalog.
    fn name(&self, slot: Slot) -> &str {
        let Some(helper) = self.helpers.get(slot.position()) else {
            return "";
        };
        let start = self.helpers[..slot.position()]
            .last()
            .map_or(0, |before| before.handle_end);
        self.handles
            .get(start as usize..helper.handle_end as usize)
            .unwrap_or("")
    }

    fn is_installed_skill(&self, slot: Slot) -> bool {
        self.helpers
            .get(slot.position())
            .is_some_and(|helper| helper.is_skill)
    }

    fn feedback_bias(&self, slot: Slot) -> f64 {
        self.helpers
            .get(slot.position())
            .map_or(0.0, |helper| f64::from(helper.feedback_bias))
    }

    fn stance(&self, slot: Slot, task: &Task<'_>) -> Stance {
        let helper = self.helpers.get(slot.position());
        let Some(standing) = helper.and_then(|helper| self.standings.get(helper.standing as usize))
        else {
            return Stance::Excluded;
        };
        if matches!(standing.stance, Stance::Excluded | Stance::Unusable) {
            return standing.stance.clone();
        }
        let stance = if standing.is_for_other_files(task) {
            Stance::Foreign
        } else if standing.is_supplied_by(&[&task.named]) {
            Stance::Named
        } else if standing.is_supplied_by(&[&task.named, &task.hinted]) {
            Stance::Neutral
        } else if standing.stance == Stance::Adoptable {
            // Nobody asked for a skill here, so one for what the repository lacks is not offered.
            Stance::Foreign
        } else {
            standing.stance.clone()
        };
        stance.for_files(&standing.paths, &task.files)
    }
}
