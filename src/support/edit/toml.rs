//! Edits TOML through its syntax tree, so that its comments and layout are kept.
//!
//! kitroute writes only strings, booleans, lists of strings, and tables of those.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::Lookup;
use crate::support::tree::{self, SyntaxError};

pub fn parse(text: &str) -> Result<DocumentMut, SyntaxError> {
    // This parser goes first, because its errors name the line and quote none of it.
    tree::toml(text)?;
    text.parse()
        .map_err(|_| SyntaxError::new("TOML", text, None, "it cannot be edited"))
}

pub fn get(document: &DocumentMut, keys: &[String]) -> Lookup {
    let mut item = document.as_item();
    for key in keys {
        let Some(table) = item.as_table_like() else {
            return Lookup::Blocked;
        };
        let Some(child) = table.get(key) else {
            return Lookup::Missing;
        };
        item = child;
    }
    Lookup::Found(to_json(item))
}

/// Adds a key that is missing, and any tables on the way to it.
pub fn set(document: &mut DocumentMut, keys: &[String], value: &Value) {
    if let Some((key, parents)) = keys.split_last()
        && let Some(table) = create_table(document, parents)
    {
        table.insert(key, from_json(value));
    }
}

pub fn remove_key(document: &mut DocumentMut, keys: &[String]) {
    if let Some((key, parents)) = keys.split_last()
        && let Some(table) = find_table(document, parents)
    {
        table.remove(key);
    }
}

fn find_table<'a>(document: &'a mut DocumentMut, keys: &[String]) -> Option<&'a mut dyn TableLike> {
    let mut item = document.as_item_mut();
    for key in keys {
        item = item.get_mut(key)?;
    }
    item.as_table_like_mut()
}

/// The table at `keys`, which is created if it is missing. None if something else is in the way.
fn create_table<'a>(
    document: &'a mut DocumentMut,
    keys: &[String],
) -> Option<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for key in keys {
        if !table.contains_key(key) {
            // An implicit table gets no header of its own while it holds only tables.
            let mut child = Table::new();
            child.set_implicit(true);
            table.insert(key, Item::Table(child));
        }
        table = table.get_mut(key)?.as_table_like_mut()?;
    }
    Some(table)
}

fn from_json(value: &Value) -> Item {
    match value {
        Value::Bool(flag) => toml_edit::value(*flag),
        Value::String(text) => toml_edit::value(text),
        Value::Array(items) => {
            toml_edit::value(items.iter().filter_map(Value::as_str).collect::<Array>())
        }
        Value::Object(entries) => Item::Table(
            entries
                .iter()
                .map(|(key, value)| (key.as_str(), from_json(value)))
                .collect(),
        ),
        Value::Null | Value::Number(_) => toml_edit::value(""),
    }
}

/// Exact for the types that kitroute writes. Any other value becomes null, since it is only
/// compared with them and need only differ.
fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table
            .iter()
            .map(|(key, item)| (key, to_json(item)))
            .collect()
    } else if let Some(items) = item.as_array() {
        items.iter().map(|item| item.as_str()).collect()
    } else if let Some(flag) = item.as_bool() {
        flag.into()
    } else {
        item.as_str().into()
    }
}
