//! Gives out the places in `load` and `suggestions`, and tells every other contender why it got
//! none.
//!
//! One place is given out in each `round`. Whoever meets an `objection` drops out, and the
//! contender with the highest `priority` among the rest wins.

mod limits;
mod loading;
mod objection;
mod priority;
mod round;
mod suggesting;

use self::round::{Lineup, Round};
use super::Inputs;
use super::outcome::Outcome;
use super::verdict::Verdict;
use crate::catalog::graph::Graph;
use crate::catalog::slot::Slot;

/// Fills `load` and then `suggestions`. A contender that gets no place is withheld.
pub fn fill<'a>(verdicts: &mut [Verdict<'a>], graph: &Graph<'a>, inputs: Inputs<'_>) {
    let lineup = Lineup::of(verdicts);
    let mut chosen = Vec::new();
    for list in [Outcome::Load, Outcome::Suggested] {
        let mut waiting: Vec<Slot> = verdicts
            .iter()
            .filter(|verdict| verdict.is_contender && verdict.outcome == list)
            .map(|verdict| verdict.slot)
            .collect();
        while !waiting.is_empty() {
            let round = Round {
                verdicts,
                lineup: &lineup,
                chosen: &chosen,
                list,
                graph,
                config: inputs.config,
            };
            // An objection never lapses as more are chosen, so whoever has one is out for good.
            let mut refused = Vec::new();
            for slot in std::mem::take(&mut waiting) {
                match round.objection(&round.verdicts[slot]) {
                    Some(reason) => refused.push((slot, reason)),
                    None => waiting.push(slot),
                }
            }
            if let Some(winner) = round.winner(&waiting) {
                waiting.retain(|&slot| slot != winner);
                chosen.push(winner);
            }
            for (slot, reason) in refused {
                verdicts[slot].outcome = Outcome::Withheld;
                verdicts[slot].reason = reason;
            }
        }
    }
}
