//! Patterns in which `*` matches any run of characters, and every other character matches itself.
//!
//! The rules hold hundreds of such patterns, and compiling them all would take longer than a whole
//! scan. So only a pattern with several stars becomes a glob; the others are compared as text.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

/// A pattern for a whole text. `*` also matches `/`, and `**` means the same as `*`.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Wildcard(Shape);

#[derive(Debug)]
enum Shape {
    Exact(String),
    OneStar { prefix: String, suffix: String },
    Glob(GlobSet),
}

impl Wildcard {
    pub fn new(pattern: impl Into<String>) -> Self {
        let pattern = pattern.into();
        let Some((prefix, rest)) = pattern.split_once('*') else {
            return Self(Shape::Exact(pattern));
        };
        let rest = rest.trim_start_matches('*');
        if rest.contains('*') {
            // With all else escaped, only a pattern of enormous length fails to compile. It is
            // longer than any name, so it is right that it matches nothing.
            return Self(Shape::Glob(compile(&pattern).unwrap_or_default()));
        }
        Self(Shape::OneStar {
            prefix: prefix.to_owned(),
            suffix: rest.to_owned(),
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.0 {
            Shape::Exact(exact) => text == exact,
            Shape::OneStar { prefix, suffix } => text
                .strip_prefix(prefix.as_str())
                .is_some_and(|rest| rest.ends_with(suffix.as_str())),
            Shape::Glob(glob) => glob.is_match(text),
        }
    }
}

impl From<String> for Wildcard {
    fn from(pattern: String) -> Self {
        Self::new(pattern)
    }
}

/// Builds a set of one glob, because `Glob::compile_matcher` panics where a set returns an error.
fn compile(pattern: &str) -> Result<GlobSet, globset::Error> {
    let mut escaped = String::new();
    for (index, literal) in pattern.split('*').enumerate() {
        // A run of stars becomes one, since `**` has a meaning of its own in a glob.
        if index > 0 && !escaped.ends_with('*') {
            escaped.push('*');
        }
        escaped.push_str(&globset::escape(literal));
    }
    let glob = GlobBuilder::new(&escaped).backslash_escape(false).build()?;
    GlobSetBuilder::new().add(glob).build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(pattern: &str, matching: &[&str], others: &[&str]) {
        let wildcard = Wildcard::new(pattern);
        for text in matching {
            assert!(wildcard.matches(text), "{pattern} should match {text}");
        }
        for text in others {
            assert!(!wildcard.matches(text), "{pattern} should not match {text}");
        }
    }

    #[test]
    fn a_pattern_matches_the_whole_text() {
        check("a.txt", &["a.txt"], &["a.txt.bak", "A.txt"]);
        check("*.csproj", &["App.csproj", ".csproj"], &["App.csproj.user"]);
        check("vite.config.*", &["vite.config.ts"], &["invite.config.ts"]);
        check("a*a", &["aa", "aba"], &["a"]);
        check("compose*.y*ml", &["compose.dev.yaml"], &["my-compose.yml"]);
    }

    #[test]
    fn one_star_or_two_match_any_run_of_characters() {
        check("**/vendor", &["a/vendor", "a/b/vendor"], &["vendor"]);
        check("**/test/**", &["a/b/test/c/d"], &["test/c", "a/test"]);
        check("*é*", &["caf\né\n"], &["cafe"]);
    }

    #[test]
    fn the_other_signs_of_a_glob_match_themselves() {
        check("*{{*", &["{{name}}"], &["{name}"]);
        check("*[ab]?*", &["x[ab]?y"], &["xacy"]);
        check("*{a,b}*", &["{a,b}"], &["a"]);
        check(r"*\*", &[r"a\b"], &["a*"]);
    }
}
