//! The tools that recommend, find and serve skills.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::context::Context;
use crate::hooks;
use crate::manifest::{self, Recommendation};
use crate::mcp::short_manifest::ShortManifest;
use crate::mcp::tool::{Reach, SharedTracker, Tool, ToolSet};
use crate::serve::activate::{self, ActivateRequest, Activated};
use crate::serve::list::{self, ListRequest, SkillPage};
use crate::serve::load::{self, LoadRequest, Loaded};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::tracking(
            ToolSet::Core,
            Reach::Library,
            "load_skills",
            load_skills,
            "Call before a task. Returns `skills`, sure matches to follow, and `candidates`, \
             to open with activate_skill if their description fits.",
        )
        .with_repo_argument()
        .loaded_up_front(),
        Tool::tracking(
            ToolSet::Core,
            Reach::Library,
            "activate_skill",
            activate_skill,
            "Open a candidate or any skill by name, or read one of its files.",
        )
        .with_repo_argument(),
        Tool::new(
            ToolSet::Core,
            Reach::Library,
            "list_skills",
            list_skills,
            "List or search the installed skills, without their instructions.",
        ),
        Tool::new(
            ToolSet::Core,
            Reach::Repository,
            "recommend",
            recommend,
            "Show this repository's stack, and which skills, subagents and MCP servers to load, \
             unload or install.",
        )
        .with_repo_argument(),
        Tool::new(
            ToolSet::Core,
            Reach::Records,
            "report_outcome",
            super::feedback::report_outcome,
            "Record how the user reacted to work done with a skill: what you saw, not your \
             opinion. If the skill was not for this task, send wrong_skill.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LoadSkills {
    /// What you are about to do, in a sentence. Omit for the repository's general skills.
    task: Option<String>,
    /// Paths in the repository that the work is on.
    files: Option<Vec<String>>,
    /// Most tokens to return.
    budget: Option<u32>,
}

fn load_skills(
    context: &Context,
    tracker: &SharedTracker,
    arguments: &LoadSkills,
) -> Result<Loaded> {
    let request = LoadRequest {
        task: arguments.task.as_deref(),
        files: arguments.files.as_deref().unwrap_or_default(),
        budget: arguments.budget.map(|budget| budget as usize),
    };
    let loaded = load::load_skills(context, &request)?;
    let mut tracker = tracker.lock();
    tracker.record_skill_request();
    for skill in &loaded.skills {
        tracker.record_skill(&skill.id, &skill.content);
    }
    Ok(loaded)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ActivateSkill {
    /// The skill's slug.
    name: String,
    /// One of its `files`, instead of its instructions.
    file: Option<String>,
    /// A `next_offset`, to read on.
    offset: Option<usize>,
}

fn activate_skill(
    context: &Context,
    tracker: &SharedTracker,
    arguments: &ActivateSkill,
) -> Result<Activated> {
    let request = ActivateRequest {
        name: &arguments.name,
        file: arguments.file.as_deref(),
        offset: arguments.offset.unwrap_or(0),
    };
    let skill = activate::activate(context, &request)?;
    if request.begins_use() {
        tracker.lock().record_skill(&skill.id, &skill.content);
    }
    Ok(skill)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListSkills {
    /// Rank by these words.
    query: Option<String>,
    /// Only this root's skills.
    root: Option<String>,
    /// Default: names, or summary with a query.
    detail: Option<Detail>,
    /// A `nextCursor`, for the next page.
    cursor: Option<String>,
}

// A doc comment on a variant would turn the schema's `enum` into a union.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Detail {
    Names,
    Summary,
    Full,
}

impl From<Detail> for list::Detail {
    fn from(detail: Detail) -> Self {
        match detail {
            Detail::Names => Self::Names,
            Detail::Summary => Self::Summary,
            Detail::Full => Self::Full,
        }
    }
}

fn list_skills(context: &Context, arguments: &ListSkills) -> Result<SkillPage> {
    let request = ListRequest {
        query: arguments.query.as_deref(),
        root: arguments.root.as_deref(),
        detail: arguments.detail.map(list::Detail::from),
        cursor: arguments.cursor.as_deref(),
    };
    list::list_skills(context, &request)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recommend {
    /// Favour helpers for this task.
    task: Option<String>,
}

fn recommend(context: &Context, arguments: &Recommend) -> Result<ShortManifest> {
    let Recommendation {
        mut survey,
        manifest,
    } = manifest::recommend(context, arguments.task.as_deref())?;
    // The prompt hook never scans, so it works from what the last recommendation leaves for it.
    hooks::brief(context, &mut survey);
    Ok(ShortManifest::new(&survey.profile, &manifest))
}
