//! `knit review` and `knit resolve`: the conflicts that wait from a pull or a sync, and the person's answers.

use serde::Serialize;

use crate::{
    ops::inbox::{self, Choice, Proposal, ProposalAnswer, ProposalReport, Question, QuestionKind, QuestionReport},
    store::Store,
    sys::{
        error::{Code, Error, Result},
        ids::ProposalId,
    },
    text::note::{NoteId, Resolver},
};

/// In the place of a conflict's id, it stands for all that are open.
pub const ALL: &str = "all";

#[derive(Debug, Serialize)]
pub struct WaitingConflicts {
    /// The proposals that ask something.
    pub proposals: Vec<ProposalReport>,
    pub conflicts: Vec<QuestionReport>,
}

pub fn waiting(store: &Store) -> Result<WaitingConflicts> {
    let asking = inbox::waiting(store)?.0.into_iter().filter(|assessed| !assessed.proposal.questions.is_empty());
    let proposals: Vec<_> = asking.map(|assessed| assessed.report(store)).collect();
    let conflicts = proposals.iter().flat_map(|report| report.conflicts.clone()).collect();
    Ok(WaitingConflicts { proposals, conflicts })
}

#[derive(Debug, Serialize)]
pub struct ResolvedConflict {
    pub proposal: ProposalId,
    pub conflict: String,
    pub open_conflicts: usize,
}

/// The answers that give every open conflict of a proposal, or of one note in it, the same choice.
pub fn for_all_open(proposal: &Proposal, note: Option<&NoteId>, choice: &Choice) -> Vec<ProposalAnswer> {
    let is_asked = |question: &&Question| question.is_open_conflict() && note.is_none_or(|note| question.note == *note);
    let answer = |question: &Question| {
        // "Both" makes no sense for a deletion, so the fact stays.
        let choice =
            if question.kind == QuestionKind::Deletion && *choice == Choice::Both { &Choice::Mine } else { choice };
        ProposalAnswer::Choose { question: question.id.clone(), choice: Some(choice.clone()) }
    };
    proposal.questions.iter().filter(is_asked).map(answer).collect()
}

/// Answers all that is open, or all in one note, in the first proposal that has any.
pub fn resolve_all(store: &Store, note: Option<&str>, choice: &Choice) -> Result<ResolvedConflict> {
    for proposal in Proposal::all(store).into_iter().filter(|proposal| proposal.is_open(store)) {
        let notes = Resolver::of_paths(proposal.notes());
        let note = match note.map(|typed| store.select(&notes, typed)).transpose()? {
            Some(None) => continue,
            found => found.flatten().map(|at| &notes.ids()[at]),
        };
        let answers = for_all_open(&proposal, note, choice);
        if !answers.is_empty() {
            return record(store, &proposal.id, ALL, answers);
        }
    }
    Err(Error::new(Code::NotFound, "no such conflict is open", "See `brain knit review`."))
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
    record(store, &proposal.id, conflict, vec![answer])
}

fn record(store: &Store, id: &str, conflict: &str, answers: Vec<ProposalAnswer>) -> Result<ResolvedConflict> {
    let summary = inbox::answer(store, id, answers)?.summary();
    Ok(ResolvedConflict { proposal: summary.id, conflict: conflict.into(), open_conflicts: summary.open_conflicts })
}
