//! go.mod and go.work, which share a syntax.

use super::{Outcome, code};
use crate::scan::facts::{Fact, Facts};
use crate::support::text;

pub fn module(source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let mut block = None;
    for (at, line) in text::lines_with_offsets(source) {
        let (directive, comment) = line.split_once("//").unwrap_or((line, ""));
        let words = directive
            .split(|c: char| c.is_whitespace() || "\"()".contains(c))
            .filter(|word| !word.is_empty());
        let words: Vec<&str> = block.into_iter().chain(words).collect();
        match words[..] {
            [verb] if directive.contains('(') => block = Some(verb),
            ["require", path, version] if !comment.trim_start().starts_with("indirect") => {
                out.add(
                    Fact::new("go", without_major(path), at)
                        .version(Some(version.trim_start_matches('v'))),
                );
            }
            ["go", version] => out.add(Fact::new("runtime", "go", at).version(Some(version))),
            ["use", folder] => out.member(folder, "go.mod"),
            _ => {}
        }
        if directive.contains(')') {
            block = None;
        }
    }
    Ok(())
}

/// Without the `/v5` or `.v3` that a major version adds to a module's path.
fn without_major(path: &str) -> &str {
    let bare = path.trim_end_matches(|c: char| c.is_ascii_digit());
    bare.strip_suffix("/v")
        .or(bare.strip_suffix(".v"))
        .filter(|_| bare != path)
        .unwrap_or(path)
}
