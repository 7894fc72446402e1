//! Ranks helpers for a task. It brings the index and the model to the pure ranker in `resolve`.

pub mod evaluate;
mod ranking;
mod route;
pub mod save;
mod work;

use anyhow::{Result, ensure};
use serde::Serialize;

pub use self::ranking::{By, cosines, hits, hits_for_work, index};
pub use self::route::route;
pub use self::work::{Work, files_named_by_path, languages_of_named_files};
use crate::catalog;
use crate::catalog::listing::{Listed, Listing};
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::Clues;
use crate::support::error::Hinted;

pub struct SearchRequest {
    pub task: String,
    /// The files that the work is on: absolute, or relative to the working folder.
    pub files: Vec<String>,
    /// The most results to give.
    pub limit: usize,
    /// Leave the catalog out.
    pub installed_only: bool,
    /// Only helpers of this type.
    pub kind: Option<Kind>,
}

#[derive(Serialize)]
pub struct SearchResult {
    #[serde(flatten)]
    pub listed: Listed,
    pub score: f64,
    /// It is a good enough match to act on.
    pub strong: bool,
    /// `load_skills` would serve it.
    pub confident: bool,
    /// `load_skills` would name it as a candidate.
    pub candidate: bool,
    /// The task's words that it has, the most telling first.
    pub matched: Vec<String>,
    pub reason: String,
    /// What the score was worked out from.
    pub clues: Clues,
}

/// The helpers that match a task, the best first.
pub fn search(context: &Context, request: &SearchRequest) -> Result<Listing<SearchResult>> {
    ensure!(
        !request.task.trim().is_empty(),
        Hinted::new(
            "the task is empty",
            "say what you are about to do, as in `kitroute search \"add a migration\"`"
        )
    );
    ensure!(
        request.kind != Some(Kind::Plugin),
        Hinted::new(
            "a search finds the helpers in a plugin, and not the plugin",
            "leave --type out, or run `kitroute list --type plugin`"
        )
    );
    let mut survey = catalog::survey(context);
    let work = Work::on(context, context.env.cwd(), &request.files);
    let hits = hits_for_work(context, &mut survey, &request.task, &work, By::Meaning)?;
    let helpers = &survey.library.helpers;
    let route = route(&hits, helpers);

    let mut results = Vec::new();
    for hit in &hits {
        if results.len() == request.limit {
            break;
        }
        let helper = &helpers[hit.slot];
        if (request.installed_only && !helper.is_installed())
            || request.kind.is_some_and(|kind| kind != helper.kind)
        {
            continue;
        }
        results.push(SearchResult {
            listed: Listed::new(helper),
            score: hit.score,
            strong: hit.is_strong,
            confident: route.sure.iter().any(|other| other.slot == hit.slot),
            candidate: route.candidates.iter().any(|other| other.slot == hit.slot),
            matched: hit.matched.clone(),
            reason: hit.reason(),
            clues: hit.clues,
        });
    }
    Ok(Listing {
        results,
        warnings: context.findings(),
    })
}
