//! What can lie over a tab: a question, a line to type, a list to pick from or to tick, or a page to read.

use crossterm::event::Event as Input;
use ratatui::layout::{Constraint, Rect};
use unicode_width::UnicodeWidthStr;

use super::{
    checklist::Checklist,
    completion::Completion,
    field::Field,
    list::List,
    pager::{Pager, Row},
    prompt::Prompt,
    screen::{Emphasis, Screen, cut_top},
    spans::{fuzzy, raw, spread, text},
};
use crate::tui::keys::{self, KeyHints, Motion, Pointer};

/// `T` is what answering it yields.
pub enum Dialog<T> {
    Confirm { question: String, below: Pager, yes: T, is_leaving: bool },
    Prompt { prompt: Box<Prompt>, submit: Box<dyn FnOnce(String) -> T + Send> },
    Picker { picker: Box<Picker>, pick: Box<dyn FnOnce(usize) -> T + Send>, back: Option<T> },
    Page { title: String, pager: Pager },
    Checklist { checklist: Box<Checklist>, submit: Box<dyn FnOnce(Vec<bool>) -> T + Send> },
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
    /// Labels and remarks.
    choices: Vec<(String, String)>,
    /// The cells that the longest of them takes.
    widest: usize,
    /// The positions of the choices that match what is typed.
    shown: Vec<usize>,
    list: List,
    /// What there is to read before choosing.
    below: Pager,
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

    pub fn prompt(title: &str, typed: &str, submit: impl FnOnce(String) -> T + Send + 'static) -> Self {
        Self::Prompt { prompt: Box::new(Prompt::new(title, typed)), submit: Box::new(submit) }
    }

    /// Lets Tab complete what is typed.
    pub fn completing(mut self, completion: Completion) -> Self {
        if let Self::Prompt { prompt, .. } = &mut self {
            prompt.completion = Some(completion);
        }
        self
    }

    /// Marks what is typed as the person's own writing, to be kept as a draft if the console has to end.
    pub fn kept_as_draft(mut self) -> Self {
        if let Self::Prompt { prompt, .. } = &mut self {
            prompt.is_kept = true;
        }
        self
    }

    /// Each choice is a label, a remark to show at its right, and the value that `pick` gets.
    pub fn picker<V: Send + 'static>(
        title: &str,
        choices: impl IntoIterator<Item = (impl Into<String>, impl Into<String>, V)>,
        pick: impl FnOnce(V) -> T + Send + 'static,
    ) -> Self {
        let (choices, mut values): (Vec<_>, Vec<_>) =
            choices.into_iter().map(|(label, remark, value)| ((label.into(), remark.into()), value)).unzip();
        let mut list = List::default();
        list.resize(choices.len());
        let shown = (0..choices.len()).collect();
        let widest =
            choices.iter().map(|(label, remark): &(String, String)| label.width() + remark.width()).max().unwrap_or(0);
        let (field, below) = (Field::default(), Pager::default());
        let picker = Picker { title: title.into(), field, choices, widest, shown, list, below };
        Self::Picker { picker: Box::new(picker), pick: Box::new(move |at| pick(values.swap_remove(at))), back: None }
    }

    /// Puts something to read under a picker's choices.
    pub fn above(mut self, rows: Vec<Row>) -> Self {
        if let Self::Picker { picker, .. } = &mut self {
            picker.below = Pager::new(rows);
        }
        self
    }

    /// What a picker yields if nothing is picked.
    pub fn or_back_to(mut self, earlier: T) -> Self {
        if let Self::Picker { back, .. } = &mut self {
            *back = Some(earlier);
        }
        self
    }

    /// `submit` is told which entries are ticked.
    pub fn checklist(checklist: Checklist, submit: impl FnOnce(Vec<bool>) -> T + Send + 'static) -> Self {
        Self::Checklist { checklist: Box::new(checklist), submit: Box::new(submit) }
    }

    pub fn page(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self::Page { title: title.into(), pager: Pager::new(rows) }
    }

    /// What was typed, if it is to be kept as a draft.
    pub fn unsaved_text(&self) -> Option<String> {
        match self {
            Self::Prompt { prompt, .. } if prompt.is_kept && !prompt.field.text().trim().is_empty() => {
                Some(prompt.field.text().into())
            }
            _ => None,
        }
    }

    pub fn keys(&self) -> KeyHints {
        match self {
            Self::Confirm { .. } => &[("y", "yes"), ("n", "no")],
            Self::Prompt { prompt, .. } if prompt.completion.is_some() => {
                &[("tab", "complete"), ("enter", "done"), ("esc", "cancel")]
            }
            Self::Prompt { .. } => &[("enter", "done"), ("esc", "cancel")],
            Self::Picker { .. } => &[("↑↓", "choose"), ("enter", "pick"), ("esc", "cancel")],
            Self::Page { .. } => &[("↑↓", "scroll"), ("esc", "close")],
            Self::Checklist { checklist, .. } => checklist.keys(),
        }
    }

    /// Wide enough to read, and for a picker wide enough to clip no choice.
    fn width(&self, available: u16) -> u16 {
        let widest = match self {
            Self::Picker { picker, .. } => picker.widest + 8,
            _ => 0,
        };
        widest.max(76).max(usize::from(available) * 3 / 5).min(available.into()) as u16
    }

    pub fn draw(&self, screen: &mut Screen, within: Rect) {
        let theme = screen.theme;
        let outer_width = self.width(within.width);
        let mut window = |title: &str, height: usize| {
            let height = u16::try_from(height + 2).unwrap_or(u16::MAX);
            let area = within.centered(Constraint::Length(outer_width), Constraint::Length(height));
            screen.clear(area);
            screen.panel(area, title, Emphasis::On)
        };
        let width = outer_width.saturating_sub(4);
        let most_rows = usize::from(within.height).saturating_sub(8).max(16);
        match self {
            Self::Confirm { question, below, .. } => {
                let question = Pager::new(vec![Row::styled(question, theme.base.bold())]);
                let (asking, reading) = (question.height(width), below.height(width));
                let inner = window("Are you sure?", asking + reading + usize::from(reading > 0));
                let [top, rest] = cut_top(inner, asking as u16 + 1);
                question.draw(screen, top);
                below.draw(screen, rest);
            }
            Self::Prompt { prompt, .. } => {
                let inner = window(&prompt.title, prompt.height().min(most_rows));
                prompt.draw(screen, inner);
            }
            Self::Picker { picker, .. } => {
                let (choosing, reading) = (picker.choices.len().clamp(1, most_rows) + 1, picker.below.height(width));
                let mut inner = window(&picker.title, choosing + reading + usize::from(reading > 0));
                if reading > 0 {
                    let [top, rest] = cut_top(inner, choosing as u16 + 1);
                    picker.below.draw(screen, rest);
                    inner = top;
                }
                let [top, below] = cut_top(inner, 1);
                picker.field.draw(screen, top, "type to narrow", true);
                picker.list.draw(screen, below, Emphasis::On, |at, width| {
                    let (choice, remark) = &picker.choices[picker.shown[at]];
                    [spread(raw(choice), text(remark, theme.muted), width)]
                });
            }
            Self::Checklist { checklist, .. } => checklist.draw(screen, within),
            Self::Page { title, pager } => {
                let inner = window(title, pager.height(width));
                pager.draw(screen, inner);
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
            (Self::Checklist { checklist, .. }, _) => {
                if !checklist.input(input, &name, motion) {
                    return if name == "y" { self.conclude() } else { DialogStep::Cancelled };
                }
            }
            (Self::Picker { back, .. }, "esc") => {
                return back.take().map_or(DialogStep::Cancelled, DialogStep::Answered);
            }
            (_, "esc" | "ctrl-c") | (Self::Confirm { .. }, "n" | "q") | (Self::Page { .. }, "q" | "?" | "enter") => {
                return DialogStep::Cancelled;
            }
            (Self::Confirm { .. }, "y") | (Self::Prompt { .. } | Self::Picker { .. }, "enter") => {
                return self.conclude();
            }
            (Self::Picker { picker, .. }, "up" | "ctrl-p") => picker.list.go(Motion::Up),
            (Self::Picker { picker, .. }, "down" | "ctrl-n") => picker.list.go(Motion::Down),
            (Self::Picker { picker, .. }, "pageup") => picker.below.go(Motion::PageUp),
            (Self::Picker { picker, .. }, "pagedown") => picker.below.go(Motion::PageDown),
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
            (Self::Prompt { prompt, .. }, _) => prompt.input(input, &name),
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
            Self::Prompt { prompt, submit } if !prompt.field.text().trim().is_empty() => {
                DialogStep::Answered(submit(prompt.field.text().to_owned()))
            }
            Self::Picker { picker, pick, back } => match picker.list.selected() {
                Some(at) => DialogStep::Answered(pick(picker.shown[at])),
                None => back.map_or(DialogStep::Cancelled, DialogStep::Answered),
            },
            Self::Checklist { checklist, submit } => DialogStep::Answered(submit(checklist.ticks())),
            Self::Prompt { .. } | Self::Page { .. } => DialogStep::Cancelled,
        }
    }
}
