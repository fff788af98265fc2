//! Renders changes as rows. Each old line stands with the new one that it became, and only there are words marked.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{Event, Tag};
use ratatui::style::Style;

use super::{
    pager::Row,
    spans::{raw, text},
};
use crate::{
    checks::gate::losses::Loss,
    ops::inbox::{Change, text_of},
    store::Store,
    sys::display::{count, marked},
    text::{
        diff::{self, Hunk},
        document::{Frontmatter, markdown},
        note::NoteId,
    },
    tui::theme::Theme,
};

const CONTEXT: usize = 2;
/// Lines shown of each side of a hunk, and characters of a line.
const MAX_LINES: usize = 2_000;
const MAX_LINE: usize = 10_000;
/// The shortest line that can count as moved. A shorter one may be in two places by chance.
const MIN_MOVED: usize = 20;

#[derive(Debug, Clone)]
pub struct PlacedHunk {
    /// The position of its change.
    pub change: usize,
    pub hunk: Hunk,
    pub rows: Range<usize>,
    /// The row of each of its old lines.
    pub old_rows: Vec<usize>,
}

/// Whether each file's diff opens with its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileNames {
    Shown,
    Hidden,
}

/// Renders the changes, and says where each hunk is. Any of `losses` that moved to another file becomes one line.
pub fn render(
    theme: &Theme,
    store: &Store,
    changes: &[Change],
    losses: &[(&NoteId, &Loss)],
    names: FileNames,
) -> (Vec<Row>, Vec<PlacedHunk>) {
    let (mut rows, mut placed) = (Vec::new(), Vec::new());
    for (at, change) in changes.iter().enumerate() {
        if names == FileNames::Shown {
            if at > 0 {
                rows.push(Row::default());
            }
            let kind = text(format!("  {}", change.kind().label()), theme.muted);
            rows.push(Row::new([text(store.label(&change.note), theme.heading), kind]));
        }
        let hunks = change.hunks();
        let old = Side::of(theme, text_of(&change.base), hunks.iter().map(|hunk| &hunk.old));
        let new = Side::of(theme, text_of(&change.content), hunks.iter().map(|hunk| &hunk.new));
        let moves = losses.iter().filter(|(note, loss)| **note == change.note && loss.to.is_some());
        let mut file = FileDiff {
            theme,
            rows: &mut rows,
            digits: old.lines.len().max(new.lines.len()).to_string().len().max(2),
            has_two_sides: change.base.is_some() && change.content.is_some(),
            moves: moves.map(|(_, loss)| *loss).collect(),
            old: &old,
            new: &new,
        };
        let mut shown = 0;
        for (number, hunk) in hunks.iter().enumerate() {
            let from = hunk.new.start.saturating_sub(CONTEXT).max(shown);
            if from > shown {
                file.remark("⋯");
            }
            file.context(hunk.old.start - (hunk.new.start - from), from..hunk.new.start);
            let start = file.rows.len();
            let old_rows = file.hunk(hunk, change.skipped.contains(&hunk.id));
            placed.push(PlacedHunk { change: at, hunk: hunk.clone(), rows: start..file.rows.len(), old_rows });
            shown = (hunk.new.end + CONTEXT).min(hunks.get(number + 1).map_or(new.lines.len(), |next| next.new.start));
            file.context(hunk.old.end, hunk.new.end..shown);
        }
    }
    (rows, placed)
}

/// The old or the new text.
struct Side<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    starts: Vec<usize>,
    marks: Marks,
    /// The lines that are in some hunk, trimmed.
    changed: HashSet<&'a str>,
}

impl<'a> Side<'a> {
    fn of<'b>(theme: &Theme, text: &'a str, hunks: impl Iterator<Item = &'b Range<usize>>) -> Self {
        let lines = diff::lines(text);
        let changed = hunks.flat_map(|hunk| &lines[hunk.clone()]).map(|line| line.trim()).collect();
        Self { text, starts: diff::offsets(&lines), marks: Marks::of(theme, text), changed, lines }
    }

    /// Whether a line of the other side only changed places.
    fn has_moved(&self, line: &str) -> bool {
        line.trim().len() >= MIN_MOVED && self.changed.contains(line.trim())
    }
}

/// How a line is drawn.
#[derive(Clone, Copy)]
struct LineStyle {
    sign: char,
    /// `None` leaves it the colours of its markdown.
    style: Option<Style>,
    changed_word: Style,
}

impl LineStyle {
    const UNCHANGED: Self = Self { sign: ' ', style: None, changed_word: Style::new() };

    fn flat(sign: char, style: Style) -> Self {
        Self { sign, style: Some(style), changed_word: style }
    }
}

struct FileDiff<'a> {
    theme: &'a Theme,
    rows: &'a mut Vec<Row>,
    digits: usize,
    has_two_sides: bool,
    moves: Vec<&'a Loss>,
    old: &'a Side<'a>,
    new: &'a Side<'a>,
}

impl FileDiff<'_> {
    fn remark(&mut self, words: &str) {
        self.rows.push(Row::styled(words, self.theme.muted).after(raw(" ".repeat(self.digits + 3))));
    }

    fn with_gutter(&self, row: Row, number: usize, look: LineStyle) -> Row {
        let gutter = text(format!("{:>1$} ", number + 1, self.digits), self.theme.muted);
        row.after(gutter).after(text(format!("{} ", look.sign), look.style.unwrap_or_default()))
    }

    fn line(&self, side: &Side, number: usize, words: &[Range<usize>], look: LineStyle) -> Row {
        let whole = side.lines[number];
        let content = whole.strip_suffix('\n').map_or(whole, |line| line.strip_suffix('\r').unwrap_or(line));
        let shown = &content[..content.floor_char_boundary(MAX_LINE)];
        let (mut spans, mut at) = (Vec::new(), side.starts[number]);
        for (piece, is_changed) in marked(shown, words) {
            for (span, mark) in side.marks.within(at..at + piece.len()) {
                let style = match look.style {
                    Some(_) if is_changed => look.changed_word,
                    Some(style) => style.add_modifier(mark.add_modifier),
                    None => mark,
                };
                spans.push(text(&side.text[span], style));
            }
            at += piece.len();
        }
        spans.extend((shown.len() < content.len()).then(|| text(" … (line cut)", self.theme.warn)));
        self.with_gutter(Row::new(spans), number, look)
    }

    fn context(&mut self, old_start: usize, new: Range<usize>) {
        for (from, to) in (old_start..).zip(new) {
            let row = self.line(self.new, to, &[], LineStyle::UNCHANGED);
            let halves = Box::new([Some(self.line(self.old, from, &[], LineStyle::UNCHANGED)), Some(row.clone())]);
            self.rows.push(Row { halves: Some(halves), ..row });
        }
    }

    fn push(&mut self, old: Option<Row>, new: Option<Row>) {
        if self.has_two_sides {
            self.rows.push(Row { halves: Some(Box::new([old, new])), ..Row::default() });
        } else {
            self.rows.extend(old.into_iter().chain(new));
        }
    }

    /// Returns the row of each old line.
    fn hunk(&mut self, hunk: &Hunk, is_skipped: bool) -> Vec<usize> {
        let (old, new) = (&self.old.lines[hunk.old.clone()], &self.new.lines[hunk.new.clone()]);
        if is_skipped {
            let mark = text(format!("{:>1$} ", "○", self.digits + 2), self.theme.warn);
            self.rows.push(Row::styled("skipped", self.theme.warn).after(mark));
        }
        if old.is_empty() && new.is_empty() {
            self.remark("No line differs: the file is empty, or only its encoding or mode changes.");
        } else if old.concat().lines().eq(new.concat().lines()) {
            self.remark("Only the line endings differ.");
        }
        let (mut old_rows, mut last_move) = (Vec::new(), None);
        for (from, to) in diff::paired_lines(&old[..old.len().min(MAX_LINES)], &new[..new.len().min(MAX_LINES)]) {
            let (from, to) = (from.map(|at| hunk.old.start + at), to.map(|at| hunk.new.start + at));
            let moved = from.filter(|_| to.is_none() && !is_skipped).and_then(|line| self.move_at(line));
            match (moved, from) {
                (Some(at), _) if last_move == Some(at) => {}
                (Some(at), Some(line)) => self.moved_away(self.moves[at], line),
                (None, Some(line)) if last_move.is_some() && to.is_none() && self.old.lines[line].trim().is_empty() => {
                }
                _ => self.pair(from, to, is_skipped),
            }
            last_move = moved;
            old_rows.extend(from.map(|_| self.rows.len().saturating_sub(1)));
        }
        let unshown = old.len().saturating_sub(MAX_LINES) + new.len().saturating_sub(MAX_LINES);
        if unshown > 0 {
            self.remark(&format!("and {}", count(unshown, "more line")));
        }
        old_rows
    }

    /// The position of the move that took an old line to another file.
    fn move_at(&self, line: usize) -> Option<usize> {
        let own = self.old.lines[line].trim();
        self.moves
            .iter()
            .position(|loss| (loss.line..=loss.last_line).contains(&(line + 1)) && loss.before.contains(own))
    }

    fn moved_away(&mut self, loss: &Loss, line: usize) {
        let look = LineStyle::flat('→', self.theme.accent);
        let row = self.with_gutter(Row::styled(format!("moved: {}", loss.summary), self.theme.accent), line, look);
        self.push(Some(row), None);
    }

    fn pair(&mut self, from: Option<usize>, to: Option<usize>, is_skipped: bool) {
        let theme = self.theme;
        let [gone, come] = from
            .zip(to)
            .map(|(from, to)| diff::changed_words(self.old.lines[from], self.new.lines[to]))
            .unwrap_or_default();
        let look = |usual: LineStyle, has_moved: bool, arrow: char| match has_moved {
            _ if is_skipped => LineStyle::flat(usual.sign, theme.muted),
            true if from.is_none() || to.is_none() => LineStyle::flat(arrow, theme.accent),
            _ => usual,
        };
        let removed = LineStyle { sign: '-', style: Some(theme.removed), changed_word: theme.removed_word };
        let added = LineStyle { sign: '+', style: Some(theme.added), changed_word: theme.added_word };
        let old =
            from.map(|at| self.line(self.old, at, &gone, look(removed, self.new.has_moved(self.old.lines[at]), '→')));
        let new = to.map(|at| self.line(self.new, at, &come, look(added, self.old.has_moved(self.new.lines[at]), '←')));
        self.push(old, new);
    }
}

/// A text with more bytes than this is left plain.
const MAX_MARKED_BYTES: usize = 512 << 10;

/// Highlights markdown as it is written: the styled spans of a text, in order. They do not overlap.
struct Marks(Vec<(Range<usize>, Style)>);

impl Marks {
    pub fn of(theme: &Theme, text: &str) -> Self {
        let start = Frontmatter::parse(text).end;
        let mut marks = vec![(0..start, theme.muted)];
        for (event, span) in markdown::events(if text.len() > MAX_MARKED_BYTES { &text[..start] } else { text }, start)
        {
            let style = match event {
                Event::Start(Tag::Heading { .. }) => theme.heading,
                Event::Start(Tag::Strong) => Style::new().bold(),
                Event::Start(Tag::Emphasis) => Style::new().italic(),
                Event::Start(Tag::Link { .. }) => theme.link,
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => theme.code,
                Event::Html(_) => theme.comment,
                _ => continue,
            };
            if marks.last().is_none_or(|(last, _)| last.end <= span.start) {
                marks.push((span, style));
            }
        }
        Self(marks)
    }

    /// Cuts a span of the text where its style changes.
    pub fn within(&self, span: Range<usize>) -> Vec<(Range<usize>, Style)> {
        let (mut pieces, mut at) = (Vec::new(), span.start);
        let later = &self.0[self.0.partition_point(|(mark, _)| mark.end <= span.start)..];
        for (mark, style) in later.iter().take_while(|(mark, _)| mark.start < span.end) {
            let (start, end) = (mark.start.max(at), mark.end.min(span.end));
            pieces.extend([(at..start, Style::new()), (start..end, *style)]);
            at = end;
        }
        pieces.push((at..span.end, Style::new()));
        pieces.retain(|(piece, _)| !piece.is_empty());
        pieces
    }
}
