//! The inbox: whatever `brain` or an agent would change in a note waits here as a proposal.

mod apply_answers;
mod assess;
mod change;
mod ledger;
mod proposal;
mod question;
mod settle;
mod submit;

pub use self::{
    apply_answers::apply_answers,
    assess::{Assessed, Assessment, FileFinding, Shown, Summary},
    change::{Change, ChangeReport, text_of},
    ledger::{Account, Ledger},
    proposal::{PROPOSALS, Proposal, ProposalKind},
    question::{Choice, Question, QuestionKind, QuestionReport},
    settle::{Answer, accept, answer, open, refresh, reject},
    submit::{Refused, Submitted, propose, submit, supersede},
};
use crate::{store::Store, sys::error::Result};

/// The proposals for the open roots, and how many more wait for others.
pub fn waiting(store: &Store) -> Result<(Vec<Assessed>, usize)> {
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        Proposal::all(store).into_iter().partition(|proposal| proposal.is_open(store));
    Ok((here.into_iter().map(|proposal| Assessed::new(store, proposal)).collect::<Result<_>>()?, elsewhere.len()))
}
