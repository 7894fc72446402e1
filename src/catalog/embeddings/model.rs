//! A sentence-embedding model of the BERT family: from a folder of three files to a text's vector.

use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use tokenizers::Tokenizer;

use super::bert::{Bert, Config};
use super::weights::Weights;
use crate::support::{disk, text};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// What a model's folder holds.
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// The tokenizer of a model for many languages takes about 20 MB.
const MAX_JSON_BYTES: u64 = 256 << 20;
/// More than a token holds on average, so that a long text is not tokenized in vain.
const BYTES_PER_TOKEN: usize = 8;

/// A vector, scaled so that its largest part fills a byte.
pub type Vector = Vec<i8>;

pub struct Model {
    tokenizer: Tokenizer,
    network: Bert,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        for file in FILES {
            ensure!(folder.join(file).is_file(), "{file} is missing");
        }
        let (tokenizer, network) = rayon::join(
            || load_tokenizer(&folder.join(TOKENIZER)).context(TOKENIZER),
            || load_network(folder),
        );
        Ok(Self {
            tokenizer: tokenizer?,
            network: network?,
        })
    }

    /// A vector for each text, of which at most `max_tokens` are read. Several texts at once take
    /// less time than each alone.
    pub fn embed(&self, texts: &[&str], max_tokens: usize) -> Result<Vec<Vector>> {
        let max_tokens = max_tokens.min(self.network.max_tokens());
        let mut tokenized = Vec::new();
        for text in texts {
            tokenized.push(self.tokenize(text, max_tokens)?);
        }
        let vectors = self.network.encode(&tokenized).context(WEIGHTS)?;
        vectors.iter().map(|vector| quantize(vector)).collect()
    }

    fn tokenize(&self, text: &str, max_tokens: usize) -> Result<Vec<u32>> {
        let start = text::prefix(text, max_tokens * BYTES_PER_TOKEN);
        let encoded = self
            .tokenizer
            .encode_fast(start, true)
            .map_err(Error::msg)?;
        let mut tokens = encoded.get_ids().to_vec();
        if tokens.len() > max_tokens {
            // The last token marks the end of a text, so it stays.
            tokens.drain(max_tokens - 1..tokens.len() - 1);
        }
        Ok(tokens)
    }
}

fn load_tokenizer(path: &Path) -> Result<Tokenizer> {
    let json = disk::followed(path).read_bytes(MAX_JSON_BYTES)?;
    let mut tokenizer = Tokenizer::from_bytes(json).map_err(Error::msg)?;
    tokenizer
        .with_padding(None)
        .with_truncation(None)
        .map_err(Error::msg)?;
    Ok(tokenizer)
}

fn load_network(folder: &Path) -> Result<Bert> {
    let json = disk::followed(folder.join(CONFIG))
        .read_bytes(MAX_JSON_BYTES)
        .context(CONFIG)?;
    let config: Config = serde_json::from_slice(&json).context(CONFIG)?;
    let weights = Weights::open(&folder.join(WEIGHTS)).context(WEIGHTS)?;
    Bert::load(config, weights).context(WEIGHTS)
}

fn quantize(vector: &[f32]) -> Result<Vector> {
    let largest = vector
        .iter()
        .fold(0.0, |largest, part| part.abs().max(largest));
    ensure!(
        largest > 0.0 && vector.iter().all(|part| part.is_finite()),
        "{WEIGHTS}: its numbers give no vector"
    );
    Ok(vector
        .iter()
        .map(|part| (part / largest * f32::from(i8::MAX)).round() as i8)
        .collect())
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
