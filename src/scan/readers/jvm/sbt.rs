//! The build files of sbt and Mill.

use super::coordinates::{self, without_scala_version};
use crate::scan::facts::{Fact, Facts, RUNTIME, Usage};
use crate::scan::readers::syntax::Token::{self, Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens};
use crate::support::tree::SyntaxError;

/// `scalaVersion := "3.3.1"` and each dependency. A line with `% Test` is for development.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::CLike)?.join_lines_after(&['%']);
    for (at, line) in tokens.lines() {
        let usage = Usage::dev_if(line.contains(&Word("Test")) || line.contains(&Str("test")));
        // `%%` and `%%%` only add the Scala version to the artifact's name, so they count as `%`.
        let mut line = line.to_vec();
        line.dedup_by(|a, b| *a == Punct('%') && *b == Punct('%'));
        for start in 0..line.len() {
            let tail = &line[start..];
            if let [Word("scalaVersion"), Punct(':'), Punct('='), version, ..] = tail {
                out.add(Fact::new(RUNTIME, "scala", at).with_version(version.string()));
            } else if let Some(fact) = dependency(tail, at) {
                out.add(fact.with_usage(usage));
            }
        }
    }
    Ok(())
}

/// `"group" % "artifact" % "1.0"`, or Mill's `ivy"group::artifact:1.0"`, at the start of `tokens`.
fn dependency(tokens: &[Token<'_>], at: usize) -> Option<Fact> {
    match *tokens {
        [Str(group), Punct('%'), Str(name), Punct('%'), version, ..] => {
            let fact = coordinates::artifact(group, without_scala_version(name), at);
            Some(fact.with_version(version.string()))
        }
        [Word("ivy" | "mvn"), Str(text), ..] => {
            let mut parts = text.split(':').filter(|part| !part.is_empty());
            let name = parts.by_ref().take(2).collect::<Vec<_>>().join(":");
            Some(Fact::new("maven", name, at).with_version(parts.next()))
        }
        _ => None,
    }
}
