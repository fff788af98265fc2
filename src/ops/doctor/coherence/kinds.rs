//! Holds back the kinds of pair that are true, and that most people let be.

use super::{pair::PairKind, parse::Located};
use crate::{
    ops::doctor::{cited::exceptions::is_opened_on_demand, minor::Minor},
    store::RootKind,
    text::{document::force::is_rule, similarity::similarity},
};

/// The share of their words from which two descriptions are copies, and not two accounts of one thing.
const COPIED: f32 = 0.8;

/// Why a pair of facts is minor. A person keeps their own collection tidy, so nothing about one is.
pub fn minor(kind: PairKind, sides: [Located; 2]) -> Option<Minor> {
    let any = |holds: fn(&Located) -> bool| sides.iter().any(holds);
    if any(|side| matches!(side.note.root.kind, RootKind::Trunk | RootKind::Configured)) {
        return None;
    }
    if kind != PairKind::Duplicate {
        return any(|side| side.note.root.pointed_to.contains(&side.note.entry.id.path))
            .then_some(Minor::NotLoadedTogether);
    }
    if any(|side| side.note.is_on_request || is_opened_on_demand(side.note.root, &side.note.entry.id)) {
        return Some(Minor::NotLoadedTogether);
    }
    let [one, other] = sides;
    let is_variant = one.at == other.at && one.passage.context == other.passage.context;
    let is_copy = similarity(one.terms(), other.terms()) >= COPIED;
    (is_variant || !is_copy && any(|side| !is_rule(&side.passage.text))).then_some(Minor::Restated)
}
