//! A helper's keys as hosts would read them, each on one plain line.
//!
//! The gate's patterns know the usual spelling of a key. YAML has many others, and hosts differ in
//! where they end the frontmatter, so the keys are also parsed and written out again.

use serde_json::Value;

use crate::support::tree::{self, Node};
use crate::support::{frontmatter, text};

const FENCE: &str = "---";

pub struct Key {
    /// Where it is in the file, counted from 1.
    pub line: u32,
    /// As in `hooks: {"Stop":[]}`.
    pub text: String,
}

/// The top-level keys of the helper's file with this `name`. A key may come more than once.
pub fn read(name: &str, source: &str) -> Vec<Key> {
    if name.to_lowercase().ends_with(".toml") {
        // A host loads nothing from a file that does not parse.
        return tree::toml(source).map_or(Vec::new(), |keys| write_out(source, &keys));
    }
    let mut keys = write_out(source, &frontmatter::parse(source).keys);
    if let Some(rest) = source.strip_prefix(FENCE)
        && let Some(start) = rest.find('\n')
    {
        // Some hosts end the block at the first three hyphens, and some at the first that start a
        // line. None needs them to stand alone, or takes YAML's `...` for the end.
        let rest = &rest[start..];
        for end in [rest.find(FENCE), rest.find("\n---")].into_iter().flatten() {
            let block = rest[..end].trim_end().replace("\n...", "\n#..");
            let fenced = format!("{FENCE}{block}\n{FENCE}\n");
            // Nearly always, this is the block that has been read already.
            if !source.starts_with(&fenced) {
                keys.extend(write_out(&fenced, &frontmatter::parse(&fenced).keys));
            }
        }
    }
    keys
}

fn write_out(source: &str, keys: &Node) -> Vec<Key> {
    let line_starts: Vec<usize> = text::lines_with_offsets(source)
        .map(|(start, _)| start)
        .collect();
    let mut written = Vec::new();
    for (key, node) in keys.entries() {
        let value = match node.to_json() {
            Value::String(text) => text::one_line(&text),
            other => other.to_string(),
        };
        written.push(Key {
            line: line_starts.partition_point(|&start| start <= node.at) as u32,
            text: format!("{}: {value}", text::one_line(key)),
        });
    }
    written
}
