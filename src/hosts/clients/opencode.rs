//! OpenCode.

use std::path::Path;

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::hooks::{Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, PROGRAM};
use crate::hosts::adapter::switches::{
    Level, Settings, SkillGroups, SkillRule, State, Subject, Switch, Switches, Target,
};
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project};
use crate::support::edit::Edit;

/// OpenCode runs no commands as hooks, so this plugin runs them.
const HOOK_PLUGIN: &str = include_str!("../../../catalog/opencode-plugin.mjs");

pub struct Opencode;

impl Adapter for Opencode {
    /// The file's name is the subagent's, so there is no key for that.
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown_with("mode: subagent")
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        let parts = EntryParts::new(launch, |name| format!("{{env:{name}}}"));
        if let Some(url) = &parts.url {
            return Some(json!({"type": "remote", "url": url, "headers": parts.headers}));
        }
        let mut command = parts.args;
        if let Some(program) = &launch.command {
            command.insert(0, program.clone());
        }
        Some(json!({"type": "local", "command": command, "environment": parts.env}))
    }

    fn register_server(&self, project: &Project<'_>, arguments: &[&str]) -> Vec<Edit> {
        let command = [&[PROGRAM], arguments].concat();
        let entry = json!({"type": "local", "command": command});
        servers::register(project, ".opencode/opencode.jsonc", entry)
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn switches(&self) -> Option<&dyn Switches> {
        Some(self)
    }

    fn plugins(&self) -> Option<&dyn Plugins> {
        None
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        None
    }
}

impl Hooks for Opencode {
    fn register(&self, project: &Project<'_>) -> Vec<Edit> {
        let file = project.repo.join(".opencode/plugins/kitroute.js");
        vec![Edit::file(file, HOOK_PLUGIN)]
    }

    fn reply(&self, _: Moment, text: &str) -> Option<Value> {
        Some(json!({"additionalContext": text}))
    }
}

impl Switches for Opencode {
    fn switch(&self, file: &Path, subject: &Subject<'_>, _: Level) -> Option<Switch> {
        if subject.plugin.is_some() {
            return None;
        }
        let name = subject.name;
        let edit = match subject.kind {
            Kind::Skill => Edit::set(file, &["permission", "skill", name], "deny"),
            Kind::Agent => Edit::set(file, &["agent", name, "disable"], true),
            Kind::Mcp => Edit::set(file, &["mcp", name, "enabled"], false),
            Kind::Harness => return None,
        };
        Some(Switch::off(edit))
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    fn skill_rules(&self, settings: &Settings<'_>) -> Vec<SkillRule> {
        let mut rules = Vec::new();
        for (pattern, value) in settings.keys.path("permission.skill").entries() {
            let Some(value) = value.text() else { continue };
            rules.push(SkillRule {
                target: Target::Pattern(pattern.to_owned()),
                state: State::on_if(value != "deny"),
                edit: Some(Edit::set(
                    settings.file,
                    &["permission", "skill", pattern],
                    value,
                )),
            });
        }
        rules
    }
}
