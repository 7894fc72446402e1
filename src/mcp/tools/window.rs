//! The tools that keep the context window small.

use crate::mcp::tool::{NoArguments, Reach, Tool, ToolSet};
use crate::window::files::{start_task, window_status};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "read_file",
            crate::window::files::read_file,
            "Read a file and track it. A stale file that is read again comes back as an outline.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "track_file",
            crate::window::files::track_file,
            "Track a file that you read or edited with your own tools.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "start_task",
            |context, tracker, _: &NoArguments| start_task(context, tracker),
            "Begin a new turn. Call once for each request of the user; files go stale by turns.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "optimize_context",
            crate::window::files::optimize_context,
            "List the files to compress or drop, and the served skills no longer needed.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "drop_file",
            crate::window::files::drop_file,
            "Stop tracking a file.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "status",
            |context, tracker, _: &NoArguments| window_status(context, tracker),
            "List the tracked files with their tokens, age and staleness.",
        ),
        Tool::new(
            ToolSet::Window,
            Reach::Repository,
            "estimate_tokens",
            crate::window::budget::estimate_tokens,
            "Count the tokens of a text or a file.",
        ),
        Tool::new(
            ToolSet::Window,
            Reach::Repository,
            "pack_context",
            crate::window::budget::pack_context,
            "Fit system text, messages and matching skills into a token budget.",
        ),
    ]
}
