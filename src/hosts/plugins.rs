//! The plugins that the hosts have installed.

use std::path::{Path, PathBuf};

use super::host::Host;
use crate::support::edit::Edit;
use crate::support::env::Env;
use crate::support::finding::Finding;

#[derive(Clone, Debug)]
pub struct Plugin {
    pub host: Host,
    pub name: String,
    pub marketplace: String,
    pub folder: PathBuf,
}

impl Plugin {
    /// The edit that disables it in `repo`. None if its host has no such switch.
    pub fn disable(&self, repo: &Path) -> Option<Edit> {
        let file = self.host.switch_file(repo)?;
        Some(self.host.adapter().plugins()?.disable(&file, &self.key()))
    }

    /// Its name in its host's settings.
    pub(super) fn key(&self) -> String {
        format!("{}@{}", self.name, self.marketplace)
    }
}

/// Every host's plugins that count in `repo`.
pub fn installed(env: &Env, repo: &Path, findings: &mut Vec<Finding>) -> Vec<Plugin> {
    let mut installed = Vec::new();
    for host in Host::all() {
        let Some(plugins) = host.adapter().plugins() else {
            continue;
        };
        for folder in plugins.installed(&host.project(env, repo), findings) {
            installed.push(Plugin {
                host,
                name: folder.name,
                marketplace: folder.marketplace,
                folder: folder.path,
            });
        }
    }
    installed
}

/// Where a plugin may have a manifest, within its folder. One plugin may have several hosts'.
pub fn manifest_names() -> impl Iterator<Item = &'static str> {
    Host::all().filter_map(|host| Some(host.adapter().plugins()?.manifest()))
}
