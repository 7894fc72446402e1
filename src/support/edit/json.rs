//! Edits JSON, which may have comments, through its syntax tree, so that its layout is kept.
//!
//! Of two keys with one name, a host reads the last, so that is the one that is edited.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::Lookup;
use crate::support::tree::{self, SyntaxError};

/// Parses a document that is an object or empty.
pub fn parse(text: &str) -> Result<CstRootNode, SyntaxError> {
    // The guarded parser goes first, so that what it refuses never reaches the other.
    tree::json(text)?;
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| {
        let cause = error.kind().to_string();
        SyntaxError::new("JSON", text, Some(error.range().start), &cause)
    })?;
    if root.value().is_some() && root.object_value().is_none() {
        let cause = "it is not an object";
        return Err(SyntaxError::new("JSON", text, Some(0), cause));
    }
    Ok(root)
}

pub fn get(root: &CstRootNode, keys: &[String]) -> Lookup {
    let mut node = root.value();
    for key in keys {
        let Some(parent) = node else {
            return Lookup::Missing;
        };
        let Some(object) = parent.as_object() else {
            return Lookup::Blocked;
        };
        node = property(&object, key).and_then(|property| property.value());
    }
    match node.and_then(|node| node.to_serde_value()) {
        Some(value) => Lookup::Found(value),
        None => Lookup::Missing,
    }
}

/// Adds a key that is missing, and any objects on the way to it.
pub fn set(root: &CstRootNode, keys: &[String], value: &Value) {
    if let Some((key, parents)) = keys.split_last() {
        create_object(root, parents).append(key, to_input(value));
    }
}

/// Appends to the list at `keys`, which is created if it is missing.
pub fn add_item(root: &CstRootNode, keys: &[String], value: &Value) {
    if let Some((key, parents)) = keys.split_last() {
        let object = create_object(root, parents);
        let list = match property(&object, key) {
            Some(property) => property.array_value_or_set(),
            None => object.array_value_or_set(key),
        };
        list.append(to_input(value));
    }
}

pub fn remove_key(root: &CstRootNode, keys: &[String]) {
    if let Some((key, parents)) = keys.split_last()
        && let Some(object) = find_object(root, parents)
        && let Some(property) = property(&object, key)
    {
        property.remove();
    }
}

/// Removes the last item that equals `value` from the list at `keys`.
pub fn remove_item(root: &CstRootNode, keys: &[String], value: &Value) {
    if let Some((key, parents)) = keys.split_last()
        && let Some(object) = find_object(root, parents)
        && let Some(list) = property(&object, key).and_then(|property| property.array_value())
    {
        let mut items = list.elements().into_iter();
        if let Some(item) = items.rfind(|item| item.to_serde_value().as_ref() == Some(value)) {
            item.remove();
        }
    }
}

fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    let mut properties = object.properties().into_iter();
    properties.rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn find_object(root: &CstRootNode, keys: &[String]) -> Option<CstObject> {
    let mut object = root.object_value()?;
    for key in keys {
        object = property(&object, key)?.object_value()?;
    }
    Some(object)
}

/// The object at `keys`, which is created if it is missing.
fn create_object(root: &CstRootNode, keys: &[String]) -> CstObject {
    let mut object = root.object_value_or_set();
    for key in keys {
        object = match property(&object, key) {
            Some(property) => property.object_value_or_set(),
            None => object.object_value_or_set(key),
        };
    }
    object
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), to_input(value)))
                .collect(),
        ),
    }
}
