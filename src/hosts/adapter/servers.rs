//! An MCP server as an entry in a host's config. An entry names the user's variables, and holds
//! none of their values.

use serde_json::{Map, Value, json};

use super::project::{Project, Scope};
use crate::helper::launch::Launch;
use crate::support::edit::Edit;
use crate::support::tree::Node;

/// The name under which kitroute's own server is registered.
pub const SERVER_NAME: &str = "kitroute";

/// A team's files name the program without a path, so that they work on every machine.
pub const PROGRAM: &str = "kitroute";

/// Ends the command or address of an entry that `apply` wrote only to switch a server off.
pub const STAND_IN: &str = "switched-off";

/// How kitroute's own server is to be registered.
pub struct ServerSetup<'a> {
    pub scope: Scope,
    /// The value of its `--tools`. None for the core set alone.
    pub tools: Option<&'a str>,
    /// The tools that the model may call without a question, as the host names them.
    pub allowed_tools: Vec<String>,
    /// The config has an entry for it that the user has made their own, and that stays.
    pub is_users_own: bool,
}

impl ServerSetup<'_> {
    /// The core set, with no tool allowed.
    pub fn plain(scope: Scope) -> Self {
        Self {
            scope,
            tools: None,
            allowed_tools: Vec::new(),
            is_users_own: false,
        }
    }

    /// Whether a server with this value of `--tools` has the core set.
    pub fn has_core(tools: Option<&str>) -> bool {
        tools.is_none_or(|sets| sets.split(',').any(|set| matches!(set, "core" | "all")))
    }

    /// What follows the program's name.
    pub fn arguments(&self) -> Vec<&str> {
        match self.tools {
            Some(sets) => vec!["serve", "--tools", sets],
            None => vec!["serve"],
        }
    }
}

/// The parts of an entry, with each variable written in one host's syntax.
pub struct EntryParts<'a> {
    launch: &'a Launch,
    pub args: Vec<String>,
    pub url: Option<String>,
    pub env: Map<String, Value>,
    pub headers: Map<String, Value>,
}

impl<'a> EntryParts<'a> {
    /// `variable` gives the text by which the host refers to the variable with a name.
    pub fn new(launch: &'a Launch, variable: fn(&str) -> String) -> Self {
        let translate = |text: &String| {
            let mut text = text.clone();
            for name in &launch.env {
                text = text.replace(&shell_variable(name), &variable(name));
            }
            text
        };
        let mut env = Map::new();
        for name in &launch.env {
            env.insert(name.clone(), variable(name).into());
        }
        for (name, value) in &launch.values {
            env.insert(name.clone(), value.as_str().into());
        }
        Self {
            launch,
            args: launch.args.iter().map(translate).collect(),
            url: launch.url.as_ref().map(translate),
            env,
            headers: launch
                .headers
                .iter()
                .map(|(name, value)| (name.clone(), translate(value).into()))
                .collect(),
        }
    }

    /// The usual entry, in which only a remote server has a `type`.
    pub fn usual_entry(&self) -> Value {
        match &self.url {
            Some(url) => self.remote_entry(url),
            None => json!({"command": self.launch.command, "args": self.args, "env": self.env}),
        }
    }

    /// The entry in which a local server has a `type` too.
    pub fn typed_entry(&self) -> Value {
        match &self.url {
            Some(url) => self.remote_entry(url),
            None => json!({
                "type": "stdio",
                "command": self.launch.command,
                "args": self.args,
                "env": self.env,
            }),
        }
    }

    fn remote_entry(&self, url: &str) -> Value {
        let transport = match self.launch.transport.as_deref() {
            Some("sse") => "sse",
            _ => "http",
        };
        json!({"type": transport, "url": url, "headers": self.headers})
    }
}

/// Adds the variables with fixed values to an entry that does not list the user's under `env`.
pub fn with_fixed_values(mut entry: Value, launch: &Launch) -> Value {
    if !launch.values.is_empty() {
        entry["env"] = json!(launch.values);
    }
    entry
}

/// `${NAME}`, which is also how a `Launch` refers to a variable.
pub fn shell_variable(name: &str) -> String {
    format!("${{{name}}}")
}

/// `${env:NAME}`.
pub fn editor_variable(name: &str) -> String {
    format!("${{env:{name}}}")
}

/// The usual entry for kitroute's own server.
pub fn usual_kitroute_entry(arguments: &[&str]) -> Value {
    json!({"command": PROGRAM, "args": arguments})
}

/// The entry with a `type` for kitroute's own server.
pub fn typed_kitroute_entry(arguments: &[&str]) -> Value {
    json!({"type": "stdio", "command": PROGRAM, "args": arguments})
}

/// Puts kitroute's `entry` in the config at `place`. There is no edit if that cannot be located.
pub fn register(project: &Project<'_>, place: &str, entry: Value) -> Vec<Edit> {
    let Some(file) = project.locate(place) else {
        return Vec::new();
    };
    let keys = [&project.table.servers_key, SERVER_NAME];
    vec![Edit::set(&file, &keys, entry)]
}

/// Whether `apply` wrote the entry, only to switch a server off.
pub fn is_stand_in(entry: &Node) -> bool {
    ["command", "url"]
        .iter()
        .filter_map(|key| entry.get(key).text())
        .any(|text| text.ends_with(STAND_IN))
}
