//! Tokens of the manifests that are programs: Gradle, sbt, Ruby, Elixir, Swift, CMake, Python.
//!
//! A scan runs nothing, so it reads the calls that declare dependencies. Tokens keep comments and the
//! insides of strings from being taken for such calls.

use crate::support::text;
use crate::support::tree::SyntaxError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, with its dots: `libs.spring.boot`.
    Word(&'a str),
    /// The inside of a string literal.
    Text(&'a str),
    Sign(char),
    Newline,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    Slashes,
    Hash,
    Semicolon,
}

/// Tokens, and the offset of each.
pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
    pub offsets: Vec<usize>,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a str, comments: Comments) -> Result<Self, SyntaxError> {
        refuse_conflict(source)?;
        let mut code = Self {
            tokens: Vec::new(),
            offsets: Vec::new(),
        };
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            let (token, length) = next_token(rest, first, comments);
            if let Some(token) = token {
                code.tokens.push(token);
                code.offsets.push(source.len() - rest.len());
            }
            rest = &rest[length..];
        }
        Ok(code)
    }

    /// Without line ends, for languages where they mean nothing.
    pub fn flowing(self) -> Self {
        self.joined(|_| true)
    }

    /// With a line that ends in one of `signs` running on into the next.
    pub fn continued_after(self, signs: &[char]) -> Self {
        self.joined(|last| matches!(last, Some(Token::Sign(sign)) if signs.contains(sign)))
    }

    fn joined(self, runs_on: impl Fn(Option<&Token<'a>>) -> bool) -> Self {
        let mut joined = Self {
            tokens: Vec::new(),
            offsets: Vec::new(),
        };
        for (token, at) in self.tokens.into_iter().zip(self.offsets) {
            if token != Token::Newline || !runs_on(joined.tokens.last()) {
                joined.tokens.push(token);
                joined.offsets.push(at);
            }
        }
        joined
    }

    /// The tokens from each place onwards, to match patterns against.
    pub fn tails(&self) -> impl Iterator<Item = (usize, &[Token<'a>])> {
        self.offsets
            .iter()
            .enumerate()
            .map(|(index, &at)| (at, &self.tokens[index..]))
    }

    /// The tokens of each line that has any.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &[Token<'a>])> {
        let mut start = 0;
        self.tokens
            .split(|token| *token == Token::Newline)
            .filter_map(move |line| {
                let at = self.offsets.get(start).copied();
                start += line.len() + 1;
                Some((at?, line)).filter(|_| !line.is_empty())
            })
    }
}

/// Line formats have no syntax for a conflict to break, and both of its sides would be believed.
pub fn refuse_conflict(source: &str) -> Result<(), SyntaxError> {
    SyntaxError::conflict(source).map_or(Ok(()), Err)
}

/// The lines of a line format, less `comment` and what follows it, each with its offset.
pub fn uncommented<'a>(
    source: &'a str,
    comment: &'a str,
) -> impl Iterator<Item = (usize, &'a str)> {
    text::lines_with_offsets(source)
        .map(move |(at, line)| (at, line.split(comment).next().unwrap_or(line).trim_end()))
}

fn next_token(rest: &str, first: char, comments: Comments) -> (Option<Token<'_>>, usize) {
    let through = |from: usize, end: &str| {
        rest[from..]
            .find(end)
            .map_or(rest.len(), |found| from + found + end.len())
    };
    let line = || rest.find('\n').unwrap_or(rest.len());
    match (first, comments) {
        ('\n', Comments::Hash) if rest.starts_with("\n=begin") => (None, through(1, "\n=end")),
        ('\n', _) => (Some(Token::Newline), 1),
        ('#', Comments::Hash) if rest.starts_with("#[[") => (None, through(3, "]]")),
        ('#', Comments::Hash) if rest.starts_with("#[=[") => (None, through(4, "]=]")),
        ('#', Comments::Hash) | (';', Comments::Semicolon) => (None, line()),
        ('/', Comments::Slashes) if rest.starts_with("//") => (None, line()),
        ('/', Comments::Slashes) if rest.starts_with("/*") => (None, through(2, "*/")),
        ('"' | '\'', _) if rest.chars().take_while(|&c| c == first).take(3).count() == 3 => {
            let length = through(3, &rest[..3]);
            (
                Some(Token::Text(rest[3..length].trim_end_matches(first))),
                length,
            )
        }
        ('"' | '\'', _) => {
            let mut escaped = false;
            let end = rest[1..].find(|c| {
                let closes = c == '\n' || (c == first && !escaped);
                escaped = c == '\\' && !escaped;
                closes
            });
            match end {
                Some(end) if rest[1 + end..].starts_with(first) => {
                    (Some(Token::Text(&rest[1..=end])), end + 2)
                }
                _ => (Some(Token::Sign(first)), 1),
            }
        }
        _ if first.is_alphanumeric() || first == '_' => {
            let extra = if comments == Comments::Semicolon {
                "_.-/"
            } else {
                "_."
            };
            let length = rest
                .find(|c: char| !c.is_alphanumeric() && !extra.contains(c))
                .unwrap_or(rest.len());
            (Some(Token::Word(&rest[..length])), length)
        }
        _ => (
            (!first.is_whitespace()).then_some(Token::Sign(first)),
            first.len_utf8(),
        ),
    }
}

impl<'a> Token<'a> {
    pub fn text(&self) -> Option<&'a str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }
}

/// The tokens up to the bracket that closes the one just before them. A declaration is never long.
pub fn enclosed<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let tokens = &tokens[..tokens.len().min(2000)];
    let mut depth = 1;
    let end = tokens.iter().position(|token| {
        match token {
            Token::Sign('(' | '[' | '{') => depth += 1,
            Token::Sign(')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

/// The string given as `name: "…"` or `name = "…"`.
pub fn argument<'a>(tokens: &[Token<'a>], name: &str) -> Option<&'a str> {
    tokens.windows(3).find_map(|window| match window {
        [
            Token::Word(word),
            Token::Sign(':' | '='),
            Token::Text(value),
        ] if *word == name => Some(*value),
        _ => None,
    })
}
