//! Claude Code.

mod calls;
mod listing;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{EventFormat, Hooks, Moment};
use crate::hosts::adapter::plugins::{PluginFolder, Plugins};
use crate::hosts::adapter::servers::{self, EntryParts, SERVER_NAME, ServerSetup};
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, SkillRule, State, Subject, Switch, Switches,
    Target,
};
use crate::hosts::adapter::transcripts::{Counted, LineReader, Transcripts};
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::hosts::effect::Effect;
use crate::support::config_file::read_config;
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::finding::{Code, Finding};
use crate::support::git_folder;
use crate::support::tree::Node;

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
            let key = calls::state_key(project);
            let key = key.to_string_lossy();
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
            (Kind::Skill, Some(_)) | (Kind::Harness, _) => return None,
        };
        Some(Switch::off(edit))
    }

    fn listing(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> ListingSettings {
        listing::settings(project, findings)
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    fn skill_rules(&self, settings: &Settings<'_>) -> Vec<SkillRule> {
        let Settings { file, keys, .. } = settings;
        let mut rules = Vec::new();
        for (name, value) in keys.get("skillOverrides").entries() {
            let Some(value) = value.text() else { continue };
            rules.push(SkillRule {
                target: Target::Name(name.to_owned()),
                state: State::on_if(!matches!(value, "off" | "user-invocable-only")),
                edit: Some(Edit::set(file, &["skillOverrides", name], value)),
            });
        }
        for (key, value) in keys.get("enabledPlugins").entries() {
            let Some(is_on) = value.flag() else { continue };
            rules.push(SkillRule {
                target: Target::Plugin(key.to_owned()),
                state: State::on_if(is_on),
                edit: Some(Edit::set(file, &["enabledPlugins", key], is_on)),
            });
        }
        let denials = keys.path("permissions.deny").texts();
        rules.extend(denials.filter_map(|(_, denial)| denied_skill(denial)));
        rules
    }
}

/// The rule of `Skill(name)` or `Skill(name *)`, with which a skill stays listed but is refused.
fn denied_skill(denial: &str) -> Option<SkillRule> {
    let pattern = denial.strip_prefix("Skill(")?.strip_suffix(')')?;
    Some(SkillRule {
        target: Target::Pattern(pattern.trim_end_matches(" *").to_owned()),
        state: State::Denied,
        edit: None,
    })
}

fn override_skill(file: &Path, name: &str, level: Level) -> Switch {
    let (value, effect) = match level {
        Level::NameOnly => ("name-only", Effect::NameOnly),
        Level::Unlisted => ("user-invocable-only", Effect::UserInvocableOnly),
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

impl Plugins for Claude {
    fn manifest(&self) -> &'static str {
        ".claude-plugin/plugin.json"
    }

    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
        let Some(list_file) = project.locate("{claude}/plugins/installed_plugins.json") else {
            return Vec::new();
        };
        let list = match read_config(&list_file) {
            Ok(list) => list,
            Err(finding) => {
                findings.push(finding);
                return Vec::new();
            }
        };
        let settings = user_settings(project);
        let mut plugins = Vec::new();
        for (key, installs) in list.get("plugins").entries() {
            // A plugin that the user has disabled everywhere is as good as not installed.
            if settings.get("enabledPlugins").get(key).flag() == Some(false) {
                continue;
            }
            let Some(path) = install_path(installs, project.repo) else {
                continue;
            };
            if !path.is_dir() {
                let message = format!(
                    "the folder of plugin `{key}` is gone; install the plugin again, or remove it"
                );
                findings.push(Finding::new(Code::DanglingLink, &list_file, message));
                continue;
            }
            let (name, marketplace) = key.split_once('@').unwrap_or((key, ""));
            plugins.push(PluginFolder {
                name: name.to_owned(),
                marketplace: marketplace.to_owned(),
                path,
            });
        }
        plugins
    }

    fn disable(&self, file: &Path, key: &str) -> Edit {
        Edit::set(file, &["enabledPlugins", key], false)
    }
}

/// Settings that cannot be read disable no plugin. `apply` reports them.
fn user_settings(project: &Project<'_>) -> Node {
    project
        .locate("{claude}/settings.json")
        .and_then(|file| read_config(&file).ok())
        .unwrap_or_default()
}

/// The folder of a plugin's first install that is for every project, or for `repo`.
fn install_path(installs: &Node, repo: &Path) -> Option<PathBuf> {
    // Version 1 of the file has one object where version 2 has a list.
    installs
        .items()
        .iter()
        .chain([installs])
        .filter(|install| applies_to(install, repo))
        .find_map(|install| install.get("installPath").text())
        .map(PathBuf::from)
}

fn applies_to(install: &Node, repo: &Path) -> bool {
    match install.get("projectPath").text() {
        Some(path) => Path::new(path)
            .canonicalize()
            .is_ok_and(|path| path == repo),
        None => true,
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
        let main_file = disk::read_text(&project.repo.join("CLAUDE.md"));
        if main_file.is_ok_and(|text| text.contains("@AGENTS.md")) {
            files.push(project.repo.join("AGENTS.md"));
        }
        files
    }
}
