//! One config's entry for an installed server, and what was measured of it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::root::{Root, Scope};
use crate::hosts::Host;
use crate::hosts::server_entry::ServerEntry;
use crate::hosts::servers::Server;
use crate::hosts::startup::{EntryPlace, Startup};
use crate::records::measurements::{EntryKey, MeasuredTool, Measurement, Measurements};
use crate::support::env::Env;

#[derive(Clone)]
pub struct ConfiguredServer {
    pub name: String,
    pub root: Arc<Root>,
    pub entry: Arc<ServerEntry>,
    /// None if the entry has not been measured as it is now.
    pub measurement: Option<Measurement>,
    /// It was measured, and has changed since.
    pub is_stale: bool,
}

impl ConfiguredServer {
    pub(super) fn new(server: Server, root: Arc<Root>) -> Self {
        Self {
            name: server.name,
            root,
            entry: Arc::new(server.entry),
            measurement: None,
            is_stale: false,
        }
    }

    /// Whether the entry came with `repo`, so that whoever wrote the repository chose its command.
    pub fn is_from_repository(&self, repo: &Path) -> bool {
        match self.root.scope {
            Scope::Project => true,
            Scope::User => false,
            Scope::Configured | Scope::Plugin => self.root.path.starts_with(repo),
        }
    }

    /// How `host` would start it.
    pub fn startup(&self, host: Host, env: &Env, repo: &Path) -> Result<Startup> {
        let place = EntryPlace {
            file: &self.root.path,
            is_users: self.root.scope == Scope::User,
            plugin: self.root.plugin.as_ref().map(|plugin| &*plugin.folder),
        };
        host.startup(&self.entry, &place, env, repo)
    }

    pub fn key(&self, repo: &Path) -> EntryKey {
        EntryKey {
            name: self.name.clone(),
            config: self.root.path.to_string_lossy().into_owned(),
            project: (self.entry.is_private).then(|| repo.to_string_lossy().into_owned()),
        }
    }

    pub fn look_up(&mut self, measurements: &Measurements, repo: &Path) {
        match measurements.get(&self.key(repo)) {
            Some(found) if found.digest == self.entry.digest() => {
                self.measurement = Some(found.clone());
            }
            other => self.is_stale = other.is_some(),
        }
    }

    /// The measured tools, less those that the entry hides.
    pub fn tools(&self) -> impl Iterator<Item = &MeasuredTool> {
        self.measurement
            .iter()
            .flat_map(|measurement| &measurement.tools)
            .filter(|tool| self.entry.offers(&tool.name))
    }

    /// Of its instructions and all its tools. None if it is not measured.
    pub fn tokens(&self) -> Option<u32> {
        let instructions = self.measurement.as_ref()?.instruction_tokens;
        let tools = self.tools().map(|tool| tool.tokens);
        Some(tools.fold(instructions, u32::saturating_add))
    }
}
