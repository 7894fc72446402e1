//! Writes frontmatter, and sets one key in a file that someone else wrote.

use serde_json::{Map, Value};

use super::block::Block;
use crate::support::text::{self, BYTE_ORDER_MARK};

/// `source` with `lines`, such as `name: a`, in the place of the lines of `key`, or else at the end
/// of the frontmatter. A file without frontmatter gets one. Every other byte stays.
pub fn with_key(source: &str, key: &str, lines: &str) -> String {
    let (mark, source) = match source.strip_prefix(BYTE_ORDER_MARK) {
        Some(rest) => (BYTE_ORDER_MARK, rest),
        None => ("", source),
    };
    let newline = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let lines = lines.replace('\n', newline);
    let Some(block) = Block::find(source) else {
        return format!("{mark}---{newline}{lines}{newline}---{newline}{source}");
    };
    // Of a repeated key the last one counts, so that is the one to replace.
    if let Some(entry) = block
        .outline()
        .entries
        .iter()
        .rfind(|entry| entry.key == key)
    {
        let (before, rest) = source.split_at(block.start + entry.at);
        let after = &rest[entry.text.trim_end().len()..];
        return format!("{mark}{before}{lines}{after}");
    }
    let (before, after) = source.split_at(block.end());
    if before.ends_with('\n') {
        format!("{mark}{before}{lines}{newline}{after}")
    } else {
        // A block without a closing fence stops before the end of its last line.
        format!("{mark}{before}{newline}{lines}{after}")
    }
}

/// A whole frontmatter, fences included.
pub fn render(keys: &Map<String, Value>) -> String {
    let lines: String = keys
        .iter()
        .map(|(key, value)| line(key, value) + "\n")
        .collect();
    format!("---\n{lines}---\n")
}

/// `key: value` or `key: [a, b]`, with quotes only where YAML may need them.
pub fn line(key: &str, value: &Value) -> String {
    let Value::Array(items) = value else {
        return format!("{key}: {}", to_yaml(value));
    };
    let items: Vec<String> = items.iter().map(to_yaml).collect();
    format!("{key}: [{}]", items.join(", "))
}

/// A string without quotes where that is safe, and otherwise JSON, which is YAML too.
fn to_yaml(value: &Value) -> String {
    match value {
        Value::String(text) if is_safe_unquoted(text) => text.clone(),
        _ => value.to_string(),
    }
}

/// Whether YAML reads `string` back unchanged, and not as a number, a boolean, null or a map.
fn is_safe_unquoted(string: &str) -> bool {
    let is_keyword = text::boolean(string).is_some() || string.eq_ignore_ascii_case("null");
    !is_keyword
        && string.starts_with(char::is_alphabetic)
        && !string.ends_with([' ', ':'])
        && !string.contains(": ")
        && string
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./:".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn setting_a_key_keeps_every_other_byte(
            before in "(# note\n|a: [1, 2] # why\n|b: \\|\n  é\n|\n){0,4}",
            after in "(# note\n|c:\n  - d\n|\n){0,3}",
            body in "(key: x\n|---\n|word ){0,4}",
            value in ".{0,20}",
            newline in "\r?\n",
        ) {
            let page = |line: &str| {
                format!("---\n{before}{line}\n{after}---\n{body}").replace('\n', &newline)
            };
            let written = line("key", &value.into());
            prop_assert_eq!(with_key(&page("key:\n  - old"), "key", &written), page(&written));
        }
    }
}
