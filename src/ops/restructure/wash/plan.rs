//! `wash plan`: the clean-up that needs no model.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    index::Indexes,
    scope::{self, Candidate},
    tidy,
};
use crate::{
    checks::gate::FindingSide,
    ops::inbox::{self, Assessment, Change, Proposal, ProposalKind, Question, QuestionKind, Submitted},
    store::{Catalog, Store},
    sys::{
        display::count,
        error::Result,
        ids::{GateFindingId, ProposalId},
        parallel::InParallel,
    },
    text::note::{NoteId, is_index},
};

/// An empty heading or table, which is pointed out and left alone.
#[derive(Debug, Serialize)]
pub struct EmptyPart {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub message: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Planned {
    #[serde(flatten)]
    pub submitted: Submitted,
    /// The proposal that asks about near-duplicates. If there is no other, it is also `proposal`.
    pub choices: Option<ProposalId>,
    pub flags: Vec<EmptyPart>,
}

#[derive(Default)]
struct Washed {
    changes: Vec<Change>,
    /// The lines whose loss is the point.
    intended: Vec<String>,
    questions: Vec<Question>,
    flags: Vec<EmptyPart>,
}

fn wash(candidate: &Candidate, indexes: &Indexes, declined: &BTreeSet<String>) -> Result<Washed> {
    let id = &candidate.id;
    let original = &candidate.note.source;
    let mut washed = Washed::default();
    let mut source = tidy::without_duplicates(original)?;
    if is_index(&id.path) {
        (source, washed.intended) = indexes.repair(id, &source)?;
    }
    let change = |source| Change::rewrite(id.clone(), original.clone(), source);
    let mut lean = change(tidy::without_surplus_space(&source)?).without(declined)?;
    if indexes.is_limited(id)
        && let Some(content) = &lean.content
    {
        // A move is offered whole or not at all, since half of one would lose or double its text.
        let (relieved, topics) = indexes.relieve(id, content.clone())?;
        if topics.iter().all(|topic| !topic.is_declined(declined)) && !topics.is_empty() {
            lean = change(tidy::without_surplus_space(&relieved)?);
            washed.changes = topics;
        }
    }
    if is_index(&id.path)
        && let Some(content) = &lean.content
    {
        let completed = Change::rewrite(id.clone(), content.clone(), indexes.complete(id, content)?);
        lean.content = completed.without(declined)?.content;
    }
    // An index that is being split is not asked about its near-duplicates as well.
    if !is_index(&id.path) || washed.changes.is_empty() {
        for (first, second) in tidy::near_duplicates(inbox::text_of(&lean.content)) {
            washed.questions.push(Question::new(QuestionKind::Duplicate, id.clone(), Some(first), second));
        }
    }
    let flag = |(line, message)| EmptyPart { note: id.clone(), line, message };
    washed.flags = tidy::empty_parts(original.text()).into_iter().map(flag).collect();
    if lean.base != lean.content {
        washed.changes.insert(0, lean);
    }
    Ok(washed)
}

pub fn plan(store: &Store, catalog: &Catalog, typed: &[String]) -> Result<Planned> {
    let (candidates, indexes) = (scope::candidates(store, catalog, typed)?, Indexes::new(store, catalog));
    let mut declined = super::declined(store)?;
    let asked = Proposal::all(store).into_iter().flat_map(|proposal| proposal.questions);
    declined.extend(asked.map(|question| question.id.to_string()));
    let wash_one = |one: &Candidate| store.isolate(&one.id, || wash(one, &indexes, &declined));
    let results: Vec<_> = candidates.iter().par_map(|one| wash_one(one).unwrap_or(Ok(Washed::default())));

    let (mut planned, mut all) = (Planned::default(), Washed::default());
    for (candidate, washed) in candidates.iter().zip(results) {
        if let Some(refused) = candidate.refused() {
            let had_work = washed.is_ok_and(|washed| !washed.changes.is_empty() || !washed.questions.is_empty());
            if had_work || candidate.is_named {
                planned.submitted.refused.push(refused);
            }
            continue;
        }
        let washed = washed?;
        all.changes.extend(washed.changes);
        all.intended.extend(washed.intended);
        all.questions.extend(washed.questions.into_iter().filter(|question| !declined.contains(&*question.id)));
        planned.flags.extend(washed.flags);
    }
    let approved = intended_findings(&all.changes, &all.intended)?;
    let submitted = inbox::submit(store, Proposal { approved, ..super::draft(store, "Tidy", all.changes) })?;
    (planned.submitted.proposal, planned.submitted.effects) = (submitted.proposal, submitted.effects);

    let title = format!("Choose within {} of near-duplicates", count(all.questions.len(), "pair"));
    let draft =
        Proposal { account: super::account(), ..Proposal::asking(store, ProposalKind::Wash, title, all.questions)? };
    planned.choices = inbox::submit(store, draft)?.proposal;
    planned.submitted.proposal = planned.submitted.proposal.take().or(planned.choices.clone());
    Ok(planned)
}

/// A mechanical repair declares its losses: the findings on the lines that it removed on purpose.
fn intended_findings(changes: &[Change], lines: &[String]) -> Result<BTreeSet<GateFindingId>> {
    let mut approved = BTreeSet::new();
    if lines.is_empty() {
        return Ok(approved);
    }
    let (findings, lines) =
        (Assessment::of_changes(changes)?.findings, BTreeSet::from_iter(lines.iter().map(String::as_str)));
    for change in changes.iter().filter(|change| is_index(&change.note.path)) {
        let old: Vec<_> = inbox::text_of(&change.base).lines().collect();
        let own = findings.iter().filter(|found| found.note == change.note).map(|found| &found.finding);
        let is_intended = |line: usize| old.get(line - 1).is_some_and(|line| lines.contains(line));
        let intended = own.filter(|finding| finding.side == FindingSide::Before && is_intended(finding.line));
        approved.extend(intended.map(|finding| finding.id.clone()));
    }
    Ok(approved)
}
