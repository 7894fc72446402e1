//! Stands in for the embeddings in a build without them.

use anyhow::{Result, bail, ensure};

use crate::catalog::library::Library;
use crate::context::Context;

const NOT_BUILT: &str =
    "this build of kitroute has no embeddings; install one without `--no-default-features`";

pub fn embed(_: &Context, _: impl FnOnce(&str)) -> Result<usize> {
    bail!(NOT_BUILT)
}

pub fn catch_up(_: &Context, _: &Library) -> Result<()> {
    Ok(())
}

/// Fails only for a user who has named a model, and so expects it to be used.
pub fn cosines(context: &Context, _: &Library, _: &str) -> Result<Vec<Option<f32>>> {
    let settings = &context.settings.config.embeddings;
    ensure!(
        settings.model.is_empty() || settings.weight <= 0.0,
        NOT_BUILT
    );
    Ok(Vec::new())
}

pub fn advice(_: &Context) -> Option<String> {
    None
}

pub fn missing_download(_: &Context) -> Option<String> {
    None
}
