//! Questions about single facts: mine, base and theirs side by side, and the answer.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{Item, Pane, selected};
use crate::{
    ops::{
        inbox,
        inbox::{Answer, Choice, Proposal, Question, QuestionKind},
    },
    sys::display::one_line,
    text::note::{Source, facts::strip_bullet},
    tui::{
        app::App,
        editing::{Subject, Target},
        keymap::{Action, Motion},
        view::{Side, panel, spread, text},
    },
};

/// The selected proposal and question, if it is one that asks.
pub fn current(app: &App) -> Option<(&Proposal, &Question)> {
    let Item::Proposal(assessed) = selected(app)? else { return None };
    Some((&assessed.proposal, assessed.proposal.questions.get(app.review.questions.selected()?)?))
}

pub fn label(question: &Question, action: Action, usual: &'static str) -> Option<&'static str> {
    use Action::*;
    Some(match (action, question.kind) {
        (ToggleHunk, QuestionKind::Add) if question.answer == Some(Choice::Mine) => "tick",
        (ToggleHunk, QuestionKind::Add) => "untick",
        (KeepMine, QuestionKind::Duplicate) => "first",
        (KeepTheirs, QuestionKind::Duplicate) => "second",
        (NextHunk, _) => "later",
        (PreviousHunk, _) => "back",
        (ToggleHunk | Approve | Search | Remember, _)
        | (KeepMine | KeepTheirs | KeepBoth, QuestionKind::Add)
        | (KeepBoth, QuestionKind::Deletion) => return None,
        _ => usual,
    })
}

pub fn perform(app: &mut App, action: Action) -> bool {
    let Some((proposal, question)) = current(app) else { return false };
    let (id, question) = (proposal.id.clone(), question.clone());
    let choice = match action {
        Action::KeepMine => Some(Choice::Mine),
        Action::KeepTheirs => Some(Choice::Theirs),
        Action::KeepBoth => Some(Choice::Both),
        Action::NextHunk => None,
        Action::ToggleHunk if question.kind != QuestionKind::Add => return true,
        Action::ToggleHunk => Some(if question.answer == Some(Choice::Mine) { Choice::Theirs } else { Choice::Mine }),
        Action::PreviousHunk => {
            app.review.questions.go(Motion::Up);
            return true;
        }
        Action::Move(motion) if app.review.pane != Pane::Items => {
            match motion {
                Motion::PageUp | Motion::PageDown => app.review.sides.go(motion),
                _ => app.review.questions.go(motion),
            }
            return true;
        }
        Action::Open | Action::Right => {
            app.review.pane = Pane::Diff;
            return true;
        }
        Action::Edit | Action::EditOutside => {
            let start = if let Some(Choice::Edited(text)) = &question.answer { text } else { &question.theirs.text };
            let subject = Subject {
                base: Source::new(start.clone().into()),
                note: question.note,
                target: Target::Question { proposal: id, question: question.id },
            };
            app.edit(subject, 1, action == Action::EditOutside);
            return true;
        }
        _ => return false,
    };
    let answer = Answer::Choose { question: question.id, choice };
    app.write_then(
        move |world| inbox::answer(&world.store, &id, vec![answer]),
        move |app, outcome| {
            app.review.pane = Pane::Diff;
            if outcome.is_ok() && action != Action::ToggleHunk {
                app.review.questions.go(Motion::Down);
            }
            app.announce(outcome.map(|_| String::new()));
        },
    );
    true
}

pub fn draw(app: &App, frame: &mut Frame, area: Rect, proposal: &Proposal, question: &Question) {
    let (theme, review) = (&app.theme, &app.review);
    // Three sides, one above the other, need most of a small screen. A new fact has only one.
    let has_sides = proposal.questions.iter().any(|question| question.kind != QuestionKind::Add);
    let most = if has_sides { (area.height / 4).max(area.height.saturating_sub(18) * 2 / 3) } else { area.height / 2 };
    let rows = proposal.questions.len().min(usize::from(most).max(1)) as u16;
    let [top, place, below] =
        Layout::vertical([Constraint::Length(rows + 2), Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let title = format!(
        "From {} · {} of {}",
        proposal.origin,
        review.questions.selected().map_or(0, |at| at + 1),
        proposal.questions.len()
    );
    let inner = panel(frame, theme, top, &title, review.pane != Pane::Items);
    review.questions.draw(frame, theme, inner, true, 1, |at, width| vec![row(app, &proposal.questions[at], width)]);
    let path = [app.world.store.label(&question.note)]
        .into_iter()
        .chain(question.mine.as_ref().unwrap_or(&question.theirs).titles());
    frame.render_widget(text(format!(" {}", path.collect::<Vec<_>>().join(" › ")), theme.heading), place);

    let (mine, base) =
        (question.mine.as_ref().map(|mine| mine.text.as_str()), question.base.as_ref().map(|base| base.text.as_str()));
    let (theirs, answer) = (question.their_text(), question.answer.as_ref());
    let keeps = |side: Choice| answer == Some(&side) || answer == Some(&Choice::Both);
    let suggested =
        if question.suggestion().is_some() && answer.is_none() { "Theirs (only they changed it)" } else { "Theirs" };
    let mut sides = match question.kind {
        QuestionKind::Add => vec![("New", theirs, None, keeps(Choice::Theirs))],
        QuestionKind::Duplicate => {
            vec![("First", mine, theirs, keeps(Choice::Mine)), ("Second", theirs, mine, keeps(Choice::Theirs))]
        }
        _ => vec![
            ("Mine", mine, base.or(theirs), keeps(Choice::Mine)),
            ("Base", base, mine.filter(|_| mine != base).or(theirs), false),
            (suggested, theirs, base.or(mine), keeps(Choice::Theirs)),
        ],
    };
    if let Some(Choice::Edited(edited)) = answer {
        sides.push(("Edited", Some(edited), mine, true));
    }
    let side = |(title, own, against, is_kept): (&str, _, _, _)| Side {
        title: title.into(),
        own,
        against,
        is_kept,
        is_old: title == "Base",
        absent: if title == "Base" { "No earlier exchange had it." } else { "Deleted." },
    };
    review.sides.draw(frame, theme, below, sides.into_iter().map(side).collect());
}

fn row(app: &App, question: &Question, width: usize) -> Line<'static> {
    let theme = &app.theme;
    let (state, style) = match (question.kind, &question.answer) {
        (QuestionKind::Add, Some(Choice::Mine)) => ("[ ] new", theme.muted),
        (QuestionKind::Add, Some(_)) => ("[x] new", theme.good),
        (QuestionKind::Add, None) => ("later", theme.muted),
        (QuestionKind::Duplicate, Some(Choice::Mine)) => ("first", theme.good),
        (QuestionKind::Duplicate, Some(Choice::Theirs)) => ("second", theme.good),
        (QuestionKind::Duplicate, None) => ("choose", theme.warn),
        (_, Some(choice)) => (choice.label(), theme.good),
        (_, None) => ("conflict", theme.warn),
    };
    let fact = &question.theirs.text;
    let left = Line::from(vec![
        text(format!("{state:<10}"), style),
        text(one_line(strip_bullet(&fact[..fact.floor_char_boundary(400)])), Style::new()),
    ]);
    spread(left, text(crate::text::note::stem(&question.note.path), theme.muted), width)
}
