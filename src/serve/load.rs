//! Serves the instructions of the skills that fit a task, within a budget.

use anyhow::Result;
use serde::Serialize;

use super::choose::{self, Chosen};
use super::{SHORT_DESCRIPTION_CHARACTERS, excerpt};
use crate::catalog::instructions::{Notes, served_text};
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::records::events::EventKind;
use crate::search::{self, By, Work};
use crate::support::ids::HelperId;
use crate::support::reply::REASON_CHARACTERS;
use crate::support::text;
use crate::{catalog, feedback};

/// How much of its description a candidate is given.
const CANDIDATE_CHARACTERS: usize = 160;

pub struct LoadRequest<'a> {
    /// None, or a blank one, asks for the repository's general skills.
    pub task: Option<&'a str>,
    /// The files that the work is on: absolute, or relative to the repository's root.
    pub files: &'a [String],
    /// The most tokens of instructions. The default is `search.budget`.
    pub budget: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    /// Names this use of the skills when its outcome is reported.
    context_id: String,
    pub skills: Vec<ServedSkill>,
    candidates: Vec<Candidate>,
    /// How many installed skills fit.
    matched: usize,
    loaded: usize,
    tokens_used: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<Suggestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
pub struct ServedSkill {
    #[serde(skip)]
    pub id: HelperId,
    slug: String,
    name: String,
    pub content: String,
    reason: String,
    /// The headings of what did not fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remaining_sections: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

/// A skill that may fit, in one line.
#[derive(Serialize)]
struct Candidate {
    slug: String,
    name: String,
    description: String,
}

/// A better skill that is not installed.
#[derive(Serialize)]
struct Suggestion {
    id: HelperId,
    description: String,
    install_command: String,
}

/// Chooses skills, cuts their instructions to the budget, and records that they were served.
pub fn load_skills(context: &Context, request: &LoadRequest<'_>) -> Result<Loaded> {
    let task = request.task.filter(|task| !task.trim().is_empty());
    let mut survey = catalog::survey(context);
    let work = Work::on(context, &context.repo, request.files).or_changed_files();
    let choice = if let Some(task) = task {
        let hits = search::hits_for_work(context, &mut survey, task, &work, By::Meaning)?;
        choose::for_task(&survey.library.helpers, &hits)
    } else {
        if let Some(narrowed) = work.given_profile(context, &survey.profile) {
            survey.profile = narrowed;
        }
        choose::for_repository(context, &survey)
    };

    let default_budget = context.settings.config.search.budget;
    let budget = request.budget.unwrap_or(default_budget);
    let skills = fit_to_budget(context, &choice.skills, budget)?;
    let all_content: String = skills.iter().map(|skill| skill.content.as_str()).collect();
    let served: Vec<&Helper> = choice.skills.iter().map(|chosen| chosen.skill).collect();
    Ok(Loaded {
        context_id: feedback::record_use(context, EventKind::Served, &served, &survey),
        matched: choice.matched,
        loaded: skills.len(),
        tokens_used: text::tokens(&all_content),
        suggestion: choice.suggestion.and_then(Suggestion::new),
        candidates: choice
            .candidates
            .iter()
            .copied()
            .map(Candidate::new)
            .collect(),
        message: work.add_note(next_step(&skills, task)),
        skills,
    })
}

/// Reads the skills' instructions, and cuts each to its share of `budget` tokens.
fn fit_to_budget(
    context: &Context,
    choices: &[Chosen<'_>],
    budget: usize,
) -> Result<Vec<ServedSkill>> {
    let mut bodies = Vec::new();
    for chosen in choices {
        bodies.push(served_text(chosen.skill, Notes::for_caller(context))?);
    }
    let costs: Vec<usize> = bodies.iter().map(|body| excerpt::cost(body)).collect();
    let rooms = excerpt::share(&costs, budget.saturating_mul(text::BYTES_PER_TOKEN));

    let mut skills = Vec::new();
    for (index, Chosen { skill, reason }) in choices.iter().enumerate() {
        let excerpt = excerpt::cut(&bodies[index], 0, rooms[index]);
        skills.push(ServedSkill {
            id: skill.id.clone(),
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            content: excerpt.content.to_owned(),
            reason: text::shorten(reason, REASON_CHARACTERS).into_owned(),
            remaining_sections: excerpt.remaining_sections,
            next_offset: excerpt.next_offset,
        });
    }
    Ok(skills)
}

/// What the agent should do if it was given no skill, or only a part of one.
fn next_step(skills: &[ServedSkill], task: Option<&str>) -> Option<&'static str> {
    if skills.is_empty() {
        return Some(if task.is_some() {
            "No installed skill fits this task. Go on without one."
        } else {
            "No installed skill is for this repository's stack. Pass a task to search them all."
        });
    }
    if skills.iter().any(|skill| skill.next_offset.is_some()) {
        return Some("For the rest of a skill, call activate_skill with its slug and next_offset.");
    }
    None
}

impl Candidate {
    fn new(skill: &Helper) -> Self {
        Self {
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            description: text::shorten(&skill.description, CANDIDATE_CHARACTERS).into_owned(),
        }
    }
}

impl Suggestion {
    /// None for a skill that no command installs.
    fn new(skill: &Helper) -> Option<Self> {
        let description = text::shorten(&skill.description, SHORT_DESCRIPTION_CHARACTERS);
        Some(Self {
            id: skill.id.clone(),
            description: description.into_owned(),
            install_command: skill.install_command()?,
        })
    }
}
