//! OpenCode.

mod calls;

use std::path::Path;

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{Hooks, Moment};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, PROGRAM, ServerSetup};
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, State, Subject, Switch, SwitchRule, Switches,
    Target,
};
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::support::edit::Edit;
use crate::support::finding::Finding;

/// OpenCode runs no commands as hooks, so this plugin runs them.
const HOOK_PLUGIN: &str = include_str!("../../../catalog/opencode-plugin.mjs");

const CONFIG: &str = ".opencode/opencode.jsonc";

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

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let command = [vec![PROGRAM], setup.arguments()].concat();
        let entry = json!({"type": "local", "command": command});
        servers::register(
            project,
            setup.scope.pick(CONFIG, user_config(project)),
            entry,
        )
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
        None
    }

    fn transcripts(&self) -> Option<&dyn Transcripts> {
        None
    }
}

/// The place of the user's config, under whichever of its two names it has.
fn user_config(project: &Project<'_>) -> &'static str {
    let with_comments = "{config}/opencode/opencode.jsonc";
    if project
        .locate(with_comments)
        .is_some_and(|file| file.exists())
    {
        with_comments
    } else {
        "{config}/opencode/opencode.json"
    }
}

impl Hooks for Opencode {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        let (place, text) = match scope {
            Scope::Project => (".opencode/plugins/kitroute.js", HOOK_PLUGIN.to_owned()),
            Scope::User => (
                // With a name of its own, it is never taken for a copy of the project's plugin.
                "{config}/opencode/plugins/kitroute-user.js",
                HOOK_PLUGIN.replace(r#""--host""#, r#""--user", "--host""#),
            ),
        };
        match project.locate(place) {
            Some(file) => vec![Edit::file(file, text)],
            None => Vec::new(),
        }
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Start | Moment::Prompt => Some(json!({"additionalContext": text})),
            Moment::Subagent => None,
        }
    }

    fn approve_tool(&self, _: &str, _: &[String]) -> Option<Value> {
        None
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
            Kind::Plugin | Kind::Harness => return None,
        };
        Some(Switch::off(edit))
    }

    fn listing(&self, _: &Project<'_>, _: &mut Vec<Finding>) -> ListingSettings {
        ListingSettings::default()
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    fn switch_rules(&self, settings: &Settings<'_>) -> Vec<SwitchRule> {
        let mut rules = Vec::new();
        for (pattern, value) in settings.keys.path("permission.skill").entries() {
            let Some(value) = value.text() else { continue };
            rules.push(SwitchRule {
                target: Target::SkillPattern(pattern.to_owned()),
                state: State::on_if(value != "deny"),
                edit: Some(Edit::set(
                    settings.file,
                    &["permission", "skill", pattern],
                    value,
                )),
            });
        }
        for (name, agent) in settings.keys.get("agent").entries() {
            if let Some(is_off) = agent.get("disable").flag() {
                rules.push(SwitchRule {
                    target: Target::Agent(name.to_owned()),
                    state: State::on_if(!is_off),
                    edit: Some(Edit::set(
                        settings.file,
                        &["agent", name, "disable"],
                        is_off,
                    )),
                });
            }
        }
        for (name, server) in settings.keys.get("mcp").entries() {
            let target = Target::Server(name.to_owned());
            rules.extend(settings.enabled_flag(target, server, &["mcp", name, "enabled"]));
        }
        rules
    }
}
