//! An installed helper, before it is joined with its pages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::card::Card;
use super::dependency::Dependency;
use super::root::{Root, Scope};
use super::server::ConfiguredServer;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::plugins::Plugin;
use crate::support::disk::{self, CheckedPath, ReadablePath, Refusal};
use crate::support::ids::HelperId;

pub struct Item {
    pub id: HelperId,
    pub kind: Kind,
    pub card: Box<Card>,
    pub installation: Installation,
}

/// Where a helper is installed.
#[derive(Clone)]
pub struct Installation {
    /// The file, as its root reaches it.
    pub path: PathBuf,
    pub root: Arc<Root>,
    /// The other ways to the same file, through links, or the other configs that name the same
    /// server.
    pub elsewhere: Vec<(Arc<Root>, PathBuf)>,
    /// The id of the copy that has this one's name and comes first.
    pub shadowed_by: Option<HelperId>,
    /// The copy that shadows it is in another root, and so takes its place. Within one root they
    /// are two skills.
    pub is_replaced: bool,
    /// The rules of the gate that it set off when it was installed.
    pub findings: Vec<String>,
    /// Why the gate holds it back, if it is a dependency's skill.
    pub objection: Option<String>,
    /// One for each host in which the user has switched it off.
    pub switched_off: Vec<OffSwitch>,
    /// For a server, its entry in each config that names it, in order of precedence.
    pub servers: Vec<ConfiguredServer>,
    /// It is a plugin, and a file among its helpers could not be read.
    pub has_unread_parts: bool,
}

/// The user's own setting that switches a helper off in one host.
#[derive(Clone)]
pub struct OffSwitch {
    pub host: Host,
    pub file: Arc<Path>,
    /// That host is calling, or else the caller is unknown and that host sees the helper.
    pub binds_caller: bool,
    /// The host refuses the helper but still lists it, so it still has a cost.
    pub stays_listed: bool,
}

impl Installation {
    pub fn new(path: PathBuf, root: Arc<Root>) -> Self {
        Self {
            path,
            root,
            elsewhere: Vec::new(),
            shadowed_by: None,
            is_replaced: false,
            findings: Vec::new(),
            objection: None,
            switched_off: Vec::new(),
            servers: Vec::new(),
            has_unread_parts: false,
        }
    }

    /// Its main file, to read. A repository's link may lead to a file outside it that declares
    /// itself a helper.
    pub fn main_file(&self) -> ReadablePath {
        disk::followed(&self.path)
    }

    /// Its main file, to write. No link of a repository leads a write outside it.
    pub fn editable_file(&self, repo: &Path) -> Result<CheckedPath, Refusal> {
        match self.root.scope {
            Scope::Project => disk::checked(repo, &self.path),
            _ => Ok(disk::trusted(&self.path)),
        }
    }

    /// Each root that reaches the helper, with the path by which it does, in order of precedence.
    pub fn paths(&self) -> impl Iterator<Item = (&Root, &Path)> {
        let others = self
            .elsewhere
            .iter()
            .map(|(root, path)| (root.as_ref(), path.as_path()));
        std::iter::once((self.root.as_ref(), self.path.as_path())).chain(others)
    }

    /// The installed package that ships it, whether or not a host has a link to it.
    pub fn dependency(&self) -> Option<&Arc<Dependency>> {
        self.paths().find_map(|(root, _)| root.dependency())
    }

    /// The plugins that it is, or is part of: one for each host that has the plugin.
    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        self.paths().filter_map(|(root, _)| root.plugin.as_deref())
    }

    /// Whether it is a part of this very copy of a plugin, or is that plugin.
    pub fn belongs_to(&self, plugin: &Plugin) -> bool {
        self.plugins().any(|own| std::ptr::eq(own, plugin))
    }

    /// Whether the user's own setting has taken it out of the listing of `host`.
    pub fn is_unlisted_in(&self, host: Host) -> bool {
        let mut switches = self.switched_off.iter();
        switches.any(|switch| switch.host == host && !switch.stays_listed)
    }

    /// Whether `host` has it at the start of a session, as far as the user's own settings go.
    pub fn is_listed_by(&self, host: Host) -> bool {
        !self.is_unlisted_in(host)
            && self
                .paths()
                .any(|(root, path)| root.shows_at_start(host, path))
    }

    /// The hosts that find it, and in which the user has switched it off.
    pub fn off_in(&self) -> Vec<Host> {
        let hosts = self.switched_off.iter().map(|switch| switch.host);
        hosts
            .filter(|&host| self.paths().any(|(root, path)| root.shows(host, path)))
            .collect()
    }

    /// Whether it is off to a caller that is no host: some host that finds it has it off.
    pub fn is_off(&self) -> bool {
        !self.off_in().is_empty()
    }

    /// Whether a plugin, a package manager or the host itself put it there, and will replace it.
    pub fn is_managed(&self) -> bool {
        self.root.plugin.is_some() || self.dependency().is_some() || self.is_built_in()
    }

    /// Whether it came with the host. Codex unpacks its own skills among the user's.
    pub fn is_built_in(&self) -> bool {
        self.path.starts_with(self.root.path.join(".system"))
    }

    /// The hosts that look in any of its roots, in order, each once.
    pub fn hosts(&self) -> Vec<Host> {
        let mut hosts: Vec<Host> = self
            .paths()
            .flat_map(|(root, _)| root.hosts.iter().copied())
            .collect();
        hosts.sort();
        hosts.dedup();
        hosts
    }
}
