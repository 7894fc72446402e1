//! Cursor.

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::hooks::{self, Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project};
use crate::support::edit::Edit;

pub struct Cursor;

impl Adapter for Cursor {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::editor_variable).typed_entry())
    }

    fn register_server(&self, project: &Project<'_>, arguments: &[&str]) -> Vec<Edit> {
        let entry = servers::typed_kitroute_entry(arguments);
        servers::register(project, ".cursor/mcp.json", entry)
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

/// Only the start of a session can add to what the model sees.
impl Hooks for Cursor {
    fn register(&self, project: &Project<'_>) -> Vec<Edit> {
        let file = project.repo.join(".cursor/hooks.json");
        let hook = json!({"command": hooks::command(project, Moment::Start)});
        vec![
            Edit::set(&file, &["version"], 1),
            Edit::add(&file, &["hooks", "sessionStart"], hook),
        ]
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Start => Some(json!({"additional_context": text})),
            Moment::Prompt => None,
        }
    }
}
