//! Places a picture's nodes as boxes in columns, and joins them with curves. All sizes are pixels.

use ::layout::backends::svg::SVGWriter;
use ::layout::core::base::Orientation;
use ::layout::core::geometry::Point;
use ::layout::core::style::StyleAttr;
use ::layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use ::layout::topo::layout::VisualGraph;
use serde::Serialize;

use super::{LabelledEdge, LabelledNode, Picture};
use crate::support::text;

const LABEL_CHARACTERS: usize = 44;
/// The width of a character in the labels' monospace font.
const CHARACTER_WIDTH: f64 = 7.8;
/// What a box is wider than its label.
const PADDING: f64 = 20.0;
const BOX_HEIGHT: f64 = 28.0;
/// The room between two columns.
const GUTTER: f64 = 90.0;
/// The room around the whole drawing.
const MARGIN: f64 = 4.0;
/// The layout library leaves more room between rows than is needed, so they are moved closer.
const ROW_SCALE: f64 = 0.6;

#[derive(Serialize)]
pub struct Drawing<'a> {
    nodes: Vec<NodeBox<'a>>,
    edges: Vec<Curve>,
    width: f64,
    height: f64,
}

#[derive(Serialize)]
struct NodeBox<'a> {
    node: &'a LabelledNode,
    /// The node's label, cut to fit.
    label: String,
    /// Its top left corner.
    x: f64,
    y: f64,
    width: f64,
}

#[derive(Serialize)]
struct Curve {
    from: usize,
    to: usize,
    kind: &'static str,
    /// As the `d` of an SVG path.
    path: String,
    /// Its middle, where its label goes.
    x: f64,
    y: f64,
}

pub fn draw(picture: &Picture) -> Drawing<'_> {
    let mut boxes = Vec::new();
    for node in &picture.nodes {
        let label = text::shorten(&node.label, LABEL_CHARACTERS).into_owned();
        let width = (label.chars().count() as f64 * CHARACTER_WIDTH + PADDING).round();
        boxes.push(NodeBox {
            node,
            label,
            x: 0.0,
            y: 0.0,
            width,
        });
    }

    let centres = centres(&boxes, &picture.edges);
    let mut left = f64::MAX;
    let mut top = f64::MAX;
    for (node_box, centre) in boxes.iter().zip(&centres) {
        left = left.min(centre.x - node_box.width / 2.0);
        top = top.min(centre.y);
    }
    let mut right = 0.0_f64;
    let mut bottom = 0.0_f64;
    for (node_box, centre) in boxes.iter_mut().zip(&centres) {
        node_box.x = (centre.x - node_box.width / 2.0 - left + MARGIN).round();
        node_box.y = ((centre.y - top) * ROW_SCALE + MARGIN).round();
        right = right.max(node_box.x + node_box.width);
        bottom = bottom.max(node_box.y + BOX_HEIGHT);
    }

    let edges = picture
        .edges
        .iter()
        .map(|edge| curve(edge, &boxes, &centres))
        .collect();
    Drawing {
        nodes: boxes,
        edges,
        width: right + MARGIN,
        height: bottom + MARGIN,
    }
}

/// Where the layout library puts each box, so that few edges cross.
fn centres(boxes: &[NodeBox<'_>], edges: &[LabelledEdge]) -> Vec<Point> {
    if boxes.is_empty() {
        return Vec::new();
    }
    let mut graph = VisualGraph::new(Orientation::LeftToRight);
    let mut handles = Vec::new();
    for node_box in boxes {
        // It pads each box generously, so it is given flat ones.
        let size = Point::new(node_box.width + GUTTER, 1.0);
        let element = Element::create(
            ShapeKind::new_box(""),
            StyleAttr::simple(),
            Orientation::LeftToRight,
            size,
        );
        handles.push(graph.add_node(element));
    }
    for edge in edges {
        graph.add_edge(Arrow::simple(""), handles[edge.from], handles[edge.to]);
    }
    graph.do_it(false, false, false, &mut SVGWriter::new());
    handles
        .into_iter()
        .map(|handle| graph.pos(handle).center())
        .collect()
}

/// A curve from the right side of the left box to the left side of the right one.
fn curve(edge: &LabelledEdge, boxes: &[NodeBox<'_>], centres: &[Point]) -> Curve {
    let (left, right) = if centres[edge.from].x <= centres[edge.to].x {
        (&boxes[edge.from], &boxes[edge.to])
    } else {
        (&boxes[edge.to], &boxes[edge.from])
    };
    let x1 = left.x + left.width;
    let y1 = left.y + BOX_HEIGHT / 2.0;
    let x2 = right.x;
    let y2 = right.y + BOX_HEIGHT / 2.0;
    let middle = (x1 + x2) / 2.0;
    Curve {
        from: edge.from,
        to: edge.to,
        kind: edge.kind,
        path: format!("M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"),
        x: middle,
        y: (y1 + y2) / 2.0,
    }
}
