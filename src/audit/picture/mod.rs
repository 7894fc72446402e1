//! A graph with a label and details for each node, ready to be printed in one of several formats.
//!
//! Labels are other people's text, and each format escapes them in its own way.

mod html;
mod layout;

use serde::Serialize;

use crate::catalog::graph::{Edge, Graph, Node};
use crate::catalog::wiki::Page;
use crate::resolve::{Inputs, Outcome, Verdict};
use crate::support::text;

#[derive(Serialize)]
pub struct Picture {
    nodes: Vec<LabelledNode>,
    edges: Vec<LabelledEdge>,
}

#[derive(Serialize)]
struct LabelledNode {
    id: String,
    label: String,
    kind: NodeKind,
    /// What is shown when the node is chosen.
    details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum NodeKind {
    Technology,
    Note,
    #[serde(untagged)]
    Helper(Outcome),
}

#[derive(Serialize)]
struct LabelledEdge {
    /// The ids of its ends.
    source: String,
    target: String,
    kind: &'static str,
    /// The places of its ends among the nodes.
    #[serde(skip)]
    from: usize,
    #[serde(skip)]
    to: usize,
}

impl Picture {
    /// `notes` holds the pages of the graph's notes.
    pub fn new(
        graph: &Graph<'_>,
        verdicts: &[Verdict<'_>],
        notes: &[Page],
        inputs: Inputs<'_>,
    ) -> Self {
        let mut picture = Self {
            nodes: Vec::new(),
            edges: Vec::new(),
        };
        for node in graph.nodes() {
            picture.nodes.push(match node {
                Node::Helper(slot) => helper_node(&verdicts[slot]),
                Node::Technology(id) => technology_node(id, inputs),
                Node::Note(id) => note_node(id, notes),
            });
        }
        for (from, to, edge) in graph.edges() {
            picture.add_edge(from, to, edge);
        }
        picture
    }

    /// A link that goes both ways is drawn once, and a page's link to itself not at all.
    fn add_edge(&mut self, from: usize, to: usize, edge: Edge) {
        let kind = match edge {
            Edge::Serves if self.nodes[to].kind == NodeKind::Helper(Outcome::Load) => "loads",
            Edge::Serves => "suggests",
            Edge::Requires => "requires",
            Edge::Family => "stands for",
            Edge::InstalledWith(_) => "installed with",
            Edge::Companion | Edge::Related => "goes with",
            Edge::Alternative => "alternative",
            Edge::Conflict => "conflicts",
            Edge::Similar(_) => "similar",
        };
        let is_drawn = self.edges.iter().any(|drawn| {
            drawn.kind == kind && [(from, to), (to, from)].contains(&(drawn.from, drawn.to))
        });
        if from != to && !is_drawn {
            let source = self.nodes[from].id.clone();
            let target = self.nodes[to].id.clone();
            self.edges.push(LabelledEdge {
                source,
                target,
                kind,
                from,
                to,
            });
        }
    }

    /// In Graphviz's language.
    pub fn dot(&self) -> String {
        let mut dot = String::from("digraph kitroute {\n  rankdir=LR;\n");
        for (place, node) in self.nodes.iter().enumerate() {
            let label = text::one_line(&node.label)
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            let shape = if node.kind == NodeKind::Technology {
                "ellipse"
            } else {
                "box"
            };
            dot += &format!("  n{place} [label=\"{label}\", shape={shape}];\n");
        }
        for LabelledEdge { from, to, kind, .. } in &self.edges {
            dot += &format!("  n{from} -> n{to} [label=\"{kind}\"];\n");
        }
        dot + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let mut mermaid = String::from("flowchart LR\n");
        for (place, node) in self.nodes.iter().enumerate() {
            let label = escape_for_mermaid(&text::one_line(&node.label));
            if node.kind == NodeKind::Technology {
                mermaid += &format!("  n{place}([\"{label}\"])\n");
            } else {
                mermaid += &format!("  n{place}[\"{label}\"]\n");
            }
        }
        for LabelledEdge { from, to, kind, .. } in &self.edges {
            mermaid += &format!("  n{from} -->|{kind}| n{to}\n");
        }
        mermaid
    }
}

/// Writes each character that could be syntax as `#` and its code.
fn escape_for_mermaid(label: &str) -> String {
    let mut escaped = String::new();
    for c in label.chars() {
        if c.is_alphanumeric() || " -/.".contains(c) {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}

fn helper_node(verdict: &Verdict<'_>) -> LabelledNode {
    let mut details = vec![verdict.reason.clone(), verdict.helper.description.clone()];
    details.retain(|line| !line.is_empty());
    for signal in &verdict.signals {
        details.push(format!(
            "{:+.2} {}: {}",
            signal.value, signal.kind, signal.detail
        ));
    }
    LabelledNode {
        id: verdict.helper.id.to_string(),
        label: verdict.helper.id.to_string(),
        kind: NodeKind::Helper(verdict.outcome),
        details,
    }
}

fn technology_node(id: &str, inputs: Inputs<'_>) -> LabelledNode {
    let details = match inputs.profile.get(id) {
        Some(detection) => detection
            .evidence
            .iter()
            .map(|evidence| format!("{evidence}: {}", evidence.detail))
            .collect(),
        None => vec!["Not used in this repository".to_owned()],
    };
    LabelledNode {
        id: format!("technology/{id}"),
        label: inputs.technologies.name(id).to_owned(),
        kind: NodeKind::Technology,
        details,
    }
}

fn note_node(id: &str, notes: &[Page]) -> LabelledNode {
    let page = notes.iter().find(|page| page.id == id);
    LabelledNode {
        id: id.to_owned(),
        label: id.to_owned(),
        kind: NodeKind::Note,
        details: Vec::from_iter(page.map(|page| page.path.clone())),
    }
}
