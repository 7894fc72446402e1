//! Records scores that were measured outside kitroute, by CI or an evaluation.

use std::fmt::Display;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::notes;
use super::outcomes::Outcome;
use super::record::new_event;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::records::events::{self, Event, SCORES};
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::{number, text, tree};

const MAX_BATCH: usize = 10_000;
const MAX_SOURCE_BYTES: usize = 60;
const DEFAULT_SOURCE: &str = "external";

/// Scores that are recorded together or not at all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoreBatch {
    pub scores: Vec<OutsideScore>,
    /// What measured them.
    pub source: Option<String>,
}

#[derive(Deserialize)]
pub struct OutsideScore {
    #[serde(alias = "name", alias = "skill")]
    pub slug: String,
    #[serde(deserialize_with = "number_or_text")]
    pub score: f64,
    pub notes: Option<String>,
    pub intent: Option<String>,
}

fn number_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    number::from_json(&Value::deserialize(deserializer)?)
        .ok_or_else(|| de::Error::custom("`score` must be a number"))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportedScores {
    pub recorded: usize,
    /// How many of the scores added a learned note.
    pub improved: usize,
    source: String,
    context_id: String,
}

/// Records each score as an outcome, and learns from its notes.
pub fn import_scores(context: &Context, batch: &ScoreBatch) -> Result<ImportedScores> {
    ensure!(
        (1..=MAX_BATCH).contains(&batch.scores.len()),
        "a batch holds 1 to {MAX_BATCH} scores"
    );
    let survey = catalog::survey(context);
    let source = source_slug(batch.source.as_deref());
    let context_id = format!("import-{source}-{}", &events::fresh_id()[..8]);

    let mut skills = Vec::new();
    let mut events = Vec::new();
    for (number, score) in (1..).zip(&batch.scores) {
        let (skill, mut event) = event_of(context, &survey, score)
            .with_context(|| format!("nothing was recorded: score {number}"))?;
        event.agent = source.clone();
        event.context = context_id.clone();
        skills.push(skill);
        events.push(event);
    }
    context.event_log().append(&events)?;
    Ok(ImportedScores {
        recorded: events.len(),
        improved: add_notes(context, &skills, &events),
        source,
        context_id,
    })
}

fn source_slug(source: Option<&str>) -> String {
    let slug = text::slug(text::prefix(source.unwrap_or(""), MAX_SOURCE_BYTES));
    if slug.is_empty() {
        return DEFAULT_SOURCE.to_owned();
    }
    slug
}

/// Checks a score, and gives its skill and its event.
fn event_of<'a>(
    context: &Context,
    survey: &'a Survey,
    given: &OutsideScore,
) -> Result<(&'a Helper, Event)> {
    ensure!(
        SCORES.contains(&given.score),
        Hinted::new(
            format!("{} is not a score", given.score),
            "give a number from 0 to 1"
        )
    );
    let skill = find_skill(&survey.library, &given.slug)?;
    let outcome = Outcome {
        notes: given.notes.as_deref(),
        intent: given.intent.as_deref(),
        ..Outcome::of_score(given.score)
    };
    Ok((skill, new_event(context, outcome.into(), &[skill], survey)))
}

/// Adds each event's note to the skill at the same index, and counts those that were added.
fn add_notes(context: &Context, skills: &[&Helper], events: &[Event]) -> usize {
    let mut added = 0;
    for (skill, event) in skills.iter().zip(events) {
        match notes::add(context, skill, &event.what) {
            Ok(Some(_)) => added += 1,
            Ok(None) => {}
            Err(error) => {
                let cause = error::inline(&error);
                let message = format!("a note on {} was not added: {cause}", skill.id);
                context.report([Finding::new(Code::Unreadable, &context.repo, message)]);
            }
        }
    }
    added
}

impl ScoreBatch {
    /// Reads a JSON list of scores, the arguments of the `import_scores` tool, or one score a line.
    pub fn parse(written: &str) -> Result<Self> {
        let json = as_batch(parse_values(written)?);
        // Each score is tried alone first, so that the error can say which one is wrong.
        if let Some(scores) = json["scores"].as_array() {
            for (number, score) in (1..).zip(scores) {
                OutsideScore::deserialize(score)
                    .map_err(|error| format_error(format!("score {number}: {error}")))?;
            }
        }
        Ok(serde_json::from_value(json).map_err(format_error)?)
    }
}

/// The one JSON value that `written` is, or else each of the values that follow one another in it.
fn parse_values(written: &str) -> Result<Vec<Value>, Hinted> {
    if let Ok(whole) = tree::json(written) {
        return Ok(vec![whole.to_json()]);
    }
    let values: Result<_, _> = serde_json::Deserializer::from_str(written)
        .into_iter::<Value>()
        .collect();
    values.map_err(|error| format_error(format!("line {}: it is not valid JSON", error.line())))
}

/// Brings each of the accepted forms into that of a `ScoreBatch`.
fn as_batch(values: Vec<Value>) -> Value {
    let scores = match &values[..] {
        [Value::Array(scores)] => scores.clone(),
        [whole] if whole.get("scores").is_some() => return whole.clone(),
        _ => values,
    };
    Map::from_iter([("scores".to_owned(), Value::Array(scores))]).into()
}

fn format_error(message: impl Display) -> Hinted {
    Hinted::new(
        message.to_string(),
        "write a JSON list, or one line each, of {\"slug\": \"name\", \"score\": 0.8}, \
         with scores from 0 to 1",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(written: &str, expected: Result<&[&str], &str>) {
        let parsed = match ScoreBatch::parse(written) {
            Ok(batch) => Ok(Vec::from_iter(batch.scores.into_iter().map(|s| s.slug))),
            Err(error) => Err(error.downcast::<Hinted>().unwrap().message),
        };
        let expected = expected
            .map(|slugs| slugs.iter().map(|&slug| slug.to_owned()).collect())
            .map_err(str::to_owned);
        assert_eq!(parsed, expected);
    }

    #[test]
    fn a_list_a_tool_call_and_lines_are_all_batches() {
        check(r#"[{"slug": "a", "score": 1}]"#, Ok(&["a"]));
        check(r#"{"scores": [{"name": "a", "score": 1}]}"#, Ok(&["a"]));
        check(
            "{\"slug\": \"a\", \"score\": 1}\n{\"skill\": \"b\", \"score\": 0}",
            Ok(&["a", "b"]),
        );
    }

    #[test]
    fn a_score_may_be_written_as_text() {
        let batch = ScoreBatch::parse(r#"[{"slug": "a", "score": " 0.25"}]"#).unwrap();
        assert_eq!(batch.scores[0].score, 0.25);
        check(
            r#"[{"slug": "a", "score": "NaN"}]"#,
            Err("score 1: `score` must be a number"),
        );
    }

    #[test]
    fn an_error_names_the_line_or_the_score() {
        check("{}\n{]", Err("line 2: it is not valid JSON"));
        check(r#"[{"slug": "a"}]"#, Err("score 1: missing field `score`"));
    }
}
