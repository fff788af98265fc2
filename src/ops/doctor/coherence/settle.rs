//! Settles a pair that coherence found. Choosing a side is the person's own edit, so it applies at once and can be undone.

use std::ops::Range;

use serde::Serialize;

use super::{Extent, Pair, PairKind, PairSide, drift, pairs_where};
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::restructure::organise::merge,
    store::{
        Catalog, Store, Transaction, Write,
        activity::verdicts::Verdicts,
        history::{OperationId, OperationKind},
    },
    sys::error::{Code, Error, Result},
    text::{
        document::{
            Document,
            markdown::{block_removal, strip_bullet},
        },
        note::{Edit, Note, NoteId, Relation},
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
        Admission::Refused(why) => {
            let message = format!("{} cannot be rewritten: {why}", store.label(id));
            Err(Error::new(Code::Blocked, message, "See `brain doctor`."))
        }
    }
}

pub fn rewrite(id: &NoteId, note: &Note, edits: Vec<Edit>) -> Result<Write> {
    Ok(Write::new(id.clone(), Some(note.source.bytes()), Some(note.source.splice(edits)?)))
}

/// `coherence settle`.
pub fn settle_by_id(store: &Store, id: &str, settlement: &Settlement) -> Result<SettlementReport> {
    let catalog = Catalog::load(store);
    let Some(pair) = pairs_where(store, &catalog, |_| true).into_iter().find(|pair| pair.id == id) else {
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
            let message = "Kept both. They will not come up again until one changes.".into();
            return Ok(SettlementReport { operation, message });
        }
        Settlement::Merge { keeps_first } | Settlement::Replace { keeps_first } => (*keeps_first, None),
        Settlement::Reword(text) => (true, Some(text.trim_end())),
    };
    let (kept, other) = if keeps_first { (&pair.first, &pair.second) } else { (&pair.second, &pair.first) };
    let (kept_label, other_label) = (store.label(&kept.note), store.label(&other.note));
    // An agent loads an instruction file whatever replaces it, so the other is archived.
    if matches!((settlement, pair.extent), (Settlement::Merge { .. }, Extent::Note))
        && store.root(&other.note.root)?.kind.holds_instructions()
    {
        let merged = merge::merge(store, catalog, &kept.note, std::slice::from_ref(&other.note))?;
        let message = format!("Merged {other_label} into {kept_label}, and archived it.");
        return Ok(SettlementReport { operation: merged.written.operation, message });
    }
    let replace = || replace(store, catalog, [&kept.note, &other.note], settlement);
    let (title, writes) = match (settlement, pair.extent) {
        (Settlement::Reword(_), Extent::Note) => {
            let message = "two whole notes cannot be reworded as one fact";
            return Err(Error::new(Code::Invalid, message, "Merge them, then edit the result."));
        }
        (Settlement::Merge { .. }, _) if pair.kind == PairKind::Drift => {
            (format!("Wrote what {kept_label} says to {other_label}"), align(store, pair, keeps_first)?)
        }
        _ if pair.kind == PairKind::Drift => {
            let message = "each agent needs its own file, so neither can replace the other or be reworded alone";
            return Err(Error::new(Code::Invalid, message, "Keep one side, and edit the files afterwards."));
        }
        (Settlement::Replace { .. }, _) => (format!("Marked {other_label} as replaced by {kept_label}"), replace()?),
        (_, Extent::Note) => (format!("Merged {other_label} into {kept_label}"), replace()?),
        (_, Extent::Fact) => {
            let verb = if text.is_some() { "Reworded" } else { "Kept" };
            let title = format!("{verb} the fact in {kept_label}, and took the other out of {other_label}");
            (title, merge_facts(store, kept, other, text)?)
        }
    };
    let message = format!("{title}.");
    Ok(SettlementReport { message, operation: store.commit(Transaction::new(OperationKind::Settle, title, writes))? })
}

/// Where a side of a pair stands now.
struct Found {
    /// Without its bullet.
    words: Range<usize>,
    /// What to delete to take it out. `None` for an item with others below it.
    removal: Option<Range<usize>>,
}

fn find_side(store: &Store, text: &str, side: &PairSide) -> Result<Found> {
    let document = Document::of(text);
    let holders = document.blocks.iter().enumerate().filter(|(_, block)| block.text.contains(&side.text));
    let nearest = holders.min_by_key(|(_, block)| (block.text != side.text, block.line.abs_diff(side.line)));
    let Some((at, block)) = nearest.filter(|_| !side.text.is_empty()) else {
        let message = format!("{} changed in the meantime", store.label(&side.note));
        return Err(Error::new(Code::Stale, message, "Look at the pair as it is now."));
    };
    let end = block.span.start + block.text.find(&side.text).unwrap_or_default() + side.text.len();
    if block.text == side.text {
        let words = end - block.words().len()..end;
        let removal = (!document.has_children(at)).then(|| block_removal(text, block.span.clone()));
        return Ok(Found { words, removal });
    }
    // A sentence goes with the space after it, or the last one with the space before.
    let (start, after) = (end - side.text.len(), &text[end..block.span.start + block.text.len()]);
    let removal = if after.is_empty() {
        text[..start].trim_end().len()..end
    } else {
        start..end + after.len() - after.trim_start().len()
    };
    Ok(Found { words: start..end, removal: Some(removal) })
}

/// Makes the other file of a drift say what the kept one does.
fn align(store: &Store, pair: &Pair, keeps_first: bool) -> Result<Vec<Write>> {
    let (sides, kept, other) = ([&pair.first, &pair.second], usize::from(!keeps_first), usize::from(keeps_first));
    store.require_as_private(&sides[kept].note, &sides[other].note)?;
    let (keeper, loser) = (store.open_note(&sides[kept].note)?, open_for_rewrite(store, &sides[other].note)?);
    let texts = if keeps_first { [keeper.text(), loser.text()] } else { [loser.text(), keeper.text()] };
    let differences = drift::differences(texts);
    let is_this =
        |group: &&[drift::Difference]| (0..2).all(|side| drift::shown(texts[side], group, side) == sides[side].text);
    let nearest =
        drift::grouped(&differences).filter(is_this).min_by_key(|group| group[0].lines[0].abs_diff(pair.first.line));
    let copy = |from: Range<usize>, to: Range<usize>| Edit::new(to, keeper.text()[from].replace("\r\n", "\n"));
    let words_of = |side: usize| find_side(store, texts[side], sides[side]).map(|found| found.words);
    let edits = match nearest {
        Some(group) => group.iter().map(|one| copy(one.spans[kept].clone(), one.spans[other].clone())).collect(),
        None => vec![copy(words_of(kept)?, words_of(other)?)],
    };
    Ok(vec![rewrite(&sides[kept].note, &keeper, Vec::new())?, rewrite(&sides[other].note, &loser, edits)?])
}

fn merge_facts(store: &Store, kept: &PairSide, other: &PairSide, text: Option<&str>) -> Result<Vec<Write>> {
    let loser = open_for_rewrite(store, &other.note)?;
    let keeper = if text.is_some() { open_for_rewrite(store, &kept.note)? } else { store.open_note(&kept.note)? };
    let words = find_side(store, keeper.text(), kept)?.words;
    let Some(removal) = find_side(store, loser.text(), other)?.removal.map(|span| Edit::new(span, "")) else {
        let message = format!("other items stand under the one at {}:{}", store.label(&other.note), other.line);
        return Err(Error::new(Code::Declined, message, "Keep that one, or edit the note."));
    };
    if text.is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::new(Code::Invalid, "the text is empty", "Give the fact as it should stand."));
    }
    let rewording = text.map(|text| Edit::new(words, strip_bullet(text)));
    if kept.note == other.note {
        return Ok(vec![rewrite(&other.note, &loser, rewording.into_iter().chain([removal]).collect())?]);
    }
    // The kept fact is checked even when it is not rewritten, so that two settlements cannot each delete one side.
    Ok(vec![rewrite(&kept.note, &keeper, Vec::from_iter(rewording))?, rewrite(&other.note, &loser, vec![removal])?])
}

/// The replaced note stays on disk, and leaves recall. In a merge, the kept one takes in the facts that only it has.
fn replace(store: &Store, catalog: &Catalog, [kept, other]: [&NoteId; 2], how: &Settlement) -> Result<Vec<Write>> {
    if kept == other || kept.root != other.root {
        let message = "a note can replace only another in its own root";
        return Err(Error::new(Code::Invalid, message, "Keep one side, or archive a note."));
    }
    if store.root(&other.root)?.kind.holds_instructions() {
        let message = format!("an agent would go on loading {}", store.label(other));
        return Err(Error::new(Code::Invalid, message, "Keep one side, or archive the file."));
    }
    let keeper = open_for_rewrite(store, kept)?;
    let loser = store.open_note(other)?;
    if admit(&loser.source) == Admission::Pinned {
        return Err(pinned(store, other));
    }
    let merged = match how {
        Settlement::Merge { .. } => merge::with_facts_of(store, (kept, &keeper), (other, &loser))?,
        _ => keeper.source.clone(),
    };
    let merged = Note::parse(merged.bytes().to_vec());
    let relation = merged.add_relation(Relation::Replaces, catalog.link_name(kept, other));
    Ok(vec![Write::new(kept.clone(), Some(keeper.source.bytes()), Some(merged.source.splice(vec![relation])?))])
}
