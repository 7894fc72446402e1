//! The folders and config files in which helpers are looked for.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config::Config;
use crate::helper::Kind;
use crate::hosts::plugins::{self, Plugin};
use crate::hosts::{self, Host};
use crate::support::config_file::read_config;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::text;

pub struct Root {
    pub path: PathBuf,
    pub holds: Holds,
    pub scope: Scope,
    /// A short name, such as `user-claude`.
    pub label: String,
    /// The hosts that look here.
    pub hosts: Vec<Host>,
    pub plugin: Option<Plugin>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holds {
    /// Folders with a `SKILL.md`.
    Skills,
    /// Claude Code's skills of one file.
    Commands,
    Agents,
    /// A config file, with the servers under this key.
    Servers(String),
}

impl Holds {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Skills | Self::Commands => Kind::Skill,
            Self::Agents => Kind::Agent,
            Self::Servers(_) => Kind::Mcp,
        }
    }
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    Configured,
    User,
    Plugin,
}

/// The roots that exist, in order of precedence. `focus` is the folder of `repo` that the user is in.
pub fn roots(
    env: &Env,
    repo: &Path,
    focus: &str,
    config: &Config,
    findings: &mut Vec<Finding>,
) -> Vec<Root> {
    let mut roots = Vec::new();
    let mut add = |root: Root| match roots
        .iter_mut()
        .find(|known: &&mut Root| known.path == root.path && known.holds == root.holds)
    {
        Some(known) => known.hosts.extend(root.hosts),
        None if root.path.symlink_metadata().is_ok() => roots.push(root),
        None => {}
    };
    let root = |path, holds, scope, label, host| Root {
        path,
        holds,
        scope,
        label,
        hosts: Vec::from_iter(host),
        plugin: None,
    };

    let every_place = Host::all().flat_map(|host| {
        let places = host.places();
        let servers = Holds::Servers(places.servers_key.clone());
        let lists = [
            (&places.skills, Holds::Skills),
            (&places.commands, Holds::Commands),
            (&places.agents, Holds::Agents),
            (&places.servers, servers),
        ];
        lists.into_iter().flat_map(move |(list, holds)| {
            list.iter()
                .map(move |place| (Some(host), place.as_str(), holds.clone()))
        })
    });
    let (users, projects): (Vec<_>, Vec<_>) =
        every_place.partition(|(_, place, _)| hosts::is_users(place));
    // The user's come first here, so that a repository at the home folder does not make them the project's.
    for (host, place, holds) in users {
        if let Some(path) = hosts::locate(env, repo, place) {
            add(root(path, holds, Scope::User, label("user", place), host));
        }
    }
    // Hosts look in every folder from the working one up to the repository's root.
    for folder in Path::new(focus).ancestors() {
        for (host, place, holds) in [(None, ".skills", Holds::Skills)].iter().chain(&projects) {
            let label = label(&format!("project {}", folder.display()), place);
            add(root(
                repo.join(folder).join(place),
                holds.clone(),
                Scope::Project,
                label,
                *host,
            ));
        }
    }
    for (folders, holds) in [
        (&config.skills_dirs, Holds::Skills),
        (&config.agents_dirs, Holds::Agents),
    ] {
        for folder in folders {
            if !folder.exists() {
                findings.push(Finding::missing_folder(folder));
            }
            let scope = if folder.starts_with(repo) {
                Scope::Project
            } else {
                Scope::Configured
            };
            let label = text::slug(&folder.file_name().unwrap_or_default().to_string_lossy());
            add(root(folder.clone(), holds.clone(), scope, label, None));
        }
    }
    for plugin in plugins::installed(env, repo, findings) {
        for (path, holds) in contents(&plugin.folder, findings) {
            let label = text::slug(&format!(
                "plugin {} {} {}",
                text::label(&plugin.host),
                plugin.marketplace,
                plugin.name
            ));
            add(Root {
                plugin: Some(plugin.clone()),
                ..root(path, holds, Scope::Plugin, label, Some(plugin.host))
            });
        }
    }
    roots.sort_by_key(|root| root.scope);
    roots
}

/// `user-claude` for `{claude}/skills`, `project-agents` for `.agents/skills`.
fn label(scope: &str, place: &str) -> String {
    let place = ["{home}", "{config}", "{apps}"]
        .iter()
        .fold(place, |place, base| place.trim_start_matches(base));
    let folder = place
        .trim_start_matches('/')
        .split('/')
        .next()
        .unwrap_or(place);
    let what = if place.ends_with("/commands") {
        "commands"
    } else {
        ""
    };
    text::slug(&format!("{scope} {folder} {what}"))
}

/// A plugin's usual folders, and those that its manifest adds.
fn contents(plugin: &Path, findings: &mut Vec<Finding>) -> Vec<(PathBuf, Holds)> {
    let servers = Holds::Servers("mcpServers".to_owned());
    let parts = [
        ("skills", "skills", Holds::Skills),
        ("commands", "commands", Holds::Commands),
        ("agents", "agents", Holds::Agents),
        ("mcpServers", ".mcp.json", servers.clone()),
    ];
    let mut contents: Vec<_> = parts
        .iter()
        .map(|(_, usual, holds)| (plugin.join(usual), holds.clone()))
        .collect();
    for file in
        [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"].map(|file| plugin.join(file))
    {
        let manifest = read_config(&file)
            .map_err(|finding| findings.push(finding))
            .unwrap_or_default();
        for (key, _, holds) in &parts {
            contents.extend(
                manifest
                    .get(key)
                    .texts()
                    .map(|(_, path)| (plugin.join(path).components().collect(), holds.clone())),
            );
        }
        if manifest.get("mcpServers").is_map() {
            contents.push((file, servers.clone()));
        }
    }
    contents
}
