//! What the XML readers share.

use roxmltree::{Document, Node, ParsingOptions};

use crate::tree::{MAX_DEPTH, SyntaxError};

pub fn parse(source: &str) -> Result<Document<'_>, SyntaxError> {
    if depth(source) > MAX_DEPTH {
        return Err(SyntaxError::too_deep());
    }
    if source.trim().is_empty() {
        return parse("<empty/>");
    }
    Document::parse_with_options(source, ParsingOptions::default()).map_err(|error| {
        // The parser's own message may quote the text.
        let fault = SyntaxError::new("XML", source, None, "a tag or an entity is malformed");
        SyntaxError { line: fault.line.or(Some(error.pos().row)), ..fault }
    })
}

/// The parser recurses into elements.
fn depth(source: &str) -> usize {
    let depths = source.split('<').skip(1).scan(0_usize, |depth, tag| {
        match tag.split('>').next().unwrap_or(tag) {
            tag if tag.starts_with('/') => *depth = depth.saturating_sub(1),
            tag if tag.starts_with(['!', '?']) || tag.ends_with('/') => {}
            _ => *depth += 1,
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// The text of the child element `tag`.
pub fn child<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    node.children().find(|child| name(*child) == tag)?.text().map(str::trim)
}
