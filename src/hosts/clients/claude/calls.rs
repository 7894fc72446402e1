//! When Claude Code lets its model call kitroute. Approving a server approves none of its tools.

use super::{Claude, LOCAL_SETTINGS, STATE, USER_SETTINGS};
use crate::hosts::adapter::calls::{
    self, Calls, Config, Obstacle, OwnEntry, Permission, SWITCHES_OFF,
};
use crate::hosts::adapter::servers::{SERVER_NAME, ServerSetup};
use crate::hosts::adapter::{Project, Scope, state_key};
use crate::support::edit::Edit;
use crate::support::git_folder;
use crate::support::tree::Node;
use crate::support::wildcard::Wildcard;

/// The server's name when kitroute's plugin brings it.
const PLUGIN_SERVER: &str = "plugin:kitroute:kitroute";

impl Calls for Claude {
    fn allow(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Permission {
        let mut permission = Permission::default();
        let Some(file) = project.locate(setup.scope.pick(LOCAL_SETTINGS, USER_SETTINGS)) else {
            return permission;
        };
        for tool in &setup.allowed_tools {
            let rule = full_name(SERVER_NAME, tool);
            let edit = Edit::add(&file, &["permissions", "allow"], rule);
            permission.edits.push((tool.clone(), edit));
        }
        if setup.scope == Scope::Project && !git_folder::has_siblings(project.repo) {
            let note = "Claude Code has the server in a new worktree once .mcp.json is committed.";
            permission.note = Some(note.to_owned());
        }
        permission
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let mut settings = Config::read_all(project, &project.table.skill_settings)?;
        if let Some(main) = git_folder::main_checkout(project.repo) {
            settings.push(Config::read(main.join(LOCAL_SETTINGS))?);
        }
        settings.extend(project_state(project)?);

        let server = server_name(project, &settings)?;
        calls::ensure_unlisted(&settings, "disabledMcpServers", &server)?;
        for config in &settings {
            ensure_server_admitted(config, &server)?;
        }
        for tool in calls::needed_tools(project) {
            ensure_allowed(project, &settings, &server, tool)?;
        }
        Ok(())
    }
}

/// Whether `name` is the plugin's full name for one of `tools`.
pub fn is_plugin_tool(name: &str, tools: &[String]) -> bool {
    tools
        .iter()
        .any(|tool| full_name(PLUGIN_SERVER, tool) == name)
}

/// What the file of state holds for this project.
fn project_state(project: &Project<'_>) -> Result<Option<Config>, Obstacle> {
    let Some(file) = project.locate(STATE) else {
        return Ok(None);
    };
    let Config { file, keys } = Config::read(file)?;
    let keys = keys.get("projects").get(&state_key(project.repo)).clone();
    Ok(Some(Config { file, keys }))
}

/// The name of the server that would start. One that is private to the project comes first, then
/// that of `.mcp.json`, the user's and the plugin's.
fn server_name(project: &Project<'_>, settings: &[Config]) -> Result<String, Obstacle> {
    let mut entries = Vec::new();
    if let Some(state) = project_state(project)? {
        let servers = state.keys.get("mcpServers");
        entries.extend(OwnEntry::among(servers, &state.file, true));
    }
    entries.extend(OwnEntry::all(project)?);

    let mut obstacle = Obstacle::unregistered(project);
    for entry in entries {
        if !entry.is_users
            && let Err(unapproved) = ensure_approved(project, settings, &entry.name)
        {
            obstacle = unapproved;
            continue;
        }
        entry.ensure_serves_skills()?;
        return Ok(entry.name);
    }
    if has_own_plugin(settings) {
        return Ok(PLUGIN_SERVER.to_owned());
    }
    Err(obstacle)
}

fn has_own_plugin(settings: &[Config]) -> bool {
    settings
        .iter()
        .flat_map(|config| config.keys.get("enabledPlugins").entries())
        .rfind(|(key, _)| calls::is_own_plugin(key))
        .is_some_and(|(_, is_on)| is_on.flag() == Some(true))
}

fn ensure_approved(
    project: &Project<'_>,
    settings: &[Config],
    server: &str,
) -> Result<(), Obstacle> {
    calls::ensure_unlisted(settings, "disabledMcpjsonServers", server)?;
    for config in settings {
        let approves_all = config.keys.get("enableAllProjectMcpServers").flag() == Some(true);
        if approves_all || config.lists("enabledMcpjsonServers", server) {
            return Ok(());
        }
    }
    let cause = "the server in .mcp.json is not approved";
    Err(Obstacle::until_init(project, cause))
}

fn ensure_server_admitted(config: &Config, server: &str) -> Result<(), Obstacle> {
    let names_it = |rule: &Node| rule.get("serverName").text() == Some(server);
    let denied = config.keys.get("deniedMcpServers");
    if denied.items().iter().any(names_it) {
        let key = "deniedMcpServers";
        return Err(Obstacle::setting(&config.file, key, SWITCHES_OFF));
    }
    // A rule may also admit a server by its command, which is not compared here.
    let allowed = config.keys.get("allowedMcpServers");
    let mut rules = allowed.items().iter();
    if !allowed.is_null() && !rules.any(|rule| names_it(rule) || rule.has("serverCommand")) {
        let effect = "leaves out kitroute's server";
        return Err(Obstacle::setting(&config.file, "allowedMcpServers", effect));
    }
    Ok(())
}

fn ensure_allowed(
    project: &Project<'_>,
    settings: &[Config],
    server: &str,
    tool: &str,
) -> Result<(), Obstacle> {
    for (key, verb) in [
        ("permissions.deny", "denies"),
        ("permissions.ask", "asks before"),
    ] {
        if let Some(config) = with_rule_for(settings, key, server, tool) {
            let effect = format!("{verb} {tool}");
            return Err(Obstacle::setting(&config.file, key, &effect));
        }
    }
    let mode = settings
        .iter()
        .rev()
        .find_map(|config| config.keys.path("permissions.defaultMode").text());
    // The plugin has a hook that allows its tools.
    if server == PLUGIN_SERVER
        || mode == Some("bypassPermissions")
        || with_rule_for(settings, "permissions.allow", server, tool).is_some()
    {
        return Ok(());
    }
    let cause = format!("`permissions.allow` lacks {}", full_name(server, tool));
    let mut obstacle = Obstacle::until_init(project, cause);
    if server != SERVER_NAME {
        obstacle.fix = "add it to your settings".to_owned();
    }
    Err(obstacle)
}

/// The first of `settings` whose rules at `key` cover the tool, or its whole server.
fn with_rule_for<'a>(
    settings: &'a [Config],
    key: &str,
    server: &str,
    tool: &str,
) -> Option<&'a Config> {
    let whole_server = tool_prefix(server);
    let name = full_name(server, tool);
    settings.iter().find(|config| {
        let mut rules = config.keys.path(key).texts();
        rules.any(|(_, rule)| rule == whole_server || Wildcard::new(rule).matches(&name))
    })
}

fn tool_prefix(server: &str) -> String {
    format!("mcp__{}", server.replace(':', "_"))
}

fn full_name(server: &str, tool: &str) -> String {
    format!("{}__{tool}", tool_prefix(server))
}
