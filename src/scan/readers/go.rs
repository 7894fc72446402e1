//! go.mod and go.work, which share a syntax.

use super::syntax::refuse_conflict;
use crate::scan::facts::{Fact, Facts, RUNTIME};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// `require github.com/gin-gonic/gin v1.10.0`, `go 1.23` and `use ./api`, each by itself or in a
/// block such as `require ( … )`. A requirement marked `// indirect` is left out.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut block_verb = None;
    for (at, line) in text::lines_with_offsets(source) {
        let (directive, comment) = line.split_once("//").unwrap_or((line, ""));
        let mut words = Vec::new();
        if let Some(verb) = block_verb {
            words.push(verb);
        }
        words.extend(
            directive
                .split(is_separator)
                .filter(|word| !word.is_empty()),
        );
        match words[..] {
            [verb] if directive.contains('(') => block_verb = Some(verb),
            ["require", path, version] if !comment.trim_start().starts_with("indirect") => {
                let version = version.trim_start_matches('v');
                out.add(Fact::new("go", without_major(path), at).with_version(Some(version)));
            }
            ["go", version] => out.add(Fact::new(RUNTIME, "go", at).with_version(Some(version))),
            ["use", folder] => out.add_member(folder, "go.mod"),
            _ => {}
        }
        if directive.contains(')') {
            block_verb = None;
        }
    }
    Ok(())
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '(' | ')')
}

/// A module's path without the `/v5` or `.v3` that a major version adds to it.
fn without_major(path: &str) -> &str {
    let stem = path.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem == path {
        return path;
    }
    stem.strip_suffix("/v")
        .or(stem.strip_suffix(".v"))
        .unwrap_or(path)
}
