//! `coherence`: pairs of notes or facts that say the same, or that cannot both be true.
//!
//! `parse` reduces each note to comparable blocks, `find` compares them and makes each `pair`, and `settle` applies
//! what a person decides about one.

mod cache;
mod find;
mod pair;
mod parse;
pub mod settle;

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
