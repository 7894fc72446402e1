//! Which model the settings mean, where it is kept, and how it gets there.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::model::{self, Model};
use crate::context::Context;
use crate::source::address::Address;
use crate::support::{disk, text};

const DEFAULT_HUB: &str = "https://huggingface.co";
const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const DEFAULT_MODEL_SIZE: &str = "91 MB";

pub struct Location {
    pub folder: PathBuf,
    /// The model's name on Hugging Face. None for a folder that the user named, which is theirs and
    /// is never written to.
    pub hub_name: Option<String>,
}

impl Location {
    /// None if the model would be kept in the home folder, and there is none.
    pub fn of(context: &Context) -> Option<Self> {
        let name = match context.settings.config.embeddings.model.as_str() {
            "" => DEFAULT_MODEL,
            name => name,
        };
        if name.starts_with('~') || Path::new(name).is_absolute() {
            return Some(Self {
                folder: context.env.resolve(context.env.cwd(), name.as_ref()),
                hub_name: None,
            });
        }
        let models = context.env.data_dir()?.join("models");
        Some(Self {
            folder: models.join(text::slug(name)),
            hub_name: Some(name.to_owned()),
        })
    }

    /// What the user can do about a model that cannot be used.
    pub fn fix(&self) -> String {
        match &self.hub_name {
            Some(name) => format!("run `kitroute embed` to download {}", with_size(name)),
            None => format!(
                "put a BERT model's {} there, or unset `embeddings.model`",
                text::series(model::FILES, "and")
            ),
        }
    }
}

/// A model's name, with the size of its download if that is known.
pub fn with_size(name: &str) -> String {
    if name == DEFAULT_MODEL {
        format!("{name} ({DEFAULT_MODEL_SIZE})")
    } else {
        name.to_owned()
    }
}

/// Puts the model `name` in place of whatever `folder` holds. The files are gathered beside it and
/// tried first, so an interrupted or a wrong download never looks like a model.
pub fn download(context: &Context, name: &str, folder: &Path) -> Result<()> {
    let not_written = || format!("{}: not written", folder.display());
    let _other_processes = disk::trusted(folder.with_extension("lock"))
        .lock()
        .with_context(not_written)?;
    // Another process may have downloaded it while this one waited.
    if check(folder).is_ok() {
        return Ok(());
    }

    let hub = context.env.var("HF_ENDPOINT").unwrap_or(DEFAULT_HUB);
    let staged = disk::trusted(folder.with_extension("partial"));
    for file in model::FILES {
        let address = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        let bytes = context.fetcher().get(&Address::new(address), u64::MAX)?;
        staged
            .entry(file)
            .write(&bytes, disk::Access::Private)
            .with_context(not_written)?;
    }
    if let Err(error) = check(&staged) {
        staged.remove().with_context(not_written)?;
        return Err(error.context(format!("what was downloaded as {name} is not a BERT model")));
    }
    let folder = disk::trusted(folder);
    folder.remove().with_context(not_written)?;
    staged.move_to(&folder).with_context(not_written)
}

/// Some damage shows only when a model is run, so this runs it on a few tokens.
fn check(folder: &Path) -> Result<()> {
    let max_tokens = 8;
    Model::load(folder)?.embed(&["a test"], max_tokens)?;
    Ok(())
}
