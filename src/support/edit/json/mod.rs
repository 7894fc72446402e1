//! Edits JSON, which may have comments, and keeps the text of everything that it does not edit.
//!
//! Only the objects and lists on the way to an edit are taken apart, and each is indexed once. So
//! thousands of edits, or one edit of a very large file, take time in proportion.
//!
//! Of two keys with one name, a host reads the last, so that is the one that is edited.

mod container;
mod layout;

use std::fmt;
use std::rc::Rc;

use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

use self::container::{Container, Part};
use self::layout::{Style, Writer};
use super::{Shape, line_end};
use crate::support::tree::{self, MAX_DEPTH, SyntaxError, members};

pub struct JsonFile {
    /// The comments and spaces around the object.
    before: String,
    after: String,
    root: Part,
    style: Style,
}

impl JsonFile {
    /// Parses a document that is an object or empty.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        tree::validate_json(text, &options)?;
        let Some(opener) = members::value_start(text) else {
            let mut file = Self::parse(&format!("{{}}{}", line_end(text)))?;
            file.before = text.to_owned();
            if !text.is_empty() && !text.ends_with('\n') {
                file.before += line_end(text);
            }
            return Ok(file);
        };
        if !text[opener..].starts_with('{') {
            let cause = "it is not an object";
            return Err(SyntaxError::new("JSON", text, Some(0), cause));
        }
        let top = members::members(text, opener);
        if top.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep());
        }
        let first_member = top.list.first().map_or(opener, |member| member.start);
        Ok(Self {
            before: text[..opener].to_owned(),
            after: text[top.closer + 1..].to_owned(),
            root: Part::new(Rc::from(text), opener..top.closer + 1, ""),
            style: Style::new(line_end(text), &text[opener..first_member]),
        })
    }

    pub(super) fn shape(&self, keys: &[String]) -> Shape {
        match self.find(keys).map(Part::container) {
            Err(shape) => shape,
            Ok(None) => Shape::Scalar,
            Ok(Some(container)) => container.shape(),
        }
    }

    /// Whether the value at `keys` is `value`.
    pub fn holds(&self, keys: &[String], value: &Value) -> bool {
        self.find(keys).is_ok_and(|part| part.to_json() == *value)
    }

    /// Whether the list at `keys` has `item`.
    pub fn lists(&self, keys: &[String], item: &Value) -> bool {
        let list = self.find(keys).ok().and_then(Part::container);
        list.is_some_and(|list| list.get(item).is_some())
    }

    /// Adds a key that is missing, and any objects on the way to it.
    pub fn set(&mut self, keys: &[String], value: &Value) {
        let Some((key, parents)) = keys.split_last() else {
            return;
        };
        if self.shape(parents) == Shape::Missing {
            self.set(parents, &json!({}));
        }
        if let Some(object) = container_at(&mut self.root, parents) {
            object.append(Some(key), value, &self.style);
        }
    }

    /// Appends to the list at `keys`, which is created if it is missing.
    pub fn add_item(&mut self, keys: &[String], item: &Value) {
        if self.shape(keys) == Shape::Missing {
            self.set(keys, &json!([]));
        }
        if let Some(list) = container_at(&mut self.root, keys) {
            list.append(None, item, &self.style);
        }
    }

    pub fn remove_key(&mut self, keys: &[String]) {
        if let Some((key, parents)) = keys.split_last()
            && let Some(object) = container_at(&mut self.root, parents)
        {
            object.remove(&key.as_str().into(), &self.style);
        }
    }

    /// Removes the last item that equals `item` from the list at `keys`.
    pub fn remove_item(&mut self, keys: &[String], item: &Value) {
        if let Some(list) = container_at(&mut self.root, keys) {
            list.remove(item, &self.style);
        }
    }

    /// The error says why there is nothing at `keys`.
    fn find(&self, keys: &[String]) -> Result<&Part, Shape> {
        let mut part = &self.root;
        for key in keys {
            let object = part.container().filter(|container| container.is_object);
            let object = object.ok_or(Shape::Blocked)?;
            part = object.get(&key.as_str().into()).ok_or(Shape::Missing)?;
        }
        Ok(part)
    }
}

fn container_at<'a>(root: &'a mut Part, keys: &[String]) -> Option<&'a mut Container> {
    let mut container = root.container_mut()?;
    for key in keys {
        container = container.get_mut(&key.as_str().into())?.container_mut()?;
    }
    Some(container)
}

impl fmt::Display for JsonFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer::new(self.style.line_end);
        self.root.write(&mut writer);
        write!(f, "{}{}{}", self.before, writer.text, self.after)
    }
}
