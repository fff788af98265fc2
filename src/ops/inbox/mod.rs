//! The inbox: whatever `brain` or an agent would change in a note waits here as a proposal.
//!
//! A `proposal` holds either a `change` to each of some files, which may be made of `moves`, or a `question` about each
//! of some facts. `propose` reads one from outside, and `submit` stores it. `assess` works out what it would do and
//! what the gate finds, with `apply_answers` turning answered questions into text. `settle` records answers, and
//! accepts, rejects or rebases it, with `pointers` to the notes that a teammate sent.
//! `losses` groups findings, `meaning` adds the local model's findings, and `unloaded` the rules that a change on
//! disk put out of an agent's reach. `commands` holds the reports of `brain inbox`.

mod apply_answers;
mod assess;
mod change;
mod commands;
mod finder;
mod losses;
pub mod meaning;
mod moves;
mod pointers;
mod proposal;
mod propose;
mod question;
mod settle;
mod submit;
mod unloaded;

pub use self::{
    apply_answers::apply_answers,
    assess::{Assessed, Assessment, FileFinding, FileLoss, ProposalReport, Summary},
    change::{Change, ChangeReport, text_of},
    commands::{ProposalList, edit, list, refresh_and_show, show, waiting},
    losses::{Timing, losses_of},
    moves::{Doubt, Move, MoveEdit, MoveKind, MoveReport, changes_of},
    proposal::{Account, PROPOSALS, Proposal, ProposalKind},
    propose::{ProposalRequest, propose, submit_request},
    question::{Addition, Choice, Question, QuestionKind, QuestionReport},
    settle::{Overlaps, ProposalAnswer, accept, answer, refresh, reject},
    submit::{Refused, Submitted, submit, submit_whole, supersede, supersede_in_notes, supersede_moves},
    unloaded::{OtherFile, unloaded_rules},
};
pub use crate::store::ledger::Ledger;
