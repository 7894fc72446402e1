//! The handle by which the rest of kitroute refers to a host.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::adapter::{Adapter, Project};
use super::clients::{ADAPTERS, NAMES};
use super::paths::locate;
use super::table::{self, Caveats, Precedence, Table};
use crate::helper::Kind;
use crate::support::env::Env;

/// A coding agent that loads helpers.
///
/// It is a position in the list in `clients/mod.rs`, so hosts sort in the order of that list. It is
/// stored and shown as its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host(usize);

impl Host {
    /// The host to assume where none is named and none is on the machine: the first in the list.
    pub const FALLBACK: Self = Self(0);

    /// Every host, in the order in which hosts sort.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    /// The hosts whose transcripts kitroute can read.
    pub fn with_transcripts() -> impl Iterator<Item = Self> {
        Self::all().filter(|host| host.adapter().transcripts().is_some())
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|host| host.name() == name)
    }

    /// The host that gives an MCP server this name for itself.
    pub fn from_client_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Self::all().find(|host| {
            let mut starts = host.table().client_names.iter();
            host.name() == name || starts.any(|start| name.starts_with(start))
        })
    }

    /// Its name in flags, records and JSON, as in `claude`.
    pub fn name(self) -> &'static str {
        NAMES[self.0]
    }

    /// The product's name, as in "Claude Code".
    pub fn title(self) -> &'static str {
        &self.table().title
    }

    /// Its table in `catalog/hosts.toml`: where it keeps helpers, and how it lists them.
    pub fn table(self) -> &'static Table {
        table::of(self.name())
    }

    /// Which of two helpers of this type with one name it loads.
    pub fn precedence(self, kind: Kind) -> Precedence {
        if kind == Kind::Agent {
            self.table().same_agent_name
        } else {
            self.table().same_name
        }
    }

    /// Whether `variable`, in a skill that is written for it, stands for the skill's folder.
    pub fn names_skill_folder(self, variable: &str) -> bool {
        let names = &self.table().skill_folder_variables;
        names.iter().any(|name| name == variable)
    }

    /// Whether `variable` stands for the folder of the skill's plugin.
    pub fn names_plugin_folder(self, variable: &str) -> bool {
        let names = &self.table().plugin_folder_variables;
        names.iter().any(|name| name == variable)
    }

    /// Whether it calls a helper of this type by its folder or file, whatever name it declares.
    pub fn names_by_path(self, kind: Kind) -> bool {
        self.table().named_by_path.contains(&kind)
    }

    /// Whether it finds a skill that is more than one level down in a folder of skills.
    pub fn finds_nested_skills(self) -> bool {
        self.table().finds_nested_skills
    }

    /// Whether a new server belongs in whichever of its config files exists already.
    pub fn prefers_existing_config(self) -> bool {
        self.table().prefers_existing_config
    }

    /// Whether it loads a subagent's Markdown file as publishers usually write it.
    pub fn loads_published_agents(self) -> bool {
        self.table().loads_published_agents
    }

    /// Whether it acts on more of a skill than its text, in ways that a server cannot.
    pub fn runs_skill_features(self) -> bool {
        self.table().runs_skill_features
    }

    /// Whether it tells its model not to follow what a server returns.
    pub fn ignores_served_text(self) -> bool {
        self.table().ignores_served_text
    }

    pub fn has_hooks(self) -> bool {
        self.adapter().hooks().is_some()
    }

    /// The file that holds its switches for `repo`. None if it has no switches in files.
    pub fn switch_file(self, repo: &Path) -> Option<PathBuf> {
        Some(repo.join(self.table().switch_file.as_ref()?))
    }

    pub fn caveats(self) -> &'static Caveats {
        &self.table().caveats
    }

    pub(super) fn adapter(self) -> &'static dyn Adapter {
        ADAPTERS[self.0]
    }

    pub(super) fn project<'a>(self, env: &'a Env, repo: &'a Path) -> Project<'a> {
        Project {
            host_name: self.name(),
            table: self.table(),
            env,
            repo,
        }
    }
}

/// The hosts that are on this machine.
pub fn found(env: &Env) -> impl Iterator<Item = Host> {
    Host::all().filter(|host| {
        locate(env, Path::new(""), &host.table().sign).is_some_and(|folder| folder.exists())
    })
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Host {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::from_name(&name).ok_or_else(|| de::Error::unknown_variant(&name, NAMES))
    }
}
