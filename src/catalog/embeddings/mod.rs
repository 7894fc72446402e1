//! The optional embedding model: getting it, and asking it what is alike. No scan and no hook comes here.

pub mod model;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use self::model::{FILES, Model};
use super::library::Library;
use crate::catalog;
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::{disk, text};

/// The folder that the user named, or the one that a model from Hugging Face is kept in.
fn model_folder(context: &Context) -> Result<PathBuf> {
    let name = &context.settings.config.embeddings.model;
    ensure!(
        !name.is_empty(),
        Hinted::new(
            "no model is set",
            "put `model = \"sentence-transformers/all-MiniLM-L6-v2\"` under `[embeddings]` in your own config"
        )
    );
    if name.starts_with('~') || std::path::Path::new(name).is_absolute() {
        return Ok(context.env.resolve(context.env.cwd(), name.as_ref()));
    }
    Ok(context
        .env
        .data_dir()
        .context("there is no home folder to keep a model in")?
        .join("models")
        .join(text::slug(name)))
}

/// Downloads the model if need be, and works out every helper's vector. Gives how many there are.
pub fn embed(context: &Context) -> Result<usize> {
    let (folder, name) = (
        context.model_folder()?,
        &context.settings.config.embeddings.model,
    );
    let hub = context
        .env
        .var("HF_ENDPOINT")
        .unwrap_or("https://huggingface.co");
    let is_downloaded = folder.starts_with(context.data_folder()?);
    for file in FILES
        .iter()
        .filter(|file| is_downloaded && !folder.join(file).exists())
    {
        let bytes = context
            .fetcher()
            .get(&format!("{hub}/{name}/resolve/main/{file}"), u64::MAX)?;
        disk::keep(&folder.join(file), &bytes)
            .with_context(|| format!("{}: not written", folder.display()))?;
    }
    Ok(embeddings::likeness(context, &catalog::library(context), "")?.len())
}

/// The cosine between `words` and each of the library's settled helpers.
pub fn likeness(context: &Context, library: &Library, words: &str) -> Result<Vec<f32>> {
    let folder = context.model_folder()?;
    ensure!(
        folder.is_dir(),
        "the model is not in {}; run `kitroute embed`",
        folder.display()
    );
    let (model, helpers) = (Model::open(&folder)?, &library.helpers[..library.settled]);
    let texts: Vec<String> = helpers.iter().map(|helper| helper.gist()).collect();
    let asked = model.embed(words)?;
    Ok(model
        .embed_all(&texts, &context.cache)?
        .iter()
        .map(|vector| model::cosine(&asked, vector))
        .collect())
}
