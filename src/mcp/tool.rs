//! What a tool is, and how a call to one is checked and answered.

use std::sync::Mutex;

use anyhow::{Result, anyhow, bail};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Setup;
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::text;
use crate::window::Tracker;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ToolSet {
    /// Recommend, find and serve skills
    Core,
    /// Ratings, scores and proposals
    Feedback,
    /// Add, update and remove skills
    Manage,
    /// Keep the context window small
    Window,
    /// Every set
    All,
}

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

pub struct Tool {
    pub name: &'static str,
    pub set: ToolSet,
    pub reach: Reach,
    description: &'static str,
    schema: fn() -> Value,
    run: Box<Run>,
}

type Run = dyn Fn(&Context, &Mutex<Tracker>, Value) -> Result<Value> + Send + Sync;

/// The tools that can be asked about another repository.
const TAKE_REPO: [&str; 2] = ["load_skills", "recommend"];

impl Tool {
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
        run: impl Fn(&Context, &Mutex<Tracker>, &Request) -> Result<Reply> + Send + Sync + 'static,
        description: &'static str,
    ) -> Self
    where
        Request: DeserializeOwned + JsonSchema + 'static,
        Reply: Serialize + 'static,
    {
        let run = move |context: &Context, tracker: &Mutex<Tracker>, arguments: Value| {
            let request = serde_json::from_value(arguments)
                .map_err(|error| anyhow!("the arguments do not fit: {error}"))?;
            Ok(serde_json::to_value(run(context, tracker, &request)?)?)
        };
        Self {
            name,
            set,
            reach,
            description,
            schema: schema::<Request>,
            run: Box::new(run),
        }
    }

    /// Other servers' names for it are accepted, but not listed.
    pub fn answers_to(&self, name: &str) -> bool {
        name.strip_prefix("context_").unwrap_or(name) == self.name
            || (name, self.name) == ("skills_list", "list_skills")
    }

    fn input(&self, is_shared: bool) -> Value {
        let mut schema = (self.schema)();
        if TAKE_REPO.contains(&self.name) && !is_shared {
            schema["properties"]["repo"] =
                json!({"type": "string", "description": "Another repository's absolute path."});
        }
        schema
    }

    pub fn definition(&self, is_shared: bool) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().open_world(matches!(
            self.reach,
            Reach::Sources | Reach::Installs | Reach::Destroys
        ));
        let hints = match self.reach {
            Reach::Library | Reach::Repository | Reach::Sources => hints.read_only(true),
            Reach::Records | Reach::Installs => hints.read_only(false).destructive(false),
            Reach::Destroys => hints.read_only(false).destructive(true),
        };
        rmcp::model::Tool::new(
            self.name,
            self.description,
            self.input(is_shared)
                .as_object()
                .cloned()
                .unwrap_or_default(),
        )
        .with_annotations(hints)
    }

    pub fn call(&self, setup: &Setup, mut arguments: JsonObject, agent: &str) -> Result<Value> {
        arguments.retain(|_, value| !value.is_null());
        check(&self.input(setup.is_shared), &mut arguments)?;
        let repo = arguments.remove("repo").and_then(|repo| {
            repo.as_str()
                .filter(|repo| !repo.is_empty())
                .map(Into::into)
        });
        let mut context = setup.context(repo)?;
        context.agent = agent.to_owned();
        (self.run)(&context, &setup.tracker, arguments.into())
    }
}

/// Names the argument at fault and what it should be, which serde's errors do not.
fn check(schema: &Value, arguments: &mut JsonObject) -> Result<()> {
    let known: Vec<&str> = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|keys| keys.keys().map(String::as_str))
        .collect();
    for (name, value) in arguments.iter_mut() {
        let wanted = &schema["properties"][name];
        let choices = wanted["enum"].as_array();
        match wanted["type"].as_str() {
            None => bail!(Hinted::new(
                format!("unknown argument `{}`", text::shorten(name, 60)),
                format!(
                    "this tool takes {}",
                    if known.is_empty() {
                        "none".to_owned()
                    } else {
                        text::series(known, "and")
                    }
                )
            )),
            Some("integer") => match value
                .as_f64()
                .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            {
                Some(number) => *value = (number as u32).into(),
                None => bail!("`{name}` must be a whole number, 0 or more"),
            },
            _ if choices.is_some_and(|choices| !choices.contains(value)) => {
                bail!(
                    "`{name}` must be {}",
                    text::series(
                        choices.into_iter().flatten().filter_map(Value::as_str),
                        "or"
                    )
                )
            }
            Some("string") if !value.is_string() => bail!("`{name}` must be a string"),
            Some("number") if !value.is_number() => bail!("`{name}` must be a number"),
            Some("boolean") if !value.is_boolean() => bail!("`{name}` must be true or false"),
            Some("array") if !value.is_array() => bail!("`{name}` must be a list"),
            Some(_) => {}
        }
    }
    match schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .find(|name| !arguments.contains_key(*name))
    {
        Some(name) => bail!(Hinted::new(
            format!("`{name}` is missing"),
            format!(
                "pass it: {}",
                schema["properties"][name]["description"]
                    .as_str()
                    .unwrap_or("")
            )
        )),
        None => Ok(()),
    }
}

/// Flat, with one type for each argument: several hosts refuse references and unions.
fn schema<Request: JsonSchema>() -> Value {
    let generator = SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    flatten(&generator.into_root_schema_for::<Request>().to_value())
}

fn flatten(full: &Value) -> Value {
    let kind = full["type"].get(0).unwrap_or(&full["type"]);
    let mut plain = json!({"type": kind});
    if kind == "object" {
        plain["properties"] = full["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, property)| (name.clone(), flatten(property)))
            .collect::<JsonObject>()
            .into();
    } else if let Some(description) = full.get("description") {
        plain["description"] = description.clone();
    }
    full.get("required")
        .into_iter()
        .for_each(|required| plain["required"] = required.clone());
    full.get("items")
        .into_iter()
        .for_each(|items| plain["items"] = flatten(items));
    if let Some(choices) = full["enum"].as_array() {
        plain["enum"] = choices
            .iter()
            .filter(|choice| !choice.is_null())
            .cloned()
            .collect();
    }
    plain
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArguments {}
