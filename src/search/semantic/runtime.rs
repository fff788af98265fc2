//! Runs the model, on rten.

use std::{collections::HashMap, fmt::Display, sync::Arc};

use rten::{ModelOptions, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, prelude::*};
use rten_text::{
    models::{Model as _, WordPiece, WordPieceOptions},
    normalizers::{self, BertOptions, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
};
use serde::Deserialize;

use crate::sys::error::{Code, Error, Result};

/// The model was trained on no more.
const MAX_TOKENS: usize = 256;

fn unusable(cause: impl Display) -> Error {
    Error::new(
        Code::Invalid,
        format!("the embedding model cannot be used: {cause}"),
        "Use the ONNX files of all-MiniLM-L6-v2.",
    )
}

/// The crate's own `Tokenizer` cannot be shared between threads, so this puts its three steps together.
struct Tokenizer {
    pieces: WordPiece,
    normaliser: normalizers::Bert,
    opening: u32,
    closing: u32,
}

impl Tokenizer {
    fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Pieces,
            #[serde(default)]
            normalizer: serde_json::Value,
        }
        #[derive(Deserialize)]
        struct Pieces {
            vocab: HashMap<String, u32>,
        }
        let File { model: Pieces { vocab }, normalizer } = serde_json::from_str(json).map_err(unusable)?;
        let id =
            |token: &str| vocab.get(token).copied().ok_or_else(|| unusable(format!("its tokenizer has no {token}")));
        let (opening, closing, lowercase) = (id("[CLS]")?, id("[SEP]")?, normalizer["lowercase"] != false);
        let normaliser = normalizers::Bert::new(BertOptions { lowercase, strip_accents: lowercase });
        Ok(Self { pieces: WordPiece::from_vocab(vocab, WordPieceOptions::default()), normaliser, opening, closing })
    }

    fn encode(&self, text: &str) -> Result<Vec<i32>> {
        let (text, _) =
            self.normaliser.normalize(&text[..text.floor_char_boundary(16 * MAX_TOKENS)]).map_err(unusable)?;
        let mut ids = vec![self.opening];
        for word in pre_tokenizers::Bert::new()
            .pre_tokenize(&text)
            .map_err(unusable)?
            .into_iter()
            .filter(|word| !word.trim().is_empty())
        {
            ids.extend(self.pieces.encode(word).map_err(unusable)?);
        }
        Ok(ids.into_iter().take(MAX_TOKENS - 1).chain([self.closing]).map(u32::cast_signed).collect())
    }
}

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    OneText,
    ManyTexts,
}

impl Model {
    /// Packing the weights takes a moment, and pays only over many texts.
    pub fn new(network: Vec<u8>, tokenizer: &str, workload: Workload) -> Result<Self> {
        let load = || {
            ModelOptions::with_all_ops()
                .prepack_weights(workload == Workload::ManyTexts)
                .load(network)
                .map_err(unusable)
        };
        let (network, tokenizer) = rayon::join(load, || Tokenizer::parse(tokenizer));
        Ok(Self { network: network?, tokenizer: tokenizer? })
    }

    /// The sum of the tokens' vectors. On one of rayon's threads it keeps to one core, since the others embed too.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        thread_local! {
            static ALONE: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
        }
        let ids = self.tokenizer.encode(text)?;
        let shape = [1, ids.len()];
        let inputs = [
            ("input_ids", NdTensor::from_data(shape, ids)),
            ("attention_mask", NdTensor::full(shape, 1)),
            ("token_type_ids", NdTensor::zeros(shape)),
        ];
        let inputs = inputs
            .into_iter()
            .filter_map(|(name, tensor)| Some((self.network.find_node(name)?, tensor.into())))
            .collect();
        let output = *self.network.output_ids().first().ok_or_else(|| unusable("it has no output"))?;
        let pool = rayon::current_thread_index().map(|_| ALONE.with(Arc::clone));
        let run = || {
            self.network.run_n(inputs, [output], Some(RunOptions::default().with_thread_pool(pool))).map_err(unusable)
        };
        // A rayon thread that waited for rten's pool would take on more work meanwhile, until its stack ran out.
        let [states] =
            std::thread::scope(|scope| scope.spawn(run).join()).map_err(|_| unusable("running it failed"))??;
        let states: NdTensor<f32, 3> = states.try_into().map_err(unusable)?;
        let mut sum = vec![0.0; states.size(2).max(1)];
        for token in states.to_vec().chunks(sum.len()) {
            for (sum, value) in sum.iter_mut().zip(token) {
                *sum += value;
            }
        }
        Ok(sum)
    }
}
