//! Edits one entry of a file, and keeps every other byte: comments, order, unknown keys and line ends.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::Action;
use super::contents::Contents;
use crate::support::error::Hinted;
use crate::support::tree::{self, SyntaxError};

const BOM: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    Absent,
    /// Something else is in its place.
    Taken,
}

pub enum Document {
    Json(CstRootNode),
    Toml(DocumentMut),
    Lines(String),
    Whole(Contents),
}

impl Document {
    /// A file that does not parse is an error, never an empty one.
    pub fn parse(path: &Path, contents: &Contents, action: &Action) -> Result<Self> {
        let text = if let Contents::Text(text) = contents {
            text.trim_start_matches(BOM)
        } else {
            ""
        };
        let refuse = |error: SyntaxError| {
            anyhow!(Hinted::new(
                error.finding(path, "nothing was changed").to_string(),
                "correct it, and run this again"
            ))
        };
        Ok(match action {
            Action::File(_) | Action::Link(_) => Self::Whole(contents.clone()),
            Action::Line(_) => Self::Lines(text.to_owned()),
            _ if path
                .extension()
                .is_some_and(|extension| extension == "toml") =>
            {
                tree::toml(text).map_err(refuse)?;
                Self::Toml(text.parse().map_err(|_| {
                    refuse(SyntaxError::new("TOML", text, None, "it cannot be edited"))
                })?)
            }
            _ => {
                let options = ParseOptions {
                    allow_loose_object_property_names: false,
                    allow_missing_commas: false,
                    allow_single_quoted_strings: false,
                    ..ParseOptions::default()
                };
                tree::json(text).map_err(refuse)?;
                let root = CstRootNode::parse(text, &options).map_err(|error| {
                    refuse(SyntaxError::new(
                        "JSON",
                        text,
                        Some(error.range().start),
                        &error.kind().to_string(),
                    ))
                })?;
                if root.value().is_some() && root.object_value().is_none() {
                    return Err(refuse(SyntaxError::new(
                        "JSON",
                        text,
                        Some(0),
                        "it is not an object",
                    )));
                }
                Self::Json(root)
            }
        })
    }

    /// The value at `keys`; an error if something that is no table is in the way.
    fn get(&self, keys: &[String]) -> Result<Option<Value>, ()> {
        match self {
            Self::Json(root) => {
                let mut node = root.value();
                for key in keys {
                    let Some(holder) = node else { return Ok(None) };
                    node = holder
                        .as_object()
                        .ok_or(())?
                        .get(key)
                        .and_then(|property| property.value());
                }
                Ok(node.and_then(|node| node.to_serde_value()))
            }
            Self::Toml(document) => {
                let mut item = Some(document.as_item());
                for key in keys {
                    let Some(holder) = item else { return Ok(None) };
                    item = holder.as_table_like().ok_or(())?.get(key);
                }
                Ok(item.map(toml_to_json))
            }
            Self::Lines(_) | Self::Whole(_) => Err(()),
        }
    }

    pub fn presence(&self, action: &Action) -> Presence {
        let is_there = match (self, action) {
            (_, Action::Set(keys, value)) => match self.get(keys) {
                Ok(Some(own)) if own == *value => true,
                Ok(None) => false,
                _ => return Presence::Taken,
            },
            (_, Action::Add(keys, value)) => match self.get(keys) {
                Ok(Some(Value::Array(items))) => items.contains(value),
                Ok(None) => false,
                _ => return Presence::Taken,
            },
            (Self::Lines(text), Action::Line(line)) => text.lines().any(|own| own == line),
            (Self::Whole(Contents::Missing), _) => false,
            (Self::Whole(Contents::Text(own)), Action::File(text))
                if own.replace("\r\n", "\n") == *text =>
            {
                true
            }
            (Self::Whole(Contents::Link(own)), Action::Link(target)) if own == target => true,
            _ => return Presence::Taken,
        };
        if is_there {
            Presence::Present
        } else {
            Presence::Absent
        }
    }

    /// Adds an entry that is absent, and gives the keys of the tables and lists that had to be made for it.
    pub fn insert(&mut self, action: &Action) -> Vec<Vec<String>> {
        let holders = match action {
            Action::Set(keys, _) => keys.split_last().map_or(&[][..], |(_, holders)| holders),
            Action::Add(keys, _) => keys,
            _ => &[],
        };
        let made = (1..=holders.len())
            .map(|length| holders[..length].to_vec())
            .filter(|keys| self.get(keys) == Ok(None))
            .collect();
        match (self, action) {
            (Self::Json(root), Action::Set(keys, value) | Action::Add(keys, value)) => {
                if let Some((last, holders)) = keys.split_last() {
                    let object = holders
                        .iter()
                        .fold(root.object_value_or_set(), |object, key| {
                            object.object_value_or_set(key)
                        });
                    match action {
                        Action::Set(..) => drop(object.append(last, json_input(value))),
                        _ => drop(object.array_value_or_set(last).append(json_input(value))),
                    }
                }
            }
            (Self::Toml(document), Action::Set(keys, value)) => {
                let mut implicit = Table::new();
                implicit.set_implicit(true);
                let table = holders.iter().try_fold(
                    document.as_table_mut() as &mut dyn TableLike,
                    |table, key| {
                        if !table.contains_key(key) {
                            table.insert(key, Item::Table(implicit.clone()));
                        }
                        table.get_mut(key)?.as_table_like_mut()
                    },
                );
                table
                    .zip(keys.last())
                    .map(|(table, last)| table.insert(last, json_to_toml(value)));
            }
            (Self::Lines(text), Action::Line(line)) => {
                *text += &format!(
                    "{}{line}\n",
                    if text.is_empty() || text.ends_with('\n') {
                        ""
                    } else {
                        "\n"
                    }
                );
            }
            (Self::Whole(contents), Action::File(text)) => *contents = Contents::Text(text.clone()),
            (Self::Whole(contents), Action::Link(target)) => {
                *contents = Contents::Link(target.clone())
            }
            _ => {}
        }
        made
    }

    /// Removes an entry that is present, and those of the tables and lists in `made` that it leaves empty.
    pub fn remove(&mut self, action: &Action, made: &BTreeSet<Vec<String>>) {
        let keys = match (&mut *self, action) {
            (Self::Json(root), Action::Add(keys, value)) => {
                let list = keys
                    .split_last()
                    .and_then(|(last, holders)| json_object(root, holders)?.array_value(last));
                let items = list.map(|list| list.elements()).unwrap_or_default();
                items
                    .into_iter()
                    .rfind(|item| item.to_serde_value().as_ref() == Some(value))
                    .into_iter()
                    .for_each(|item| item.remove());
                keys
            }
            (_, Action::Set(keys, _)) => {
                self.remove_key(keys);
                keys
            }
            (Self::Lines(text), Action::Line(line)) => {
                return *text = text
                    .split_inclusive('\n')
                    .filter(|own| own.trim_end() != line)
                    .collect();
            }
            _ => return *self = Self::Whole(Contents::Missing),
        };
        for holder in (1..=keys.len())
            .rev()
            .map(|length| &keys[..length])
            .filter(|holder| made.contains(*holder))
        {
            if self.get(holder).is_ok_and(|value| {
                [Some(serde_json::json!({})), Some(serde_json::json!([]))].contains(&value)
            }) {
                self.remove_key(holder);
            }
        }
    }

    fn remove_key(&mut self, keys: &[String]) {
        let Some((last, holders)) = keys.split_last() else {
            return;
        };
        match self {
            Self::Json(root) => json_object(root, holders)
                .and_then(|object| object.get(last))
                .into_iter()
                .for_each(|key| key.remove()),
            Self::Toml(document) => {
                let holder = holders
                    .iter()
                    .try_fold(document.as_item_mut(), |item, key| item.get_mut(key));
                holder
                    .and_then(Item::as_table_like_mut)
                    .map(|table| table.remove(last));
            }
            Self::Lines(_) | Self::Whole(_) => {}
        }
    }

    /// The new contents, with the byte-order mark and the line ends of `before`.
    pub fn finish(self, before: &Contents) -> Contents {
        let text = match self {
            Self::Whole(contents) => return contents,
            Self::Json(root) => root.to_string(),
            Self::Toml(document) => document.to_string(),
            Self::Lines(text) => text,
        };
        let Contents::Text(before) = before else {
            return Contents::Text(format!("{}\n", text.trim_end()));
        };
        let text = if before.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        };
        Contents::Text(format!(
            "{}{text}",
            if before.starts_with(BOM) { BOM } else { "" }
        ))
    }
}

fn json_object(root: &CstRootNode, keys: &[String]) -> Option<CstObject> {
    keys.iter()
        .try_fold(root.object_value()?, |object, key| object.object_value(key))
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(keys) => CstInputValue::Object(
            keys.iter()
                .map(|(key, value)| (key.clone(), json_input(value)))
                .collect(),
        ),
    }
}

fn json_to_toml(value: &Value) -> Item {
    match value {
        Value::Bool(flag) => toml_edit::value(*flag),
        Value::Array(items) => toml_edit::value(
            items
                .iter()
                .filter_map(Value::as_str)
                .collect::<toml_edit::Array>(),
        ),
        Value::Object(keys) => Item::Table(
            keys.iter()
                .map(|(key, value)| (key.as_str(), json_to_toml(value)))
                .collect(),
        ),
        other => toml_edit::value(other.as_str().unwrap_or_default()),
    }
}

/// Only as exact as the values that kitroute writes: anything else need only differ from them.
fn toml_to_json(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array(), item.as_bool()) {
        (Some(table), ..) => table
            .iter()
            .map(|(key, item)| (key, toml_to_json(item)))
            .collect(),
        (_, Some(items), _) => items.iter().map(|item| item.as_str()).collect(),
        (.., Some(flag)) => flag.into(),
        _ => item.as_str().into(),
    }
}
