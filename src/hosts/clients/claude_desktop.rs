//! Claude Desktop, which has local MCP servers and no other helpers.

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::{AskedByHost, Calls};
use crate::hosts::adapter::hooks::Hooks;
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, PROGRAM, ServerSetup};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::hosts::program;
use crate::support::edit::Edit;

pub struct ClaudeDesktop;

impl Adapter for ClaudeDesktop {
    /// Its table has no folder for subagents, so this file is never written.
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    /// It reaches no remote server, and expands no variables.
    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        if launch.url.is_some() {
            return None;
        }
        let entry = json!({"command": launch.command, "args": launch.args});
        Some(servers::with_fixed_values(entry, launch))
    }

    /// It starts servers with no useful `PATH` or working folder, so the entry has whole paths.
    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        // It has no projects, so only a repository that is named can be served.
        if setup.scope == Scope::User {
            return Vec::new();
        }
        let program = match program::whole_path(project.env) {
            Some(path) => path.to_string_lossy().into_owned(),
            None => PROGRAM.to_owned(),
        };
        let repo = project.repo.to_string_lossy();
        let arguments = [setup.arguments(), vec!["--repo", &repo]].concat();
        let entry = json!({"command": program, "args": arguments});
        servers::register(project, "{apps}/Claude/claude_desktop_config.json", entry)
    }

    fn calls(&self) -> &dyn Calls {
        &AskedByHost
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        None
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
