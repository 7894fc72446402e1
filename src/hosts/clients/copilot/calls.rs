//! When Copilot CLI lets its model call kitroute. It asks before any tool that is not marked as
//! read-only, and keeps the answers for each project in the user's folder.

use std::path::Path;

use serde_json::json;

use super::Copilot;
use crate::hosts::adapter::calls::{
    self, Calls, Config, Obstacle, OwnEntry, Permission, REPORT_OUTCOME,
};
use crate::hosts::adapter::servers::{SERVER_NAME, ServerSetup};
use crate::hosts::adapter::{Project, Scope, state_key};
use crate::support::edit::Edit;

impl Calls for Copilot {
    fn allow(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Permission {
        let mut permission = Permission::default();
        if setup.scope == Scope::User {
            let note = format!("Copilot CLI asks in each project before {REPORT_OUTCOME}.");
            permission.note = Some(note);
        } else if let Some(file) = project.locate("{copilot}/permissions-config.json") {
            let location = state_key(project.repo);
            let approval =
                json!({"kind": "mcp", "serverName": SERVER_NAME, "toolName": REPORT_OUTCOME});
            let keys = ["locations", &location, "tool_approvals"];
            let edit = Edit::add(&file, &keys, approval);
            permission.edits.push((REPORT_OUTCOME.to_owned(), edit));
        }
        permission
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let settings = Config::read_all(project, &project.table.skill_settings)?;
        let mut entries = OwnEntry::all(project)?;
        if entries.is_empty() {
            if settings.iter().any(has_own_plugin) {
                return Ok(());
            }
            return Err(Obstacle::unregistered(project));
        }
        if distrusts(&settings, project.repo) {
            entries.retain(|entry| entry.is_users);
        }
        let Some(entry) = entries.first() else {
            return Err(Obstacle::untrusted(project));
        };
        entry.ensure_serves_skills()?;
        calls::ensure_unlisted(&settings, "disabledMcpServers", &entry.name)?;
        for tool in calls::needed_tools(project) {
            entry.ensure_included("tools", tool)?;
        }
        Ok(())
    }
}

fn has_own_plugin(config: &Config) -> bool {
    let mut plugins = config.keys.get("enabledPlugins").entries();
    plugins.any(|(key, is_on)| calls::is_own_plugin(key) && is_on.flag() == Some(true))
}

/// A Copilot CLI that trusts no folder has not been used yet, and asks at its first start.
fn distrusts(settings: &[Config], repo: &Path) -> bool {
    let trusted: Vec<&Path> = settings
        .iter()
        .flat_map(|config| config.keys.get("trustedFolders").texts())
        .map(|(_, folder)| Path::new(folder))
        .collect();
    !trusted.is_empty() && !trusted.iter().any(|folder| calls::is_within(repo, folder))
}
