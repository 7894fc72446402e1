//! Cuts Python's function bodies and docstrings, in a way that keeps the indentation valid.

use tree_sitter::Node;

use super::cut::{Cut, line_range, text_before, text_of};

const INDENT: &str = "    ";

/// Definitions are indented no deeper than this, so that deep nesting cannot swell an outline.
const MAX_DEPTH: usize = 20;

/// Cuts a function's body down to the first line of its docstring and the definitions within it.
/// None for a body that is empty, or that is on the line of its `def`.
pub fn cut_body(source: &str, function: Node<'_>, body: Node<'_>) -> Option<Cut> {
    let start = header_end(function)?;
    let indent = text_before(source, body)?;
    if text_of(source, body).is_empty() || !indent.trim().is_empty() {
        return None;
    }

    let mut kept = Vec::new();
    if let Some(docstring) = docstring_of(body) {
        kept.push(short_docstring(text_of(source, docstring)));
    }
    kept.extend(nested_definitions(source, body, indent));

    let placeholder = format!("...  # {}", line_range(body));
    let replacement = if kept.is_empty() {
        format!(" {placeholder}")
    } else {
        kept.push(placeholder);
        let new_line = format!("\n{indent}");
        format!("{new_line}{}", kept.join(&new_line))
    };
    Some(Cut {
        range: start..body.end_byte(),
        replacement,
    })
}

/// The byte after the colon that ends a definition's header.
fn header_end(definition: Node<'_>) -> Option<usize> {
    let mut cursor = definition.walk();
    let children = definition.children(&mut cursor);
    let colon = children.filter(|child| child.kind() == ":").last()?;
    Some(colon.end_byte())
}

fn docstring_of(body: Node<'_>) -> Option<Node<'_>> {
    let statement = body.named_child(0)?;
    if statement.kind() != "expression_statement" {
        return None;
    }
    let expression = statement.named_child(0)?;
    (expression.kind() == "string").then_some(expression)
}

/// The decorators, functions and classes within `body`, each with `...` for its own body. The first
/// line of each is indented relative to `indent`, which is that of `body`.
fn nested_definitions(source: &str, body: Node<'_>, indent: &str) -> Vec<String> {
    let mut definitions = Vec::new();
    let mut cursor = body.walk();
    let mut pending = vec![(body, 0)];
    while let Some((node, depth)) = pending.pop() {
        let mut child_depth = depth;
        match node.kind() {
            "decorator" => definitions.push(INDENT.repeat(depth) + header(source, node)),
            "function_definition" | "class_definition" => {
                let nesting = INDENT.repeat(depth);
                let header = header(source, node);
                definitions.push(format!("{nesting}{header}\n{indent}{nesting}{INDENT}..."));
                child_depth = (depth + 1).min(MAX_DEPTH);
            }
            _ => {}
        }
        let first_child = pending.len();
        for child in node.named_children(&mut cursor) {
            pending.push((child, child_depth));
        }
        pending[first_child..].reverse();
    }
    definitions
}

/// A definition up to its colon, or the whole of a decorator.
fn header<'a>(source: &'a str, node: Node<'_>) -> &'a str {
    let end = header_end(node).unwrap_or(node.end_byte());
    source.get(node.start_byte()..end).unwrap_or("")
}

/// A docstring that holds only the first line of the string `literal`.
pub fn short_docstring(literal: &str) -> String {
    let without_prefix = literal.trim_start_matches(char::is_alphabetic);
    let content = ["\"\"\"", "'''", "\"", "'"]
        .iter()
        .find_map(|quote| without_prefix.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(without_prefix);
    let mut lines = content.lines().map(str::trim);
    let first_line = lines.find(|line| !line.is_empty()).unwrap_or("");
    let escaped = first_line.replace('\\', "\\\\").replace('"', "'");
    format!("\"\"\"{escaped}\"\"\"")
}
