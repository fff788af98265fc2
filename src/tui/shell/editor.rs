//! Editing a note or a proposal, in place or in `$EDITOR`. Typed text is never dropped without asking.

use crossterm::event::Event as Input;
use ratatui::{layout::Rect, style::Style};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::Shell;
use crate::{
    sys::{display::is_active, editor::Draft, error::Result},
    tui::{
        command::Command,
        edit::{Subject, Target},
        keys,
        snapshot::Context,
        theme::Theme,
        view::{Dialog, Emphasis, Screen, edit_by_grapheme},
    },
};

/// The most bytes that the built-in editor opens. Past this, the text area is too slow.
const MAX_IN_PLACE: usize = 1 << 20;

pub fn save_external_edit(subject: Subject, edited: Result<(Vec<u8>, Draft)>) -> Command {
    Command::write(subject.touches(), move |snapshot| {
        let (content, draft) = edited?;
        draft.settle(subject.save(snapshot, content)).map(Command::Say)
    })
}

fn close() -> Command {
    Shell::command(|shell| shell.editor = None)
}

pub struct Editor {
    pub subject: Subject,
    area: TextArea<'static>,
}

impl Editor {
    pub const KEYS: &[(&str, &str)] = &[("ctrl-s", "save"), ("esc", "cancel"), ("ctrl-u", "undo"), ("ctrl-r", "redo")];

    /// Opens the subject at `line`, or says why it needs `$EDITOR`.
    pub fn open(subject: Subject, line: usize, theme: &Theme) -> Result<Self, &'static str> {
        let text = subject.base.text().replace("\r\n", "\n");
        if text.len() > MAX_IN_PLACE {
            return Err("This note is over 1 MB. Press E to edit it in your editor.");
        }
        if text.contains(|c| is_active(c) && !matches!(c, '\n' | '\t')) {
            return Err("This note has control characters, which would be invisible here. Press E for your editor.");
        }
        let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_line_number_style(theme.muted);
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(Style::new().reversed());
        area.set_max_histories(1_000);
        area.move_cursor(CursorMove::Jump(u16::try_from(line.saturating_sub(1)).unwrap_or(u16::MAX), 0));
        Ok(Self { subject, area })
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_changed(&self) -> bool {
        self.text() != self.subject.base.text().replace("\r\n", "\n")
    }

    pub fn input(&mut self, input: Input) -> Command {
        match (input.as_key_event().map(keys::name).as_deref(), input) {
            (Some("ctrl-s"), _) => return self.save(),
            (Some("esc" | "ctrl-c"), _) if self.is_changed() => {
                return Dialog::confirm("Discard your edit?", close()).on_leaving().into();
            }
            (Some("esc" | "ctrl-c"), _) => return close(),
            (_, Input::Paste(text)) => self.area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n")),
            (_, input) => edit_by_grapheme(&mut self.area, &input),
        };
        Command::None
    }

    /// Saves the text. The editor closes only if that succeeds.
    fn save(&self) -> Command {
        let (subject, text) = (self.subject.clone(), self.text());
        Command::write(subject.touches(), move |snapshot| {
            let content = subject.base.rewrite(&text)?;
            Ok(close().and(Command::Say(subject.save(snapshot, content)?)))
        })
    }

    pub fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let whose = match self.subject.target {
            Target::Note => "",
            Target::Pair(_) => "the merged fact for ",
            Target::Proposal(_) | Target::Question { .. } => "the proposal for ",
        };
        let mark = if self.is_changed() { " *" } else { "" };
        let title = format!("Editing {whose}{}{mark}", context.store().label(&self.subject.note));
        let inner = screen.panel(area, &title, Emphasis::On);
        if inner.width > 8 && inner.height > 0 {
            screen.put(inner, &self.area);
        }
    }
}
