//! Splits text into the model's pieces: for each word, the likeliest sequence by a unigram model.

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

const UNKNOWN: u32 = 3;
/// What a character that no piece has costs, as a log probability.
const UNKNOWN_SCORE: f32 = -30.0;
const MAX_PIECE: usize = 48;

pub struct Tokenizer {
    /// Each piece's id and log probability.
    pieces: HashMap<String, (u32, f32)>,
}

impl Tokenizer {
    pub fn parse(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Model,
        }
        #[derive(Deserialize)]
        struct Model {
            vocab: Vec<(String, f32)>,
        }
        let File { model } = serde_json::from_slice(json)?;
        // The first four mark the input's parts, and text must not be able to spell them.
        let pieces = model.vocab.into_iter().zip(0..).skip(4).map(|((piece, score), id)| (piece, (id, score)));
        Ok(Self { pieces: pieces.collect() })
    }

    pub fn encode(&self, text: &str) -> Vec<u32> {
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
