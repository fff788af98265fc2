//! `wash plan`: the clean-up that needs no model.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use super::{DECLINED, index::Indexes, scope, scope::Candidate, tidy};
use crate::{
    checks::gate::Side,
    ops::{
        inbox,
        inbox::{Assessment, Change, Proposal, ProposalKind, Question, QuestionKind, Submitted},
    },
    store::{Catalog, Store},
    sys::{display::count, error::Result},
    text::note::{MAIN_INDEX, NoteId, file_name, is_index},
};

#[derive(Debug, Serialize)]
pub struct Flag {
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
    pub choices: Option<String>,
    pub flags: Vec<Flag>,
}

#[derive(Default)]
struct Washed {
    changes: Vec<Change>,
    /// The lines whose loss is the point.
    intended: Vec<String>,
    questions: Vec<Question>,
    flags: Vec<Flag>,
}

fn wash(candidate: &Candidate, indexes: &Indexes, declined: &BTreeSet<String>) -> Result<Washed> {
    let (id, original, mut washed) = (&candidate.id, &candidate.note.source, Washed::default());
    let mut source = tidy::without_duplicates(original)?;
    if is_index(&id.path) {
        let repaired = indexes.repair(id, &source)?;
        (source, washed.intended) = (repaired.source, repaired.removed);
    }
    let change =
        |source| Change { note: id.clone(), base: Some(original.clone()), content: Some(source), skipped: [].into() };
    let mut lean = change(tidy::without_surplus_space(&source)?).without(declined)?;
    if file_name(&id.path) == MAIN_INDEX
        && let Some(content) = &lean.content
    {
        // A move is offered whole or not at all, since half of one would lose or double its text.
        let (relieved, topics) = indexes.relieve(id, content.clone())?;
        let topics: Vec<_> =
            topics.into_iter().map(|(note, text)| Change::new(note, None, Some(text.into_bytes()))).collect();
        if topics.iter().all(|topic| !topic.is_declined(declined)) && !topics.is_empty() {
            lean = change(tidy::without_surplus_space(&relieved)?);
            washed.changes = topics;
        }
    }
    let text = inbox::text_of(&lean.content);
    let pairs = tidy::near_duplicates(text).into_iter().filter(|_| !is_index(&id.path) || washed.changes.is_empty());
    washed.questions =
        pairs.map(|(first, second)| Question::new(QuestionKind::Duplicate, id.clone(), Some(first), second)).collect();
    washed.flags = tidy::empty_parts(original.text())
        .into_iter()
        .map(|(line, message)| Flag { note: id.clone(), line, message })
        .collect();
    washed.changes.splice(0..0, (lean.base != lean.content).then_some(lean));
    Ok(washed)
}

pub fn plan(store: &Store, catalog: &Catalog, typed: &[String]) -> Result<Planned> {
    let (candidates, indexes) = (scope::candidates(store, catalog, typed)?, Indexes::new(store, catalog));
    let mut declined = DECLINED.file(&store.paths).load()?.unwrap_or_default().declined;
    declined
        .extend(Proposal::all(store).into_iter().flat_map(|proposal| proposal.questions).map(|question| question.id));
    let results: Vec<_> = candidates
        .par_iter()
        .map(|candidate| {
            store.isolate(&candidate.id, || wash(candidate, &indexes, &declined)).unwrap_or(Ok(Washed::default()))
        })
        .collect();

    let (mut planned, mut all) = (Planned::default(), Washed::default());
    for (candidate, washed) in candidates.iter().zip(results) {
        if let Some(refused) = candidate.refused() {
            let had_work = washed.is_ok_and(|washed| !washed.changes.is_empty() || !washed.questions.is_empty());
            planned.submitted.refused.extend((had_work || candidate.is_named).then_some(refused));
            continue;
        }
        let washed = washed?;
        all.changes.extend(washed.changes);
        all.intended.extend(washed.intended);
        all.questions.extend(washed.questions.into_iter().filter(|question| !declined.contains(&question.id)));
        planned.flags.extend(washed.flags);
    }
    let title = match &all.changes.iter().filter(|change| change.base.is_some()).collect::<Vec<_>>()[..] {
        [only] => format!("Tidy {}", store.label(&only.note)),
        several => format!("Tidy {}", count(several.len(), "note")),
    };
    let approved = intended_findings(&all.changes, &all.intended)?;
    let draft = Proposal {
        approved,
        account: super::account(),
        ..Proposal::draft(store, ProposalKind::Wash, title, all.changes)
    };
    planned.submitted.proposal = inbox::submit(store, draft)?.proposal;

    let title = format!("Choose within {} of near-duplicates", count(all.questions.len(), "pair"));
    let draft =
        Proposal { account: super::account(), ..Proposal::asking(store, ProposalKind::Wash, title, all.questions)? };
    planned.choices = inbox::submit(store, draft)?.proposal;
    planned.submitted.proposal = planned.submitted.proposal.take().or(planned.choices.clone());
    Ok(planned)
}

/// A mechanical repair declares its losses: the findings on the lines that it removed on purpose.
fn intended_findings(changes: &[Change], lines: &[String]) -> Result<BTreeSet<String>> {
    let mut approved = BTreeSet::new();
    if lines.is_empty() {
        return Ok(approved);
    }
    let (findings, lines) =
        (Assessment::of_changes(changes)?.findings, BTreeSet::from_iter(lines.iter().map(String::as_str)));
    for change in changes.iter().filter(|change| is_index(&change.note.path)) {
        let old: Vec<_> = inbox::text_of(&change.base).lines().collect();
        let own = findings
            .iter()
            .filter(|found| found.note == change.note && found.finding.side == Side::Before)
            .map(|found| &found.finding);
        approved.extend(
            own.filter(|finding| old.get(finding.line - 1).is_some_and(|line| lines.contains(line)))
                .map(|finding| finding.id.clone()),
        );
    }
    Ok(approved)
}
