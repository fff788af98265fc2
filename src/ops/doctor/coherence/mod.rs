//! `coherence`: pairs of notes or facts that say the same, or that cannot both be true.
//!
//! `parse` reduces each note to blocks and `passages`. `find` makes each `pair` from what `matching`, `totals` and `drift`
//! see in them, `contradictions` and the local model strike some out, `kinds` holds some back, and `settle`
//! applies what a person decides.

mod contradictions;
mod drift;
mod find;
mod kinds;
mod matching;
mod pair;
mod parse;
mod passages;
pub mod settle;
mod totals;

use serde::Serialize;

pub use self::pair::{Extent, Pair, PairKind, PairSide};
use crate::{
    search::entailment,
    store::{Catalog, Store, activity::verdicts::Verdicts},
    sys::{display::one_line, log::OrLog},
    text::document::markdown::strip_bullet,
};

#[derive(Debug, Serialize)]
pub struct PairList {
    pub pairs: Vec<Pair>,
    /// How many are minor, and not listed.
    pub minor: usize,
}

/// Those that are not minor, contradictions first.
pub fn pairs(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    pairs_where(store, catalog, |pair| pair.minor.is_none())
}

/// Contradictions and drift. One comparison finds the duplicates too, but the local model does not read them.
pub fn disagreements(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    pairs_where(store, catalog, |pair| pair.minor.is_none() && pair.kind != PairKind::Duplicate)
}

fn pairs_where(store: &Store, catalog: &Catalog, is_wanted: fn(&Pair) -> bool) -> Vec<Pair> {
    let (mut pairs, dismissed) = (find::compare(store, catalog), Verdicts::load(store).dismissed);
    pairs.retain(|pair| is_wanted(pair) && !dismissed.contains(&pair.mark));
    if store.config.gate.meaning && entailment::is_installed(&store.paths) {
        sift_by_meaning(store, &mut pairs);
    }
    pairs
}

pub fn list(store: &Store, with_minor: bool) -> PairList {
    let all = pairs_where(store, &Catalog::load(store), |_| true);
    let (pairs, minor): (Vec<_>, Vec<_>) = all.into_iter().partition(|pair| with_minor || pair.minor.is_none());
    PairList { pairs, minor: minor.len() }
}

/// The most that are read for the first time in one comparison, which keeps it to a few seconds.
const MAX_UNREAD: usize = 60;
/// The model is sure of single English sentences, and not of paragraphs.
const MAX_TEXT: usize = 240;

/// Drops the contradictions in which the local model sees none, and the repeats in which it sees one.
fn sift_by_meaning(store: &Store, pairs: &mut Vec<Pair>) {
    let mut verdicts = entailment::Verdicts::load(&store.paths);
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
