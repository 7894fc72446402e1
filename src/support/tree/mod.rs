//! One tree for JSON, TOML and YAML, whose nodes know where they were written.
//!
//! Other people's files are read leniently: a missing or mistyped part is an empty node, not an error.

mod json;
mod toml;
mod yaml;

use std::path::Path;

pub use self::json::parse as json;
pub use self::toml::parse as toml;
pub use self::yaml::{parse as yaml, parse_all as yaml_documents};
use super::finding::{Code, Finding};
use super::text;

/// The deepest nesting that is read, in any format.
pub const MAX_DEPTH: usize = 100;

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
    Number(String),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

static NULL: Node = Node {
    at: 0,
    value: Value::Null,
};

impl Node {
    /// The value of `key`; of a repeated key, the last.
    pub fn get(&self, key: &str) -> &Node {
        self.entries()
            .rfind(|(name, _)| *name == key)
            .map_or(&NULL, |(_, node)| node)
    }

    /// The value at a path such as `tool.poetry.dependencies`.
    pub fn path(&self, dotted: &str) -> &Node {
        dotted.split('.').fold(self, Node::get)
    }

    pub fn is_null(&self) -> bool {
        self.value == Value::Null
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// A string, or a number as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            _ => None,
        }
    }

    /// The node's own text, or that of its `key`: `"1.0"` and `{ version = "1.0" }` say the same.
    pub fn text_or(&self, key: &str) -> Option<&str> {
        self.text().or_else(|| self.get(key).text())
    }

    pub fn flag(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => self.text().and_then(text::boolean),
        }
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Node)> {
        let entries = if let Value::Map(entries) = &self.value {
            entries.as_slice()
        } else {
            &[]
        };
        entries.iter().map(|(key, node)| (key.as_str(), node))
    }

    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.entries().map(|(_, node)| node)
    }

    /// A list's items. A lone string stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Text(_) | Value::Number(_) => std::slice::from_ref(self),
            _ => &[],
        }
    }

    /// The strings of a list, each with its offset.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.items()
            .iter()
            .filter_map(|item| Some((item.at, item.text()?)))
    }

    /// The strings of a list, or the parts of `a, b, c`.
    pub fn words(&self) -> Vec<String> {
        let separates = |c: char| c == ',' && self.text().is_some();
        let parts = self
            .texts()
            .flat_map(|(_, text)| text.split(separates))
            .map(str::trim);
        parts
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// Every value of `key`, at any depth.
    pub fn find_all<'a>(&'a self, key: &str) -> Vec<&'a Node> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            found.extend(
                node.entries()
                    .filter(|(name, _)| *name == key)
                    .map(|(_, child)| child),
            );
            pending.extend(node.values());
            if let Value::List(items) = &node.value {
                pending.extend(items);
            }
        }
        found
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(text) => text
                .parse()
                .map_or_else(|_| text.as_str().into(), serde_json::Value::Number),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.clone(), node.to_json()))
                .collect(),
        }
    }
}

/// Why a file did not parse, in words that quote none of it.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: Option<u32>,
    pub cause: String,
}

impl SyntaxError {
    /// `cause` is a parser's message. A merge conflict is named instead, since it explains any other error.
    pub fn new(format: &str, source: &str, offset: Option<usize>, cause: &str) -> Self {
        Self::conflict(source).unwrap_or_else(|| Self {
            line: offset.map(|offset| text::line_at(source, offset)),
            cause: format!("not valid {format}: {}", text::one_line(cause)),
        })
    }

    pub fn conflict(source: &str) -> Option<Self> {
        let (offset, _) = source
            .match_indices("<<<<<<<")
            .find(|(at, _)| *at == 0 || source[..*at].ends_with('\n'))?;
        Some(Self {
            line: Some(text::line_at(source, offset)),
            cause: "unresolved merge conflict".to_owned(),
        })
    }

    pub fn too_deep() -> Self {
        Self {
            line: None,
            cause: format!("nested deeper than the limit of {MAX_DEPTH} levels"),
        }
    }

    /// `effect` says what follows for the user.
    pub fn finding(&self, path: impl AsRef<Path>, effect: &str) -> Finding {
        Finding::new(Code::Syntax, path, format!("{}; {effect}", self.cause)).at(self.line)
    }
}

/// Refuses text whose brackets nest too deeply for a recursive parser, before that parser sees it.
///
/// It errs on the deep side: brackets within quotes or a comment may raise the depth but never lower it.
pub fn check_nesting(source: &str) -> Result<(), SyntaxError> {
    let (mut depth, mut floor, mut closer, mut previous) = (0, 0, None, b' ');
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' if depth > floor => depth -= 1,
            _ if closer == Some(byte) && (previous != b'\\' || byte != b'"') => {
                (closer, floor) = (None, 0)
            }
            b'"' | b'\'' | b'#'
                if closer.is_none() && depth > 0 && b" \t\n[{(,:=".contains(&previous) =>
            {
                (closer, floor) = (Some(if byte == b'#' { b'\n' } else { byte }), depth);
            }
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep());
        }
        previous = if previous == b'\\' && byte == b'\\' {
            b'_'
        } else {
            byte
        };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    type Parser = fn(&str) -> Result<Node, SyntaxError>;

    #[test]
    fn every_format_gives_a_key_its_line() {
        let sources: [(Parser, &str); 3] = [
            (json, "{ // note\n\"a\": {\n\"b\": \"x\", } }"),
            (toml, "# b\n[a]\nb = 'x'"),
            (yaml, "# b\na:\n  b: x"),
        ];
        for (parse, source) in sources {
            let tree = parse(source).unwrap();
            assert_eq!(tree.path("a.b").text(), Some("x"));
            assert_eq!(text::line_at(source, tree.path("a.b").at), 3, "{source}");
        }
    }

    #[test]
    fn errors_give_the_line_and_quote_nothing() {
        let sources: [(Parser, &str); 4] = [
            (json, "{\n\"a\": SECRET }"),
            (toml, "[a]\nb = SECRET"),
            (yaml, "a: b\nc: SECRET: d"),
            (yaml, "a: b\nc: !!int SECRET"),
        ];
        for (parse, source) in sources {
            let error = parse(source).unwrap_err();
            assert_eq!(error.line, Some(2), "{source}");
            assert!(!error.cause.contains("SECRET"), "{}", error.cause);
        }
    }

    #[test]
    fn a_merge_conflict_is_named() {
        let error = json("{\n<<<<<<< ours\n}").unwrap_err();
        assert_eq!(
            (error.line, error.cause.as_str()),
            (Some(2), "unresolved merge conflict")
        );
    }

    #[test]
    fn deep_nesting_is_refused_in_every_format() {
        let parsers: [Parser; 3] = [json, toml, yaml];
        for parse in parsers {
            assert!(parse(&format!("a = {}", "[".repeat(30_000))).is_err());
            assert!(parse(&"[".repeat(30_000)).is_err());
        }
        assert_eq!(
            yaml(&"[ \"]\", ".repeat(30_000)),
            Err(SyntaxError::too_deep())
        );
        assert!(yaml(&"- ".repeat(30_000)).is_err());
    }
}
