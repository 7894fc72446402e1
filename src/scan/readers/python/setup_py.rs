//! setup.py, read without running it.

use std::collections::HashMap;

use super::dependency::read_line;
use crate::scan::facts::{Facts, Usage};
use crate::scan::readers::syntax::Token::{self, Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens, enclosed};
use crate::support::tree::SyntaxError;

/// How many expressions are read for one argument. The limit ends a circle of variables that are
/// defined by each other, as in `deps = deps + […]`.
const MAX_EXPRESSIONS: usize = 20;

/// `install_requires=["flask>=3"] + EXTRA` and its like, given directly or through variables.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    let bindings: Vec<(&str, usize)> = (0..tokens.as_slice().len())
        .filter_map(|index| binding_at(tokens.as_slice(), index))
        .collect();
    let script = Script {
        tokens,
        variables: bindings.iter().copied().collect(),
    };
    for (name, start) in bindings {
        let usage = match name {
            "install_requires" => Usage::Product,
            "extras_require" | "tests_require" | "setup_requires" => Usage::Dev,
            _ => continue,
        };
        script.read_requirements(start, usage, out);
    }
    Ok(())
}

struct Script<'a> {
    tokens: Tokens<'a>,
    /// For each name, the index of the token that starts the last value bound to it.
    variables: HashMap<&'a str, usize>,
}

impl Script<'_> {
    /// Reads the strings in the expression at the token `start`, and in the variables that it uses.
    fn read_requirements(&self, start: usize, usage: Usage, out: &mut Facts) {
        let tokens = self.tokens.as_slice();
        let mut pending = vec![start];
        for _ in 0..MAX_EXPRESSIONS {
            let Some(start) = pending.pop() else {
                break;
            };
            for index in start..start + expression_length(&tokens[start..]) {
                match tokens[index..] {
                    // A dictionary's key is the name of an extra: `{"test": ["pytest"]}`.
                    [Str(_), Punct(':'), ..] => {}
                    [Str(text), ..] => {
                        for line in text.lines() {
                            read_line(line, self.tokens.offset(index), usage, out);
                        }
                    }
                    [Word(variable), ..] => {
                        if let Some(&value) = self.variables.get(variable)
                            && value != start
                        {
                            pending.push(value);
                        }
                    }
                    _ => {}
                }
            }
        }
    }
}

/// `name = …`, `"name": …` or `name: list[str] = …` at `index`: the name, and the index at which
/// its value starts.
fn binding_at<'a>(tokens: &[Token<'a>], index: usize) -> Option<(&'a str, usize)> {
    let (name, value) = match &tokens[index..] {
        [Word(name), Punct('='), value @ ..] | [Str(name), Punct(':'), value @ ..] => (name, value),
        [Word(name), Punct(':'), Word(_), Punct('['), rest @ ..] => {
            let [_closing, Punct('='), value @ ..] = &rest[enclosed(rest).len()..] else {
                return None;
            };
            (name, value)
        }
        _ => return None,
    };
    Some((name, tokens.len() - value.len()))
}

/// How many tokens are in the literals and variables that `+` joins at the start of `tokens`, as in
/// `["a"] + EXTRA`. A call such as `read("base.txt")` ends them, since its strings are file names.
fn expression_length(tokens: &[Token<'_>]) -> usize {
    let mut length = 0;
    loop {
        length += match &tokens[length..] {
            // The two brackets count too.
            [Punct('[' | '{' | '('), rest @ ..] => enclosed(rest).len() + 2,
            [Word(_), Punct('('), ..] | [] => return length,
            _ => 1,
        };
        if tokens.get(length) != Some(&Punct('+')) {
            return length.min(tokens.len());
        }
        length += 1;
    }
}
