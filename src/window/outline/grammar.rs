//! The languages that can be outlined, and their parsers.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Language, ParseOptions, Parser, Range, Tree};

/// How a language writes bodies and comments.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Python,
    /// Bodies are in braces, and comments are those of C.
    Braces,
}

pub struct Grammar {
    language: Language,
    pub syntax: Syntax,
}

impl Grammar {
    /// `extension` is in lowercase.
    pub fn for_extension(extension: &str) -> Option<Self> {
        let (language, syntax) = match extension {
            "py" | "pyi" => (tree_sitter_python::LANGUAGE, Syntax::Python),
            "js" | "jsx" | "mjs" | "cjs" => (tree_sitter_javascript::LANGUAGE, Syntax::Braces),
            "ts" | "mts" | "cts" => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, Syntax::Braces),
            "tsx" => (tree_sitter_typescript::LANGUAGE_TSX, Syntax::Braces),
            "go" => (tree_sitter_go::LANGUAGE, Syntax::Braces),
            "rs" => (tree_sitter_rust::LANGUAGE, Syntax::Braces),
            _ => return None,
        };
        Some(Self {
            language: language.into(),
            syntax,
        })
    }

    /// Parses one piece of `source`. Its nodes have their places in the whole. None if it is not
    /// done by the `deadline`.
    pub fn parse(&self, source: &str, piece: Range, deadline: Instant) -> Option<Tree> {
        let mut parser = Parser::new();
        // This fails only for a grammar of the wrong version, which the tests would show.
        parser.set_language(&self.language).ok()?;
        parser.set_included_ranges(&[piece]).ok()?;
        parser.parse_with_options(
            &mut |offset, _| source.as_bytes().get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut |_| check_deadline(deadline))),
        )
    }
}

fn check_deadline(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() > deadline {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}
