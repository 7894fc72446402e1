//! GitHub Copilot CLI.

use std::path::Path;

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::hooks::{self, Hooks, Moment, TIMEOUT_SECONDS};
use crate::hosts::adapter::plugins::Plugins;
use crate::hosts::adapter::servers::{self, EntryParts};
use crate::hosts::adapter::switches::{
    Level, Settings, SkillGroups, SkillRule, Subject, Switch, Switches,
};
use crate::hosts::adapter::transcripts::Transcripts;
use crate::hosts::adapter::{Adapter, Project};
use crate::support::edit::Edit;

pub struct Copilot;

impl Adapter for Copilot {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        agent.markdown()
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(EntryParts::new(launch, servers::shell_variable).usual_entry())
    }

    fn register_server(&self, project: &Project<'_>, arguments: &[&str]) -> Vec<Edit> {
        let entry = servers::usual_kitroute_entry(arguments);
        servers::register(project, ".mcp.json", entry)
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

impl Hooks for Copilot {
    fn register(&self, project: &Project<'_>) -> Vec<Edit> {
        let contents = json!({
            "version": 1,
            "hooks": {
                "sessionStart": [hook(project, Moment::Start)],
                "userPromptSubmitted": [hook(project, Moment::Prompt)],
            },
        });
        let file = project.repo.join(".github/hooks/kitroute.json");
        vec![hooks::whole_file(file, &contents)]
    }

    fn reply(&self, _: Moment, text: &str) -> Option<Value> {
        Some(json!({"additionalContext": text}))
    }
}

fn hook(project: &Project<'_>, moment: Moment) -> Value {
    let command = hooks::command(project, moment);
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
            Kind::Agent | Kind::Harness => return None,
        };
        Some(Switch::off(edit))
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        None
    }

    /// Earlier versions wrote the second key.
    fn skill_rules(&self, settings: &Settings<'_>) -> Vec<SkillRule> {
        let mut rules = settings.disabled_list(&["disabledSkills"]);
        rules.extend(settings.disabled_list(&["disabled_skills"]));
        rules
    }
}
