//! One top-level key of a frontmatter as it was written, and what its author most likely meant.

use crate::support::text;
use crate::support::tree::{self, Node, Value};

/// The one key whose value is prose, which authors write with no thought for YAML's rules.
pub const PROSE_KEY: &str = "description";

/// Chinese and Japanese keyboards type the full-width colon.
const COLONS: [char; 2] = [':', '：'];

/// The characters with which YAML starts anything other than a plain string.
const YAML_INDICATORS: [char; 10] = ['"', '\'', '|', '>', '#', '[', '{', '&', '*', '!'];

/// A top-level key with its value, which may run over several lines.
pub struct Entry<'a> {
    /// The offset of `text` in the frontmatter.
    pub at: usize,
    pub key: &'a str,
    /// All of the entry's lines, key included.
    pub text: &'a str,
}

/// `name` of an unindented `name: value` or `"name": value`.
pub fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(COLONS)?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_name = key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_name.then_some(key)
}

impl Entry<'_> {
    /// Whether a following line that has no key belongs to this entry. Only prose runs on without
    /// indentation. After any other value, such a line is a mistake.
    pub fn is_continued_by(&self, line: &str) -> bool {
        self.key == PROSE_KEY || line.starts_with([' ', '\t', '-', ']', '}'])
    }

    /// Whether the value is an unquoted string such as `Fixes #12`, which YAML ends at the ` #`.
    pub fn is_cut_by_comment(&self) -> bool {
        let value = self.raw_value();
        value.contains(" #") && !value.starts_with(YAML_INDICATORS)
    }

    /// The value as YAML, read apart from the other keys, or as plain text if it does not parse.
    /// Offsets are into the entry's text.
    pub fn parse_value(&self) -> Node {
        // To YAML, a tab is not indentation and `key:value` is not a pair, so both are mended.
        parse_single_value(&self.text.replace('\t', " "))
            .or_else(|| parse_single_value(&format!("{}: {}", self.key, self.raw_value())))
            .unwrap_or_else(|| Node {
                at: 0,
                value: Value::Text(self.plain_text()),
            })
    }

    /// The value as one line of text, without its outer quotes or a block header such as `>-`.
    pub fn plain_text(&self) -> String {
        let value = self.raw_value();
        let value = match value.split_once('\n') {
            Some((first_line, rest)) if is_block_header(first_line) => rest,
            _ => value,
        };
        text::one_line(unquote(value))
    }

    /// Everything after the key's colon.
    fn raw_value(&self) -> &str {
        self.text
            .split_once(COLONS)
            .map_or("", |(_, value)| value.trim())
    }
}

/// The value of `key: value`. The cause of a failure is dropped, since the caller has a fallback.
fn parse_single_value(yaml: &str) -> Option<Node> {
    match tree::yaml(yaml).ok()?.value {
        Value::Map(mut entries) => entries.pop().map(|(_, node)| node),
        _ => None,
    }
}

/// `|` or `>` and at most two modifiers, with which YAML starts a block of text.
fn is_block_header(line: &str) -> bool {
    line.starts_with(['|', '>']) && line.trim().len() <= "|2-".len()
}

fn unquote(value: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(inside) = value
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
        {
            return inside;
        }
    }
    value
}
