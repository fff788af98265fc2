//! What can lie over a tab: a question, a line to type, a list to pick from, or a page to read.

use crossterm::event::Event as Input;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::{Line, Span},
    widgets::Clear,
};

use super::{
    app::{App, Pointer},
    keymap,
    keymap::{Action, Motion},
    view::{Field, List, Pager, Row, fuzzy, panel, spread, text},
};

type Then<T> = Box<dyn FnOnce(&mut App, T)>;

pub enum Dialog {
    Confirm { question: String, below: Pager, yes: Then<()>, is_leaving: bool },
    Prompt { title: String, field: Field, submit: Then<String>, is_kept: bool },
    Picker(Box<Picker>),
    Page { title: String, pager: Pager },
}

pub struct Picker {
    title: String,
    field: Field,
    /// Each with a remark to show at its right.
    choices: Vec<(String, String)>,
    shown: Vec<usize>,
    list: List,
    pick: Then<usize>,
}

impl Dialog {
    pub fn confirm(question: impl Into<String>, yes: impl FnOnce(&mut App) + 'static) -> Self {
        Self::confirm_after(question.into(), Vec::new(), yes)
    }

    /// A question with something to read before answering.
    pub fn confirm_after(question: String, rows: Vec<Row>, yes: impl FnOnce(&mut App) + 'static) -> Self {
        Self::Confirm { question, below: Pager::new(rows), yes: Box::new(|app, ()| yes(app)), is_leaving: false }
    }

    /// Marks a question as standing between the person and the exit, so that Ctrl-C leaves anyway.
    pub fn on_leaving(mut self) -> Self {
        if let Self::Confirm { is_leaving, .. } = &mut self {
            *is_leaving = true;
        }
        self
    }

    pub fn prompt(title: &str, typed: &str, submit: impl FnOnce(&mut App, String) + 'static) -> Self {
        Self::Prompt { title: title.into(), field: Field::new(typed), submit: Box::new(submit), is_kept: false }
    }

    /// Marks what is typed as the person's own writing, to be kept as a draft if the console has to end.
    pub fn kept_as_draft(mut self) -> Self {
        if let Self::Prompt { is_kept, .. } = &mut self {
            *is_kept = true;
        }
        self
    }

    pub fn picker(title: &str, choices: Vec<(String, String)>, pick: impl FnOnce(&mut App, usize) + 'static) -> Self {
        let (shown, mut list) = ((0..choices.len()).collect(), List::default());
        list.resize(choices.len());
        Self::Picker(Box::new(Picker {
            title: title.into(),
            field: Field::default(),
            choices,
            shown,
            list,
            pick: Box::new(pick),
        }))
    }

    pub fn page(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self::Page { title: title.into(), pager: Pager::new(rows) }
    }

    pub fn help(app: &App) -> Self {
        let (theme, mut rows, mut section) = (&app.theme, Vec::new(), None);
        for binding in keymap::active(app.tab).filter(|binding| !binding.keys.is_empty()) {
            if section.replace(binding.tab) != Some(binding.tab) {
                rows.extend((!rows.is_empty()).then(Row::default));
                rows.push(Row::new([text(binding.tab.map_or("Everywhere", |tab| tab.name()), theme.heading)]));
            }
            let keys = binding.keys.split(' ').take(2).collect::<Vec<_>>().join(", ");
            let why = app.disabled_reason(binding.action).map(|why| text(format!("  {why}"), theme.muted));
            rows.push(
                Row::new([Span::raw(binding.about)].into_iter().chain(why))
                    .after(text(format!("{keys:<17}"), theme.accent)),
            );
        }
        Self::page("Keys", rows)
    }

    pub fn palette(app: &App) -> Self {
        let is_command = |binding: &&keymap::Binding| {
            !matches!(binding.action, Action::Move(_) | Action::Left | Action::Right | Action::Back | Action::Palette)
        };
        let bindings: Vec<_> = keymap::active(app.tab).filter(is_command).collect();
        let choices = bindings.iter().map(|binding| (binding.about.to_owned(), binding.key().to_owned())).collect();
        Self::picker("Commands", choices, move |app, at| app.perform(bindings[at].action))
    }

    pub fn keys(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Confirm { .. } => &[("y", "yes"), ("n", "no")],
            Self::Prompt { .. } => &[("enter", "done"), ("esc", "cancel")],
            Self::Picker(_) => &[("↑↓", "choose"), ("enter", "pick"), ("esc", "cancel")],
            Self::Page { .. } => &[("↑↓", "scroll"), ("esc", "close")],
        }
    }

    pub fn draw(&self, app: &App, frame: &mut Frame, within: Rect) {
        let theme = &app.theme;
        let mut window = |title: &str, height: usize| {
            let height = u16::try_from(height + 2).unwrap_or(u16::MAX);
            let area = within.centered(Constraint::Length(76), Constraint::Length(height));
            frame.render_widget(Clear, area);
            frame.buffer_mut().set_style(area, theme.base);
            panel(frame, theme, area, title, true)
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
            Self::Picker(picker) => {
                let inner = window(&picker.title, picker.choices.len().clamp(1, 16) + 1);
                let [top, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
                picker.field.draw(frame, theme, top, "type to narrow", true);
                picker.list.draw(frame, theme, below, true, 1, |at, width| {
                    let (choice, remark) = &picker.choices[picker.shown[at]];
                    vec![spread(Line::from(text(choice, Default::default())), text(remark, theme.muted), width)]
                });
            }
            Self::Page { title, pager } => {
                let inner = window(title, pager.height(width));
                pager.draw(frame, theme, inner, 0..0);
            }
        }
    }
}

impl App {
    pub fn dialog_input(&mut self, input: &Input, pointer: Option<Pointer>) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let key = input.as_key_event();
        let name = key.map(keymap::name).unwrap_or_default();
        let motion = match key.and_then(|key| keymap::action(self.tab, key)) {
            Some(Action::Move(motion)) => Some(motion),
            _ => None,
        };
        let is_click_on = |picker: &mut Picker| {
            pointer.is_some_and(|pointer| picker.list.point(pointer).is_some() && pointer.wheel == 0)
        };
        match (&mut dialog, name.as_str()) {
            (Dialog::Confirm { is_leaving: true, .. }, "ctrl-c") => return self.update(super::Event::Terminate),
            (_, "esc" | "ctrl-c")
            | (Dialog::Confirm { .. }, "n" | "q")
            | (Dialog::Page { .. }, "q" | "?" | "enter") => return,
            (Dialog::Confirm { .. }, "y") | (Dialog::Prompt { .. } | Dialog::Picker(_), "enter") => {
                return self.conclude(dialog);
            }
            (Dialog::Picker(picker), "up" | "ctrl-p") => picker.list.go(Motion::Up),
            (Dialog::Picker(picker), "down" | "ctrl-n") => picker.list.go(Motion::Down),
            (Dialog::Picker(picker), _) if pointer.is_some() => {
                if is_click_on(picker) {
                    return self.conclude(dialog);
                }
            }
            (Dialog::Picker(picker), _) => {
                if picker.field.input(input) {
                    picker.shown = fuzzy(picker.field.text(), picker.choices.iter().map(|(choice, _)| choice));
                    picker.list.restart(picker.shown.len());
                }
            }
            (Dialog::Prompt { field, .. }, _) => _ = field.input(input),
            (Dialog::Page { pager, .. } | Dialog::Confirm { below: pager, .. }, _) => {
                motion.into_iter().for_each(|motion| pager.go(motion));
                pointer.into_iter().for_each(|pointer| _ = pager.point(pointer));
            }
        }
        self.dialog = Some(dialog);
    }

    fn conclude(&mut self, dialog: Dialog) {
        match dialog {
            Dialog::Confirm { yes, .. } => yes(self, ()),
            Dialog::Prompt { field, submit, .. } if !field.text().trim().is_empty() => {
                submit(self, field.text().to_owned())
            }
            Dialog::Picker(picker) => {
                if let Some(at) = picker.list.selected() {
                    (picker.pick)(self, picker.shown[at]);
                }
            }
            _ => {}
        }
    }
}
