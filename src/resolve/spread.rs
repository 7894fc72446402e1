//! Spreads scores over the graph, from the repository's technologies and from what is installed.
//!
//! Each helper is reached by its strongest path, so there is always one path to show for it.

use rustc_hash::FxHashMap;

use super::verdict::Verdict;
use crate::catalog::graph::{Edge, Graph, Node, Step};
use crate::catalog::slot::Slot;

/// What a helper passes on if it only fits: about the share of maintainers who would install it.
const UNINSTALLED_STRENGTH: f64 = 0.3;
/// Where this share of one helper's users have another, the edge passes on all that it gets.
const FULL_SHARE: f64 = 0.5;

/// How strongly a helper is reached, and by which edges. The path starts at a technology of the
/// repository or at an installed helper, whose own path is empty.
pub struct Arrival<'a> {
    pub strength: f64,
    pub path: Vec<Step<'a>>,
}

pub struct Spread<'a> {
    reached: FxHashMap<Slot, Arrival<'a>>,
}

impl<'a> Spread<'a> {
    pub fn over(graph: &Graph<'a>, verdicts: &[Verdict<'a>]) -> Self {
        let mut spread = Self {
            reached: FxHashMap::default(),
        };
        let mut slots = Vec::new();
        for node in graph.nodes() {
            if let Node::Helper(slot) = node {
                slots.push(slot);
                if let Some(arrival) = start(&verdicts[slot]) {
                    spread.reached.insert(slot, arrival);
                }
            }
        }

        // One step among helpers here, and one more in `strongest_arrival`. A third would pass on
        // almost nothing.
        let mut improved = Vec::new();
        for slot in slots {
            // Likeness does not carry: what is like a like thing may be anything.
            let carries = |edge| !matches!(edge, Edge::Similar(_));
            let Some(mut arrival) = spread.strongest_arrival(graph, slot, carries) else {
                continue;
            };
            arrival.strength *= UNINSTALLED_STRENGTH;
            let known = spread.reached.get(&slot);
            if arrival.strength > known.map_or(0.0, |known| known.strength) {
                improved.push((slot, arrival));
            }
        }
        spread.reached.extend(improved);
        spread
    }

    /// The strongest path to `slot` whose last edge `is_wanted`. Of equals, it is the one through
    /// the first helper in the library.
    pub fn strongest_arrival(
        &self,
        graph: &Graph<'a>,
        slot: Slot,
        is_wanted: fn(Edge) -> bool,
    ) -> Option<Arrival<'a>> {
        let mut best: Option<LastStep> = None;
        for (from, edge) in graph.helpers_leading_to(slot) {
            if is_wanted(edge)
                && let Some(strength) = self.strength_passed(from, edge, slot)
            {
                let step = LastStep {
                    from,
                    edge,
                    strength,
                };
                if best.is_none_or(|best| step.beats(best)) {
                    best = Some(step);
                }
            }
        }
        let LastStep {
            from,
            edge,
            strength,
        } = best?;
        let mut path = self.reached.get(&from)?.path.clone();
        path.push(Step {
            from: Node::Helper(from),
            to: Node::Helper(slot),
            edge,
        });
        Some(Arrival { strength, path })
    }

    /// What the helper `from` passes on to `to` over `edge`, if anything.
    fn strength_passed(&self, from: Slot, edge: Edge, to: Slot) -> Option<f64> {
        let arrival = self.reached.get(&from)?;
        let is_installed = arrival.path.is_empty();
        // What is installed with a helper that merely fits is no better a suggestion than any other.
        if matches!(edge, Edge::InstalledWith(_)) && !is_installed {
            return None;
        }
        let is_circle = arrival
            .path
            .iter()
            .any(|step| step.from == Node::Helper(to));
        if is_circle {
            return None;
        }
        Some(arrival.strength * share_passed(edge)?)
    }
}

/// The edge by which a path ends, and the strength of the whole path.
#[derive(Clone, Copy)]
struct LastStep {
    from: Slot,
    edge: Edge,
    strength: f64,
}

impl LastStep {
    fn beats(self, other: Self) -> bool {
        self.strength > other.strength
            || (self.strength == other.strength && self.from < other.from)
    }
}

/// How a helper is reached before any other helper passes something on to it.
fn start<'a>(verdict: &Verdict<'a>) -> Option<Arrival<'a>> {
    if verdict.is_installed_and_usable() {
        return Some(Arrival {
            strength: 1.0,
            path: Vec::new(),
        });
    }
    let lead = verdict.lead()?;
    Some(Arrival {
        strength: lead.prominence * UNINSTALLED_STRENGTH,
        path: verdict.path_from(lead),
    })
}

/// None for an edge that carries no score between helpers.
fn share_passed(edge: Edge) -> Option<f64> {
    match edge {
        Edge::Companion => Some(1.0),
        Edge::InstalledWith(share) => Some((share / FULL_SHARE).min(1.0)),
        Edge::Similar(cosine) => Some(cosine),
        Edge::Requires
        | Edge::Serves
        | Edge::Family
        | Edge::Related
        | Edge::Alternative
        | Edge::Conflict => None,
    }
}
