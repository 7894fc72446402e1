//! Hands skills to an agent: those for a task, or one by name.

pub mod excerpt;
pub mod list;
pub mod show;

use std::sync::Mutex;

use anyhow::{Context as _, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::excerpt::REPLY_BYTES;
use crate::catalog::instructions::served_text;
use crate::catalog::inventory::Bundle;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::feedback;
use crate::helper::{Kind, MAIN_FILE};
use crate::manifest::Manifest;
use crate::records::events::What;
use crate::resolve::eligibility::{is_offered, is_servable};
use crate::resolve::{self, Hit, Inputs, SERVED};
use crate::search::{self, By, served};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::{disk, text};
use crate::window::Tracker;
use crate::window::files::track_skills;

/// How much of a reply may go to the list of a skill's files.
const FILE_LIST_BYTES: usize = 3000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadSkills {
    /// What you are about to do, in a sentence. Omit for the repository's general skills.
    task: Option<String>,
    /// Most tokens to return.
    budget: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    context_id: String,
    skills: Vec<ServedSkill>,
    /// How many installed skills fit.
    matched: usize,
    loaded: usize,
    tokens_used: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    /// A better skill that is not installed.
    suggestion: Option<Offer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct ServedSkill {
    slug: String,
    name: String,
    content: String,
    reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remaining_sections: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

#[derive(Serialize)]
struct Offer {
    id: HelperId,
    description: String,
    install_command: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Activate {
    /// The skill's slug.
    name: String,
    /// One of its `files`, instead of its instructions.
    file: Option<String>,
    /// A `next_offset`, to read on.
    offset: Option<usize>,
}

#[derive(Serialize)]
pub struct Activated {
    #[serde(rename = "contextId")]
    context_id: String,
    name: String,
    content: String,
    files: Vec<String>,
    /// How many files did not fit in the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_files: Option<usize>,
    /// Where its scripts can be run from.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

/// The skills to serve with their reasons, how many fit in all, and a better one to install.
struct Choice<'a> {
    skills: Vec<(&'a Helper, String)>,
    matched: usize,
    offer: Option<&'a Helper>,
}

pub fn load_skills(
    context: &Context,
    tracker: &Mutex<Tracker>,
    request: &LoadSkills,
) -> Result<Loaded> {
    let budget = request
        .budget
        .map_or(context.settings.config.search.budget, |budget| {
            budget as usize
        });
    let mut survey = catalog::survey(context);
    let task = request
        .task
        .as_deref()
        .filter(|task| !task.trim().is_empty());
    let hits = search::hits(context, &mut survey, task, By::Meaning)?;
    let choice = if task.is_some() {
        choose_for_task(&survey.library.helpers, &hits)
    } else {
        choose_for_repository(context, &survey)
    };
    let bodies = choice
        .skills
        .iter()
        .map(|(skill, _)| served_text(skill, !context.is_shared))
        .collect::<Result<Vec<_>>>()?;
    let rooms = excerpt::share(
        &bodies
            .iter()
            .map(|body| excerpt::cost(body))
            .collect::<Vec<_>>(),
        budget.saturating_mul(4),
    );
    let mut skills = Vec::new();
    for (((skill, reason), body), room) in choice.skills.iter().zip(&bodies).zip(rooms) {
        let excerpt = excerpt::cut(body, 0, room);
        skills.push(ServedSkill {
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            content: excerpt.content.to_owned(),
            reason: text::shorten(reason, 160).into_owned(),
            remaining_sections: excerpt.remaining,
            next_offset: excerpt.next_offset,
        });
    }
    let message = match (skills.is_empty(), task) {
        (true, Some(_)) => Some("No installed skill fits this task. Go on without one."),
        (true, None) => Some(
            "No installed skill is for this repository's stack. Pass a task to search them all.",
        ),
        _ if skills.iter().any(|skill| skill.next_offset.is_some()) => {
            Some("For the rest of a skill, call activate_skill with its slug and next_offset.")
        }
        _ => None,
    };
    let served: Vec<&Helper> = choice.skills.iter().map(|(skill, _)| *skill).collect();
    track_skills(
        tracker,
        served
            .iter()
            .zip(&skills)
            .map(|(skill, part)| (skill.id.as_str(), part.content.as_str())),
        true,
    );
    Ok(Loaded {
        context_id: feedback::record_use(context, What::Served, &served, &survey),
        matched: choice.matched,
        loaded: skills.len(),
        tokens_used: text::tokens(
            &skills
                .iter()
                .map(|skill| skill.content.as_str())
                .collect::<String>(),
        ),
        skills,
        suggestion: choice.offer.and_then(|helper| {
            let description = text::shorten(&helper.description, 200).into_owned();
            Some(Offer {
                id: helper.id.clone(),
                description,
                install_command: helper.install_command()?,
            })
        }),
        message: message.map(str::to_owned),
    })
}

fn choose_for_task<'a>(helpers: &'a [Helper], hits: &[Hit]) -> Choice<'a> {
    let skills: Vec<_> = served(hits, helpers)
        .into_iter()
        .map(|hit| (&helpers[hit.slot], hit.reason()))
        .collect();
    let strong = hits
        .iter()
        .filter(|hit| hit.is_strong)
        .map(|hit| &helpers[hit.slot])
        .filter(|helper| helper.kind == Kind::Skill);
    // One that fits worse than all that are served is not worth a word.
    let ahead = strong
        .clone()
        .take_while(|helper| skills.last().is_none_or(|(last, _)| last.id != helper.id));
    let offer = ahead
        .into_iter()
        .find(|helper| helper.install_command().is_some() && !helper.is_dismissed);
    Choice {
        matched: strong.filter(|helper| is_servable(helper)).count(),
        skills,
        offer,
    }
}

fn choose_for_repository<'a>(context: &'a Context, survey: &'a Survey) -> Choice<'a> {
    let inputs = Inputs::new(&context.settings, survey);
    let manifest = Manifest::new(
        &resolve::decide(inputs, &[]),
        inputs,
        String::new(),
        Vec::new(),
    );
    let helper = |id: &str| survey.library.helpers.iter().find(|helper| helper.id == id);
    let loaded = manifest.load.into_iter().filter_map(|entry| {
        Some((
            helper(&entry.id).filter(|helper| is_servable(helper))?,
            entry.reason,
        ))
    });
    let mut skills: Vec<_> = loaded.collect();
    let matched = skills.len();
    skills.truncate(SERVED);
    let offer = manifest
        .suggestions
        .iter()
        .find(|entry| entry.kind == Kind::Skill)
        .and_then(|entry| helper(&entry.id));
    Choice {
        skills,
        matched,
        offer,
    }
}

pub fn activate(
    context: &Context,
    tracker: &Mutex<Tracker>,
    request: &Activate,
) -> Result<Activated> {
    let survey = catalog::survey(context);
    let skill = find_skill(&survey.library, &request.name)?;
    ensure!(
        is_offered(skill),
        Hinted::new(
            format!("`{}` is marked `never_load`", skill.handle()),
            "go on without it"
        )
    );
    let installation = skill.installation.as_ref().context("it is not installed")?;
    let bundle = Bundle::of(installation);
    let whole = match request
        .file
        .as_deref()
        .map(|file| file.trim_start_matches("./"))
    {
        None => served_text(skill, !context.is_shared)?,
        Some(file) => read_bundled(&bundle, file)?,
    };
    let offset = request.offset.unwrap_or(0);
    ensure!(
        offset <= whole.len(),
        Hinted::new(
            format!("the offset is past the end, which is at {}", whole.len()),
            "pass a next_offset from an earlier reply"
        )
    );

    let mut listed = 0;
    let names = bundle.files.keys().filter(|name| *name != MAIN_FILE);
    let fits = |name: &&String| {
        listed += excerpt::cost(name) + 3;
        listed <= FILE_LIST_BYTES
    };
    let files: Vec<String> = names.take_while(fits).cloned().collect();
    let excerpt = excerpt::cut(&whole, offset, REPLY_BYTES - listed.min(FILE_LIST_BYTES));
    // Reading on, or opening a file, is the same use of the skill.
    let what = if offset == 0 && request.file.is_none() {
        What::Activated
    } else {
        What::Continued
    };
    track_skills(
        tracker,
        matches!(what, What::Activated).then_some((skill.id.as_str(), excerpt.content)),
        false,
    );
    Ok(Activated {
        context_id: feedback::record_use(context, what, &[skill], &survey),
        name: skill.name.clone(),
        content: excerpt.content.to_owned(),
        more_files: Some(bundle.files.len() - 1 - files.len()).filter(|&more| more > 0),
        folder: installation
            .path
            .parent()
            .filter(|_| !files.is_empty() && !context.is_shared)
            .map(|folder| folder.to_string_lossy().into_owned()),
        files,
        next_offset: excerpt.next_offset,
    })
}

fn read_bundled(bundle: &Bundle, file: &str) -> Result<String> {
    let Some(path) = bundle.files.get(file) else {
        let fix = text::did_you_mean(
            file,
            bundle.files.keys().map(String::as_str),
            "pass one of the skill's `files`",
        );
        bail!(Hinted::new("the skill has no such file", format!("{fix}")));
    };
    let content = disk::read_text(path).with_context(|| format!("`{file}` was not read"))?;
    ensure!(
        !content.contains('\0'),
        Hinted::new(
            format!("`{file}` is not text"),
            "read it as a skill:// resource"
        )
    );
    Ok(content)
}
