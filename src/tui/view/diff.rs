//! Renders changes as rows. Each old sentence stands with the new one that it became, and only there are words marked.

use std::ops::Range;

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
        passages::{self, Pair, Passage},
    },
    tui::theme::Theme,
};

const CONTEXT: usize = 2;
/// Lines shown of each side of a hunk, and characters of a line.
const MAX_LINES: usize = 2_000;
const MAX_LINE: usize = 10_000;
const MAX_INDENT: usize = 12;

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
        let [old, new] = [&change.base, &change.content].map(|version| Side::of(theme, text_of(version)));
        let spans = Vec::from_iter(hunks.iter().map(|hunk| [old.shown(&hunk.old), new.shown(&hunk.new)]));
        let pairs = passages::of_hunks([old.text, new.text], &spans);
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
            let old_rows = file.hunk(hunk, &pairs[number], change.skipped.contains(&hunk.id));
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
}

impl<'a> Side<'a> {
    fn of(theme: &Theme, text: &'a str) -> Self {
        let lines = diff::lines(text);
        Self { text, starts: diff::offsets(&lines), marks: Marks::of(theme, text), lines }
    }

    /// The bytes of as many of these lines as are shown.
    fn shown(&self, lines: &Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end.min(lines.start + MAX_LINES)]
    }

    fn whole_line(&self, line: usize) -> Passage {
        Passage { span: self.starts[line]..self.starts[line + 1], ..Passage::default() }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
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

    /// `words` are the changed ones, by their place in the unwrapped passage.
    fn passage(&self, side: &Side, passage: &Passage, words: &[Range<usize>], look: LineStyle) -> Row {
        let mut pieces = Vec::new();
        for (joint, part) in passage.parts(side.text) {
            pieces.push((joint, Style::new()));
            pieces.extend(side.marks.within(part).into_iter().map(|(span, mark)| (&side.text[span], mark)));
        }
        let (mut spans, mut at) = (Vec::new(), 0);
        for (whole, mark) in pieces {
            let shown = &whole[..whole.floor_char_boundary(MAX_LINE - at)];
            let own = words[words.partition_point(|word| word.end <= at)..].iter();
            let own = own.take_while(|word| word.start < at + shown.len());
            let own = Vec::from_iter(own.map(|word| word.start.saturating_sub(at)..word.end - at));
            spans.extend(marked(shown, &own).into_iter().map(|(piece, is_changed)| match look.style {
                Some(_) if is_changed => text(piece, look.changed_word),
                Some(style) => text(piece, style.add_modifier(mark.add_modifier)),
                None => text(piece, mark),
            }));
            at += shown.len();
            if shown.len() < whole.len() {
                spans.push(text(" … (line cut)", self.theme.warn));
                break;
            }
        }
        let indent = raw(" ".repeat(passage.continues.unwrap_or(0).min(MAX_INDENT)));
        self.with_gutter(Row::new(spans), side.line_at(passage.span.start), look).after(indent)
    }

    fn context(&mut self, old_start: usize, new: Range<usize>) {
        for (from, to) in (old_start..).zip(new) {
            self.unchanged(&self.old.whole_line(from), &self.new.whole_line(to), LineStyle::UNCHANGED);
        }
    }

    fn unchanged(&mut self, old: &Passage, new: &Passage, look: LineStyle) {
        let row = self.passage(self.new, new, &[], look);
        let halves = Box::new([Some(self.passage(self.old, old, &[], look)), Some(row.clone())]);
        self.rows.push(Row { halves: Some(halves), ..row });
    }

    fn push(&mut self, old: Option<Row>, new: Option<Row>) {
        if self.has_two_sides {
            self.rows.push(Row { halves: Some(Box::new([old, new])), ..Row::default() });
        } else {
            self.rows.extend(old.into_iter().chain(new));
        }
    }

    /// Returns the row of each old line.
    fn hunk(&mut self, hunk: &Hunk, pairs: &[Pair], is_skipped: bool) -> Vec<usize> {
        let (old, new) = (&self.old.lines[hunk.old.clone()], &self.new.lines[hunk.new.clone()]);
        if is_skipped {
            let mark = text(format!("{:>1$} ", "○", self.digits + 2), self.theme.warn);
            self.rows.push(Row::styled("skipped", self.theme.warn).after(mark));
        }
        if old.is_empty() && new.is_empty() {
            self.remark("No line differs: the file is empty, or only its encoding or mode changes.");
        } else if old.concat().lines().eq(new.concat().lines()) {
            self.remark("Only the line endings differ.");
        } else if pairs.iter().all(|pair| self.has_same_words(pair)) && old.len().max(new.len()) <= MAX_LINES {
            self.remark("Only the wrapping or spacing differs.");
        }
        let (mut old_rows, mut last_move) = (Vec::new(), None);
        for pair @ [from, to] in pairs {
            let gone = from.as_ref().filter(|_| to.is_none() && !is_skipped);
            let moved = gone.and_then(|passage| self.move_of(passage));
            match (moved, gone) {
                (Some(at), _) if last_move == Some(at) => {}
                (Some(at), Some(gone)) => self.moved_away(self.moves[at], self.old.line_at(gone.span.start)),
                (None, Some(gone)) if last_move.is_some() && self.old.text[gone.span.clone()].trim().is_empty() => {}
                _ => self.pair(pair, is_skipped),
            }
            last_move = moved;
            if let Some(from) = from {
                old_rows.resize(
                    self.old.line_at(from.span.end - 1) + 1 - hunk.old.start,
                    self.rows.len().saturating_sub(1),
                );
            }
        }
        let unshown = old.len().saturating_sub(MAX_LINES) + new.len().saturating_sub(MAX_LINES);
        if unshown > 0 {
            self.remark(&format!("and {}", count(unshown, "more line")));
        }
        old_rows
    }

    /// The position of the move that took an old passage to another file.
    fn move_of(&self, passage: &Passage) -> Option<usize> {
        let (line, own) = (self.old.line_at(passage.span.start), self.old.text[passage.span.clone()].trim());
        self.moves
            .iter()
            .position(|loss| (loss.line..=loss.last_line).contains(&(line + 1)) && loss.before.contains(own))
    }

    fn moved_away(&mut self, loss: &Loss, line: usize) {
        let look = LineStyle::flat('→', self.theme.accent);
        let row = self.with_gutter(Row::styled(format!("moved: {}", loss.in_words()), self.theme.accent), line, look);
        self.push(Some(row), None);
    }

    fn has_same_words(&self, pair: &Pair) -> bool {
        matches!(pair, [Some(old), Some(new)] if old.unwrapped(self.old.text) == new.unwrapped(self.new.text))
    }

    fn pair(&mut self, pair: &Pair, is_skipped: bool) {
        let theme = self.theme;
        let [gone, come] = match pair {
            [Some(old), Some(new)] if self.has_same_words(pair) => {
                let style = is_skipped.then_some(theme.muted);
                return self.unchanged(old, new, LineStyle { sign: '~', style, ..LineStyle::UNCHANGED });
            }
            [Some(old), Some(new)] => diff::changed_words(&old.unwrapped(self.old.text), &new.unwrapped(self.new.text)),
            _ => Default::default(),
        };
        let look = |usual: LineStyle, passage: &Passage, arrow: char| match passage.has_moved {
            _ if is_skipped => LineStyle::flat(usual.sign, theme.muted),
            true => LineStyle::flat(arrow, theme.accent),
            false => usual,
        };
        let removed = LineStyle { sign: '-', style: Some(theme.removed), changed_word: theme.removed_word };
        let added = LineStyle { sign: '+', style: Some(theme.added), changed_word: theme.added_word };
        let old = pair[0].as_ref().map(|old| self.passage(self.old, old, &gone, look(removed, old, '→')));
        let new = pair[1].as_ref().map(|new| self.passage(self.new, new, &come, look(added, new, '←')));
        self.push(old, new);
    }
}

/// A text with more bytes than this is left plain.
const MAX_MARKED_BYTES: usize = 512 << 10;

/// Highlights markdown as it is written: the styled spans of a text, in order. They do not overlap.
pub struct Marks(Vec<(Range<usize>, Style)>);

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
