//! The built-in defaults, which also define every key and its type: a layer may set only what they
//! hold.

use anyhow::{Result, anyhow};

use crate::support::tree::{self, Node, Value};

pub const DEFAULTS: &str = include_str!("../../catalog/defaults.toml");

pub fn parse() -> Result<Node> {
    tree::toml(DEFAULTS).map_err(|_| anyhow!("the built-in defaults do not parse"))
}

/// Whether a default is a table of settings. An empty table is one setting, whose keys the user
/// chooses.
pub fn is_section(default: &Node) -> bool {
    default.entries().next().is_some()
}

/// Each setting's dotted key and its default.
pub fn settings(section: &Node) -> Vec<(String, &Node)> {
    let mut all = Vec::new();
    for (name, node) in section.entries() {
        if is_section(node) {
            for (key, default) in settings(node) {
                all.push((format!("{name}.{key}"), default));
            }
        } else {
            all.push((name.to_owned(), node));
        }
    }
    all
}

/// The variable that sets a dotted key, such as `KITROUTE_LOAD_MAX` for `load.max`.
pub fn variable_name(key: &str) -> String {
    format!("KITROUTE_{}", key.replace('.', "_").to_uppercase())
}

/// The name of every variable that can hold a setting.
pub fn variable_names() -> Vec<String> {
    // No settings load if the defaults do not parse, so that has been reported by now.
    let defaults = parse().unwrap_or_default();
    settings(&defaults)
        .into_iter()
        .filter(|(key, default)| key != "schema" && !default.is_map())
        .map(|(key, _)| variable_name(&key))
        .collect()
}

/// Converts `node` to the type of `default`. The error says what it should have been.
pub fn convert(node: &Node, default: &Node) -> Result<serde_json::Value, &'static str> {
    match &default.value {
        Value::Bool(_) => node.flag().map(Into::into).ok_or("true or false"),
        // Every setting with a decimal point is a share.
        Value::Number(number) if number.contains('.') => match node.text().map(str::parse::<f64>) {
            Some(Ok(share)) if (0.0..=1.0).contains(&share) => Ok(share.into()),
            _ => Err("a number from 0 to 1"),
        },
        Value::Number(_) => match node.text().map(str::parse::<u32>) {
            Some(Ok(number)) => Ok(number.into()),
            _ => Err("a whole number, 0 or more, and under 4294967296"),
        },
        Value::List(_) => string_list(node).ok_or("a list of strings"),
        Value::Map(_) if node.is_map() => Ok(node.to_json()),
        Value::Map(_) | Value::Deferred(_) => Err("a table"),
        Value::Text(_) | Value::Null => node.text().map(Into::into).ok_or("a string"),
    }
}

/// A single string counts as a list of one.
fn string_list(node: &Node) -> Option<serde_json::Value> {
    match node.value {
        Value::List(_) | Value::Text(_) => node.items().iter().map(Node::text).collect(),
        _ => None,
    }
}
