//! The gate. It finds things to refuse or to ask about, and cannot show that anything is safe.

use std::collections::BTreeSet;

pub use super::concern::{Concern, Level};
use super::package::{File, Package};
use super::vet_rules::{Part, RULES};
use crate::support::{disk, frontmatter, text};

/// The id of the rule whose patterns match secrets.
pub const SECRET_RULE: &str = "embedded-secret";

/// All that the gate finds in `package`, the gravest first.
pub fn inspect(package: &Package) -> Vec<Concern> {
    let mut concerns = package.faults.clone();
    for (name, file) in package.files() {
        concerns.extend(if *name == package.main {
            inspect_main_file(name, file)
        } else {
            inspect_other_file(name, file)
        });
    }
    concerns.sort();
    concerns
}

fn inspect_main_file(name: &str, file: &File) -> Vec<Concern> {
    let Some(source) = file.text() else {
        return vec![Concern::block("unreadable", name, "is not text")];
    };
    if file.bytes.len() as u64 > disk::MAX_FILE_BYTES {
        let message = "is too large to be read as a helper";
        return vec![Concern::block("too-large", name, message)];
    }
    inspect_text(name, &source, Some(body_start(&source)))
}

fn inspect_other_file(name: &str, file: &File) -> Vec<Concern> {
    if let Some(source) = file.text() {
        return inspect_text(name, &source, None);
    }
    if is_media(name, &file.bytes) && !file.is_executable {
        return Vec::new();
    }
    let message = "is a binary, which nobody can read before it is used";
    vec![Concern::ask("binary", name, message)]
}

/// Whether a binary is one that a skill only shows. Its first bytes must bear out its extension.
fn is_media(name: &str, bytes: &[u8]) -> bool {
    let extension = name.rsplit('.').next().unwrap_or(name);
    let signature: &[u8] = match extension.to_ascii_lowercase().as_str() {
        "png" => b"\x89PNG",
        "jpg" | "jpeg" => b"\xff\xd8\xff",
        "gif" => b"GIF8",
        "webp" | "wav" => b"RIFF",
        "ico" => b"\0\0\x01\0",
        "woff" | "woff2" => b"wOF",
        "ttf" => b"\0\x01\0\0",
        "otf" => b"OTTO",
        "pdf" => b"%PDF",
        _ => return false,
    };
    bytes.starts_with(signature)
}

/// The offset at which the frontmatter ends.
fn body_start(source: &str) -> usize {
    source.len() - frontmatter::parse(source).body.len()
}

/// Runs every rule on a file. Only the main file has a frontmatter and a body, so `body_start` is
/// None for any other.
fn inspect_text(name: &str, source: &str, body_start: Option<usize>) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for (id, rule) in RULES.iter() {
        let part = match (rule.part, body_start) {
            (Part::Any, _) => 0..source.len(),
            (Part::Frontmatter, Some(body_start)) => 0..body_start,
            (Part::Body, Some(body_start)) => body_start..source.len(),
            (Part::Frontmatter | Part::Body, None) => continue,
        };
        for index in rule.matching_lines(&source[part.clone()]) {
            concerns.push(Concern {
                level: rule.level,
                file: name.to_owned(),
                line: text::line_at(source, part.start) + index as u32,
                rule: id.clone(),
                message: rule.message.clone(),
            });
        }
    }
    concerns
}

/// The ids of the rules among `concerns`, in order, each once.
pub fn rules_of(concerns: &[Concern]) -> Vec<String> {
    let ids: BTreeSet<&String> = concerns.iter().map(|concern| &concern.rule).collect();
    ids.into_iter().cloned().collect()
}

/// `text` with `(secret)` in place of anything that looks like one.
pub fn redact(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    // A test fails if the rule is missing.
    if let Some(rule) = RULES.get(SECRET_RULE) {
        for pattern in rule.patterns.compiled() {
            bytes = pattern.replace_all(&bytes, b"(secret)").into_owned();
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::helper::MAIN_FILE;
    use crate::source::vet_rules::TABLE;

    /// The texts that the table lists under `key` for the rule `id`. There must be some.
    fn samples(id: &str, key: &str) -> Vec<String> {
        let table: toml::Table = toml::from_str(TABLE).unwrap();
        let texts: Vec<String> = table[id][key].clone().try_into().unwrap();
        assert!(!texts.is_empty(), "{id} has no {key}");
        texts
    }

    fn fires(id: &str, text: &str) -> bool {
        let concerns = inspect_text(MAIN_FILE, text, Some(body_start(text)));
        concerns.iter().any(|concern| concern.rule == id)
    }

    #[test]
    fn each_rule_fires_on_its_examples_and_not_on_its_counterexamples() {
        for id in RULES.keys() {
            for text in samples(id, "examples") {
                assert!(fires(id, &text), "{id}: {text}");
            }
            for text in samples(id, "counterexamples") {
                assert!(!fires(id, &text), "{id}: {text}");
            }
        }
    }

    #[test]
    fn each_example_of_a_secret_is_redacted() {
        for text in samples(SECRET_RULE, "examples") {
            assert!(redact(&text).contains("(secret)"), "{text}");
        }
    }
}
