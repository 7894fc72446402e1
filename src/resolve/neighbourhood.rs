//! Builds the part of the catalog's graph that a decision uses: the contenders, their technologies,
//! the installed helpers that have pages, and the edges between them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::verdict::Verdict;
use crate::catalog::graph::{self, Edge, Graph, Node};
use crate::catalog::slot::Slot;
use crate::catalog::wiki;
use crate::support::text;

/// Likeness is worked out for every pair, so only among this many of the best installed helpers,
/// and as many of the catalog's.
const COMPARED: usize = 64;
/// The cosine from which two descriptions are alike.
const SIMILAR_FROM: f64 = 0.25;
/// Fewer words in common are chance, however short the descriptions.
const MIN_SHARED_WORDS: usize = 3;
/// Shorter words are mostly grammar.
const MIN_WORD_BYTES: usize = 5;
/// Words that start alike for this many bytes count as one: a rough stem that costs nothing.
const STEM_BYTES: usize = 6;

pub fn contender_graph<'a>(verdicts: &[Verdict<'a>]) -> Graph<'a> {
    let mut graph = Graph::default();
    let mut members = Vec::new();
    for verdict in verdicts {
        if verdict.is_contender {
            for served in &verdict.serves {
                for step in verdict.path_from(served) {
                    graph.connect(step.from, step.to, step.edge);
                }
            }
            members.push(verdict);
        } else if verdict.is_installed_and_usable() && !verdict.helper.page().pages.is_empty() {
            members.push(verdict);
        }
    }
    add_links(&mut graph, &members);
    members.retain(|verdict| verdict.is_contender);
    add_likenesses(&mut graph, members);
    graph
}

/// Adds the edges that the members' pages declare to one another.
fn add_links(graph: &mut Graph<'_>, members: &[&Verdict<'_>]) {
    // A helper answers to its page's id too, unless another helper has that id as its own.
    let mut slots: FxHashMap<&str, Slot> = FxHashMap::default();
    for verdict in members {
        slots
            .entry(&verdict.helper.page().id)
            .or_insert(verdict.slot);
        slots.insert(&verdict.helper.id, verdict.slot);
    }
    for verdict in members {
        let page = verdict.helper.page();
        for (target, edge) in graph::declared_edges(&page.links, &page.fields) {
            for id in wiki::targets(target) {
                if let Some(&other) = slots.get(id.as_str())
                    && other != verdict.slot
                {
                    graph.connect(Node::Helper(verdict.slot), Node::Helper(other), edge);
                }
            }
        }
    }
}

/// Joins the best contenders whose descriptions have many words in common. That finds copies among
/// helpers that no page has compared.
fn add_likenesses(graph: &mut Graph<'_>, mut contenders: Vec<&Verdict<'_>>) {
    contenders.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (installed, listed): (Vec<_>, Vec<_>) = contenders
        .into_iter()
        .partition(|verdict| verdict.helper.is_installed());

    let mut earlier: Vec<(Slot, Vec<u64>)> = Vec::new();
    for verdict in installed
        .iter()
        .take(COMPARED)
        .chain(listed.iter().take(COMPARED))
    {
        let words = word_hashes(&verdict.helper.description);
        for (other, other_words) in &earlier {
            let likeness = cosine(&words, other_words);
            if likeness >= SIMILAR_FROM {
                graph.connect(
                    Node::Helper(verdict.slot),
                    Node::Helper(*other),
                    Edge::Similar(likeness),
                );
            }
        }
        earlier.push((verdict.slot, words));
    }
}

/// The distinct longer words of a text, cut to a rough stem, hashed and sorted.
fn word_hashes(text: &str) -> Vec<u64> {
    let mut hashes: Vec<u64> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() >= MIN_WORD_BYTES)
        .map(|word| FxBuildHasher.hash_one(text::prefix(word, STEM_BYTES).to_lowercase()))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// The cosine between two sorted sets of words.
fn cosine(a: &[u64], b: &[u64]) -> f64 {
    let shared = a
        .iter()
        .filter(|word| b.binary_search(word).is_ok())
        .count();
    if shared < MIN_SHARED_WORDS {
        return 0.0;
    }
    shared as f64 / ((a.len() * b.len()) as f64).sqrt()
}
