//! The one aligner: which new unit an old one became. Its time grows about linearly with the text.
//!
//! | Step | Pairs |
//! |---|---|
//! | [`FileEdit`] | The blocks of one file that are the same before and after |
//! | [`ChangedClaims`] | Reads what is left, and follows it into the other files of the edit |
//! | [`Alignment`] | Each sentence of that with the sentences that it became, and scores each pair |
//!
//! A [`Matching`](super::matching::Matching) pairs any units one to one. Blocks, the lines of a diff and a teammate's facts all
//! go through it, each with a score from [`similarity`](super::similarity).

mod blocks;
mod changed;
mod sentences;
#[cfg(test)]
mod tests;

pub use self::{
    blocks::{FileEdit, Version},
    changed::ChangedClaims,
    sentences::{Alignment, Sentences},
};
