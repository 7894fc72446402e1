//! conanfile.txt and conanfile.py.

use crate::scan::facts::{Fact, Facts, Usage};
use crate::scan::readers::syntax::Token::{self, Newline, Punct, Word};
use crate::scan::readers::syntax::{
    Dialect, Tokens, before, enclosed, refuse_conflict, uncommented_lines,
};
use crate::support::tree::SyntaxError;

/// `fmt/10.2.1` under `[requires]`, or for development under a section such as `[tool_requires]`.
pub fn read_list(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut section = "";
    for (at, line) in uncommented_lines(source, "#") {
        if line.starts_with('[') {
            section = line;
        } else if section.ends_with("requires]") {
            read_reference(line.trim(), at, Usage::dev_if(section != "[requires]"), out);
        }
    }
    Ok(())
}

/// `requires = "fmt/10.2.1"` or `self.requires("fmt/10.2.1")`. Names such as `tool_requires` and
/// `test_requires` are for development.
pub fn read_recipe(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, tail) in Tokens::new(source, Dialect::Script)?.tails() {
        if let [Word(name), rest @ ..] = tail
            && name.ends_with("requires")
        {
            let usage = Usage::dev_if(name.ends_with("_requires"));
            for reference in value_or_arguments(rest).iter().filter_map(Token::string) {
                read_reference(reference, at, usage, out);
            }
        }
    }
    Ok(())
}

/// What follows a name: the inside of `(…)`, `= (…)` or `= […]`, or the rest of the line after `=`.
fn value_or_arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match tokens {
        [Punct('='), Punct('(' | '['), rest @ ..] | [Punct('('), rest @ ..] => enclosed(rest),
        [Punct('='), rest @ ..] => {
            let line_end = rest.iter().position(|token| *token == Newline);
            &rest[..line_end.unwrap_or(rest.len())]
        }
        _ => &[],
    }
}

/// `name/1.0@user/channel` or `name/[>=1.0 <2]`.
fn read_reference(reference: &str, at: usize, usage: Usage, out: &mut Facts) {
    let Some((name, rest)) = reference.split_once('/') else {
        return;
    };
    let range = before(rest, '@').trim_matches(['[', ']']);
    out.add(
        Fact::new("cpp", name, at)
            .with_version(Some(range))
            .with_usage(usage),
    );
}
