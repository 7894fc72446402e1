//! The manifest: the verdicts as lists with reasons, their explanation, and the committed copy that
//! CI holds a repository to.

pub mod check;
mod checkout;
mod committed;
mod contents;
mod drift;
pub mod explain;
mod lists;
pub mod lock;
mod remark;
mod review;
mod sparse;
mod write;

use anyhow::Result;

pub use self::lists::{Manifest, ManifestEntry};
pub use self::write::write_lock;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::resolve::{self, Inputs, Verdict};
use crate::search::{self, By};

/// A manifest with what it was decided from.
pub struct Recommendation {
    pub survey: Survey,
    pub manifest: Manifest,
}

/// Scans the repository, loads the catalog, and decides which helpers fit. A `task` favours the
/// helpers that match it.
pub fn recommend(context: &Context, task: Option<&str>) -> Result<Recommendation> {
    let mut survey = catalog::survey(context);
    let hits = search::hits(context, &mut survey, task, By::Words)?;
    let inputs = Inputs::new(&context.settings, &survey);
    let verdicts = resolve::decide(inputs, &hits);
    context.report(verdicts.iter().filter_map(Verdict::warning));
    let generated_at = context.env.generated_at().to_string();
    let manifest = Manifest::new(&verdicts, inputs, generated_at, context.findings());
    Ok(Recommendation { survey, manifest })
}
