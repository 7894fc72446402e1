//! Edits one entry of a file, and keeps every other byte: comments, order, unknown keys and line
//! ends.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::contents::Contents;
use super::{Action, Lookup, json, toml};
use crate::support::config_file;
use crate::support::error::Hinted;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Whether a document already has what an action would put in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    Absent,
    /// Something else is in its place.
    Taken,
}

/// A file, parsed as far as its edits need.
pub enum Document {
    Json(CstRootNode),
    Toml(DocumentMut),
    Lines(String),
    /// A file or a link that is made or removed as a whole.
    Whole(Contents),
}

impl Document {
    /// Parses `contents` for edits like `action`. A file that does not parse is an error, and is
    /// never taken as empty.
    pub fn parse(path: &Path, contents: &Contents, action: &Action) -> Result<Self> {
        let text = match contents {
            Contents::Text(text) => text.trim_start_matches(BYTE_ORDER_MARK),
            _ => "",
        };
        let parsed = match action {
            Action::File(_) | Action::Link(_) => Ok(Self::Whole(contents.clone())),
            Action::Line(_) => Ok(Self::Lines(text.to_owned())),
            _ if config_file::is_toml(path) => toml::parse(text).map(Self::Toml),
            _ => json::parse(text).map(Self::Json),
        };
        parsed.map_err(|error| {
            let finding = error.finding(path, "nothing was changed");
            Hinted::new(finding.to_string(), "correct it, and run this again").into()
        })
    }

    pub fn presence(&self, action: &Action) -> Presence {
        match (self, action) {
            (_, Action::Set(keys, value)) => match self.get(keys) {
                Lookup::Found(current) if current == *value => Presence::Present,
                Lookup::Missing => Presence::Absent,
                _ => Presence::Taken,
            },
            (_, Action::Add(keys, value)) => match self.get(keys) {
                Lookup::Found(Value::Array(items)) if items.contains(value) => Presence::Present,
                Lookup::Found(Value::Array(_)) | Lookup::Missing => Presence::Absent,
                _ => Presence::Taken,
            },
            (Self::Lines(text), Action::Line(line)) => {
                if text.lines().any(|current| current == line) {
                    Presence::Present
                } else {
                    Presence::Absent
                }
            }
            (Self::Whole(Contents::Missing), _) => Presence::Absent,
            (Self::Whole(Contents::Text(current)), Action::File(text))
                if current.replace("\r\n", "\n") == *text =>
            {
                Presence::Present
            }
            (Self::Whole(Contents::Link(current)), Action::Link(target)) if current == target => {
                Presence::Present
            }
            _ => Presence::Taken,
        }
    }

    /// Adds an entry that is absent. Returns the keys of the tables and lists that had to be
    /// created for it.
    pub fn insert(&mut self, action: &Action) -> Vec<Vec<String>> {
        let created = self.missing_containers(action);
        match (self, action) {
            (Self::Json(root), Action::Set(keys, value)) => json::set(root, keys, value),
            (Self::Json(root), Action::Add(keys, value)) => json::add_item(root, keys, value),
            (Self::Toml(document), Action::Set(keys, value)) => toml::set(document, keys, value),
            (Self::Lines(text), Action::Line(line)) => append_line(text, line),
            (Self::Whole(contents), Action::File(text)) => *contents = Contents::Text(text.clone()),
            (Self::Whole(contents), Action::Link(target)) => {
                *contents = Contents::Link(target.clone());
            }
            _ => {}
        }
        created
    }

    /// Removes an entry that is present, and those of the tables and lists in `created` that it
    /// leaves empty.
    pub fn remove(&mut self, action: &Action, created: &BTreeSet<Vec<String>>) {
        match (&mut *self, action) {
            (Self::Json(root), Action::Add(keys, value)) => {
                json::remove_item(root, keys, value);
                self.remove_empty_containers(keys, created);
            }
            (_, Action::Set(keys, _)) => {
                self.remove_key(keys);
                self.remove_empty_containers(keys, created);
            }
            (Self::Lines(text), Action::Line(line)) => {
                *text = text
                    .split_inclusive('\n')
                    .filter(|current| current.trim_end() != line)
                    .collect();
            }
            _ => *self = Self::Whole(Contents::Missing),
        }
    }

    /// The new contents, with the byte-order mark and the line ends of `before`.
    pub fn finish(self, before: &Contents) -> Contents {
        let mut text = match self {
            Self::Whole(contents) => return contents,
            Self::Json(root) => root.to_string(),
            Self::Toml(document) => document.to_string(),
            Self::Lines(text) => text,
        };
        let Contents::Text(before) = before else {
            return Contents::Text(format!("{}\n", text.trim_end()));
        };
        if before.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if before.starts_with(BYTE_ORDER_MARK) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        Contents::Text(text)
    }

    fn get(&self, keys: &[String]) -> Lookup {
        match self {
            Self::Json(root) => json::get(root, keys),
            Self::Toml(document) => toml::get(document, keys),
            Self::Lines(_) | Self::Whole(_) => Lookup::Blocked,
        }
    }

    fn remove_key(&mut self, keys: &[String]) {
        match self {
            Self::Json(root) => json::remove_key(root, keys),
            Self::Toml(document) => toml::remove_key(document, keys),
            Self::Lines(_) | Self::Whole(_) => {}
        }
    }

    /// The keys of the tables and lists that `action` needs and the document lacks, outermost
    /// first.
    fn missing_containers(&self, action: &Action) -> Vec<Vec<String>> {
        let innermost = match action {
            Action::Set(keys, _) => &keys[..keys.len().saturating_sub(1)],
            Action::Add(keys, _) => keys.as_slice(),
            _ => return Vec::new(),
        };
        prefixes(innermost)
            .filter(|keys| self.get(keys) == Lookup::Missing)
            .map(<[String]>::to_vec)
            .collect()
    }

    /// Goes from the innermost outwards, since removing one may leave its parent empty.
    fn remove_empty_containers(&mut self, keys: &[String], created: &BTreeSet<Vec<String>>) {
        for container in prefixes(keys).rev() {
            if created.contains(container) && self.is_empty_container(container) {
                self.remove_key(container);
            }
        }
    }

    fn is_empty_container(&self, keys: &[String]) -> bool {
        match self.get(keys) {
            Lookup::Found(Value::Object(entries)) => entries.is_empty(),
            Lookup::Found(Value::Array(items)) => items.is_empty(),
            _ => false,
        }
    }
}

/// `a`, `a.b` and `a.b.c` for the keys `a.b.c`.
fn prefixes(keys: &[String]) -> impl DoubleEndedIterator<Item = &[String]> {
    (1..=keys.len()).map(|length| &keys[..length])
}

fn append_line(text: &mut String, line: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(line);
    text.push('\n');
}
