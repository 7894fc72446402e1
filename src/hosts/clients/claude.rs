//! Claude Code.

mod calls;
mod listing;
mod plugins;
mod switches;
mod transcripts;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{EventFormat, Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, SERVER_NAME, ServerSetup};
use crate::hosts::adapter::switches::Switches;
use crate::hosts::adapter::transcripts::{Counted, LineReader, Transcripts};
use crate::hosts::adapter::{Adapter, Project, Scope, state_key};
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::git_folder;

/// The project's settings that are one person's, and not the team's.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

const USER_SETTINGS: &str = "{claude}/settings.json";

/// Holds the user's servers, and what Claude Code remembers of each project.
const STATE: &str = "{claude-state}/.claude.json";

const HOOK_FORMAT: EventFormat = EventFormat {
    subagent_event: Some("SubagentStart"),
    ..EventFormat::USUAL
};

pub struct Claude;

impl Adapter for Claude {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::shell_variable).usual_entry())
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let entry = servers::usual_kitroute_entry(&setup.arguments());
        if setup.scope == Scope::User {
            return servers::register(project, STATE, entry);
        }
        let mut edits = servers::register(project, ".mcp.json", entry.clone());
        // A server in `.mcp.json` does not start until it is approved.
        let settings = project.repo.join(LOCAL_SETTINGS);
        edits.push(Edit::add(
            &settings,
            &["enabledMcpjsonServers"],
            SERVER_NAME,
        ));
        // Another worktree has `.mcp.json` only once it is committed and merged, but all of them
        // share the servers that are private to the project.
        if git_folder::has_siblings(project.repo)
            && !setup.is_users_own
            && let Some(state) = project.locate(STATE)
        {
            let key = state_key(project.repo);
            let keys = ["projects", &key, "mcpServers", SERVER_NAME];
            edits.push(Edit::set(&state, &keys, entry));
        }
        edits
    }

    fn calls(&self) -> &dyn Calls {
        self
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn switches(&self) -> Option<&dyn Switches> {
        Some(self)
    }

    fn plugins(&self) -> Option<&dyn Plugins> {
        Some(self)
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        Some(self)
    }
}

impl Hooks for Claude {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        HOOK_FORMAT.register(project, scope, scope.pick(LOCAL_SETTINGS, USER_SETTINGS))
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        HOOK_FORMAT.reply(moment, text)
    }

    fn approve_tool(&self, tool: &str, allowed: &[String]) -> Option<Value> {
        if !calls::is_plugin_tool(tool, allowed) {
            return None;
        }
        let decision = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow"});
        Some(json!({"hookSpecificOutput": decision}))
    }
}

impl Transcripts for Claude {
    fn reader<'a>(&self, counted: &'a Counted) -> Box<dyn LineReader + 'a> {
        Box::new(transcripts::Reader::new(counted))
    }

    fn more_instructions(&self, project: &Project<'_>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for folder in project.locate_all(&[".claude/rules", "{claude}/rules"]) {
            files.extend(disk::files_in(&folder, "md"));
        }
        let main_file = disk::read_in_repo(project.repo, "CLAUDE.md");
        if main_file.is_ok_and(|text| text.contains("@AGENTS.md")) {
            files.push(project.repo.join("AGENTS.md"));
        }
        files
    }
}
