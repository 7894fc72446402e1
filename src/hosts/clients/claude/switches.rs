//! The settings by which Claude Code switches a helper off: writing kitroute's, and reading the
//! user's.

use std::path::Path;

use serde_json::json;

use super::Claude;
use super::listing::{self, override_skill};
use crate::helper::Kind;
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, State, Subject, Switch, SwitchRule, Switches,
    Target,
};
use crate::hosts::adapter::{Project, state_key};
use crate::support::edit::Edit;
use crate::support::finding::Finding;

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

fn deny_agent(file: &Path, name: &str) -> Edit {
    Edit::add(file, &["permissions", "deny"], format!("Agent({name})"))
}

fn deny_server(file: &Path, name: &str) -> Edit {
    Edit::add(file, &["deniedMcpServers"], json!({"serverName": name}))
}
