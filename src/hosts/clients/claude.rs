//! Claude Code.

mod calls;
mod listing;
mod plugins;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{EventFormat, Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, SERVER_NAME, ServerSetup};
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, State, Subject, Switch, SwitchRule, Switches,
    Target,
};
use crate::hosts::adapter::transcripts::{Counted, LineReader, Transcripts};
use crate::hosts::adapter::{Adapter, Project, Scope, state_key};
use crate::hosts::effect::Effect;
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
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

impl Switches for Claude {
    fn switch(&self, file: &Path, subject: &Subject<'_>, level: Level) -> Option<Switch> {
        let name = subject.name;
        let edit = match (subject.kind, subject.plugin) {
            (Kind::Skill, None) => return Some(override_skill(file, name, level)),
            (Kind::Agent, None) => deny_agent(file, name),
            (Kind::Agent, Some(plugin)) => deny_agent(file, &format!("{plugin}:{name}")),
            (Kind::Mcp, None) => deny_server(file, name),
            (Kind::Mcp, Some(plugin)) => deny_server(file, &format!("plugin:{plugin}:{name}")),
            (Kind::Skill, Some(_)) | (Kind::Plugin | Kind::Harness, _) => return None,
        };
        Some(Switch::off(edit))
    }

    fn listing(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> ListingSettings {
        listing::settings(project, findings)
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    fn switch_rules(&self, settings: &Settings<'_>) -> Vec<SwitchRule> {
        let Settings { file, keys, .. } = settings;
        let mut rules = Vec::new();
        for (name, value) in keys.get("skillOverrides").entries() {
            let Some(value) = value.text() else { continue };
            rules.push(SwitchRule {
                target: Target::Skill(name.to_owned()),
                state: State::on_if(!matches!(value, "off" | "user-invocable-only")),
                edit: Some(Edit::set(file, &["skillOverrides", name], value)),
            });
        }
        rules.extend(settings.enabled_plugins());
        let denials = keys.path("permissions.deny").texts();
        rules.extend(denials.filter_map(|(_, denial)| denied_skill(denial)));
        rules.extend(agent_rules(settings));
        rules.extend(server_rules(settings));
        rules
    }
}

/// Earlier versions called the tool that starts a subagent `Task`.
fn agent_rules(settings: &Settings<'_>) -> Vec<SwitchRule> {
    let mut rules = Vec::new();
    for (_, denial) in settings.keys.path("permissions.deny").texts() {
        if let Some(("Agent" | "Task", rest)) = denial.split_once('(')
            && let Some(name) = rest.strip_suffix(')')
        {
            rules.push(SwitchRule {
                target: Target::Agent(name.to_owned()),
                state: State::Off,
                edit: Some(Edit::add(settings.file, &["permissions", "deny"], denial)),
            });
        }
    }
    rules
}

fn server_rules(settings: &Settings<'_>) -> Vec<SwitchRule> {
    let mut rules = Vec::new();
    for denial in settings.keys.get("deniedMcpServers").items() {
        if let Some(name) = denial.get("serverName").text() {
            rules.push(server_rule(name, Some(deny_server(settings.file, name))));
        }
    }
    // `/mcp` writes its switches among the project's state, in the user's own file.
    let state = settings.keys.get("projects").get(&state_key(settings.repo));
    for (_, name) in state.get("disabledMcpServers").texts() {
        rules.push(server_rule(name, None));
    }
    for keys in [settings.keys, state] {
        for (_, name) in keys.get("disabledMcpjsonServers").texts() {
            rules.push(SwitchRule {
                target: Target::ProjectServer(name.to_owned()),
                state: State::Off,
                edit: None,
            });
        }
    }
    rules
}

/// A plugin's server is written `plugin:<plugin>:<server>`.
fn server_rule(name: &str, edit: Option<Edit>) -> SwitchRule {
    SwitchRule {
        target: Target::Server(name.strip_prefix("plugin:").unwrap_or(name).to_owned()),
        state: State::Off,
        edit,
    }
}

/// The rule of `Skill(name)` or `Skill(name *)`, with which a skill stays listed but is refused.
fn denied_skill(denial: &str) -> Option<SwitchRule> {
    let pattern = denial.strip_prefix("Skill(")?.strip_suffix(')')?;
    Some(SwitchRule {
        target: Target::SkillPattern(pattern.trim_end_matches(" *").to_owned()),
        state: State::Denied,
        edit: None,
    })
}

fn override_skill(file: &Path, name: &str, level: Level) -> Switch {
    let (value, effect) = match level {
        Level::NameOnly => ("name-only", Effect::NameOnly),
        Level::Hidden => ("user-invocable-only", Effect::UserInvocableOnly),
        Level::Off => ("off", Effect::Off),
    };
    Switch {
        edit: Edit::set(file, &["skillOverrides", name], value),
        effect,
    }
}

fn deny_agent(file: &Path, name: &str) -> Edit {
    Edit::add(file, &["permissions", "deny"], format!("Agent({name})"))
}

fn deny_server(file: &Path, name: &str) -> Edit {
    Edit::add(file, &["deniedMcpServers"], json!({"serverName": name}))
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
