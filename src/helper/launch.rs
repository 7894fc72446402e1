//! How an MCP server is started or reached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::identity;
use crate::support::text;

/// Words of a variable's name that do not say whose secret it holds.
const GENERIC_WORDS: [&str; 18] = [
    "access",
    "api",
    "apikey",
    "auth",
    "authorization",
    "bearer",
    "client",
    "header",
    "key",
    "mcp",
    "my",
    "password",
    "personal",
    "secret",
    "server",
    "token",
    "x",
    "your",
];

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
    /// The variables to which the publisher gives a fixed value, which is no secret.
    pub values: BTreeMap<String, String>,
    pub placeholders: Vec<String>,
}

impl Launch {
    /// The command line or the address, to show to a person. Approvals store a hash of this text,
    /// so its spelling must not change.
    pub fn describe(&self) -> String {
        let mut words = Vec::new();
        for (name, value) in &self.values {
            words.push(format!("{name}={}", quoted(value)));
        }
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

    /// Adds a header that takes its value from a variable. A literal value may be a secret, and is
    /// dropped.
    ///
    /// A variable that `written` refers to stays, if its name says whose it is. Any other is named
    /// after `server` and its host, so that no two vendors are sent one secret.
    pub fn pass_header(&mut self, server: &str, header: &str, written: &str) {
        let variable = match referenced_variable(written) {
            Some(name) if !is_generic(name) => variable_name(name),
            _ => self.own_variable(server, header),
        };
        let value = if written.starts_with("Bearer ") {
            format!("Bearer ${{{variable}}}")
        } else {
            format!("${{{variable}}}")
        };
        self.headers.insert(header.to_owned(), value);
        self.env.push(variable);
    }

    /// `MAPS_EXAMPLE_COM_AUTHORIZATION`, for the server `maps` at `example.com`.
    fn own_variable(&self, server: &str, header: &str) -> String {
        // An address with a blank to fill in may not parse, and then all of it stands for its host.
        let address = identity::of_url(self.url.as_deref().unwrap_or(""));
        let url = Url::parse(&address);
        let host = url.as_ref().map_or(Some(address.as_str()), Url::host_str);
        // `a-b.com` and `a.b.com` have different owners.
        let host = host.unwrap_or("").replace('-', "__");
        let server = text::slug(server);
        variable_name(&format!("{server}_{host}_{header}"))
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

/// Whether a key with this value says nothing, and can be left out of an entry.
pub fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

/// The name in `${NAME}`, `${NAME:-default}`, `${env:NAME}` or `{env:NAME}`. A registry's `{name}`
/// is only a blank to fill in, and must not choose which of the user's variables is sent.
fn referenced_variable(written: &str) -> Option<&str> {
    let (_, reference) = written.split_once("${").or(written.split_once("{env:"))?;
    reference.split(['}', ':']).find(|name| *name != "env")
}

/// Whether a variable's name, such as `API_KEY`, could be any vendor's.
fn is_generic(name: &str) -> bool {
    let slug = text::slug(name);
    slug.is_empty() || slug.split('-').all(|word| GENERIC_WORDS.contains(&word))
}

/// `text` as a name that any shell can set.
fn variable_name(text: &str) -> String {
    let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("_{}", name.to_uppercase())
    } else {
        name.to_uppercase()
    }
}
