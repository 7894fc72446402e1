//! Graphs and reports as DOT, Mermaid and HTML. Other people's text is escaped for each.

use anyhow::Result;
use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::text;

const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("../../../catalog/page/page.html")),
    (
        "audit.html",
        include_str!("../../../catalog/page/audit.html"),
    ),
    (
        "graph.html",
        include_str!("../../../catalog/page/graph.html"),
    ),
    ("page.css", include_str!("../../../catalog/page/page.css")),
    ("page.mjs", include_str!("../../../catalog/page/page.mjs")),
];
const LABEL_CHARACTERS: usize = 44;
/// In pixels: a character of the labels' monospace font, a box's height, and the room between two columns.
const CHARACTER: f64 = 7.8;
const HEIGHT: f64 = 28.0;
const GUTTER: f64 = 90.0;

#[derive(Default, Serialize)]
pub struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Clone, Serialize)]
pub struct Node {
    pub id: String,
    pub label: String,
    /// `technology`, `note`, or a helper's verdict.
    pub kind: String,
    pub details: Vec<String>,
}

#[derive(Serialize)]
struct Edge {
    source: String,
    target: String,
    kind: &'static str,
}

impl Graph {
    /// Gives the node's id.
    pub fn add(&mut self, node: Node) -> String {
        let id = node.id.clone();
        if self.place(&id) == self.nodes.len() {
            self.nodes.push(node);
        }
        id
    }

    /// A link that goes both ways is one edge.
    pub fn join(&mut self, source: &str, target: &str, kind: &'static str) {
        let is_known = self.edges.iter().any(|edge| {
            edge.kind == kind
                && [source, target]
                    .iter()
                    .all(|end| edge.source == *end || edge.target == *end)
        });
        if source != target && !is_known {
            self.edges.push(Edge {
                source: source.to_owned(),
                target: target.to_owned(),
                kind,
            });
        }
    }

    fn place(&self, id: &str) -> usize {
        self.nodes
            .iter()
            .position(|node| node.id == id)
            .unwrap_or(self.nodes.len())
    }

    fn ends(&self) -> impl Iterator<Item = (usize, usize, &str)> {
        self.edges.iter().map(|edge| {
            (
                self.place(&edge.source),
                self.place(&edge.target),
                edge.kind,
            )
        })
    }

    pub fn dot(&self) -> String {
        let node = |(place, node): (usize, &Node)| {
            let label = text::one_line(&node.label)
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            format!(
                "  n{place} [label=\"{label}\", shape={}];\n",
                if node.kind == "technology" {
                    "ellipse"
                } else {
                    "box"
                }
            )
        };
        let edges = self
            .ends()
            .map(|(from, to, kind)| format!("  n{from} -> n{to} [label=\"{kind}\"];\n"));
        format!(
            "digraph kitroute {{\n  rankdir=LR;\n{}}}\n",
            self.nodes
                .iter()
                .enumerate()
                .map(node)
                .chain(edges)
                .collect::<String>()
        )
    }

    pub fn mermaid(&self) -> String {
        let escape = |c: char| {
            if c.is_alphanumeric() || " -/.".contains(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        let node = |(place, node): (usize, &Node)| {
            let label: String = text::one_line(&node.label).chars().map(escape).collect();
            if node.kind == "technology" {
                format!("  n{place}([\"{label}\"])\n")
            } else {
                format!("  n{place}[\"{label}\"]\n")
            }
        };
        let edges = self
            .ends()
            .map(|(from, to, kind)| format!("  n{from} -->|{kind}| n{to}\n"));
        format!(
            "flowchart LR\n{}",
            self.nodes
                .iter()
                .enumerate()
                .map(node)
                .chain(edges)
                .collect::<String>()
        )
    }

    /// Boxes and curves for the template. The layout library places the nodes in layers, with few crossings.
    fn drawn(&self) -> Value {
        let labels: Vec<String> = self
            .nodes
            .iter()
            .map(|node| text::shorten(&node.label, LABEL_CHARACTERS).into_owned())
            .collect();
        let widths: Vec<f64> = labels
            .iter()
            .map(|label| (label.chars().count() as f64 * CHARACTER + 20.0).round())
            .collect();
        let mut visual = VisualGraph::new(Orientation::LeftToRight);
        // It pads each box generously, so it is given flat ones.
        let element = |width: &f64| {
            Element::create(
                ShapeKind::new_box(""),
                StyleAttr::simple(),
                Orientation::LeftToRight,
                Point::new(width + GUTTER, 1.0),
            )
        };
        let handles: Vec<_> = widths
            .iter()
            .map(|width| visual.add_node(element(width)))
            .collect();
        self.ends().for_each(|(from, to, _)| {
            visual.add_edge(Arrow::simple(""), handles[from], handles[to])
        });
        if !handles.is_empty() {
            visual.do_it(false, false, false, &mut SVGWriter::new());
        }
        let centres: Vec<Point> = handles
            .iter()
            .map(|&handle| visual.pos(handle).center())
            .collect();
        let least =
            |along: &dyn Fn(usize) -> f64| (0..centres.len()).map(along).fold(f64::MAX, f64::min);
        let (left, top) = (
            least(&|at| centres[at].x - widths[at] / 2.0),
            least(&|at| centres[at].y),
        );
        let corner = |at: usize| {
            (
                (centres[at].x - widths[at] / 2.0 - left + 4.0).round(),
                ((centres[at].y - top) * 0.6 + 4.0).round(),
            )
        };
        let node = |(at, node): (usize, &Node)| json!({"node": node, "label": labels[at], "x": corner(at).0, "y": corner(at).1, "width": widths[at]});
        let edge = |(from, to, kind): (usize, usize, &str)| {
            let (start, end) = if centres[from].x <= centres[to].x {
                (from, to)
            } else {
                (to, from)
            };
            let [x1, y1, x2, y2] = [
                corner(start).0 + widths[start],
                corner(start).1 + HEIGHT / 2.0,
                corner(end).0,
                corner(end).1 + HEIGHT / 2.0,
            ];
            let middle = (x1 + x2) / 2.0;
            json!({"from": from, "to": to, "kind": kind, "path": format!("M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"), "x": middle, "y": (y1 + y2) / 2.0})
        };
        let most =
            |along: &dyn Fn(usize) -> f64| (0..centres.len()).map(along).fold(0.0, f64::max) + 4.0;
        json!({
            "nodes": self.nodes.iter().enumerate().map(node).collect::<Vec<_>>(), "edges": self.ends().map(edge).collect::<Vec<_>>(),
            "width": most(&|at| corner(at).0 + widths[at]), "height": most(&|at| corner(at).1 + HEIGHT),
        })
    }

    /// One page that loads nothing: the graph alone, or within an audit.
    pub fn html(&self, audit: Option<Value>) -> Result<String> {
        let mut engine = minijinja::Environment::new();
        TEMPLATES
            .into_iter()
            .try_for_each(|(name, source)| engine.add_template(name, source))?;
        let name = if audit.is_some() {
            "audit.html"
        } else {
            "page.html"
        };
        let context = json!({"graph": self.drawn(), "audit": audit});
        Ok(text::printable(
            &engine
                .get_template(name)?
                .render(minijinja::value::Serde(&context))?,
        ))
    }
}
