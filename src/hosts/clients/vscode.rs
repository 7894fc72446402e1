//! Visual Studio Code.

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::{AskedByHost, Calls};
use crate::hosts::adapter::hooks::{self, EventFormat, Hooks, Moment, TIMEOUT_SECONDS};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, ServerSetup};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::support::edit::Edit;

pub struct Vscode;

impl Adapter for Vscode {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::editor_variable).typed_entry())
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let entry = servers::typed_kitroute_entry(&setup.arguments());
        let place = setup
            .scope
            .pick(".vscode/mcp.json", "{apps}/Code/User/mcp.json");
        servers::register(project, place, entry)
    }

    fn calls(&self) -> &dyn Calls {
        &AskedByHost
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
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        let hook = json!({
            "type": "command",
            "command": hooks::command(project, scope, Moment::Start),
            "timeout": TIMEOUT_SECONDS,
        });
        let contents = json!({"hooks": {"SessionStart": [hook]}});
        let folder = scope.pick(".github", "{home}/.copilot");
        let place = format!("{folder}/hooks/kitroute-vscode.json");
        hooks::whole_file(project, &place, &contents)
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Start => EventFormat::USUAL.reply(moment, text),
            Moment::Prompt | Moment::Subagent => None,
        }
    }

    fn approve_tool(&self, _: &str, _: &[String]) -> Option<Value> {
        None
    }
}
