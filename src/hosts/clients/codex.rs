//! Codex.

mod calls;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::hosts::adapter::agents::{Agent, AgentFile};
use crate::hosts::adapter::calls::Calls;
use crate::hosts::adapter::hooks::{EventFormat, Hooks, Moment};
use crate::hosts::adapter::plugins::{PluginFolder, Plugins, file_name, subfolders};
use crate::hosts::adapter::servers::{self, SERVER_NAME, STAND_IN, ServerSetup};
use crate::hosts::adapter::switches::{
    GroupSwitch, Level, ListingSettings, Settings, SkillGroups, State, Subject, Switch, SwitchRule,
    Switches, Target,
};
use crate::hosts::adapter::transcripts::{Counted, LineReader, Transcripts};
use crate::hosts::adapter::{Adapter, Project, Scope};
use crate::hosts::effect::Effect;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::text;
use crate::support::tree::Node;

/// This much of the hash of a repository's path tells apart the profiles of folders with one name.
const PROFILE_HASH_DIGITS: usize = 4;

const USER_CONFIG: &str = "{codex}/config.toml";

pub struct Codex;

impl Adapter for Codex {
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile {
        AgentFile {
            name: format!("{}.toml", agent.slug),
            text: format!(
                "{}name = {}\ndescription = {}\ndeveloper_instructions = {}\n",
                agent.comment,
                toml::Value::from(agent.slug),
                toml::Value::from(agent.description),
                toml::Value::from(agent.instructions),
            ),
        }
    }

    fn server_entry(&self, launch: &Launch) -> Option<Value> {
        Some(match &launch.url {
            Some(url) => remote_entry(url, launch),
            None => servers::with_fixed_values(
                json!({"command": launch.command, "args": launch.args, "env_vars": launch.env}),
                launch,
            ),
        })
    }

    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit> {
        let place = setup.scope.pick(".codex/config.toml", USER_CONFIG);
        let variables = calls::server_variables();
        let mut entry = servers::usual_kitroute_entry(&setup.arguments());
        entry["env_vars"] = variables.clone().into();
        let mut edits = servers::register(project, place, entry);
        // The user's own entry stays, and only gains the variables.
        if setup.is_users_own
            && let Some(file) = project.locate(place)
            && calls::starts_a_program(&file)
        {
            let keys = ["mcp_servers", SERVER_NAME, "env_vars"];
            edits.push(Edit::set(&file, &keys, variables));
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

/// Codex has keys of their own for the headers that come from variables.
fn remote_entry(url: &str, launch: &Launch) -> Value {
    let mut entry = json!({"url": url});
    for (name, value) in &launch.headers {
        let scheme_and_variable = value
            .strip_suffix('}')
            .and_then(|value| value.split_once("${"));
        match scheme_and_variable {
            Some(("Bearer ", variable)) => entry["bearer_token_env_var"] = variable.into(),
            Some((_, variable)) => entry["env_http_headers"][name] = variable.into(),
            None => entry["http_headers"][name] = value.as_str().into(),
        }
    }
    entry
}

impl Hooks for Codex {
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit> {
        let place = scope.pick(".codex/hooks.json", "{codex}/hooks.json");
        EventFormat::USUAL.register(project, scope, place)
    }

    fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        EventFormat::USUAL.reply(moment, text)
    }

    fn approve_tool(&self, _: &str, _: &[String]) -> Option<Value> {
        None
    }
}

impl Switches for Codex {
    fn switch(&self, file: &Path, subject: &Subject<'_>, _: Level) -> Option<Switch> {
        if subject.kind != Kind::Mcp || subject.plugin.is_some() {
            return None;
        }
        let name = subject.name;
        if subject.is_in_project {
            let edit = Edit::set(file, &["mcp_servers", name, "enabled"], false);
            return Some(Switch::off(edit));
        }
        // Codex refuses to start on an entry with no transport, which this would be once the user's
        // own entry is gone.
        let entry = if subject.is_remote {
            json!({"enabled": false, "url": format!("http://localhost/{STAND_IN}")})
        } else {
            json!({"enabled": false, "command": STAND_IN})
        };
        Some(Switch::off(Edit::set(file, &["mcp_servers", name], entry)))
    }

    fn listing(&self, _: &Project<'_>, _: &mut Vec<Finding>) -> ListingSettings {
        ListingSettings::default()
    }

    fn skill_groups(&self) -> Option<&dyn SkillGroups> {
        Some(self)
    }

    fn switch_rules(&self, settings: &Settings<'_>) -> Vec<SwitchRule> {
        let mut rules = Vec::new();
        // Codex ignores a project's switches for single skills.
        if settings.is_users {
            let entries = settings.keys.path("skills.config").items();
            rules.extend(entries.iter().filter_map(skill_rule));
        }
        for (key, plugin) in settings.keys.get("plugins").entries() {
            let target = Target::Plugin(key.to_owned());
            rules.extend(settings.enabled_flag(target, plugin, &["plugins", key, "enabled"]));
        }
        for (name, entry) in settings.keys.get("mcp_servers").entries() {
            if !servers::is_stand_in(entry) {
                let target = Target::Server(name.to_owned());
                let keys = ["mcp_servers", name, "enabled"];
                rules.extend(settings.enabled_flag(target, entry, &keys));
            }
        }
        rules
    }
}

/// The rule of one `[[skills.config]]`, which has a `path` or a `name`.
fn skill_rule(entry: &Node) -> Option<SwitchRule> {
    let target = match entry.get("path").text() {
        Some(path) => Target::SkillPath(path.into()),
        None => Target::Skill(entry.get("name").text()?.to_owned()),
    };
    Some(SwitchRule {
        target,
        state: State::on_if(entry.get("enabled").flag()?),
        edit: None,
    })
}

impl SkillGroups for Codex {
    fn unlist_all(&self, file: &Path) -> GroupSwitch {
        GroupSwitch {
            switch: Switch {
                edit: Edit::set(file, &["skills", "include_instructions"], false),
                effect: Effect::Unlisted,
            },
            reason: "Served on demand; Codex lists all skills or none",
            note: None,
        }
    }

    /// Codex ignores a project's switches for skills, but obeys those of a profile.
    fn switch_off(&self, project: &Project<'_>, skills: &[&Path]) -> Option<GroupSwitch> {
        let name = profile_name(project.repo);
        let file = project.locate(&format!("{{codex}}/{name}.config.toml"))?;
        let mut profile = "# Written by `kitroute apply`.\n".to_owned();
        for skill in skills {
            let path = toml::Value::from(skill.to_string_lossy().as_ref());
            profile += &format!("\n[[skills.config]]\npath = {path}\nenabled = false\n");
        }
        Some(GroupSwitch {
            switch: Switch {
                edit: Edit::file(file, profile),
                effect: Effect::OffInProfile,
            },
            reason: "For another stack, or ruled out by a page",
            note: Some(format!(
                "Codex has no project switch for a skill. \
                 Start it with `codex -p {name}` to leave these out."
            )),
        })
    }
}

fn profile_name(repo: &Path) -> String {
    let folder = text::slug(&file_name(repo)).replace(|c: char| !c.is_ascii(), "");
    let hash = text::sha256(repo.as_os_str().as_encoded_bytes());
    format!("kitroute-{folder}-{}", &hash[..PROFILE_HASH_DIGITS])
}

impl Plugins for Codex {
    /// The cache holds `<marketplace>/<plugin>/<version>`, and only the newest version is in use.
    fn installed(&self, project: &Project<'_>, _: &mut Vec<Finding>) -> Vec<PluginFolder> {
        let Some(cache) = project.locate("{codex}/plugins/cache") else {
            return Vec::new();
        };
        let mut plugins = Vec::new();
        for marketplace in subfolders(&cache) {
            for plugin in subfolders(&marketplace) {
                let versions = subfolders(&plugin).into_iter();
                if let Some(newest) = versions.max_by_key(|folder| version_numbers(folder)) {
                    plugins.push(PluginFolder {
                        name: file_name(&plugin),
                        marketplace: file_name(&marketplace),
                        path: newest,
                        ..PluginFolder::default()
                    });
                }
            }
        }
        plugins
    }

    fn disable(&self, file: &Path, key: &str) -> Option<Edit> {
        Some(Edit::set(file, &["plugins", key, "enabled"], false))
    }
}

/// The parts of a folder's name, such as `1.10.2`. A part that is not a number counts as 0.
fn version_numbers(folder: &Path) -> Vec<u64> {
    file_name(folder)
        .split('.')
        .map(|part| part.parse().unwrap_or(0))
        .collect()
}

impl Transcripts for Codex {
    fn reader<'a>(&self, _: &'a Counted) -> Box<dyn LineReader + 'a> {
        Box::new(transcripts::Reader::new())
    }

    fn more_instructions(&self, _: &Project<'_>) -> Vec<PathBuf> {
        Vec::new()
    }
}
