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
pub struct Reach<'a> {
    pub strength: f64,
    pub path: Vec<Step<'a>>,
}

pub struct Spread<'a> {
    reached: FxHashMap<Slot, Reach<'a>>,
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
                spread
                    .reached
                    .extend(start(&verdicts[slot]).map(|reach| (slot, reach)));
            }
        }
        // One step among helpers here, and one more in `arrival`. A third would pass on almost nothing.
        let mut improved = Vec::new();
        for slot in slots {
            let known = spread
                .reached
                .get(&slot)
                .map_or(0.0, |reach| reach.strength);
            // Likeness does not carry: what is like a like thing may be anything.
            let carries = |edge| !matches!(edge, Edge::Similar(_));
            if let Some(mut reach) = spread.arrival(graph, slot, carries) {
                reach.strength *= UNINSTALLED_STRENGTH;
                if reach.strength > known {
                    improved.push((slot, reach));
                }
            }
        }
        spread.reached.extend(improved);
        spread
    }

    /// The strongest path to `slot` whose last edge is such a one; of equals, that through the
    /// first helper in the library.
    pub fn arrival(
        &self,
        graph: &Graph<'a>,
        slot: Slot,
        is_wanted: fn(Edge) -> bool,
    ) -> Option<Reach<'a>> {
        let node = Node::Helper(slot);
        let mut best: Option<(f64, Slot, Edge)> = None;
        for (other, edge) in graph.helpers_leading_to(slot) {
            if is_wanted(edge)
                && let Some(passed) = share_passed(edge)
                && let Some(reach) = self.reached.get(&other)
                // What goes with a helper that only fits was measured to be no better a suggestion.
                && (reach.path.is_empty() || !matches!(edge, Edge::InstalledWith(_)))
                && reach.path.iter().all(|step| step.from != node)
            {
                let strength = reach.strength * passed;
                if best.is_none_or(|(most, first, _)| (strength, first) > (most, other)) {
                    best = Some((strength, other, edge));
                }
            }
        }
        let (strength, other, edge) = best?;
        let mut path = self.reached.get(&other)?.path.clone();
        path.push(Step {
            from: Node::Helper(other),
            to: node,
            edge,
        });
        Some(Reach { strength, path })
    }
}

/// How a helper is reached before any other helper passes something on to it.
fn start<'a>(verdict: &Verdict<'a>) -> Option<Reach<'a>> {
    if verdict.is_installed_and_usable() {
        return Some(Reach {
            strength: 1.0,
            path: Vec::new(),
        });
    }
    let lead = verdict.lead()?;
    Some(Reach {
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
