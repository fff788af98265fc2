//! The embedding model: fetched from Hugging Face and checked, or taken from a folder, and run on rten.

use std::{
    collections::HashMap,
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use rten::{ModelOptions, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, prelude::*};
use rten_text::{
    models::{Model as _, WordPiece, WordPieceOptions},
    normalizers::{self, BertOptions, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
};
use serde::Deserialize;

use crate::{
    search::{Progress, hub::HubFile},
    sys::{
        error::{Code, Error, IoContext, Result},
        files::{self, Durability},
        hash::Hash,
        parallel,
        paths::Paths,
    },
    text::note::Source,
};

pub const NAME: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
/// The network and the tokenizer: each with its path in that repository, and its SHA-256.
const FILES: [(&str, &str); 2] = [
    ("onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
];
const STORED: [&str; 2] = ["model.onnx", "tokenizer.json"];
const MAX_FILE: u64 = 1 << 30;

pub fn folder(paths: &Paths) -> PathBuf {
    paths.data.join("model")
}

/// What tells the model that is in place from any other.
pub fn installed(paths: &Paths) -> Result<String> {
    let id = files::read_text(&folder(paths).join("id"))?
        .filter(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    id.ok_or_else(|| Error::new(Code::NotInstalled, "there is no embedding model yet", "Run `brain embed`."))
}

/// The id is written last, so a model that was cut short counts as none.
fn store(paths: &Paths, [network, tokenizer]: [Vec<u8>; 2]) -> Result<()> {
    Model::new(network.clone(), Source::new(tokenizer.clone()).text(), Workload::OneText)?.embed("a trial")?;
    let (dir, id) = (folder(paths), Hash::of([&network[..], &tokenizer].concat()).short(16));
    files::optional(std::fs::remove_file(dir.join("id"))).during("replace", &dir)?;
    let contents = STORED.into_iter().zip([network, tokenizer]).chain([("id", id.into_bytes())]);
    for (name, bytes) in contents {
        files::write_private(&dir.join(name), &bytes, Durability::Synced)?;
    }
    Ok(())
}

pub fn download(paths: &Paths, progress: Progress) -> Result<()> {
    let offline = "Without a connection, get the model elsewhere and run `brain embed --model DIR`.";
    let fetch = |(path, sha256)| HubFile { model: NAME, revision: REVISION, path, sha256 }.fetch(offline, progress);
    store(paths, [fetch(FILES[0])?, fetch(FILES[1])?])
}

/// Copies a BERT-style sentence model, so the folder is not needed afterwards.
pub fn adopt(paths: &Paths, dir: &Path) -> Result<()> {
    let read = |names: &[&str]| {
        let file = names.iter().map(|name| dir.join(name)).find(|file| file.exists()).ok_or_else(|| {
            let hint = format!("Give a folder with {} and {} from {NAME}.", FILES[0].0, FILES[1].0);
            Error::new(Code::NotFound, format!("{} has no {}", dir.display(), names[0]), hint)
        })?;
        files::read(&file, MAX_FILE).during("read", &file)
    };
    store(paths, [read(&[FILES[0].0, "model_quantized.onnx", "onnx/model.onnx", STORED[0]])?, read(&[STORED[1]])?])
}

/// The model was trained on no more.
const MAX_TOKENS: usize = 256;

fn unusable(cause: impl Display) -> Error {
    let hint = "Use the ONNX files of all-MiniLM-L6-v2.";
    Error::new(Code::Invalid, format!("the embedding model cannot be used: {cause}"), hint)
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
        let words = pre_tokenizers::Bert::new().pre_tokenize(&text).map_err(unusable)?;
        for word in words.into_iter().filter(|word| !word.trim().is_empty()) {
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
    pub fn load(paths: &Paths, workload: Workload) -> Result<Self> {
        let dir = folder(paths);
        let read = |name| files::read(&dir.join(name), MAX_FILE).during("read", &dir.join(name));
        let load = || Self::new(read(STORED[0])?, Source::new(read(STORED[1])?).text(), workload);
        load().map_err(|error| Error { hint: format!("Delete {}, and run `brain embed`.", paths.tilde(&dir)), ..error })
    }

    /// Packing the weights takes a moment, and pays only over many texts.
    pub fn new(network: Vec<u8>, tokenizer: &str, workload: Workload) -> Result<Self> {
        let load = || ModelOptions::with_all_ops().prepack_weights(workload == Workload::ManyTexts).load(network);
        let (network, tokenizer) = parallel::join(|| load().map_err(unusable), || Tokenizer::parse(tokenizer));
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
        let node = |(name, tensor): (_, NdTensor<i32, 2>)| Some((self.network.find_node(name)?, tensor.into()));
        let inputs = inputs.into_iter().filter_map(node).collect();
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
