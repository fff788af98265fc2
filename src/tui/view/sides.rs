//! The three-way view: versions of a text beside each other, with the words marked that set each apart.

use std::cell::RefCell;

use ratatui::{
    layout::{Constraint, Layout, Rect},
    style::Style,
};

use super::{
    pager::{Pager, Row},
    screen::{Emphasis, Screen},
    spans::text,
};
use crate::{sys::display::marked, text::diff, tui::keys::Motion};

pub struct ComparedText<'a> {
    pub title: String,
    pub own: Option<&'a str>,
    /// The text that it is compared with.
    pub against: Option<&'a str>,
    /// What to show if `own` is `None`.
    pub absent: &'a str,
    pub is_kept: bool,
    /// Whether the words that differ are marked as removed, and not as added.
    pub is_old: bool,
}

/// One pager for each side, so that a long text can be scrolled.
#[derive(Default)]
pub struct SideBySide([RefCell<Pager>; 4]);

impl SideBySide {
    pub fn go(&self, motion: Motion) {
        for pager in &self.0 {
            pager.borrow().go(motion);
        }
    }

    /// How many rows these texts want, with their frames.
    pub fn height(texts: &[ComparedText], width: u16) -> u16 {
        let is_beside = are_beside(texts.len(), width);
        let inner = (if is_beside { width / texts.len().max(1) as u16 } else { width }).saturating_sub(4);
        let height_of =
            |side: &ComparedText| Pager::new(words(side.own.unwrap_or_default(), None, Style::new())).height(inner);
        let heights = texts.iter().map(|side| height_of(side).min(200) as u16 + 2);
        if is_beside { heights.max().unwrap_or(0) } else { heights.sum() }
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect, sides: Vec<ComparedText>) {
        let theme = screen.theme;
        let shares = vec![Constraint::Fill(1); sides.len()];
        let areas =
            if are_beside(sides.len(), area.width) { Layout::horizontal(shares) } else { Layout::vertical(shares) }
                .split(area);
        for ((side, area), pager) in sides.into_iter().zip(areas.iter()).zip(&self.0) {
            let title = format!("{}{}", side.title, if side.is_kept { " ✓" } else { "" });
            let inner = screen.panel(*area, &title, Emphasis::when(side.is_kept));
            let style = if side.is_old { theme.removed_word } else { theme.added_word };
            pager.borrow_mut().replace(match side.own {
                Some(own) => words(own, side.against, style),
                None => vec![Row::styled(side.absent, theme.muted)],
            });
            pager.borrow().draw(screen, inner);
        }
    }
}

fn are_beside(sides: usize, width: u16) -> bool {
    usize::from(width) >= 26 * sides
}

/// A text with the words marked that `against` lacks.
fn words(own: &str, against: Option<&str>, style: Style) -> Vec<Row> {
    let own = &own[..own.floor_char_boundary(20_000)];
    let [changed, _] = against.map(|against| diff::changed_words(own, against)).unwrap_or_default();
    let (mut rows, mut row) = (Vec::new(), Row::default());
    for (piece, is_changed) in marked(own, &changed) {
        for part in piece.split_inclusive('\n') {
            row.spans.push(text(part.trim_end_matches(['\r', '\n']), if is_changed { style } else { Style::new() }));
            rows.extend(part.ends_with('\n').then(|| std::mem::take(&mut row)));
        }
    }
    rows.push(row);
    rows
}
