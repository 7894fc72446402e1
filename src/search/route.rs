//! Sorts a task's hits into the skills that are served and those that are only named.

use crate::catalog::library::Helper;
use crate::catalog::wiki;
use crate::resolve::{Hit, SERVED};

/// The most skills that are served and named together.
const MAX_OFFERED: usize = 5;

/// What `load_skills` puts before a model, each list with the best first.
#[derive(Default)]
pub struct Route<'a> {
    /// The sure matches, whose text is served.
    pub sure: Vec<&'a Hit>,
    /// The doubtful ones, which the model may open or ignore.
    pub candidates: Vec<&'a Hit>,
}

pub fn route<'a>(hits: &'a [Hit], helpers: &[Helper]) -> Route<'a> {
    let mut route = Route::default();
    for hit in hits {
        let helper = &helpers[hit.slot];
        if route.sure.len() + route.candidates.len() == MAX_OFFERED {
            break;
        }
        if !helper.is_installed_skill()
            || route
                .sure
                .iter()
                .any(|other| clash(helper, &helpers[other.slot]))
        {
            continue;
        }
        if hit.is_strong
            && route.sure.len() < SERVED
            && route
                .sure
                .first()
                .is_none_or(|best| hit.keeps_up_with(best))
        {
            route.sure.push(hit);
        } else {
            route.candidates.push(hit);
        }
    }
    route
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
