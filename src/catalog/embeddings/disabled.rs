//! Stands in for the embeddings in a build without them.

use anyhow::{Result, bail};

use crate::catalog::library::Library;
use crate::context::Context;

const NOT_BUILT: &str =
    "this build of kitroute has no embeddings; install one with `--features embeddings`";

pub fn embed(_: &Context) -> Result<usize> {
    bail!(NOT_BUILT)
}

pub fn likeness(_: &Context, _: &Library, _: &str) -> Result<Vec<f32>> {
    bail!(NOT_BUILT)
}
