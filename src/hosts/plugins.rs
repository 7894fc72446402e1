//! The plugins that Claude Code and Codex have installed.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Host, locate};
use crate::support::config_file::read_config;
use crate::support::env::Env;
use crate::support::finding::{Code, Finding};

#[derive(Clone, Debug)]
pub struct Plugin {
    pub host: Host,
    pub name: String,
    pub marketplace: String,
    pub folder: PathBuf,
}

pub fn installed(env: &Env, project: &Path, findings: &mut Vec<Finding>) -> Vec<Plugin> {
    let mut plugins = Vec::new();
    if let Some(list) = locate(env, project, "{claude}/plugins/installed_plugins.json") {
        plugins.extend(of_claude(&list, project, findings));
    }
    if let Some(cache) = locate(env, project, "{codex}/plugins/cache") {
        plugins.extend(of_codex(&cache));
    }
    plugins
}

fn of_claude(list: &Path, project: &Path, findings: &mut Vec<Finding>) -> Vec<Plugin> {
    let listed = read_config(list)
        .map_err(|finding| findings.push(finding))
        .unwrap_or_default();
    let mut plugins = Vec::new();
    // One that the user has disabled everywhere is as good as not installed.
    let settings = list
        .ancestors()
        .nth(2)
        .and_then(|folder| read_config(&folder.join("settings.json")).ok())
        .unwrap_or_default();
    let is_enabled =
        |(key, _): &(&str, _)| settings.get("enabledPlugins").get(key).flag() != Some(false);
    for (key, installs) in listed.get("plugins").entries().filter(is_enabled) {
        let (name, marketplace) = key.split_once('@').unwrap_or((key, ""));
        // Version 1 of the file has one object where version 2 has a list.
        let mut here = installs.items().iter().chain([installs]).filter(|install| {
            install.get("projectPath").text().is_none_or(|path| {
                Path::new(path)
                    .canonicalize()
                    .is_ok_and(|path| path == project)
            })
        });
        let Some(folder) = here
            .find_map(|install| install.get("installPath").text())
            .map(PathBuf::from)
        else {
            continue;
        };
        if folder.is_dir() {
            plugins.push(Plugin {
                host: Host::Claude,
                name: name.into(),
                marketplace: marketplace.into(),
                folder,
            });
        } else {
            let message = format!(
                "the folder of plugin `{key}` is gone; install the plugin again, or remove it"
            );
            findings.push(Finding::new(Code::DanglingLink, list, message));
        }
    }
    plugins
}

/// `<marketplace>/<plugin>/<version>`, of which only the newest version is in use.
fn of_codex(cache: &Path) -> Vec<Plugin> {
    let name = |folder: &Path| {
        folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let release = |folder: &PathBuf| {
        name(folder)
            .split('.')
            .map(|part| part.parse().unwrap_or(0))
            .collect::<Vec<u64>>()
    };
    let mut plugins = Vec::new();
    for marketplace in subfolders(cache) {
        for plugin in subfolders(&marketplace) {
            let newest = subfolders(&plugin).into_iter().max_by_key(release);
            let (name, marketplace) = (name(&plugin), name(&marketplace));
            plugins.extend(newest.map(|folder| Plugin {
                host: Host::Codex,
                name,
                marketplace,
                folder,
            }));
        }
    }
    plugins
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    folders
}
