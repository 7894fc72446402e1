//! Records what was served and what came of it.

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Kit;
use crate::ledger::{self, Event, Ledger, Signal, What};
use crate::library::Helper;
use crate::scan::Profile;
use crate::{text, wiki};

/// A client, and where its events go.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub agent: &'a str,
    /// None where nothing is recorded.
    pub ledger: Option<&'a Ledger>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReportOutcome {
    /// From load_skills or activate_skill.
    context_id: String,
    /// What the user did with the result.
    signal: Signal,
    /// One line on what helped or misled.
    notes: Option<String>,
    /// The kind of task.
    intent: Option<String>,
    /// The main tool used.
    tool: Option<String>,
    /// Count it for this served skill only.
    skill: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recorded {
    recorded: bool,
    id: String,
    signal: Signal,
    derived_score: f64,
    skill_slugs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
}

impl Kit {
    /// Opens a context for `skills`, and returns its id.
    pub(super) fn record_use(&self, what: What, skills: &[&Helper], profile: &Profile, caller: Caller<'_>) -> String {
        let context = ledger::fresh_id();
        if let Some(ledger) = caller.ledger.filter(|_| !skills.is_empty()) {
            let event = Event {
                schema: 1,
                id: context.clone(),
                time: self.env.now().to_string(),
                agent: caller.agent.to_owned(),
                stack: profile
                    .technologies
                    .iter()
                    .filter(|found| found.primary)
                    .map(|found| found.id.clone())
                    .collect(),
                context: context.clone(),
                skills: skills.iter().map(|skill| skill.id.clone()).collect(),
                what,
            };
            // A log that cannot be written is no reason to withhold a skill. Reporting an outcome will say so.
            let _ = ledger.append(event);
        }
        context
    }

    pub fn report_outcome(&self, request: ReportOutcome, caller: Caller<'_>) -> Result<Recorded> {
        let ledger = caller.ledger.context("this server records nothing")?;
        let events = ledger.of_context(text::prefix(&request.context_id, 64));
        let Some(opening) = events.iter().find(|event| !matches!(event.what, What::Outcome { .. })) else {
            bail!(
                "no skill was served under this contextId\nhint: pass the contextId of a load_skills or activate_skill reply that held a skill"
            );
        };
        let handle = |id: &String| id.trim_start_matches("skill/").to_owned();
        let mut skills = opening.skills.clone();
        if let Some(name) = &request.skill {
            skills.retain(|id| wiki::targets(text::prefix(name, 200)).contains(id));
            if skills.is_empty() {
                bail!(
                    "that skill was not served under this contextId\nhint: name {}",
                    text::series(opening.skills.iter().map(handle), "or")
                );
            }
        }
        let reported = events.iter().filter(|event| matches!(event.what, What::Outcome { .. }));
        let fresh: Vec<String> =
            skills.iter().filter(|id| !reported.clone().any(|event| event.skills.contains(id))).cloned().collect();
        let id = text::sha256(format!("{} {}", opening.context, skills.join(" ")).as_bytes())[..16].to_owned();
        let line = |note: Option<String>, limit| {
            note.map(|note| text::shorten(&text::one_line(&text::printable(&note)), limit).into_owned())
        };
        let signal = request.signal;
        let what = What::Outcome {
            signal,
            notes: line(request.notes, 500),
            intent: line(request.intent, 200),
            tool: line(request.tool, 100),
        };
        let skill_slugs: Vec<String> = fresh.iter().map(handle).collect();
        if !fresh.is_empty() {
            let event =
                Event { id: id.clone(), time: self.env.now().to_string(), skills: fresh, what, ..opening.clone() };
            ledger.append(event).context("the outcome could not be written to the event log")?;
        }
        let message = skill_slugs.is_empty().then_some("An outcome for this was already recorded, and stands.");
        Ok(Recorded { recorded: message.is_none(), id, signal, derived_score: signal.score(), skill_slugs, message })
    }
}
