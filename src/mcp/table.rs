//! The tools. Every word of their descriptions is in a model's prompt, so there are few.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tools::Reach::{Destroys, Installs, Library, Records, Repository, Sources};
use super::tools::Tool;
use super::tools::ToolSet::{Core, Feedback, Manage, Window};
use crate::context::Kit;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recommend {
    /// Favour helpers for this task.
    task: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[rustfmt::skip]
pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| vec![
    Tool::new(Core, Library, "load_skills", Kit::load_skills,
        "Get the instructions of the (at most 3) installed skills that fit a task in this repository. Call before starting a task."),
    Tool::new(Core, Library, "activate_skill", Kit::activate,
        "Read one skill by name, with its list of files, or one of those files."),
    Tool::new(Core, Library, "list_skills", Kit::list_skills,
        "List or search the installed skills, without their instructions."),
    Tool::new(Core, Repository, "recommend", |kit, request: &Recommend| kit.digest(request.task.as_deref()),
        "Show this repository's stack, and which skills, subagents and MCP servers to load, unload or install."),
    Tool::new(Core, Records, "report_outcome", Kit::report_outcome,
        "Record how the user reacted to work done with served skills. Report what you observed, never your own opinion."),

    Tool::new(Feedback, Records, "rate_skill", Kit::rate,
        "Record the user's rating of a skill."),
    Tool::new(Feedback, Records, "report_skill_usage", Kit::report_usage,
        "Record a use of a skill that did not go through this server."),
    Tool::new(Feedback, Repository, "get_skill_scores", Kit::get_scores,
        "Show the scores of the skills that have a history."),
    Tool::new(Feedback, Records, "import_scores", Kit::import_scores,
        "Record scores that an evaluation measured."),
    Tool::new(Feedback, Repository, "skill_experience", Kit::skill_experience,
        "Show one skill's scores, comments and learned notes."),
    Tool::new(Feedback, Records, "experience_record", Kit::record_experience,
        "As report_outcome, for a skill by name."),
    Tool::new(Feedback, Records, "propose_skill_improvement", Kit::propose,
        "Propose a better text for a skill. A person decides."),
    Tool::new(Feedback, Repository, "list_skill_proposals", Kit::list_proposals,
        "List proposed improvements."),

    Tool::new(Manage, Installs, "add_skill", Kit::add_skill,
        "Install a skill from an address or a path, or write a new one. An existing skill is never replaced."),
    Tool::new(Manage, Destroys, "remove_skill", Kit::remove_skill,
        "Remove a skill that kitroute installed and nobody has edited."),
    Tool::new(Manage, Library, "skill_provenance", Kit::skill_provenance,
        "Show where a skill came from, and whether it has been edited."),
    Tool::new(Manage, Sources, "skill_updates_available", |kit, _: &Nothing| kit.skill_updates_available(),
        "Check the sources of the installed skills for changes."),
    Tool::new(Manage, Destroys, "skill_update", Kit::skill_update,
        "Replace an unedited skill with its source's newest version, keeping a backup."),

    Tool::new(Window, Repository, "read_file", Kit::read_file,
        "Read a file and track it. A stale file that is read again comes back as an outline."),
    Tool::new(Window, Repository, "track_file", Kit::track_file,
        "Track a file that you read or edited with your own tools."),
    Tool::new(Window, Repository, "start_task", |kit, _: &Nothing| kit.start_task(),
        "Begin a new turn. Call once for each request of the user; files go stale by turns."),
    Tool::new(Window, Repository, "optimize_context", Kit::optimize_context,
        "List the files to compress or drop, and the served skills no longer needed."),
    Tool::new(Window, Repository, "drop_file", Kit::drop_file,
        "Stop tracking a file."),
    Tool::new(Window, Repository, "status", |kit, _: &Nothing| kit.window_status(),
        "List the tracked files with their tokens, age and staleness."),
    Tool::new(Window, Repository, "estimate_tokens", Kit::estimate_tokens,
        "Count the tokens of a text or a file."),
    Tool::new(Window, Repository, "pack_context", Kit::pack_context,
        "Fit system text, messages and matching skills into a token budget."),
]);
