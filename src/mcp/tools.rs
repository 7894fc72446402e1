//! The tools. Every word of their descriptions is in a model's prompt, so there are few.

use anyhow::{Result, anyhow, bail};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Setup;
use crate::kit::{Activate, Caller, Kit, ListSkills, LoadSkills, ReportOutcome};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ToolSet {
    /// Recommend, find and serve skills
    Core,
    /// Every set
    All,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It only reads the library, so it is served over HTTP too.
    Library,
    /// It reads the user's repository.
    Repository,
    /// It adds to the user's records.
    Records,
}

pub struct Tool {
    pub name: &'static str,
    /// Other servers' names for it, accepted but not listed.
    aliases: &'static [&'static str],
    set: ToolSet,
    reach: Reach,
    takes_repo: bool,
    description: &'static str,
    schema: fn() -> Value,
    run: fn(&Kit, Value, Caller<'_>) -> Result<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recommend {
    /// Favour helpers for this task.
    task: Option<String>,
}

static TOOLS: [Tool; 5] = [
    Tool {
        name: "load_skills",
        aliases: &[],
        set: ToolSet::Core,
        reach: Reach::Library,
        takes_repo: true,
        description: "Get the instructions of the (at most 3) installed skills that fit a task in this repository. Call before starting a task.",
        schema: schema::<LoadSkills>,
        run: |kit, arguments, caller| answer(arguments, |request| kit.load_skills(&request, caller)),
    },
    Tool {
        name: "activate_skill",
        aliases: &[],
        set: ToolSet::Core,
        reach: Reach::Library,
        takes_repo: false,
        description: "Read one skill by name, with its list of files, or one of those files.",
        schema: schema::<Activate>,
        run: |kit, arguments, caller| answer(arguments, |request| kit.activate(&request, caller)),
    },
    Tool {
        name: "list_skills",
        aliases: &["skills_list"],
        set: ToolSet::Core,
        reach: Reach::Library,
        takes_repo: false,
        description: "List or search the installed skills, without their instructions.",
        schema: schema::<ListSkills>,
        run: |kit, arguments, _| answer(arguments, |request| kit.list_skills(&request)),
    },
    Tool {
        name: "recommend",
        aliases: &[],
        set: ToolSet::Core,
        reach: Reach::Repository,
        takes_repo: true,
        description: "Show this repository's stack, and which skills, subagents and MCP servers to load, unload or install.",
        schema: schema::<Recommend>,
        run: |kit, arguments, _| answer(arguments, |request: Recommend| kit.digest(request.task.as_deref())),
    },
    Tool {
        name: "report_outcome",
        aliases: &[],
        set: ToolSet::Core,
        reach: Reach::Records,
        takes_repo: false,
        description: "Record how the user reacted to work done with served skills. Report what you observed, never your own opinion.",
        schema: schema::<ReportOutcome>,
        run: |kit, arguments, caller| answer(arguments, |request| kit.report_outcome(request, caller)),
    },
];

pub fn offered(setup: &Setup) -> impl Iterator<Item = &'static Tool> {
    let is_on = |tool: &Tool| setup.sets.contains(&tool.set) || setup.sets.contains(&ToolSet::All);
    TOOLS.iter().filter(move |tool| is_on(tool) && (tool.reach == Reach::Library || !setup.is_shared()))
}

impl Tool {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }

    fn input(&self, setup: &Setup) -> Value {
        let mut schema = (self.schema)();
        if self.takes_repo && !setup.is_shared() {
            schema["properties"]["repo"] =
                json!({"type": "string", "description": "Another repository's absolute path."});
        }
        schema
    }

    pub fn definition(&self, setup: &Setup) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().open_world(false);
        let hints = match self.reach {
            Reach::Library | Reach::Repository => hints.read_only(true),
            Reach::Records => hints.read_only(false).destructive(false).idempotent(true),
        };
        rmcp::model::Tool::new(self.name, self.description, self.input(setup).as_object().cloned().unwrap_or_default())
            .with_annotations(hints)
    }

    pub fn call(&self, setup: &Setup, mut arguments: JsonObject, agent: &str) -> Result<Value> {
        arguments.retain(|_, value| !value.is_null());
        check(&self.input(setup), &mut arguments)?;
        let repo =
            arguments.remove("repo").and_then(|repo| repo.as_str().filter(|repo| !repo.is_empty()).map(Into::into));
        (self.run)(&setup.kit(repo)?, arguments.into(), Caller { agent, ledger: setup.ledger.as_ref() })
    }
}

fn answer<Request: DeserializeOwned, Reply: Serialize>(
    arguments: Value,
    run: impl FnOnce(Request) -> Result<Reply>,
) -> Result<Value> {
    let request = serde_json::from_value(arguments).map_err(|error| anyhow!("the arguments do not fit: {error}"))?;
    Ok(serde_json::to_value(run(request)?)?)
}

/// Names the argument at fault and what it should be, which serde's errors do not.
fn check(schema: &Value, arguments: &mut JsonObject) -> Result<()> {
    let known: Vec<&str> =
        schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str)).collect();
    for (name, value) in arguments.iter_mut() {
        let wanted = &schema["properties"][name];
        let choices = wanted["enum"].as_array();
        match wanted["type"].as_str() {
            None => bail!(
                "unknown argument `{}`\nhint: this tool takes {}",
                text::shorten(name, 60),
                text::series(known, "and")
            ),
            Some("integer") => match value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0) {
                Some(number) => *value = (number as u32).into(),
                None => bail!("`{name}` must be a whole number, 0 or more"),
            },
            _ if choices.is_some_and(|choices| !choices.contains(value)) => {
                bail!(
                    "`{name}` must be {}",
                    text::series(choices.into_iter().flatten().filter_map(Value::as_str), "or")
                )
            }
            Some("string") if !value.is_string() => bail!("`{name}` must be a string"),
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
        Some(name) => bail!(
            "`{name}` is missing\nhint: pass it: {}",
            schema["properties"][name]["description"].as_str().unwrap_or("")
        ),
        None => Ok(()),
    }
}

/// Flat, with one type for each argument: several hosts refuse references and unions.
fn schema<Request: JsonSchema>() -> Value {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let full = generator.into_root_schema_for::<Request>().to_value();
    let plain = |property: &Value| {
        let kind = &property["type"];
        let mut plain = json!({"type": kind.get(0).unwrap_or(kind), "description": property["description"]});
        if let Some(choices) = property["enum"].as_array() {
            plain["enum"] = choices.iter().filter(|choice| !choice.is_null()).cloned().collect();
        }
        plain
    };
    let properties: JsonObject = full["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, property)| (name.clone(), plain(property)))
        .collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if let Some(required) = full.get("required") {
        schema["required"] = required.clone();
    }
    schema
}
