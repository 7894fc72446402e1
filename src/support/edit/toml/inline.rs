//! Values as they are written on the right of `=`, and edits within an inline table.

use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item};

/// None for null, which TOML lacks. A key or an item that is null is left out.
pub fn from_json(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64()?.into(),
        },
        Value::Array(items) => items.iter().filter_map(from_json).collect(),
        Value::Object(entries) => entries
            .iter()
            .filter_map(|(key, value)| Some((key.as_str(), from_json(value)?)))
            .collect(),
    })
}

/// `statement` with `value` at `keys`, or with nothing there for None. The keys start with the
/// statement's own, and lead into its inline table.
pub fn with_value(statement: &str, keys: &[String], value: Option<&Value>) -> Option<String> {
    let (key, parents) = keys.split_last()?;
    let mut document: DocumentMut = statement.parse().ok()?;
    let mut table = document.as_item_mut().as_table_like_mut()?;
    for parent in parents {
        let item = table
            .entry(parent)
            .or_insert(toml_edit::value(InlineTable::new()));
        table = item.as_table_like_mut()?;
    }
    match value {
        Some(value) => table.insert(key, Item::Value(from_json(value)?)),
        None => table.remove(key),
    };
    Some(document.to_string())
}
