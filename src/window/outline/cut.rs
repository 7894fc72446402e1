//! A cut in a source file, and the ways to read a syntax node that every kind of cut needs.

use std::ops::Range;

use tree_sitter::Node;

/// A range of the source's bytes, and what the outline has in their place.
pub struct Cut {
    pub range: Range<usize>,
    pub replacement: String,
}

impl Cut {
    /// Replaces a whole node, unless that would not make it shorter.
    pub fn shortening(node: Node<'_>, replacement: String) -> Option<Self> {
        let range = node.byte_range();
        (replacement.len() < range.len()).then_some(Self { range, replacement })
    }

    pub fn covers(&self, node: Node<'_>) -> bool {
        self.range.contains(&node.start_byte()) && node.end_byte() <= self.range.end
    }
}

/// `source` with the cuts made, and without blank lines or spaces at the ends of lines.
pub fn apply(source: &str, mut cuts: Vec<Cut>) -> Option<String> {
    cuts.sort_by_key(|cut| cut.range.start);
    let mut remaining = String::new();
    let mut copied_to = 0;
    for cut in cuts {
        // A cut that starts within the one before it has no such range, and is skipped.
        if let Some(kept) = source.get(copied_to..cut.range.start) {
            remaining += kept;
            remaining += &cut.replacement;
            copied_to = cut.range.end;
        }
    }
    remaining += source.get(copied_to..)?;

    let mut outline = String::new();
    for line in remaining.lines().map(str::trim_end) {
        if !line.is_empty() {
            outline += line;
            outline.push('\n');
        }
    }
    Some(outline)
}

pub fn text_of<'a>(source: &'a str, node: Node<'_>) -> &'a str {
    source.get(node.byte_range()).unwrap_or("")
}

/// What stands before the node on its first line.
pub fn text_before<'a>(source: &'a str, node: Node<'_>) -> Option<&'a str> {
    let start = node.start_byte();
    source.get(start.saturating_sub(node.start_position().column)..start)
}

/// The node's lines, as in `L7` or `L7-12`.
pub fn line_range(node: Node<'_>) -> String {
    let first = node.start_position().row + 1;
    let last = node.end_position().row + 1;
    if first == last {
        format!("L{first}")
    } else {
        format!("L{first}-{last}")
    }
}
