//! A move: edits to one or several files that make sense only together, such as taking a section out and writing it
//! elsewhere. A proposal that is made of moves is answered move by move, so that no text is ever half moved.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Assessment, Change, Proposal, ProposalKind, text_of};
use crate::{
    checks::{gate::FindingSide, secrets::mask},
    store::{Store, reach::EffectKind},
    sys::{
        display::one_line,
        error::{Code, Error, Result},
        hash::Hash,
        ids::MoveId,
    },
    text::{
        diff::Hunk,
        document::markdown::Lines,
        note::{Edit, NoteId, Source},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MoveKind {
    /// Finished work leaves an index.
    Finished,
    /// A long line of an index becomes a short one.
    Shorten,
    /// Text goes to a file that is read when it is needed.
    Reference,
    /// Text goes to a file that loads for one part of the tree.
    Scope,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub id: MoveId,
    pub kind: MoveKind,
    pub title: String,
    pub reason: String,
    /// How many tokens it takes out of its file.
    pub saving: usize,
    pub skipped: bool,
    /// The first is to the file that the text leaves.
    pub edits: Vec<MoveEdit>,
    /// The lines of that file that it drops, or whose links it rewrites. The gate's findings there are approved.
    pub meant_lines: BTreeSet<usize>,
    /// The sentences in it that may be rules. With any, it starts unticked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// Whether `edits` leave those sentences loaded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_doubts: bool,
    /// Its edits and saving if `keeps_doubts` were the opposite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_way: Option<(Vec<MoveEdit>, usize)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub line: usize,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MoveEdit {
    pub note: NoteId,
    /// In the file as it was.
    pub span: Range<usize>,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct MoveReport {
    pub id: MoveId,
    pub kind: MoveKind,
    pub title: String,
    pub reason: String,
    pub saving: usize,
    pub skipped: bool,
    #[serde(flatten)]
    pub note: NoteId,
    pub to: Option<NoteId>,
    pub doubts: Vec<Doubt>,
    pub keeps_doubts: bool,
    /// What it saves if the doubtful sentences stay. `None` if it cannot be made so.
    pub saving_if_kept: Option<usize>,
}

impl Move {
    /// `text` is that of the first edit's file. The id follows what leaves, so that a move declined once stays so.
    pub fn new(kind: MoveKind, title: String, reason: String, text: &str, edits: Vec<MoveEdit>) -> Self {
        let own = || edits.iter().filter(|edit| edit.note == edits[0].note);
        let taken: String = own().map(|edit| &text[edit.span.clone()]).collect();
        let left: String = own().map(|edit| edit.text.as_str()).collect();
        let tokens = crate::text::note::estimate_tokens;
        Self {
            id: Hash::of_parts(&[&edits[0].note.to_string(), &format!("{kind:?}"), taken.trim()]).short(8).into(),
            saving: tokens(&taken).saturating_sub(tokens(&left)),
            skipped: kind == MoveKind::Delete,
            meant_lines: BTreeSet::new(),
            doubts: Vec::new(),
            keeps_doubts: false,
            other_way: None,
            kind,
            title,
            reason,
            edits,
        }
    }

    /// Unticks it. Its id then follows the doubts, so that it stays declined once the sure part of its section has left.
    pub fn doubted(self, doubts: Vec<Doubt>, keeping: Option<Self>) -> Self {
        let sentences = doubts.iter().map(|doubt| &doubt.text).join("\n");
        let id = Hash::of_parts(&[&self.source().to_string(), &format!("{:?}", self.kind), &sentences]).short(8).into();
        Self { id, doubts, skipped: true, other_way: keeping.map(|other| (other.edits, other.saving)), ..self }
    }

    pub fn source(&self) -> &NoteId {
        &self.edits[0].note
    }

    /// Whether this is a line that it leaves in the place of what it takes to another file.
    fn points_with(&self, note: &NoteId, line: &str) -> bool {
        let mut left = self.edits.iter().filter(|edit| edit.note == *note).flat_map(|edit| edit.text.lines());
        matches!(self.kind, MoveKind::Reference | MoveKind::Scope)
            && self.source() == note
            && left.any(|own| own == line)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let clash =
            |a: &MoveEdit, b: &MoveEdit| a.span.start < b.span.end && b.span.start < a.span.end && a.note == b.note;
        self.edits.iter().any(|own| other.edits.iter().any(|theirs| clash(own, theirs)))
    }

    /// The changes that it alone would make, given the proposal's.
    pub fn alone(&self, changes: &[Change]) -> Result<Vec<Change>> {
        let touched = changes.iter().filter(|change| self.edits.iter().any(|edit| edit.note == change.note));
        made_by(touched, [self].into_iter())
    }

    pub fn report(&self) -> MoveReport {
        let Self { id, kind, title, reason, saving, skipped, .. } = self.clone();
        let to = self.edits.iter().map(|edit| &edit.note).find(|note| *note != self.source()).cloned();
        let masked = |doubt: &Doubt| Doubt { text: one_line(&mask(&doubt.text)), ..*doubt };
        let (doubts, keeps_doubts) = (self.doubts.iter().map(masked).collect(), self.keeps_doubts);
        let saving_if_kept = self.other_way.as_ref().map(|(_, other)| if keeps_doubts { saving } else { *other });
        let note = self.source().clone();
        MoveReport { id, kind, title, reason, saving, skipped, note, to, doubts, keeps_doubts, saving_if_kept }
    }
}

/// What some moves make of these files. An edit that several of them have, such as a frontmatter, is made once.
fn made_by<'c, 'm>(
    changes: impl Iterator<Item = &'c Change>,
    moves: impl Iterator<Item = &'m Move>,
) -> Result<Vec<Change>> {
    let mut edits = moves.flat_map(|one| &one.edits).unique().into_group_map_by(|edit| &edit.note);
    let made = |change: &'c Change| {
        let Some(edits) = edits.remove(&change.note) else {
            return Ok(Change { content: change.base.clone(), ..change.clone() });
        };
        let edits = edits.into_iter().map(|edit| Edit::new(edit.span.clone(), edit.text.as_str())).collect();
        let content = change.base.clone().unwrap_or_else(|| Source::new(Vec::new())).splice(edits)?;
        Ok(Change { content: Some(Source::new(content)), ..change.clone() })
    };
    changes.map(made).collect()
}

/// What the moves that are not skipped do. `bases` are the files that they edit, as read. Any other is to be created.
pub fn changes_of(moves: &[Move], bases: &[(NoteId, Source)]) -> Result<Vec<Change>> {
    let bases: HashMap<_, _> = bases.iter().rev().map(|(note, base)| (note, base)).collect();
    let notes = moves.iter().flat_map(|one| &one.edits).map(|edit| &edit.note).unique();
    let unmade = |note: &NoteId| Change::new(note.clone(), bases.get(note).map(|base| base.bytes().to_vec()), None);
    made_by(notes.map(unmade).collect_vec().iter(), moves.iter().filter(|one| !one.skipped))
}

impl Proposal {
    /// `bases` are as for [`changes_of`].
    pub fn of_moves(store: &Store, title: String, moves: Vec<Move>, bases: &[(NoteId, Source)]) -> Result<Self> {
        let changes = changes_of(&moves, bases)?;
        let mut draft = Self { moves, ..Self::draft(store, ProposalKind::Wash, title, changes) };
        draft.follow_moves()?;
        Ok(draft)
    }

    /// Makes each change what the moves that are not skipped do, and approves the losses that those mean.
    fn follow_moves(&mut self) -> Result<()> {
        let taken = || self.moves.iter().filter(|one| !one.skipped);
        self.changes = made_by(self.changes.iter(), taken())?;
        let written: HashSet<_> = self.changes.iter().flat_map(|change| text_of(&change.content).lines()).collect();
        let old_lines: HashMap<_, Vec<_>> =
            self.changes.iter().map(|change| (&change.note, text_of(&change.base).lines().collect())).collect();
        let new_lines: HashMap<_, Vec<_>> =
            self.changes.iter().map(|change| (&change.note, text_of(&change.content).lines().collect())).collect();
        for found in Assessment::of_changes(&self.changes)?.findings {
            let (note, number) = (&found.note, found.finding.line);
            let is_approved = match found.finding.side {
                FindingSide::Before => {
                    // The gate can lose track of a short line among many like it.
                    let is_kept =
                        old_lines[note].get(number.saturating_sub(1)).is_some_and(|line| written.contains(line));
                    is_kept || taken().any(|one| one.source() == note && one.meant_lines.contains(&number))
                }
                // A pointer quotes the headings that moved, and a "not" in one of them reverses nothing.
                FindingSide::After => new_lines[note]
                    .get(number.saturating_sub(1))
                    .is_some_and(|line| taken().any(|one| one.points_with(note, line))),
            };
            if is_approved {
                self.approved.insert(found.finding.id);
            }
        }
        Ok(())
    }

    /// Skips or takes the move with this id, or those that make the hunk with this id.
    pub(super) fn skip_moves(&mut self, store: &Store, id: &str, skip: bool) -> Result<()> {
        let chosen: Vec<_> =
            self.moves.iter().filter(|one| one.id == id || self.makes_hunk(one, id)).cloned().collect();
        if chosen.is_empty() {
            let hint = format!("See `brain inbox show {}`.", self.id);
            return Err(Error::new(Code::NotFound, format!("the proposal has no move or hunk `{id}`"), hint));
        }
        if !skip && chosen.iter().any(|one| one.kind == MoveKind::Delete) {
            store.require_person("take a move that deletes")?;
        }
        let lets_doubts_go = !skip && chosen.iter().any(|one| !one.doubts.is_empty() && !one.keeps_doubts);
        if lets_doubts_go {
            store.require_person("take a move that may unload a rule")?;
        }
        let earlier = if lets_doubts_go { self.effects(store)? } else { Vec::new() };
        for one in &mut self.moves {
            if chosen.iter().any(|other| other.id == one.id) {
                one.skipped = skip;
            } else if !skip && chosen.iter().any(|other| other.overlaps(one)) {
                // The same text cannot be both moved and deleted.
                one.skipped = true;
            }
        }
        self.follow_moves()?;
        if lets_doubts_go {
            // The person was shown these sentences, and is not asked about them again.
            let new = self.effects(store)?.into_iter().filter(|effect| earlier.iter().all(|old| old.id != effect.id));
            let unloaded = new.filter(|effect| effect.kind == EffectKind::Unloaded);
            self.approved_effects.extend(unloaded.map(|effect| effect.id));
        }
        Ok(())
    }

    /// Takes a doubtful move, with its doubtful sentences left loaded or not.
    pub(super) fn keep_doubts(&mut self, store: &Store, id: &str, keep: bool) -> Result<()> {
        let found = self.moves.iter_mut().find(|one| one.id == id);
        let Some(Move { edits, saving, keeps_doubts, other_way: Some(other), .. }) = found else {
            let message = format!("the proposal has no move `{id}` that can leave its doubtful sentences behind");
            return Err(Error::new(Code::NotFound, message, format!("See `brain inbox show {}`.", self.id)));
        };
        if std::mem::replace(keeps_doubts, keep) != keep {
            std::mem::swap(edits, &mut other.0);
            std::mem::swap(saving, &mut other.1);
        }
        self.skip_moves(store, id, false)
    }

    fn makes_hunk(&self, one: &Move, id: &str) -> bool {
        let makes_it = |change: &Change| {
            let mut edits = one.edits.iter().filter(|edit| edit.note == change.note).peekable();
            let hunk = edits.peek().and_then(|_| change.hunks().into_iter().find(|hunk| hunk.id == id));
            let Some(Hunk { old, .. }) = hunk else { return false };
            let lines = Lines::new(text_of(&change.base));
            edits.any(|edit| lines.number(edit.span.start) <= old.end + 1 && old.start < lines.number(edit.span.end))
        };
        !one.skipped && self.changes.iter().any(makes_it)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_line_left_in_place_of_moved_text_is_a_pointer() {
        let [source, home] = ["a.md", "b.md"].map(|path| NoteId::new(&"trunk".into(), path));
        let (pointer, moved) = ("Read b.md (Why not a queue).", "Never use a queue.");
        let of_kind = |kind| {
            let edits = [(&source, pointer), (&home, moved)].map(|(note, line)| MoveEdit {
                note: note.clone(),
                span: 0..0,
                text: format!("{line}\r\n"),
            });
            Move::new(kind, String::new(), String::new(), "", edits.into())
        };
        let reference = of_kind(MoveKind::Reference);
        assert!(reference.points_with(&source, pointer));
        assert!(!reference.points_with(&source, moved) && !reference.points_with(&home, moved));
        assert!(!of_kind(MoveKind::Shorten).points_with(&source, pointer));
    }
}
