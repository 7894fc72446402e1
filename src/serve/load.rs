//! Serves the instructions of the skills that fit a task, within a budget.

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::choose::{self, Chosen};
use super::files::SkillFiles;
use super::{SHORT_DESCRIPTION_CHARACTERS, excerpt};
use crate::catalog::instructions::text_for_agent;
use crate::catalog::inventory::Bundle;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::hosts::{Host, tool_names};
use crate::search::{self, By, Work};
use crate::support::ids::HelperId;
use crate::support::reply::{REASON_CHARACTERS, REPLY_BYTES};
use crate::support::{json, text};
use crate::{catalog, feedback};

/// How much of its description a candidate is given.
const CANDIDATE_CHARACTERS: usize = 160;

/// How much of a reply may go to the list of one skill's files. `activate_skill` names more.
const FILE_LIST_BYTES: usize = 1000;

const NONE_FOR_STACK: &str =
    "No installed skill is for this repository's stack. Pass a task to search them all.";
const NONE_FOR_TASK: &str = "No installed skill fits this task. Go on without one.";
const ONLY_CANDIDATES: &str = "No skill is a sure match. If a candidate's description fits the \
    task, call activate_skill with its slug and follow it. Otherwise go on.";
const ALSO_CANDIDATES: &str =
    "Open a candidate with activate_skill only if the task needs it as well, or instead.";
const READ_ON: &str = "For the rest of a skill, call activate_skill with its slug and next_offset.";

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
    #[serde(flatten)]
    files: SkillFiles,
    /// The headings of what did not fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remaining_sections: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

/// A chosen skill's instructions before they are cut.
struct SkillText<'a> {
    chosen: &'a Chosen<'a>,
    whole: String,
    files: SkillFiles,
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
    let sketch = task.map(catalog::sketch::of_task).unwrap_or_default();

    let mut texts = Vec::new();
    for chosen in &choice.skills {
        texts.push(SkillText::read(context, chosen)?);
    }
    let served: Vec<&Helper> = choice.skills.iter().map(|chosen| chosen.skill).collect();
    let candidates = &choice.candidates;
    let mut reply = Loaded {
        context_id: feedback::record_offer(context, sketch, &served, candidates, &survey),
        skills: Vec::new(),
        candidates: candidates.iter().copied().map(Candidate::new).collect(),
        matched: choice.matched,
        loaded: texts.len(),
        tokens_used: 0,
        suggestion: choice.suggestion.and_then(Suggestion::new),
        message: None,
    };
    let default_budget = context.settings.config.search.budget;
    let budget = request.budget.unwrap_or(default_budget);
    reply.fit(&texts, budget, task, &work, context.host)?;
    Ok(reply)
}

impl Loaded {
    /// Puts in as much of `texts` as `budget` tokens allow. Unless the budget itself is more than a
    /// reply holds, the texts also give way to all else that is in the reply.
    fn fit(
        &mut self,
        texts: &[SkillText<'_>],
        budget: usize,
        task: Option<&str>,
        work: &Work,
        host: Option<Host>,
    ) -> Result<()> {
        let mut room = budget.saturating_mul(text::BYTES_PER_TOKEN);
        let may_exceed = room > REPLY_BYTES;
        loop {
            self.skills = cut_to_fit(texts, room);
            let content: String = self.skills.iter().map(|skill| &*skill.content).collect();
            self.tokens_used = text::tokens(&content);
            self.message = work.add_note(self.next_steps(task, host).as_deref());

            let size = json::compact(self)?.len();
            if may_exceed || size <= REPLY_BYTES || content.is_empty() {
                return Ok(());
            }
            room = excerpt::cost(&content).saturating_sub(size - REPLY_BYTES);
        }
    }

    /// What the agent should do, unless that is only to follow the skills.
    fn next_steps(&self, task: Option<&str>, host: Option<Host>) -> Option<String> {
        let mut steps = Vec::new();
        match (self.skills.is_empty(), self.candidates.is_empty()) {
            (true, true) if task.is_none() => steps.push(NONE_FOR_STACK),
            (true, true) => steps.push(NONE_FOR_TASK),
            (true, false) => steps.push(ONLY_CANDIDATES),
            (false, false) => steps.push(ALSO_CANDIDATES),
            (false, true) => {}
        }
        if self.skills.iter().any(|skill| skill.next_offset.is_some()) {
            steps.push(READ_ON);
        }
        steps.extend(self.skills.iter().find_map(|skill| skill.files.advice()));
        (!steps.is_empty()).then(|| tool_names::localise(host, &steps.join(" ")))
    }
}

impl<'a> SkillText<'a> {
    fn read(context: &Context, chosen: &'a Chosen<'a>) -> Result<Self> {
        let installation = chosen.skill.installation.as_ref();
        let installation = installation.context("it is not installed")?;
        let bundle = Bundle::of(installation);
        Ok(Self {
            chosen,
            whole: text_for_agent(context, chosen.skill)?,
            files: SkillFiles::new(context, installation, &bundle, FILE_LIST_BYTES),
        })
    }
}

/// Cuts each of `texts` to its share of `room` bytes.
fn cut_to_fit(texts: &[SkillText<'_>], room: usize) -> Vec<ServedSkill> {
    let costs: Vec<usize> = texts
        .iter()
        .map(|text| excerpt::cost(&text.whole))
        .collect();
    let mut skills = Vec::new();
    for (skill_text, share) in texts.iter().zip(excerpt::share(&costs, room)) {
        let Chosen { skill, reason } = skill_text.chosen;
        let excerpt = excerpt::cut(&skill_text.whole, 0, share);
        skills.push(ServedSkill {
            id: skill.id.clone(),
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            content: excerpt.content.to_owned(),
            reason: text::shorten(reason, REASON_CHARACTERS).into_owned(),
            files: skill_text.files.clone(),
            remaining_sections: excerpt.remaining_sections,
            next_offset: excerpt.next_offset,
        });
    }
    skills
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
