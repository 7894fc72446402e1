//! Cuts comments. Directives stay, and so does the first line of a comment that documents what
//! follows it. Python documents with docstrings, so none of its other comments stay.

use tree_sitter::Node;

use super::cut::{Cut, text_before, text_of};
use super::grammar::Syntax;

/// The starts of comments that a compiler or a shell reads.
const DIRECTIVES: &[&str] = &["//go:", "#!", "/// <reference", "// @ts-"];

/// Remembers the comment before, since a run of line comments is one text in many nodes.
#[derive(Default)]
pub struct Comments {
    /// The last row of the latest comment, if a line of its run has been kept.
    kept_run_end: Option<usize>,
}

impl Comments {
    /// The cut to make in `comment`, if any. Comments must be passed in the order of the source.
    pub fn cut(&mut self, source: &str, syntax: Syntax, comment: Node<'_>) -> Option<Cut> {
        let text = text_of(source, comment);
        let row = comment.start_position().row;
        let continues_kept_run = self.kept_run_end.is_some_and(|end| end + 1 >= row);
        let starts_line = text_before(source, comment).is_none_or(|text| text.trim().is_empty());
        let summary = if syntax == Syntax::Braces && starts_line && !continues_kept_run {
            first_line_with_words(text)
        } else {
            None
        };
        let last_row = row + text.trim_end().lines().count().saturating_sub(1);
        self.kept_run_end = (continues_kept_run || summary.is_some()).then_some(last_row);

        if DIRECTIVES.iter().any(|start| text.starts_with(start)) {
            return None;
        }
        let is_block = text.starts_with("/*");
        match summary {
            Some(summary) if is_block => Cut::shortening(comment, format!("/** {summary} */")),
            Some(_) => None,
            None => Some(Cut {
                range: comment.start_byte()..comment.start_byte() + text.trim_end().len(),
                // A block comment may be all that separates two tokens.
                replacement: if is_block { " " } else { "" }.to_owned(),
            }),
        }
    }
}

fn first_line_with_words(comment: &str) -> Option<&str> {
    comment
        .lines()
        .map(|line| line.trim_matches(['/', '*', '!', ' ', '\t']))
        .find(|line| line.contains(char::is_alphanumeric))
}
