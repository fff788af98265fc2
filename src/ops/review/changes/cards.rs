//! Settles one card: lets it go, or takes it back. With the last thing to read in a note, its whole change is reviewed.

use serde::Serialize;

use super::{
    Addition, CardItem, Decision, Outside,
    added::cannot_revert_exclusion,
    parts::{
        brought_back, leaves_successor, let_go_of_echoes, require_whole_texts, restored, settled_event, unseen_losses,
        version,
    },
    settle::{mode_of, restore},
};
use crate::{
    store::{
        Store, Transaction,
        history::{OperationId, OperationKind},
    },
    sys::{display::clip, error::Result},
    text::note::{NoteId, Source},
};

#[derive(Debug, Serialize)]
pub struct SettledCard {
    pub operation: Option<OperationId>,
    #[serde(flatten)]
    pub note: NoteId,
    /// Nothing else in the note's change had to be read, so all of it is reviewed.
    pub reviewed: bool,
    #[serde(skip)]
    pub message: String,
}

pub fn settle_card(store: &Store, outside: &Outside, item: CardItem, decision: Decision) -> Result<SettledCard> {
    store.require_person("settle changes that wait for review")?;
    let Outside { step, change, .. } = outside;
    let mut is_last = outside.to_read().all(|lost| lost.key == item.key())
        && outside.added.iter().all(|added| added.let_go || added.key == item.key());
    let (verb, done, text) = match (item, decision) {
        (CardItem::Loss(lost), Decision::Keep) => ("Let go", "Let go of", lost.loss.opening()),
        (CardItem::Loss(lost), Decision::Revert) => ("Bring back", "Brought back", lost.loss.opening()),
        (CardItem::Added(_), Decision::Keep) => ("Keep", "Kept", item.summary()),
        (CardItem::Added(_), Decision::Revert) => ("Take out", "Took out", item.summary()),
    };
    let noun = match item {
        CardItem::Loss(lost) => lost.loss.subject.noun(),
        CardItem::Added(added) if added.kind == Addition::Tools => "change of tools",
        CardItem::Added(added) if added.kind == Addition::Exclusion => match decision {
            Decision::Keep => "change of loading",
            Decision::Revert => return Err(cannot_revert_exclusion(&store.label(&step.note))),
        },
        CardItem::Added(added) => added.kind.label(),
    };
    let title = format!("{verb} a {noun} in {}", store.label(&step.note));
    let mut transaction = Transaction::new(OperationKind::Part, title, Vec::new());
    let mut result = step.after;
    let message = match item {
        CardItem::Loss(lost) if decision == Decision::Revert => brought_back(&lost.loss),
        CardItem::Loss(lost) if let Some(event) = &lost.loss.event => settled_event(event, decision),
        _ => format!("{done} \"{}\".", clip(&text, 44)),
    };
    if decision == Decision::Revert {
        // A copy of one rule would leave a file where the link was, and the two would drift apart.
        if store.target_of_removed_link(&step.note).is_some() {
            let operation = super::revert(store, std::slice::from_ref(outside))?.operation;
            return Ok(SettledCard { operation, note: step.note.clone(), reviewed: true, message });
        }
        require_whole_texts(store, outside)?;
        let bytes = match (item, &change.content) {
            (CardItem::Loss(lost), _) => Some(restored(change, &lost.loss)?),
            (CardItem::Added(added), content) => {
                content.as_ref().map(|it| it.splice(added.removal.clone())).transpose()?
            }
        };
        // A rule that is taken out may have held part of an old one.
        let mut unseen = unseen_losses(store, outside, &change.base, &bytes.clone().map(Source::new))?;
        if let CardItem::Loss(lost) = item {
            unseen = let_go_of_echoes(&mut transaction, &step.note, &lost.loss, unseen);
            is_last &= !leaves_successor(&lost.loss);
        }
        is_last &= unseen.is_empty();
        result = version(store, step, bytes.clone())?;
        transaction.writes.push(restore(step, bytes, Some(mode_of(step))));
    } else {
        (transaction.about, transaction.let_go) = (vec![step.note.clone()], vec![item.key()]);
    }
    if is_last {
        transaction.kind = OperationKind::Keep;
    }
    transaction.reviewed.push((step.note.clone(), if is_last { result } else { step.before }));
    Ok(SettledCard { operation: store.commit(transaction)?, note: step.note.clone(), reviewed: is_last, message })
}
