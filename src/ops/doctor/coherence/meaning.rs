//! Lets the local model strike out pairs that the words alone got wrong.

use super::{Extent, Pair, PairKind};
use crate::{
    search::entailment::{self, Verdicts},
    store::Store,
    sys::{display::one_line, log::OrLog},
    text::document::markdown::strip_bullet,
};

/// The most that are read for the first time in one comparison, which keeps it to a few seconds.
const MAX_UNREAD: usize = 60;
/// The model is sure of single English sentences, and not of paragraphs.
const MAX_TEXT: usize = 240;

pub fn is_on(store: &Store) -> bool {
    store.config.gate.meaning && entailment::is_installed(&store.paths)
}

/// Drops the contradictions in which the model sees none, and the repeats in which it sees one.
pub fn sift(store: &Store, pairs: &mut Vec<Pair>) {
    let mut verdicts = Verdicts::load(&store.paths);
    let all: Vec<_> = pairs.iter().filter_map(sentences).collect();
    let all = all.iter().map(|[one, other]| (one.as_str(), other.as_str()));
    let unread: Vec<_> =
        all.filter(|(one, other)| verdicts.contradicts(one, other).is_none()).take(MAX_UNREAD).collect();
    if !unread.is_empty() {
        verdicts.judge(&store.paths, &unread, &|_, _| {}).or_log("run the meaning model");
    }
    pairs.retain(|pair| {
        let verdict = sentences(pair).and_then(|[one, other]| verdicts.contradicts(&one, &other));
        verdict.is_none_or(|contradicts| contradicts == (pair.kind == PairKind::Contradiction))
    });
}

fn sentences(pair: &Pair) -> Option<[String; 2]> {
    let texts = [&pair.first, &pair.second].map(|side| one_line(&strip_bullet(&side.text).replace("**", "")));
    let is_english = |text: &String| text.chars().all(|c| c.is_ascii() || !c.is_alphabetic());
    let is_readable = texts.iter().all(|text| text.len() <= MAX_TEXT && is_english(text)) && texts[0] != texts[1];
    (is_readable && pair.extent == Extent::Fact && pair.kind != PairKind::Drift).then_some(texts)
}
