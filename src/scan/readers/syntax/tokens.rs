//! The tokens of a manifest that is a program: Gradle, sbt, Ruby, Elixir, Swift, CMake, Python.
//!
//! A scan runs nothing, so it looks for the calls that declare dependencies, by matching slice
//! patterns against tokens.

use super::lexer::{Dialect, Token, next_token};
use super::lines::refuse_conflict;
use crate::support::tree::SyntaxError;

/// How far a closing bracket is looked for. A declaration is never this long, and without a limit
/// a file of unclosed brackets would take quadratic time.
const MAX_ENCLOSED_TOKENS: usize = 2000;

/// The tokens of a file, and the byte offset of each.
#[derive(Default)]
pub struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    offsets: Vec<usize>,
}

impl<'a> Tokens<'a> {
    /// Fails only on a merge conflict.
    pub fn new(source: &'a str, dialect: Dialect) -> Result<Self, SyntaxError> {
        refuse_conflict(source)?;
        let mut tokens = Self::default();
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            let (token, length) = next_token(rest, first, dialect);
            if let Some(token) = token {
                tokens.push(token, source.len() - rest.len());
            }
            rest = &rest[length..];
        }
        Ok(tokens)
    }

    fn push(&mut self, token: Token<'a>, at: usize) {
        self.tokens.push(token);
        self.offsets.push(at);
    }

    /// Drops every line end, for languages where they mean nothing.
    pub fn without_newlines(self) -> Self {
        self.drop_newlines(|_| true)
    }

    /// Joins each line that ends in one of `signs` to the next.
    pub fn join_lines_after(self, signs: &[char]) -> Self {
        self.drop_newlines(|last| matches!(last, Some(Token::Punct(sign)) if signs.contains(sign)))
    }

    /// `continues` is given the token before a line end, and says whether to drop that line end.
    fn drop_newlines(self, continues: impl Fn(Option<&Token<'a>>) -> bool) -> Self {
        let mut kept = Self::default();
        for (token, at) in self.tokens.into_iter().zip(self.offsets) {
            if token != Token::Newline || !continues(kept.tokens.last()) {
                kept.push(token, at);
            }
        }
        kept
    }

    pub fn as_slice(&self) -> &[Token<'a>] {
        &self.tokens
    }

    /// The byte offset of the token at `index`.
    pub fn offset(&self, index: usize) -> usize {
        self.offsets[index]
    }

    /// For each token, its offset and the tokens from it to the end of the file.
    pub fn tails(&self) -> impl Iterator<Item = (usize, &[Token<'a>])> {
        self.offsets
            .iter()
            .enumerate()
            .map(|(index, &at)| (at, &self.tokens[index..]))
    }

    /// For each line that has tokens, the offset of the first and all of them.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &[Token<'a>])> {
        let mut start = 0;
        std::iter::from_fn(move || {
            while *self.tokens.get(start)? == Token::Newline {
                start += 1;
            }
            let at = self.offsets[start];
            let line = self.tokens[start..]
                .split(|token| *token == Token::Newline)
                .next()?;
            start += line.len();
            Some((at, line))
        })
    }
}

/// The tokens before the bracket that closes the one just before them: `a, [b]` of `a, [b]) c`.
pub fn enclosed<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let tokens = &tokens[..tokens.len().min(MAX_ENCLOSED_TOKENS)];
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Punct('(' | '[' | '{') => depth += 1,
            Token::Punct(')' | ']' | '}') if depth == 0 => return &tokens[..index],
            Token::Punct(')' | ']' | '}') => depth -= 1,
            _ => {}
        }
    }
    tokens
}

/// The first string that is given as `name: "…"` or `name = "…"`.
pub fn named_argument<'a>(tokens: &[Token<'a>], name: &str) -> Option<&'a str> {
    use Token::{Punct, Str, Word};
    tokens.windows(3).find_map(|window| match *window {
        [Word(word), Punct(':' | '='), Str(value)] if word == name => Some(value),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::Token::{Punct, Str, Word};
    use super::*;

    #[track_caller]
    fn check(dialect: Dialect, source: &str, expected: &[Token<'_>]) {
        let tokens = Tokens::new(source, dialect).unwrap().without_newlines();
        assert_eq!(tokens.as_slice(), expected);
    }

    #[test]
    fn comments_give_no_tokens() {
        let expected = [Word("a"), Word("b")];
        check(Dialect::CLike, "a // x\n/* y\nz */ b", &expected);
        check(
            Dialect::Script,
            "a # x\n=begin\ny\n=end\n#[[ z\n]] b",
            &expected,
        );
        check(Dialect::Lisp, "a ; x\nb", &expected);
    }

    #[test]
    fn a_string_is_one_token_whatever_it_holds() {
        check(Dialect::CLike, r#""a \" // b""#, &[Str(r#"a \" // b"#)]);
        check(Dialect::Script, "'''a\n# b'''", &[Str("a\n# b")]);
    }

    #[test]
    fn an_unclosed_quote_does_not_swallow_the_next_line() {
        check(
            Dialect::Script,
            "'a\n'b'",
            &[Punct('\''), Word("a"), Str("b")],
        );
    }
}
