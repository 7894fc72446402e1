//! Parses a long file a piece at a time, since a syntax tree takes some seventy times the memory of
//! its source.
//!
//! A piece ends before a line that looks like the start of a top-level definition. That is a guess,
//! and the line may be within a string or a block. Then the piece has a syntax error, and a longer
//! one is tried.

use std::time::{Duration, Instant};

use tree_sitter::{Point, Range, Tree};

use super::grammar::Grammar;

/// A file up to this size is one piece.
const USUAL_BYTES: usize = 64 << 10;
/// A stretch of this size in which no definition starts, as in a minified bundle, is not parsed.
/// It stays in the outline as it is.
const MAX_BYTES: usize = 2 << 20;

/// Recovering from errors can take a parser very long, so a file is given up on after this time.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// How a top-level definition starts, in all the grammars together.
const DEFINITION_STARTS: &[&str] = &[
    "async ",
    "class ",
    "const ",
    "declare ",
    "def ",
    "enum ",
    "export ",
    "fn ",
    "func ",
    "function ",
    "impl",
    "interface ",
    "let ",
    "mod ",
    "pub ",
    "static ",
    "struct ",
    "trait ",
    "type ",
    "var ",
    "@",
];

/// Hands the tree of each piece to `visit`, in order. None if that takes too long.
pub fn parse(source: &str, grammar: &Grammar, mut visit: impl FnMut(&Tree)) -> Option<()> {
    let deadline = Instant::now() + TIME_LIMIT;
    let mut piece = range(source, 0, 0, 0);
    while piece.end_byte < source.len() {
        let start = piece.end_byte;
        let row = piece.end_point.row;

        piece = range(
            source,
            start,
            next_boundary(source, start + USUAL_BYTES),
            row,
        );
        while piece.end_byte - start <= MAX_BYTES {
            let tree = grammar.parse(source, piece, deadline)?;
            let size = 2 * (piece.end_byte - start);
            let longer_end = next_boundary(source, start + size);
            let can_grow = longer_end > piece.end_byte && longer_end - start <= MAX_BYTES;
            if !tree.root_node().has_error() || !can_grow {
                visit(&tree);
                break;
            }
            piece = range(source, start, longer_end, row);
        }
    }
    Some(())
}

/// The start of the first line after `offset` that begins a definition, or else the source's end.
fn next_boundary(source: &str, offset: usize) -> usize {
    let rest = source.as_bytes().get(offset..).unwrap_or_default();
    let mut line_starts = memchr::memchr_iter(b'\n', rest).map(|at| offset + at + 1);
    line_starts
        .find(|&start| starts_definition(source, start))
        .unwrap_or(source.len())
}

/// A definition that has decorators starts at the first of them.
fn starts_definition(source: &str, line_start: usize) -> bool {
    let (before, line) = source.split_at(line_start);
    let mut starts = DEFINITION_STARTS.iter();
    starts.any(|start| line.starts_with(start))
        && !before.lines().next_back().unwrap_or("").starts_with('@')
}

/// `start` is the start of the line with the number `row`, counted from 0.
fn range(source: &str, start: usize, end: usize, row: usize) -> Range {
    let text = &source[start..end];
    let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    let last_line = text.rsplit('\n').next().unwrap_or(text);
    Range {
        start_byte: start,
        end_byte: end,
        start_point: Point::new(row, 0),
        end_point: Point::new(row + rows, last_line.len()),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::outline;
    use super::*;

    /// A function of two lines and about a kilobyte.
    fn function(number: usize) -> String {
        format!("def f{number}():\n    return '{}'\n", "x".repeat(1000))
    }

    #[test]
    fn a_long_file_is_parsed_in_pieces_and_keeps_its_line_numbers() {
        let source: String = (0..800).map(function).collect();
        let mut pieces = 0;
        parse(&source, &Grammar::for_extension("py").unwrap(), |_| {
            pieces += 1
        })
        .unwrap();
        assert_eq!(pieces, source.len().div_ceil(USUAL_BYTES));
        let expected: String = (0..800)
            .map(|number| format!("def f{number}(): ...  # L{}\n", 2 * number + 2))
            .collect();
        assert_eq!(outline(Path::new("a.py"), &source).unwrap(), expected);
    }

    #[test]
    fn a_definition_within_a_string_does_not_end_a_piece() {
        let quoted: String = (0..300).map(function).collect();
        let source = format!("TEXT = \"\"\"\n{quoted}\"\"\"\n{}", function(0));
        assert_eq!(
            outline(Path::new("a.py"), &source).unwrap(),
            "TEXT = \"... L1-602\"\ndef f0(): ...  # L604\n"
        );
    }

    #[test]
    fn a_stretch_with_no_definition_is_not_parsed() {
        let source = "x = 1\n".repeat(MAX_BYTES / 5) + &function(0);
        let mut parsed = 0;
        let grammar = Grammar::for_extension("py").unwrap();
        parse(&source, &grammar, |tree| {
            parsed += tree.root_node().byte_range().len()
        })
        .unwrap();
        assert_eq!(parsed, function(0).len());
    }
}
