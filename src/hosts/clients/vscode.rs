//! Visual Studio Code.

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::hooks::{self, EventFormat, Hooks, Moment, TIMEOUT_SECONDS};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project};
use crate::support::edit::Edit;

pub struct Vscode;

impl Adapter for Vscode {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::editor_variable).typed_entry())
    }

    fn register_server(&self, project: &Project<'_>, arguments: &[&str]) -> Vec<Edit> {
        let entry = servers::typed_kitroute_entry(arguments);
        servers::register(project, ".vscode/mcp.json", entry)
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
impl Hooks for Vscode {
    fn register(&self, project: &Project<'_>) -> Vec<Edit> {
        let hook = json!({
            "type": "command",
            "command": hooks::command(project, Moment::Start),
            "timeout": TIMEOUT_SECONDS,
        });
        let contents = json!({"hooks": {"SessionStart": [hook]}});
        let file = project.repo.join(".github/hooks/kitroute-vscode.json");
        vec![hooks::whole_file(file, &contents)]
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Start => Some(EventFormat::USUAL.reply(moment, text)),
            Moment::Prompt => None,
        }
    }
}
