//! Lenient, bounded parsing of XML, for Maven and MSBuild.

use roxmltree::{Document, Node, ParsingOptions};

use crate::support::tree::{MAX_DEPTH, SyntaxError};

/// The text to give to [`parse`]: `source` with its entities blanked out and its offsets unchanged.
///
/// No name that matters holds an entity, Maven accepts those of HTML, and those that a file defines
/// could expand without end. A blank file becomes an empty element, so that it is no error.
pub fn sanitize(source: &str) -> String {
    if source.trim().is_empty() {
        "<empty/>".to_owned()
    } else {
        source.replace('&', " ")
    }
}

/// Parses what [`sanitize`] returned.
pub fn parse(source: &str) -> Result<Document<'_>, SyntaxError> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(source, options)
        .map_err(|error| syntax_error(source, &error))?;
    if document
        .descendants()
        .any(|node| node.ancestors().nth(MAX_DEPTH).is_some())
    {
        return Err(SyntaxError::too_deep());
    }
    Ok(document)
}

/// Takes only the line from the parser's error, since its message may quote the file.
fn syntax_error(source: &str, error: &roxmltree::Error) -> SyntaxError {
    let cause = "a tag is malformed, unclosed or nested too deeply";
    let mut syntax_error = SyntaxError::new("XML", source, None, cause);
    // A merge conflict already has the line of its marker.
    syntax_error.line.get_or_insert(error.pos().row);
    syntax_error
}

/// An element's name without its namespace. Empty for any other kind of node.
pub fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// The trimmed text of the first child element called `name`.
pub fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = node.children().find(|child| tag(*child) == name)?;
    child.text().map(str::trim)
}
