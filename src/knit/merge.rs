//! Merges one note that two of my machines both changed. Unlike a pull, it carries deletions over.

use super::{
    reconcile::{Outcome, facts_of, reconcile},
    records::Filed,
};
use crate::{
    error::Result,
    inbox::{Choice, Question, QuestionKind, weave},
    note::{NoteId, Source},
};

/// The note with all that is not in dispute, and a question for each fact that is.
pub fn merge(note: &NoteId, base: &Source, ours: &Source, theirs: &Source) -> Result<(Vec<u8>, Vec<Question>)> {
    // Lines first, which also carries frontmatter and headings. Ours stand where both changed the same ones.
    let (merged, overlaps) = ours.merge_over(base, theirs)?;
    let merged = Source::new(merged);
    let [base, ours, theirs, now] = [base, ours, theirs, &merged].map(|source| facts_of(&note.path, source.text()));
    let ask = |kind, mine: Option<&Filed>, theirs: &Filed| {
        Question::new(kind, note.clone(), mine.map(|mine| mine.fact.clone()), theirs.fact.clone())
    };
    let has = |facts: &[Filed], filed: &Filed| {
        facts
            .iter()
            .any(|other| other.fact.key == filed.fact.key && other.fact.headings.last() == filed.fact.headings.last())
    };

    let mut questions = Vec::new();
    // Both sides may have added the same subject on different lines, and then both versions stand.
    for (filed, outcome) in theirs.iter().zip(reconcile(&ours, &base, &theirs).outcomes) {
        if let Outcome::Conflict { mine: Some(at), base: None } = outcome
            && !has(&base, &ours[at])
            && has(&now, filed)
            && has(&now, &ours[at])
        {
            questions.push(ask(QuestionKind::Duplicate, Some(&ours[at]), filed));
        }
    }
    if overlaps.is_empty() {
        return Ok((merged.bytes().to_vec(), questions));
    }
    let reconciled = reconcile(&now, &base, &theirs);
    for (filed, outcome) in theirs.iter().zip(reconciled.outcomes) {
        questions.extend(match outcome {
            Outcome::Add => Some(ask(QuestionKind::Add, None, filed)),
            Outcome::Conflict { mine, base: earlier } => {
                let question = Question {
                    base: earlier.map(|at| base[at].fact.clone()),
                    ..ask(QuestionKind::Conflict, mine.map(|at| &now[at]), filed)
                };
                Some(Question { answer: question.suggestion(), ..question })
            }
            _ => None,
        });
    }
    // What they deleted goes, unless I changed it meanwhile.
    let deleted: Vec<_> = reconciled.dropped.into_iter().map(|at| base[at].clone()).collect();
    let mine_only: Vec<_> = now.into_iter().filter(|filed| !has(&theirs, filed)).collect();
    for (filed, outcome) in deleted.iter().zip(reconcile(&mine_only, &[], &deleted).outcomes) {
        questions.extend(match outcome {
            Outcome::Same => {
                Some(Question { answer: Some(Choice::Theirs), ..ask(QuestionKind::Deletion, Some(filed), filed) })
            }
            Outcome::Conflict { mine: Some(at), .. } if !has(&base, &mine_only[at]) => Some(Question {
                base: Some(filed.fact.clone()),
                ..ask(QuestionKind::Deletion, Some(&mine_only[at]), filed)
            }),
            _ => None,
        });
    }
    let (settled, open): (Vec<_>, Vec<_>) = questions.into_iter().partition(|question| question.answer.is_some());
    let woven = weave(Some(&merged), &Vec::from_iter(&settled))?;
    Ok((woven.unwrap_or(merged).bytes().to_vec(), open))
}
