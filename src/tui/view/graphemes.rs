//! Keys for a text area that treat what looks like one character as one, though it may be several code points.

use crossterm::event::{Event as Input, KeyCode, KeyModifiers};
use ratatui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;

use crate::tui::layouts;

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

/// Hands the input to the area. Returns whether the text changed.
pub fn input(area: &mut TextArea, input: &Input) -> bool {
    let Some(mut key) = input.as_key_event() else { return area.input(input.clone()) };
    if let KeyCode::Char(typed) = key.code
        && key.modifiers == KeyModifiers::CONTROL
    {
        key.code = KeyCode::Char(layouts::latin(typed));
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
                input(&mut area, &Input::Key((*key).into()));
            }
            assert_eq!(area.lines(), [expected]);
        }
    }
}
