//! A TOML file as a list of statements, each of which keeps its text.

use toml_edit::Key;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// A header, a key with its value, or a line that has neither. A value may take several lines.
pub struct Statement {
    /// With the comment and the line end that follow it.
    pub text: String,
    /// The whole path of the table or the key. Empty for a comment or a blank line.
    pub path: Vec<String>,
    /// How many keys of the path are given by a header. For a header that is all of them.
    pub header_keys: usize,
}

impl Statement {
    /// A comment or a blank line.
    pub fn filler(text: String) -> Self {
        Self {
            text,
            path: Vec::new(),
            header_keys: 0,
        }
    }

    pub fn is_filler(&self) -> bool {
        self.path.is_empty()
    }

    pub fn is_header(&self) -> bool {
        !self.is_filler() && self.header_keys == self.path.len()
    }

    pub fn is_pair(&self) -> bool {
        self.header_keys < self.path.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// The statements of a text that is known to be valid. None if a key does not parse all the same.
pub fn split(source: &str) -> Option<Vec<Statement>> {
    let mut statements = Vec::new();
    let mut table = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    // Where the statement's key ends: at its `=`, or at the first `]` of a header.
    let mut key_end = None;
    for token in Source::new(source).lex() {
        let span = token.span();
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth -= 1;
                key_end.get_or_insert(span.start());
            }
            TokenKind::Equals => {
                key_end.get_or_insert(span.start());
            }
            TokenKind::Newline | TokenKind::Eof if depth == 0 && start < span.end() => {
                let mut statement = Statement::filler(source[start..span.end()].to_owned());
                if let Some(key_end) = key_end.take() {
                    let key = source[start..key_end].trim();
                    if key.starts_with('[') {
                        table = parse_key(key.trim_start_matches('['))?;
                        statement.path = table.clone();
                    } else {
                        statement.path = [table.clone(), parse_key(key)?].concat();
                    }
                    statement.header_keys = table.len();
                }
                statements.push(statement);
                start = span.end();
            }
            _ => {}
        }
    }
    Some(statements)
}

fn parse_key(dotted: &str) -> Option<Vec<String>> {
    let keys = Key::parse(dotted.trim()).ok()?;
    Some(keys.iter().map(|key| key.get().to_owned()).collect())
}

/// The keys with dots between them, each in quotes if it needs them.
pub fn dotted(keys: &[String]) -> String {
    let keys: Vec<String> = keys.iter().map(|key| Key::new(key).to_string()).collect();
    keys.join(".")
}

/// The comments in a statement's text, without their line ends.
pub fn comments(text: &str) -> Vec<&str> {
    let tokens = Source::new(text).lex();
    tokens
        .filter(|token| token.kind() == TokenKind::Comment)
        .map(|token| &text[token.span().start()..token.span().end()])
        .collect()
}
