//! Keys and the mouse as the console names them, and the binding of a key to an action. A key of another alphabet is
//! named as on a Latin keyboard, so that commands work without switching layouts.

use std::borrow::Cow;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

/// One row of a key table. The tables feed dispatch, the footer, help, the palette and the docs.
#[derive(Debug, Clone)]
pub struct Binding<A> {
    /// The keys, separated by spaces. The first is the one that is shown; with none, only the palette has the action.
    pub keys: &'static str,
    pub action: A,
    /// The action's word in the footer. If it is empty, the footer leaves the action out.
    pub label: &'static str,
    pub about: Cow<'static, str>,
}

/// Keys and their words, for the footer of a screen that has no key table.
pub type KeyHints = &'static [(&'static str, &'static str)];

pub const fn bind<A>(keys: &'static str, action: A, label: &'static str, about: &'static str) -> Binding<A> {
    Binding { keys, action, label, about: Cow::Borrowed(about) }
}

impl<A> Binding<A> {
    pub fn key(&self) -> &str {
        self.keys.split(' ').next().unwrap_or_default()
    }

    pub fn with_action<B>(&self, action: B) -> Binding<B> {
        Binding { keys: self.keys, action, label: self.label, about: self.about.clone() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

/// The keys that every tab has, and that each applies to its own panes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Move(Motion),
    Left,
    Right,
    Back,
}

/// A click or a turn of the wheel.
#[derive(Debug, Clone, Copy)]
pub struct Pointer {
    pub at: Position,
    /// Lines to scroll; 0 for a click.
    pub wheel: isize,
}

impl Pointer {
    pub fn of(mouse: MouseEvent) -> Option<Self> {
        let wheel = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => 0,
            MouseEventKind::ScrollUp => -3,
            MouseEventKind::ScrollDown => 3,
            _ => return None,
        };
        Some(Self { at: Position::new(mouse.column, mouse.row), wheel })
    }

    pub fn is_click(self) -> bool {
        self.wheel == 0
    }
}

impl Motion {
    /// The position after this motion from `at`. The caller applies the upper limit.
    pub fn apply(self, at: usize, page: usize) -> usize {
        let page = page.saturating_sub(1).max(1);
        match self {
            Self::Up => at.saturating_sub(1),
            Self::Down => at.saturating_add(1),
            Self::PageUp => at.saturating_sub(page),
            Self::PageDown => at.saturating_add(page),
            Self::Top => 0,
            Self::Bottom => usize::MAX,
        }
    }
}

/// A key as the table writes it.
pub fn name(key: KeyEvent) -> String {
    // Enter, typed before the console had the terminal, arrives as a line feed.
    if key.code == KeyCode::Char('j') && key.modifiers == KeyModifiers::CONTROL {
        return "enter".into();
    }
    let base = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(c) => latin(c).to_string(),
        KeyCode::BackTab => "shift-tab".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")];
    held.iter().filter(|(modifier, _)| key.modifiers.contains(*modifier)).map(|(_, prefix)| *prefix).collect::<String>()
        + &base
}

const LATIN: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,.";

/// What the keys of [`LATIN`] type in other layouts. A space stands for a key that types no letter there.
const LAYOUTS: [&str; 7] = [
    "йцукенгшщзхъфывапролджэячсмитьбю",
    "           ї і        є         ",
    " ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ  ",
    "  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ",
    "ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوز",
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ  ",
    "ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใ",
];

pub fn latin(typed: char) -> char {
    if typed.is_ascii() {
        return typed;
    }
    let lower = typed.to_lowercase().next().unwrap_or(typed);
    let position = LAYOUTS.iter().find_map(|layout| layout.chars().position(|letter| letter == lower));
    match position.and_then(|at| LATIN.chars().nth(at)) {
        Some(';') if typed != lower => ':',
        Some(key) if typed != lower => key.to_ascii_uppercase(),
        Some(key) => key,
        None => typed,
    }
}

pub fn is_cyrillic(typed: char) -> bool {
    ('\u{400}'..='\u{4ff}').contains(&typed)
}

/// On a Cyrillic layout, the key for `/` and `?` types `.` and `,`.
pub fn latin_punctuation(typed: char) -> char {
    match typed {
        '.' => '/',
        ',' => '?',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_has_every_key_in_its_place() {
        for layout in LAYOUTS {
            assert_eq!(layout.chars().count(), LATIN.len(), "{layout}");
        }
        assert_eq!(String::from_iter("ойПЖіξחㅓé".chars().map(latin)), "jqG:sjjjé");
    }
}
