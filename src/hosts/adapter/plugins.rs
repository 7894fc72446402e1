//! Finding a host's plugins, and disabling one.

use std::fs;
use std::path::{Path, PathBuf};

use super::project::Project;
use crate::support::edit::Edit;
use crate::support::finding::{Code, Finding};
use crate::support::text;
use crate::support::tree::Node;

/// Where a marketplace may list its plugins, within its folder.
const MARKETPLACE_FILES: [&str; 2] = [
    ".claude-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
];

/// How the host reads a plugin's folder is data, under `plugins` in `catalog/hosts.toml`.
pub trait Plugins {
    /// The plugins that are installed for this project, whether they are on or off.
    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder>;

    /// The edit of the switch file that disables a plugin. `key` is `name@marketplace`. None if a
    /// project's files cannot.
    fn disable(&self, file: &Path, key: &str) -> Option<Edit>;
}

#[derive(Default)]
pub struct PluginFolder {
    pub name: String,
    /// Empty if it came from none.
    pub marketplace: String,
    pub path: PathBuf,
    /// What its marketplace says of it, which counts beside its manifest. Null if that is unknown.
    pub entry: Node,
    /// The file that switches it off, for a host that keeps that outside its settings.
    pub off_in: Option<PathBuf>,
    /// It lies among the host's skills, and may be one itself.
    pub is_among_skills: bool,
}

impl PluginFolder {
    /// `key` is `name@marketplace`, or only a name.
    pub fn new(key: &str, path: PathBuf) -> Self {
        let (name, marketplace) = key.split_once('@').unwrap_or((key, ""));
        Self {
            name: name.to_owned(),
            marketplace: marketplace.to_owned(),
            path,
            ..Self::default()
        }
    }
}

/// The finding for a plugin that `list_file` names, and whose folder does not exist.
pub fn folder_is_gone(list_file: &Path, key: &str) -> Finding {
    let message =
        format!("the folder of plugin `{key}` is gone; install the plugin again, or remove it");
    Finding::new(Code::DanglingLink, list_file, message)
}

/// The file that lists the plugins of the marketplace at `location`, which may be that file itself.
pub fn marketplace_file(location: &Path) -> Option<PathBuf> {
    let mut candidates = vec![location.to_owned()];
    candidates.extend(MARKETPLACE_FILES.map(|name| location.join(name)));
    candidates.into_iter().find(|file| file.is_file())
}

/// What a marketplace's file says of the plugin with this name.
pub fn marketplace_entry<'a>(marketplace: &'a Node, name: &str) -> Option<&'a Node> {
    let mut entries = marketplace.get("plugins").items().iter();
    entries.find(|entry| entry.get("name").text() == Some(name))
}

/// The folder of an entry's plugin within its marketplace. None if it is fetched from elsewhere.
pub fn source_folder(entry: &Node) -> Option<String> {
    text::join_path("", entry.get("source").text()?)
}

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// In the order of their names. Most machines have no plugins, so failing to list is no fault.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut folders: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    folders
}
