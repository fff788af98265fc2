//! Text being typed: a field of one line, and the keys of any text area.

use crossterm::event::{Event as Input, KeyCode, KeyModifiers};
use ratatui::{
    layout::{Position, Rect},
    text::Line,
};
use ratatui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{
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
            Input::Key(_) => edit_by_grapheme(&mut self.0, input),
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

/// The columns at which the grapheme that has the code point at `column` starts and ends.
fn around(line: &str, column: usize) -> (usize, usize) {
    let mut start = 0;
    for length in line.graphemes(true).map(|grapheme| grapheme.chars().count()) {
        if column < start + length {
            return (start, start + length);
        }
        start += length;
    }
    (start, start)
}

/// Hands the input to the area, and treats what looks like one character as one, though it may be several code points.
/// Returns whether the text changed.
pub fn edit_by_grapheme(area: &mut TextArea, input: &Input) -> bool {
    let Some(mut key) = input.as_key_event() else { return area.input(input.clone()) };
    if let KeyCode::Char(typed) = key.code
        && key.modifiers == KeyModifiers::CONTROL
    {
        key.code = KeyCode::Char(keys::latin(typed));
    }
    let (row, column) = (area.cursor().0, area.cursor().1);
    let line = &area.lines()[row];
    let (before, after) = (column - around(line, column.saturating_sub(1)).0, around(line, column).1 - column);
    match key.code {
        KeyCode::Backspace if before > 1 && key.modifiers.is_empty() && !area.is_selecting() => {
            step(area, CursorMove::Back, before);
            return area.delete_str(before);
        }
        KeyCode::Delete if after > 1 && key.modifiers.is_empty() && !area.is_selecting() => {
            return area.delete_str(after);
        }
        _ => {}
    }
    let has_changed = area.input(key);
    let (new_row, new_column) = (area.cursor().0, area.cursor().1);
    let (start, end) = around(&area.lines()[new_row], new_column);
    if !has_changed && start < new_column {
        match new_row == row && new_column > column {
            true => step(area, CursorMove::Forward, end - new_column),
            false => step(area, CursorMove::Back, new_column - start),
        }
    }
    has_changed
}

fn step(area: &mut TextArea, direction: CursorMove, times: usize) {
    for _ in 0..times {
        area.move_cursor(direction);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_emoji_or_an_accent_is_passed_and_deleted_whole() {
        use KeyCode::*;
        for (keys, expected) in [
            (&[End, Backspace][..], "e\u{301}👩‍💻"),
            (&[End, Left, Backspace], "e\u{301}🇸🇪"),
            (&[Right, Delete], "e\u{301}🇸🇪"),
            (&[Right, Right, Char('x')], "e\u{301}👩‍💻x🇸🇪"),
        ] {
            let mut area = TextArea::from(["e\u{301}👩‍💻🇸🇪"]);
            for key in keys {
                edit_by_grapheme(&mut area, &Input::Key((*key).into()));
            }
            assert_eq!(area.lines(), [expected]);
        }
    }
}
