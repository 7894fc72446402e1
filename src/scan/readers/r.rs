//! R scripts. An analysis has no manifest, so its calls are all that name its packages.

use super::syntax::Token::{self, Punct, Str, Word};
use super::syntax::{Dialect, Tokens, enclosed};
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::SyntaxError;

/// `library(dplyr)`, `require("sf")`, `pacman::p_load(a, b)`, `box::use(a[f])` and `dplyr::filter`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    for (at, tail) in tokens.tails() {
        match tail {
            [Word("library" | "require"), Punct('('), rest @ ..] => {
                let arguments = enclosed(rest);
                // With this option, a bare name is a variable that holds the package's name.
                let is_variable = arguments.contains(&Word("character.only"));
                match arguments {
                    [Word("package"), Punct('='), Word(name) | Str(name), ..]
                    | [Word(name) | Str(name), ..]
                        if !is_variable =>
                    {
                        out.add(Fact::new("cran", *name, at));
                    }
                    _ => {}
                }
            }
            [Word("requireNamespace"), Punct('('), Str(name), ..] => {
                out.add(Fact::new("cran", *name, at).with_usage(Usage::Dev));
            }
            [Word("p_load" | "shelf"), Punct('('), rest @ ..]
            | [
                Word("box"),
                Punct(':'),
                Punct(':'),
                Word("use"),
                Punct('('),
                rest @ ..,
            ] => {
                read_list(enclosed(rest), at, out);
            }
            [Word(name), Punct(':'), Punct(':'), ..] => out.add(Fact::new("cran", *name, at)),
            _ => {}
        }
    }
    Ok(())
}

/// `dplyr, "sf", ggplot2[aes, ggplot], update = FALSE`, of which the last is no package.
fn read_list(arguments: &[Token<'_>], at: usize, out: &mut Facts) {
    let mut is_in_brackets = false;
    for argument in arguments.split(|token| *token == Punct(',')) {
        if let [Word(name) | Str(name)] | [Word(name), Punct('['), ..] = argument
            && !is_in_brackets
        {
            out.add(Fact::new("cran", *name, at));
        }
        is_in_brackets |= argument.contains(&Punct('['));
        is_in_brackets &= !argument.contains(&Punct(']'));
    }
}
