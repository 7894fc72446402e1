//! mix.exs.

use super::syntax::Token::{self, Punct, Str, Word};
use super::syntax::{Dialect, Tokens, enclosed};
use crate::scan::facts::{Fact, Facts, RUNTIME, Usage};
use crate::support::tree::SyntaxError;

/// `{:phoenix, "~> 1.7"}`, `elixir: "~> 1.16"`, and an umbrella project's `apps_path: "apps"`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    for (at, tail) in tokens.tails() {
        match tail {
            [Punct('{'), Punct(':'), Word(name), Punct(','), second, ..] => {
                let tuple = enclosed(&tail[1..]);
                if is_dependency(second, tuple) {
                    let fact = Fact::new("hex", *name, at).with_version(second.string());
                    out.add(fact.with_usage(usage(tuple)));
                }
            }
            [Word("elixir"), Punct(':'), Str(range), ..] => {
                out.add(Fact::new(RUNTIME, "elixir", at).with_version(Some(range)));
            }
            [Word("apps_path"), Punct(':'), Str(folder), ..] => {
                out.add_member(&format!("{folder}/*"), "mix.exs");
            }
            _ => {}
        }
    }
    Ok(())
}

/// Tells a dependency from any other tuple that starts with an atom. Its second item is a version,
/// as in `{:a, "~> 1.0"}` or `{:a, @version}`, or it names a repository: `{:a, github: "…"}`.
fn is_dependency(second: &Token<'_>, tuple: &[Token<'_>]) -> bool {
    matches!(second, Str(_) | Punct('@'))
        || tuple.contains(&Word("git"))
        || tuple.contains(&Word("github"))
}

/// `only: [:dev, :test]` keeps a dependency out of the product, unless it lists `:prod`.
fn usage(tuple: &[Token<'_>]) -> Usage {
    Usage::dev_if(tuple.contains(&Word("only")) && !tuple.contains(&Word("prod")))
}
