//! What the note will say after the selected row's answer, among its neighbouring facts.

use std::cell::RefCell;

use crate::{
    ops::inbox::{Choice, Proposal, Question, apply_answers, text_of},
    sys::ids::QuestionId,
    text::diff,
    tui::prelude::*,
};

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
            self.pager.replace(Pager::new(rows(theme, proposal, questions, inner)));
        }
        self.pager.borrow().draw(screen, inner);
    }
}

fn rows(theme: &Theme, proposal: &Proposal, questions: &[Question], area: Rect) -> Vec<Row> {
    let first = &questions[0];
    let Some(change) = proposal.changes.iter().find(|change| change.note == first.note) else { return Vec::new() };
    let answered: Vec<_> = questions
        .iter()
        .map(|one| Question { answer: one.answer.clone().or(one.suggestion()), ..one.clone() })
        .collect();
    // A new note is shown whole, with the other facts that it is to have.
    let others = proposal.questions.iter().filter(|other| change.base.is_none() && other.note == first.note);
    let all: Vec<_> = if change.base.is_none() { others.collect() } else { answered.iter().collect() };
    let result = apply_answers(change.base.as_ref(), &all).unwrap_or_default();
    let (old, new) = (diff::lines(text_of(&change.base)), diff::lines(text_of(&result)));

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
