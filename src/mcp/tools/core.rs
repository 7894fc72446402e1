//! The tools that recommend, find and serve skills.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::manifest::recommend::digest;
use crate::mcp::tool::{Reach, Tool, ToolSet};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recommend {
    /// Favour helpers for this task.
    task: Option<String>,
}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::tracking(
            ToolSet::Core,
            Reach::Library,
            "load_skills",
            crate::serve::load_skills,
            "Get the instructions of the (at most 3) installed skills that fit a task in this repository. Call before starting a task.",
        ),
        Tool::tracking(
            ToolSet::Core,
            Reach::Library,
            "activate_skill",
            crate::serve::activate,
            "Read one skill by name, with its list of files, or one of those files.",
        ),
        Tool::new(
            ToolSet::Core,
            Reach::Library,
            "list_skills",
            crate::serve::list::list_skills,
            "List or search the installed skills, without their instructions.",
        ),
        Tool::new(
            ToolSet::Core,
            Reach::Repository,
            "recommend",
            |context, request: &Recommend| digest(context, request.task.as_deref()),
            "Show this repository's stack, and which skills, subagents and MCP servers to load, unload or install.",
        ),
        Tool::new(
            ToolSet::Core,
            Reach::Records,
            "report_outcome",
            crate::feedback::report_outcome,
            "Record how the user reacted to work done with served skills. Report what you observed, never your own opinion.",
        ),
    ]
}
