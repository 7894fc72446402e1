//! Where Copilot CLI keeps its plugins.

use std::path::{Path, PathBuf};

use super::Copilot;
use crate::hosts::adapter::Project;
use crate::hosts::adapter::plugins::{self, PluginFolder, Plugins, file_name, subfolders};
use crate::support::config_file::read_config_or_report;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::tree::Node;

/// It stands in the place of a marketplace's folder for the plugins that came from none.
const NO_MARKETPLACE: &str = "_direct";

impl Plugins for Copilot {
    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
        let Some(home) = project.locate("{copilot}") else {
            return Vec::new();
        };
        let mut installed = copied(&home, findings);
        let settings = read_config_or_report(&home.join("settings.json"), findings);
        for (key, _) in settings.get("enabledPlugins").entries() {
            if let Some(plugin) = loaded_in_place(key, &settings, findings)
                && !installed.iter().any(|copy| is_same(copy, &plugin))
            {
                installed.push(plugin);
            }
        }
        installed
    }

    /// No switch in a project's settings was seen to work.
    fn disable(&self, _: &Path, _: &str) -> Option<Edit> {
        None
    }
}

fn is_same(first: &PluginFolder, second: &PluginFolder) -> bool {
    first.name == second.name && first.marketplace == second.marketplace
}

/// The plugins that the config lists. Earlier versions wrote the second key.
fn copied(home: &Path, findings: &mut Vec<Finding>) -> Vec<PluginFolder> {
    let list_file = home.join("config.json");
    let config = read_config_or_report(&list_file, findings);
    let lists = [
        config.get("installedPlugins"),
        config.get("installed_plugins"),
    ];
    let Some(list) = lists.into_iter().find(|list| !list.is_null()) else {
        return in_folder(&home.join("installed-plugins"));
    };
    let mut listed = Vec::new();
    for install in list.items() {
        let (Some(name), Some(path)) =
            (install.get("name").text(), install.get("cache_path").text())
        else {
            continue;
        };
        if !Path::new(path).is_dir() {
            findings.push(plugins::folder_is_gone(&list_file, name));
            continue;
        }
        let is_off = install.get("enabled").flag() == Some(false);
        listed.push(PluginFolder {
            name: name.to_owned(),
            marketplace: install.get("marketplace").text().unwrap_or("").to_owned(),
            path: path.into(),
            off_in: is_off.then(|| list_file.clone()),
            ..PluginFolder::default()
        });
    }
    listed
}

/// The plugins in a folder that holds `<marketplace>/<plugin>`.
fn in_folder(folder: &Path) -> Vec<PluginFolder> {
    let mut found = Vec::new();
    for marketplace in subfolders(folder) {
        for path in subfolders(&marketplace) {
            let mut plugin = PluginFolder::new(&file_name(&path), path);
            if !marketplace.ends_with(NO_MARKETPLACE) {
                plugin.marketplace = file_name(&marketplace);
            }
            found.push(plugin);
        }
    }
    found
}

/// A plugin of a marketplace that is a local folder is not copied, but loaded from where it is.
fn loaded_in_place(
    key: &str,
    settings: &Node,
    findings: &mut Vec<Finding>,
) -> Option<PluginFolder> {
    let (name, marketplace) = key.split_once('@')?;
    let source = settings
        .get("extraKnownMarketplaces")
        .get(marketplace)
        .get("source");
    if source.get("source").text() != Some("directory") {
        return None;
    }
    let folder = PathBuf::from(source.get("path").text()?);
    let listed = read_config_or_report(&plugins::marketplace_file(&folder)?, findings);
    let entry = plugins::marketplace_entry(&listed, name)?;
    let path = folder.join(plugins::source_folder(entry)?);
    Some(PluginFolder::new(key, path))
}
