//! Puts a proposal in the inbox, after turning away what may not be proposed.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Move, PROPOSALS, Proposal};
use crate::{
    checks::gate::admission::{Admission, admit},
    store::{
        Store,
        reach::{Effect, Unapproved},
    },
    sys::{
        error::{Code, Error, Result},
        files,
        hash::Hash,
        ids::ProposalId,
    },
    text::note::{NoteId, Source},
};

#[derive(Debug, Clone, Serialize)]
pub struct Refused {
    #[serde(flatten)]
    pub note: NoteId,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Submitted {
    /// `None` when nothing is left to do.
    pub proposal: Option<ProposalId>,
    pub refused: Vec<Refused>,
    /// What accepting it would do to reach.
    pub effects: Vec<Effect>,
}

/// Stores a draft. Submitting the same changes again names the proposal that already waits.
pub fn submit(store: &Store, mut draft: Proposal) -> Result<Submitted> {
    draft.prune();
    let refused = admit_all(store, &mut draft)?;
    if draft.changes.is_empty() {
        return Ok(Submitted { refused, ..Submitted::default() });
    }
    let effects = draft.effects(store)?;
    let lock = store.lock()?;
    let wanted = content_hash(&draft)?;
    let mut seed = wanted;
    loop {
        draft.id = seed.short(6).into();
        match Proposal::load(store, &draft.id) {
            Err(error) if error.code == Code::NotFound => {
                draft.save(store, &lock)?;
                break;
            }
            Ok(waiting) if content_hash(&waiting)? == wanted => break,
            // Another proposal has this short id.
            _ => seed = Hash::of(seed.to_string()),
        }
    }
    tracing::debug!(kind = ?draft.kind, changes = draft.changes.len(), refused = refused.len(), "submitted a proposal");
    Ok(Submitted { proposal: Some(draft.id), refused, effects })
}

/// As [`submit`], for changes that make sense only together: if one is turned away, or exposes a secret, all are.
pub fn submit_whole(store: &Store, draft: Proposal) -> Result<Submitted> {
    require_none(store, &admit_all(store, &mut draft.clone())?)?;
    let secrets: Vec<_> = draft.effects(store)?.into_iter().filter(Effect::is_secret).collect();
    if let Some(refusal) = Unapproved::refusal(&secrets, None) {
        return Err(refusal);
    }
    submit(store, draft)
}

fn require_none(store: &Store, refused: &[Refused]) -> Result<()> {
    let Some(first) = refused.first() else { return Ok(()) };
    let message = format!("{} cannot be rewritten: {}", store.label(&first.note), first.reason);
    Err(Error::new(Code::Blocked, message, "See `brain doctor`."))
}

/// A hash of what a proposal would do, whatever its title, age and answers.
fn content_hash(proposal: &Proposal) -> Result<Hash> {
    let hash = |source: &Option<Source>| source.as_ref().map(|source| Hash::of(source.bytes()));
    let changes: Vec<_> =
        proposal.changes.iter().map(|change| (&change.note, hash(&change.base), hash(&change.content))).collect();
    let questions: Vec<_> = proposal.questions.iter().map(|question| &question.id).collect();
    let moves: Vec<_> = proposal.moves.iter().map(|one| &one.id).collect();
    let named = files::to_json(&(proposal.kind, &proposal.account, changes, questions))?;
    Ok(Hash::of(if moves.is_empty() { named } else { [named, files::to_json(&moves)?].concat() }))
}

/// Submits a draft in place of those that wait under the same ledger, keeping the answers to unchanged questions.
pub fn supersede(store: &Store, mut draft: Proposal) -> Result<Submitted> {
    let ledger = |proposal: &Proposal| proposal.account.as_ref().map(|account| account.ledger.clone());
    let earlier: Vec<_> = Proposal::all(store).into_iter().filter(|other| ledger(other) == ledger(&draft)).collect();
    let asked = earlier.iter().flat_map(|proposal| &proposal.questions);
    let answers: HashMap<_, _> = asked.map(|question| (&question.id, &question.answer)).collect();
    for question in &mut draft.questions {
        if let Some(answer) = answers.get(&question.id) {
            question.answer.clone_from(answer);
        }
    }
    submit_in_place_of(store, draft, &earlier)
}

/// Submits a draft in place of the waiting proposals that move text out of the same files.
pub fn supersede_moves(store: &Store, draft: Proposal) -> Result<Submitted> {
    let sources: HashSet<_> = draft.moves.iter().map(Move::source).collect();
    let mut earlier = Proposal::all(store);
    earlier.retain(|old| old.account == draft.account && old.moves.iter().any(|one| sources.contains(one.source())));
    submit_in_place_of(store, draft, &earlier)
}

/// Submits a draft in place of the waiting proposals of its kind that change one of its notes.
pub fn supersede_in_notes(store: &Store, draft: Proposal) -> Result<Submitted> {
    let mut earlier = Proposal::all(store);
    earlier.retain(|old| old.kind == draft.kind && old.account == draft.account && old.shares_a_note_with(&draft));
    submit_in_place_of(store, draft, &earlier)
}

fn submit_in_place_of(store: &Store, draft: Proposal, earlier: &[Proposal]) -> Result<Submitted> {
    let submitted = submit(store, draft)?;
    let _lock = store.lock()?;
    for old in earlier.iter().filter(|old| Some(&old.id) != submitted.proposal.as_ref()) {
        PROPOSALS.named(&store.paths, &old.id).remove()?;
    }
    Ok(submitted)
}

/// Takes out the changes to files that may not be rewritten. A pinned one refuses the whole proposal.
pub(super) fn admit_all(store: &Store, proposal: &mut Proposal) -> Result<Vec<Refused>> {
    let mut refused = Vec::new();
    for change in &proposal.changes {
        store.require_writable(&change.note)?;
        match change.base.as_ref().map_or(Admission::Admitted, admit) {
            Admission::Admitted => {}
            Admission::Refused(_) if proposal.mends.contains(&change.note) => {}
            Admission::Refused(reason) => refused.push(Refused { note: change.note.clone(), reason }),
            Admission::Pinned => {
                let hint = "Leave it out of the proposal, or remove `pinned` from its frontmatter yourself.";
                return Err(Error::new(Code::Pinned, format!("{} is pinned", store.label(&change.note)), hint));
            }
        }
    }
    if !proposal.moves.is_empty() {
        require_none(store, &refused)?;
    }
    let left_out: HashSet<_> = refused.iter().map(|refused| &refused.note).collect();
    proposal.changes.retain(|change| !left_out.contains(&change.note));
    proposal.questions.retain(|question| !left_out.contains(&question.note));
    Ok(refused)
}
