//! Each host's way to switch a helper off for one project. `docs/hosts.md` says which were seen to work.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::effect::Effect;
use super::plugins::Plugin;
use super::{Host, locate, servers};
use crate::helper::Kind;
use crate::support::config_file::read_config;
use crate::support::edit::{Action, Edit};
use crate::support::env::Env;
use crate::support::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// The model still sees its name.
    NameOnly,
    /// The model does not see it, but the user can still type it.
    Unlisted,
    Off,
}

/// A helper as one host knows it.
pub struct Subject<'a> {
    pub kind: Kind,
    pub name: String,
    pub plugin: Option<&'a Plugin>,
    /// For a server: it is reached at an address, and the project's own config defines it.
    pub is_remote: bool,
    pub is_projects: bool,
}

/// The file that holds a host's switches; None if it has none.
pub fn file(host: Host, repo: &Path) -> Option<PathBuf> {
    Some(repo.join(match host {
        Host::Claude => ".claude/settings.local.json",
        Host::Codex => ".codex/config.toml",
        Host::Gemini => ".gemini/settings.json",
        Host::Copilot => ".github/copilot/settings.local.json",
        Host::Opencode => ".opencode/opencode.jsonc",
        Host::Cursor | Host::Vscode | Host::ClaudeDesktop => return None,
    }))
}

/// The edit that switches `subject` off, and what to call it. None if the host has no such switch.
pub fn switch(
    host: Host,
    repo: &Path,
    subject: &Subject<'_>,
    level: Level,
) -> Option<(Edit, Effect)> {
    let (file, name) = (&file(host, repo)?, subject.name.as_str());
    let edit = match (host, subject.kind, subject.plugin) {
        (Host::Claude, Kind::Skill, None) => {
            let value = match level {
                Level::NameOnly => Effect::NameOnly,
                Level::Unlisted => Effect::UserInvocableOnly,
                Level::Off => Effect::Off,
            };
            return Some((
                Edit::set(file, &["skillOverrides", name], value.to_string()),
                value,
            ));
        }
        (Host::Claude, Kind::Agent, plugin) => {
            let prefix = plugin
                .map(|plugin| format!("{}:", plugin.name))
                .unwrap_or_default();
            Edit::add(
                file,
                &["permissions", "deny"],
                format!("Agent({prefix}{name})"),
            )
        }
        (Host::Claude, Kind::Mcp, plugin) => {
            let prefix = plugin
                .map(|plugin| format!("plugin:{}:", plugin.name))
                .unwrap_or_default();
            Edit::add(
                file,
                &["deniedMcpServers"],
                json!({"serverName": format!("{prefix}{name}")}),
            )
        }
        (.., Some(_)) => return None,
        (Host::Codex, Kind::Mcp, _) if subject.is_projects => {
            Edit::set(file, &["mcp_servers", name, "enabled"], false)
        }
        (Host::Codex, Kind::Mcp, _) => {
            // Codex refuses to start on an entry with no transport, as this would be once the user's own is gone.
            let (key, stand_in) = if subject.is_remote {
                ("url", format!("http://localhost/{}", servers::STAND_IN))
            } else {
                ("command", servers::STAND_IN.to_owned())
            };
            Edit::set(
                file,
                &["mcp_servers", name],
                json!({"enabled": false, key: stand_in}),
            )
        }
        (Host::Gemini, Kind::Skill, _) => Edit::add(file, &["skills", "disabled"], name),
        (Host::Gemini, Kind::Agent, _) => {
            Edit::set(file, &["agents", "overrides", name, "enabled"], false)
        }
        (Host::Gemini, Kind::Mcp, _) => Edit::add(file, &["mcp", "excluded"], name),
        (Host::Copilot, Kind::Skill, _) => Edit::add(file, &["disabledSkills"], name),
        (Host::Copilot, Kind::Mcp, _) => Edit::add(file, &["disabledMcpServers"], name),
        (Host::Opencode, Kind::Skill, _) => Edit::set(file, &["permission", "skill", name], "deny"),
        (Host::Opencode, Kind::Agent, _) => Edit::set(file, &["agent", name, "disable"], true),
        (Host::Opencode, Kind::Mcp, _) => Edit::set(file, &["mcp", name, "enabled"], false),
        _ => return None,
    };
    Some((edit, Effect::Off))
}

pub fn disable_plugin(plugin: &Plugin, repo: &Path) -> Option<Edit> {
    let (file, key) = (
        &file(plugin.host, repo)?,
        format!("{}@{}", plugin.name, plugin.marketplace),
    );
    Some(match plugin.host {
        Host::Codex => Edit::set(file, &["plugins", &key, "enabled"], false),
        _ => Edit::set(file, &["enabledPlugins", &key], false),
    })
}

/// Codex lists all skills or none for a project.
pub fn codex_unlist(repo: &Path) -> Option<Edit> {
    Some(Edit::set(
        &file(Host::Codex, repo)?,
        &["skills", "include_instructions"],
        false,
    ))
}

/// Codex ignores a project's switches for skills, but obeys those of a profile. Gives the profile's name too.
pub fn codex_profile(env: &Env, repo: &Path, skills: &[&Path]) -> Option<(Edit, String)> {
    let folder = text::slug(&repo.file_name().unwrap_or_default().to_string_lossy())
        .replace(|c: char| !c.is_ascii(), "");
    let name = format!(
        "kitroute-{folder}-{}",
        &text::sha256(repo.as_os_str().as_encoded_bytes())[..4]
    );
    let table = |skill: &&Path| {
        format!(
            "\n[[skills.config]]\npath = {}\nenabled = false\n",
            toml::Value::from(skill.to_string_lossy().as_ref())
        )
    };
    let profile = format!(
        "# Written by `kitroute apply`.\n{}",
        skills.iter().map(table).collect::<String>()
    );
    Some((
        Edit::file(
            locate(env, repo, &format!("{{codex}}/{name}.config.toml"))?,
            profile,
        ),
        name,
    ))
}

/// The host's other settings, in which the user may have decided what a switch would overrule.
pub struct OwnSettings(Vec<crate::support::tree::Node>);

impl OwnSettings {
    pub fn read(host: Host, env: &Env, repo: &Path) -> Self {
        let places: &[&str] = match host {
            Host::Claude => &[".claude/settings.json", "{claude}/settings.json"],
            Host::Gemini => &["{home}/.gemini/settings.json"],
            Host::Opencode => &[
                "opencode.json",
                "opencode.jsonc",
                ".opencode/opencode.json",
                "{config}/opencode/opencode.json",
            ],
            _ => &[],
        };
        Self(
            places
                .iter()
                .filter_map(|place| read_config(&locate(env, repo, place)?).ok())
                .collect(),
        )
    }

    pub fn decide(&self, edit: &Edit) -> bool {
        // Installing a plugin or a server marks it as enabled, which is no choice about this project.
        let Action::Set(keys, _) = &edit.action else {
            return false;
        };
        let is_install_mark = matches!(
            keys.first().map(String::as_str),
            Some("enabledPlugins" | "mcp")
        );
        !is_install_mark
            && self.0.iter().any(|settings| {
                !keys
                    .iter()
                    .fold(settings, |node, key| node.get(key))
                    .is_null()
            })
    }
}

/// What the user must know for the switches to take effect.
pub fn caveat(host: Host) -> &'static str {
    match host {
        Host::Claude => "Restart Claude Code for every change to count.",
        Host::Codex => "Restart Codex. It ignores a project's settings until you trust the folder.",
        Host::Gemini => {
            "Restart Gemini CLI. It ignores a project's settings until you trust the folder."
        }
        Host::Copilot => {
            "Restart Copilot CLI, and trust the folder. `copilot -p` still lists disabled skills."
        }
        Host::Opencode => "Restart OpenCode.",
        Host::Cursor => {
            "Cursor has no switches in files. Use `agent mcp disable NAME` or its settings for servers."
        }
        Host::Vscode => {
            "VS Code has no switches in files. Use the workspace toggle in its list of MCP servers."
        }
        Host::ClaudeDesktop => {
            "Claude Desktop has no projects. Use its settings to switch a server off everywhere."
        }
    }
}
