//! The languages that can be outlined, and their parsers.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, Parser, Tree};

/// Recovering from errors can take a parser very long, so it is given up on after this time.
const PARSE_DEADLINE: Duration = Duration::from_secs(10);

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

    /// None if parsing takes too long. The caller then has the source itself to fall back on.
    pub fn parse(&self, source: &str) -> Option<Tree> {
        let started = Instant::now();
        let mut parser = Parser::new();
        // This fails only for a grammar of the wrong version, which the tests would show.
        parser.set_language(&self.language).ok()?;
        parser.parse_with_options(
            &mut |offset, _| source.as_bytes().get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut |_| check_deadline(started))),
        )
    }
}

fn check_deadline(started: Instant) -> ControlFlow<()> {
    if started.elapsed() > PARSE_DEADLINE {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}
