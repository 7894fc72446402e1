//! How an MCP server is started or reached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::identity;
use crate::support::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Launch {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub url: Option<String>,
    pub transport: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// The names of the variables that the server needs, never their values.
    pub env: Vec<String>,
    pub placeholders: Vec<String>,
}

impl Launch {
    /// The command line or the address, to show to a person. Approvals store a hash of this text,
    /// so its spelling must not change.
    pub fn describe(&self) -> String {
        let mut words = Vec::new();
        if let Some(url) = &self.url {
            words.push(quoted(url));
        }
        if let Some(command) = &self.command {
            words.push(quoted(command));
        }
        words.extend(self.args.iter().map(|arg| quoted(arg)));
        for (name, value) in &self.headers {
            words.push(format!("({name}: {value})"));
        }
        words.join(" ")
    }

    /// The `launch` table of a page, which leaves out the keys that hold nothing.
    pub fn to_keys(&self) -> Value {
        let mut table = serde_json::json!(self);
        if let Some(keys) = table.as_object_mut() {
            keys.retain(|_, value| !is_unset(value));
        }
        table
    }

    /// Adds a header that takes its value from a variable: the one that `written` refers to, or
    /// else one named after the header. A literal value may be a secret, and is dropped.
    pub fn pass_header(&mut self, header: &str, written: &str) {
        let name = referenced_variable(written).unwrap_or(header);
        let variable = text::slug(name).replace('-', "_").to_uppercase();
        let value = if written.starts_with("Bearer ") {
            format!("Bearer ${{{variable}}}")
        } else {
            format!("${{{variable}}}")
        };
        self.headers.insert(header.to_owned(), value);
        self.env.push(variable);
    }

    /// What two configurations of one server have in common: its address, package, image or
    /// program.
    pub fn identity(&self) -> Option<String> {
        match &self.url {
            Some(url) => Some(identity::of_url(url)),
            None => identity::of_command(self.command.as_deref()?, &self.args),
        }
    }
}

/// Quotes a word that is empty or holds white space. The result is for reading, not for a shell.
fn quoted(word: &str) -> String {
    if word.is_empty() || word.contains(char::is_whitespace) {
        format!("{word:?}")
    } else {
        word.to_owned()
    }
}

fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

/// The name in `${NAME}`, `${NAME:-default}`, `${env:NAME}` or `{env:NAME}`.
fn referenced_variable(written: &str) -> Option<&str> {
    let (_, reference) = written.split_once('{')?;
    reference.split(['}', ':']).find(|name| *name != "env")
}
