//! The rows of a proposal that asks: each conflict, and then the new facts under their notes.

use std::{collections::BTreeSet, ops::Range};

use crate::{
    ops::inbox::{Addition, Choice, Proposal, Question, QuestionKind},
    sys::display::count,
    text::note::{NoteId, plain, stem},
    tui::prelude::*,
};

/// With more new facts than this, they are folded under their notes.
const MAX_UNFOLDED: usize = 12;

/// A row of the list, by positions among the proposal's questions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum QuestionRow {
    One(usize),
    /// The new facts of one note.
    Note {
        adds: Range<usize>,
        is_open: bool,
    },
}

impl QuestionRow {
    pub fn positions(&self) -> Range<usize> {
        match self {
            Self::One(at) => *at..at + 1,
            Self::Note { adds, .. } => adds.clone(),
        }
    }
}

pub fn rows(proposal: &Proposal, opened: &BTreeSet<NoteId>) -> Vec<QuestionRow> {
    let is_add = |question: &Question| question.kind == QuestionKind::Add;
    let folds = proposal.questions.iter().filter(|question| is_add(question)).count() > MAX_UNFOLDED;
    let (mut rows, mut start) = (Vec::new(), 0);
    for run in proposal.questions.chunk_by(|a, b| folds && is_add(a) && is_add(b) && a.note == b.note) {
        let (adds, is_open) = (start..start + run.len(), opened.contains(&run[0].note));
        start = adds.end;
        rows.extend((run.len() > 1).then(|| QuestionRow::Note { adds: adds.clone(), is_open }));
        rows.extend(adds.filter(|_| is_open || run.len() == 1).map(QuestionRow::One));
    }
    rows
}

pub fn draw(context: &Context, proposal: &Proposal, row: &QuestionRow, width: usize) -> Line<'static> {
    let (theme, questions) = (&context.theme, &proposal.questions[row.positions()]);
    let question = &questions[0];
    if let QuestionRow::Note { is_open, .. } = row {
        let (tick, style) =
            match questions.iter().filter(|one| !matches!(one.answer, None | Some(Choice::Mine))).count() {
                0 => ("[ ]", theme.muted),
                taken if taken == questions.len() => ("[x]", theme.good),
                _ => ("[-]", theme.good),
            };
        let is_new = proposal.changes.iter().any(|change| change.note == question.note && change.base.is_none());
        let state = format!("{tick} {:<6}", if *is_open { "▾" } else { "▸" });
        let remark = format!("{}{}", if is_new { "a new note, " } else { "" }, count(questions.len(), "new fact"));
        let name = text(&question.note.path, theme.accent);
        return spread(vec![text(state, style), name], text(remark, theme.muted), width);
    }
    let noun = match question.addition() {
        Some(Addition::Move) => "moved",
        Some(Addition::SubItems) => "more",
        _ => "new",
    };
    let (state, style) = match (question.kind, &question.answer) {
        (QuestionKind::Add, Some(Choice::Mine)) => (format!("[ ] {noun}"), theme.muted),
        (QuestionKind::Add, Some(_)) => (format!("[x] {noun}"), theme.good),
        (QuestionKind::Add, None) => ("later".into(), theme.muted),
        (QuestionKind::Duplicate, Some(Choice::Mine)) => ("first".into(), theme.good),
        (QuestionKind::Duplicate, Some(Choice::Theirs)) => ("second".into(), theme.good),
        (QuestionKind::Duplicate, None) => ("choose".into(), theme.warn),
        (_, Some(choice)) => (choice.label().into(), theme.good),
        (_, None) => ("conflict".into(), theme.warn),
    };
    let fact = question.their_news();
    let words = plain::line(&fact[..fact.floor_char_boundary(400)]);
    spread(vec![text(format!("{state:<10}"), style), raw(words)], text(stem(&question.note.path), theme.muted), width)
}
