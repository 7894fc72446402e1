//! Ranks helpers for a task.

pub mod evaluate;
pub mod save;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::catalog::index::Index;
use crate::catalog::library::Helper;
use crate::catalog::listing::{Listed, Listing};
use crate::catalog::{self, Survey, embeddings, wiki};
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::eligibility::is_servable;
use crate::resolve::{self, Hit, Inputs, Matches, SERVED, Task};
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};

/// A model would read only the start of a longer task, which has words enough to go by.
const MEANT_BYTES: usize = 400;

/// Rank helpers for a task in this repository
#[derive(clap::Args)]
pub struct Search {
    /// What you are about to do
    #[arg(required = true, value_name = "TEXT")]
    pub task: Vec<String>,
    /// How many results to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub limit: usize,
    /// Leave the catalog out
    #[arg(long)]
    pub installed: bool,
    /// Only helpers of this type
    #[arg(long = "type", value_name = "TYPE")]
    pub kind: Option<Kind>,
    /// File the result in the repository's wiki, under queries/
    #[arg(long)]
    pub save: bool,
}

#[derive(Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub listed: Listed,
    pub score: f64,
    /// It is a good enough match to act on.
    pub strong: bool,
    /// `load_skills` would serve it.
    pub confident: bool,
    pub matched: Vec<String>,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// For the scan, which never loads a model.
    Words,
    /// And by meaning too, where a model is set.
    Meaning,
}

pub fn search(context: &Context, request: &Search) -> Result<Listing<Found>> {
    let task = request.task.join(" ");
    ensure!(
        !task.trim().is_empty(),
        Hinted::new(
            "the task is empty",
            "say what you are about to do, as in `kitroute search \"add a migration\"`"
        )
    );
    let mut survey = catalog::survey(context);
    let (hits, helpers) = (
        hits(context, &mut survey, Some(&task), By::Meaning)?,
        &survey.library.helpers,
    );
    let served = served(&hits, helpers);
    let is_wanted = |hit: &&Hit| {
        let helper = &helpers[hit.slot];
        (helper.is_installed() || !request.installed)
            && request.kind.is_none_or(|kind| kind == helper.kind)
    };
    let results = hits
        .iter()
        .filter(is_wanted)
        .take(request.limit)
        .map(|hit| Found {
            listed: Listed::new(&helpers[hit.slot]),
            score: hit.score,
            strong: hit.is_strong,
            confident: served.iter().any(|other| other.slot == hit.slot),
            matched: hit.matched.clone(),
            reason: hit.reason(),
        });
    Ok(Listing {
        results: results.collect(),
        warnings: context.findings(),
    })
}

/// None without a task, and then the index is not touched.
pub fn hits(
    context: &Context,
    survey: &mut Survey,
    task: Option<&str>,
    by: By,
) -> Result<Vec<Hit>> {
    task.map_or(Ok(Vec::new()), |task| {
        rank(context, &index(context, survey)?, survey, task, by)
    })
}

/// Empty with no model, and then words alone decide.
pub fn cosines(context: &Context, survey: &mut Survey, words: &str) -> Vec<f32> {
    let warning = |error| {
        Finding::new(
            Code::Unreadable,
            "embeddings.model",
            format!("not used: {error:#}"),
        )
    };
    let cosines = (!context.settings.config.embeddings.model.is_empty())
        .then(|| embeddings::likeness(context, &survey.library, words));
    cosines
        .and_then(|cosines| {
            cosines
                .map_err(|error| context.report([warning(error)]))
                .ok()
        })
        .unwrap_or_default()
}

pub fn index(context: &Context, Survey { library, packs, .. }: &Survey) -> Result<Index> {
    let index = Index::sync(
        &context.cache,
        &library.helpers[..library.settled],
        &context.settings.technologies,
    )?;
    Ok(packs.iter().fold(index, Index::with_packs))
}

/// Admits the packs' best matches to the library.
pub fn rank(
    context: &Context,
    index: &Index,
    survey: &mut Survey,
    task: &str,
    by: By,
) -> Result<Vec<Hit>> {
    let cosines = if by == By::Meaning && task.len() <= MEANT_BYTES {
        cosines(context, survey, task)
    } else {
        Vec::new()
    };
    let task = Task::new(task, &context.settings.technologies);
    let mut matches = Matches::new(index, &task, &survey.profile.primaries())?;
    matches.shortlist(survey.library.settled, |slot| {
        survey.library.admit(survey.packs.as_ref()?.page(slot)?)
    });
    matches.blend(&cosines, context.settings.config.embeddings.weight as f32);
    Ok(resolve::rank(
        &matches,
        &Inputs::new(&context.settings, survey),
        context.settings.config.search.min_score,
        usize::MAX,
    ))
}

/// The hits that `load_skills` serves: the best, and those nearly as good that do not clash with it.
pub fn served<'a>(hits: &'a [Hit], helpers: &[Helper]) -> Vec<&'a Hit> {
    let objects = |one: &Helper, other: &Helper| {
        let conflicts = one.page().fields.conflicts.iter().flatten();
        one.name == other.name
            || conflicts
                .flat_map(|target| wiki::targets(target))
                .any(|id| id == other.id)
    };
    let mut served: Vec<&Hit> = Vec::new();
    for hit in hits
        .iter()
        .filter(|hit| hit.is_strong && is_servable(&helpers[hit.slot]))
    {
        if served.len() == SERVED || served.first().is_some_and(|best| !hit.keeps_up_with(best)) {
            break;
        }
        let helper = &helpers[hit.slot];
        if !served
            .iter()
            .map(|other| &helpers[other.slot])
            .any(|other| objects(helper, other) || objects(other, helper))
        {
            served.push(hit);
        }
    }
    served
}
