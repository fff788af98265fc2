//! `coherence`: pairs of notes or facts that say the same, or that cannot both be true.
//!
//! `parse` reduces each note to blocks and `passages`. `find` makes each `pair` from what `matching`, `totals` and `drift`
//! see in them, `contradictions` and the model in `meaning` strike some out, and `settle` applies what a person decides.

mod cache;
mod contradictions;
mod drift;
mod find;
mod located;
mod matching;
mod meaning;
mod pair;
mod parse;
mod passages;
pub mod settle;
mod totals;

use serde::Serialize;

pub use self::{
    find::pairs,
    pair::{Extent, Pair, PairKind, PairSide},
};
use crate::store::{Catalog, Store};

#[derive(Debug, Serialize)]
pub struct PairList {
    pub pairs: Vec<Pair>,
}

pub fn list(store: &Store) -> PairList {
    PairList { pairs: pairs(store, &Catalog::load(store)) }
}
