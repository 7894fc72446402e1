//! A rough lexer that serves every language in which manifests are written.
//!
//! It knows just enough to keep comments and the insides of strings from being taken for code.

use super::strings::{before, split_while};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or a number, with its dots: `libs.spring.boot`, `3.20`.
    Word(&'a str),
    /// The inside of a string literal, with its escapes as they were written.
    Str(&'a str),
    /// Any other character that is not white space.
    Punct(char),
    Newline,
}

impl<'a> Token<'a> {
    /// The text of a string literal.
    pub fn string(&self) -> Option<&'a str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }
}

/// A family of languages that write comments and names alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Groovy, Kotlin, Scala, Swift and Solidity: comments are `// …` and `/* … */`.
    CLike,
    /// Python, Ruby, Elixir and CMake: comments are `# …`, Ruby's `=begin … =end`, and CMake's
    /// `#[[ … ]]` and `#[=[ … ]=]`.
    Script,
    /// Clojure: comments are `; …`, and a name may hold `-` and `/`.
    Lisp,
}

/// The token at the start of `rest`, whose first character is `first`, and its length in bytes.
/// A comment or white space has a length but no token.
pub fn next_token(rest: &str, first: char, dialect: Dialect) -> (Option<Token<'_>>, usize) {
    if let Some(length) = comment_length(rest, first, dialect) {
        return (None, length);
    }
    let (token, length) = match first {
        '\n' => (Token::Newline, 1),
        '"' | '\'' => string_literal(rest, first),
        _ if first.is_alphanumeric() || first == '_' => word(rest, dialect),
        _ if first.is_whitespace() => return (None, first.len_utf8()),
        _ => (Token::Punct(first), first.len_utf8()),
    };
    (Some(token), length)
}

/// The length of the comment at the start of `rest`, if there is one.
fn comment_length(rest: &str, first: char, dialect: Dialect) -> Option<usize> {
    match (dialect, first) {
        (Dialect::Script, '\n') if rest.starts_with("\n=begin") => {
            Some(block_length(rest, "\n=begin", "\n=end"))
        }
        (Dialect::Script, '#') if rest.starts_with("#[[") => Some(block_length(rest, "#[[", "]]")),
        (Dialect::Script, '#') if rest.starts_with("#[=[") => {
            Some(block_length(rest, "#[=[", "]=]"))
        }
        (Dialect::Script, '#') | (Dialect::Lisp, ';') => Some(before(rest, '\n').len()),
        (Dialect::CLike, '/') if rest.starts_with("//") => Some(before(rest, '\n').len()),
        (Dialect::CLike, '/') if rest.starts_with("/*") => Some(block_length(rest, "/*", "*/")),
        _ => None,
    }
}

/// The length of `rest`, which starts with `opener`, through the next `closer`. A block that is
/// never closed takes all of `rest`.
fn block_length(rest: &str, opener: &str, closer: &str) -> usize {
    match rest[opener.len()..].find(closer) {
        Some(inside) => opener.len() + inside + closer.len(),
        None => rest.len(),
    }
}

/// `"text"` or `'text'` within one line, or `"""text"""` over any number of lines. A quote that its
/// line does not close, such as an apostrophe, is punctuation.
fn string_literal(rest: &str, quote: char) -> (Token<'_>, usize) {
    let triple = if quote == '"' { "\"\"\"" } else { "'''" };
    if rest.starts_with(triple) {
        let length = block_length(rest, triple, triple);
        let text = rest[triple.len()..length].trim_end_matches(quote);
        return (Token::Str(text), length);
    }
    let mut is_escaped = false;
    for (at, c) in rest.char_indices().skip(1) {
        if c == '\n' {
            break;
        }
        if c == quote && !is_escaped {
            return (Token::Str(&rest[1..at]), at + 1);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    (Token::Punct(quote), 1)
}

/// `spec.add_dependency`, or in Lisp `ring/ring-core`.
fn word(rest: &str, dialect: Dialect) -> (Token<'_>, usize) {
    let joiners = match dialect {
        Dialect::Lisp => "_.-/",
        Dialect::CLike | Dialect::Script => "_.",
    };
    let (word, _) = split_while(rest, |c| c.is_alphanumeric() || joiners.contains(c));
    (Token::Word(word), word.len())
}
