//! Where Claude Code keeps its plugins.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Claude;
use crate::hosts::adapter::Project;
use crate::hosts::adapter::calls::is_same_folder;
use crate::hosts::adapter::plugins::{self, PluginFolder, Plugins};
use crate::support::config_file::read_config_or_report;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::tree::Node;

/// It moves the whole of `{claude}/plugins`, with the list of what is installed.
const FOLDER_VARIABLE: &str = "CLAUDE_CODE_PLUGIN_CACHE_DIR";

/// The marketplace in the key of a plugin that lies among the skills.
const SKILLS_MARKETPLACE: &str = "skills-dir";

/// A larger folder of skills is not searched for plugins. That takes a look-up in every skill,
/// which each command would pay for.
const MAX_SEARCHED_SKILLS: usize = 1000;

impl Plugins for Claude {
    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
        let mut installed = Vec::new();
        let moved = project.env.folder(FOLDER_VARIABLE);
        if let Some(folder) = moved.or_else(|| project.locate("{claude}/plugins")) {
            installed = listed_in(&folder, project.repo, findings);
            add_entries(&mut installed, &folder, findings);
        }
        for folder in project.locate_all(&project.table.skills) {
            installed.extend(among_skills(project, &folder, findings));
        }
        installed
    }

    fn disable(&self, file: &Path, key: &str) -> Option<Edit> {
        Some(Edit::set(file, &["enabledPlugins", key], false))
    }
}

fn listed_in(folder: &Path, repo: &Path, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
    let list_file = folder.join("installed_plugins.json");
    let list = read_config_or_report(&list_file, findings);
    let mut listed = Vec::new();
    for (key, installs) in list.get("plugins").entries() {
        match install_path(installs, repo) {
            Some(path) if path.is_dir() => listed.push(PluginFolder::new(key, path)),
            Some(_) => findings.push(plugins::folder_is_gone(&list_file, key)),
            None => {}
        }
    }
    listed
}

/// The folder of a plugin's first install that is for every project, or for `repo`.
fn install_path(installs: &Node, repo: &Path) -> Option<PathBuf> {
    // Version 1 of the file has one object where version 2 has a list.
    installs
        .items()
        .iter()
        .chain([installs])
        .filter(|install| applies_to(install, repo))
        .find_map(|install| install.get("installPath").text())
        .map(PathBuf::from)
}

fn applies_to(install: &Node, repo: &Path) -> bool {
    match install.get("projectPath").text() {
        Some(path) => is_same_folder(path, repo),
        None => true,
    }
}

/// Gives each plugin its marketplace's entry. Each marketplace is read once.
fn add_entries(installed: &mut [PluginFolder], folder: &Path, findings: &mut Vec<Finding>) {
    let known = read_config_or_report(&folder.join("known_marketplaces.json"), findings);
    let mut marketplaces: BTreeMap<String, Node> = BTreeMap::new();
    for plugin in installed {
        let location = match known.get(&plugin.marketplace).get("installLocation").text() {
            Some(location) => PathBuf::from(location),
            None => folder.join("marketplaces").join(&plugin.marketplace),
        };
        let Some(file) = plugins::marketplace_file(&location) else {
            continue;
        };
        let marketplace = marketplaces
            .entry(plugin.marketplace.clone())
            .or_insert_with(|| read_config_or_report(&file, findings));
        if let Some(entry) = plugins::marketplace_entry(marketplace, &plugin.name) {
            plugin.entry = entry.clone();
        }
    }
}

/// The skills' folders that hold a manifest. Each loads as a plugin, with its hooks and servers.
fn among_skills(
    project: &Project<'_>,
    folder: &Path,
    findings: &mut Vec<Finding>,
) -> Vec<PluginFolder> {
    // The search for skills reports a folder that cannot be listed.
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let entries = entries.flatten().take(MAX_SEARCHED_SKILLS + 1);
    let mut skills: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    if skills.len() > MAX_SEARCHED_SKILLS {
        return Vec::new();
    }
    skills.sort();

    let mut found = Vec::new();
    for skill in skills {
        let mut manifests = project
            .table
            .plugins
            .manifests
            .iter()
            .map(|name| skill.join(name));
        let Some(file) = manifests.find(|file| file.is_file()) else {
            continue;
        };
        let manifest = read_config_or_report(&file, findings);
        let declared_name = manifest.get("name").text();
        found.push(PluginFolder {
            name: declared_name.map_or_else(|| plugins::file_name(&skill), str::to_owned),
            marketplace: SKILLS_MARKETPLACE.to_owned(),
            path: skill,
            is_among_skills: true,
            ..PluginFolder::default()
        });
    }
    found
}
