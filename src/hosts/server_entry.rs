//! A server's entry in a host's config, with all that it takes to start the server.

use serde_json::json;

use crate::helper::launch::Launch;
use crate::support::text;
use crate::support::tree::Node;

/// Enough of a hash to notice a change.
const DIGEST_DIGITS: usize = 12;

/// The keys under which hosts list the only tools to offer, and those never to offer.
const ONLY_TOOLS_KEYS: [&str; 3] = ["enabled_tools", "includeTools", "tools"];
const NEVER_TOOLS_KEYS: [&str; 2] = ["disabled_tools", "excludeTools"];

/// As it is written, with no variable filled in. Any of its values may be a secret, so it can be
/// neither printed nor serialised.
pub struct ServerEntry {
    /// It is in the user's config, but counts for this project only.
    pub is_private: bool,
    pub is_enabled: bool,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub folder: Option<String>,
    pub env: Vec<(String, String)>,
    /// The user's variables that the host is to pass on, besides those that it always does.
    pub(super) passed_variables: Vec<String>,
    pub url: Option<String>,
    /// The address speaks the older transport, in which answers come on a stream of their own.
    pub(super) is_sse: bool,
    pub headers: Vec<(String, String)>,
    /// Each header whose value is that of a variable, with the variable's name.
    pub header_variables: Vec<(String, String)>,
    pub bearer_variable: Option<String>,
    only_tools: Option<Vec<String>>,
    never_tools: Vec<String>,
}

impl ServerEntry {
    /// `launch` is the command line or the address that `entry` has.
    pub(super) fn new(entry: &Node, launch: Launch, is_private: bool) -> Self {
        let is_sse = match entry.get("type").text() {
            Some("sse") => true,
            Some("http") => false,
            _ => launch.url.as_ref().is_some_and(|url| url.ends_with("/sse")),
        };
        let only_tools = ONLY_TOOLS_KEYS.iter().find(|key| entry.has(key));
        Self {
            is_private,
            is_enabled: entry.get("enabled").flag() != Some(false)
                && entry.get("disabled").flag() != Some(true),
            command: launch.command,
            args: launch.args,
            folder: entry.get("cwd").text().map(str::to_owned),
            env: pairs(entry, &["env", "environment"]),
            passed_variables: entry.get("env_vars").words(),
            url: launch.url,
            is_sse,
            headers: pairs(entry, &["headers", "http_headers"]),
            header_variables: pairs(entry, &["env_http_headers"]),
            bearer_variable: entry.get("bearer_token_env_var").text().map(str::to_owned),
            only_tools: only_tools.map(|key| entry.get(key).words()),
            never_tools: NEVER_TOOLS_KEYS
                .iter()
                .flat_map(|key| entry.get(key).words())
                .collect(),
        }
    }

    /// Changes with anything that may change which tools the server has. Two hosts' entries that
    /// say the same have the same digest.
    pub fn digest(&self) -> String {
        let local = json!([
            self.command,
            self.args,
            self.folder,
            self.env,
            self.passed_variables
        ]);
        let remote = json!([
            self.url,
            self.headers,
            self.header_variables,
            self.bearer_variable
        ]);
        let hash = text::sha256(format!("{local}{remote}").as_bytes());
        text::prefix(&hash, DIGEST_DIGITS).to_owned()
    }

    /// Whether the entry lets the host offer the server's tool with this name.
    pub fn offers(&self, tool: &str) -> bool {
        let is_named = |names: &[String]| names.iter().any(|name| name == tool || name == "*");
        self.only_tools.as_deref().is_none_or(is_named) && !is_named(&self.never_tools)
    }
}

/// The names and texts of the tables under `keys`, in the order of the names.
fn pairs(entry: &Node, keys: &[&str]) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for key in keys {
        for (name, value) in entry.get(key).entries() {
            let flag = value.flag().map(|flag| flag.to_string());
            if let Some(value) = value.text().map(str::to_owned).or(flag) {
                pairs.push((name.to_owned(), value));
            }
        }
    }
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs
}
