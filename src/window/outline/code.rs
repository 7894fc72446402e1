//! Outlines code, by walking its syntax tree and cutting bodies, long literals and comments.
//!
//! The lists of node kinds hold the names of all the grammars together.

use tree_sitter::{Node, Tree};

use super::comments::Comments;
use super::cut::{self, Cut, line_range, text_of};
use super::grammar::{Grammar, Syntax};
use super::{pieces, python};

/// A literal with this many lines, or with more than this many bytes, is data and not interface.
const LONG_LITERAL_LINES: usize = 4;
const LONG_LITERAL_BYTES: usize = 240;

const FUNCTIONS: &[&str] = &[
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

const LITERALS: &[&str] = &[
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

const ATTRIBUTES: &[&str] = &["decorator", "attribute_item", "inner_attribute_item"];

/// The parents of a function that is called on the spot.
const IMMEDIATE_CALLS: &[&str] = &[
    "parenthesized_expression",
    "call_expression",
    "member_expression",
];

/// What to do with a node.
enum Treatment {
    Keep,
    Cut(Cut),
    /// Decide for each of its children.
    Descend,
}

impl Treatment {
    fn cut_or_keep(cut: Option<Cut>) -> Self {
        cut.map_or(Self::Keep, Self::Cut)
    }
}

struct Outliner<'a> {
    source: &'a str,
    syntax: Syntax,
    comments: Comments,
}

/// None if parsing takes too long. The caller then has the source itself to fall back on.
pub fn outline(source: &str, grammar: &Grammar) -> Option<String> {
    let mut outliner = Outliner {
        source,
        syntax: grammar.syntax,
        comments: Comments::default(),
    };
    let mut cuts = Vec::new();
    pieces::parse(source, grammar, |tree| outliner.add_cuts(tree, &mut cuts))?;
    cut::apply(source, cuts)
}

impl Outliner<'_> {
    fn add_cuts(&mut self, tree: &Tree, cuts: &mut Vec<Cut>) {
        let mut cursor = tree.walk();
        // Nodes are visited in the order of the source. Recursion would overflow on deep nesting.
        let mut pending = vec![(tree.root_node(), "")];
        while let Some((node, parent_kind)) = pending.pop() {
            if cuts.last().is_some_and(|cut| cut.covers(node)) {
                continue;
            }
            match self.treat(node, parent_kind) {
                Treatment::Keep => {}
                Treatment::Cut(cut) => cuts.push(cut),
                Treatment::Descend => {
                    let first_child = pending.len();
                    for child in node.named_children(&mut cursor) {
                        pending.push((child, node.kind()));
                    }
                    pending[first_child..].reverse();
                }
            }
        }
    }

    fn treat(&mut self, node: Node<'_>, parent_kind: &str) -> Treatment {
        let kind = node.kind();
        if kind.ends_with("comment") {
            return Treatment::cut_or_keep(self.comments.cut(self.source, self.syntax, node));
        }
        // Signatures and attributes stay whole.
        if kind.ends_with("parameters") || ATTRIBUTES.contains(&kind) {
            return Treatment::Keep;
        }
        if FUNCTIONS.contains(&kind)
            && let Some(body) = node.child_by_field_name("body")
        {
            return self.treat_function(node, body, parent_kind);
        }
        let text = text_of(self.source, node);
        let is_docstring = self.syntax == Syntax::Python
            && kind == "string"
            && parent_kind == "expression_statement";
        if is_docstring {
            return Treatment::cut_or_keep(Cut::shortening(node, python::short_docstring(text)));
        }
        // An object of functions is an interface, however long it is.
        if LITERALS.contains(&kind) && is_long(text) && !is_object_of_functions(node) {
            return Treatment::cut_or_keep(Cut::shortening(node, self.placeholder(node)));
        }
        Treatment::Descend
    }

    fn treat_function(&self, function: Node<'_>, body: Node<'_>, parent_kind: &str) -> Treatment {
        if self.syntax == Syntax::Python {
            return Treatment::cut_or_keep(python::cut_body(self.source, function, body));
        }
        // A function that is called on the spot is a module, with its interface inside.
        if IMMEDIATE_CALLS.contains(&parent_kind) {
            return Treatment::Descend;
        }
        let placeholder = format!("{{ /* {} */ }}", line_range(body));
        Treatment::cut_or_keep(Cut::shortening(body, placeholder))
    }

    /// A literal of the same sort that holds only the line range of `literal`.
    fn placeholder(&self, literal: Node<'_>) -> String {
        let lines = line_range(literal);
        let string = format!("\"... {lines}\"");
        if literal.kind().contains("string") {
            return string;
        }
        let text = text_of(self.source, literal);
        let opening = text.chars().next().unwrap_or('(');
        let closing = text.chars().last().unwrap_or(')');
        match self.syntax {
            Syntax::Braces => format!("{opening} /* {lines} */ {closing}"),
            Syntax::Python if "([{".contains(opening) => format!("{opening}{string}{closing}"),
            Syntax::Python => string,
        }
    }
}

fn is_long(literal: &str) -> bool {
    literal.lines().nth(LONG_LITERAL_LINES - 1).is_some() || literal.len() > LONG_LITERAL_BYTES
}

fn is_object_of_functions(node: Node<'_>) -> bool {
    node.kind() == "object" && node.named_children(&mut node.walk()).any(is_method)
}

/// Whether an object's member is a function, or a pair whose value is one.
fn is_method(member: Node<'_>) -> bool {
    let value = member.child_by_field_name("value").unwrap_or(member);
    FUNCTIONS.contains(&value.kind())
}
