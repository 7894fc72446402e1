//! One folder or config file in which helpers are looked for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::dependency::Dependency;
use super::file::name_on_disk;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::plugins::Plugin;
use crate::support::disk;

/// A folder of helpers, a config file that names servers, or a plugin.
pub struct Root {
    pub path: PathBuf,
    pub holds: Holds,
    pub scope: Scope,
    pub place: Place,
    /// A short name, such as `user-claude`.
    pub label: String,
    /// The hosts that look here.
    pub hosts: Vec<Host>,
    /// The plugin that it is, or is part of.
    pub plugin: Option<Arc<Plugin>>,
}

impl Root {
    /// Whether `host` finds the helper whose main file is `path`, below this root.
    pub fn shows(&self, host: Host, path: &Path) -> bool {
        if !self.hosts.contains(&host) {
            return false;
        }
        if self.holds != Holds::Skills || host.finds_nested_skills() {
            return true;
        }
        // A plugin may name one skill's own folder.
        let folder = path.parent();
        folder.and_then(Path::parent) == Some(&self.path)
            || (self.plugin.is_some() && folder == Some(&self.path))
    }

    /// As `shows`, at the start of a session and before the host works in any package.
    pub fn shows_at_start(&self, host: Host, path: &Path) -> bool {
        self.package().is_none() && self.shows(host, path)
    }

    /// The folder of the repository whose own skills these are.
    pub fn package(&self) -> Option<&str> {
        match &self.place {
            Place::Package(folder) => Some(folder),
            Place::Usual | Place::Further | Place::Dependency(_) => None,
        }
    }

    /// The installed package whose skills these are.
    pub fn dependency(&self) -> Option<&Arc<Dependency>> {
        match &self.place {
            Place::Dependency(dependency) => Some(dependency),
            Place::Usual | Place::Further | Place::Package(_) => None,
        }
    }

    /// What its host puts before the name of a helper here, with a colon, if anything.
    pub fn prefix(&self) -> Option<&str> {
        self.plugin.as_ref()?.prefix()
    }

    /// What `host` calls the helper at `path`, which calls itself `declared`, without any prefix.
    /// By its path, a command in a subfolder is `folder:name`.
    pub fn name_in(&self, host: Host, declared: &str, path: &Path) -> Option<String> {
        // The folder of a plugin that is one skill is named for its version.
        let is_whole_plugin = self
            .plugin
            .as_ref()
            .is_some_and(|plugin| plugin.folder == self.path);
        if is_whole_plugin || !host.names_by_path(self.holds.kind()) {
            return Some(declared.to_owned());
        }
        if self.holds == Holds::Commands && path != self.path {
            let relative = disk::relative(&self.path, &path.with_extension(""))?;
            return Some(relative.replace('/', ":"));
        }
        Some(name_on_disk(path))
    }
}

/// What kind of place a root is to the hosts.
#[derive(Clone, Debug)]
pub enum Place {
    /// One of a host's usual folders or configs, or one of kitroute's own.
    Usual,
    /// Another that a host loads at the start: a plugin, or a folder that its settings name.
    Further,
    /// The skills of this folder of the repository, which a host loads once it works there.
    Package(String),
    /// The skills that an installed package ships. No host looks there.
    Dependency(Arc<Dependency>),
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
    /// The servers that its plugin declares in its manifest or its marketplace.
    DeclaredServers,
    /// Only the plugin itself. Each of its parts is another root.
    Plugin,
}

impl Holds {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Skills | Self::Commands => Kind::Skill,
            Self::Agents => Kind::Agent,
            Self::Servers(_) | Self::DeclaredServers => Kind::Mcp,
            Self::Plugin => Kind::Plugin,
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
