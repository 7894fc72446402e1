//! Gemfiles and gemspecs.

use super::syntax::Token::{self, Punct, Str, Word};
use super::syntax::{Dialect, Tokens};
use crate::scan::facts::{Fact, Facts, RUNTIME, Usage};
use crate::support::tree::SyntaxError;

/// `gem "rails", "~> 7.1"`, `spec.add_dependency "rack"` and `ruby "3.3.0"`. What lies within
/// `group :test do … end` is for development.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.join_lines_after(&[',']);
    let mut open_blocks: Vec<Usage> = Vec::new();
    for (at, line) in tokens.lines() {
        let is_in_dev_block = open_blocks.last() == Some(&Usage::Dev);
        let is_dev = is_in_dev_block || names_dev_group(line);
        match line {
            [Word(call), arguments @ ..] if *call == "gem" || call.ends_with("_dependency") => {
                let usage = Usage::dev_if(is_dev || call.contains("development"));
                read_gem(arguments, at, usage, out);
            }
            [Word("ruby"), arguments @ ..] => {
                let version = leading_strings(arguments).next();
                out.add(Fact::new(RUNTIME, "ruby", at).with_version(version));
            }
            [Word("end"), ..] => {
                open_blocks.pop();
            }
            [Word("if" | "unless" | "case"), ..] | [.., Word("do") | Punct('|')] => {
                open_blocks.push(Usage::dev_if(is_dev));
            }
            _ => {}
        }
    }
    Ok(())
}

/// `"puma", ">= 5", "< 7", require: false`: a name, then the parts of its range.
fn read_gem(arguments: &[Token<'_>], at: usize, usage: Usage, out: &mut Facts) {
    let mut strings = leading_strings(arguments);
    let Some(name) = strings.next() else {
        return;
    };
    let range = strings.collect::<Vec<_>>().join(", ");
    out.add(
        Fact::new("gem", name, at)
            .with_version(Some(&range))
            .with_usage(usage),
    );
}

/// The strings before a call's first other argument: `a` and `b` of `("a", ["b"], require: "c")`.
fn leading_strings<'a>(arguments: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    arguments
        .iter()
        .filter(|token| !matches!(token, Punct('(' | ',' | '[')))
        .map_while(Token::string)
}

/// `group :development do` or `gem "rspec", group: "test"`, unless it names production too.
fn names_dev_group(line: &[Token<'_>]) -> bool {
    (mentions(line, "development") || mentions(line, "test")) && !mentions(line, "production")
}

fn mentions(line: &[Token<'_>], group: &str) -> bool {
    line.iter()
        .any(|token| matches!(token, Word(name) | Str(name) if *name == group))
}
