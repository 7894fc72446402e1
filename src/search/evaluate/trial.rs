//! Compares what the ranker did for one task with what its case expects.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::case::Case;
use crate::catalog::library::{Helper, Library};
use crate::catalog::lookup::skills_named;
use crate::catalog::slot::Slot;
use crate::resolve::Hit;
use crate::search::route;

/// A trial names this many of the skills that came first.
const RESULTS_NAMED: usize = 3;

/// What became of one case.
#[derive(Serialize)]
pub struct Trial {
    pub file: String,
    pub line: u32,
    pub task: String,
    pub expected: Vec<String>,
    pub forbidden: Vec<String>,
    /// The place of the first expected skill, from 1, if it matches at all. Acceptable skills take
    /// no place.
    pub rank: Option<usize>,
    /// The first results or, where no skill is expected, the wrong ones that were served.
    pub got: Vec<String>,
    pub served: Vec<String>,
    pub candidates: Vec<String>,
    /// The served skills that are right.
    pub right: Vec<String>,
    /// The served skills that are wrong.
    pub wrong: Vec<String>,
    /// A right skill was served or was a candidate.
    pub reached: bool,
}

/// The skills that a case's names mean.
pub struct Labels {
    expected: Vec<Slot>,
    acceptable: Vec<Slot>,
    forbidden: Vec<Slot>,
}

impl Labels {
    /// Every name must be an installed skill's, to catch typos. An author's file is excused for
    /// what it only accepts, since that is often another publisher's skill.
    pub fn new(library: &Library, case: &Case, is_authors: bool) -> Result<Self> {
        let mut acceptable = Vec::new();
        for name in &case.acceptable {
            match skills_named(library, name) {
                Ok(slots) => acceptable.extend(slots),
                Err(_) if is_authors => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self {
            expected: slots_named(library, &case.expected)?,
            acceptable,
            forbidden: slots_named(library, &case.forbidden)?,
        })
    }

    fn is_right(&self, slot: Slot) -> bool {
        self.expected.contains(&slot)
    }

    fn is_wrong(&self, slot: Slot) -> bool {
        if self.forbidden.contains(&slot) {
            return !self.is_right(slot);
        }
        let only_forbids = self.expected.is_empty() && !self.forbidden.is_empty();
        !only_forbids && !self.is_right(slot) && !self.acceptable.contains(&slot)
    }
}

impl Trial {
    pub fn new(
        file: &Path,
        case: &Case,
        labels: &Labels,
        hits: &[Hit],
        helpers: &[Helper],
    ) -> Self {
        let route = route(hits, helpers);
        let served: Vec<Slot> = route.sure.iter().map(|hit| hit.slot).collect();
        let candidates: Vec<Slot> = route.candidates.iter().map(|hit| hit.slot).collect();
        let mut results = if case.expected.is_empty() {
            served.clone()
        } else {
            hits.iter().map(|hit| hit.slot).collect()
        };
        results.retain(|&slot| {
            helpers[slot].is_installed_skill() && (labels.is_right(slot) || labels.is_wrong(slot))
        });
        let place = results.iter().position(|&slot| labels.is_right(slot));
        Self {
            file: file.display().to_string(),
            line: case.line,
            task: case.task.clone(),
            expected: case.expected.clone(),
            forbidden: case.forbidden.clone(),
            rank: place.map(|place| place + 1),
            got: handles(helpers, results.iter().take(RESULTS_NAMED)),
            served: handles(helpers, &served),
            candidates: handles(helpers, &candidates),
            right: handles(
                helpers,
                served.iter().filter(|&&slot| labels.is_right(slot)),
            ),
            wrong: handles(
                helpers,
                served.iter().filter(|&&slot| labels.is_wrong(slot)),
            ),
            reached: served
                .iter()
                .chain(&candidates)
                .any(|&slot| labels.is_right(slot)),
        }
    }

    /// Whether a right skill is among the first `places` or, where none is expected, whether no
    /// wrong one was served.
    pub fn is_hit_at(&self, places: usize) -> bool {
        if self.expected.is_empty() {
            self.wrong.is_empty()
        } else {
            self.rank.is_some_and(|rank| rank <= places)
        }
    }

    /// Whether a model would have got the text that it needed, and no wrong one.
    pub fn is_well_served(&self) -> bool {
        self.wrong.is_empty() && (self.expected.is_empty() || !self.right.is_empty())
    }
}

fn slots_named(library: &Library, names: &[String]) -> Result<Vec<Slot>> {
    let mut slots = Vec::new();
    for name in names {
        slots.extend(skills_named(library, name)?);
    }
    Ok(slots)
}

fn handles<'a>(helpers: &[Helper], slots: impl IntoIterator<Item = &'a Slot>) -> Vec<String> {
    slots
        .into_iter()
        .map(|&slot| helpers[slot].handle().to_owned())
        .collect()
}
