//! Edits one entry of a file, and keeps every other byte: comments, order, unknown keys and line
//! ends.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::contents::Contents;
use super::json::JsonFile;
use super::toml::TomlFile;
use super::{Action, Edit, Shape, line_end};
use crate::support::config_file;
use crate::support::error::Hinted;
use crate::support::text::BYTE_ORDER_MARK;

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
    Json(JsonFile),
    Toml(TomlFile),
    Lines(String),
    /// A file or a link that is made or removed as a whole.
    Whole(Contents),
}

impl Edit {
    /// Whether its file has it. One that cannot be read or parsed does not.
    pub fn is_in_place(&self) -> bool {
        let contents = Contents::read(&self.path, &self.action);
        let document =
            contents.and_then(|contents| Document::parse(&self.path, &contents, &self.action));
        document.is_ok_and(|document| document.presence(&self.action) == Presence::Present)
    }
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
            _ if config_file::is_toml(path) => TomlFile::parse(text).map(Self::Toml),
            _ => JsonFile::parse(text).map(Self::Json),
        };
        parsed.map_err(|error| {
            let finding = error.finding(path, "nothing was changed");
            Hinted::new(finding.to_string(), "correct it, and run this again").into()
        })
    }

    pub fn presence(&self, action: &Action) -> Presence {
        match (self, action) {
            (_, Action::Set(keys, value)) => match self.shape(keys) {
                Shape::Missing => Presence::Absent,
                _ if self.holds(keys, value) => Presence::Present,
                _ => Presence::Taken,
            },
            (Self::Json(file), Action::Add(keys, value)) => match file.shape(keys) {
                Shape::List { .. } if file.lists(keys, value) => Presence::Present,
                Shape::List { .. } | Shape::Missing => Presence::Absent,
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
            (Self::Json(file), Action::Set(keys, value)) => file.set(keys, value),
            (Self::Json(file), Action::Add(keys, value)) => file.add_item(keys, value),
            (Self::Toml(file), Action::Set(keys, value)) => file.set(keys, value),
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
            (Self::Json(file), Action::Add(keys, value)) => {
                file.remove_item(keys, value);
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

    /// The new contents, with the byte-order mark of `before`.
    pub fn finish(self, before: &Contents) -> Contents {
        let mut text = match self {
            Self::Whole(contents) => return contents,
            Self::Json(file) => file.to_string(),
            Self::Toml(file) => file.to_string(),
            Self::Lines(text) => text,
        };
        let Contents::Text(before) = before else {
            return Contents::Text(format!("{}\n", text.trim_end()));
        };
        if before.starts_with(BYTE_ORDER_MARK) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        Contents::Text(text)
    }

    fn shape(&self, keys: &[String]) -> Shape {
        match self {
            Self::Json(file) => file.shape(keys),
            Self::Toml(file) => file.shape(keys),
            Self::Lines(_) | Self::Whole(_) => Shape::Blocked,
        }
    }

    fn holds(&self, keys: &[String], value: &Value) -> bool {
        match self {
            Self::Json(file) => file.holds(keys, value),
            Self::Toml(file) => file.holds(keys, value),
            Self::Lines(_) | Self::Whole(_) => false,
        }
    }

    fn remove_key(&mut self, keys: &[String]) {
        match self {
            Self::Json(file) => file.remove_key(keys),
            Self::Toml(file) => file.remove_key(keys),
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
        let mut missing: Vec<Vec<String>> = prefixes(innermost)
            .filter(|keys| self.shape(keys) == Shape::Missing)
            .map(<[String]>::to_vec)
            .collect();
        // Such a table is there, but a plain key in it needs a header that is not.
        if let (Self::Toml(file), Action::Set(_, value)) = (self, action)
            && !value.is_object()
            && file.is_implicit(innermost)
        {
            missing.push(innermost.to_vec());
        }
        missing
    }

    /// Goes from the innermost outwards, since removing one may leave its parent empty.
    fn remove_empty_containers(&mut self, keys: &[String], created: &BTreeSet<Vec<String>>) {
        for container in prefixes(keys).rev() {
            if !created.contains(container) {
                continue;
            }
            if self.is_empty_container(container) {
                self.remove_key(container);
            } else if let Self::Toml(file) = self {
                file.remove_needless_header(container);
            }
        }
    }

    fn is_empty_container(&self, keys: &[String]) -> bool {
        matches!(
            self.shape(keys),
            Shape::Table { is_empty: true } | Shape::List { is_empty: true }
        )
    }
}

/// `a`, `a.b` and `a.b.c` for the keys `a.b.c`.
fn prefixes(keys: &[String]) -> impl DoubleEndedIterator<Item = &[String]> {
    (1..=keys.len()).map(|length| &keys[..length])
}

fn append_line(text: &mut String, line: &str) {
    let line_end = line_end(text);
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(line_end);
    }
    text.push_str(line);
    text.push_str(line_end);
}
