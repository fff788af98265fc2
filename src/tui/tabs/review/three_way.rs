//! Questions about single facts: mine, base and theirs side by side, and the answer.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{
    actions::Action,
    state::{Message, Pane, ReviewTab},
};
use crate::{
    ops::{
        inbox,
        inbox::{Choice, Proposal, ProposalAnswer, Question, QuestionKind},
    },
    sys::display::one_line,
    text::note::{Source, facts::strip_bullet},
    tui::{
        command::Command,
        context::Context,
        edit::{EditorChoice, Subject, Target},
        keys::Motion,
        snapshot::Touches,
        view::{ComparedText, Emphasis, panel, spread, text},
    },
};

pub fn footer_label(question: &Question, action: Action, usual: &'static str) -> Option<&'static str> {
    use Action::*;
    Some(match (action, question.kind) {
        (Toggle, QuestionKind::Add) if question.answer == Some(Choice::Mine) => "tick",
        (Toggle, QuestionKind::Add) => "untick",
        (KeepMine, QuestionKind::Duplicate) => "first",
        (KeepTheirs, QuestionKind::Duplicate) => "second",
        (Next, _) => "later",
        (Previous, _) => "back",
        (Toggle | Approve | BringBack | KeepRoutine, _)
        | (KeepMine | KeepTheirs | KeepBoth, QuestionKind::Add)
        | (KeepBoth, QuestionKind::Deletion) => return None,
        _ => usual,
    })
}

/// Returns `None` if no question is selected, or if the action is about the whole proposal.
pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Option<Command<Message>> {
    let (proposal, question) = tab.question(context)?;
    let choice = match action {
        Action::KeepMine => Some(Choice::Mine),
        Action::KeepTheirs => Some(Choice::Theirs),
        Action::KeepBoth => Some(Choice::Both),
        Action::Next => None,
        Action::Toggle if question.kind != QuestionKind::Add => return Some(Command::None),
        Action::Toggle => Some(if question.answer == Some(Choice::Mine) { Choice::Theirs } else { Choice::Mine }),
        Action::Previous => {
            tab.questions.go(Motion::Up);
            return Some(Command::None);
        }
        Action::EnterDiff => {
            tab.pane = Pane::Diff;
            return Some(Command::None);
        }
        Action::Edit => return Some(edit(proposal, question, EditorChoice::BuiltIn)),
        Action::EditOutside => return Some(edit(proposal, question, EditorChoice::External)),
        _ => return None,
    };
    let (id, answer) = (proposal.id.clone(), ProposalAnswer::Choose { question: question.id.clone(), choice });
    Some(Command::write(Touches::Inbox, move |snapshot| {
        inbox::answer(&snapshot.store, &id, vec![answer])?;
        Ok(Message::Answered { moves_on: action != Action::Toggle })
    }))
}

fn edit(proposal: &Proposal, question: &Question, editor: EditorChoice) -> Command<Message> {
    let start = if let Some(Choice::Edited(text)) = &question.answer { text } else { &question.theirs.text };
    let subject = Subject {
        base: Source::new(start.clone().into()),
        note: question.note.clone(),
        target: Target::Question { proposal: proposal.id.clone(), question: question.id.clone() },
    };
    Command::edit_text(subject, 1, editor)
}

pub fn draw(
    tab: &ReviewTab,
    context: &Context,
    frame: &mut Frame,
    area: Rect,
    proposal: &Proposal,
    question: &Question,
) {
    let theme = &context.theme;
    // Three sides, one above the other, need most of a small screen. A new fact has only one.
    let has_sides = proposal.questions.iter().any(|question| question.kind != QuestionKind::Add);
    let most = if has_sides { (area.height / 4).max(area.height.saturating_sub(18) * 2 / 3) } else { area.height / 2 };
    let rows = proposal.questions.len().min(usize::from(most).max(1)) as u16;
    let [top, place, below] =
        Layout::vertical([Constraint::Length(rows + 2), Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let title = format!(
        "From {} · {} of {}",
        proposal.origin,
        tab.questions.selected().map_or(0, |at| at + 1),
        proposal.questions.len()
    );
    let inner = panel(frame, theme, top, &title, Emphasis::when(tab.pane != Pane::Items));
    tab.questions
        .draw(frame, theme, inner, Emphasis::On, 1, |at, width| vec![row(context, &proposal.questions[at], width)]);
    let path = [context.store().label(&question.note)]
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
    let side = |(title, own, against, is_kept): (&str, _, _, _)| ComparedText {
        title: title.into(),
        own,
        against,
        is_kept,
        is_old: title == "Base",
        absent: if title == "Base" { "No earlier exchange had it." } else { "Deleted." },
    };
    tab.sides.draw(frame, theme, below, sides.into_iter().map(side).collect());
}

fn row(context: &Context, question: &Question, width: usize) -> Line<'static> {
    let theme = &context.theme;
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
