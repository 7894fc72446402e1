//! Profile + library → a verdict on every helper.
//!
//! Nothing here reads a file or the clock, and every tie is broken, so the same inputs always give
//! the same verdicts.

mod admission;
mod adoption;
mod companions;
mod deprecated;
pub mod eligibility;
mod fit;
mod neighbourhood;
mod outcome;
mod paths;
mod plugins;
mod relational;
mod relevance;
mod score;
mod select;
mod signal;
mod spread;
#[cfg(test)]
mod tests;
mod verdict;

use rayon::prelude::*;

use self::eligibility::Channel;
pub use self::fit::describe;
pub use self::neighbourhood::contender_graph;
pub use self::outcome::Outcome;
pub use self::plugins::{PartVerdict, part_verdicts};
pub use self::relevance::{Clues, HelperLookup, Hit, Matches, Stance, Task, rank, tuning};
pub use self::signal::Signal;
pub use self::verdict::Verdict;
use crate::catalog::Survey;
use crate::catalog::library::Library;
use crate::catalog::slot::Slot;
use crate::config::{Config, Settings};
use crate::hosts::Host;
use crate::scan::Profile;
use crate::technology::Technologies;

/// All that a decision depends on.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub profile: &'a Profile,
    pub library: &'a Library,
    pub technologies: &'a Technologies,
    pub config: &'a Config,
}

impl<'a> Inputs<'a> {
    pub fn new(settings: &'a Settings, survey: &'a Survey) -> Self {
        Self {
            profile: &survey.profile,
            library: &survey.library,
            technologies: &settings.technologies,
            config: &settings.config,
        }
    }
}

/// Gives a verdict for each helper, in the library's order. `hits` are the matches of a task, and
/// are empty if there is none.
pub fn decide<'a>(inputs: Inputs<'a>, hits: &[Hit]) -> Vec<Verdict<'a>> {
    decide_in(Channel::Manifest, inputs, hits)
}

/// The verdicts for `host` to follow. What the user switched off in another host does not count.
pub fn decide_for_host(host: Host, inputs: Inputs<'_>) -> Vec<Verdict<'_>> {
    decide_in(Channel::Apply(host), inputs, &[])
}

fn decide_in<'a>(channel: Channel, inputs: Inputs<'a>, hits: &[Hit]) -> Vec<Verdict<'a>> {
    // The stack, the task and what is installed say which helpers are in the running.
    let mut verdicts: Vec<Verdict<'_>> = inputs
        .library
        .helpers
        .par_iter()
        .enumerate()
        .map(|(position, helper)| Verdict::for_stack(Slot::new(position), helper, inputs, channel))
        .collect();
    for hit in hits.iter().filter(|hit| hit.is_strong) {
        verdicts[hit.slot].enter_for_task(hit);
    }
    companions::enter(&mut verdicts);

    // Signals give each a score.
    for verdict in &mut verdicts {
        score::add_own(verdict, inputs);
    }
    for hit in hits {
        score::add_task(&mut verdicts[hit.slot], hit, inputs);
    }
    let graph = contender_graph(&verdicts);
    relational::add_signals(&mut verdicts, &graph, inputs);

    // The best get the places, and the others are withheld with a reason.
    select::fill(&mut verdicts, &graph, inputs);
    plugins::decide(&mut verdicts, channel, inputs);
    verdicts
}
