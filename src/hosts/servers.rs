//! Reads the MCP servers out of a config, in the shape of any host. The values of their variables
//! and headers are never stored or shown.

use std::path::Path;

use super::adapter::servers::is_stand_in;
use super::adapter::state_key;
use super::server_entry::ServerEntry;
use crate::helper::launch::Launch;
use crate::support::config_file::read_config_or_report;
use crate::support::finding::{Code, Finding};
use crate::support::tree::Node;

/// The keys under which hosts and publishers give a remote server's address.
const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];

pub struct Server {
    pub name: String,
    /// For comparing with the catalog only: an address may hold a key.
    pub identity: Option<String>,
    pub is_remote: bool,
    pub entry: ServerEntry,
}

/// The servers under `key` in the config at `path`. Those that it keeps privately for `project`, as
/// Claude Code's does, come first.
pub fn read(path: &Path, key: &str, project: &Path, findings: &mut Vec<Finding>) -> Vec<Server> {
    let config = read_config_or_report(path, findings);
    let private = config.get("projects").get(&state_key(project)).get(key);
    let mut servers = in_table(private, true, path, findings);
    servers.extend(in_table(table(&config, key), false, path, findings));
    servers
}

/// The servers of a table by their names, which the plugin at `path` declares.
pub fn declared(table: &Node, path: &Path, findings: &mut Vec<Finding>) -> Vec<Server> {
    in_table(table, false, path, findings)
}

fn in_table(
    table: &Node,
    is_private: bool,
    path: &Path,
    findings: &mut Vec<Finding>,
) -> Vec<Server> {
    let mut servers = Vec::new();
    for (name, entry) in table.entries() {
        if is_defined(entry) && !is_stand_in(entry) {
            let launch = launch(entry);
            servers.push(Server {
                name: name.to_owned(),
                identity: launch.identity(),
                is_remote: launch.url.is_some(),
                entry: ServerEntry::new(entry, launch, is_private),
            });
        } else if entry.get("enabled").is_null() {
            // With `enabled`, the entry only switches a server that is defined elsewhere.
            let message = format!("server `{name}` has no `command` and no `url`");
            findings.push(Finding::new(Code::NotAHelper, path, message));
        }
    }
    servers
}

/// The table of servers: the one under `key`, or the whole config, as a plugin may write it.
pub fn table<'a>(config: &'a Node, key: &str) -> &'a Node {
    if config.get(key).is_null() && config.values().all(is_defined) {
        config
    } else {
        config.get(key)
    }
}

/// A publisher's entry, with the names of its variables and headers but none of their values.
pub fn published(server: &str, entry: &Node) -> Launch {
    let mut launch = launch(entry);
    if launch.url.is_some() {
        launch.transport = Some(entry.get("type").text().unwrap_or("http").to_owned());
    }
    for (name, _) in entry.get("env").entries() {
        launch.env.push(name.to_owned());
    }
    for (name, value) in entry.get("headers").entries() {
        launch.pass_header(server, name, value.text().unwrap_or(""));
    }
    launch
}

fn is_defined(entry: &Node) -> bool {
    let launch = launch(entry);
    launch.command.is_some() || launch.url.is_some()
}

/// The command line or the address of an entry, and nothing else.
fn launch(entry: &Node) -> Launch {
    // OpenCode gives the command and its arguments as one list.
    let mut words = entry
        .get("command")
        .texts()
        .chain(entry.get("args").texts())
        .map(|(_, word)| word.to_owned());
    let url = URL_KEYS.iter().find_map(|key| entry.get(key).text());
    Launch {
        command: words.next(),
        args: words.collect(),
        url: url.map(str::to_owned),
        ..Launch::default()
    }
}
