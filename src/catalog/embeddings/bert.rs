//! The forward pass of a BERT encoder, from token ids to one vector a text.
//!
//! The tokens of several texts are the rows of one matrix, without padding. Only attention looks
//! at a text by itself. Every size is checked against the weights when they are loaded.

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{ApproxGelu, Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::weights::Weights;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "embeddings.token_type_embeddings.weight";

/// What is used of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
    hidden_act: Activation,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Activation {
    Gelu,
    #[serde(alias = "gelu_pytorch_tanh", alias = "geluapproximate")]
    GeluNew,
    Relu,
}

pub struct Bert {
    config: Config,
    weights: Weights,
    positions: Vec<f32>,
    /// What marks a token as one of the first sentence, which here all are.
    token_type: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(config: Config, weights: Weights) -> Result<Self> {
        let width = config.hidden_size;
        ensure!(
            width > 0
                && width.checked_rem(config.num_attention_heads) == Some(0)
                && config.intermediate_size > 0
                && config.max_position_embeddings > 1,
            "the sizes in the config do not fit together"
        );
        let layers = (0..config.num_hidden_layers)
            .into_par_iter()
            .map(|number| Layer::load(&weights, &config, number))
            .collect::<Result<_>>()?;
        Ok(Self {
            positions: weights.tensor(POSITIONS, &[config.max_position_embeddings, width])?,
            token_type: weights.row(TOKEN_TYPES, 0, width)?,
            norm: LayerNorm::load(&weights, &config, "embeddings")?,
            layers,
            config,
            weights,
        })
    }

    /// The most tokens that a text may have.
    pub fn max_tokens(&self) -> usize {
        self.config.max_position_embeddings
    }

    /// For each text, the sum of its tokens' last states. It points the same way as their mean.
    pub fn encode(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let width = self.config.hidden_size;
        let lengths: Vec<usize> = texts.iter().map(Vec::len).collect();
        ensure!(
            lengths
                .iter()
                .all(|length| (1..=self.max_tokens()).contains(length)),
            "a text has no tokens, or too many"
        );
        let mut states = self.first_states(texts)?;
        for layer in &self.layers {
            layer.apply(&self.config, &lengths, &mut states)?;
        }

        let mut rows = states.chunks(width);
        let mut sums = Vec::new();
        for length in lengths {
            let mut sum = vec![0.0; width];
            for row in rows.by_ref().take(length) {
                add(&mut sum, row);
            }
            sums.push(sum);
        }
        Ok(sums)
    }

    fn first_states(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut states = Vec::new();
        for tokens in texts {
            for (&token, position) in tokens.iter().zip(self.positions.chunks(width)) {
                let mut state = self.weights.row(WORDS, token as usize, width)?;
                add(&mut state, position);
                add(&mut state, &self.token_type);
                states.extend(state);
            }
        }
        self.norm.apply(&mut states);
        Ok(states)
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, number: usize) -> Result<Self> {
        let width = config.hidden_size;
        let wide = config.intermediate_size;
        let layer = format!("encoder.layer.{number}");
        let linear = |name: &str, inputs, outputs| {
            Linear::load(weights, &format!("{layer}.{name}"), inputs, outputs)
        };
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            attention_output: linear("attention.output.dense", width, width)?,
            attention_norm: LayerNorm::load(weights, config, &format!("{layer}.attention.output"))?,
            intermediate: linear("intermediate.dense", width, wide)?,
            output: linear("output.dense", wide, width)?,
            output_norm: LayerNorm::load(weights, config, &format!("{layer}.output"))?,
        })
    }

    fn apply(&self, config: &Config, lengths: &[usize], states: &mut [f32]) -> Result<()> {
        let attended = self.attend(config, lengths, states)?;
        add(states, &self.attention_output.apply(&attended)?);
        self.attention_norm.apply(states);

        let mut widened = self.intermediate.apply(states)?;
        config.hidden_act.apply(&mut widened);
        add(states, &self.output.apply(&widened)?);
        self.output_norm.apply(states);
        Ok(())
    }

    /// Self-attention within each text. A head works on its own range of the columns.
    fn attend(&self, config: &Config, lengths: &[usize], states: &[f32]) -> Result<Vec<f32>> {
        let width = config.hidden_size;
        let head_width = width / config.num_attention_heads;
        let queries = self.query.apply(states)?;
        let keys = self.key.apply(states)?;
        let values = self.value.apply(states)?;

        let mut attended = vec![0.0; states.len()];
        let mut text_start = 0;
        for &length in lengths {
            for start in (text_start..text_start + width).step_by(head_width) {
                let mixed = attend_in_head(
                    matrix(&queries[start..], [length, head_width], [width, 1])?,
                    matrix(&keys[start..], [head_width, length], [1, width])?,
                    matrix(&values[start..], [length, head_width], [width, 1])?,
                )?;
                let rows = attended[start..].chunks_mut(width);
                for (row, part) in rows.zip(mixed.chunks(head_width)) {
                    row[..head_width].copy_from_slice(part);
                }
            }
            text_start += length * width;
        }
        Ok(attended)
    }
}

/// For each token, the values mixed by how well their keys fit its query. `keys` has a column for
/// each token.
fn attend_in_head(queries: Matrix<'_>, keys: Matrix<'_>, values: Matrix<'_>) -> Result<Vec<f32>> {
    let keys = GemmInputB::Unpacked(keys);
    let length = keys.cols();
    let scaled = GemmOptions {
        alpha: (keys.rows() as f32).sqrt().recip(),
        ..GemmOptions::default()
    };
    let mut shares = multiply(queries, keys, scaled)?;
    for row in shares.chunks_mut(length) {
        Softmax::new_mut(row).dispatch();
    }
    multiply(
        matrix(&shares, [length, length], [length, 1])?,
        GemmInputB::Unpacked(values),
        GemmOptions::default(),
    )
}

struct Linear {
    /// Laid out once for the processor's kernel, so that no product has to do it.
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let stored = weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        let transposed = matrix(&stored, [inputs, outputs], [1, inputs])?;
        Ok(Self {
            weights: GemmExecutor::<f32>::new().prepack_b(transposed),
            bias: weights.tensor(&format!("{name}.bias"), &[outputs])?,
        })
    }

    fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let inputs = self.weights.rows();
        let biased = GemmOptions {
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        let rows = matrix(rows, [rows.len() / inputs, inputs], [inputs, 1])?;
        multiply(rows, GemmInputB::Packed(&self.weights), biased)
    }
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, config: &Config, owner: &str) -> Result<Self> {
        let shape = [config.hidden_size];
        Ok(Self {
            scale: weights.tensor(&format!("{owner}.LayerNorm.weight"), &shape)?,
            bias: weights.tensor(&format!("{owner}.LayerNorm.bias"), &shape)?,
            epsilon: config.layer_norm_eps,
        })
    }

    fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

impl Activation {
    fn apply(self, numbers: &mut [f32]) {
        match self {
            Self::Gelu => Gelu {}.map_mut(numbers),
            Self::GeluNew => ApproxGelu {}.map_mut(numbers),
            Self::Relu => {
                for number in numbers {
                    *number = number.max(0.0);
                }
            }
        }
    }
}

/// A view of `numbers`. `strides` are the steps to the next row and to the next column.
fn matrix(numbers: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Result<Matrix<'_>> {
    Ok(Matrix::from_slice_with_strides(shape, numbers, strides)?)
}

fn multiply(
    left: Matrix<'_>,
    right: GemmInputB<'_, f32>,
    options: GemmOptions<'_, f32, f32, f32>,
) -> Result<Vec<f32>> {
    let left = GemmInputA::Unpacked(left);
    let mut product = vec![0.0; left.rows() * right.cols()];
    GemmExecutor::<f32>::new()
        .gemm(&mut product, left, right, options)
        .map_err(|error| anyhow!("{error}"))?;
    Ok(product)
}

fn add(sums: &mut [f32], addends: &[f32]) {
    for (sum, addend) in sums.iter_mut().zip(addends) {
        *sum += addend;
    }
}
