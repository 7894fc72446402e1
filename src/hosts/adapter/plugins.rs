//! Finding a host's plugins, and disabling one.

use std::path::{Path, PathBuf};

use super::project::Project;
use crate::support::edit::Edit;
use crate::support::finding::Finding;

pub trait Plugins {
    /// The path of a plugin's manifest within its folder.
    fn manifest(&self) -> &'static str;

    /// The plugins that are installed for this project.
    fn installed(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> Vec<PluginFolder>;

    /// The edit of the switch file that disables a plugin. `key` is `name@marketplace`.
    fn disable(&self, file: &Path, key: &str) -> Edit;
}

pub struct PluginFolder {
    pub name: String,
    pub marketplace: String,
    pub path: PathBuf,
}
