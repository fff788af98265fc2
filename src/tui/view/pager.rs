//! Styled text that wraps and scrolls: notes, diffs and help.

use std::{
    cell::{Cell, Ref, RefCell},
    ops::Range,
};

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{
    screen::{Emphasis, Screen},
    spans::{fit, raw, text},
};
use crate::tui::keys::{Motion, Pointer};

/// From this width on, a row with halves is drawn in two columns.
const TWO_COLUMNS: usize = 110;

/// One line before wrapping.
#[derive(Debug, Clone, Default)]
pub struct Row {
    /// Shown before the first wrapped line.
    pub lead: Vec<Span<'static>>,
    /// Shown before each later wrapped line; by default, space as wide as the lead.
    pub hang: Option<Vec<Span<'static>>>,
    pub spans: Vec<Span<'static>>,
    /// The line of the file that it shows, or 0.
    pub source: usize,
    /// The row as two columns. In a narrow pane the row itself is shown or, if it is blank, one half under the other.
    pub halves: Option<Box<[Option<Row>; 2]>>,
}

impl Row {
    pub fn new(spans: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self { spans: spans.into_iter().collect(), ..Self::default() }
    }

    pub fn plain(words: impl AsRef<str>) -> Self {
        Self::new([raw(words)])
    }

    pub fn styled(words: impl AsRef<str>, style: Style) -> Self {
        Self::new([text(words, style)])
    }

    /// Adds to the lead, which stands before the text.
    pub fn after(mut self, lead: Span<'static>) -> Self {
        self.lead.push(lead);
        self
    }

    fn lines(&self, width: usize) -> Vec<Line<'static>> {
        match self.halves.as_deref() {
            Some(halves) if width >= TWO_COLUMNS => {
                let half = (width - 3) / 2;
                let [left, right] =
                    halves.each_ref().map(|row| row.as_ref().map(|row| row.wrap(half)).unwrap_or_default());
                let join = |at: usize| {
                    let mut line = left.get(at).cloned().unwrap_or_default();
                    line.push_span(" ".repeat((half + 1).saturating_sub(line.width())));
                    line.push_span(Span::styled("│ ", Style::new().dim()));
                    line.extend(right.get(at).into_iter().flat_map(|right| right.spans.clone()));
                    line
                };
                (0..left.len().max(right.len())).map(join).collect()
            }
            Some(halves) if self.lead.is_empty() => halves.iter().flatten().flat_map(|half| half.wrap(width)).collect(),
            _ => self.wrap(width),
        }
    }

    fn wrap(&self, width: usize) -> Vec<Line<'static>> {
        let indent: usize = self.lead.iter().map(Span::width).sum();
        let hang = self.hang.clone().unwrap_or_else(|| vec![Span::raw(" ".repeat(indent))]);
        let room = width.saturating_sub(indent.max(hang.iter().map(Span::width).sum())).max(4);
        let (mut lines, mut line, mut used) = (Vec::new(), self.lead.clone(), 0);
        let mut put = |piece: &str, span: &Span, needs: usize| {
            if used > 0 && used + needs > room {
                lines.push(Line::from(std::mem::replace(&mut line, hang.clone())));
                used = 0;
            }
            match line.last_mut() {
                Some(last) if used > 0 && last.style == span.style => last.content.to_mut().push_str(piece),
                _ => line.push(Span::styled(piece.to_owned(), span.style)),
            }
            used += piece.width();
        };
        for (at, span) in self.spans.iter().enumerate() {
            let mut words = span.content.split_inclusive(' ').peekable();
            while let Some(word) = words.next() {
                // Punctuation after a link or code span stays with it, as does a word after a no-break space.
                let next = self.spans.get(at + 1).filter(|_| words.peek().is_none() && !word.ends_with(' '));
                let tail = next.and_then(|next| next.content.split(' ').next()).unwrap_or_default();
                let tail = if tail.starts_with('\u{a0}') { tail.width() } else { tail.width().min(3) };
                match word.trim_end().width() {
                    0 => put(word, span, 0),
                    needs if needs <= room => put(word, span, (needs + tail).min(room)),
                    _ => {
                        for grapheme in word.graphemes(true) {
                            put(grapheme, span, grapheme.trim_end().width());
                        }
                    }
                }
            }
        }
        lines.push(Line::from(line));
        lines
    }
}

/// Where the text is scrolled to depends on the size of the pane, so it is settled while drawing.
#[derive(Debug, Default)]
pub struct Pager {
    rows: Vec<Row>,
    /// The rows as wrapped to `width`. Each line has the position of its row.
    wrapped: RefCell<Vec<(usize, Line<'static>)>>,
    width: Cell<Option<u16>>,
    top: Cell<usize>,
    wanted: Cell<Option<(usize, usize)>>,
    area: Cell<Rect>,
}

impl Pager {
    pub fn new(rows: Vec<Row>) -> Self {
        Self { rows, ..Self::default() }
    }

    /// Shows other text at the same position.
    pub fn replace(&mut self, rows: Vec<Row>) {
        (self.rows, self.wrapped) = (rows, RefCell::default());
        self.width.set(None);
    }

    fn wrapped(&self, width: u16) -> Ref<'_, [(usize, Line<'static>)]> {
        if self.width.replace(Some(width)) != Some(width) {
            let lines = |(at, row): (usize, &Row)| row.lines(width.into()).into_iter().map(move |line| (at, line));
            self.wrapped.replace(self.rows.iter().enumerate().flat_map(lines).collect());
        }
        Ref::map(self.wrapped.borrow(), Vec::as_slice)
    }

    pub fn height(&self, width: u16) -> usize {
        self.wrapped(width).len()
    }

    pub fn go(&self, motion: Motion) {
        let page = usize::from(self.area.get().height);
        self.top.set(motion.apply(self.top.get(), page).min(self.wrapped.borrow().len().saturating_sub(page)));
    }

    /// Scrolls by the wheel. If the pointer was on the text, returns the row under it.
    pub fn point(&self, pointer: Pointer) -> Option<usize> {
        let area = Some(self.area.get()).filter(|area| area.contains(pointer.at))?;
        self.top.set(self.top.get().saturating_add_signed(pointer.wheel));
        let under = self.wrapped.borrow().get(self.top.get() + usize::from(pointer.at.y - area.y)).map(|(row, _)| *row);
        Some(under.unwrap_or(self.rows.len()))
    }

    /// Scrolls as little as brings these rows into view.
    pub fn reveal(&self, rows: Range<usize>) {
        self.wanted.set(Some((rows.start, rows.end)));
    }

    /// The row that shows a line of the file.
    pub fn row_of(&self, line: usize) -> usize {
        let source = self.rows.iter().map(|row| row.source).rfind(|source| (1..=line).contains(source));
        self.rows.iter().position(|row| Some(row.source) == source).unwrap_or(0)
    }

    /// Scrolls a line of the file to near the top.
    pub fn reveal_source(&self, line: usize) {
        self.reveal(self.row_of(line)..self.rows.len());
    }

    /// The line of the file at the top of the pane.
    pub fn top_source(&self) -> usize {
        let row = self.wrapped.borrow().get(self.top.get()).map_or(0, |(row, _)| *row);
        self.rows.iter().skip(row).map(|row| row.source).find(|line| *line > 0).unwrap_or(1)
    }

    /// The rows that are at least partly on screen.
    pub fn visible(&self) -> Range<usize> {
        let (wrapped, top) = (self.wrapped.borrow(), self.top.get());
        let row = |line: usize| wrapped.get(line).map_or(self.rows.len(), |(row, _)| *row);
        row(top)..row((top + usize::from(self.area.get().height)).saturating_sub(1)) + 1
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect) {
        self.draw_marked(screen, area, 0..0);
    }

    pub fn draw_panel(&self, screen: &mut Screen, area: Rect, title: &str, emphasis: Emphasis) {
        let inner = screen.panel(area, title, emphasis);
        self.draw(screen, inner);
    }

    /// As [`Self::draw`], but until it is scrolled, the longest rows are cut short so that every row shows.
    pub fn draw_every_row(&self, screen: &mut Screen, area: Rect) {
        let (width, height) = (area.width.saturating_sub(2), usize::from(area.height));
        let wrapped = self.wrapped(width);
        let rows = || wrapped.chunk_by(|a, b| a.0 == b.0);
        let fits = |most: &usize| rows().map(|row| row.len().min(*most)).sum::<usize>() <= height;
        let most = (1..=height).rev().find(fits).filter(|_| self.top.get() == 0 && wrapped.len() > height);
        let Some(most) = most else {
            drop(wrapped);
            return self.draw(screen, area);
        };
        let lines = rows().flat_map(|row| {
            row.iter().take(most).enumerate().map(move |(at, (_, line))| {
                let mut line = line.clone();
                line.extend((at + 1 == most && row.len() > most).then(|| raw("…")));
                fit(line, width.into())
            })
        });
        for (mut line, place) in lines.zip(area.rows()) {
            line.spans.insert(0, raw(" "));
            screen.put(place, line);
        }
        self.area.set(area);
        screen.scroll_bar(area, 0, wrapped.len());
    }

    /// Draws with a margin on each side: the left one marks `marked`, and the right one is the scroll bar.
    pub fn draw_marked(&self, screen: &mut Screen, area: Rect, marked: Range<usize>) {
        const CONTEXT: usize = 2;
        let (wrapped, height) = (self.wrapped(area.width.saturating_sub(2)), usize::from(area.height));
        let (total, mut top) = (wrapped.len(), self.top.get());
        if let Some((from, to)) = self.wanted.take() {
            let [start, end] = [from, to].map(|row| wrapped.partition_point(|(other, _)| *other < row));
            top = top.max((end + CONTEXT).saturating_sub(height)).min(start.saturating_sub(CONTEXT.min(height / 3)));
        }
        top = top.min(total.saturating_sub(height));
        self.top.set(top);
        self.area.set(area);
        for ((row, line), place) in wrapped[top..].iter().zip(area.rows()) {
            let mut line = line.clone();
            line.spans.insert(0, text(if marked.contains(row) { "▌" } else { " " }, screen.theme.accent));
            screen.put(place, line);
        }
        screen.scroll_bar(area, top, total);
    }
}

/// Draws what an empty pane says: why it is empty and, muted, what to do next.
pub fn explain(screen: &mut Screen, area: Rect, paragraphs: &[&str]) {
    let style = |at| if at == 0 { Style::new() } else { screen.theme.muted };
    let rows = paragraphs.iter().enumerate().map(|(at, words)| Row::styled(words, style(at)));
    Pager::new(rows.collect()).draw(screen, area);
}
