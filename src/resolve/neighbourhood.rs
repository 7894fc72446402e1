//! The part of the catalog's graph that one question touches: the helpers that fit, their technologies,
//! and the links and likenesses between them.

use std::hash::BuildHasher;

use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Verdict;
use crate::catalog::wiki::{self, LinkKind};

/// Likeness is worked out between every pair, so only among this many installed and this many listed helpers.
const COMPARED: usize = 64;

/// The cosine from which two descriptions are alike.
const ALIKE: f64 = 0.25;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// A place in the list of verdicts.
    Helper(usize),
    Technology(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Serves,
    Companion,
    Alternative,
    Conflict,
    Alike(f64),
}

pub struct Neighbourhood<'a> {
    graph: UnGraph<Node<'a>, Edge>,
    nodes: FxHashMap<Node<'a>, NodeIndex>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(verdicts: &[Verdict<'a>]) -> Self {
        let mut own = Self {
            graph: UnGraph::default(),
            nodes: FxHashMap::default(),
        };
        let seeds: Vec<usize> = (0..verdicts.len())
            .filter(|&index| verdicts[index].is_contender)
            .collect();
        let mut by_id: FxHashMap<&str, usize> = FxHashMap::default();
        for &seed in &seeds {
            let helper = verdicts[seed].helper;
            by_id.entry(&helper.page().id).or_insert(seed);
            by_id.insert(&helper.id, seed);
        }
        for &seed in &seeds {
            let Verdict { helper, serves, .. } = &verdicts[seed];
            serves
                .iter()
                .for_each(|served| own.join(seed, Node::Technology(&served.id), Edge::Serves));
            let page = helper.page();
            let linked = page.links.iter().map(|link| match link.kind {
                LinkKind::Companion => (&link.target, Edge::Companion),
                LinkKind::Alternative => (&link.target, Edge::Alternative),
            });
            for (target, edge) in linked.chain(
                page.fields
                    .conflicts
                    .iter()
                    .flatten()
                    .map(|target| (target, Edge::Conflict)),
            ) {
                let others = wiki::targets(target)
                    .into_iter()
                    .filter_map(|id| by_id.get(id.as_str()).copied());
                others
                    .filter(|&other| other != seed)
                    .for_each(|other| own.join(seed, Node::Helper(other), edge));
            }
        }

        let mut ranked = seeds;
        ranked.sort_by(|&a, &b| verdicts[b].score.total_cmp(&verdicts[a].score));
        let best = |installed| {
            ranked
                .iter()
                .filter(move |&&seed| verdicts[seed].helper.is_installed() == installed)
                .take(COMPARED)
        };
        let compared: Vec<_> = best(true)
            .chain(best(false))
            .map(|&seed| (seed, vocabulary(&verdicts[seed].helper.description)))
            .collect();
        for (place, (one, its_words)) in compared.iter().enumerate() {
            for (other, other_words) in &compared[..place] {
                let likeness = cosine(its_words, other_words);
                if likeness >= ALIKE {
                    own.join(*one, Node::Helper(*other), Edge::Alike(likeness));
                }
            }
        }
        own
    }

    fn join(&mut self, helper: usize, other: Node<'a>, edge: Edge) {
        let [from, to] = [Node::Helper(helper), other].map(|node| {
            *self
                .nodes
                .entry(node)
                .or_insert_with(|| self.graph.add_node(node))
        });
        self.graph.add_edge(from, to, edge);
    }

    /// The helpers next to one.
    pub fn around(&self, helper: usize) -> impl Iterator<Item = (usize, Edge)> {
        self.helpers_beside(Node::Helper(helper))
    }

    /// The contenders that are for a technology.
    pub fn serving(&self, technology: &'a str) -> impl Iterator<Item = usize> {
        self.helpers_beside(Node::Technology(technology))
            .map(|(helper, _)| helper)
    }

    fn helpers_beside(&self, node: Node<'a>) -> impl Iterator<Item = (usize, Edge)> {
        let edges = self
            .nodes
            .get(&node)
            .into_iter()
            .flat_map(|&node| self.graph.edges(node));
        edges.filter_map(|edge| match self.graph[edge.target()] {
            Node::Helper(other) => Some((other, *edge.weight())),
            Node::Technology(_) => None,
        })
    }
}

/// The distinct longer words of a text, cut to a rough stem, hashed and sorted.
fn vocabulary(text: &str) -> Vec<u64> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 4);
    let mut hashes: Vec<u64> = words
        .map(|word| FxBuildHasher.hash_one(crate::support::text::prefix(word, 6).to_lowercase()))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn cosine(one: &[u64], other: &[u64]) -> f64 {
    let shared = one
        .iter()
        .filter(|word| other.binary_search(word).is_ok())
        .count();
    // A few words in common are chance, however short the texts.
    if shared < 3 {
        0.0
    } else {
        shared as f64 / ((one.len() * other.len()) as f64).sqrt()
    }
}
