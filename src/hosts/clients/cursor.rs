//! Cursor.

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::{Calls, Obstacle, OwnEntry, Permission};
use crate::hosts::adapter::hooks::{self, Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, ServerSetup};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::support::edit::Edit;

pub struct Cursor;

impl Adapter for Cursor {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::editor_variable).typed_entry())
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        // Cursor may start a server in the home folder.
        let arguments = [setup.arguments(), vec!["--repo", "${workspaceFolder}"]].concat();
        let place = setup
            .scope
            .pick(".cursor/mcp.json", "{home}/.cursor/mcp.json");
        servers::register(project, place, servers::typed_kitroute_entry(&arguments))
    }

    fn calls(&self) -> &dyn Calls {
        self
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn switches(&self) -> Option<&dyn Switches> {
        None
    }

    fn plugins(&self) -> Option<&dyn Plugins> {
        None
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        None
    }
}

/// Cursor asks before each tool until the user allows it in its own settings.
impl Calls for Cursor {
    fn allow(&self, _: &Project<'_>, _: &ServerSetup<'_>) -> Permission {
        Permission::default()
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let entry = OwnEntry::first(project)?;
        entry.ensure_serves_skills()?;
        if entry.keys.has("command") && entry.flag("--repo").is_none() {
            let cause = format!(
                "{}: the server has no --repo, and Cursor may start it in the home folder",
                entry.file.display()
            );
            let mut obstacle = Obstacle::until_init(project, cause);
            obstacle.fix += ", or add `--repo ${workspaceFolder}` to your own entry";
            return Err(obstacle);
        }
        Ok(())
    }
}

/// Only the start of a session can add to what the model sees.
impl Hooks for Cursor {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        let place = scope.pick(".cursor/hooks.json", "{home}/.cursor/hooks.json");
        let Some(file) = project.locate(place) else {
            return Vec::new();
        };
        let hook = json!({"command": hooks::command(project, scope, Moment::Start)});
        vec![
            Edit::set(&file, &["version"], 1),
            Edit::add(&file, &["hooks", "sessionStart"], hook),
        ]
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Start => Some(json!({"additional_context": text})),
            Moment::Prompt | Moment::Subagent => None,
        }
    }

    fn approve_tool(&self, _: &str, _: &[String]) -> Option<Value> {
        None
    }
}
