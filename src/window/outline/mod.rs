//! A file's imports, types and signatures, with the line range of each body that is left out.
//!
//! An outline is the source with cuts made in it, so it still parses, and whatever the grammar does not understand stays.

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::{Duration, Instant};

use pulldown_cmark::{Event, Options, Tag};
use tree_sitter::{Language, Node, ParseOptions, Parser};

/// An outline of more than this share of its file saves too little.
const MAX_SHARE: f64 = 0.85;
const PARSE_DEADLINE: Duration = Duration::from_secs(10);
/// A literal of this many lines or bytes is data, not interface.
const LONG_LITERAL: (usize, usize) = (4, 240);

const FUNCTIONS: [&str; 10] = [
    "function_definition",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
    "method_declaration",
    "func_literal",
    "function_item",
];
const LITERALS: [&str; 13] = [
    "dictionary",
    "list",
    "set",
    "tuple",
    "string",
    "array",
    "object",
    "template_string",
    "literal_value",
    "array_expression",
    "raw_string_literal",
    "string_literal",
    "token_tree",
];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Python,
    Braces,
}

fn grammar(extension: &str) -> Option<(Language, Syntax)> {
    Some(match extension {
        "py" | "pyi" => (tree_sitter_python::LANGUAGE.into(), Syntax::Python),
        "js" | "jsx" | "mjs" | "cjs" => (tree_sitter_javascript::LANGUAGE.into(), Syntax::Braces),
        "ts" | "mts" | "cts" => (
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Syntax::Braces,
        ),
        "tsx" => (tree_sitter_typescript::LANGUAGE_TSX.into(), Syntax::Braces),
        "go" => (tree_sitter_go::LANGUAGE.into(), Syntax::Braces),
        "rs" => (tree_sitter_rust::LANGUAGE.into(), Syntax::Braces),
        _ => return None,
    })
}

/// None for another language, and where it would save little.
pub fn outline(file: &Path, source: &str) -> Option<String> {
    let extension = file.extension()?.to_str()?.to_ascii_lowercase();
    let outline = if ["md", "markdown", "mdx"].contains(&&*extension) {
        headings(source)
    } else {
        signatures(source, grammar(&extension)?)?
    };
    (!outline.trim().is_empty() && outline.len() as f64 <= source.len() as f64 * MAX_SHARE)
        .then_some(outline)
}

fn signatures(source: &str, (language, syntax): (Language, Syntax)) -> Option<String> {
    let (mut parser, started) = (Parser::new(), Instant::now());
    parser.set_language(&language).ok()?;
    let mut watch = |_: &_| {
        if started.elapsed() > PARSE_DEADLINE {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut watch)),
    )?;

    let mut cutter = Cutter {
        source,
        syntax,
        cuts: Vec::new(),
        last_comment: None,
    };
    let (mut pending, mut cursor) = (vec![(tree.root_node(), "")], tree.walk());
    while let Some((node, parent)) = pending.pop() {
        let is_cut = cutter
            .cuts
            .last()
            .is_some_and(|(cut, _)| cut.contains(&node.start_byte()) && node.end_byte() <= cut.end);
        if !is_cut && cutter.visit(node, parent) {
            let first = pending.len();
            pending.extend(
                node.named_children(&mut cursor)
                    .map(|child| (child, node.kind())),
            );
            pending[first..].reverse();
        }
    }
    cutter.cuts.sort_by_key(|(cut, _)| cut.start);
    let (mut outline, mut copied) = (String::new(), 0);
    for (cut, replacement) in cutter.cuts {
        if let Some(kept) = source.get(copied..cut.start) {
            outline.extend([kept, &replacement]);
            copied = cut.end;
        }
    }
    outline += source.get(copied..)?;
    Some(
        outline
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty())
            .flat_map(|line| [line, "\n"])
            .collect(),
    )
}

struct Cutter<'a> {
    source: &'a str,
    syntax: Syntax,
    cuts: Vec<(Range<usize>, String)>,
    /// The last row of the latest comment, and whether a line of its run has been kept.
    last_comment: Option<(usize, bool)>,
}

fn lines(node: Node<'_>) -> String {
    match (node.start_position().row + 1, node.end_position().row + 1) {
        (first, last) if first == last => format!("L{first}"),
        (first, last) => format!("L{first}-{last}"),
    }
}

impl<'a> Cutter<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or("")
    }

    /// Says whether to look inside the node.
    fn visit(&mut self, node: Node<'_>, parent: &str) -> bool {
        let (kind, text) = (node.kind(), self.text(node));
        match node.child_by_field_name("body") {
            _ if kind.ends_with("comment") => self.comment(node),
            // Signatures and attributes stay whole.
            _ if kind.ends_with("parameters")
                || ["decorator", "attribute_item", "inner_attribute_item"].contains(&kind) => {}
            Some(body) if FUNCTIONS.contains(&kind) && self.syntax == Syntax::Python => {
                self.python_body(node, body)
            }
            // A function that is called on the spot is a module, with its interface inside.
            Some(_)
                if FUNCTIONS.contains(&kind)
                    && [
                        "parenthesized_expression",
                        "call_expression",
                        "member_expression",
                    ]
                    .contains(&parent) =>
            {
                return true;
            }
            Some(body) if FUNCTIONS.contains(&kind) => {
                self.replace(body, format!("{{ /* {} */ }}", lines(body)))
            }
            _ if kind == "string"
                && parent == "expression_statement"
                && self.syntax == Syntax::Python =>
            {
                self.replace(node, docstring(text))
            }
            _ if LITERALS.contains(&kind)
                && (text.lines().nth(LONG_LITERAL.0 - 1).is_some()
                    || text.len() > LONG_LITERAL.1) =>
            {
                return self.literal(node);
            }
            _ => return true,
        }
        false
    }

    fn replace(&mut self, node: Node<'_>, replacement: String) {
        if replacement.len() < node.byte_range().len() {
            self.cuts.push((node.byte_range(), replacement));
        }
    }

    /// An object of functions, or a macro that defines some, is an interface too.
    fn literal(&mut self, node: Node<'_>) -> bool {
        let is_function = |member: Node<'_>| {
            FUNCTIONS.contains(&member.child_by_field_name("value").unwrap_or(member).kind())
        };
        if node.kind() == "object" && node.named_children(&mut node.walk()).any(is_function) {
            return true;
        }
        let (text, range) = (self.text(node), lines(node));
        let (opening, closing) = (
            text.chars().next().unwrap_or('('),
            text.chars().last().unwrap_or(')'),
        );
        self.replace(
            node,
            match self.syntax {
                _ if node.kind().contains("string") => format!("\"... {range}\""),
                Syntax::Python if "([{".contains(opening) => {
                    format!("{opening}\"... {range}\"{closing}")
                }
                Syntax::Python => format!("\"... {range}\""),
                Syntax::Braces => format!("{opening} /* {range} */ {closing}"),
            },
        );
        false
    }

    /// The docstring's first line and the definitions within stay.
    fn python_body(&mut self, function: Node<'_>, body: Node<'_>) {
        let colon = function
            .children(&mut function.walk())
            .filter(|child| child.kind() == ":")
            .last()
            .map(|colon| colon.end_byte());
        let Some(colon) = colon.filter(|_| !self.text(body).is_empty()) else {
            return;
        };
        let indent_of = |node: Node<'_>| {
            self.source
                .get(
                    node.start_byte()
                        .saturating_sub(node.start_position().column)
                        ..node.start_byte(),
                )
                .filter(|start| start.trim().is_empty())
        };
        let Some(indent) = indent_of(body) else {
            return;
        };
        let first = body
            .named_child(0)
            .filter(|first| first.kind() == "expression_statement")
            .and_then(|first| first.named_child(0));
        let mut kept = Vec::from_iter(
            first
                .filter(|first| first.kind() == "string")
                .map(|string| docstring(self.text(string))),
        );

        let (mut pending, mut cursor) = (vec![(body, 0)], body.walk());
        while let Some((node, depth)) = pending.pop() {
            let is_definition = ["function_definition", "class_definition"].contains(&node.kind());
            if is_definition || node.kind() == "decorator" {
                let end = node
                    .children(&mut cursor)
                    .filter(|child| child.kind() == ":")
                    .last()
                    .map_or(node.end_byte(), |colon| colon.end_byte());
                let header = self.source.get(node.start_byte()..end).unwrap_or("");
                let filler = if is_definition {
                    format!("\n{indent}{}...", "    ".repeat(depth + 1))
                } else {
                    String::new()
                };
                kept.push(format!("{}{header}{filler}", "    ".repeat(depth)));
            }
            let start = pending.len();
            pending.extend(
                node.named_children(&mut cursor)
                    .map(|child| (child, (depth + usize::from(is_definition)).min(20))),
            );
            pending[start..].reverse();
        }
        let gap = format!("...  # {}", lines(body));
        let replacement = if kept.is_empty() {
            format!(" {gap}")
        } else {
            kept.iter()
                .chain([&gap])
                .map(|line| format!("\n{indent}{line}"))
                .collect()
        };
        self.cuts.push((colon..body.end_byte(), replacement));
    }

    /// Of a comment that documents what follows, the first line stays. Any other goes.
    fn comment(&mut self, node: Node<'_>) {
        let (text, row) = (self.text(node), node.start_position().row);
        let before = self
            .source
            .get(
                node.start_byte()
                    .saturating_sub(node.start_position().column)
                    ..node.start_byte(),
            )
            .unwrap_or("");
        let has_kept = self
            .last_comment
            .is_some_and(|(last, has_kept)| has_kept && last + 1 >= row);
        let is_directive = ["//go:", "#!", "/// <reference", "// @ts-"]
            .iter()
            .any(|start| text.starts_with(start));
        let is_doc = self.syntax == Syntax::Braces && before.trim().is_empty() && !has_kept;
        let first = text
            .lines()
            .map(|line| line.trim_matches(['/', '*', '!', ' ', '\t']))
            .find(|line| line.contains(char::is_alphanumeric));
        let last_row = row + text.trim_end().lines().count().saturating_sub(1);
        self.last_comment = Some((last_row, has_kept || (is_doc && first.is_some())));
        match first.filter(|_| is_doc) {
            _ if is_directive => {}
            Some(first) if text.starts_with("/*") => self.replace(node, format!("/** {first} */")),
            Some(_) => {}
            None => self.cuts.push((
                node.start_byte()..node.start_byte() + text.trim_end().len(),
                if text.starts_with("/*") { " " } else { "" }.to_owned(),
            )),
        }
    }
}

fn docstring(literal: &str) -> String {
    let quoted = literal.trim_start_matches(char::is_alphabetic);
    let inner = ["\"\"\"", "'''", "\"", "'"]
        .iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(quoted);
    let first = inner
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .unwrap_or("");
    format!(
        "\"\"\"{}\"\"\"",
        first.replace('\\', "\\\\").replace('"', "'")
    )
}

fn headings(source: &str) -> String {
    let is_heading = |(event, range): (Event<'_>, Range<usize>)| {
        matches!(event, Event::Start(Tag::Heading { .. })).then_some(range)
    };
    let found: Vec<Range<usize>> =
        pulldown_cmark::Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
            .into_offset_iter()
            .filter_map(is_heading)
            .collect();
    let starts: Vec<usize> = crate::support::text::lines_with_offsets(source)
        .map(|(offset, _)| offset)
        .collect();
    let line_before = |offset: usize| starts.partition_point(|&start| start < offset);
    let ends = found
        .iter()
        .skip(1)
        .map(|next| next.start)
        .chain([source.len()]);
    let row = |(heading, end): (&Range<usize>, usize)| {
        let is_empty = source
            .get(heading.end..end)
            .is_none_or(|text| text.trim().is_empty());
        let gap = if is_empty {
            String::new()
        } else {
            format!(
                "<!-- L{}-{} -->\n",
                line_before(heading.end) + 1,
                line_before(end)
            )
        };
        format!("{}\n{gap}", source[heading.clone()].trim_end())
    };
    found.iter().zip(ends).map(row).collect()
}
