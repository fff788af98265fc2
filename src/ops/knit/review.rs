//! `knit review` and `knit resolve`: the conflicts that wait from a pull or a sync, and the person's answers.

use serde::Serialize;

use crate::{
    ops::{
        inbox,
        inbox::{Choice, Proposal, ProposalAnswer, ProposalReport, QuestionReport},
    },
    store::Store,
    sys::{
        error::{Code, Error, Result},
        ids::ProposalId,
    },
};

#[derive(Debug, Default, Serialize)]
pub struct WaitingConflicts {
    /// The proposals that ask something.
    pub proposals: Vec<ProposalReport>,
    pub conflicts: Vec<QuestionReport>,
}

pub fn waiting(store: &Store) -> Result<WaitingConflicts> {
    let mut report = WaitingConflicts::default();
    for assessed in inbox::waiting(store)?.0 {
        if !assessed.proposal.questions.is_empty() {
            let shown = assessed.report(store);
            report.conflicts.extend(shown.conflicts.iter().cloned());
            report.proposals.push(shown);
        }
    }
    Ok(report)
}

#[derive(Debug, Serialize)]
pub struct ResolvedConflict {
    pub proposal: ProposalId,
    pub conflict: String,
    pub open_conflicts: usize,
}

/// Records the answer to one conflict or new fact, in whichever proposal asks it. No choice leaves it for later.
pub fn resolve(store: &Store, conflict: &str, choice: Option<Choice>) -> Result<ResolvedConflict> {
    let asks = |proposal: &Proposal| {
        proposal.is_open(store) && proposal.questions.iter().any(|question| question.id == conflict)
    };
    let proposal = Proposal::all(store).into_iter().find(asks).ok_or_else(|| {
        Error::new(Code::NotFound, format!("no conflict `{conflict}` is waiting"), "See `brain knit review --json`.")
    })?;
    let answer = ProposalAnswer::Choose { question: conflict.into(), choice };
    let summary = inbox::answer(store, &proposal.id, vec![answer])?.summary();
    Ok(ResolvedConflict { proposal: summary.id, conflict: conflict.into(), open_conflicts: summary.open_conflicts })
}
