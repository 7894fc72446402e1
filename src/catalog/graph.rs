//! The graph of helpers, technologies and notes.
//!
//! The whole catalog is never held as one graph. Each question builds the part that it touches:
//! `resolve` the helpers that fit, and `wiki graph` the neighbours of one name.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::slot::Slot;
use super::wiki::{Link, LinkKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<'a> {
    Helper(Slot),
    /// A technology, by its id.
    Technology(&'a str),
    /// A wiki page that describes no helper, by its id.
    Note(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    /// From a helper to a technology that it needs.
    Requires,
    /// From a technology of this repository to a helper that is for it.
    Serves,
    /// A page links to the other.
    Companion,
    /// A page links to the other under an "Alternatives" heading.
    Alternative,
    /// A page names the other in `conflicts`.
    Conflict,
    /// The two descriptions are alike, with this cosine.
    Similar(f64),
}

#[derive(Default)]
pub struct Graph<'a> {
    graph: DiGraph<Node<'a>, Edge>,
    indices: FxHashMap<Node<'a>, NodeIndex>,
}

impl<'a> Graph<'a> {
    /// Adds a node, unless it is there already.
    pub fn add(&mut self, node: Node<'a>) {
        self.index_of(node);
    }

    /// Adds an edge, and its ends if they are new.
    pub fn connect(&mut self, from: Node<'a>, to: Node<'a>, edge: Edge) {
        let from = self.index_of(from);
        let to = self.index_of(to);
        self.graph.add_edge(from, to, edge);
    }

    fn index_of(&mut self, node: Node<'a>) -> NodeIndex {
        *self
            .indices
            .entry(node)
            .or_insert_with(|| self.graph.add_node(node))
    }

    /// The nodes, in the order in which they were added.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.graph.node_weights().copied()
    }

    /// The edges in the order in which they were added, each with the places of its ends among
    /// [`Self::nodes`].
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, Edge)> {
        let edges = self.graph.edge_references();
        edges.map(|edge| (edge.source().index(), edge.target().index(), *edge.weight()))
    }

    /// The nodes that share an edge with `node`, whichever way it points.
    pub fn neighbours(&self, node: Node<'a>) -> Vec<(Node<'a>, Edge)> {
        let mut neighbours = Vec::new();
        if let Some(&index) = self.indices.get(&node) {
            for edge in self.graph.edges_directed(index, Direction::Outgoing) {
                neighbours.push((self.graph[edge.target()], *edge.weight()));
            }
            for edge in self.graph.edges_directed(index, Direction::Incoming) {
                neighbours.push((self.graph[edge.source()], *edge.weight()));
            }
        }
        // petgraph gives the newest edge first.
        neighbours.reverse();
        neighbours
    }

    /// Those of a helper's neighbours that are helpers.
    pub fn helpers_beside(&self, slot: Slot) -> Vec<(Slot, Edge)> {
        let mut helpers = Vec::new();
        for (node, edge) in self.neighbours(Node::Helper(slot)) {
            if let Node::Helper(other) = node {
                helpers.push((other, edge));
            }
        }
        helpers
    }
}

/// The edges that a page declares, each with its target as the page wrote it.
pub fn declared_edges<'p>(
    links: &'p [Link],
    conflicts: Option<&'p [String]>,
) -> Vec<(&'p str, Edge)> {
    let mut edges = Vec::new();
    for link in links {
        let edge = match link.kind {
            LinkKind::Companion => Edge::Companion,
            LinkKind::Alternative => Edge::Alternative,
        };
        edges.push((link.target.as_str(), edge));
    }
    for target in conflicts.unwrap_or_default() {
        edges.push((target.as_str(), Edge::Conflict));
    }
    edges
}
