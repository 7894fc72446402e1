//! The tree's nodes, and lenient ways to look into them.

use std::sync::{Arc, LazyLock};

use crate::support::text;

/// A value, and where it was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The byte offset of the node's key, or of the node itself in a list.
    pub at: usize,
    pub value: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// A number is kept as text, since the version `3.10` is not `3.1`.
    Number(String),
    Text(String),
    List(Vec<Node>),
    /// Keys and their values. A key may be repeated.
    Map(Vec<(String, Node)>),
    /// A list or a map in a very large config. A node's methods look into it as into any other.
    Deferred(Arc<Deferred>),
}

/// A value that is made when it is first looked at.
#[derive(Debug)]
pub struct Deferred(LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>);

impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        *self.0 == *other.0
    }
}

impl Value {
    pub(super) fn deferred(make: impl FnOnce() -> Self + Send + 'static) -> Self {
        Self::Deferred(Arc::new(Deferred(LazyLock::new(Box::new(make)))))
    }

    fn opened(&self) -> &Self {
        match self {
            Self::Deferred(deferred) => &deferred.0,
            _ => self,
        }
    }
}

/// What a look-up gives if there is no such key.
static NULL: Node = Node {
    at: 0,
    value: Value::Null,
};

impl Node {
    /// The value of `key`, or a null node at offset 0. Of a repeated key, the last value counts.
    pub fn get(&self, key: &str) -> &Node {
        self.entries()
            .rfind(|(name, _)| *name == key)
            .map_or(&NULL, |(_, node)| node)
    }

    /// The value at a path such as `tool.poetry.dependencies`, or a null node.
    pub fn path(&self, dotted: &str) -> &Node {
        dotted.split('.').fold(self, Node::get)
    }

    /// Whether `key` has a value other than null.
    pub fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value.opened(), Value::Map(_))
    }

    /// A string, or a number as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            _ => None,
        }
    }

    /// The node's text, or else that of its `key`: `"1.0"` and `{ version = "1.0" }` say the same.
    pub fn text_or(&self, key: &str) -> Option<&str> {
        self.text().or_else(|| self.get(key).text())
    }

    /// A boolean, or a word that people write for one, such as `yes` or `off`.
    pub fn flag(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => self.text().and_then(text::boolean),
        }
    }

    /// A map's keys and values. Anything else has none.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Node)> {
        let entries = match self.value.opened() {
            Value::Map(entries) => entries.as_slice(),
            _ => &[],
        };
        entries.iter().map(|(key, node)| (key.as_str(), node))
    }

    /// A map's values. Anything else has none.
    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.entries().map(|(_, node)| node)
    }

    /// A list's items. A lone string or number stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match self.value.opened() {
            Value::List(items) => items,
            Value::Text(_) | Value::Number(_) => std::slice::from_ref(self),
            _ => &[],
        }
    }

    /// The strings among the [items](Self::items), each after its offset.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.items()
            .iter()
            .filter_map(|item| Some((item.at, item.text()?)))
    }

    /// The strings of the list `[a, b]`, or the parts of the one string `a, b`. They are trimmed,
    /// and empty ones are left out.
    pub fn words(&self) -> Vec<String> {
        match self.text() {
            Some(text) => trimmed_words(text.split(',')),
            None => trimmed_words(self.items().iter().filter_map(Node::text)),
        }
    }

    /// Every value of `key`, at any depth.
    pub fn find_all(&self, key: &str) -> Vec<&Node> {
        let mut matches = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            for (name, child) in node.entries() {
                if name == key {
                    matches.push(child);
                }
                pending.push(child);
            }
            if let Value::List(items) = node.value.opened() {
                pending.extend(items);
            }
        }
        matches
    }

    /// The same data without offsets. A number that JSON cannot hold becomes a string.
    pub fn to_json(&self) -> serde_json::Value {
        match self.value.opened() {
            Value::Null | Value::Deferred(_) => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(text) => match text.parse() {
                Ok(number) => serde_json::Value::Number(number),
                Err(_) => text.as_str().into(),
            },
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.clone(), node.to_json()))
                .collect(),
        }
    }
}

fn trimmed_words<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<String> {
    parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}
