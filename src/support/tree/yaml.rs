//! YAML, and the only user of `serde_yaml`.
//!
//! Unguarded, that parser runs out of memory on a small file of aliases and takes quadratic time on
//! nested brackets. So nesting is checked before it runs, and the tree's size is counted and
//! limited as it grows.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::error::SyntaxError;
use super::nesting::check_nesting;
use super::node::{Node, Value};
use crate::support::text;

/// What a file may grow to when its aliases are expanded.
const MAX_EXPANDED_MIB: usize = 32;
const MAX_EXPANDED_BYTES: usize = MAX_EXPANDED_MIB * 1024 * 1024;

/// What a node counts for towards that limit, beside its text.
const NODE_BYTES: usize = 32;

/// How far past the last string the spelling of a float is looked for.
const FLOAT_SEARCH_BYTES: usize = 200;

/// Parses YAML, and returns its first document.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    Ok(parse_all(source)?.into_iter().next().unwrap_or_default())
}

/// Parses each of the documents that `---` separates.
pub fn parse_all(source: &str) -> Result<Vec<Node>, SyntaxError> {
    check_nesting(source)?;
    let builder = Builder {
        source,
        size: Cell::new(0),
        cursor: Cell::new(0),
    };
    serde_yaml::Deserializer::from_str(source)
        .map(|document| builder.deserialize(document))
        .collect::<Result<_, _>>()
        .map_err(|error| builder.syntax_error(&error))
}

/// Builds nodes from the parser's events.
struct Builder<'a> {
    source: &'a str,
    /// The size of all nodes so far, in bytes.
    size: Cell<usize>,
    /// The offset of the last string that was borrowed from the source. The parser reports no
    /// positions, so a node is placed by the nearest such string at or before it.
    cursor: Cell<usize>,
}

impl Builder<'_> {
    /// Gives `value` its offset, and fails if it takes the tree past its limit.
    fn node<E: de::Error>(&self, value: Value) -> Result<Node, E> {
        let text_bytes = match &value {
            Value::Text(text) => text.len(),
            _ => 0,
        };
        self.size.set(self.size.get() + NODE_BYTES + text_bytes);
        if self.is_too_large() {
            return Err(E::custom("too large"));
        }
        let first_child = match &value {
            Value::Map(entries) => entries.first().map(|(_, node)| node),
            Value::List(items) => items.first(),
            _ => None,
        };
        let at = first_child.map_or(self.cursor.get(), |child| child.at);
        Ok(Node { at, value })
    }

    fn is_too_large(&self) -> bool {
        self.size.get() > MAX_EXPANDED_BYTES
    }

    /// The parser's errors have no kinds, so this has only their messages to go by.
    fn syntax_error(&self, error: &serde_yaml::Error) -> SyntaxError {
        let message = error.to_string();
        if self.is_too_large() || message.contains("repetition limit") {
            let cause = format!("its aliases expand past the limit of {MAX_EXPANDED_MIB} MiB");
            return SyntaxError { line: None, cause };
        }
        // The parser quotes the file only for a value that contradicts its tag, as in `!!int abc`.
        let cause = match message.split(" at line ").next() {
            Some(cause) if !cause.contains('"') => cause,
            _ => "a value does not fit its tag",
        };
        let offset = error.location().map(|location| location.index());
        SyntaxError::new("YAML", self.source, offset, cause)
    }

    /// How the float that was just parsed is written in the source, if it lies near the cursor.
    fn spelling_of(&self, number: f64) -> Option<&str> {
        let ahead = text::prefix(self.source.get(self.cursor.get()..)?, FLOAT_SEARCH_BYTES);
        ahead
            .split(|c: char| c.is_whitespace() || ",[]{}".contains(c))
            .find(|word| word.parse() == Ok(number))
    }
}

impl<'de> DeserializeSeed<'de> for &Builder<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.node(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.node(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Node, E> {
        self.node(Value::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Node, E> {
        self.node(Value::Number(number.to_string()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Node, E> {
        self.node(Value::Number(number.to_string()))
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Node, E> {
        self.node(Value::Number(number.to_string()))
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Node, E> {
        self.node(Value::Number(number.to_string()))
    }

    /// Keeps a float as it was written where possible, since the version `3.10` is not `3.1`.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Node, E> {
        let text = match self.spelling_of(number) {
            Some(spelling) => spelling.to_owned(),
            None => format!("{number:?}"),
        };
        self.node(Value::Number(text))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.node(Value::Text(text.to_owned()))
    }

    /// A borrowed string is a slice of the source, so its address gives its offset.
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        let offset = text
            .as_ptr()
            .addr()
            .wrapping_sub(self.source.as_ptr().addr());
        if offset < self.source.len() {
            self.cursor.set(offset);
        }
        self.visit_str(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        self.node(Value::List(items))
    }

    /// A map, with the merge keys `<<: *base` and `<<: [*first, *second]` applied.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut bases = Vec::new();
        let mut entries = Vec::new();
        while let Some((key, node)) = map.next_entry_seed(self, self)? {
            // A key that is not a string or a number is kept under the empty name.
            let name = key.text().unwrap_or("");
            match (name, node.value) {
                // In a list of bases the first one wins, so it is merged last.
                ("<<", Value::List(list)) => {
                    bases.extend(list.into_iter().rev().map(|base| base.value));
                }
                ("<<", base) => bases.push(base),
                (_, value) => entries.push((name.to_owned(), Node { at: key.at, value })),
            }
        }
        self.node(Value::Map(merge(bases, entries)))
    }

    /// A tagged value such as `!Ref name` or `!reset []`. The tag is ignored.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        let (_tag, value) = tagged.variant::<de::IgnoredAny>()?;
        value.newtype_variant_seed(self)
    }
}

/// Merges maps into `entries`. A later base overrides an earlier one, and `entries` override all.
fn merge(bases: Vec<Value>, entries: Vec<(String, Node)>) -> Vec<(String, Node)> {
    if bases.is_empty() {
        return entries;
    }
    let mut candidates = Vec::new();
    for base in bases {
        if let Value::Map(inherited) = base {
            candidates.extend(inherited);
        }
    }
    candidates.extend(entries);

    let mut seen = HashSet::new();
    let mut merged = Vec::new();
    for (key, node) in candidates.into_iter().rev() {
        if seen.insert(key.clone()) {
            merged.push((key, node));
        }
    }
    merged.reverse();
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merge_keys_and_tags_are_applied() {
        let tree =
            parse("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc:\n  <<: [*a, *b]\n  y: !Ref own")
                .unwrap();
        assert_eq!(
            tree.get("c").to_json(),
            serde_json::json!({"x": 1, "y": "own", "z": 2})
        );
    }

    #[test]
    fn an_alias_bomb_is_refused() {
        let source = format!(
            "a: &a {}\nb: &b [{}]\nc: [{}]",
            "x".repeat(20_000),
            "*a,".repeat(80),
            "*b,".repeat(80)
        );
        assert!(parse(&source).unwrap_err().cause.contains("aliases expand"));
    }
}
