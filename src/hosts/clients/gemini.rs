//! Gemini CLI.

mod calls;
mod extensions;

use std::path::Path;

use serde_json::Value;

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{EventFormat, Hooks, Moment, TIMEOUT_SECONDS};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, ServerSetup};
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, Subject, Switch, SwitchRule, Switches, Target,
};
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::support::edit::Edit;
use crate::support::finding::Finding;

const SETTINGS: &str = ".gemini/settings.json";
const USER_SETTINGS: &str = "{gemini}/settings.json";

const HOOK_FORMAT: EventFormat = EventFormat {
    start_event: "SessionStart",
    prompt_event: "BeforeAgent",
    subagent_event: None,
    // Gemini counts in milliseconds.
    timeout: TIMEOUT_SECONDS * 1000,
};

pub struct Gemini;

impl Adapter for Gemini {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::shell_variable).usual_entry())
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let mut entry = servers::usual_kitroute_entry(&setup.arguments());
        if calls::is_trusted_whole(setup) {
            entry["trust"] = true.into();
        }
        servers::register(project, setup.scope.pick(SETTINGS, USER_SETTINGS), entry)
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
        None
    }
}

impl Hooks for Gemini {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        HOOK_FORMAT.register(project, scope, scope.pick(SETTINGS, USER_SETTINGS))
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        HOOK_FORMAT.reply(moment, text)
    }

    fn approve_tool(&self, _: &str, _: &[String]) -> Option<Value> {
        None
    }
}

impl Switches for Gemini {
    fn switch(&self, file: &Path, subject: &Subject<'_>, _: Level) -> Option<Switch> {
        if subject.plugin.is_some() {
            return None;
        }
        let name = subject.name;
        let edit = match subject.kind {
            Kind::Skill => Edit::add(file, &["skills", "disabled"], name),
            Kind::Agent => Edit::set(file, &["agents", "overrides", name, "enabled"], false),
            Kind::Mcp => Edit::add(file, &["mcp", "excluded"], name),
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
        let mut rules = settings.disabled_list(Target::Skill, &["skills", "disabled"]);
        rules.extend(settings.disabled_list(Target::Server, &["mcp", "excluded"]));
        for (name, agent) in settings.keys.path("agents.overrides").entries() {
            let keys = ["agents", "overrides", name, "enabled"];
            rules.extend(settings.enabled_flag(Target::Agent(name.to_owned()), agent, &keys));
        }
        // `gemini mcp disable` writes a file that holds nothing but servers.
        if settings.file.ends_with("mcp-server-enablement.json") {
            for (name, server) in settings.keys.entries() {
                let target = Target::Server(name.to_owned());
                let rule = settings.enabled_flag(target, server, &[name, "enabled"]);
                rules.extend(rule);
            }
        }
        rules
    }
}
