//! The folders and config files in which helpers are looked for.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::file::name_on_disk;
use crate::config::Config;
use crate::helper::Kind;
use crate::hosts::plugins::{self, Plugin};
use crate::hosts::{self, Host};
use crate::support::config_file::read_config;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::{disk, text};

/// A repository's folder of skills that no host looks in, and that only kitroute serves.
const HOSTLESS_SKILLS: &str = ".skills";

/// The key for servers, both in a plugin's manifest and in its config.
const PLUGIN_SERVERS_KEY: &str = "mcpServers";

/// A folder of helpers, or a config file that names servers.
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

impl Root {
    /// Whether `host` finds the helper whose main file is `path`, below this root.
    pub fn shows(&self, host: Host, path: &Path) -> bool {
        if !self.hosts.contains(&host) {
            return false;
        }
        let is_nested_skill = self.holds == Holds::Skills
            && self.plugin.is_none()
            && path.parent().and_then(Path::parent) != Some(&self.path);
        !is_nested_skill || host.finds_nested_skills()
    }

    /// What `host` calls the helper at `path`, which calls itself `declared`. By its path, a
    /// command in a subfolder is `folder:name`.
    pub fn name_in(&self, host: Host, declared: &str, path: &Path) -> Option<String> {
        if !host.names_by_path(self.holds.kind()) {
            return Some(declared.to_owned());
        }
        if self.holds == Holds::Commands {
            let relative = disk::relative(&self.path, &path.with_extension(""))?;
            return Some(relative.replace('/', ":"));
        }
        Some(name_on_disk(path))
    }
}

/// What a root contains.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holds {
    /// Folders with a `SKILL.md`.
    Skills,
    /// Skills of one file each, which a host offers as slash commands.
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

/// Whose a root is, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    Configured,
    User,
    Plugin,
}

/// The roots that exist, in order of precedence. `focus` is the folder of `repo` that the user is
/// in.
pub fn roots(
    env: &Env,
    repo: &Path,
    focus: &str,
    config: &Config,
    findings: &mut Vec<Finding>,
) -> Vec<Root> {
    let (user_places, project_places): (Vec<Place>, Vec<Place>) = known_places()
        .into_iter()
        .partition(|place| hosts::is_user_place(place.pattern));

    let mut roots = Roots::default();
    // The user's roots are added first, so that a repository at the home folder does not make them
    // the project's.
    for place in &user_places {
        if let Some(path) = hosts::locate(env, repo, place.pattern) {
            roots.add(place.root_at(path, Scope::User, "user"));
        }
    }
    // Hosts look in every folder from the working one up to the repository's root.
    for folder in Path::new(focus).ancestors() {
        let owner = format!("project {}", folder.display());
        for place in &project_places {
            let path = repo.join(folder).join(place.pattern);
            roots.add(place.root_at(path, Scope::Project, &owner));
        }
    }
    roots.add_configured(&config.skills_dirs, &Holds::Skills, repo, findings);
    roots.add_configured(&config.agents_dirs, &Holds::Agents, repo, findings);
    for plugin in plugins::installed(env, repo, findings) {
        roots.add_plugin(&plugin, findings);
    }

    let Roots(mut roots) = roots;
    roots.sort_by_key(|root| root.scope);
    roots
}

/// The roots that have been found so far.
#[derive(Default)]
struct Roots(Vec<Root>);

impl Roots {
    /// Adds `root` if it exists. A root that is already known only gains its hosts.
    fn add(&mut self, root: Root) {
        let known = self
            .0
            .iter_mut()
            .find(|known| known.path == root.path && known.holds == root.holds);
        if let Some(known) = known {
            known.hosts.extend(root.hosts);
        } else if root.path.symlink_metadata().is_ok() {
            self.0.push(root);
        }
    }

    fn add_configured(
        &mut self,
        folders: &[PathBuf],
        holds: &Holds,
        repo: &Path,
        findings: &mut Vec<Finding>,
    ) {
        for folder in folders {
            if !folder.exists() {
                findings.push(Finding::missing_folder(folder));
            }
            let scope = if folder.starts_with(repo) {
                Scope::Project
            } else {
                Scope::Configured
            };
            self.add(Root {
                path: folder.clone(),
                holds: holds.clone(),
                scope,
                label: text::slug(&folder.file_name().unwrap_or_default().to_string_lossy()),
                hosts: Vec::new(),
                plugin: None,
            });
        }
    }

    fn add_plugin(&mut self, plugin: &Plugin, findings: &mut Vec<Finding>) {
        let host = plugin.host.name();
        let label = text::slug(&format!(
            "plugin {host} {} {}",
            plugin.marketplace, plugin.name
        ));
        for (path, holds) in plugin_contents(&plugin.folder, findings) {
            self.add(Root {
                path,
                holds,
                scope: Scope::Plugin,
                label: label.clone(),
                hosts: vec![plugin.host],
                plugin: Some(plugin.clone()),
            });
        }
    }
}

/// Somewhere that helpers may be kept, on any machine and in any repository.
struct Place {
    /// As in `catalog/hosts.toml`: `{claude}/skills`, or `.agents/skills` within a repository.
    pattern: &'static str,
    holds: Holds,
    hosts: Vec<Host>,
}

impl Place {
    fn root_at(&self, path: PathBuf, scope: Scope, owner: &str) -> Root {
        Root {
            path,
            holds: self.holds.clone(),
            scope,
            label: self.label(owner),
            hosts: self.hosts.clone(),
            plugin: None,
        }
    }

    /// `user-claude` for the user's `{claude}/skills`, and `project-agents` for the project's
    /// `.agents/skills`.
    fn label(&self, owner: &str) -> String {
        let path = self
            .pattern
            .trim_start_matches("{home}")
            .trim_start_matches("{config}")
            .trim_start_matches("{apps}");
        let folder = path
            .trim_start_matches('/')
            .split('/')
            .next()
            .unwrap_or(path);
        let suffix = if path.ends_with("/commands") {
            "commands"
        } else {
            ""
        };
        text::slug(&format!("{owner} {folder} {suffix}"))
    }
}

/// kitroute's own place, and then each host's.
fn known_places() -> Vec<Place> {
    let mut known = vec![Place {
        pattern: HOSTLESS_SKILLS,
        holds: Holds::Skills,
        hosts: Vec::new(),
    }];
    for host in Host::all() {
        let places = host.table();
        for (patterns, holds) in [
            (&places.skills, Holds::Skills),
            (&places.commands, Holds::Commands),
            (&places.agents, Holds::Agents),
            (&places.servers, Holds::Servers(places.servers_key.clone())),
        ] {
            for pattern in patterns {
                known.push(Place {
                    pattern,
                    holds: holds.clone(),
                    hosts: vec![host],
                });
            }
        }
    }
    known
}

/// A plugin's usual folders and config, and those that its manifests add.
fn plugin_contents(plugin: &Path, findings: &mut Vec<Finding>) -> Vec<(PathBuf, Holds)> {
    let servers = Holds::Servers(PLUGIN_SERVERS_KEY.to_owned());
    let mut contents = vec![
        (plugin.join("skills"), Holds::Skills),
        (plugin.join("commands"), Holds::Commands),
        (plugin.join("agents"), Holds::Agents),
        (plugin.join(".mcp.json"), servers.clone()),
    ];
    for name in plugins::manifest_names() {
        let file = plugin.join(name);
        let manifest = match read_config(&file) {
            Ok(manifest) => manifest,
            Err(finding) => {
                findings.push(finding);
                continue;
            }
        };
        for (key, holds) in [
            ("skills", &Holds::Skills),
            ("commands", &Holds::Commands),
            ("agents", &Holds::Agents),
            (PLUGIN_SERVERS_KEY, &servers),
        ] {
            for (_, path) in manifest.get(key).texts() {
                // Going through the components drops the `./` that manifests write.
                contents.push((plugin.join(path).components().collect(), holds.clone()));
            }
        }
        // A manifest may hold the servers itself, in place of a path to them.
        if manifest.get(PLUGIN_SERVERS_KEY).is_map() {
            contents.push((file, servers.clone()));
        }
    }
    contents
}
