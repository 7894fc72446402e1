//! What a server offers, and what it keeps between calls.
//!
//! It keeps little: each call opens the repository and the library anew.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use rmcp::model::JsonObject;
use serde_json::Value;

use super::tool::{Reach, SharedTracker, Tool, ToolSet};
use super::tools::TOOLS;
use super::{arguments, local_paths};
use crate::context::{Context, Locations};
use crate::hosts::Host;
use crate::records::events::Unwritten;
use crate::support::cache::Progress;
use crate::support::env::Env;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::text;

/// One host cuts the instructions at about 250 characters, so the first two sentences say it all.
const INSTRUCTIONS: &str = "Before a task of substance, call load_skills with the task in a \
    sentence: the user has skills that are not in your prompt. Follow the `skills` it returns, and \
    open one of its `candidates` with activate_skill only if the description fits. Call it again \
    when the task changes. Skip it for small edits and conversation.";

/// Added where outcomes can be reported.
const ON_WRONG_SKILL: &str =
    " If a served skill is not for the task, ignore it and call report_outcome with wrong_skill.";

/// The instructions are in every prompt, so they name only a few of the skills with poor results.
const MAX_TROUBLED_NAMED: usize = 5;

/// Is given all the findings of each call, even those that an earlier call had too.
pub type FindingsCallback = Box<dyn Fn(&[Finding]) + Send + Sync>;

pub struct ServerOptions {
    pub env: Env,
    pub locations: Locations,
    pub tool_sets: Vec<ToolSet>,
    /// Over HTTP the callers are other people: nothing is recorded, and no path is taken or given.
    pub is_shared: bool,
    /// The slugs of the skills that needed attention when the server started.
    pub troubled_skills: Vec<String>,
    pub progress: Progress,
    pub on_findings: FindingsCallback,
}

pub struct Server {
    options: ServerOptions,
    unwritten: Arc<Unwritten>,
    tracker: SharedTracker,
}

impl Server {
    pub fn new(options: ServerOptions) -> Self {
        Self {
            options,
            unwritten: Arc::default(),
            tracker: SharedTracker::default(),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.options.is_shared
    }

    /// What a client adds to its model's prompt.
    pub fn instructions(&self) -> String {
        let mut instructions = INSTRUCTIONS.to_owned();
        if self.tools().any(|tool| tool.name == "report_outcome") {
            instructions += ON_WRONG_SKILL;
        }
        let troubled = &self.options.troubled_skills;
        if troubled.is_empty() {
            return instructions;
        }
        let slugs = text::series(troubled.iter().take(MAX_TROUBLED_NAMED), "and");
        format!(
            "{instructions} These skills have had poor results and need attention, so follow them \
             with care: {slugs}."
        )
    }

    /// The tools that this server offers.
    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(|tool| self.offers(tool))
    }

    fn offers(&self, tool: &Tool) -> bool {
        let sets = &self.options.tool_sets;
        let is_enabled = sets.contains(&tool.set) || sets.contains(&ToolSet::All);
        is_enabled && (tool.reach == Reach::Library || !self.is_shared())
    }

    /// Checks the arguments and runs the tool, for the client with the name `agent`.
    pub fn call(&self, tool: &Tool, mut arguments: JsonObject, agent: String) -> Result<Value> {
        arguments::check(&tool.input_schema(self.is_shared()), &mut arguments)?;
        let repo = arguments::take_repo(&mut arguments);
        self.in_repository(repo, agent, |context| {
            tool.run(context, &self.tracker, arguments)
        })
    }

    /// Runs `work` in a new context for the server's own repository.
    pub fn in_context<T>(
        &self,
        agent: String,
        work: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<T> {
        self.in_repository(None, agent, work)
    }

    fn in_repository<T>(
        &self,
        repo: Option<PathBuf>,
        agent: String,
        work: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<T> {
        let context = match self.open_context(repo, agent) {
            Ok(context) => context,
            Err(failure) if self.is_shared() => return Err(self.withhold(&failure)),
            Err(failure) => return Err(failure),
        };
        let result = work(&context);
        (self.options.on_findings)(&context.findings());
        match result {
            Err(failure)
                if self.is_shared() && local_paths::appear_in(&error::inline(&failure)) =>
            {
                Err(self.withhold(&failure))
            }
            other => other,
        }
    }

    /// Logs a failure that is about this machine, and gives the error that other people get.
    fn withhold(&self, failure: &Error) -> Error {
        let finding = Finding::new(Code::Unreadable, "a call failed", error::inline(failure));
        (self.options.on_findings)(&[finding]);
        anyhow!(Hinted::new(
            "the server could not answer",
            "whoever runs it finds the cause in its log"
        ))
    }

    /// `repo` is a caller's choice of another repository than the server's.
    fn open_context(&self, repo: Option<PathBuf>, agent: String) -> Result<Context> {
        let options = &self.options;
        let mut locations = options.locations.clone();
        if repo.is_some() {
            locations.repo = repo;
        }
        let mut context = Context::open(&options.env, &locations, options.progress.clone())?;
        context.host = Host::from_client_name(&agent);
        context.agent = agent;
        context.is_server = true;
        context.is_shared = options.is_shared;
        context.unwritten = self.unwritten.clone();
        Ok(context)
    }
}

/// An estimate of what the server's instructions and default tools add to a prompt.
pub fn prompt_tokens() -> usize {
    let is_shared = false;
    let mut prompt = format!("{INSTRUCTIONS}{ON_WRONG_SKILL}");
    for tool in TOOLS.iter().filter(|tool| tool.set == ToolSet::Core) {
        prompt += &serde_json::json!(tool.definition(is_shared, None)).to_string();
    }
    text::tokens(&prompt) as usize
}
