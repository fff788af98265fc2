//! `merge`: one note takes in the facts that only the others have. They are archived, and links to them lead to it.

use serde::Serialize;

use super::{
    Drafts, describe,
    relocate::{MovedNote, archive_in},
    unlink::{OtherLinks, unlink},
};
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::{
        inbox::{Choice, Question, QuestionKind, apply_answers},
        notes::Written,
        placing::{
            Origin, is_shared,
            links::{Anchors, rebased},
        },
    },
    store::{Catalog, Store, Transaction, history::OperationKind},
    sys::error::{Code, Error, Result},
    text::note::privacy,
    text::{
        claims::headings_contrast,
        note::{
            Edit, Note, NoteId, Source,
            facts::{Fact, Heading, Outline},
            folder,
        },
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
        let loser = under_own_title(loser, &keeper)?;
        drafts.set(into, Some(with_facts_of(store, (into, &keeper), (other, &loser))?.bytes().to_vec()))?;
    }
    let unmended = unlink(store, catalog, &mut drafts, others, OtherLinks::LeadTo(into))?;
    let archived = others.iter().map(|other| archive_in(store, &mut drafts, other)).collect::<Result<_>>()?;
    let title = format!("Merge {} into {}", describe(store, others), store.label(into));
    let operation = store.commit(Transaction::new(OperationKind::Move, title, drafts.into_writes()))?;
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

/// A title of its own, such as "Laptop" beside "Production", says where its facts hold. It becomes a section.
fn under_own_title(other: Note, keeper: &Note) -> Result<Note> {
    let headings = Outline::of(other.text()).headings;
    let title = |headings: &[Heading]| {
        headings.first().filter(|first| first.level == 1).map(|first| first.title.to_lowercase())
    };
    let (own, kept) = (title(&headings), title(&Outline::of(keeper.text()).headings));
    if own.is_none() || own == kept {
        return Ok(other);
    }
    let hashed =
        headings.iter().filter(|heading| heading.level < 6 && other.text()[heading.span.clone()].starts_with('#'));
    Ok(Note::parse(
        other.source.splice(hashed.map(|heading| Edit::new(heading.span.start..heading.span.start, "#")).collect())?,
    ))
}

/// The keeper's text with each fact that only the other has, under its own heading.
pub fn with_facts_of(store: &Store, (kept, keeper): (&NoteId, &Note), (id, other): (&NoteId, &Note)) -> Result<Source> {
    let is_exposed = is_shared(store, kept) && !is_shared(store, id);
    if is_exposed || privacy::has_private_parts(other) && !privacy::is_private_note(keeper) {
        let message = format!("{} is private, in whole or in part, and {} is not", store.label(id), store.label(kept));
        return Err(Error::new(Code::Declined, message, "Merge the other way."));
    }
    store.require_as_private(id, kept)?;
    let definitions = |note: &Note| {
        Vec::from_iter(
            note.text()
                .lines()
                .filter(|line| line.starts_with('['))
                .filter_map(|line| line.split_once("]: "))
                .map(|(label, target)| (label.to_lowercase(), target.to_owned())),
        )
    };
    let own = definitions(keeper);
    if let Some((label, _)) =
        definitions(other).into_iter().find(|(label, target)| own.iter().any(|one| one.0 == *label && one.1 != *target))
    {
        return Err(Error::new(
            Code::Declined,
            format!("both notes define the link {label}], differently"),
            "Rename it in one of them.",
        ));
    }
    let text = rebased(other.body(), other.text(), &store.file(id)?, &store.file(kept)?, Anchors::Keep);
    let (ours, theirs) = (Outline::of(keeper.text()), Outline::of(&text));
    let known: Vec<_> = ours.facts.iter().map(|fact| (fact.key(), &fact.headings)).collect();
    let is_new = |fact: &&Fact| {
        let key = fact.key();
        !known.iter().any(|(own, headings)| *own == key && !headings_contrast(headings, &fact.headings))
    };
    let add = |fact| Question {
        answer: Some(Choice::Theirs),
        ..Question::new(QuestionKind::Add, kept.clone(), None, theirs.place(fact))
    };
    let adds: Vec<_> = theirs.facts.iter().filter(is_new).map(add).collect();
    Ok(apply_answers(Some(&keeper.source), &Vec::from_iter(&adds))?.unwrap_or_else(|| Source::new(Vec::new())))
}
