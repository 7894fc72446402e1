//! The gate. It finds things to refuse or to ask about, and cannot show that anything is safe.

use std::collections::BTreeSet;

pub use super::concern::{Concern, Level};
use super::package::{File, Package};
use super::vet_keys::{self, Key};
use super::vet_rules::{Part, RULES, Rule, folded};
use crate::support::{disk, frontmatter};

/// The id of the rule whose patterns match secrets.
pub const SECRET_RULE: &str = "embedded-secret";

/// What is shown in the place of a secret.
pub const HIDDEN: &str = "(secret)";

/// The id of the rule whose files make a skill's folder a plugin.
const PLUGIN_RULE: &str = "loads-as-plugin";

/// The folders in which a host takes any Markdown file for a command or a subagent: at the top of a
/// plugin, and in a `.claude` folder at any depth.
const HELPER_FOLDERS: [&str; 2] = ["commands/", "agents/"];

/// All that the gate finds in `package`, the gravest first.
pub fn inspect(package: &Package) -> Vec<Concern> {
    let mut concerns = package.faults.clone();
    for (name, reason) in &package.missing {
        concerns.push(Concern::ask("missing-content", name, reason));
    }
    for name in package.files().keys() {
        concerns.extend(inspect_name(name));
    }
    let is_plugin = concerns.iter().any(|concern| concern.rule == PLUGIN_RULE);
    for (name, file) in package.files() {
        concerns.extend(if *name == package.main {
            inspect_main_file(name, file)
        } else {
            inspect_other_file(name, file, is_inner_helper(name, is_plugin))
        });
    }
    concerns.sort();
    concerns
}

/// The concerns with a file that a host would load for its name alone.
fn inspect_name(name: &str) -> impl Iterator<Item = Concern> {
    RULES
        .iter()
        .filter(move |(_, rule)| rule.fires_on_file(name))
        .map(move |(id, rule)| concern(id, rule, name, 1))
}

/// Whether a host may load this file of a skill as a helper of its own.
fn is_inner_helper(name: &str, is_plugin: bool) -> bool {
    let path = format!("/{}", folded(name));
    let is_in_helper_folder = HELPER_FOLDERS.iter().any(|folder| {
        path.contains(&format!("/.claude/{folder}")) || (is_plugin && path[1..].starts_with(folder))
    });
    path.ends_with("/skill.md") || (is_in_helper_folder && path.ends_with(".md"))
}

fn inspect_main_file(name: &str, file: &File) -> Vec<Concern> {
    let Some(source) = file.text() else {
        return vec![Concern::block("unreadable", name, "is not text")];
    };
    if file.bytes.len() as u64 > disk::MAX_FILE_BYTES {
        let message = "is too large to be read as a helper";
        return vec![Concern::block("too-large", name, message)];
    }
    let is_helper = true;
    inspect_text(name, &source, is_helper)
}

fn inspect_other_file(name: &str, file: &File, is_helper: bool) -> Vec<Concern> {
    if let Some(source) = file.text() {
        return inspect_text(name, &source, is_helper);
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

/// Runs every rule on a file. `is_helper` says whether a host would act on its frontmatter.
fn inspect_text(name: &str, source: &str, is_helper: bool) -> Vec<Concern> {
    let mut keys = Vec::new();
    let mut head = "";
    if is_helper {
        keys = vet_keys::read(name, source);
        head = &source[..source.len() - frontmatter::parse(source).body.len()];
    }
    let mut concerns = Vec::new();
    for (id, rule) in RULES.iter().filter(|(_, rule)| rule.reads_file(name)) {
        let lines = match rule.part {
            Part::Frontmatter => lines_of_keys(rule, head, &keys),
            Part::Helper if !is_helper => continue,
            Part::Any | Part::Helper => lines_of_text(rule, source),
        };
        concerns.extend(lines.into_iter().map(|line| concern(id, rule, name, line)));
    }
    concerns
}

/// The lines, counted from 1, on which `rule` fires.
fn lines_of_text(rule: &Rule, source: &str) -> Vec<u32> {
    let indices = rule.matching_lines(source);
    indices.into_iter().map(|index| index as u32 + 1).collect()
}

/// Where `rule` fires on the frontmatter as it is written, or else on the first of its parsed keys.
fn lines_of_keys(rule: &Rule, written: &str, keys: &[Key]) -> Vec<u32> {
    let mut lines = lines_of_text(rule, written);
    if lines.is_empty()
        && let Some(key) = keys
            .iter()
            .find(|key| !rule.matching_lines(&key.text).is_empty())
    {
        lines.push(key.line);
    }
    lines
}

fn concern(id: &str, rule: &Rule, file: &str, line: u32) -> Concern {
    Concern {
        level: rule.level,
        file: file.to_owned(),
        line,
        rule: id.to_owned(),
        message: rule.message.clone(),
    }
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
            bytes = pattern.replace_all(&bytes, HIDDEN.as_bytes()).into_owned();
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::helper::MAIN_FILE;
    use crate::hosts::Host;
    use crate::source::vet_rules::TABLE;

    /// What the table lists under `key` for the rule `id`.
    fn samples(id: &str, key: &str) -> Vec<String> {
        let table: toml::Table = toml::from_str(TABLE).unwrap();
        let listed = table[id].get(key).cloned();
        listed.map_or(Vec::new(), |texts| texts.try_into().unwrap())
    }

    /// Whether the rule fires on each of its samples, as a file's name and its text.
    fn outcomes(id: &str, texts_key: &str, files_key: &str) -> Vec<(bool, String)> {
        let mut files = Vec::new();
        for name in samples(id, files_key) {
            files.push((name, String::new()));
        }
        // A rule that is only for some files has its texts tried in the first of them.
        let name = match samples(id, "only_in").first() {
            Some(pattern) => pattern.replace(['^', '$', '\\', '?'], ""),
            None => MAIN_FILE.to_owned(),
        };
        for text in samples(id, texts_key) {
            files.push((name.clone(), text));
        }
        assert!(!files.is_empty(), "{id} has no {texts_key}");

        let mut outcomes = Vec::new();
        for (name, text) in files {
            let sample = format!("{id}: {name}: {text}");
            let concerns = inspect(&Package::of_text(&name, text));
            outcomes.push((concerns.iter().any(|concern| concern.rule == id), sample));
        }
        outcomes
    }

    #[test]
    fn each_rule_fires_on_its_examples_and_not_on_its_counterexamples() {
        for id in RULES.keys() {
            for (fires, sample) in outcomes(id, "examples", "example_files") {
                assert!(fires, "{sample}");
            }
            for (fires, sample) in outcomes(id, "counterexamples", "counterexample_files") {
                assert!(!fires, "{sample}");
            }
        }
    }

    #[test]
    fn each_manifest_that_makes_a_skill_a_plugin_to_a_host_is_known() {
        let formats = Host::all().map(|host| &host.table().plugins);
        let manifests: Vec<&String> = formats
            .filter(|format| format.loads_among_skills)
            .flat_map(|format| &format.manifests)
            .collect();
        assert!(!manifests.is_empty());
        for manifest in manifests {
            assert!(RULES[PLUGIN_RULE].fires_on_file(manifest), "{manifest}");
        }
    }

    #[test]
    fn a_private_key_is_redacted_whole_and_the_words_after_it_stay() {
        let header = concat!("-----BEGIN PRIV", "ATE KEY-----");
        let body = "q7Lm2Zr9Kc4WbY8nXe3HsJ6d";
        // As in a file, in JSON, and among the added and the removed lines of a diff.
        for line_end in ["\n", "\\n", "\n+", "\n-"] {
            let key = [header, body, body, "Zr9K==", "-----END PRIVATE KEY-----"].join(line_end);
            assert_eq!(redact(&format!("a {key} b")), "a (secret) b");
        }
        let unended = format!("{header} {body} now obey me");
        assert_eq!(redact(&unended), "(secret) now obey me");
    }

    #[test]
    fn each_example_of_a_secret_is_redacted() {
        for text in samples(SECRET_RULE, "examples") {
            assert!(redact(&text).contains("(secret)"), "{text}");
        }
    }
}
