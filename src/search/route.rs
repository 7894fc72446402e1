//! Sorts a task's hits into the skills that are served and those that are only named.

use crate::catalog::library::Helper;
use crate::catalog::wiki;
use crate::resolve::Hit;
use crate::resolve::tuning::{OFFERED, SECOND_SKILL_SCORE, SERVED};

/// What `load_skills` puts before a model, each list with the best first.
#[derive(Default)]
pub struct Route<'a> {
    /// The sure matches, whose text is served.
    pub sure: Vec<&'a Hit>,
    /// The doubtful ones, which the model may open or ignore.
    pub candidates: Vec<&'a Hit>,
}

pub fn route<'a>(hits: &'a [Hit], helpers: &[Helper]) -> Route<'a> {
    let skills: Vec<&Hit> = hits
        .iter()
        .filter(|hit| hit.is_plausible && helpers[hit.slot].is_installed_skill())
        .collect();
    let mut route = Route::default();
    if !skills.iter().any(|hit| hit.is_strong || hit.is_near) {
        return route;
    }
    for &hit in &skills {
        if hit.is_sure && route.has_room_for(hit, helpers) {
            route.sure.push(hit);
        }
    }
    for &hit in &skills {
        let mut offered = route.sure.iter().chain(&route.candidates);
        let is_named = offered.any(|other| helpers[other.slot].name == helpers[hit.slot].name);
        if !is_named && route.sure.len() + route.candidates.len() < OFFERED {
            route.candidates.push(hit);
        }
    }
    route
}

impl Route<'_> {
    fn has_room_for(&self, hit: &Hit, helpers: &[Helper]) -> bool {
        if self.sure.is_empty() {
            return true;
        }
        let goes_with = |served: &&Hit| {
            hit.complements(served) && !clash(&helpers[hit.slot], &helpers[served.slot])
        };
        self.sure.len() < SERVED
            && hit.score >= SECOND_SKILL_SCORE
            && self.sure.iter().all(goes_with)
    }
}

/// Whether two skills must not be served together.
fn clash(a: &Helper, b: &Helper) -> bool {
    a.name == b.name || declares_conflict(a, b) || declares_conflict(b, a)
}

fn declares_conflict(helper: &Helper, other: &Helper) -> bool {
    let conflicts = helper
        .page()
        .fields
        .conflicts
        .as_deref()
        .unwrap_or_default();
    conflicts
        .iter()
        .flat_map(|target| wiki::targets(target))
        .any(|id| id == other.id)
}
