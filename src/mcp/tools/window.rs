//! The tools that keep the context window small.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::mcp::tool::{NoArguments, Reach, SharedTracker, Tool, ToolSet};
use crate::window::budget::{self, PackReport, PackRequest};
use crate::window::estimate::Estimate;
use crate::window::optimize::{self, Optimization, OptimizeRequest};
use crate::window::read::{self, ReadRequest};
use crate::window::status::{self, Status, Usage};
use crate::window::track::{self, Access, Dropped, Tracked};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "read_file",
            read_file,
            "Read a file and track it. A stale file that is read again comes back as an outline.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "track_file",
            track_file,
            "Track a file that you read or edited with your own tools.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "start_task",
            start_task,
            "Begin a new turn. Call once for each request of the user; files go stale by turns.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "optimize_context",
            optimize_context,
            "List the files to compress or drop, and the served skills no longer needed.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "drop_file",
            drop_file,
            "Stop tracking a file.",
        ),
        Tool::tracking(
            ToolSet::Window,
            Reach::Repository,
            "status",
            status,
            "List the tracked files with their tokens, age and staleness.",
        ),
        Tool::new(
            ToolSet::Window,
            Reach::Repository,
            "estimate_tokens",
            estimate_tokens,
            "Count the tokens of a text or a file.",
        ),
        Tool::new(
            ToolSet::Window,
            Reach::Repository,
            "pack_context",
            pack_context,
            "Fit system text, messages and matching skills into a token budget.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadFile {
    /// Within the repository.
    path: String,
    /// Pass false for the source whatever its age.
    compress_if_stale: Option<bool>,
    /// Where to read on from, as an earlier reply said.
    offset: Option<usize>,
}

fn read_file(context: &Context, tracker: &SharedTracker, arguments: &ReadFile) -> Result<String> {
    let request = ReadRequest {
        path: &arguments.path,
        compress_if_stale: arguments.compress_if_stale.unwrap_or(true),
        offset: arguments.offset.unwrap_or(0),
    };
    read::read_file(context, &mut tracker.lock(), &request)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TrackFile {
    /// Within the repository.
    path: String,
    /// You changed it.
    edited: Option<bool>,
}

fn track_file(
    context: &Context,
    tracker: &SharedTracker,
    arguments: &TrackFile,
) -> Result<Tracked> {
    let access = if arguments.edited == Some(true) {
        Access::Edit
    } else {
        Access::Read
    };
    track::track_file(context, &mut tracker.lock(), &arguments.path, access)
}

fn start_task(context: &Context, tracker: &SharedTracker, _: &NoArguments) -> Result<Usage> {
    Ok(track::start_task(context, &mut tracker.lock()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OptimizeContext {
    /// The window's size in tokens.
    budget: Option<u32>,
    /// The share of it, 0 to 1, from which to act.
    pressure: Option<f64>,
}

fn optimize_context(
    context: &Context,
    tracker: &SharedTracker,
    arguments: &OptimizeContext,
) -> Result<Optimization> {
    let request = OptimizeRequest {
        budget: arguments.budget.map(u64::from),
        threshold: arguments.pressure,
    };
    optimize::optimize(context, &mut tracker.lock(), &request)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DropFile {
    /// A tracked file, or a served skill's id.
    path: String,
}

fn drop_file(context: &Context, tracker: &SharedTracker, arguments: &DropFile) -> Result<Dropped> {
    track::drop_file(context, &mut tracker.lock(), &arguments.path)
}

fn status(context: &Context, tracker: &SharedTracker, _: &NoArguments) -> Result<Status> {
    Ok(status::status(context, &mut tracker.lock()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EstimateTokens {
    /// A text.
    text: Option<String>,
    /// Or a file within the repository.
    file: Option<String>,
}

fn estimate_tokens(context: &Context, arguments: &EstimateTokens) -> Result<Estimate> {
    match (&arguments.text, &arguments.file) {
        (Some(text), None) => Ok(Estimate::of(text)),
        (None, Some(file)) => Estimate::of_file(context, file),
        _ => bail!("pass either `text` or `file`"),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct PackContext {
    /// Most tokens in all.
    budget: u32,
    /// The system text.
    system: Option<String>,
    /// Oldest first.
    messages: Option<Vec<Message>>,
    /// Add the skills that fit the newest user message. Default true.
    auto_load_skills: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    role: String,
    content: String,
}

impl From<&Message> for budget::Message {
    fn from(message: &Message) -> Self {
        Self {
            role: message.role.clone(),
            content: message.content.clone(),
        }
    }
}

fn pack_context(context: &Context, arguments: &PackContext) -> Result<PackReport> {
    let messages = arguments.messages.as_deref().unwrap_or(&[]);
    let messages: Vec<_> = messages.iter().map(budget::Message::from).collect();
    let request = PackRequest {
        budget: arguments.budget as usize,
        system: arguments.system.as_deref().unwrap_or(""),
        messages: &messages,
        with_skills: arguments.auto_load_skills.unwrap_or(true),
    };
    budget::pack_context(context, &request)
}
