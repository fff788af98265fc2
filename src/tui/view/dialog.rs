//! What can lie over a tab: a question, a line to type, a list to pick from or to tick, or a page to read.

use crossterm::event::Event as Input;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Line,
    widgets::Clear,
};

use super::{
    checklist::{Checklist, ChecklistStep},
    field::Field,
    list::List,
    pager::{Pager, Row},
    panel::{Emphasis, panel},
    spans::{fuzzy, spread, text},
};
use crate::tui::{
    keys,
    keys::{Motion, Pointer},
    theme::Theme,
};

/// `T` is what answering it yields.
pub enum Dialog<T> {
    Confirm { question: String, below: Pager, yes: T, is_leaving: bool },
    Prompt { title: String, field: Field, submit: Box<dyn FnOnce(String) -> T>, is_kept: bool },
    Picker { picker: Box<Picker>, pick: Box<dyn FnOnce(usize) -> T> },
    Page { title: String, pager: Pager },
    Checklist { checklist: Box<Checklist>, submit: Box<dyn FnOnce(Vec<bool>) -> T> },
}

/// Where one key or click leaves a dialog.
pub enum DialogStep<T> {
    Open(Dialog<T>),
    Answered(T),
    Cancelled,
    /// Ctrl-C, on a question that stood between the person and the exit.
    LeaveAnyway,
}

pub struct Picker {
    title: String,
    field: Field,
    /// Each with a remark to show at its right.
    choices: Vec<(String, String)>,
    shown: Vec<usize>,
    list: List,
}

impl<T: 'static> Dialog<T> {
    pub fn confirm(question: impl Into<String>, yes: T) -> Self {
        Self::confirm_after(question.into(), Vec::new(), yes)
    }

    /// A question with something to read before answering.
    pub fn confirm_after(question: String, rows: Vec<Row>, yes: T) -> Self {
        Self::Confirm { question, below: Pager::new(rows), yes, is_leaving: false }
    }

    /// Marks a question as standing between the person and the exit, so that Ctrl-C leaves anyway.
    pub fn on_leaving(mut self) -> Self {
        if let Self::Confirm { is_leaving, .. } = &mut self {
            *is_leaving = true;
        }
        self
    }

    pub fn prompt(title: &str, typed: &str, submit: impl FnOnce(String) -> T + 'static) -> Self {
        Self::Prompt { title: title.into(), field: Field::new(typed), submit: Box::new(submit), is_kept: false }
    }

    /// Marks what is typed as the person's own writing, to be kept as a draft if the console has to end.
    pub fn kept_as_draft(mut self) -> Self {
        if let Self::Prompt { is_kept, .. } = &mut self {
            *is_kept = true;
        }
        self
    }

    pub fn picker(title: &str, choices: Vec<(String, String)>, pick: impl FnOnce(usize) -> T + 'static) -> Self {
        let mut list = List::default();
        list.resize(choices.len());
        let shown = (0..choices.len()).collect();
        let picker = Picker { title: title.into(), field: Field::default(), choices, shown, list };
        Self::Picker { picker: Box::new(picker), pick: Box::new(pick) }
    }

    /// `submit` is told which entries are ticked.
    pub fn checklist(checklist: Checklist, submit: impl FnOnce(Vec<bool>) -> T + 'static) -> Self {
        Self::Checklist { checklist: Box::new(checklist), submit: Box::new(submit) }
    }

    pub fn page(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self::Page { title: title.into(), pager: Pager::new(rows) }
    }

    pub fn map<U>(self, wrap: impl FnOnce(T) -> U + 'static) -> Dialog<U> {
        match self {
            Self::Confirm { question, below, yes, is_leaving } => {
                Dialog::Confirm { question, below, yes: wrap(yes), is_leaving }
            }
            Self::Prompt { title, field, submit, is_kept } => {
                Dialog::Prompt { title, field, submit: Box::new(|typed| wrap(submit(typed))), is_kept }
            }
            Self::Picker { picker, pick } => Dialog::Picker { picker, pick: Box::new(|at| wrap(pick(at))) },
            Self::Page { title, pager } => Dialog::Page { title, pager },
            Self::Checklist { checklist, submit } => {
                Dialog::Checklist { checklist, submit: Box::new(|ticks| wrap(submit(ticks))) }
            }
        }
    }

    /// What was typed, if it is to be kept as a draft.
    pub fn unsaved_text(&self) -> Option<String> {
        match self {
            Self::Prompt { field, is_kept: true, .. } if !field.text().trim().is_empty() => Some(field.text().into()),
            _ => None,
        }
    }

    pub fn keys(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Confirm { .. } => &[("y", "yes"), ("n", "no")],
            Self::Prompt { .. } => &[("enter", "done"), ("esc", "cancel")],
            Self::Picker { .. } => &[("↑↓", "choose"), ("enter", "pick"), ("esc", "cancel")],
            Self::Page { .. } => &[("↑↓", "scroll"), ("esc", "close")],
            Self::Checklist { checklist, .. } => checklist.keys(),
        }
    }

    pub fn draw(&self, theme: &Theme, frame: &mut Frame, within: Rect) {
        let mut window = |title: &str, height: usize| {
            let height = u16::try_from(height + 2).unwrap_or(u16::MAX);
            let area = within.centered(Constraint::Length(76), Constraint::Length(height));
            frame.render_widget(Clear, area);
            frame.buffer_mut().set_style(area, theme.base);
            panel(frame, theme, area, title, Emphasis::On)
        };
        let width = within.width.min(76).saturating_sub(4);
        match self {
            Self::Confirm { question, below, .. } => {
                let question = Pager::new(vec![Row::new([text(question, theme.base.bold())])]);
                let (asking, reading) = (question.height(width), below.height(width));
                let inner = window("Are you sure?", asking + reading + usize::from(reading > 0));
                let [top, rest] =
                    Layout::vertical([Constraint::Length(asking as u16 + 1), Constraint::Fill(1)]).areas(inner);
                question.draw(frame, theme, top, 0..0);
                below.draw(frame, theme, rest, 0..0);
            }
            Self::Prompt { title, field, .. } => {
                let inner = window(title, 1);
                field.draw(frame, theme, inner, "", true);
            }
            Self::Picker { picker, .. } => {
                let inner = window(&picker.title, picker.choices.len().clamp(1, 16) + 1);
                let [top, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
                picker.field.draw(frame, theme, top, "type to narrow", true);
                picker.list.draw(frame, theme, below, Emphasis::On, 1, |at, width| {
                    let (choice, remark) = &picker.choices[picker.shown[at]];
                    vec![spread(Line::from(text(choice, Default::default())), text(remark, theme.muted), width)]
                });
            }
            Self::Checklist { checklist, .. } => checklist.draw(theme, frame, within),
            Self::Page { title, pager } => {
                let inner = window(title, pager.height(width));
                pager.draw(frame, theme, inner, 0..0);
            }
        }
    }

    /// `motion` is what the key means outside a text field.
    pub fn input(mut self, input: &Input, motion: Option<Motion>) -> DialogStep<T> {
        let name = input.as_key_event().map(keys::name).unwrap_or_default();
        let pointer = input.as_mouse_event().and_then(Pointer::of);
        match (&mut self, name.as_str()) {
            (Self::Confirm { is_leaving: true, .. }, "ctrl-c") => return DialogStep::LeaveAnyway,
            (Self::Checklist { .. }, "ctrl-c") => return DialogStep::Cancelled,
            (Self::Checklist { checklist, .. }, _) => match checklist.input(input, &name, motion) {
                ChecklistStep::Open => {}
                ChecklistStep::Done => return self.conclude(),
                ChecklistStep::Cancelled => return DialogStep::Cancelled,
            },
            (_, "esc" | "ctrl-c") | (Self::Confirm { .. }, "n" | "q") | (Self::Page { .. }, "q" | "?" | "enter") => {
                return DialogStep::Cancelled;
            }
            (Self::Confirm { .. }, "y") | (Self::Prompt { .. } | Self::Picker { .. }, "enter") => {
                return self.conclude();
            }
            (Self::Picker { picker, .. }, "up" | "ctrl-p") => picker.list.go(Motion::Up),
            (Self::Picker { picker, .. }, "down" | "ctrl-n") => picker.list.go(Motion::Down),
            (Self::Picker { picker, .. }, _) => {
                if let Some(pointer) = pointer {
                    if picker.list.point(pointer).is_some() && pointer.is_click() {
                        return self.conclude();
                    }
                } else if picker.field.input(input) {
                    picker.shown = fuzzy(picker.field.text(), picker.choices.iter().map(|(choice, _)| choice));
                    picker.list.restart(picker.shown.len());
                }
            }
            (Self::Prompt { field, .. }, _) => {
                field.input(input);
            }
            (Self::Page { pager, .. } | Self::Confirm { below: pager, .. }, _) => {
                if let Some(motion) = motion {
                    pager.go(motion);
                }
                if let Some(pointer) = pointer {
                    pager.point(pointer);
                }
            }
        }
        DialogStep::Open(self)
    }

    fn conclude(self) -> DialogStep<T> {
        match self {
            Self::Confirm { yes, .. } => DialogStep::Answered(yes),
            Self::Prompt { field, submit, .. } if !field.text().trim().is_empty() => {
                DialogStep::Answered(submit(field.text().to_owned()))
            }
            Self::Picker { picker, pick } => match picker.list.selected() {
                Some(at) => DialogStep::Answered(pick(picker.shown[at])),
                None => DialogStep::Cancelled,
            },
            Self::Checklist { checklist, submit } => DialogStep::Answered(submit(checklist.ticks())),
            Self::Prompt { .. } | Self::Page { .. } => DialogStep::Cancelled,
        }
    }
}
