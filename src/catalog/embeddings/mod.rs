//! The optional embedding model: getting it, and asking it what is alike. No scan and no hook comes here.

pub mod model;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::model::{FILES, Model};
use super::library::Library;
use crate::context::Kit;
use crate::support::{disk, text};

impl Kit {
    /// The folder that the user named, or the one that a model from Hugging Face is kept in.
    fn model_folder(&self) -> Result<PathBuf> {
        let name = &self.settings.config.embeddings.model;
        ensure!(
            !name.is_empty(),
            "no model is set\nhint: put `model = \"sentence-transformers/all-MiniLM-L6-v2\"` under `[embeddings]` in your own config"
        );
        if name.starts_with('~') || std::path::Path::new(name).is_absolute() {
            return Ok(self.env.resolve(self.env.cwd(), name.as_ref()));
        }
        Ok(self
            .env
            .data_dir()
            .context("there is no home folder to keep a model in")?
            .join("models")
            .join(text::slug(name)))
    }

    /// Downloads the model if need be, and works out every helper's vector. Gives how many there are.
    pub fn embed(&self) -> Result<usize> {
        let (folder, name) = (self.model_folder()?, &self.settings.config.embeddings.model);
        let hub = self
            .env
            .var("HF_ENDPOINT")
            .unwrap_or("https://huggingface.co");
        let is_downloaded = folder.starts_with(self.data_folder()?);
        for file in FILES
            .iter()
            .filter(|file| is_downloaded && !folder.join(file).exists())
        {
            let bytes = self
                .fetcher()
                .get(&format!("{hub}/{name}/resolve/main/{file}"), u64::MAX)?;
            disk::keep(&folder.join(file), &bytes)
                .with_context(|| format!("{}: not written", folder.display()))?;
        }
        Ok(self.likeness(&self.library().0, "")?.len())
    }

    /// The cosine between `words` and each of the library's settled helpers.
    pub fn likeness(&self, library: &Library, words: &str) -> Result<Vec<f32>> {
        let folder = self.model_folder()?;
        ensure!(
            folder.is_dir(),
            "the model is not in {}; run `kitroute embed`",
            folder.display()
        );
        let (model, helpers) = (Model::open(&folder)?, &library.helpers[..library.settled]);
        let texts: Vec<String> = helpers.iter().map(|helper| helper.gist()).collect();
        let asked = model.embed(words)?;
        Ok(model
            .embed_all(&texts, &self.cache)?
            .iter()
            .map(|vector| model::cosine(&asked, vector))
            .collect())
    }
}
