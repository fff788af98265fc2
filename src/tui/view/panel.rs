//! Bordered panes, and how they share the screen.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style},
    text::Span,
    widgets::{Block, BorderType},
};

use super::{
    pager::{Pager, Row},
    spans::text,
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

/// Draws a titled border and returns the space inside.
pub fn panel(frame: &mut Frame, theme: &Theme, area: Rect, title: &str, emphasis: Emphasis) -> Rect {
    let (border, title_style) = if emphasis == Emphasis::On {
        (theme.accent, theme.accent.bold())
    } else {
        (theme.border, Style::new().fg(Color::Reset).patch(theme.base).bold().not_dim())
    };
    let title = format!(" {} ", clip(&safe(title), usize::from(area.width).saturating_sub(4)));
    let block =
        Block::bordered().border_type(BorderType::Rounded).border_style(border).title(Span::styled(title, title_style));
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

/// What an empty pane says: why it is empty, and what to do next.
pub fn explain(frame: &mut Frame, theme: &Theme, area: Rect, paragraphs: &[&str]) {
    let rows = paragraphs
        .iter()
        .enumerate()
        .map(|(at, words)| Row::new([text(words, if at == 0 { Style::new() } else { theme.muted })]));
    Pager::new(rows.collect()).draw(frame, theme, area, 0..0);
}

/// Two panes side by side or, on a narrow terminal, one above the other.
pub fn split(area: Rect, first_percent: u16) -> [Rect; 2] {
    let shares = [Constraint::Percentage(first_percent), Constraint::Fill(1)];
    if area.width >= 70 { Layout::horizontal(shares).areas(area) } else { Layout::vertical(shares).areas(area) }
}
