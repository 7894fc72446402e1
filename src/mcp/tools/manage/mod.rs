//! The tools that add, update and remove skills.

mod change;
mod upkeep;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::upkeep::provenance_of_skill;
use crate::mcp::tool::{NoArguments, Reach, Tool, ToolSet};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    /// The skill's slug.
    name: String,
}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ToolSet::Manage,
            Reach::Installs,
            "add_skill",
            change::add_skill,
            "Install a skill from an address or a path, or write a new one. An existing skill is \
             never replaced.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Destroys,
            "remove_skill",
            |context, request: &Named| change::remove_skill(context, &request.name),
            "Remove a skill that kitroute installed and nobody has edited.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Library,
            "skill_provenance",
            |context, request: &Named| upkeep::provenance_of(context, &request.name),
            "Show where a skill came from, and whether it has been edited.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Sources,
            "skill_updates_available",
            |context, _: &NoArguments| upkeep::updates_available(context),
            "Check the sources of the installed skills for changes.",
        ),
        Tool::new(
            ToolSet::Manage,
            Reach::Destroys,
            "skill_update",
            |context, request: &Named| change::update_skill(context, &request.name),
            "Replace an unedited skill with its source's newest version, keeping a backup.",
        ),
    ]
}
