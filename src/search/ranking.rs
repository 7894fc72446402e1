//! From a task's text to hits, and from hits to the skills that are served.

use anyhow::Result;

use super::work::Work;
use crate::catalog::index::Index;
use crate::catalog::library::Library;
use crate::catalog::{Survey, embeddings, sketch};
use crate::context::Context;
use crate::resolve::{self, Hit, Inputs, Matches, Task};
use crate::support::finding::{Code, Finding};

/// What a task is matched by.
#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// Words alone. The scan uses this, so that it never loads a model.
    Words,
    /// Words, and meaning too where there is a model.
    Meaning,
}

/// The helpers that match a task, the best first. Without a task there are none, and the index is
/// not touched. The imported helpers among them are added to the survey's library.
pub fn hits(
    context: &Context,
    survey: &mut Survey,
    task: Option<&str>,
    by: By,
) -> Result<Vec<Hit>> {
    match task {
        Some(task) => rank(context, &index(context, survey)?, survey, task, by),
        None => Ok(Vec::new()),
    }
}

/// As [`hits`], for a caller that knows more of the work than the task says.
pub fn hits_for_work(
    context: &Context,
    survey: &mut Survey,
    task: &str,
    work: &Work,
    by: By,
) -> Result<Vec<Hit>> {
    rank_for_work(context, &index(context, survey)?, survey, task, work, by)
}

/// The text index of the library and the imported pages, brought up to date.
pub fn index(context: &Context, survey: &Survey) -> Result<Index> {
    let helpers = &survey.library.helpers[..survey.library.settled];
    let index = Index::sync(&context.cache, helpers, &context.settings.technologies)?;
    Ok(match &survey.packs {
        Some(packs) => index.with_packs(packs),
        None => index,
    })
}

/// As [`hits`], for a caller that ranks many tasks with one index.
pub(super) fn rank(
    context: &Context,
    index: &Index,
    survey: &mut Survey,
    text: &str,
    by: By,
) -> Result<Vec<Hit>> {
    rank_for_work(context, index, survey, text, &Work::default(), by)
}

fn rank_for_work(
    context: &Context,
    index: &Index,
    survey: &mut Survey,
    text: &str,
    work: &Work,
    by: By,
) -> Result<Vec<Hit>> {
    let settings = &context.settings;
    let mut task = Task::new(text, &settings.technologies);
    task.files = work.files(context, &survey.profile, text);
    let narrowed = work.profile(context, &survey.profile, &task.files, &task.named);
    let profile = narrowed.as_ref().unwrap_or(&survey.profile);
    let mut matches = Matches::new(index, &task, &profile.primaries())?;

    if let Some(packs) = &survey.packs {
        for (packed, tally) in matches.shortlist() {
            if let Some(page) = packs.page(packed)
                && let Some(slot) = survey.library.admit(page)
            {
                matches.include(slot, tally);
            }
        }
    }
    if by == By::Meaning {
        let cosines = cosines(context, &survey.library, text);
        matches.add_meaning(&cosines, settings.config.embeddings.weight as f32);
    }
    let inputs = Inputs {
        profile,
        ..Inputs::new(settings, survey)
    };
    let mut hits = resolve::rank(
        &matches,
        &inputs,
        settings.config.search.min_score,
        usize::MAX,
    );
    let sketch = sketch::of_task(text);
    for hit in &mut hits {
        hit.is_sure &= !survey.library.helpers[hit.slot]
            .track
            .was_wrong_for(&sketch);
    }
    Ok(hits)
}

/// How alike `text` and each helper are, in the library's order; None for one that has no vector
/// yet. Empty if there is no model or it cannot be used, and then words alone decide.
pub fn cosines(context: &Context, library: &Library, text: &str) -> Vec<Option<f32>> {
    match embeddings::cosines(context, library, text) {
        Ok(cosines) => cosines,
        Err(error) => {
            let message = format!("not used: {error:#}");
            context.report([Finding::new(Code::Unreadable, "embeddings.model", message)]);
            Vec::new()
        }
    }
}
