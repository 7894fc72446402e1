//! A local sentence-embedding model of the BERT family, and its vectors, which are cached by the hash of their text.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Error, Result};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tokenizers::{Tokenizer, TruncationParams};

use crate::support::cache::Cache;
use crate::support::disk::{self, Stamp};

/// What a model's folder holds.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const MAX_TOKENS: usize = 128;
/// Vectors are stored after this many, so that an interrupted run keeps its work.
const BATCH: usize = 1024;
const SCALE: f32 = 127.0;

/// Scaled so that its largest part fills a byte.
type Vector = Vec<i8>;

/// A server loads its model once.
static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

pub struct Model {
    /// Differs whenever its files do.
    identity: u64,
    tokenizer: Tokenizer,
    network: BertModel,
}

impl Model {
    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        let files = FILES.map(|name| folder.join(name));
        let identity = FxBuildHasher.hash_one(
            files
                .each_ref()
                .map(|file| file.metadata().ok().as_ref().map(Stamp::of)),
        );
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = loaded.as_ref().filter(|model| model.identity == identity) {
            return Ok(model.clone());
        }
        let model = Self::load(identity, files)
            .with_context(|| format!("{}: not read as a BERT model", folder.display()))?;
        Ok(loaded.insert(Arc::new(model)).clone())
    }

    fn load(identity: u64, files: [PathBuf; 3]) -> Result<Self> {
        let [config, tokenizer, weights] = files.map(|file| {
            disk::read_bytes(&file, 4 << 30).with_context(|| file.display().to_string())
        });
        let mut tokenizer = Tokenizer::from_bytes(tokenizer?).map_err(Error::msg)?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams {
                max_length: MAX_TOKENS,
                ..TruncationParams::default()
            }))
            .map_err(Error::msg)?;
        let weights = VarBuilder::from_buffered_safetensors(weights?, DType::F32, &Device::Cpu)?;
        Ok(Self {
            identity,
            tokenizer,
            network: BertModel::load(weights, &serde_json::from_slice(&config?)?)?,
        })
    }

    /// The mean of the tokens' states.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let encoded = self
            .tokenizer
            .encode(crate::support::text::prefix(text, 8 * MAX_TOKENS), true)
            .map_err(Error::msg)?;
        let tokens = Tensor::new(encoded.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let mean: Vec<f32> = self
            .network
            .forward(&tokens, &tokens.zeros_like()?, None)?
            .mean(1)?
            .squeeze(0)?
            .to_vec1()?;
        let largest = mean
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, part| largest.max(part.abs()));
        Ok(mean
            .iter()
            .map(|part| (part / largest * SCALE).round() as i8)
            .collect())
    }

    /// A vector for each of `texts`. Only those that the cache lacks are worked out.
    pub fn embed_all(&self, texts: &[String], cache: &Cache) -> Result<Vec<Vector>> {
        let (name, key) = (
            format!("vectors-{:016x}", self.identity),
            |text: &String| FxBuildHasher.hash_one(text),
        );
        let lasting = cache.across_builds();
        let mut known: FxHashMap<u64, Vector> = lasting.load(&name).unwrap_or_default();
        let missing: Vec<&String> = texts
            .iter()
            .filter(|text| !known.contains_key(&key(text)))
            .collect();
        let count = cache.counter("embedding", missing.len());
        for batch in missing.chunks(BATCH) {
            let embed = |text: &&String| {
                count();
                Ok((key(text), self.embed(text)?))
            };
            known.extend(batch.par_iter().map(embed).collect::<Result<Vec<_>>>()?);
            lasting.store(&name, &known);
        }
        Ok(texts
            .iter()
            .map(|text| known.get(&key(text)).cloned().unwrap_or_default())
            .collect())
    }
}

pub fn cosine(one: &[i8], other: &[i8]) -> f32 {
    let dot = |a: &[i8], b: &[i8]| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| i32::from(a) * i32::from(b))
            .sum::<i32>() as f32
    };
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1.0)
}
