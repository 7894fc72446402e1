//! Leiningen's project.clj and the Clojure CLI's deps.edn.

use super::coordinates;
use crate::scan::facts::Facts;
use crate::scan::readers::syntax::Token::{Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens};
use crate::support::tree::SyntaxError;

/// `[group/artifact "1.0"]` in project.clj, and `group/artifact {:mvn/version "1.0"}` in deps.edn.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Lisp)?.without_newlines();
    for (at, tail) in tokens.tails() {
        let (name, version) = match *tail {
            [Punct('['), Word(name), Str(version), ..] => (name, version),
            [
                Word(name),
                Punct('{'),
                Punct(':'),
                Word("mvn/version"),
                Str(version),
                ..,
            ] => (name, version),
            _ => continue,
        };
        // A bare `compojure` is short for `compojure/compojure`.
        let (group, artifact) = name.split_once('/').unwrap_or((name, name));
        out.add(coordinates::artifact(group, artifact, at).with_version(Some(version)));
    }
    Ok(())
}
