//! The optional embedding model: getting it, and asking it what is alike. No scan and no hook comes
//! here.

mod model;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use self::model::Model;
use super::library::{Helper, Library};
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::{disk, text};

const DEFAULT_HUB: &str = "https://huggingface.co";

/// Downloads the model if need be, and works out every helper's vector. Gives how many there are.
pub fn embed(context: &Context) -> Result<usize> {
    let folder = model_folder(context)?;
    // A folder that the user named is theirs, and nothing is downloaded into it.
    if folder.starts_with(context.data_folder()?) {
        download_missing(context, &folder)?;
    }
    Ok(likeness(context, &super::library(context), "")?.len())
}

/// The cosine between `text` and each of the library's settled helpers, in the library's order.
pub fn likeness(context: &Context, library: &Library, text: &str) -> Result<Vec<f32>> {
    let folder = model_folder(context)?;
    ensure!(
        folder.is_dir(),
        "the model is not in {}; run `kitroute embed`",
        folder.display()
    );
    let model = Model::open(&folder)?;
    let asked = model.embed(text)?;
    let gists: Vec<String> = library.helpers[..library.settled]
        .iter()
        .map(Helper::gist)
        .collect();
    let vectors = model.embed_all(&gists, &context.cache)?;
    Ok(vectors
        .iter()
        .map(|vector| model::cosine(&asked, vector))
        .collect())
}

/// The folder that the user named, or the one in which a model from Hugging Face is kept.
fn model_folder(context: &Context) -> Result<PathBuf> {
    let name = &context.settings.config.embeddings.model;
    ensure!(
        !name.is_empty(),
        Hinted::new(
            "no model is set",
            "put `model = \"sentence-transformers/all-MiniLM-L6-v2\"` under `[embeddings]` in your \
             own config"
        )
    );
    if name.starts_with('~') || Path::new(name).is_absolute() {
        return Ok(context.env.resolve(context.env.cwd(), name.as_ref()));
    }
    let data = context
        .env
        .data_dir()
        .context("there is no home folder to keep a model in")?;
    Ok(data.join("models").join(text::slug(name)))
}

fn download_missing(context: &Context, folder: &Path) -> Result<()> {
    let name = &context.settings.config.embeddings.model;
    let hub = context.env.var("HF_ENDPOINT").unwrap_or(DEFAULT_HUB);
    for file in model::FILES {
        let path = folder.join(file);
        if !path.exists() {
            let bytes = context
                .fetcher()
                .get(&format!("{hub}/{name}/resolve/main/{file}"), u64::MAX)?;
            disk::keep(&path, &bytes)
                .with_context(|| format!("{}: not written", folder.display()))?;
        }
    }
    Ok(())
}
