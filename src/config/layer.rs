//! One source of settings, a file or a variable, kept as it was written so that an error can name
//! its line.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, bail};

use super::defaults;
use crate::support::disk::ReadablePath;
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::tree::{self, Node, Value};
use crate::support::{disk, stored, text};

/// Where a layer comes from, which decides what it may set.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    User,
    /// A file in the repository, which someone else may have written.
    Repository,
    Variable,
}

pub struct Layer {
    pub tree: Node,
    pub scope: Scope,
    /// The file's path, or the variable's name.
    pub origin: PathBuf,
    /// The file's text. A variable has none.
    pub source: Option<String>,
    /// The folder that relative paths start from.
    pub base: PathBuf,
}

impl Layer {
    /// Reads one of kitroute's config files. None if there is no such file.
    pub fn read(path: &ReadablePath, base: &Path, scope: Scope) -> Result<Option<Self>> {
        let source = match path.read_text() {
            Ok(source) => source,
            Err(error) if disk::is_absent(&error) => return Ok(None),
            Err(error) => bail!(Hinted::new(
                Finding::unreadable(path, &error).to_string(),
                "make it a readable file, or remove it"
            )),
        };
        let tree = tree::toml(&source)
            .map_err(|error| Error::msg(error.finding(path, "correct that line")))?;
        // A schema that is not a number is refused later, with the other values of the wrong type.
        let schema = tree.get("schema").text().and_then(|text| text.parse().ok());
        stored::check_schema(schema, path)?;
        Ok(Some(Self {
            tree,
            scope,
            origin: path.to_path_buf(),
            source: Some(source),
            base: base.to_owned(),
        }))
    }

    /// A layer for each variable that is set, such as `KITROUTE_LOAD_MAX` for `load.max`.
    pub fn from_variables(env: &Env, defaults: &Node) -> Vec<Self> {
        let mut layers = Vec::new();
        for (key, default) in defaults::settings(defaults) {
            let name = defaults::variable_name(&key);
            if !default.is_map()
                && let Some(written) = env.var(&name)
            {
                layers.push(Self {
                    tree: nest(&key, parse_variable(written, default)),
                    scope: Scope::Variable,
                    origin: name.into(),
                    source: None,
                    base: env.cwd().to_owned(),
                });
            }
        }
        layers
    }

    /// The line that holds the byte at `offset`. None in a variable.
    pub fn line(&self, offset: usize) -> Option<u32> {
        Some(text::line_at(self.source.as_ref()?, offset))
    }

    /// A finding on the line that holds the byte at `offset`.
    pub fn finding(&self, code: Code, offset: usize, message: impl Into<String>) -> Finding {
        Finding::new(code, &self.origin, message).at(self.line(offset))
    }

    /// The error for a value that cannot be used.
    pub fn bad_value(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::msg(self.finding(Code::BadValue, offset, message))
    }

    /// The error for a dotted key that does not exist.
    pub fn unknown_key(&self, offset: usize, key: &str, hint: String) -> Error {
        let finding = self.finding(Code::UnknownKey, offset, format!("unknown key `{key}`"));
        Hinted::new(finding.to_string(), hint).into()
    }
}

/// Reads a variable as the type of `default`. Commas separate the items of a list.
fn parse_variable(written: &str, default: &Node) -> Node {
    let value = match default.value {
        Value::Number(_) => Value::Number(written.trim().to_owned()),
        Value::List(_) => Value::List(written.split(',').map(text_node).collect()),
        _ => return text_node(written),
    };
    Node { at: 0, value }
}

fn text_node(written: &str) -> Node {
    Node {
        at: 0,
        value: Value::Text(written.trim().to_owned()),
    }
}

/// A tree that holds only `node`, at a dotted key.
pub fn nest(key: &str, mut node: Node) -> Node {
    for name in key.rsplit('.') {
        node = Node {
            at: node.at,
            value: Value::Map(vec![(name.into(), node)]),
        };
    }
    node
}
