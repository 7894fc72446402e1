//! The library as it stood to one repository, laid out so that the prompt hook reads it with few allocations.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::catalog::index;
use crate::resolve::eligibility::is_servable;
use crate::resolve::{Field, Inputs, Stance, Task};

#[derive(Default, Serialize, Deserialize)]
pub struct Briefing {
    pub primaries: Vec<String>,
    /// By the slots of the index.
    pub keys: Vec<u64>,
    /// The installed helpers, which come first: where each one's handle ends, its place in `standings`, and its lean.
    helpers: Vec<(u32, u32, f32)>,
    handles: String,
    /// Most helpers share theirs with many others.
    standings: Vec<Standing>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Standing {
    stance: Stance,
    /// What it needs and the repository lacks: one of every list.
    lacks: Vec<Vec<String>>,
}

impl Briefing {
    pub fn new(inputs: Inputs<'_>) -> Self {
        let (helpers, no_task) = (
            &inputs.library.helpers[..inputs.library.settled],
            Task::none(),
        );
        let primaries = inputs
            .profile
            .primaries()
            .into_iter()
            .map(str::to_owned)
            .collect();
        let mut own = Self {
            primaries,
            keys: helpers.iter().map(index::key).collect(),
            ..Self::default()
        };
        let mut places: FxHashMap<Standing, u32> = FxHashMap::default();
        for (slot, helper) in helpers
            .iter()
            .take_while(|helper| helper.installation.is_some())
            .enumerate()
        {
            let groups = helper.needs.groups.iter().map(|group| {
                group
                    .any_of
                    .iter()
                    .map(|needed| needed.technology.to_string())
                    .collect::<Vec<_>>()
            });
            let standing = Standing {
                stance: if is_servable(helper) && !helper.is_dismissed {
                    inputs.stance(slot, &no_task)
                } else {
                    Stance::Excluded
                },
                lacks: groups
                    .filter(|any_of| any_of.iter().all(|id| inputs.profile.get(id).is_none()))
                    .collect(),
            };
            let place = *places.entry(standing).or_insert_with_key(|standing| {
                own.standings.push(standing.clone());
                own.standings.len() as u32 - 1
            });
            own.handles += helper.handle();
            own.helpers.push((
                own.handles.len() as u32,
                place,
                inputs.feedback_bias(slot) as f32,
            ));
        }
        own
    }

    pub fn is_empty(&self) -> bool {
        self.helpers.is_empty()
    }
}

impl Field for Briefing {
    fn name(&self, slot: usize) -> &str {
        let end = |slot: usize| self.helpers.get(slot).map_or(0, |helper| helper.0 as usize);
        self.handles
            .get(slot.checked_sub(1).map_or(0, end)..end(slot))
            .unwrap_or("")
    }

    fn feedback_bias(&self, slot: usize) -> f64 {
        self.helpers
            .get(slot)
            .map_or(0.0, |helper| f64::from(helper.2))
    }

    fn stance(&self, slot: usize, task: &Task<'_>) -> Stance {
        let standing = self
            .helpers
            .get(slot)
            .and_then(|helper| self.standings.get(helper.1 as usize));
        let Some(Standing { stance, lacks }) = standing else {
            return Stance::Excluded;
        };
        let all_in = |ids: &dyn Fn(&str) -> bool| {
            !lacks.is_empty() && lacks.iter().all(|any_of| any_of.iter().any(|id| ids(id)))
        };
        match stance {
            Stance::Excluded => Stance::Excluded,
            _ if all_in(&|id| task.named.contains(id)) => Stance::Named,
            _ if all_in(&|id| task.named.contains(id) || task.hinted.contains(id)) => {
                Stance::Neutral
            }
            // Nobody asked for a skill here, so one for what the repository lacks is not offered.
            Stance::Adoptable => Stance::Foreign,
            other => other.clone(),
        }
    }
}
