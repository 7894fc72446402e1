//! YAML, and the only user of `serde_yaml`.
//!
//! Unguarded, that parser runs out of memory on a small file of aliases and takes quadratic time on
//! nested brackets. So nesting is checked before it runs, and the tree is charged for as it grows.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::{Node, SyntaxError, Value, check_nesting};
use crate::support::text;

/// What a file may grow to when its aliases are expanded, counting each node as [`NODE_BYTES`].
const MAX_EXPANDED_BYTES: usize = 32 << 20;
const NODE_BYTES: usize = 32;

/// The first document.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    Ok(parse_all(source)?.into_iter().next().unwrap_or_default())
}

pub fn parse_all(source: &str) -> Result<Vec<Node>, SyntaxError> {
    check_nesting(source)?;
    let (spent, cursor) = (Cell::new(0), Cell::new(0));
    let builder = Builder {
        source,
        spent: &spent,
        cursor: &cursor,
    };
    let documents =
        serde_yaml::Deserializer::from_str(source).map(|document| builder.deserialize(document));
    documents.collect::<Result<_, _>>().map_err(|error| {
        let message = error.to_string();
        if spent.get() > MAX_EXPANDED_BYTES || message.contains("repetition limit") {
            let cause = format!(
                "its aliases expand past the limit of {} MiB",
                MAX_EXPANDED_BYTES >> 20
            );
            return SyntaxError { line: None, cause };
        }
        // Only a value that contradicts its tag is quoted in the parser's messages.
        let cause = match message.split(" at line ").next() {
            Some(cause) if !cause.contains('"') => cause,
            _ => "a value does not fit its tag",
        };
        SyntaxError::new(
            "YAML",
            source,
            error.location().map(|place| place.index()),
            cause,
        )
    })
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    source: &'a str,
    spent: &'a Cell<usize>,
    /// The offset of the last string that was borrowed from the source: the parser tells no other place.
    cursor: &'a Cell<usize>,
}

impl Builder<'_> {
    fn node<E: de::Error>(self, value: Value) -> Result<Node, E> {
        let length = if let Value::Text(text) = &value {
            text.len()
        } else {
            0
        };
        self.spent.set(self.spent.get() + NODE_BYTES + length);
        if self.spent.get() > MAX_EXPANDED_BYTES {
            return Err(E::custom("too large"));
        }
        let first_child = match &value {
            Value::Map(entries) => entries.first().map(|(_, node)| node.at),
            Value::List(items) => items.first().map(|node| node.at),
            _ => None,
        };
        Ok(Node {
            at: first_child.unwrap_or(self.cursor.get()),
            value,
        })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $number:ty),*) => {$(
        fn $method<E: de::Error>(self, number: $number) -> Result<Node, E> {
            self.node(Value::Number(format!("{number:?}")))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    /// As it was written, if that can be found: `3.10` is not `3.1`.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Node, E> {
        let ahead = text::prefix(self.source.get(self.cursor.get()..).unwrap_or(""), 200);
        let mut words = ahead.split(|c: char| c.is_whitespace() || ",[]{}".contains(c));
        let written = words.find(|word| word.parse() == Ok(number));
        self.node(Value::Number(
            written.map_or_else(|| format!("{number:?}"), str::to_owned),
        ))
    }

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

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.node(Value::Text(text.to_owned()))
    }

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

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        while let Some((key, node)) = map.next_entry_seed(self, self)? {
            match (key.text(), node.value) {
                (Some("<<"), Value::List(sources)) => {
                    merged.extend(sources.into_iter().rev().map(|map| map.value))
                }
                (Some("<<"), source) => merged.push(source),
                (name, value) => own.push((
                    name.unwrap_or_default().to_owned(),
                    Node { at: key.at, value },
                )),
            }
        }
        self.node(Value::Map(merge(merged, own)))
    }

    /// A tag, such as `!Ref` or `!reset`, is passed over.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        tagged
            .variant::<de::IgnoredAny>()?
            .1
            .newtype_variant_seed(self)
    }
}

/// Applies `<<`: a later source overrides an earlier one, and the map's own keys override all.
fn merge(sources: Vec<Value>, own: Vec<(String, Node)>) -> Vec<(String, Node)> {
    if sources.is_empty() {
        return own;
    }
    let inherited = sources.into_iter().flat_map(|source| {
        if let Value::Map(map) = source {
            map
        } else {
            Vec::new()
        }
    });
    let mut seen = std::collections::HashSet::new();
    let mut entries: Vec<_> = inherited
        .chain(own)
        .rev()
        .filter(|(key, _)| seen.insert(key.clone()))
        .collect();
    entries.reverse();
    entries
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
