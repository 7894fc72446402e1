//! The gate. It finds things to refuse or to ask about, and cannot show that anything is safe.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::package::Package;
use crate::support::{frontmatter, text};

/// One rule says all that it has to say about a file in this many findings.
const REPEATS: usize = 5;
/// The binaries that a skill only shows: their extensions, and how they start.
const MEDIA: [(&str, &[u8]); 9] = [
    ("png", b"\x89PNG"),
    ("jpg jpeg", b"\xff\xd8\xff"),
    ("gif", b"GIF8"),
    ("webp wav", b"RIFF"),
    ("ico", b"\0\0\x01\0"),
    ("woff woff2", b"wOF"),
    ("ttf", b"\0\x01\0\0"),
    ("otf", b"OTTO"),
    ("pdf", b"%PDF"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Block,
    Ask,
    Note,
}

/// A finding of the gate. It never quotes the line, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Concern {
    pub level: Level,
    pub file: String,
    pub line: u32,
    pub rule: String,
    pub message: String,
}

impl Concern {
    pub fn block(rule: &str, file: &str, message: impl Into<String>) -> Self {
        Self {
            level: Level::Block,
            file: file.to_owned(),
            line: 1,
            rule: rule.to_owned(),
            message: message.into(),
        }
    }

    pub fn ask(rule: &str, file: &str, message: impl Into<String>) -> Self {
        Self {
            level: Level::Ask,
            ..Self::block(rule, file, message)
        }
    }
}

impl std::fmt::Display for Concern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}:{}: {} [{}]",
            self.file, self.line, self.message, self.rule
        )
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    #[default]
    Any,
    Frontmatter,
    Body,
}

/// Patterns of which any may match. They are compiled when first needed.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Patterns {
    written: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Vec<Regex>>,
}

impl Patterns {
    fn each(&self) -> &[Regex] {
        // A test sees to it that every pattern compiles.
        let compile = |pattern: &String| {
            RegexBuilder::new(pattern)
                .unicode(false)
                .multi_line(true)
                .build()
                .ok()
        };
        self.compiled
            .get_or_init(|| self.written.iter().filter_map(compile).collect())
    }

    fn matches(&self, text: &str) -> bool {
        self.each()
            .iter()
            .any(|pattern| pattern.is_match(text.as_bytes()))
    }
}

/// A table of `catalog/vetting.toml`.
#[derive(Deserialize)]
struct Rule {
    level: Level,
    message: String,
    #[serde(default)]
    part: Part,
    patterns: Patterns,
    #[serde(default)]
    unless: Patterns,
    #[serde(default)]
    near: Patterns,
    #[serde(default)]
    within: usize,
}

const TABLE: &str = include_str!("../../catalog/vetting.toml");
static RULES: LazyLock<BTreeMap<String, Rule>> =
    LazyLock::new(|| toml::from_str(TABLE).unwrap_or_default());

impl Rule {
    /// The lines of `source`, from 1, at which it fires.
    fn lines(&self, source: &str) -> Vec<u32> {
        // One pass over the whole text rules out nearly every pattern.
        let live: Vec<&Regex> = self
            .patterns
            .each()
            .iter()
            .filter(|pattern| pattern.is_match(source.as_bytes()))
            .collect();
        let lines: Vec<&str> = if live.is_empty() {
            Vec::new()
        } else {
            source.lines().collect()
        };
        let fires = |&at: &usize| {
            let around =
                &lines[at.saturating_sub(self.within)..lines.len().min(at + self.within + 1)];
            live.iter()
                .any(|pattern| pattern.is_match(lines[at].as_bytes()))
                && !self.unless.matches(lines[at])
                && (self.near.written.is_empty()
                    || around.iter().any(|line| self.near.matches(line)))
        };
        (0..lines.len())
            .filter(fires)
            .take(REPEATS)
            .map(|at| at as u32 + 1)
            .collect()
    }
}

/// The gravest first.
pub fn inspect(package: &Package) -> Vec<Concern> {
    let mut concerns = package.faults.clone();
    for (name, file) in package.files() {
        let is_main = *name == package.main;
        let extension = name.rsplit('.').next().unwrap_or("").to_ascii_lowercase();
        let is_media = MEDIA.iter().any(|(extensions, start)| {
            extensions.split(' ').any(|own| own == extension) && file.bytes.starts_with(start)
        });
        match file.text() {
            None if is_media && !is_main && !file.is_executable => {}
            Some(_)
                if is_main && file.bytes.len() as u64 > crate::support::disk::MAX_FILE_BYTES =>
            {
                concerns.push(Concern::block(
                    "too-large",
                    name,
                    "is too large to be read as a helper",
                ));
            }
            Some(source) => concerns.extend(inspect_text(name, &source, is_main)),
            None if is_main => concerns.push(Concern::block("unreadable", name, "is not text")),
            None => concerns.push(Concern::ask(
                "binary",
                name,
                "is a binary, which nobody can read before it is used",
            )),
        }
    }
    concerns.sort();
    concerns
}

fn inspect_text(name: &str, source: &str, is_main: bool) -> Vec<Concern> {
    let body_at = if is_main {
        source.len() - frontmatter::parse(source).body.len()
    } else {
        0
    };
    let mut concerns = Vec::new();
    for (id, rule) in RULES.iter() {
        let range = match rule.part {
            Part::Any => 0..source.len(),
            Part::Frontmatter => 0..body_at,
            Part::Body if is_main => body_at..source.len(),
            Part::Body => continue,
        };
        concerns.extend(
            rule.lines(&source[range.clone()])
                .into_iter()
                .map(|line| Concern {
                    level: rule.level,
                    line: line + text::line_at(source, range.start) - 1,
                    ..Concern::block(id, name, &rule.message)
                }),
        );
    }
    concerns
}

/// The distinct rules among `concerns`.
pub fn rules_of(concerns: &[Concern]) -> Vec<String> {
    concerns
        .iter()
        .map(|concern| concern.rule.clone())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// `text` without anything that looks like a secret.
pub fn redact(text: &str) -> String {
    let patterns = RULES
        .get("embedded-secret")
        .map_or(&[][..], |rule| rule.patterns.each());
    let redacted = patterns
        .iter()
        .fold(text.as_bytes().to_vec(), |bytes, pattern| {
            pattern.replace_all(&bytes, &b"(secret)"[..]).into_owned()
        });
    String::from_utf8_lossy(&redacted).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_fires_on_its_examples_and_not_on_its_counterexamples() {
        let table: toml::Table = toml::from_str(TABLE).unwrap();
        assert_eq!(RULES.len(), table.len());
        for (id, rule) in RULES.iter() {
            for patterns in [&rule.patterns, &rule.unless, &rule.near] {
                assert_eq!(
                    patterns.each().len(),
                    patterns.written.len(),
                    "{id}: a pattern does not compile"
                );
            }
            for (key, fires) in [("examples", true), ("counterexamples", false)] {
                let texts = table[id][key].as_array().unwrap();
                assert!(!texts.is_empty(), "{id} has no {key}");
                for text in texts.iter().map(|text| text.as_str().unwrap()) {
                    assert_eq!(
                        inspect_text("SKILL.md", text, true)
                            .iter()
                            .any(|found| found.rule == *id),
                        fires,
                        "{id}: {text}"
                    );
                }
            }
        }
    }
}
