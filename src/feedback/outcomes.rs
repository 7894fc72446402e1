//! Records what came of a task that was done with a skill.

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail, ensure};

use super::notes;
use super::record::{new_event, tie_to_offer};
use super::user_text::clean;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, wiki};
use crate::context::Context;
use crate::records::events::{Event, EventKind, Signal};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

const MAX_NOTES_CHARACTERS: usize = 500;
const MAX_INTENT_CHARACTERS: usize = 200;
const MAX_TOOL_CHARACTERS: usize = 100;
/// No real context id or name is longer, so the rest of what an agent sends is not looked at.
const MAX_CONTEXT_ID_BYTES: usize = 64;
const MAX_NAME_BYTES: usize = 200;
/// As many as a fresh id has.
const ID_DIGITS: usize = 16;

/// How a task went, as someone reported it.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub signal: Signal,
    /// A score that was measured outside kitroute. It replaces the signal's score.
    pub score: Option<f64>,
    /// What helped or misled.
    pub notes: Option<&'a str>,
    /// The kind of task.
    pub intent: Option<&'a str>,
    /// The main tool that was used.
    pub tool: Option<&'a str>,
}

impl Outcome<'_> {
    pub fn of_signal(signal: Signal) -> Self {
        Self {
            signal,
            score: None,
            notes: None,
            intent: None,
            tool: None,
        }
    }

    pub fn of_score(score: f64) -> Self {
        Self {
            score: Some(score),
            ..Self::of_signal(Signal::of_score(score))
        }
    }
}

impl From<Outcome<'_>> for EventKind {
    /// Cuts the texts to length, and takes secrets out of them.
    fn from(outcome: Outcome<'_>) -> Self {
        Self::Outcome {
            signal: outcome.signal,
            score: outcome.score,
            notes: clean(outcome.notes, MAX_NOTES_CHARACTERS),
            intent: clean(outcome.intent, MAX_INTENT_CHARACTERS),
            tool: clean(outcome.tool, MAX_TOOL_CHARACTERS),
        }
    }
}

/// What became of an outcome that was reported under a context id.
pub enum Reported {
    Recorded(RecordedOutcome),
    /// Each of the skills had an outcome under that id already, and it stands.
    Repeated {
        event_id: String,
    },
    /// The reply with that id held only candidates, and none of them was opened.
    NothingOpened,
}

pub struct RecordedOutcome {
    pub event_id: String,
    /// The skills that it counts for.
    pub skills: Vec<HelperId>,
    /// Whether the task is known, so that the outcome counts for like tasks.
    pub has_task: bool,
    /// Of all skills, with this one.
    pub total_outcomes: u64,
    /// The file that took the note, if there was one. The outcome counts even if this failed.
    pub noted_in: Result<Option<PathBuf>>,
}

/// Records an outcome for the skills that were served or opened under `context_id`, or for the one
/// that `only_skill` names. Each skill gets at most one outcome under an id.
pub fn report(
    context: &Context,
    context_id: &str,
    only_skill: Option<&str>,
    outcome: Outcome<'_>,
) -> Result<Reported> {
    let mut history = events_under(context, context_id);
    let Some(serving) = history.iter().find(|event| !event.is_outcome()).cloned() else {
        bail!(Hinted::new(
            "no skill was served under this contextId",
            "pass the contextId of a reply that held a skill"
        ));
    };
    let read = skills_read(&history);
    if read.is_empty() {
        return Ok(Reported::NothingOpened);
    }
    let mut skills = match only_skill {
        Some(name) => skills_named(&read, name)?,
        // A candidate that the agent opened in place of a wrong skill is not wrong with it.
        None if outcome.signal == Signal::WrongSkill && !serving.skills.is_empty() => {
            serving.skills.clone()
        }
        None => read,
    };
    // An opened skill has two context ids for one piece of work: its own, and its offer's.
    history.extend(events_under(context, &serving.offered_in));
    let event_id = outcome_id(&serving.context, &skills);
    // A note goes only to the skill that was served first.
    let first_skill = skills.first().cloned();
    skills.retain(|skill| !has_outcome(&history, skill));
    if skills.is_empty() {
        return Ok(Reported::Repeated { event_id });
    }

    let library = catalog::library(context);
    let noted_skill = library
        .helpers
        .iter()
        .find(|helper| first_skill.as_ref() == Some(&helper.id) && skills.contains(&helper.id));
    let event = Event {
        id: event_id,
        time: context.env.now(),
        agent: context.agent.clone(),
        skills,
        candidates: Vec::new(),
        shared: false,
        what: outcome.into(),
        ..serving
    };
    record(context, event, noted_skill).map(Reported::Recorded)
}

/// Records an outcome for the skill with this name, whether or not kitroute served it.
pub fn report_by_name(
    context: &Context,
    name: &str,
    outcome: Outcome<'_>,
) -> Result<RecordedOutcome> {
    let survey = catalog::survey(context);
    let skill = find_skill(&survey.library, name)?;
    let mut event = new_event(context, outcome.into(), &[skill], &survey);
    tie_to_offer(context, &mut event, skill);
    record(context, event, Some(skill))
}

fn events_under(context: &Context, context_id: &str) -> Vec<Event> {
    // An empty id would match every event that has no context.
    if context_id.is_empty() {
        return Vec::new();
    }
    let context_id = text::prefix(context_id, MAX_CONTEXT_ID_BYTES);
    context.event_log().of_context(context_id)
}

/// The skills whose text the agent got, each once, in the order in which it got them.
fn skills_read(history: &[Event]) -> Vec<HelperId> {
    let mut skills = Vec::new();
    for event in history.iter().filter(|event| !event.is_outcome()) {
        for skill in &event.skills {
            if !skills.contains(skill) {
                skills.push(skill.clone());
            }
        }
    }
    skills
}

/// Those of `served` that `name` means. There is at least one.
fn skills_named(served: &[HelperId], name: &str) -> Result<Vec<HelperId>> {
    let meant = wiki::targets(text::prefix(name, MAX_NAME_BYTES));
    let mut skills = served.to_vec();
    skills.retain(|id| meant.iter().any(|target| target == id));
    ensure!(
        !skills.is_empty(),
        Hinted::new(
            "that skill was not served or opened under this contextId",
            format!(
                "name {}",
                text::series(served.iter().map(HelperId::handle), "or")
            )
        )
    );
    Ok(skills)
}

/// Two processes that report the same outcome at once choose the same id, and so count once.
fn outcome_id(context_id: &str, skills: &[HelperId]) -> String {
    let subject = format!("{context_id} {}", skills.join(" "));
    text::sha256(subject.as_bytes())[..ID_DIGITS].to_owned()
}

fn has_outcome(history: &[Event], skill: &HelperId) -> bool {
    history
        .iter()
        .any(|event| event.is_outcome() && event.skills.contains(skill))
}

/// Appends `event` to the log, and then adds its note to `noted_skill`.
fn record(
    context: &Context,
    event: Event,
    noted_skill: Option<&Helper>,
) -> Result<RecordedOutcome> {
    let log = context.event_log();
    log.append(slice::from_ref(&event))?;
    let experience = log.experience(&context.cache);
    let all_stats = experience.skills.values();
    let total_outcomes = all_stats.map(|stats| stats.outcomes.count).sum();
    let noted_in = match noted_skill {
        Some(skill) => notes::add(context, skill, &event.what),
        None => Ok(None),
    };
    Ok(RecordedOutcome {
        has_task: !event.task.is_empty(),
        event_id: event.id,
        skills: event.skills,
        total_outcomes,
        noted_in,
    })
}
