//! `merge`: one note takes in the facts that only the others have. They are archived, and links to them lead to it.

use serde::Serialize;

use super::{
    Drafts, describe,
    relocate::{MovedNote, archive_in, require_no_link_to},
    unlink::{OtherLinks, unlink},
};
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::{
        notes::Written,
        restructure::placing::{
            Origin, is_shared,
            links::{Anchors, rebased},
        },
    },
    store::{Catalog, Store, Transaction, history::OperationKind},
    sys::{
        display::one_line,
        error::{Code, Error, Result},
    },
    text::{
        document::{force, keys::sentence_key},
        note::{Note, NoteId, Source, folder, join::joined, links, privacy},
    },
};

#[derive(Debug, Serialize)]
pub struct Merged {
    #[serde(flatten)]
    pub written: Written,
    pub archived: Vec<MovedNote>,
    /// The notes whose links could not be mended, since they are pinned or read-only.
    pub unmended: Vec<NoteId>,
}

pub fn merge(store: &Store, catalog: &Catalog, into: &NoteId, others: &[NoteId]) -> Result<Merged> {
    let into = &store.write_target(into)?;
    if others.is_empty() || others.iter().any(|other| store.linked_note(other).is_ok_and(|note| note == *into)) {
        return Err(Error::new(Code::Invalid, "a note cannot be merged into itself", "Name at least two notes."));
    }
    require_no_link_to(store, catalog, others)?;
    let mut drafts = Drafts::new(store);
    for other in others {
        let (keeper, loser) = (drafts.open(into)?, drafts.open(other)?);
        for (id, note) in [(into, &keeper), (other, &loser)] {
            if admit(&note.source) != Admission::Admitted {
                let message = format!("{} is pinned, or cannot be read safely", store.label(id));
                return Err(Error::new(Code::Pinned, message, "Take the pin out, or see `brain doctor`."));
            }
        }
        require_same_reach(store, into, other)?;
        drafts.set(into, Some(with_facts_of(store, (into, &keeper), (other, &loser))?.bytes().to_vec()))?;
    }
    let unmended = unlink(store, catalog, &mut drafts, others, OtherLinks::LeadTo(into))?;
    let archived = others.iter().map(|other| archive_in(store, &mut drafts, other)).collect::<Result<_>>()?;
    let title = format!("Merge {} into {}", describe(store, others), store.label(into));
    let operation = store.commit(Transaction {
        about: vec![into.clone()],
        ..Transaction::new(OperationKind::Move, title, drafts.into_writes())
    })?;
    Ok(Merged { written: Written { operation, note: into.clone() }, archived, unmended })
}

/// An instruction must go on loading where it did, and nowhere else.
fn require_same_reach(store: &Store, into: &NoteId, other: &NoteId) -> Result<()> {
    let (keeper, loser) = (Origin::open(store, into)?, Origin::open(store, other)?);
    let place = |origin: &Origin| {
        let path = format!("/{}", origin.id.path);
        (origin.id.root.clone(), path.split_once("/.").map_or(folder(&path), |(above, _)| above).to_owned())
    };
    if loser.root.kind.holds_instructions()
        && (place(&keeper) != place(&loser) || keeper.patterns() != loser.patterns())
    {
        let message = format!("{} and {} are not loaded for the same files", store.label(other), store.label(into));
        return Err(Error::new(Code::Declined, message, "Move single facts with `brain promote --fact`."));
    }
    Ok(())
}

/// The keeper's text with each fact that only the other has, in its own setting.
pub fn with_facts_of(store: &Store, (kept, keeper): (&NoteId, &Note), (id, other): (&NoteId, &Note)) -> Result<Source> {
    let is_exposed = is_shared(store, kept) && !is_shared(store, id)
        || privacy::has_private_parts(other) && !privacy::is_private_note(keeper)
        || privacy::is_own_note(&id.path, other) && !privacy::is_own_note(&kept.path, keeper);
    if is_exposed {
        let message = format!("{} is private, in whole or in part, and {} is not", store.label(id), store.label(kept));
        return Err(Error::new(Code::Declined, message, "Merge the other way."));
    }
    store.require_as_private(id, kept)?;
    let (from, to) = (store.file(id)?, store.file(kept)?);
    let mut text = other.body().to_owned();
    // A description often holds the rule itself, and the other note's is archived with it.
    let is_said = |words: &str| {
        [keeper.text(), other.body()].iter().any(|text| sentence_key(text).contains(&sentence_key(words)))
    };
    let rule = other.frontmatter.text("description").filter(|words| force::is_rule(words) && !is_said(words));
    let mut rule = rule.map(|words| format!("{}\n", one_line(words))).unwrap_or_default();
    if store.root(&kept.root)?.kind.holds_instructions() {
        let had_imports = store.root(&id.root)?.kind.holds_instructions();
        (text, rule) = (links::without_imports(&text, |_| had_imports), links::without_imports(&rule, |_| false));
    }
    // A leading rule must not read as frontmatter.
    let text = format!("\n{}", rebased(&text, other.text(), &from, &to, Anchors::Keep));
    if let Some(label) = links::clashing_label(keeper.body(), &text) {
        let message = format!("both notes define the link [{label}], differently");
        return Err(Error::new(Code::Declined, message, "Rename it in one of them."));
    }
    joined(&joined(&keeper.source, &text)?, &rule)
}
