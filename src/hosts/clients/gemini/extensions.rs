//! Gemini CLI's extensions, which are its plugins.

use std::path::{Path, PathBuf};

use super::Gemini;
use crate::hosts::adapter::Project;
use crate::hosts::adapter::plugins::{self, PluginFolder, Plugins};
use crate::support::config_file::read_config_or_report;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::tree::Node;
use crate::support::wildcard::Wildcard;

impl Plugins for Gemini {
    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
        let Some(extensions) = project.locate("{gemini}/extensions") else {
            return Vec::new();
        };
        let switch_file = extensions.join("extension-enablement.json");
        let switches = read_config_or_report(&switch_file, findings);
        let mut installed = Vec::new();
        for folder in plugins::subfolders(&extensions) {
            let path = linked_folder(&folder, findings).unwrap_or(folder);
            let manifest = read_config_or_report(&path.join("gemini-extension.json"), findings);
            // Gemini CLI does not load a folder whose manifest gives no name.
            let Some(name) = manifest.get("name").text() else {
                continue;
            };
            let is_off = is_off(switches.get(name).get("overrides"), project.repo);
            installed.push(PluginFolder {
                name: name.to_owned(),
                path,
                off_in: is_off.then(|| switch_file.clone()),
                ..PluginFolder::default()
            });
        }
        installed
    }

    /// The only switch is in a file of the user's, for all projects.
    fn disable(&self, _: &Path, _: &str) -> Option<Edit> {
        None
    }
}

/// Where the files are, if the extension in `folder` was linked and not copied.
fn linked_folder(folder: &Path, findings: &mut Vec<Finding>) -> Option<PathBuf> {
    let install = read_config_or_report(&folder.join(".gemini-extension-install.json"), findings);
    if install.get("type").text() != Some("link") {
        return None;
    }
    install.get("source").text().map(PathBuf::from)
}

/// Each override is a pattern for folders, such as `/home/me/*`, which disables if it starts with
/// `!`. The last that matches counts.
fn is_off(overrides: &Node, repo: &Path) -> bool {
    let folder = repo.to_string_lossy().replace('\\', "/");
    let folder = format!("/{}/", folder.trim_matches('/'));
    let mut is_off = false;
    for (_, rule) in overrides.texts() {
        if Wildcard::new(rule.trim_start_matches('!')).matches(&folder) {
            is_off = rule.starts_with('!');
        }
    }
    is_off
}
