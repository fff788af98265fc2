//! Settles a part of the changes, and leaves the rest waiting: one conversation's edits, one loss, or what is routine.

use serde::Serialize;

use super::{
    Origin, Outside, Reviewed, key_of, routine,
    settle::{mode_of, restore, revert, title},
};
use crate::{
    checks::gate::losses::Loss,
    ops::{
        inbox::{Assessment, Change, Timing, text_of},
        review::authors::Author,
    },
    store::{
        Store, Transaction,
        history::{OperationId, OperationKind, Step, Version},
    },
    sys::{
        display::{clip, count},
        error::{Code, Error, Result},
        hash::Hash,
    },
    text::{
        document::keys::sentence_key,
        note::{NoteId, Source},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Keep,
    Revert,
}

#[derive(Debug, Serialize)]
pub struct BroughtBack {
    pub operation: Option<OperationId>,
    #[serde(flatten)]
    pub note: NoteId,
    pub text: String,
    #[serde(skip)]
    pub message: String,
}

pub(super) fn settled_event(event: &str, decision: Decision) -> String {
    let done = if decision == Decision::Keep { "Let go" } else { "Taken back" };
    format!("{done} ({}).", event.trim_end_matches('.'))
}

pub(super) fn version(store: &Store, step: &Step, bytes: Option<Vec<u8>>) -> Result<Option<Version>> {
    bytes.map(|bytes| store.version_of(&bytes, mode_of(step))).transpose()
}

/// A note that is shown by a stand-in, because it is too large or its old version is lost, has no parts.
pub(super) fn require_whole_texts(store: &Store, Outside { step, change, .. }: &Outside) -> Result<()> {
    let is_whole = |version: Option<Version>, source: &Option<Source>| {
        version.map(|version| version.sha256) == source.as_ref().map(|source| Hash::of(source.bytes()))
    };
    if is_whole(step.before, &change.base) && is_whole(step.after, &change.content) {
        return Ok(());
    }
    let message = format!("the change to {} cannot be taken apart", store.label(&step.note));
    Err(Error::new(Code::Invalid, message, "Keep or revert it as a whole."))
}

/// What a note loses between two of its texts, other than what was let go.
pub(super) fn unseen_losses(
    store: &Store,
    outside: &Outside,
    from: &Option<Source>,
    to: &Option<Source>,
) -> Result<Vec<Loss>> {
    let [from, to] = [from, to].map(|text| text.as_ref().map(|text| text.bytes().to_vec()));
    let change = [Change::new(outside.step.note.clone(), from, to)];
    let losses = Assessment::of_changes(&change)?.with_losses(store, &change, Timing::Made { others: &[] }).losses;
    let is_let_go = |was: &str| outside.losses.iter().any(|lost| lost.let_go && lost.loss.was() == was);
    Ok(losses.into_iter().map(|found| found.loss).filter(|loss| !loss.is_routine() && !is_let_go(loss.was())).collect())
}

/// A rule that was gone comes back beside whatever else its item says now. That is what the person chose, so it is let
/// go and does not return as a rule to compare. Returns the other `unseen` losses.
pub(super) fn let_go_of_echoes(
    transaction: &mut Transaction,
    note: &NoteId,
    back: &Loss,
    unseen: Vec<Loss>,
) -> Vec<Loss> {
    let is_echo = |loss: &Loss| {
        back.successor().is_none()
            && loss.is_to_compare()
            && sentence_key(loss.was()) == sentence_key(back.was())
            && loss.successor().is_some_and(|now| now.contains(loss.was()))
    };
    let (echoes, others): (Vec<_>, Vec<_>) = unseen.into_iter().partition(is_echo);
    if !echoes.is_empty() {
        transaction.about.push(note.clone());
        transaction.let_go.extend(echoes.iter().map(|loss| key_of(note, loss, 0)));
    }
    others
}

/// Whether a rule comes back beside what it became, which is then a new rule that may contradict it.
pub(super) fn leaves_successor(loss: &Loss) -> bool {
    loss.successor().is_some() && loss.restoration.iter().all(|edit| edit.span.is_empty())
}

/// What is said once a loss is back.
pub(super) fn brought_back(loss: &Loss) -> String {
    let rest =
        if leaves_successor(loss) { " Its new wording is still there, and may get a card of its own." } else { "" };
    match &loss.event {
        Some(event) => settled_event(event, Decision::Revert),
        None => format!("Brought back \"{}\".{rest}", clip(&loss.opening(), 44)),
    }
}

impl Outside {
    /// The note as it would be after a decision about one group: its reviewed version if kept, and its file if reverted.
    pub fn after_deciding(&self, store: &Store, group: &str, decision: Decision) -> Result<Option<Source>> {
        let (from, to) = match decision {
            Decision::Keep => (&self.change.base, &self.change.content),
            Decision::Revert => (&self.change.content, &self.change.base),
        };
        if decision == Decision::Revert && self.authorship.is_guessed_for(group) {
            let message = format!(
                "nobody recorded what {} said just before that conversation wrote it, so other edits could be lost",
                store.label(&self.step.note)
            );
            let hint = "Bring back single losses, or look at the whole change and revert the note.";
            return Err(Error::new(Code::Overlap, message, hint));
        }
        if self.authorship.is_all_by(group) {
            return Ok(to.clone());
        }
        let text = match decision {
            Decision::Keep => self.authorship.only(group, text_of(from)),
            Decision::Revert => self.authorship.without(group, text_of(from)),
        };
        let Some(text) = text else {
            let others = self.authorship.authors().into_iter().filter(|author| author.group != group);
            let mut others: Vec<_> = others.map(|author| author.short_id().to_owned()).collect();
            others.extend(self.authorship.has_unknown.then(|| "nobody known".to_owned()));
            others.dedup();
            let note = store.label(&self.step.note);
            let message = format!(
                "another edit changed the same lines of {note}, which was also edited by {}",
                others.join(", ")
            );
            let hint =
                "Keep the earlier or revert the later one first, bring back single losses, or settle the whole note.";
            return Err(Error::new(Code::Overlap, message, hint));
        };
        let bytes = match (from, to) {
            (Some(from), Some(to)) => from.rewrite_towards(&text, to)?,
            (None, Some(like)) => like.rewrite(&text)?,
            (Some(like), None) if !text.is_empty() => like.rewrite(&text)?,
            _ => return Ok(None),
        };
        Ok(Some(Source::new(bytes)))
    }
}

fn commit(
    store: &Store,
    mut transaction: Transaction,
    mut reviewed: Reviewed,
    whole: OperationKind,
) -> Result<Reviewed> {
    if reviewed.remaining.is_empty() {
        transaction.kind = whole;
    }
    reviewed.operation = store.commit(transaction)?;
    Ok(reviewed)
}

/// Keeps or reverts what one conversation or one move of git did, in every note, and leaves other edits as they are.
pub fn settle_group(store: &Store, changes: &[Outside], group: &str, decision: Decision) -> Result<Reviewed> {
    store.require_person("settle changes that wait for review")?;
    let mut transaction = Transaction::new(OperationKind::Part, "", Vec::new());
    let mut reviewed = Reviewed::default();
    for outside in changes.iter().filter(|outside| outside.authorship.includes(group)) {
        require_whole_texts(store, outside)?;
        let Outside { step, change, authorship, .. } = outside;
        let result = outside.after_deciding(store, group, decision)?;
        let bytes = result.as_ref().map(|result| result.bytes().to_vec());
        let (verb, target) = match decision {
            Decision::Keep => {
                transaction.reviewed.push((step.note.clone(), version(store, step, bytes)?));
                reviewed.kept.push(step.note.clone());
                ("Keep", &change.content)
            }
            Decision::Revert => {
                transaction.writes.push(restore(step, bytes, Some(mode_of(step))));
                transaction.reviewed.push((step.note.clone(), step.before));
                reviewed.reverted.push(step.note.clone());
                ("Revert", &change.base)
            }
        };
        if result != *target {
            reviewed.remaining.push(step.note.clone());
        }
        if let Some(stage) = authorship.stages.iter().find(|stage| stage.author.group == group) {
            transaction.title = format!("{verb} the edits by {}", stage.author.in_title());
        }
    }
    let whole = if decision == Decision::Keep { OperationKind::Keep } else { OperationKind::Revert };
    commit(store, transaction, reviewed, whole)
}

/// Keeps what one commit or pull did. A note with nothing else to read is kept whole. In the others only its own edits
/// are kept, and they wait if they cannot be told from another's.
pub fn keep_git_row(store: &Store, changes: &[Outside], author: &Author) -> Result<Reviewed> {
    store.require_person("mark changes as reviewed")?;
    let title = format!("Keep the edits by {}", author.in_title());
    let (mut transaction, mut reviewed) =
        (Transaction::new(OperationKind::Part, title, Vec::new()), Reviewed::default());
    let mut refusal = None;
    for outside @ Outside { step, change, .. } in changes {
        let has_nothing_else = outside.added.iter().all(|added| added.let_go)
            && outside.to_read().all(|lost| lost.by.as_ref().is_some_and(|by| by.group == author.group));
        let mut others =
            outside.authorship.stages.iter().map(|stage| &stage.author).filter(|by| by.group != author.group);
        let is_in_another_row = others.any(|by| Origin::of(Some(by)) != Origin::Unwatched);
        let part = require_whole_texts(store, outside)
            .and_then(|()| outside.after_deciding(store, &author.group, Decision::Keep));
        let kept = match part {
            // An agent may since have removed a line that the commit or pull wrote.
            Ok(part)
                if !has_nothing_else
                    || is_in_another_row
                    || !unseen_losses(store, outside, &part, &change.content)?.is_empty() =>
            {
                reviewed.remaining.extend((part != change.content).then(|| step.note.clone()));
                version(store, step, part.map(|part| part.bytes().to_vec()))?
            }
            Err(error) if !has_nothing_else => {
                refusal = Some(error);
                reviewed.remaining.push(step.note.clone());
                continue;
            }
            _ => step.after,
        };
        transaction.reviewed.push((step.note.clone(), kept));
        reviewed.kept.push(step.note.clone());
    }
    match refusal {
        Some(error) if reviewed.kept.is_empty() => Err(error),
        _ => commit(store, transaction, reviewed, OperationKind::Keep),
    }
}

/// Keeps the changes of a row of facts or of routine. Where a commit or pull lost something too, only the facts are let
/// go, and the note waits in that one's row.
pub fn keep_row(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    store.require_person("mark changes as reviewed")?;
    let mut transaction = Transaction::new(OperationKind::Part, title(store, "Keep", changes), Vec::new());
    let mut reviewed = Reviewed::default();
    for outside @ Outside { step, .. } in changes {
        let waits = outside.to_read().any(|lost| lost.origin() != Origin::Unwatched);
        if waits {
            transaction.about.push(step.note.clone());
            transaction.let_go.extend(outside.facts_to_read().map(|lost| lost.key));
            reviewed.remaining.push(step.note.clone());
        }
        transaction.reviewed.push((step.note.clone(), if waits { step.before } else { step.after }));
        reviewed.kept.push(step.note.clone());
    }
    commit(store, transaction, reviewed, OperationKind::Keep)
}

/// Marks the hunks that only update a value or move text as reviewed. No file is written.
pub fn keep_routine(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    store.require_person("mark changes as reviewed")?;
    let (mut transaction, mut reviewed) = (Transaction::new(OperationKind::Part, "", Vec::new()), Reviewed::default());
    for (outside @ Outside { step, change, .. }, routine) in changes.iter().zip(routine::hunks(store, changes)) {
        if routine.is_empty() || require_whole_texts(store, outside).is_err() {
            continue;
        }
        let others = change.hunks().into_iter().map(|hunk| hunk.id).filter(|id| !routine.contains(id));
        let result = Change { skipped: others.collect(), ..change.clone() }.result()?;
        if result != change.content {
            reviewed.remaining.push(step.note.clone());
        }
        transaction
            .reviewed
            .push((step.note.clone(), version(store, step, result.map(|result| result.bytes().to_vec()))?));
        reviewed.kept.push(step.note.clone());
    }
    transaction.title = format!("Keep the updates and moves in {}", count(reviewed.kept.len(), "note"));
    commit(store, transaction, reviewed, OperationKind::Keep)
}

/// Puts one loss back into the note. The rest of the change stays, and still waits for review.
pub fn bring_back(store: &Store, outside: &Outside, loss: &Loss) -> Result<BroughtBack> {
    store.require_person("bring back what a change lost")?;
    require_whole_texts(store, outside)?;
    let Outside { step, change, .. } = outside;
    // A copy of one rule would leave a file where the link was, and the two would drift apart.
    if store.target_of_removed_link(&step.note).is_some() {
        let operation = revert(store, std::slice::from_ref(outside))?.operation;
        return Ok(BroughtBack {
            operation,
            note: step.note.clone(),
            text: loss.opening(),
            message: brought_back(loss),
        });
    }
    let bytes = restored(change, loss)?;
    let unseen = unseen_losses(store, outside, &change.base, &Some(Source::new(bytes.clone())))?;
    let title = format!("Bring back a {} in {}", loss.subject.noun(), store.label(&step.note));
    let mut transaction =
        Transaction::new(OperationKind::Part, title, vec![restore(step, Some(bytes), Some(mode_of(step)))]);
    transaction.reviewed.push((step.note.clone(), step.before));
    let_go_of_echoes(&mut transaction, &step.note, loss, unseen);
    Ok(BroughtBack {
        operation: store.commit(transaction)?,
        note: step.note.clone(),
        text: loss.opening(),
        message: brought_back(loss),
    })
}

/// The bytes of a changed note with one loss put back.
pub(super) fn restored(change: &Change, loss: &Loss) -> Result<Vec<u8>> {
    if loss.restoration.is_empty() {
        let message = format!("that cannot be brought back by itself: {}", loss.summary);
        return Err(Error::new(Code::Invalid, message, "Revert its hunk, or the whole note."));
    }
    let bytes = match (&change.content, &change.base) {
        (Some(content), base) => {
            let restored = Source::new(content.splice(loss.restoration.clone())?);
            content.rewrite_towards(restored.text(), base.as_ref().unwrap_or(content))?
        }
        (None, base) => {
            let text = Source::new(Source::new(Vec::new()).splice(loss.restoration.clone())?);
            base.as_ref().map_or_else(|| Ok(text.bytes().to_vec()), |base| base.rewrite(text.text()))?
        }
    };
    if crate::text::document::toml_prompt::fault(&change.note.path, &bytes).is_some() {
        let message = "that cannot be brought back by itself: the file would not be valid TOML";
        return Err(Error::new(Code::Invalid, message, "Revert its hunk, or the whole note."));
    }
    Ok(bytes)
}
