//! Ranks the catalog's harnesses for a model and a goal.

use std::collections::BTreeSet;

use serde::Serialize;

use super::model::Model;
use crate::catalog;
use crate::catalog::index::terms;
use crate::catalog::library::Helper;
use crate::catalog::listing::Listing;
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::eligibility::Channel;
use crate::support::ids::HelperId;
use crate::support::number::rounded;
use crate::support::text;

// A score starts from one of these four: the more directly a harness runs the model, the higher.
const NAMES_PROVIDER: f64 = 0.55;
const RUNS_LOCAL_MODELS: f64 = 0.5;
const NO_MODEL_GIVEN: f64 = 0.45;
const TAKES_COMPATIBLE_API: f64 = 0.4;

// These are added to it, and bring the best possible score to 1.
const MATCHES_GOAL: f64 = 0.25;
const SPEAKS_MCP: f64 = 0.1;
const LOADS_SKILLS: f64 = 0.05;
const RUNS_IN_TERMINAL: f64 = 0.05;

/// This many matching words of the goal earn all of `MATCHES_GOAL`.
const WORDS_FOR_FULL_MATCH: f64 = 3.0;

/// The rest of a longer goal is ignored, which bounds the work and the length of a reason.
const MAX_GOAL_BYTES: usize = 2000;

#[derive(Serialize)]
pub struct Ranked {
    pub id: HelperId,
    pub name: String,
    pub description: String,
    pub score: f64,
    pub reasons: Vec<String>,
    pub install_command: String,
}

/// A sum, with the reasons for its parts.
#[derive(Default)]
struct Score {
    value: f64,
    reasons: Vec<String>,
}

impl Score {
    fn add(&mut self, value: f64, reason: impl Into<String>) {
        self.value += value;
        self.reasons.push(reason.into());
    }
}

/// The harnesses that can run `model`, best first.
pub fn recommend_harness(context: &Context, model: Option<&str>, goal: &str) -> Listing<Ranked> {
    let library = catalog::library(context);
    let limits = &context.settings.config.harness;
    let model = model.map(Model::from_name);
    let goal = text::prefix(goal, MAX_GOAL_BYTES);
    let mut results: Vec<Ranked> = library
        .helpers
        .iter()
        .filter(|helper| helper.kind == Kind::Harness)
        .filter(|harness| Channel::Harnesses.allows(harness))
        .filter_map(|harness| rank(harness, model.as_ref(), goal))
        .filter(|ranked| ranked.score >= limits.min_score)
        .collect();
    results.sort_by(|a, b| b.score.total_cmp(&a.score));
    results.truncate(limits.max);
    Listing {
        results,
        warnings: context.findings(),
    }
}

/// None if the harness cannot run the model.
fn rank(harness: &Helper, model: Option<&Model>, goal: &str) -> Option<Ranked> {
    let fields = &harness.page().fields;
    let mut score = model_score(harness, model)?;
    if fields.mcp == Some(true) {
        score.add(SPEAKS_MCP, "speaks MCP");
    }
    if fields.skills == Some(true) {
        score.add(LOADS_SKILLS, "loads skills");
    }
    let words = matching_words(harness, goal);
    if !words.is_empty() {
        let share = (words.len() as f64 / WORDS_FOR_FULL_MATCH).min(1.0);
        score.add(
            MATCHES_GOAL * share,
            format!("matches {}", words.join(", ")),
        );
    }
    if fields.form.as_deref() == Some("cli") {
        score.add(RUNS_IN_TERMINAL, "ready to use in a terminal");
    }
    Some(Ranked {
        id: harness.id.clone(),
        name: harness.name.clone(),
        description: harness.description.clone(),
        score: rounded(score.value),
        reasons: score.reasons,
        install_command: format!("kitroute harness install {}", harness.handle()),
    })
}

/// How directly the harness runs the model. None if it cannot.
fn model_score(harness: &Helper, model: Option<&Model>) -> Option<Score> {
    let mut score = Score::default();
    let Some(model) = model else {
        score.value = NO_MODEL_GIVEN;
        return Some(score);
    };
    let fields = &harness.page().fields;
    let providers = fields.providers.as_deref().unwrap_or_default();
    if let Some(provider) = &model.provider
        && providers.contains(provider)
    {
        score.add(NAMES_PROVIDER, format!("works with {provider}"));
    } else if model.is_local && fields.local_models == Some(true) {
        score.add(RUNS_LOCAL_MODELS, "runs local models");
    } else if model.is_reached_through(providers) {
        score.add(TAKES_COMPATIBLE_API, "takes any OpenAI-compatible API");
    } else {
        return None;
    }
    Some(score)
}

/// The words of `goal` whose terms the harness's page has too. A term counts once.
fn matching_words(harness: &Helper, goal: &str) -> Vec<String> {
    let page_text = format!(
        "{} {} {} {}",
        harness.name,
        harness.description,
        harness.tags.join(" "),
        harness.page().fields.form.as_deref().unwrap_or("")
    );
    let mut page_terms = BTreeSet::new();
    terms::words(&page_text, |word| {
        if let Some(term) = terms::term(word) {
            page_terms.insert(term);
        }
    });
    let mut words = Vec::new();
    terms::words(goal, |word| {
        if terms::term(word).is_some_and(|term| page_terms.remove(&term)) {
            words.push(word.to_owned());
        }
    });
    words
}
