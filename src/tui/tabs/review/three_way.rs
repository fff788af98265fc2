//! Questions about single facts: mine, base and theirs side by side, and the answer.

use ratatui::layout::{Constraint, Layout};

use super::{
    Action,
    questions::{self, QuestionRow},
    state::{Pane, ReviewTab},
};
use crate::{
    ops::{
        inbox::{self, Choice, Proposal, ProposalAnswer, ProposalKind, Question, QuestionKind},
        share::knit::review::for_all_open,
    },
    sys::{display::count, ids::ProposalId},
    text::note::{NoteId, Source},
    tui::{
        edit::{Subject, Target},
        prelude::*,
        view::{ComparedText, SideBySide},
    },
};

pub fn footer_label(question: &Question, action: Action, usual: &'static str) -> Option<&'static str> {
    use Action::*;
    Some(match (action, question.kind) {
        (Toggle, QuestionKind::Add) if question.answer == Some(Choice::Mine) => "tick",
        (Toggle, QuestionKind::Add) => "untick",
        (KeepMine, QuestionKind::Duplicate) => "first",
        (KeepTheirs, QuestionKind::Duplicate) => "second",
        (AnswerAll, QuestionKind::Add) => return None,
        (Next, _) => "later",
        (Previous, _) => "back",
        (Toggle | Approve | BringBack | TakeBack | AskModel | ByAuthor | KeepAll | EnterDiff, _)
        | (KeepMine | KeepTheirs | KeepBoth, QuestionKind::Add)
        | (KeepBoth, QuestionKind::Deletion) => return None,
        _ => usual,
    })
}

/// Returns `None` if no question is selected, or if the action is about the whole proposal.
pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Option<Command> {
    let (proposal, question) = tab.question(context)?;
    let (row, is_new_fact) = (tab.question_row()?, question.kind == QuestionKind::Add);
    let answer = |choice: Option<Choice>| {
        let chosen = proposal.questions[row.positions()].iter();
        let answers = chosen.map(|one| ProposalAnswer::Choose { question: one.id.clone(), choice: choice.clone() });
        record(proposal.id.clone(), answers.collect(), action != Action::Toggle)
    };
    Some(match action {
        Action::KeepMine => answer(Some(Choice::Mine)),
        Action::KeepTheirs => answer(Some(Choice::Theirs)),
        Action::KeepBoth => answer(Some(Choice::Both)),
        Action::Next => answer(None),
        Action::Toggle if !is_new_fact => Command::None,
        Action::Toggle if question.answer == Some(Choice::Mine) => answer(Some(Choice::Theirs)),
        Action::Toggle => answer(Some(Choice::Mine)),
        Action::AnswerAll => ask_for_all(proposal, &question.note, context),
        Action::Edit(_) if matches!(row, QuestionRow::Note { .. }) => {
            Command::error("Unfold the note with Enter, and choose one fact.")
        }
        Action::Edit(editor) => edit(proposal, question, editor),
        Action::Previous => {
            tab.questions.go(Motion::Up);
            Command::None
        }
        Action::EnterDiff if tab.pane != Pane::Items && is_new_fact => {
            toggle_fold(tab, proposal, &question.note, context)
        }
        Action::EnterDiff => {
            tab.pane = Pane::Diff;
            Command::None
        }
        _ => return None,
    })
}

/// Folds or unfolds the new facts of a note, and selects the note's row.
fn toggle_fold(tab: &mut ReviewTab, proposal: &Proposal, note: &NoteId, context: &Context) -> Command {
    let is_its_row = |row: &QuestionRow| matches!(row, QuestionRow::Note { adds, .. } if proposal.questions[adds.start].note == *note);
    if let Some(at) = tab.question_rows.iter().position(is_its_row) {
        tab.questions.select(at);
    }
    if !tab.unfolded.remove(note) {
        tab.unfolded.insert(note.clone());
    }
    tab.load(context)
}

fn record(proposal: ProposalId, answers: Vec<ProposalAnswer>, moves_on: bool) -> Command {
    Command::write(Touches::Inbox, move |snapshot| {
        inbox::answer(&snapshot.store, &proposal, answers)?;
        Ok(Command::update(move |tab: &mut ReviewTab, _| {
            tab.pane = Pane::Diff;
            if moves_on {
                tab.questions.go(Motion::Down);
            }
        }))
    })
}

fn ask_for_all(proposal: &Proposal, note: &NoteId, context: &Context) -> Command {
    let mut choices = Vec::new();
    for (place, note) in [(context.store().label(note), Some(note)), ("All that is left".into(), None)] {
        for choice in [Choice::Theirs, Choice::Mine, Choice::Both] {
            let all = for_all_open(proposal, note, &choice);
            if !all.is_empty() {
                choices.push((format!("{place}: keep {}", choice.label()), count(all.len(), "conflict"), all));
            }
        }
    }
    let id = proposal.id.clone();
    Dialog::picker("Answer at once", choices, |answers| record(id, answers, false)).into()
}

fn edit(proposal: &Proposal, question: &Question, editor: EditorChoice) -> Command {
    let start = if let Some(Choice::Edited(text)) = &question.answer { text } else { &question.theirs.text };
    let subject = Subject {
        base: Source::new(start.clone().into()),
        note: question.note.clone(),
        target: Target::Question { proposal: proposal.id.clone(), question: question.id.clone() },
    };
    Command::edit_text(subject, 1, editor)
}

pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) {
    let theme = context.theme();
    let Some(((proposal, question), row)) = tab.question(context).zip(tab.question_row()) else { return };
    // The sides and the note need most of a small screen. A new fact has no sides.
    let has_sides = proposal.questions.iter().any(|question| question.kind != QuestionKind::Add);
    let most = if has_sides { (area.height / 6).max(area.height.saturating_sub(22) / 2) } else { area.height * 2 / 5 };
    let rows = tab.question_rows.len().min(usize::from(most).max(1)) as u16;
    let [top, place, below] =
        Layout::vertical([Constraint::Length(rows + 2), Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let title = format!("From {} · {} of {}", proposal.origin, row.positions().start + 1, proposal.questions.len());
    let inner = screen.panel(top, &title, Emphasis::when(tab.pane != Pane::Items));
    tab.questions.draw(screen, inner, Emphasis::On, |at, width| {
        [questions::draw(context, proposal, &tab.question_rows[at], width)]
    });
    let titles = if matches!(row, QuestionRow::One(_)) { question.headings() } else { Vec::new() };
    let path = [context.store().label(&question.note)].into_iter().chain(titles);
    screen.put(place, text(format!(" {}", path.collect::<Vec<_>>().join(" › ")), theme.heading));

    let chosen = &proposal.questions[row.positions()];
    if question.kind == QuestionKind::Add {
        return tab.outcome.draw(screen, below, proposal, chosen);
    }
    let (mine, base) =
        (question.mine.as_ref().map(|mine| mine.text.as_str()), question.base.as_ref().map(|base| base.text.as_str()));
    let (theirs, answer) = (question.their_text(), question.answer.as_ref());
    let keeps = |side: Choice| answer == Some(&side) || answer == Some(&Choice::Both);
    let suggested =
        if question.suggestion().is_some() && answer.is_none() { "Theirs (only they changed it)" } else { "Theirs" };
    let side = |title: &str, own, against, is_kept| ComparedText {
        title: title.into(),
        own,
        against,
        is_kept,
        is_old: title == "Base",
        absent: "Deleted.",
    };
    let mut sides = match question.kind {
        QuestionKind::Duplicate => {
            let [first, second] = match proposal.kind {
                ProposalKind::Sync => ["First, from this machine", "Second, from the other"],
                _ => ["First", "Second"],
            };
            vec![side(first, mine, theirs, keeps(Choice::Mine)), side(second, theirs, mine, keeps(Choice::Theirs))]
        }
        _ => vec![
            side("Mine", mine, base.or(theirs), keeps(Choice::Mine)),
            side("Base", base, mine.filter(|_| mine != base).or(theirs), false),
            side(suggested, theirs, base.or(mine), keeps(Choice::Theirs)),
        ],
    };
    sides.retain(|side| !side.is_old || side.own.is_some());
    let height =
        SideBySide::height(&sides, below.width).min(below.height.saturating_sub(4).min(below.height * 2 / 3).max(3));
    let [above, below] = cut_top(below, height);
    tab.outcome.draw(screen, below, proposal, chosen);
    tab.sides.draw(screen, above, sides);
}
