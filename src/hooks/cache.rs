//! Leaves the briefing and the index in the cache, for the prompt hook to read.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::briefing::Briefing;
use crate::catalog::Survey;
use crate::catalog::index::Index;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::resolve::Inputs;
use crate::search;

const BRIEFING: &str = "briefing";
const SWITCHED_OFF: &str = "switched-off";

/// The handles of the skills that the user has switched off, each with the host. One briefing
/// serves every host, so these are kept beside it.
pub type SwitchedOff = Vec<(Host, String)>;

/// Leaves what the prompt hook needs, unless it is there already. It takes the hosts' switches out
/// of `survey`, so nothing is to be offered from that afterwards.
pub fn brief(context: &Context, survey: &mut Survey) {
    if context.cache.folder().is_none() {
        return;
    }
    let switched_off = take_switches(survey);
    let name = entry_name(context, SWITCHED_OFF);
    if !context.cache.holds(&name, &switched_off) {
        context.cache.store(&name, &switched_off);
    }

    let name = entry_name(context, BRIEFING);
    let briefing = Briefing::new(Inputs::new(&context.settings, survey));
    let needs_index = !briefing.is_empty();
    if context.cache.holds(&name, &briefing) && (!needs_index || Index::exists(&context.cache)) {
        return;
    }
    // Without an index the prompt hook is only silent. A search reports why none can be built.
    if needs_index && !search::index(context, survey).is_ok_and(|index| index.is_on_disk) {
        return;
    }
    context.cache.store(&name, &briefing);
}

fn take_switches(survey: &mut Survey) -> SwitchedOff {
    let mut switched_off = Vec::new();
    for helper in &mut survey.library.helpers {
        if helper.kind == Kind::Skill
            && let Some(installation) = &mut helper.installation
        {
            for switch in installation.switched_off.drain(..) {
                switched_off.push((switch.host, helper.id.handle().to_owned()));
            }
        }
    }
    switched_off
}

/// The briefing that the last scan of this repository left.
pub fn load_briefing(context: &Context) -> Option<Briefing> {
    context.cache.load(&entry_name(context, BRIEFING))
}

/// What was switched off at the last scan of this repository.
pub fn load_switched_off(context: &Context) -> Option<SwitchedOff> {
    context.cache.load(&entry_name(context, SWITCHED_OFF))
}

fn entry_name(context: &Context, what: &str) -> String {
    format!("{what}-{:016x}", FxBuildHasher.hash_one(&context.repo))
}
