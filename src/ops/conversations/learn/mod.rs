//! `learn`: the instructions that the person keeps typing, and whether saving one helped.
//!
//! `clauses` cuts each prompt into clauses of `words`, `said` caches them, and `groups` finds those that recur.
//! `passing` tells a single task from a habit. `rows` makes a `suggestion` of each group: `wording` gives its text,
//! `identity` its id, `memory` where it is saved, and `obstacles` why that may not work. `list` puts them together, and
//! `decide` saves or dismisses one.

mod clauses;
mod decide;
mod groups;
mod identity;
mod list;
mod memory;
mod obstacles;
mod passing;
mod rows;
mod said;
mod suggestion;
mod wording;
mod words;

pub use self::{
    decide::{SaveReport, SaveRequest, dismiss, save},
    list::{Learned, OFF, last_learned, learn},
    suggestion::{Kind, Suggestion},
};
