//! Turns what reconciling found about one of their facts into a question, or into the reason why there is none.

use super::reconcile::{FactOutcome, only_adds_sub_items};
use crate::{
    checks::gate,
    ops::inbox::{Question, QuestionKind},
    store::knit::Filed,
    text::{
        document::{PlacedFact, swallows},
        note::{NoteId, items},
    },
};

/// `home` is the note of mine that their fact's note stands for. `mine` and `base` are what the outcome's positions are in.
pub fn ask(
    theirs: &PlacedFact,
    outcome: FactOutcome,
    home: NoteId,
    mine: &[(&NoteId, PlacedFact)],
    base: &[Filed],
) -> Result<Question, &'static str> {
    let about = |kind, at: usize| Question::new(kind, mine[at].0.clone(), Some(mine[at].1.clone()), theirs.clone());
    let mut question = match outcome {
        FactOutcome::Same => return Err("you have it already"),
        FactOutcome::Stale => return Err("you changed, deleted or declined it since"),
        FactOutcome::Repeated => return Err("it stands twice in the bundle"),
        FactOutcome::Add => Question::new(QuestionKind::Add, home, None, theirs.clone()),
        FactOutcome::Moved(at) => Question { base: Some(mine[at].1.clone()), ..about(QuestionKind::Add, at) },
        FactOutcome::Conflict { mine: own, base: earlier } => {
            let base = earlier.map(|at| base[at].fact.clone());
            let question = match own {
                Some(at) if only_adds_sub_items(&mine[at].1, base.as_ref(), theirs) => about(QuestionKind::Add, at),
                Some(at) => about(QuestionKind::Conflict, at),
                None => Question::new(QuestionKind::Conflict, home, None, theirs.clone()),
            };
            Question { base, ..question }
        }
    };
    if let Some(own) = question.mine.as_ref().filter(|own| question.kind == QuestionKind::Add && own.key != theirs.key)
        && items::new_parts(&own.text, question.base_text(), &theirs.text).is_empty()
    {
        return Err("you have each of its lines, or took one out");
    }
    // Text with something hidden in it waits for a look.
    if gate::has_hidden_characters(&theirs.text) {
        question.answer = None;
    }
    flaw(theirs).map_or(Ok(question), Err)
}

/// Why a fact cannot go into a note as it is.
fn flaw(fact: &PlacedFact) -> Option<&'static str> {
    let has_marker = fact.text.lines().any(|line| {
        ["<<<<<<<", ">>>>>>>", "|||||||"].iter().any(|marker| line.trim_start_matches(['-', ' ']).starts_with(marker))
    });
    if has_marker || fact.headings.iter().any(|(_, title)| title.contains("<<<<<<<")) {
        Some("it holds a conflict marker")
    } else if swallows(&fact.text) {
        Some("it opens a block that it never closes")
    } else {
        None
    }
}
