//! What widgets draw on, and how panes share it.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Position, Rect},
    style::{Color, Style},
    text::Span,
    widgets::{Block, BorderType, Clear, Widget},
};

use crate::{
    sys::display::{clip, safe},
    tui::theme::Theme,
};

/// Whether a panel's border, or a list's selection, is drawn as having the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    On,
    Off,
}

impl Emphasis {
    pub fn when(condition: bool) -> Self {
        if condition { Self::On } else { Self::Off }
    }
}

pub struct Screen<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// Where the terminal's cursor is to be shown, if some field is being typed in.
    pub cursor: Option<Position>,
}

impl Screen<'_> {
    pub fn put(&mut self, area: Rect, widget: impl Widget) {
        widget.render(area, self.buffer);
    }

    pub fn clear(&mut self, area: Rect) {
        self.put(area, Clear);
        self.buffer.set_style(area, self.theme.base);
    }

    /// Shows in the last column of `area` where its lines stand among `total`, if some are hidden.
    pub fn scroll_bar(&mut self, area: Rect, top: usize, total: usize) {
        let height = usize::from(area.height);
        if total > height && area.width > 0 && height > 1 {
            let length = (height * height / total).max(1);
            let start = (top * (height - length) / (total - height)).min(height - length);
            for place in area.rows().skip(start).take(length) {
                self.buffer.set_string(area.right() - 1, place.y, "┃", self.theme.border);
            }
        }
    }

    /// Draws a titled border and returns the space inside.
    pub fn panel(&mut self, area: Rect, title: &str, emphasis: Emphasis) -> Rect {
        let (border, title_style) = match emphasis {
            Emphasis::On => (self.theme.accent, self.theme.accent.bold()),
            Emphasis::Off => (self.theme.border, Style::new().fg(Color::Reset).patch(self.theme.base).bold().not_dim()),
        };
        let title = format!(" {} ", clip(&safe(title), usize::from(area.width).saturating_sub(4)));
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border)
            .title(Span::styled(title, title_style));
        let inner = block.inner(area);
        self.put(area, block);
        inner
    }
}

/// Two panes side by side or, on a narrow terminal, one above the other.
pub fn split(area: Rect, first_percent: u16) -> [Rect; 2] {
    let shares = [Constraint::Percentage(first_percent), Constraint::Fill(1)];
    if area.width >= 70 { Layout::horizontal(shares).areas(area) } else { Layout::vertical(shares).areas(area) }
}

/// Cuts `height` lines off the top, and returns them and the rest.
pub fn cut_top(area: Rect, height: u16) -> [Rect; 2] {
    Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
}

/// Cuts `height` lines off the bottom, and returns the rest and them.
pub fn cut_bottom(area: Rect, height: u16) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area)
}

/// Cuts `width` columns off the left, and returns them and the rest.
pub fn cut_left(area: Rect, width: u16) -> [Rect; 2] {
    Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(area)
}

/// Cuts `width` columns off the right, and returns the rest and them.
pub fn cut_right(area: Rect, width: u16) -> [Rect; 2] {
    Layout::horizontal([Constraint::Fill(1), Constraint::Length(width)]).areas(area)
}
