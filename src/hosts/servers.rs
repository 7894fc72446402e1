//! Reads the MCP servers out of a host's config. Their variables and headers are never read.

use std::path::Path;

use crate::helper::launch::Launch;
use crate::support::config_file::read_config;
use crate::support::finding::{Code, Finding};
use crate::support::tree::Node;

/// Ends the command or address of an entry that `apply` wrote only to switch a server off.
pub const STAND_IN: &str = "switched-off";

pub struct Server {
    pub name: String,
    /// For comparing with the catalog only: an address may hold a key.
    pub identity: Option<String>,
    pub is_remote: bool,
}

/// The servers under `key` in the config at `path`, after those that Claude Code keeps privately for `project`.
pub fn read(path: &Path, key: &str, project: &Path, findings: &mut Vec<Finding>) -> Vec<Server> {
    let config = read_config(path)
        .map_err(|finding| findings.push(finding))
        .unwrap_or_default();
    let private = config
        .get("projects")
        .get(&project.to_string_lossy())
        .get(key);

    let mut servers = Vec::new();
    for (name, entry) in private.entries().chain(table(&config, key).entries()) {
        let is_stand_in = ["command", "url"].iter().any(|key| {
            entry
                .get(key)
                .text()
                .is_some_and(|text| text.ends_with(STAND_IN))
        });
        if is_defined(entry) && !is_stand_in {
            servers.push(Server {
                name: name.to_owned(),
                identity: launch(entry).identity(),
                is_remote: launch(entry).url.is_some(),
            });
        } else if entry.get("enabled").is_null() {
            // With `enabled`, the entry only switches a server that is defined elsewhere.
            findings.push(Finding::new(
                Code::NotAHelper,
                path,
                format!("server `{name}` has no `command` and no `url`"),
            ));
        }
    }
    servers
}

/// A plugin's file may be the bare table.
pub fn table<'a>(config: &'a Node, key: &str) -> &'a Node {
    if config.get(key).is_null() && config.values().all(is_defined) {
        config
    } else {
        config.get(key)
    }
}

/// A publisher's entry, with the names of its variables and headers but none of their values.
pub fn published(entry: &Node) -> Launch {
    let mut launch = launch(entry);
    launch.transport = launch
        .url
        .as_ref()
        .map(|_| entry.get("type").text().unwrap_or("http").to_owned());
    launch.env = entry
        .get("env")
        .entries()
        .map(|(name, _)| name.to_owned())
        .collect();
    entry
        .get("headers")
        .entries()
        .for_each(|(name, value)| launch.pass_header(name, value.text().unwrap_or("")));
    launch
}

fn is_defined(entry: &Node) -> bool {
    let launch = launch(entry);
    launch.command.is_some() || launch.url.is_some()
}

fn launch(entry: &Node) -> Launch {
    // OpenCode gives the command and its arguments as one list.
    let mut words = entry
        .get("command")
        .texts()
        .chain(entry.get("args").texts())
        .map(|(_, word)| word.to_owned());
    let url = ["url", "httpUrl", "serverUrl"]
        .iter()
        .find_map(|key| entry.get(key).text())
        .map(str::to_owned);
    Launch {
        command: words.next(),
        args: words.collect(),
        url,
        ..Launch::default()
    }
}
