//! When Gemini CLI lets its model call kitroute. Without a person to ask, it offers a model only
//! the tools that need no question.

use std::path::Path;

use super::{Gemini, SETTINGS, USER_SETTINGS};
use crate::hosts::adapter::calls::{
    self, Calls, Config, Obstacle, OwnEntry, Permission, SWITCHES_OFF,
};
use crate::hosts::adapter::servers::{SERVER_NAME, ServerSetup};
use crate::hosts::adapter::{Project, Scope};
use crate::support::edit::Edit;
use crate::support::text;
use crate::support::wildcard::Wildcard;

const ALLOWED_TOOLS: &str = "tools.allowed";

/// Whether the server's entry is to have `trust`, which allows every tool that it offers. That is
/// better than a list of tools, since a project's list replaces the user's.
pub fn is_trusted_whole(setup: &ServerSetup<'_>) -> bool {
    setup.tools.is_none() && !setup.is_users_own
}

impl Calls for Gemini {
    fn allow(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Permission {
        let mut permission = Permission::default();
        if is_trusted_whole(setup) {
            let tools = text::series(&setup.allowed_tools, "and");
            permission.note = Some(format!(
                "Gemini CLI will trust the server: {tools} are allowed without a question."
            ));
            return permission;
        }
        let Some(file) = project.locate(setup.scope.pick(SETTINGS, USER_SETTINGS)) else {
            return permission;
        };
        for tool in &setup.allowed_tools {
            let name = full_name(SERVER_NAME, tool);
            let edit = Edit::add(&file, &["tools", "allowed"], name);
            permission.edits.push((tool.clone(), edit));
        }
        // A file that cannot be read has no list to lose, and `doctor` reports it.
        let users = Config::read_all(project, &[USER_SETTINGS]).unwrap_or_default();
        if setup.scope == Scope::Project && last_with(&users, ALLOWED_TOOLS).is_some() {
            let note = "In this project, Gemini CLI uses its `tools.allowed` in place of yours.";
            permission.note = Some(note.to_owned());
        }
        permission
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let entry = OwnEntry::first(project)?;
        entry.ensure_serves_skills()?;
        let settings = Config::read_all(project, &[USER_SETTINGS, SETTINGS])?;
        if distrusts(project, &settings)? {
            return Err(Obstacle::untrusted(project));
        }
        ensure_enabled(project, &settings, &entry.name)?;
        for tool in calls::needed_tools(project) {
            entry.ensure_included("includeTools", tool)?;
            entry.ensure_not_excluded("excludeTools", tool)?;
            ensure_allowed(project, &settings, &entry, tool)?;
        }
        Ok(())
    }
}

/// The settings whose `key` counts, where a later file's value replaces an earlier one's.
fn last_with<'a>(settings: &'a [Config], key: &str) -> Option<&'a Config> {
    settings
        .iter()
        .rfind(|config| !config.keys.path(key).is_null())
}

/// No server starts in a folder that is not trusted. A Gemini CLI that has decided on no folder has
/// not been used yet, and asks at its first start.
fn distrusts(project: &Project<'_>, settings: &[Config]) -> Result<bool, Obstacle> {
    let is_off =
        |config: &Config| config.keys.path("security.folderTrust.enabled").flag() == Some(false);
    if settings.iter().any(is_off) || project.env.var("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
    {
        return Ok(false);
    }
    let files = Config::read_all(project, &["{gemini}/trustedFolders.json"])?;
    let mut rules: Vec<_> = files.iter().flat_map(|file| file.keys.entries()).collect();
    // The rule with the longest path decides.
    rules.sort_by_key(|(path, _)| path.len());
    for (path, level) in rules.iter().rev() {
        let mut folder = Path::new(path);
        if level.text() == Some("TRUST_PARENT") {
            folder = folder.parent().unwrap_or(folder);
        }
        if calls::is_within(project.repo, folder) {
            return Ok(level.text() == Some("DO_NOT_TRUST"));
        }
    }
    Ok(!rules.is_empty())
}

fn ensure_enabled(
    project: &Project<'_>,
    settings: &[Config],
    server: &str,
) -> Result<(), Obstacle> {
    calls::ensure_unlisted(settings, "mcp.excluded", server)?;
    if let Some(config) = last_with(settings, "mcp.allowed")
        && config.keys.path("mcp.allowed").texts().next().is_some()
        && !config.lists("mcp.allowed", server)
    {
        let effect = "leaves out kitroute's server";
        return Err(Obstacle::setting(&config.file, "mcp.allowed", effect));
    }
    for config in Config::read_all(project, &["{gemini}/mcp-server-enablement.json"])? {
        if config.keys.get(server).get("enabled").flag() == Some(false) {
            let mut obstacle = Obstacle::setting(&config.file, "enabled", SWITCHES_OFF);
            obstacle.fix = format!("run `gemini mcp enable {server}`");
            return Err(obstacle);
        }
    }
    Ok(())
}

/// The rules are tried in the order of the priorities that Gemini CLI gives them.
fn ensure_allowed(
    project: &Project<'_>,
    settings: &[Config],
    entry: &OwnEntry,
    tool: &str,
) -> Result<(), Obstacle> {
    let name = full_name(&entry.name, tool);
    let covers = |config: &Config, key: &str| {
        let mut rules = config.keys.path(key).texts();
        rules.any(|(_, rule)| rule == tool || Wildcard::new(rule).matches(&name))
    };
    for (key, verb) in [
        ("tools.exclude", "denies"),
        ("tools.confirmationRequired", "asks before"),
    ] {
        if let Some(config) = settings.iter().find(|config| covers(config, key)) {
            let effect = format!("{verb} {tool}");
            return Err(Obstacle::setting(&config.file, key, &effect));
        }
    }
    if last_with(settings, ALLOWED_TOOLS).is_some_and(|config| covers(config, ALLOWED_TOOLS)) {
        return Ok(());
    }
    if let Some(config) = last_with(settings, "tools.core") {
        if covers(config, "tools.core") {
            return Ok(());
        }
        let effect = format!("leaves out {name}");
        return Err(Obstacle::setting(&config.file, "tools.core", &effect));
    }
    let is_listed = last_with(settings, "mcp.allowed")
        .is_some_and(|config| config.lists("mcp.allowed", &entry.name));
    if is_listed || entry.keys.get("trust").flag() == Some(true) {
        return Ok(());
    }
    let cause = format!(
        "{}: the server has no `trust`, and `{ALLOWED_TOOLS}` lacks {name}",
        entry.file.display()
    );
    Err(Obstacle::until_init(project, cause))
}

fn full_name(server: &str, tool: &str) -> String {
    format!("mcp_{server}_{tool}")
}
