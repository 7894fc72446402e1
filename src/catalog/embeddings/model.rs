//! A local sentence-embedding model of the BERT family, and its vectors, which are cached by the
//! hash of their text.

use std::hash::BuildHasher;
use std::path::Path;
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
use crate::support::text;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// What a model's folder holds.
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

const MAX_FILE_BYTES: u64 = 4 << 30;
/// The model reads this many tokens of a text.
const MAX_TOKENS: usize = 128;
/// More than those tokens can hold, so that a long text is not tokenized in vain.
const MAX_TEXT_BYTES: usize = 8 * MAX_TOKENS;
/// Vectors are stored after this many, so that an interrupted run keeps its work.
const BATCH: usize = 1024;

/// A vector, scaled so that its largest part fills a byte.
type Vector = Vec<i8>;

/// The model that was loaded last, so that a server loads its model once.
static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

pub struct Model {
    /// A hash that differs whenever the model's files do.
    identity: u64,
    tokenizer: Tokenizer,
    network: BertModel,
}

impl Model {
    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        let stamps = FILES.map(|name| folder.join(name).metadata().ok().as_ref().map(Stamp::of));
        let identity = FxBuildHasher.hash_one(stamps);
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = &*loaded
            && model.identity == identity
        {
            return Ok(model.clone());
        }
        let model = Self::load(identity, folder)
            .with_context(|| format!("{}: not read as a BERT model", folder.display()))?;
        Ok(loaded.insert(Arc::new(model)).clone())
    }

    fn load(identity: u64, folder: &Path) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(read(folder, TOKENIZER)?).map_err(Error::msg)?;
        let truncation = TruncationParams {
            max_length: MAX_TOKENS,
            ..TruncationParams::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(Error::msg)?;
        let weights = VarBuilder::from_buffered_safetensors(
            read(folder, WEIGHTS)?,
            DType::F32,
            &Device::Cpu,
        )?;
        let config = serde_json::from_slice(&read(folder, CONFIG)?)?;
        Ok(Self {
            identity,
            tokenizer,
            network: BertModel::load(weights, &config)?,
        })
    }

    /// The vector of a text: the mean of its tokens' last states.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let encoded = self
            .tokenizer
            .encode(text::prefix(text, MAX_TEXT_BYTES), true)
            .map_err(Error::msg)?;
        let tokens = Tensor::new(encoded.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let states = self.network.forward(&tokens, &tokens.zeros_like()?, None)?;
        let mean: Vec<f32> = states.mean(1)?.squeeze(0)?.to_vec1()?;
        let largest = mean
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, part| largest.max(part.abs()));
        Ok(mean
            .iter()
            .map(|part| (part / largest * f32::from(i8::MAX)).round() as i8)
            .collect())
    }

    /// A vector for each of `texts`. Only those that the cache lacks are worked out.
    pub fn embed_all(&self, texts: &[String], cache: &Cache) -> Result<Vec<Vector>> {
        let name = format!("vectors-{:016x}", self.identity);
        let lasting = cache.across_builds();
        let mut known: FxHashMap<u64, Vector> = lasting.load(&name).unwrap_or_default();
        let missing: Vec<&String> = texts
            .iter()
            .filter(|text| !known.contains_key(&key(text)))
            .collect();
        let count_one = cache.counter("embedding", missing.len());
        for batch in missing.chunks(BATCH) {
            let vectors: Result<Vec<_>> = batch
                .par_iter()
                .map(|text| {
                    count_one();
                    Ok((key(text), self.embed(text)?))
                })
                .collect();
            known.extend(vectors?);
            lasting.store(&name, &known);
        }
        Ok(texts
            .iter()
            .map(|text| known.get(&key(text)).cloned().unwrap_or_default())
            .collect())
    }
}

fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let file = folder.join(name);
    disk::read_bytes(&file, MAX_FILE_BYTES).with_context(|| file.display().to_string())
}

/// What a text's vector is cached under.
fn key(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

pub fn cosine(a: &[i8], b: &[i8]) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1.0)
}

fn dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| i32::from(a) * i32::from(b))
        .sum::<i32>() as f32
}
