//! The embedding model's files: fetched from Hugging Face and checked, or taken from a folder.

use std::path::{Path, PathBuf};

pub(super) use super::runtime::Model;
use super::runtime::Workload;
use crate::{
    search::{Progress, hub::HubFile},
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        files::Durability,
        hash::Hash,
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

impl Model {
    pub fn load(paths: &Paths, workload: Workload) -> Result<Self> {
        let [network, tokenizer] =
            STORED.map(|name| folder(paths).join(name)).map(|file| files::read(&file, MAX_FILE).during("read", &file));
        let model = network.and_then(|network| Self::new(network, Source::new(tokenizer?).text(), workload));
        model.map_err(|error| Error {
            hint: format!("Delete {}, and run `brain embed`.", paths.tilde(&folder(paths))),
            ..error
        })
    }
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
