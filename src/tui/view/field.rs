//! One line of text being typed.

use crossterm::event::Event as Input;
use ratatui::{
    layout::{Position, Rect},
    text::Line,
};
use ratatui_textarea::{CursorMove, TextArea};
use unicode_width::UnicodeWidthStr;

use super::{
    graphemes,
    screen::Screen,
    spans::{raw, text},
};
use crate::{
    sys::display::{one_line, safe},
    tui::keys,
};

#[derive(Default)]
pub struct Field(Box<TextArea<'static>>);

impl Field {
    pub fn new(typed: &str) -> Self {
        let mut area = TextArea::new(vec![typed.to_owned()]);
        area.move_cursor(CursorMove::End);
        Self(Box::new(area))
    }

    pub fn text(&self) -> &str {
        self.0.lines().first().map_or("", String::as_str)
    }

    /// Whether a key is one that a field passes on to the screen around it.
    pub fn passes_on(input: &Input) -> bool {
        let passed = ["enter", "esc", "tab", "shift-tab", "up", "down", "pageup", "pagedown", "ctrl-c", "ctrl-m"];
        input.as_key_event().is_some_and(|key| passed.contains(&keys::name(key).as_str()))
    }

    /// Returns whether the text changed.
    pub fn input(&mut self, input: &Input) -> bool {
        match input {
            _ if Self::passes_on(input) => false,
            Input::Key(key) if keys::name(*key) == "ctrl-u" => self.0.delete_line_by_head(),
            Input::Key(_) => graphemes::input(&mut self.0, input),
            Input::Paste(pasted) => self.0.insert_str(one_line(pasted)),
            _ => false,
        }
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect, placeholder: &str, is_focused: bool) {
        let theme = screen.theme;
        let cursor = self.text().char_indices().nth(self.0.cursor().1).map_or(self.text().len(), |(at, _)| at);
        let (mut before, room) = (&self.text()[..cursor], usize::from(area.width).saturating_sub(4));
        before = &before[before.ceil_char_boundary(before.len().saturating_sub(4 * room))..];
        while safe(before).width() > room {
            before = &before[before.ceil_char_boundary(1)..];
        }
        let shown = match self.text() {
            "" => text(placeholder, theme.muted),
            whole => raw(&whole[cursor - before.len()..]),
        };
        screen.put(area, Line::from(vec![text(" › ", theme.accent), shown]));
        if is_focused && area.width > 3 && area.height > 0 {
            screen.cursor = Some(Position::new(area.x + 3 + safe(before).width() as u16, area.y));
        }
    }
}
