//! The plugins that the hosts have installed.

mod contents;
mod unknown;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::contents::{Contents, LanguageServer, Part, SERVERS_KEY};
use super::adapter::plugins::PluginFolder;
use super::host::Host;
use super::user_switches::UserSwitches;
use crate::support::edit::Edit;
use crate::support::env::Env;
use crate::support::finding::Finding;

#[derive(Debug)]
pub struct Plugin {
    pub host: Host,
    pub name: String,
    /// Empty if it came from none.
    pub marketplace: String,
    pub folder: PathBuf,
    pub contents: Contents,
    /// The file in which the user has switched it off, if it is off in this project.
    pub off_in: Option<Arc<Path>>,
}

impl Plugin {
    /// The edit that disables it in `repo`. None if its host has no such switch.
    pub fn disable(&self, repo: &Path) -> Option<Edit> {
        let file = self.host.switch_file(repo)?;
        self.host.adapter().plugins()?.disable(&file, &self.key())
    }

    /// Its name in its host's settings.
    pub fn key(&self) -> String {
        if self.marketplace.is_empty() {
            return self.name.clone();
        }
        format!("{}@{}", self.name, self.marketplace)
    }

    /// What its host puts before the names of its helpers. None if the host calls them as it does
    /// any others.
    pub fn prefix(&self) -> Option<&str> {
        let format = &self.host.table().plugins;
        format.prefixes_names.then_some(self.name.as_str())
    }
}

/// Whether `host` would load the skill in `folder` as a plugin, and so run its hooks and servers.
pub fn loads_as_plugin(host: Host, folder: &Path) -> bool {
    let format = &host.table().plugins;
    format.loads_among_skills
        && format
            .manifests
            .iter()
            .any(|name| folder.join(name).exists())
}

/// The plugins of `host` that are installed for `repo`. `settings` are that host's.
pub fn installed(
    host: Host,
    env: &Env,
    repo: &Path,
    settings: &UserSwitches,
    findings: &mut Vec<Finding>,
) -> Vec<Plugin> {
    let Some(plugins) = host.adapter().plugins() else {
        return Vec::new();
    };
    let folders = plugins.installed(&host.project(env, repo), findings);
    folders
        .into_iter()
        .map(|folder| read(host, folder, settings, findings))
        .collect()
}

fn read(
    host: Host,
    folder: PluginFolder,
    settings: &UserSwitches,
    findings: &mut Vec<Finding>,
) -> Plugin {
    let mut plugin = Plugin {
        host,
        contents: Contents::read(&folder, &host.table().plugins, findings),
        name: folder.name,
        marketplace: folder.marketplace,
        folder: folder.path,
        off_in: folder.off_in.map(Arc::from),
    };
    let mut is_off_by_users_file = plugin.off_in.is_some();
    if let Some(off) = settings.plugin_off(&plugin.key()) {
        plugin.off_in = Some(Arc::clone(&off.setting.file));
        is_off_by_users_file = off.setting.is_users;
    }
    // Its helpers are then as good as not installed, and reach no other host through kitroute.
    // Those among the skills are found all the same, and must be known to be the plugin's.
    if is_off_by_users_file && !folder.is_among_skills {
        plugin.contents.parts.clear();
    }
    plugin
}
