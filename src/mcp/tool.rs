//! What a tool is: a use case with a name, a description, and a schema for its request.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{arguments, schema};
use crate::compat::tool_names;
use crate::context::Context;
use crate::hosts::{self, Host};
use crate::window::Tracker;

/// The key of a tool's `_meta` that exempts it from tool search.
const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";

/// A group of tools that the user turns on together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolSet {
    Core,
    Feedback,
    Manage,
    Window,
    /// Turns on every set. No tool belongs to it.
    All,
}

/// The most that a tool can do. It decides the tool's annotations, and who is offered it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It only reads the library, so it is served over HTTP too.
    Library,
    /// It reads the user's repository or records.
    Repository,
    /// It reads from the network.
    Sources,
    /// It adds to the user's records.
    Records,
    /// It installs, from the network too.
    Installs,
    /// It replaces or removes files.
    Destroys,
}

/// The request of a tool that takes no arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArguments {}

/// The one tracker of a server, which calls on several threads share.
#[derive(Default)]
pub struct SharedTracker(Mutex<Tracker>);

pub struct Tool {
    pub name: &'static str,
    pub set: ToolSet,
    pub reach: Reach,
    description: &'static str,
    takes_repo: bool,
    is_loaded_up_front: bool,
    request_schema: fn() -> JsonObject,
    run: Box<Run>,
}

/// A use case with its request and its reply as JSON, so that all tools have one type.
type Run = dyn Fn(&Context, &SharedTracker, JsonObject) -> Result<Value> + Send + Sync;

impl Tool {
    /// The doc comments on the fields of `Request` are what a model reads about the arguments. A
    /// `Reply` that is a string is sent as plain text, and any other as JSON.
    pub fn new<Request, Reply>(
        set: ToolSet,
        reach: Reach,
        name: &'static str,
        run: fn(&Context, &Request) -> Result<Reply>,
        description: &'static str,
    ) -> Self
    where
        Request: DeserializeOwned + JsonSchema + 'static,
        Reply: Serialize + 'static,
    {
        Self::tracking(
            set,
            reach,
            name,
            move |context, _, request| run(context, request),
            description,
        )
    }

    /// A tool that also reads or changes what the server has handed to its client.
    pub fn tracking<Request, Reply>(
        set: ToolSet,
        reach: Reach,
        name: &'static str,
        run: impl Fn(&Context, &SharedTracker, &Request) -> Result<Reply> + Send + Sync + 'static,
        description: &'static str,
    ) -> Self
    where
        Request: DeserializeOwned + JsonSchema + 'static,
        Reply: Serialize + 'static,
    {
        Self {
            name,
            set,
            reach,
            description,
            takes_repo: false,
            is_loaded_up_front: false,
            request_schema: schema::flat::<Request>,
            run: Box::new(move |context, tracker, arguments| {
                let request = serde_json::from_value(Value::Object(arguments))
                    .map_err(|error| anyhow!("the arguments do not fit: {error}"))?;
                Ok(serde_json::to_value(run(context, tracker, &request)?)?)
            }),
        }
    }

    /// Lets a local caller ask about another repository than the server's.
    pub fn with_repo_argument(mut self) -> Self {
        self.takes_repo = true;
        self
    }

    /// Asks a host that keeps tools behind a search to show this one from the start.
    pub fn loaded_up_front(mut self) -> Self {
        self.is_loaded_up_front = true;
        self
    }

    /// The name under which the model of `host` has it.
    pub fn name_in(&self, host: Option<Host>) -> String {
        hosts::tool_names::localise(host, self.name)
    }

    /// Whether `name` is its own in any host, or another server's name for it.
    pub fn answers_to(&self, name: &str) -> bool {
        hosts::tool_names::usual(tool_names::canonical(name)) == self.name
    }

    /// The schema of its arguments. A shared server takes no path, so it has no `repo` and no
    /// `files`.
    pub fn input_schema(&self, is_shared: bool) -> JsonObject {
        let mut schema = (self.request_schema)();
        if self.takes_repo && !is_shared {
            arguments::declare_repo(&mut schema);
        }
        if is_shared {
            arguments::withdraw_files(&mut schema);
        }
        schema
    }

    /// The tool as `tools/list` gives it to `host`.
    pub fn definition(&self, is_shared: bool, host: Option<Host>) -> rmcp::model::Tool {
        let description = hosts::tool_names::localise(host, self.description);
        let schema = self.input_schema(is_shared);
        let mut definition = rmcp::model::Tool::new(self.name_in(host), description, schema)
            .with_annotations(self.reach.annotations());
        if self.is_loaded_up_front {
            let keys = JsonObject::from_iter([(ALWAYS_LOAD.to_owned(), true.into())]);
            definition.meta = Some(keys.into());
        }
        definition
    }

    /// Runs it on arguments that have been checked against its schema.
    pub fn run(
        &self,
        context: &Context,
        tracker: &SharedTracker,
        arguments: JsonObject,
    ) -> Result<Value> {
        (self.run)(context, tracker, arguments)
    }
}

impl Reach {
    fn annotations(self) -> ToolAnnotations {
        let is_open_world = matches!(self, Self::Sources | Self::Installs | Self::Destroys);
        let annotations = ToolAnnotations::new().open_world(is_open_world);
        match self {
            Self::Library | Self::Repository | Self::Sources => annotations.read_only(true),
            Self::Records | Self::Installs => annotations.read_only(false).destructive(false),
            Self::Destroys => annotations.read_only(false).destructive(true),
        }
    }
}

impl SharedTracker {
    /// A panic in one call does not lock the tracker for the later ones.
    pub fn lock(&self) -> MutexGuard<'_, Tracker> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
