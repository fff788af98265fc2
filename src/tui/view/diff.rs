//! Renders changes as rows, with the changed words marked.

use std::ops::Range;

use ratatui::style::Style;

use super::{pager::Row, spans::text};
use crate::{
    ops::inbox::{Change, text_of},
    store::Store,
    sys::display::{count, marked},
    text::{diff, diff::Hunk},
    tui::theme::Theme,
};

const CONTEXT: usize = 2;
/// Lines shown of each side of a hunk, and characters of a line.
const MAX_LINES: usize = 2_000;
const MAX_LINE: usize = 10_000;

#[derive(Debug, Clone)]
pub struct PlacedHunk {
    /// The position of its change.
    pub change: usize,
    pub hunk: Hunk,
    pub rows: Range<usize>,
}

/// Whether each file's diff opens with its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileNames {
    Shown,
    Hidden,
}

pub fn render(theme: &Theme, store: &Store, changes: &[Change], names: FileNames) -> (Vec<Row>, Vec<PlacedHunk>) {
    let (mut rows, mut placed) = (Vec::new(), Vec::new());
    for (at, change) in changes.iter().enumerate() {
        if names == FileNames::Shown {
            if at > 0 {
                rows.push(Row::default());
            }
            rows.push(Row::new([
                text(store.label(&change.note), theme.heading),
                text(format!("  {}", change.kind().label()), theme.muted),
            ]));
        }
        let (old, new) = (diff::lines(text_of(&change.base)), diff::lines(text_of(&change.content)));
        let mut file = FileDiff { theme, rows: &mut rows, digits: old.len().max(new.len()).to_string().len().max(2) };
        let (hunks, mut shown) = (change.hunks(), 0);
        for (number, hunk) in hunks.iter().enumerate() {
            let from = hunk.new.start.saturating_sub(CONTEXT).max(shown);
            if from > shown {
                file.remark("⋯");
            }
            file.context(&new, from..hunk.new.start);
            let start = file.rows.len();
            file.hunk(&old, &new, hunk, change.skipped.contains(&hunk.id));
            placed.push(PlacedHunk { change: at, hunk: hunk.clone(), rows: start..file.rows.len() });
            shown = (hunk.new.end + CONTEXT).min(hunks.get(number + 1).map_or(new.len(), |next| next.new.start));
            file.context(&new, hunk.new.end..shown);
        }
    }
    (rows, placed)
}

struct FileDiff<'a> {
    theme: &'a Theme,
    rows: &'a mut Vec<Row>,
    digits: usize,
}

impl FileDiff<'_> {
    fn remark(&mut self, words: &str) {
        self.rows
            .push(Row::new([text(words, self.theme.muted)]).after(text(" ".repeat(self.digits + 3), Style::new())));
    }

    fn line(&mut self, number: usize, sign: char, content: &str, words: &[Range<usize>], styles: [Style; 2]) {
        let content = content.strip_suffix('\n').map_or(content, |line| line.strip_suffix('\r').unwrap_or(line));
        let shown = &content[..content.floor_char_boundary(MAX_LINE)];
        let spans =
            marked(shown, words).into_iter().map(|(piece, is_changed)| text(piece, styles[usize::from(is_changed)]));
        let row = Row::new(spans.chain((shown.len() < content.len()).then(|| text(" … (line cut)", self.theme.warn))));
        let gutter = text(format!("{:>1$} ", number + 1, self.digits), self.theme.muted);
        self.rows.push(row.after(gutter).after(text(format!("{sign} "), styles[0])));
    }

    fn context(&mut self, lines: &[&str], range: Range<usize>) {
        for number in range {
            self.line(number, ' ', lines[number], &[], [Style::new(); 2]);
        }
    }

    fn hunk(&mut self, old: &[&str], new: &[&str], hunk: &Hunk, is_skipped: bool) {
        let theme = self.theme;
        let texts = [old[hunk.old.clone()].concat(), new[hunk.new.clone()].concat()];
        if is_skipped {
            self.rows.push(
                Row::new([text("skipped", theme.warn)])
                    .after(text(format!("{:>1$} ", "○", self.digits + 2), theme.warn)),
            );
        }
        if texts[0].is_empty() && texts[1].is_empty() {
            self.remark("No line differs: the file is empty, or only its encoding or mode changes.");
        } else if texts[0].lines().eq(texts[1].lines()) {
            self.remark("Only the line endings differ.");
        }
        let words = diff::changed_words(&texts[0], &texts[1]);
        let sides = [
            (old, &hunk.old, '-', [theme.removed, theme.removed_word]),
            (new, &hunk.new, '+', [theme.added, theme.added_word]),
        ];
        for ((lines, range, sign, styles), words) in sides.into_iter().zip(words) {
            let (styles, mut start) = (if is_skipped { [theme.muted; 2] } else { styles }, 0);
            for number in range.clone().take(MAX_LINES) {
                let own = words
                    .iter()
                    .filter(|word| word.end > start)
                    .map(|word| word.start.saturating_sub(start)..word.end - start);
                self.line(number, sign, lines[number], &own.collect::<Vec<_>>(), styles);
                start += lines[number].len();
            }
            if range.len() > MAX_LINES {
                self.remark(&format!("and {}", count(range.len() - MAX_LINES, "more line")));
            }
        }
    }
}
