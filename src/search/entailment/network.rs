//! DeBERTa-v3-xsmall with its classifier (He et al., 2021), on rten's matrix and vector routines.
//!
//! It is a transformer in which attention also weighs each pair of tokens by their distance. Every matrix here is a
//! `Vec` of rows.

use std::{collections::HashMap, fs::File, io, os::unix::fs::FileExt, path::Path};

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};
use serde::Deserialize;

const WIDTH: usize = 384;
const INNER_WIDTH: usize = 1_536;
const HEAD_WIDTH: usize = 64;
const LAYERS: usize = 12;
/// Distances up to this have a vector each. The model shares vectors among longer ones, which the input is too short for.
pub const MAX_TOKENS: usize = 128;
/// The row of the distance 0 among the model's vectors.
const NO_DISTANCE: usize = 256;
const WORD_VECTORS: &str = "deberta.embeddings.word_embeddings.weight";

/// `left` times the transpose of `right`, whose rows are as long.
fn times_transposed(left: &[f32], right: &[f32], row_length: usize, bias: Option<&[f32]>) -> io::Result<Vec<f32>> {
    let [rows, columns] = [left, right].map(|matrix| matrix.len() / row_length);
    let mut product = vec![0.0; rows * columns];
    let left = GemmInputA::Unpacked(Matrix::from_data([rows, row_length], left));
    let right = Matrix::from_data([columns, row_length], right);
    let options = GemmOptions { bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GemmExecutor::new()
        .gemm(&mut product, left, GemmInputB::Unpacked(right.transposed()), options)
        .map_err(io::Error::other)?;
    Ok(product)
}

struct Linear {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> io::Result<Self> {
        let weight = weights.read(&format!("{name}.weight"), 0, inputs * outputs)?;
        Ok(Self { weight, bias: weights.read(&format!("{name}.bias"), 0, outputs)? })
    }

    fn apply(&self, input: &[f32]) -> io::Result<Vec<f32>> {
        times_transposed(input, &self.weight, self.weight.len() / self.bias.len(), Some(&self.bias))
    }
}

struct LayerNorm(Linear);

impl LayerNorm {
    fn load(weights: &Weights, name: &str) -> io::Result<Self> {
        Linear::load(weights, &format!("{name}.LayerNorm"), 1, WIDTH).map(Self)
    }

    fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        for row in rows.chunks_mut(WIDTH) {
            let mean = row.iter().sum::<f32>() / WIDTH as f32;
            let spread = (row.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / WIDTH as f32 + 1e-7).sqrt();
            for ((value, scale), bias) in row.iter_mut().zip(&self.0.weight).zip(&self.0.bias) {
                *value = (*value - mean) / spread * scale + bias;
            }
        }
        rows
    }

    fn apply_to_sum(&self, rows: &[f32], more: &[f32]) -> Vec<f32> {
        self.apply(rows.iter().zip(more).map(|(a, b)| a + b).collect())
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    /// The queries and keys of the distances from −`MAX_TOKENS` up.
    distance_queries: Vec<f32>,
    distance_keys: Vec<f32>,
    attended: Linear,
    attended_norm: LayerNorm,
    inner: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

/// One head's columns of some rows.
fn head_of(rows: &[f32], head: usize) -> Vec<f32> {
    rows.chunks(WIDTH).flat_map(|row| &row[head * HEAD_WIDTH..][..HEAD_WIDTH]).copied().collect()
}

impl Layer {
    fn load(weights: &Weights, number: usize, distances: &[f32]) -> io::Result<Self> {
        let name = |part: &str| format!("deberta.encoder.layer.{number}.{part}");
        let square = |part| Linear::load(weights, &name(part), WIDTH, WIDTH);
        let (query, key) = (square("attention.self.query_proj")?, square("attention.self.key_proj")?);
        Ok(Self {
            distance_queries: query.apply(distances)?,
            distance_keys: key.apply(distances)?,
            query,
            key,
            value: square("attention.self.value_proj")?,
            attended: square("attention.output.dense")?,
            attended_norm: LayerNorm::load(weights, &name("attention.output"))?,
            inner: Linear::load(weights, &name("intermediate.dense"), WIDTH, INNER_WIDTH)?,
            output: Linear::load(weights, &name("output.dense"), INNER_WIDTH, WIDTH)?,
            output_norm: LayerNorm::load(weights, &name("output"))?,
        })
    }

    fn apply(&self, states: &[f32]) -> io::Result<Vec<f32>> {
        let states = self.attended_norm.apply_to_sum(states, &self.attended.apply(&self.attend(states)?)?);
        let mut inner = self.inner.apply(&states)?;
        Gelu {}.map_mut(&mut inner);
        Ok(self.output_norm.apply_to_sum(&states, &self.output.apply(&inner)?))
    }

    fn attend(&self, states: &[f32]) -> io::Result<Vec<f32>> {
        let tokens = states.len() / WIDTH;
        let (queries, keys, values) = (self.query.apply(states)?, self.key.apply(states)?, self.value.apply(states)?);
        // Row `tokens + i - j` of these is for the distance from token j to token i.
        let near = (MAX_TOKENS - tokens) * WIDTH..(MAX_TOKENS + tokens) * WIDTH;
        let scale = (3.0 * HEAD_WIDTH as f32).sqrt();
        let mut mixed = vec![0.0; states.len()];
        for head in 0..WIDTH / HEAD_WIDTH {
            let (queries, keys) = (head_of(&queries, head), head_of(&keys, head));
            let by_query =
                times_transposed(&queries, &head_of(&self.distance_keys[near.clone()], head), HEAD_WIDTH, None)?;
            let by_key =
                times_transposed(&keys, &head_of(&self.distance_queries[near.clone()], head), HEAD_WIDTH, None)?;
            let mut attention = times_transposed(&queries, &keys, HEAD_WIDTH, None)?;
            for (i, row) in attention.chunks_mut(tokens).enumerate() {
                for (j, score) in row.iter_mut().enumerate() {
                    let distance = tokens + i - j;
                    *score = (*score + by_query[2 * tokens * i + distance] + by_key[2 * tokens * j + distance]) / scale;
                }
                Softmax::new_mut(row).dispatch();
            }
            let columns = (0..HEAD_WIDTH).flat_map(|column| values[head * HEAD_WIDTH + column..].iter().step_by(WIDTH));
            let own = times_transposed(&attention, &Vec::from_iter(columns.copied()), tokens, None)?;
            for (row, own) in mixed.chunks_mut(WIDTH).zip(own.chunks(HEAD_WIDTH)) {
                row[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(own);
            }
        }
        Ok(mixed)
    }
}

pub struct Network {
    weights: Weights,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

impl Network {
    pub fn load(file: &Path) -> io::Result<Self> {
        let weights = Weights::open(file)?;
        let (skipped, length) = ((NO_DISTANCE - MAX_TOKENS) * WIDTH, 2 * MAX_TOKENS * WIDTH);
        let distances = weights.read("deberta.encoder.rel_embeddings.weight", skipped, length)?;
        let distances = LayerNorm::load(&weights, "deberta.encoder")?.apply(distances);
        Ok(Self {
            input_norm: LayerNorm::load(&weights, "deberta.embeddings")?,
            layers: (0..LAYERS).map(|number| Layer::load(&weights, number, &distances)).collect::<io::Result<_>>()?,
            pooler: Linear::load(&weights, "pooler.dense", WIDTH, WIDTH)?,
            classifier: Linear::load(&weights, "classifier", WIDTH, 3)?,
            weights,
        })
    }

    /// How likely it is that the second of the two sentences in these tokens contradicts the first.
    pub fn contradiction(&self, ids: &[u32]) -> io::Result<f32> {
        let vector = |id: &u32| self.weights.read(WORD_VECTORS, *id as usize * WIDTH, WIDTH);
        let vectors = ids.iter().take(MAX_TOKENS).map(vector).collect::<io::Result<Vec<_>>>()?;
        let mut states = self.input_norm.apply(vectors.concat());
        for layer in &self.layers {
            states = layer.apply(&states)?;
        }
        let mut pooled = self.pooler.apply(&states[..WIDTH])?;
        Gelu {}.map_mut(&mut pooled);
        let mut classes = self.classifier.apply(&pooled)?;
        Softmax::new_mut(&mut classes).dispatch();
        Ok(classes[0])
    }
}

const MAX_HEADER: u64 = 1 << 20;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    data_offsets: (u64, u64),
}

/// A safetensors file. Tensors are read one at a time, since most of it is word vectors of which few are needed.
struct Weights {
    file: File,
    data_start: u64,
    entries: HashMap<String, Entry>,
}

impl Weights {
    fn open(path: &Path) -> io::Result<Self> {
        let (file, _) = crate::sys::files::open(path)?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0)?;
        let mut header = vec![0; u64::from_le_bytes(length).min(MAX_HEADER) as usize];
        file.read_exact_at(&mut header, 8)?;
        Ok(Self { entries: serde_json::from_slice(&header)?, data_start: 8 + header.len() as u64, file })
    }

    /// `length` numbers of a tensor, after the first `skipped`.
    fn read(&self, name: &str, skipped: usize, length: usize) -> io::Result<Vec<f32>> {
        let fits = |entry: &&Entry| entry.data_offsets.0 + 4 * (skipped + length) as u64 <= entry.data_offsets.1;
        let entry = self.entries.get(name).filter(fits).ok_or_else(|| io::Error::other(format!("it lacks {name}")))?;
        let mut bytes = vec![0; 4 * length];
        self.file.read_exact_at(&mut bytes, self.data_start + entry.data_offsets.0 + 4 * skipped as u64)?;
        Ok(bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect())
    }
}
