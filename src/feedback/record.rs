//! Records that a skill was served, used or rated.

use std::slice;

use anyhow::{Result, bail};
use serde::Serialize;

use super::user_text::clean_comment;
use crate::catalog::inventory::Scope;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::records::events::{self, Event, EventKind, RATINGS, TaskSketch};
use crate::support::error::Hinted;
use crate::support::ids::TechId;

/// A skill that is opened this long after it was offered is taken to be for another task.
const OFFER_SECONDS: i64 = 3600;

/// An event that has been recorded for one skill.
pub struct Recorded {
    pub event_id: String,
    pub slug: String,
}

/// A rating that has been recorded. Its JSON starts with `"status": "ok"`.
#[derive(Serialize)]
#[serde(tag = "status", rename = "ok")]
pub struct Rated {
    feedback_id: String,
    pub slug: String,
    pub rating: u8,
}

/// Fails if events cannot be written. A server then keeps them in memory, but a command would
/// forget them as it ends, so a command asks first.
pub fn ensure_can_record(context: &Context) -> Result<()> {
    context.data_folder()?;
    Ok(())
}

/// Records that `served` were handed to an agent for `task`, and `candidates` named. Returns the
/// context id, under which the agent can report the outcome.
pub fn record_offer(
    context: &Context,
    task: TaskSketch,
    served: &[&Helper],
    candidates: &[&Helper],
    survey: &Survey,
) -> String {
    let mut event = new_event(context, EventKind::Served, served, survey);
    event.task = task;
    event.candidates = candidates.iter().map(|skill| skill.id.clone()).collect();
    record_with_context(context, event)
}

/// Records that an agent asked for `skill` by name, and returns the context id.
pub fn record_opening(
    context: &Context,
    what: EventKind,
    skill: &Helper,
    survey: &Survey,
) -> String {
    let mut event = new_event(context, what, &[skill], survey);
    tie_to_offer(context, &mut event, skill);
    record_with_context(context, event)
}

/// Gives `event` the task for which this client was just offered `skill`, if it was. A call by name
/// does not say what the task is, and without one its outcome would teach nothing about like tasks.
pub fn tie_to_offer(context: &Context, event: &mut Event, skill: &Helper) {
    let last = context.event_log().last_about(&skill.id, |earlier| {
        let age = event.time.as_second() - earlier.time.as_second();
        let is_same_work = earlier.agent == event.agent && earlier.stack == event.stack;
        is_same_work && age <= OFFER_SECONDS && !earlier.context.is_empty()
    });
    let Some(last) = last else {
        return;
    };
    event.offered_in = match last.what {
        EventKind::Served => last.context,
        EventKind::Activated | EventKind::Continued => last.offered_in,
        // An outcome ends the work on its task.
        EventKind::Outcome { .. } | EventKind::Used | EventKind::Rating { .. } => return,
    };
    event.task = last.task;
}

/// Records `event` as the first of a new context, and returns that context's id.
fn record_with_context(context: &Context, mut event: Event) -> String {
    event.context = event.id.clone();
    let has_skill = !event.skills.is_empty() || !event.candidates.is_empty();
    if has_skill && !context.is_shared {
        let log = context.event_log();
        // A log that cannot be written is no reason to withhold a skill. The error shows when an
        // outcome is reported.
        if log.append(slice::from_ref(&event)).is_err() {
            log.remember(slice::from_ref(&event));
        }
    }
    event.id
}

/// Records a use of the skill with this name that did not go through kitroute.
pub fn record_outside_use(context: &Context, name: &str) -> Result<Recorded> {
    record_by_name(context, name, EventKind::Used)
}

/// Records a rating of the skill with this name, if `rating` is from 1 to 5.
pub fn rate(context: &Context, name: &str, rating: i64, comment: Option<&str>) -> Result<Rated> {
    let rating = match u8::try_from(rating) {
        Ok(rating) if RATINGS.contains(&rating) => rating,
        _ => bail!(Hinted::new(
            format!("{rating} is not a rating"),
            "give 1, 2, 3, 4 or 5"
        )),
    };
    let comment = clean_comment(comment);
    let recorded = record_by_name(context, name, EventKind::Rating { rating, comment })?;
    Ok(Rated {
        feedback_id: recorded.event_id,
        slug: recorded.slug,
        rating,
    })
}

fn record_by_name(context: &Context, name: &str, what: EventKind) -> Result<Recorded> {
    let survey = catalog::survey(context);
    let skill = find_skill(&survey.library, name)?;
    let event = new_event(context, what, &[skill], &survey);
    context.event_log().append(slice::from_ref(&event))?;
    Ok(Recorded {
        event_id: event.id,
        slug: skill.handle().to_owned(),
    })
}

/// An event that happens now, in this repository and the calling client.
pub fn new_event(context: &Context, what: EventKind, skills: &[&Helper], survey: &Survey) -> Event {
    let mut event = Event::new(
        events::fresh_id(),
        context.env.now(),
        context.agent.clone(),
        skills.iter().map(|skill| skill.id.clone()).collect(),
        what,
    );
    let stack = survey.profile.primaries();
    event.stack = stack.into_iter().map(TechId::new).collect();
    event.shared =
        event.is_shareable() && skills.iter().all(|skill| shares_feedback(context, skill));
    event
}

/// Whether what is said about `skill` goes to the team, in the repository's files.
pub fn shares_feedback(context: &Context, skill: &Helper) -> bool {
    let Some(installation) = &skill.installation else {
        return false;
    };
    context.settings.config.feedback.share
        && context.persists()
        && installation.root.scope == Scope::Project
}
