//! One test of routing, whichever format it was written in.

use anyhow::{Result, bail};

use crate::support::error::Hinted;
use crate::support::tree::{Node, Value};

/// A task, and the names of the skills that it says something about.
#[derive(Default)]
pub struct Case {
    /// Where it starts in its file, from 1.
    pub line: u32,
    pub task: String,
    /// Any of these is right. Empty if the task needs no skill, or if it only forbids some.
    pub expected: Vec<String>,
    /// These are neither right nor wrong.
    pub acceptable: Vec<String>,
    /// These are wrong. A case that has only these says nothing about any other skill.
    pub forbidden: Vec<String>,
}

/// The value of the first of these keys that has one.
pub fn first_of<'a>(entry: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    keys.iter()
        .map(|key| entry.get(key))
        .find(|value| !value.is_null())
}

/// The names under the first of `keys` that has a value. A value of another type is refused,
/// since to read it as no name would reverse what the case means.
pub fn names(entry: &Node, keys: &[&str]) -> Result<Vec<String>> {
    for key in keys {
        let value = entry.get(key);
        match &value.value {
            Value::Null => {}
            Value::Text(_) | Value::Number(_) => return Ok(value.words()),
            Value::List(items) if items.iter().all(|item| item.text().is_some()) => {
                return Ok(value.words());
            }
            _ => bail!(Hinted::new(
                format!("`{key}` holds something other than names"),
                "give a skill's name in quotes, or a list of such names"
            )),
        }
    }
    Ok(Vec::new())
}
