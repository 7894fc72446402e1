//! Records what was served and what came of it.

pub mod notes;
pub mod proposals;
pub mod scores;
pub mod upstream;

use anyhow::{Context as _, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::notes::note;
pub use self::proposals::{Acceptance, ListProposals, Proposal, ProposalStatus, Propose};
pub use self::scores::Score;
use crate::catalog::inventory::Scope;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, Survey, wiki};
use crate::context::Context;
use crate::records::events::{self, Event, Signal, What};
use crate::source::vet;
use crate::support::error::Hinted;
use crate::support::text;

const MAX_BATCH: usize = 10_000;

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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordExperience {
    /// The skill's slug.
    name: String,
    /// What the user did with the result.
    signal: Signal,
    /// One line on what helped or misled.
    notes: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportUsage {
    /// The skill's slug.
    skill_name: String,
}

/// Rate a skill from 1 to 5
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// The skill's slug
    #[arg(value_name = "NAME")]
    skill_name: String,
    /// 1 (harmful) to 5 (excellent)
    #[arg(value_name = "1-5", allow_negative_numbers = true)]
    rating: i64,
    /// Why
    #[arg(long, short = 'm', value_name = "TEXT")]
    comment: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportScores {
    /// All are recorded, or none.
    scores: Vec<OutsideScore>,
    /// What measured them.
    source: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct OutsideScore {
    #[serde(alias = "name", alias = "skill")]
    slug: String,
    /// 0 to 1.
    score: f64,
    notes: Option<String>,
    intent: Option<String>,
}

/// Someone's words as one bounded line, with no secret in it.
pub fn tidy(words: Option<&str>, limit: usize) -> Option<String> {
    let line = text::one_line(&text::printable(&vet::redact(
        &anstream::adapter::strip_str(text::prefix(words?, 8000)).to_string(),
    )));
    (!line.is_empty()).then(|| text::shorten(&line, limit).into_owned())
}

pub fn outcome(
    signal: Signal,
    score: Option<f64>,
    [notes, intent, tool]: [Option<&str>; 3],
) -> What {
    What::Outcome {
        signal,
        score,
        notes: tidy(notes, 500),
        intent: tidy(intent, 200),
        tool: tidy(tool, 100),
    }
}

pub fn handle(id: &str) -> &str {
    id.trim_start_matches("skill/")
}

/// Whether what is said about a skill goes to the team.
fn is_teams(context: &Context, skill: &Helper) -> bool {
    context.settings.config.feedback.share
        && context.persists()
        && skill
            .installation
            .as_ref()
            .is_some_and(|installation| installation.root.scope == Scope::Project)
}

fn event(context: &Context, what: What, skills: &[&Helper], survey: &Survey) -> Event {
    let event = Event {
        schema: 1,
        id: events::fresh_id(),
        time: context.env.now(),
        agent: context.agent.clone(),
        stack: survey
            .profile
            .primaries()
            .into_iter()
            .map(str::to_owned)
            .collect(),
        context: String::new(),
        skills: skills.iter().map(|skill| skill.id.clone()).collect(),
        shared: false,
        what,
    };
    Event {
        shared: event.is_shareable() && skills.iter().all(|skill| is_teams(context, skill)),
        ..event
    }
}

/// Where a command, unlike a server, would forget what it was told.
pub fn ensure_recorded(context: &Context) -> Result<()> {
    context.data_folder().map(drop)
}

/// Opens a context for `skills`, and returns its id.
pub fn record_use(context: &Context, what: What, skills: &[&Helper], survey: &Survey) -> String {
    let event = event(context, what, skills, survey);
    let event = [Event {
        context: event.id.clone(),
        ..event
    }];
    // A log that cannot be written is no reason to withhold a skill. Reporting an outcome will say so.
    if !context.is_shared && !skills.is_empty() && context.event_log().append(&event).is_err() {
        context.event_log().remember(&event);
    }
    event[0].id.clone()
}

pub fn report_outcome(context: &Context, request: &ReportOutcome) -> Result<Value> {
    let event_log = context.event_log();
    let events = if request.context_id.is_empty() {
        Vec::new()
    } else {
        event_log.of_context(text::prefix(&request.context_id, 64))
    };
    let is_outcome = |event: &&Event| matches!(event.what, What::Outcome { .. });
    let Some(opening) = events.iter().find(|event| !is_outcome(event)) else {
        bail!(Hinted::new(
            "no skill was served under this contextId",
            "pass the contextId of a load_skills or activate_skill reply that held a skill"
        ));
    };
    let mut skills = opening.skills.clone();
    if let Some(name) = &request.skill {
        skills.retain(|id| {
            wiki::targets(text::prefix(name, 200))
                .iter()
                .any(|target| target == id)
        });
        let served = text::series(opening.skills.iter().map(|id| handle(id)), "or");
        ensure!(
            !skills.is_empty(),
            Hinted::new(
                "that skill was not served under this contextId",
                format!("name {served}")
            )
        );
    }
    // Two processes that report at once choose the same id, and so count once.
    let id = text::sha256(format!("{} {}", opening.context, skills.join(" ")).as_bytes())[..16]
        .to_owned();
    let first = skills.first().cloned();
    skills.retain(|id| {
        !events
            .iter()
            .filter(is_outcome)
            .any(|event| event.skills.contains(id))
    });
    let what = outcome(
        request.signal,
        None,
        [&request.notes, &request.intent, &request.tool].map(Option::as_deref),
    );
    let event = Event {
        id,
        time: context.env.now(),
        agent: context.agent.clone(),
        skills,
        shared: false,
        what,
        ..opening.clone()
    };
    if event.skills.is_empty() {
        return Ok(
            json!({"recorded": false, "id": event.id, "skillSlugs": [], "message": "An outcome for this was already recorded, and stands."}),
        );
    }
    let library = catalog::library(context);
    let noted = library
        .helpers
        .iter()
        .find(|helper| first.as_ref() == Some(&helper.id) && event.skills.contains(&helper.id));
    record_outcome(context, event, request.signal, noted)
}

pub fn record_experience(context: &Context, request: &RecordExperience) -> Result<Value> {
    let survey = catalog::survey(context);
    let skill = find_skill(&survey.library, &request.name)?;
    let what = outcome(request.signal, None, [request.notes.as_deref(), None, None]);
    record_outcome(
        context,
        event(context, what, &[skill], &survey),
        request.signal,
        Some(skill),
    )
}

fn record_outcome(
    context: &Context,
    event: Event,
    signal: Signal,
    noted: Option<&Helper>,
) -> Result<Value> {
    context.event_log().append(std::slice::from_ref(&event))?;
    let total: u64 = context
        .event_log()
        .experience(&context.cache)
        .skills
        .values()
        .map(|stats| stats.outcomes.count)
        .sum();
    let slugs: Vec<&str> = event.skills.iter().map(|id| handle(id)).collect();
    let mut reply = json!({"recorded": true, "id": event.id, "signal": signal, "derivedScore": signal.score(), "skillSlugs": slugs, "totalOutcomes": total});
    match noted.map(|skill| note(context, skill, &event.what)) {
        Some(Ok(Some(file))) => reply["notedIn"] = json!(file),
        Some(Err(error)) => {
            reply["message"] =
                format!("The outcome counts, but its note was not added: {error:#}").into()
        }
        _ => {}
    }
    Ok(reply)
}

fn record_for(context: &Context, name: &str, what: What) -> Result<(String, String)> {
    let survey = catalog::survey(context);
    let skill = find_skill(&survey.library, name)?;
    let event = [event(context, what, &[skill], &survey)];
    context.event_log().append(&event)?;
    Ok((event[0].id.clone(), skill.handle().to_owned()))
}

pub fn report_usage(context: &Context, request: &ReportUsage) -> Result<Value> {
    let (id, slug) = record_for(context, &request.skill_name, What::Used)?;
    Ok(json!({"status": "ok", "event_id": id, "slug": slug}))
}

pub fn rate(context: &Context, request: &Rate) -> Result<Value> {
    let rating = u8::try_from(request.rating)
        .ok()
        .filter(|rating| (1..=5).contains(rating));
    let rating = rating.with_context(|| {
        format!(
            "{} is not a rating\nhint: give 1, 2, 3, 4 or 5",
            request.rating
        )
    })?;
    let (id, slug) = record_for(
        context,
        &request.skill_name,
        What::Rating {
            rating,
            comment: tidy(request.comment.as_deref(), 500),
        },
    )?;
    Ok(json!({"status": "ok", "feedback_id": id, "slug": slug, "rating": rating}))
}

pub fn import_scores(context: &Context, request: &ImportScores) -> Result<Value> {
    ensure!(
        (1..=MAX_BATCH).contains(&request.scores.len()),
        "a batch holds 1 to {MAX_BATCH} scores"
    );
    let survey = catalog::survey(context);
    let source = Some(text::slug(text::prefix(
        request.source.as_deref().unwrap_or(""),
        60,
    )))
    .filter(|source| !source.is_empty());
    let source = source.unwrap_or_else(|| "external".to_owned());
    let context_id = format!("import-{source}-{}", &events::fresh_id()[..8]);
    let one = |given: &OutsideScore| {
        ensure!(
            (0.0..=1.0).contains(&given.score),
            Hinted::new(
                format!("{} is not a score", given.score),
                "give a number from 0 to 1"
            )
        );
        let skill = find_skill(&survey.library, &given.slug)?;
        let what = outcome(
            Signal::of_score(given.score),
            Some(given.score),
            [given.notes.as_deref(), given.intent.as_deref(), None],
        );
        Ok((
            skill,
            Event {
                agent: source.clone(),
                context: context_id.clone(),
                ..event(context, what, &[skill], &survey)
            },
        ))
    };
    let checked = (1..).zip(&request.scores).map(|(place, given)| {
        one(given).with_context(|| format!("nothing was recorded: score {place}"))
    });
    let (skills, events): (Vec<_>, Vec<_>) =
        checked.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    context.event_log().append(&events)?;
    let improved = skills
        .iter()
        .zip(&events)
        .filter(|(skill, event)| note(context, skill, &event.what).is_ok_and(|file| file.is_some()))
        .count();
    Ok(
        json!({"recorded": events.len(), "improved": improved, "source": source, "contextId": context_id}),
    )
}

impl ImportScores {
    /// A list of scores, the tool's own arguments, or one score a line.
    pub fn parse(written: &str, source: Option<&str>) -> Result<Self> {
        let hint = "hint: write a JSON list, or one line each, of {\"slug\": \"name\", \"score\": 0.8}, with scores from 0 to 1";
        let whole = crate::support::tree::json(written).map(|whole| vec![whole.to_json()]);
        let by_line = |_| {
            serde_json::Deserializer::from_str(written)
                .into_iter()
                .collect::<Result<Vec<Value>, _>>()
        };
        let values = whole.or_else(by_line).map_err(|error| {
            anyhow::anyhow!("line {}: it is not valid JSON\n{hint}", error.line())
        })?;
        let request = match &values[..] {
            [Value::Array(scores)] => json!({"scores": scores}),
            [whole] if whole.get("scores").is_some() => whole.clone(),
            lines => json!({"scores": lines}),
        };
        for (place, score) in (1..).zip(request["scores"].as_array().into_iter().flatten()) {
            OutsideScore::deserialize(score).map_err(|error| {
                anyhow::anyhow!(
                    "score {place}: {}\n{hint}",
                    error.to_string().replace("f64", "a number")
                )
            })?;
        }
        let request: Self =
            serde_json::from_value(request).map_err(|error| anyhow::anyhow!("{error}\n{hint}"))?;
        Ok(Self {
            source: source.map(str::to_owned).or(request.source),
            ..request
        })
    }
}
