//! The tools that add, update and remove skills.

use crate::install::manage::skill_updates_available;
use crate::mcp::tool::{NoArguments, Reach, Tool, ToolSet};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ToolSet::Manage,
            Reach::Installs,
            "add_skill",
            crate::install::manage::add_skill,
            "Install a skill from an address or a path, or write a new one. An existing skill is never replaced.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Destroys,
            "remove_skill",
            crate::install::manage::remove_skill,
            "Remove a skill that kitroute installed and nobody has edited.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Library,
            "skill_provenance",
            crate::install::manage::skill_provenance,
            "Show where a skill came from, and whether it has been edited.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Sources,
            "skill_updates_available",
            |context, _: &NoArguments| skill_updates_available(context),
            "Check the sources of the installed skills for changes.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Destroys,
            "skill_update",
            crate::install::manage::skill_update,
            "Replace an unedited skill with its source's newest version, keeping a backup.",
        ),
    ]
}
