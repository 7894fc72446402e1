//! Edits TOML by adding and removing whole statements, so that every other line stays as it is.
//!
//! A syntax tree would not do: it counts the comments above a table as a part of that table, and
//! it regroups dotted keys and changes line ends when it is written.

mod inline;
mod statement;

use std::fmt;

use serde_json::Value;

use self::statement::{Statement, comments, dotted};
use super::{Shape, line_end};
use crate::support::tree::{self, SyntaxError};

pub struct TomlFile {
    statements: Vec<Statement>,
    /// What the statements say. Each edit changes both.
    data: Value,
    line_end: &'static str,
}

impl TomlFile {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let data = tree::toml(text)?.to_json();
        let statements = statement::split(text)
            .ok_or_else(|| SyntaxError::new("TOML", text, None, "it cannot be edited"))?;
        Ok(Self {
            statements,
            data,
            line_end: line_end(text),
        })
    }

    pub(super) fn shape(&self, keys: &[String]) -> Shape {
        match self.find(keys) {
            Err(shape) => shape,
            Ok(Value::Object(entries)) => Shape::Table {
                is_empty: entries.is_empty(),
            },
            Ok(Value::Array(items)) => Shape::List {
                is_empty: items.is_empty(),
            },
            Ok(_) => Shape::Scalar,
        }
    }

    /// Whether the value at `keys` is `value`.
    pub fn holds(&self, keys: &[String], value: &Value) -> bool {
        self.find(keys) == Ok(value)
    }

    /// The error says why there is nothing at `keys`.
    fn find(&self, keys: &[String]) -> Result<&Value, Shape> {
        let mut value = &self.data;
        for key in keys {
            let table = value.as_object().ok_or(Shape::Blocked)?;
            value = table.get(key).ok_or(Shape::Missing)?;
        }
        Ok(value)
    }

    /// Adds a key that is missing, and any tables on the way to it.
    pub fn set(&mut self, keys: &[String], value: &Value) {
        if self.shape(keys) != Shape::Missing {
            return;
        }
        *keys.iter().fold(&mut self.data, |data, key| &mut data[key]) = value.clone();
        match self.inline_table_around(keys) {
            Some(position) => self.edit_inline(position, keys, Some(value)),
            None => self.add_statements(keys, value),
        }
    }

    /// Every comment around the key and within its value stays, since kitroute writes none.
    pub fn remove_key(&mut self, keys: &[String]) {
        let Some((key, parents)) = keys.split_last() else {
            return;
        };
        let mut parents = parents.iter();
        let parent = parents.try_fold(&mut self.data, |data, key| data.get_mut(key));
        if let Some(Value::Object(table)) = parent {
            table.shift_remove(key);
        }
        match self.inline_table_around(keys) {
            Some(position) => self.edit_inline(position, keys, None),
            None => self.remove_statements(|statement| statement.path.starts_with(keys)),
        }
    }

    fn add_statements(&mut self, keys: &[String], value: &Value) {
        if let Value::Object(entries) = value {
            self.add_header(keys);
            for (key, value) in entries {
                self.add_statements(&[keys, std::slice::from_ref(key)].concat(), value);
            }
        } else if let Some((_, table)) = keys.split_last()
            && let Some(value) = inline::from_json(value)
        {
            let (position, header_keys) = self.place_in(table);
            let text = format!(
                "{} = {value}{}",
                dotted(&keys[header_keys..]),
                self.line_end
            );
            let pair = Statement {
                text,
                path: keys.to_vec(),
                header_keys,
            };
            self.insert(position, pair);
        }
    }

    /// Where a new key of `table` goes, and how many keys the header above that place has. The
    /// table gets a header if no statement is written in it yet.
    fn place_in(&mut self, table: &[String]) -> (usize, usize) {
        match self.last_written_in(table) {
            Some(last) => (last + 1, self.statements[last].header_keys),
            None if table.is_empty() => (0, 0),
            None => {
                self.add_header(table);
                (self.statements.len(), table.len())
            }
        }
    }

    /// The position of the table's header, or of the last key that is written directly in it.
    fn last_written_in(&self, table: &[String]) -> Option<usize> {
        self.statements.iter().rposition(|statement| {
            !statement.is_filler()
                && statement.path.starts_with(table)
                && statement.header_keys <= table.len()
        })
    }

    /// Whether a table exists only in the headers of the tables within it.
    pub fn is_implicit(&self, table: &[String]) -> bool {
        !table.is_empty()
            && self.find(table).is_ok()
            && self.last_written_in(table).is_none()
            && self.inline_table_around(table).is_none()
    }

    /// Removes the header of a table that has only tables within it, and so needs none.
    pub fn remove_needless_header(&mut self, table: &[String]) {
        if let Some(last) = self.last_written_in(table)
            && self.statements[last].is_header()
        {
            self.remove_statements(|statement| statement.path == table);
        }
    }

    /// It goes at the end of the file, where it parts no comment from its table.
    fn add_header(&mut self, table: &[String]) {
        if !self.statements.is_empty() {
            let blank = Statement::filler(self.line_end.to_owned());
            self.insert(self.statements.len(), blank);
        }
        self.statements.push(Statement {
            text: format!("[{}]{}", dotted(table), self.line_end),
            path: table.to_vec(),
            header_keys: table.len(),
        });
    }

    fn insert(&mut self, position: usize, statement: Statement) {
        if let Some(previous) = self.statements[..position].last_mut()
            && !previous.text.ends_with('\n')
        {
            previous.text += self.line_end;
        }
        self.statements.insert(position, statement);
    }

    fn remove_statements(&mut self, is_removed: impl Fn(&Statement) -> bool) {
        for statement in std::mem::take(&mut self.statements) {
            if !is_removed(&statement) {
                self.statements.push(statement);
                continue;
            }
            let comments = comments(&statement.text);
            // The blank line that was added with a header goes with it.
            if statement.is_header() && comments.is_empty() {
                self.statements.pop_if(|previous| previous.is_blank());
            }
            for comment in comments {
                let line = format!("{comment}{}", self.line_end);
                self.statements.push(Statement::filler(line));
            }
        }
    }

    /// The position of the statement whose value is an inline table that `keys` lead into.
    fn inline_table_around(&self, keys: &[String]) -> Option<usize> {
        self.statements.iter().position(|statement| {
            statement.is_pair()
                && statement.path.len() < keys.len()
                && keys.starts_with(&statement.path)
        })
    }

    /// A comment within the table that the edit would lose goes above the statement.
    fn edit_inline(&mut self, position: usize, keys: &[String], value: Option<&Value>) {
        let statement = &mut self.statements[position];
        let keys = &keys[statement.header_keys..];
        let Some(text) = inline::with_value(&statement.text, keys, value) else {
            return;
        };
        let old = std::mem::take(&mut statement.text);
        statement.text = text.replace("\r\n", "\n").replace('\n', line_end(&old));
        let mut lost = comments(&old);
        for kept in comments(&text) {
            if let Some(found) = lost.iter().position(|comment| *comment == kept) {
                lost.remove(found);
            }
        }
        for comment in lost.into_iter().rev() {
            let line = format!("{comment}{}", self.line_end);
            self.statements.insert(position, Statement::filler(line));
        }
    }
}

impl fmt::Display for TomlFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for statement in &self.statements {
            f.write_str(&statement.text)?;
        }
        Ok(())
    }
}
