//! Settles a pair that coherence found. Choosing a side is the person's own edit, so it applies at once and can be undone.

use serde::Serialize;

use super::{Extent, Pair, PairSide, pairs};
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::{
        inbox::{Choice, Question, QuestionKind, apply_answers},
        knit::marks,
    },
    store::{
        Catalog, Store, Transaction, Write,
        activity::verdicts::Verdicts,
        history::{OperationId, OperationKind},
    },
    sys::error::{Code, Error, Result},
    text::{
        claims::headings_contrast,
        note::{
            Edit, Note, NoteId, Relation, Source,
            facts::{Fact, Outline, strip_bullet},
        },
    },
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Settlement {
    /// Of two facts, the other goes. Of two notes, this one takes in what only the other says, and replaces it.
    Merge {
        keeps_first: bool,
    },
    /// This side's note is marked as replacing the other's, and no text moves.
    Replace {
        keeps_first: bool,
    },
    /// This text stands for both facts, in the first one's place.
    Reword(String),
    KeepBoth,
}

#[derive(Debug, Serialize)]
pub struct SettlementReport {
    pub operation: Option<OperationId>,
    pub message: String,
}

fn pinned(store: &Store, id: &NoteId) -> Error {
    Error::new(Code::Pinned, format!("{} is pinned", store.label(id)), "Edit it yourself, or take the pin out.")
}

/// A note that the review may rewrite.
pub fn open_for_rewrite(store: &Store, id: &NoteId) -> Result<Note> {
    let note = store.open_note(id)?;
    match admit(&note.source) {
        Admission::Admitted => Ok(note),
        Admission::Pinned => Err(pinned(store, id)),
        Admission::Refused(why) => Err(Error::new(
            Code::Blocked,
            format!("{} cannot be rewritten: {why}", store.label(id)),
            "See `brain doctor`.",
        )),
    }
}

pub fn rewrite(id: &NoteId, note: &Note, edits: Vec<Edit>) -> Result<Write> {
    Ok(Write::new(id.clone(), Some(note.source.bytes()), Some(note.source.splice(edits)?)))
}

/// `coherence settle`.
pub fn settle_by_id(store: &Store, id: &str, settlement: &Settlement) -> Result<SettlementReport> {
    let catalog = Catalog::load(store);
    let Some(pair) = pairs(store, &catalog).into_iter().find(|pair| pair.id == id) else {
        return Err(Error::new(Code::NotFound, format!("there is no pair `{id}`"), "See `brain coherence`."));
    };
    settle(store, &catalog, &pair, settlement)
}

pub fn settle(store: &Store, catalog: &Catalog, pair: &Pair, settlement: &Settlement) -> Result<SettlementReport> {
    store.require_person("settle a pair")?;
    let (keeps_first, text) = match settlement {
        Settlement::KeepBoth => {
            let about = vec![pair.first.note.clone(), pair.second.note.clone()];
            let operation = Verdicts::record(store, format!("Keep both of pair {}", pair.id), about, |verdicts| {
                verdicts.dismissed.insert(pair.mark.clone());
            })?;
            return Ok(SettlementReport {
                operation,
                message: "Kept both. They will not come up again until one changes.".into(),
            });
        }
        Settlement::Merge { keeps_first } | Settlement::Replace { keeps_first } => (*keeps_first, None),
        Settlement::Reword(text) => (true, Some(text.trim_end())),
    };
    let (kept, other) = if keeps_first { (&pair.first, &pair.second) } else { (&pair.second, &pair.first) };
    let (kept_label, other_label) = (store.label(&kept.note), store.label(&other.note));
    let (title, writes) = match (settlement, pair.extent) {
        (Settlement::Reword(_), Extent::Note) => {
            return Err(Error::new(
                Code::Invalid,
                "two whole notes cannot be reworded as one fact",
                "Merge them, then edit the result.",
            ));
        }
        (Settlement::Replace { .. }, _) => (
            format!("Marked {other_label} as replaced by {kept_label}"),
            replace(store, catalog, kept, other, OtherFacts::Leave)?,
        ),
        (_, Extent::Note) => {
            (format!("Merged {other_label} into {kept_label}"), replace(store, catalog, kept, other, OtherFacts::Take)?)
        }
        (_, Extent::Fact) => (
            format!("Kept the fact in {kept_label}, and took the other out of {other_label}"),
            merge_facts(store, kept, other, text)?,
        ),
    };
    Ok(SettlementReport {
        message: format!("{title}."),
        operation: store.commit(Transaction::new(OperationKind::Settle, title, writes))?,
    })
}

fn find_fact<'a>(store: &Store, facts: &'a [Fact<'a>], side: &PairSide) -> Result<&'a Fact<'a>> {
    let nearest = facts.iter().filter(|fact| fact.text == side.text).min_by_key(|fact| fact.line.abs_diff(side.line));
    nearest.ok_or_else(|| {
        let message = format!("{} changed in the meantime", store.label(&side.note));
        Error::new(Code::Stale, message, "Look at the pair as it is now.")
    })
}

fn merge_facts(store: &Store, kept: &PairSide, other: &PairSide, text: Option<&str>) -> Result<Vec<Write>> {
    let loser = open_for_rewrite(store, &other.note)?;
    let keeper = if text.is_some() { open_for_rewrite(store, &kept.note)? } else { store.open_note(&kept.note)? };
    let (kept_facts, other_facts) = (Outline::of(keeper.text()).facts, Outline::of(loser.text()).facts);
    let fact = find_fact(store, &kept_facts, kept)?;
    let removal = Edit::new(find_fact(store, &other_facts, other)?.removal(loser.text()), "");
    if text.is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::new(Code::Invalid, "the text is empty", "Give the fact as it should stand."));
    }
    let end = fact.span.start + fact.text.len();
    let rewording = text.map(|text| Edit::new(end - strip_bullet(fact.text).len()..end, strip_bullet(text)));
    if kept.note == other.note {
        return Ok(vec![rewrite(&other.note, &loser, rewording.into_iter().chain([removal]).collect())?]);
    }
    // The kept fact is checked even when it is not rewritten, so that two settlements cannot each delete one side.
    Ok(vec![rewrite(&kept.note, &keeper, Vec::from_iter(rewording))?, rewrite(&other.note, &loser, vec![removal])?])
}

/// What becomes of the facts that only the replaced note has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OtherFacts {
    Take,
    Leave,
}

/// The replaced note stays on disk, and leaves recall.
fn replace(
    store: &Store,
    catalog: &Catalog,
    kept: &PairSide,
    other: &PairSide,
    facts: OtherFacts,
) -> Result<Vec<Write>> {
    if kept.note == other.note || kept.note.root != other.note.root {
        return Err(Error::new(
            Code::Invalid,
            "a note can replace only another in its own root",
            "Keep one side, or archive a note.",
        ));
    }
    let keeper = open_for_rewrite(store, &kept.note)?;
    let loser = store.open_note(&other.note)?;
    if admit(&loser.source) == Admission::Pinned {
        return Err(pinned(store, &other.note));
    }
    let mut merged = keeper.source.clone();
    if facts == OtherFacts::Take {
        let has_private_facts = marks::has_private_parts(&loser);
        if has_private_facts && !marks::is_private_note(&keeper) {
            let message = format!("{} is marked private, in whole or in part", store.label(&other.note));
            return Err(Error::new(Code::Declined, message, "Merge the other way, or only mark it as replaced."));
        }
        store.require_as_private(&other.note, &kept.note)?;
        let (ours, theirs) = (Outline::of(keeper.text()), Outline::of(loser.text()));
        let known: Vec<_> = ours.facts.iter().map(|fact| (fact.key(), &fact.headings)).collect();
        let is_new = |fact: &&Fact| {
            let key = fact.key();
            !known.iter().any(|(own, headings)| *own == key && !headings_contrast(headings, &fact.headings))
        };
        let add = |fact| Question {
            answer: Some(Choice::Theirs),
            ..Question::new(QuestionKind::Add, kept.note.clone(), None, theirs.place(fact))
        };
        let adds: Vec<_> = theirs.facts.iter().filter(is_new).map(add).collect();
        merged =
            apply_answers(Some(&keeper.source), &Vec::from_iter(&adds))?.unwrap_or_else(|| Source::new(Vec::new()));
    }
    let merged = Note::parse(merged.bytes().to_vec());
    let content = merged
        .source
        .splice(vec![merged.add_relation(Relation::Replaces, catalog.link_name(&kept.note, &other.note))])?;
    Ok(vec![Write::new(kept.note.clone(), Some(keeper.source.bytes()), Some(content))])
}
