//! GitHub Copilot CLI.

mod calls;
mod plugins;

use std::path::Path;

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{self, Hooks, Moment, TIMEOUT_SECONDS};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts, ServerSetup};
use crate::hosts::adapter::switches::{
    Level, ListingSettings, Settings, SkillGroups, Subject, Switch, SwitchRule, Switches, Target,
};
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::support::edit::Edit;
use crate::support::finding::Finding;

pub struct Copilot;

impl Adapter for Copilot {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::shell_variable).usual_entry())
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let entry = servers::usual_kitroute_entry(&setup.arguments());
        let place = setup.scope.pick(".mcp.json", "{copilot}/mcp-config.json");
        servers::register(project, place, entry)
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

impl Hooks for Copilot {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        let contents = json!({
            "version": 1,
            "hooks": {
                "sessionStart": [hook(project, scope, Moment::Start)],
                "userPromptSubmitted": [hook(project, scope, Moment::Prompt)],
            },
        });
        let folder = scope.pick(".github", "{copilot}");
        hooks::whole_file(project, &format!("{folder}/hooks/kitroute.json"), &contents)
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

fn hook(project: &Project<'_>, scope: Scope, moment: Moment) -> Value {
    let command = hooks::command(project, scope, moment);
    json!({
        "type": "command",
        "bash": command,
        "powershell": command,
        "timeoutSec": TIMEOUT_SECONDS,
    })
}

impl Switches for Copilot {
    fn switch(&self, file: &Path, subject: &Subject<'_>, _: Level) -> Option<Switch> {
        if subject.plugin.is_some() {
            return None;
        }
        let name = subject.name;
        let edit = match subject.kind {
            Kind::Skill => Edit::add(file, &["disabledSkills"], name),
            Kind::Mcp => Edit::add(file, &["disabledMcpServers"], name),
            Kind::Agent | Kind::Plugin | Kind::Harness => return None,
        };
        Some(Switch::off(edit))
    }

    fn listing(&self, _: &Project<'_>, _: &mut Vec<Finding>) -> ListingSettings {
        ListingSettings::default()
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    /// Earlier versions wrote the second key.
    fn switch_rules(&self, settings: &Settings<'_>) -> Vec<SwitchRule> {
        let mut rules = settings.disabled_list(Target::Skill, &["disabledSkills"]);
        rules.extend(settings.disabled_list(Target::Skill, &["disabled_skills"]));
        rules.extend(settings.disabled_list(Target::Server, &["disabledMcpServers"]));
        rules.extend(settings.enabled_plugins());
        rules
    }
}
