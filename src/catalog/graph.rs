//! The graph of helpers, technologies and notes.
//!
//! The whole catalog is never held as one graph. Each question builds the part that it touches:
//! `resolve` the helpers that fit, and `wiki graph` the neighbours of one name.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::slot::Slot;
use super::wiki::{Fields, Link, LinkKind};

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
    /// From a technology of this repository to one that it stands for, as PostgreSQL does for SQL.
    Family,
    /// From a helper to one that this share of its users have too.
    InstalledWith(f64),
    /// A page of the user's or the repository's links to the other.
    Companion,
    /// A shipped or imported page does. That carries no score, since it was measured to gain nothing.
    Related,
    /// A page links to the other under an "Alternatives" heading.
    Alternative,
    /// A page names the other in `conflicts`.
    Conflict,
    /// The two descriptions are alike, with this cosine.
    Similar(f64),
}

/// One edge of a path, with its ends.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub from: Node<'a>,
    pub to: Node<'a>,
    pub edge: Edge,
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

    /// The helpers from which a score can flow to this one. Every edge passes it both ways but
    /// `InstalledWith`: most who have a rare helper have the common one, and not the reverse.
    pub fn helpers_leading_to(&self, slot: Slot) -> Vec<(Slot, Edge)> {
        let Some(&index) = self.indices.get(&Node::Helper(slot)) else {
            return Vec::new();
        };
        let mut helpers = Vec::new();
        for edge in self.graph.edges_directed(index, Direction::Incoming) {
            if let Node::Helper(other) = self.graph[edge.source()] {
                helpers.push((other, *edge.weight()));
            }
        }
        for edge in self.graph.edges_directed(index, Direction::Outgoing) {
            if let Node::Helper(other) = self.graph[edge.target()]
                && !matches!(edge.weight(), Edge::InstalledWith(_))
            {
                helpers.push((other, *edge.weight()));
            }
        }
        helpers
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
pub fn declared_edges<'p>(links: &'p [Link], fields: &'p Fields) -> Vec<(&'p str, Edge)> {
    let mut edges = Vec::new();
    for link in links {
        let edge = match link.kind {
            LinkKind::Companion => Edge::Companion,
            LinkKind::Related => Edge::Related,
            LinkKind::Alternative => Edge::Alternative,
        };
        edges.push((link.target.as_str(), edge));
    }
    for target in fields.conflicts.iter().flatten() {
        edges.push((target.as_str(), Edge::Conflict));
    }
    for (target, &share) in fields.installed_with.iter().flatten() {
        edges.push((target.as_str(), Edge::InstalledWith(share)));
    }
    for (target, &cosine) in fields.similar_to.iter().flatten() {
        edges.push((target.as_str(), Edge::Similar(cosine)));
    }
    edges
}
