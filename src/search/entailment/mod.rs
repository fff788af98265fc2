//! A local model that reads two English sentences, and says whether one contradicts the other.
//!
//! This file puts its files in place. It splits the sentences into tokens, and `network` runs on them.
//! Callers ask [`Verdicts`], which remembers the answers.

mod network;

use std::path::PathBuf;

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use self::network::{MAX_TOKENS, Network};
use super::{Progress, hub::HubFile};
use crate::{
    store::Summaries,
    sys::{
        error::{Code, Error, Result},
        files::{self, Durability},
        parallel,
        paths::Paths,
    },
};

pub const NAME: &str = "cross-encoder/nli-deberta-v3-xsmall";
const REVISION: &str = "a150876415327c80daeff35ca6f68f5ed8cf5c24";
pub const MEGABYTES: usize = 292;
const TOKENIZER: HubFile = HubFile {
    model: NAME,
    revision: REVISION,
    path: "tokenizer.json",
    sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
};
const WEIGHTS: HubFile = HubFile {
    model: NAME,
    revision: REVISION,
    path: "model.safetensors",
    sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
};
const OPENING: u32 = 1;
const SEPARATOR: u32 = 2;

fn folder(paths: &Paths) -> PathBuf {
    paths.data.join("meaning-model")
}

pub fn is_installed(paths: &Paths) -> bool {
    [TOKENIZER, WEIGHTS].iter().all(|file| folder(paths).join(file.path).is_file())
}

pub fn download(paths: &Paths, progress: Progress) -> Result<()> {
    let place = paths.tilde(&folder(paths));
    let offline = format!("Without a connection, put {} and {} of {NAME} in {place}.", WEIGHTS.path, TOKENIZER.path);
    for file in [TOKENIZER, WEIGHTS] {
        files::write_private(&folder(paths).join(file.path), &file.fetch(&offline, progress)?, Durability::Synced)?;
    }
    Ok(())
}

struct Model {
    tokenizer: Tokenizer,
    network: Network,
    /// How to name its folder in an error.
    place: String,
}

fn unusable(place: &str, cause: std::io::Error) -> Error {
    let hint = format!("Delete {place}, and run `brain wash model`.");
    Error::new(Code::Damaged, format!("the meaning model cannot be used: {cause}"), hint).with_source(cause)
}

impl Model {
    fn load(paths: &Paths) -> Result<Self> {
        let (dir, place) = (folder(paths), paths.tilde(&folder(paths)));
        let (tokenizer, network) = parallel::join(
            || Ok(Tokenizer::parse(&files::read(&dir.join(TOKENIZER.path), files::MAX_INPUT)?)?),
            || Network::load(&dir.join(WEIGHTS.path)),
        );
        let tokenizer = tokenizer.map_err(|cause| unusable(&place, cause))?;
        Ok(Self { tokenizer, network: network.map_err(|cause| unusable(&place, cause))?, place })
    }

    /// From 0 to 1. Each sentence is read as the premise in turn, and the higher counts.
    fn contradiction(&self, one: &str, other: &str) -> Result<f32> {
        let [one, other] = around_difference([one, other].map(|sentence| self.tokenizer.encode(sentence)));
        let run = |premise: &[u32], claim: &[u32]| {
            let ids = [&[OPENING], premise, &[SEPARATOR], claim, &[SEPARATOR]].concat();
            self.network.contradiction(&ids).map_err(|cause| unusable(&self.place, cause))
        };
        let (forward, backward) = parallel::join(|| run(&one, &other), || run(&other, &one));
        Ok(forward?.max(backward?))
    }
}

/// Two sentences that are too long together lose what they share at the end, and then at the start.
fn around_difference([mut one, mut other]: [Vec<u32>; 2]) -> [Vec<u32>; 2] {
    const ROOM: usize = (MAX_TOKENS - 3) / 2;
    const MARGIN: usize = 10;
    let excess = one.len().max(other.len()).saturating_sub(ROOM);
    let shared_end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let shared_start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let skipped = excess.saturating_sub(shared_end.saturating_sub(MARGIN)).min(shared_start.saturating_sub(MARGIN));
    for sentence in [&mut one, &mut other] {
        sentence.drain(..skipped);
        sentence.truncate(ROOM);
    }
    [one, other]
}

/// From this score on, two sentences count as contradicting each other.
const THRESHOLD: f32 = 0.5;

/// What the model made of each pair of sentences, as hashes and scores. New ones are saved when it is dropped.
pub struct Verdicts(Summaries<f32>);

impl Verdicts {
    pub fn load(paths: &Paths) -> Self {
        Self(Summaries::lasting(paths, "meaning", &paths.home))
    }

    /// `None` if the model has not read them yet.
    pub fn contradicts(&self, before: &str, after: &str) -> Option<bool> {
        self.0.get((before, after), REVISION).map(|score| score >= THRESHOLD)
    }

    /// Runs the model on the pairs that it has not read yet.
    pub fn judge(&mut self, paths: &Paths, pairs: &[(&str, &str)], progress: Progress) -> Result<()> {
        let unread: Vec<_> = pairs.iter().filter(|(before, after)| self.contradicts(before, after).is_none()).collect();
        if unread.is_empty() {
            return Ok(());
        }
        let model = Model::load(paths)?;
        for (done, (before, after)) in unread.iter().enumerate() {
            progress(done, unread.len());
            self.0.put((before, after), REVISION, &model.contradiction(before, after)?);
        }
        Ok(())
    }

    pub fn save(mut self) -> Result<()> {
        self.0.save()
    }
}

const UNKNOWN: u32 = 3;
/// What a character that no piece has costs, as a log probability.
const UNKNOWN_SCORE: f32 = -30.0;
const MAX_PIECE: usize = 48;

/// Splits each word into its likeliest sequence of pieces, by a unigram model.
struct Tokenizer {
    /// Each piece's id and log probability.
    pieces: HashMap<String, (u32, f32)>,
}

impl Tokenizer {
    fn parse(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Unigram,
        }
        #[derive(Deserialize)]
        struct Unigram {
            vocab: Vec<(String, f32)>,
        }
        let File { model } = serde_json::from_slice(json)?;
        // The first four mark the input's parts, and text must not be able to spell them.
        let pieces = model.vocab.into_iter().zip(0..).skip(4).map(|((piece, score), id)| (piece, (id, score)));
        Ok(Self { pieces: pieces.collect() })
    }

    fn encode(&self, text: &str) -> Vec<u32> {
        let text: String = text.nfkc().collect();
        text.split_whitespace().flat_map(|word| self.encode_word(&format!("▁{word}"))).collect()
    }

    fn encode_word(&self, word: &str) -> Vec<u32> {
        // For each byte offset: the best score up to it, and the start and id of the last piece on that way.
        let mut best = vec![(f32::NEG_INFINITY, 0, UNKNOWN); word.len() + 1];
        best[0].0 = 0.0;
        for (start, first) in word.char_indices() {
            for end in (start + 1..=word.len().min(start + MAX_PIECE)).filter(|end| word.is_char_boundary(*end)) {
                let unknown = (end == start + first.len_utf8()).then_some((UNKNOWN, UNKNOWN_SCORE));
                if let Some((id, score)) = self.pieces.get(&word[start..end]).copied().or(unknown)
                    && best[start].0 + score > best[end].0
                {
                    best[end] = (best[start].0 + score, start, id);
                }
            }
        }
        let ends = std::iter::successors(Some(word.len()), |end| Some(best[*end].1)).take_while(|end| *end > 0);
        let mut ids: Vec<_> = ends.map(|end| best[end].2).collect();
        ids.reverse();
        ids
    }
}
