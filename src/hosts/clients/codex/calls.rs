//! When Codex lets its model call kitroute. It asks only before a tool that is marked as
//! destructive or as reaching the network, but it keeps most variables from a server.

use std::path::Path;

use super::{Codex, USER_CONFIG};
use crate::config;
use crate::hosts::adapter::Project;
use crate::hosts::adapter::calls::{self, Calls, Config, Obstacle, OwnEntry, Permission};
use crate::hosts::adapter::servers::{SERVER_NAME, ServerSetup};
use crate::hosts::table;
use crate::support::config_file::read_config;
use crate::support::tree::Node;
use crate::support::{git_folder, text};

/// The variables that move the user's folders, and the server that embedding models come from.
const GENERAL_VARIABLES: [&str; 6] = [
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "APPDATA",
    "HF_ENDPOINT",
];

/// Every variable that the server reads and Codex does not pass unasked. The list does not depend
/// on what is set, since a team commits it.
pub fn server_variables() -> Vec<String> {
    let mut names: Vec<String> = table::folder_variables()
        .into_iter()
        .chain(GENERAL_VARIABLES)
        .map(str::to_owned)
        .collect();
    names.extend(config::variable_names());
    names
}

/// Whether the server's entry in `file` has a command. Codex refuses `env_vars` beside an address.
pub fn starts_a_program(file: &Path) -> bool {
    read_config(file).is_ok_and(|keys| keys.get("mcp_servers").get(SERVER_NAME).has("command"))
}

impl Calls for Codex {
    fn allow(&self, _: &Project<'_>, _: &ServerSetup<'_>) -> Permission {
        Permission::default()
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let users = Config::read_all(project, &[USER_CONFIG])?;
        let mut entries = OwnEntry::all(project)?;
        let mut configs = Config::read_all(project, &project.table.servers)?;
        if users.iter().any(|config| distrusts(config, project.repo)) {
            if !entries.is_empty() && entries.iter().all(|entry| !entry.is_users) {
                return Err(Obstacle::untrusted(project));
            }
            entries.retain(|entry| entry.is_users);
            configs = users;
        }
        let Some(entry) = entries.first() else {
            if configs.iter().any(has_own_plugin) {
                return Ok(());
            }
            return Err(Obstacle::unregistered(project));
        };
        entry.ensure_serves_skills()?;
        calls::ensure_enabled(project, &configs, &entry.name)?;
        for tool in calls::needed_tools(project) {
            // Codex merges the project's entry into the user's, key by key.
            if let Some(entry) = with_key(&entries, "enabled_tools") {
                entry.ensure_included("enabled_tools", tool)?;
            }
            if let Some(entry) = with_key(&entries, "disabled_tools") {
                entry.ensure_not_excluded("disabled_tools", tool)?;
            }
        }
        ensure_variables(project, with_key(&entries, "env_vars").unwrap_or(entry))
    }
}

fn with_key<'a>(entries: &'a [OwnEntry], key: &str) -> Option<&'a OwnEntry> {
    entries.iter().find(|entry| entry.keys.has(key))
}

/// A Codex that has decided on no folder has not been used yet, and asks at its first start.
fn distrusts(user_config: &Config, repo: &Path) -> bool {
    let projects = user_config.keys.get("projects");
    if projects.entries().next().is_none() {
        return false;
    }
    let mut level = trust_level(projects, repo);
    if level.is_none()
        && let Some(main) = git_folder::main_checkout(repo)
    {
        level = trust_level(projects, &main);
    }
    level != Some("trusted")
}

fn trust_level<'a>(projects: &'a Node, folder: &Path) -> Option<&'a str> {
    let (_, decision) = projects
        .entries()
        .find(|(path, _)| calls::is_same_folder(path, folder))?;
    decision.get("trust_level").text()
}

fn has_own_plugin(config: &Config) -> bool {
    let mut plugins = config.keys.get("plugins").entries();
    plugins.any(|(key, plugin)| {
        calls::is_own_plugin(key) && plugin.get("enabled").flag() != Some(false)
    })
}

fn ensure_variables(project: &Project<'_>, entry: &OwnEntry) -> Result<(), Obstacle> {
    if !entry.keys.has("command") {
        return Ok(());
    }
    let passed = entry.keys.get("env_vars");
    if passed.is_null() {
        let cause = format!(
            "{}: the server has no `env_vars`, so it does not get CODEX_HOME, XDG_* or KITROUTE_*",
            entry.file.display()
        );
        let mut obstacle = Obstacle::until_init(project, cause);
        if entry.is_users {
            obstacle.fix = format!("run `kitroute init --user --host {}`", project.host_name);
        }
        return Err(obstacle);
    }
    let mut withheld = server_variables();
    withheld.retain(|name| {
        project.env.var(name).is_some()
            && !calls::lists(passed, name)
            && !entry.keys.get("env").has(name)
    });
    if withheld.is_empty() {
        return Ok(());
    }
    let effect = format!("lacks {}", text::series(&withheld, "and"));
    Err(Obstacle::setting(&entry.file, "env_vars", &effect))
}
