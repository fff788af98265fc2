//! A proposal that asks: a row for each conflict and new fact, and what the note will say after the selected answer.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use crate::{
    ops::inbox::{Addition, Choice, Proposal, Question, QuestionKind, apply_answers, text_of},
    sys::{display::count, ids::QuestionId},
    text::{
        diff,
        note::{NoteId, plain, stem},
    },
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
    let (theme, questions) = (context.theme(), &proposal.questions[row.positions()]);
    let question = &questions[0];
    if let QuestionRow::Note { is_open, .. } = row {
        let taken = questions.iter().filter(|one| !matches!(one.answer, None | Some(Choice::Mine))).count();
        let tick = tick_box(theme, taken, questions.len());
        let is_new = proposal.changes.iter().any(|change| change.note == question.note && change.base.is_none());
        let fold = text(format!("{:<6}", if *is_open { "▾" } else { "▸" }), tick.style);
        let remark = format!("{}{}", if is_new { "a new note, " } else { "" }, count(questions.len(), "new fact"));
        let name = text(&question.note.path, theme.accent);
        return spread(vec![tick, fold, name], text(remark, theme.muted), width);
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
    let kept =
        question.mine.as_ref().filter(|_| question.kind != QuestionKind::Add && question.answer == Some(Choice::Mine));
    let fact = kept.map_or_else(|| question.their_news(), |mine| mine.text.clone());
    let words = plain::line(&fact[..fact.floor_char_boundary(400)]);
    spread(vec![text(format!("{state:<10}"), style), raw(words)], text(stem(&question.note.path), theme.muted), width)
}

/// Lines of the note that are shown before the first that changes, and after the last.
const BEFORE: usize = 40;
const AFTER: usize = 40;
const MAX_ROWS: usize = 2_000;

/// The preview. Making it reads the whole note, so it is kept while the questions, answers and pane are the same.
#[derive(Default)]
pub struct Outcome {
    made_for: RefCell<(Answers, Rect)>,
    pager: RefCell<Pager>,
}

type Answers = Vec<(QuestionId, Option<Choice>)>;

impl Outcome {
    pub fn go(&self, motion: Motion) {
        self.pager.borrow().go(motion);
    }

    pub fn forget(&self) {
        self.made_for.take();
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect, proposal: &Proposal, questions: &[Question]) {
        let theme = screen.theme;
        let first = &questions[0];
        let title = match (&first.answer, first.suggestion()) {
            (None, Some(_)) if questions.len() == 1 => "The note, if you take theirs",
            (None, None) if questions.len() == 1 => "The note as it is",
            _ => "The note afterwards",
        };
        let inner = screen.panel(area, title, Emphasis::Off);
        let wanted = (questions.iter().map(|one| (one.id.clone(), one.answer.clone())).collect(), inner);
        if *self.made_for.borrow() != wanted {
            self.made_for.replace(wanted);
            self.pager.replace(Pager::new(outcome_rows(theme, proposal, questions, inner)));
        }
        self.pager.borrow().draw(screen, inner);
    }
}

fn outcome_rows(theme: &Theme, proposal: &Proposal, questions: &[Question], area: Rect) -> Vec<Row> {
    let first = &questions[0];
    let Some(change) = proposal.changes.iter().find(|change| change.note == first.note) else { return Vec::new() };
    let answered: Vec<_> = questions
        .iter()
        .map(|one| Question { answer: one.answer.clone().or(one.suggestion()), ..one.clone() })
        .collect();
    // The other answers about the note show too, and only what these change is marked.
    let of_note = Vec::from_iter(proposal.questions.iter().filter(|other| other.note == first.note));
    let answered: HashMap<_, _> = answered.iter().map(|one| (&one.id, one)).collect();
    let all = Vec::from_iter(of_note.iter().map(|one| answered.get(&one.id).copied().unwrap_or(one)));
    let others =
        Vec::from_iter(of_note.iter().copied().filter(|one| change.base.is_some() && !answered.contains_key(&one.id)));
    let [before, result] =
        [others, all].map(|applied| apply_answers(change.base.as_ref(), &applied).unwrap_or_default());
    let (old, new) = (diff::lines(text_of(&before)), diff::lines(text_of(&result)));

    let own = first.mine.as_ref().unwrap_or(&first.theirs).text.as_str();
    let at = new.iter().position(|line| Some(line.trim_end()) == own.lines().next().map(str::trim_end));
    let mut changed: Vec<_> = diff::changed_runs(&old, &new).into_iter().map(|(_, lines)| lines).collect();
    if changed.is_empty() || change.base.is_none() && questions.len() == 1 {
        changed = Vec::from_iter(at.map(|at| at..at + own.lines().count()));
    }
    let Some((start, end)) = changed.first().zip(changed.last()).map(|(first, last)| (first.start, last.end)) else {
        return vec![Row::styled("Nothing is added.", theme.muted)];
    };
    let start = changed.iter().find(|lines| !lines.is_empty()).map_or(start, |lines| lines.start);
    // The lines before the change fill at most a third of the pane.
    let mut room = usize::from(area.height) / 3;
    let fits = |line: &&&str| {
        let height = line.len() / usize::from(area.width.max(1)) + 1;
        room.checked_sub(height).map(|left| room = left).is_some()
    };
    let above = new[..start].iter().rev().take(BEFORE).take_while(fits).count();
    let shown = (start - above..new.len().min(end + AFTER)).take(MAX_ROWS).map(|at| {
        let is_own = changed.iter().any(|lines| lines.contains(&at));
        let mark = text(if is_own { "▌" } else { " " }, theme.good);
        Row::styled(new[at].trim_end(), if is_own { Style::new() } else { theme.muted }).after(mark)
    });
    shown.collect()
}
