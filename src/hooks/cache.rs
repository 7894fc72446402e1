//! Leaves the briefing and the index in the cache, for the prompt hook to read.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::briefing::Briefing;
use crate::catalog::Survey;
use crate::catalog::index::Index;
use crate::context::Context;
use crate::resolve::Inputs;
use crate::search;

/// Leaves what the prompt hook needs, unless it is there already.
pub fn brief(context: &Context, survey: &Survey) {
    if context.cache.folder().is_none() {
        return;
    }
    let name = briefing_name(context);
    let briefing = Briefing::new(Inputs::new(&context.settings, survey));
    let needs_index = !briefing.is_empty();
    if context.cache.holds(&name, &briefing) && (!needs_index || Index::exists(&context.cache)) {
        return;
    }
    // Without an index the prompt hook is only silent. A search reports why none can be built.
    if needs_index && search::index(context, survey).is_err() {
        return;
    }
    context.cache.store(&name, &briefing);
}

/// The briefing that the last scan of this repository left.
pub fn load_briefing(context: &Context) -> Option<Briefing> {
    context.cache.load(&briefing_name(context))
}

fn briefing_name(context: &Context) -> String {
    format!("briefing-{:016x}", FxBuildHasher.hash_one(&context.repo))
}
