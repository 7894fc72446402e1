//! The signals that a contender gets from other helpers.

use rustc_hash::FxHashMap;

use super::Inputs;
use super::signal::SignalKind;
use super::spread::Spread;
use super::verdict::Verdict;
use crate::catalog::graph::{Edge, Graph};
use crate::catalog::library::Helper;
use crate::source::address::Address;

/// The signal that one kind of edge gives.
struct EdgeSignal {
    kind: SignalKind,
    weight: f64,
    is_edge: fn(Edge) -> bool,
    /// What is said before the id of the helper that the edge comes from.
    phrase: &'static str,
}

pub fn add_signals<'a>(verdicts: &mut [Verdict<'a>], graph: &Graph<'a>, inputs: Inputs<'_>) {
    add_from_edges(verdicts, graph, inputs);
    add_from_shared_keys(verdicts, inputs);
}

fn add_from_edges<'a>(verdicts: &mut [Verdict<'a>], graph: &Graph<'a>, inputs: Inputs<'_>) {
    let weights = &inputs.config.weights;
    let signals = [
        EdgeSignal {
            kind: SignalKind::InstalledWith,
            weight: weights.installed_with,
            is_edge: |edge| matches!(edge, Edge::InstalledWith(_)),
            phrase: "often installed with",
        },
        EdgeSignal {
            kind: SignalKind::Links,
            weight: weights.links,
            is_edge: |edge| edge == Edge::Companion,
            phrase: "goes with",
        },
        EdgeSignal {
            kind: SignalKind::Similarity,
            weight: weights.similarity,
            is_edge: |edge| matches!(edge, Edge::Similar(_)),
            phrase: "like",
        },
    ];
    let spread = Spread::over(graph, verdicts);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.is_contender) {
        for signal in &signals {
            // What others install is popularity, which has no say over what is installed here.
            if signal.kind == SignalKind::InstalledWith && verdict.helper.is_installed() {
                continue;
            }
            if let Some(arrival) = spread.strongest_arrival(graph, verdict.slot, signal.is_edge) {
                // It closes a share of the gap to 1, so that high scores keep their order.
                let value =
                    signal.weight * arrival.strength * (1.0 - verdict.score_without_feedback());
                verdict.add_from_graph(signal.kind, value, signal.phrase, arrival.path, inputs);
            }
        }
    }
}

/// Counting who shares a subcategory or a source spares the graph an edge between every pair.
fn add_from_shared_keys(verdicts: &mut [Verdict<'_>], inputs: Inputs<'_>) {
    let weights = &inputs.config.weights;
    let mut sharers: FxHashMap<&str, usize> = FxHashMap::default();
    for verdict in verdicts.iter().filter(|verdict| verdict.is_contender) {
        let values = [subcategory(verdict.helper), source(verdict.helper)];
        for value in values.into_iter().flatten() {
            *sharers.entry(value).or_default() += 1;
        }
    }
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.is_contender) {
        if let Some(subcategory) = subcategory(verdict.helper)
            && sharers[subcategory] > 1
        {
            verdict.add(SignalKind::Subcategory, weights.subcategory, || {
                subcategory.to_owned()
            });
        }
        if let Some(source) = source(verdict.helper)
            && sharers[source] > 1
        {
            verdict.add(SignalKind::Source, weights.source, || {
                Address::new(source).to_string()
            });
        }
    }
}

/// The page's `category`, if it has a subcategory, as in `data/orm`.
fn subcategory(helper: &Helper) -> Option<&str> {
    helper
        .page()
        .fields
        .category
        .as_deref()
        .filter(|category| category.contains('/'))
}

fn source(helper: &Helper) -> Option<&str> {
    helper.page().fields.source_url.as_deref()
}
