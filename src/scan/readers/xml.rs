//! What the XML readers share.

use roxmltree::{Document, Node, ParsingOptions};

use crate::support::tree::{MAX_DEPTH, SyntaxError};

/// With entities blanked out, offsets unchanged. No name that matters has one, Maven accepts HTML's,
/// and a file's own could expand without end.
pub fn lenient(source: &str) -> String {
    if source.trim().is_empty() {
        "<empty/>".to_owned()
    } else {
        source.replace('&', " ")
    }
}

pub fn parse(source: &str) -> Result<Document<'_>, SyntaxError> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(source, options).map_err(|error| {
        // The parser's own message may quote the text.
        let fault = SyntaxError::new(
            "XML",
            source,
            None,
            "a tag is malformed, unclosed or nested too deeply",
        );
        SyntaxError {
            line: fault.line.or(Some(error.pos().row)),
            ..fault
        }
    })?;
    let is_too_deep = document
        .descendants()
        .any(|node| node.ancestors().nth(MAX_DEPTH).is_some());
    if is_too_deep {
        Err(SyntaxError::too_deep())
    } else {
        Ok(document)
    }
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// The text of the child element `tag`.
pub fn child<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    node.children()
        .find(|child| name(*child) == tag)?
        .text()
        .map(str::trim)
}
