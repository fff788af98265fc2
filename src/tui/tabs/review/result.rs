//! The file that a move takes text from, as it will read with the moves that are ticked.

use std::ops::Range;

use itertools::Itertools;

use crate::{
    ops::inbox::{Move, MoveEdit, Proposal, text_of},
    sys::{display::clip, order::Ordered},
    text::document::markdown::Lines,
    tui::{prelude::*, view::diff::Marks},
};

/// Characters shown of a line.
const MAX_LINE: usize = 10_000;

/// A row for each line, and the rows at which `shown` makes its first edit. Lines that the ticked moves write are marked
/// `+`, and those that `shown` would take if it were ticked are marked `−`.
pub fn rows(theme: &Theme, proposal: &Proposal, shown: &Move) -> Option<(Vec<Row>, Range<usize>)> {
    let change = proposal.changes.iter().find(|change| change.note == *shown.source())?;
    let (old, new) = (text_of(&change.base), text_of(&change.content));
    let is_here = |edit: &&MoveEdit| edit.note == change.note;
    let ticked = proposal.moves.iter().filter(|one| !one.skipped).flat_map(|one| &one.edits);
    let made = ticked.filter(is_here).unique().ordered_by_key(|edit| (edit.span.start, edit.span.end)).collect_vec();

    let (old_lines, breaks) = (Lines::new(old), |text: &str| text.matches('\n').count());
    let taken = |edit: &MoveEdit| old.get(edit.span.clone()).unwrap_or_default();
    // How many lines the first so many edits add, less those that they take.
    let mut shifts = vec![0];
    for edit in &made {
        shifts.push(shifts[shifts.len() - 1] + breaks(&edit.text) as isize - breaks(taken(edit)) as isize);
    }
    let place = |edit: &MoveEdit, words: &str| {
        let earlier =
            made.partition_point(|other| (other.span.start, other.span.end) < (edit.span.start, edit.span.end));
        let start = old_lines.number(edit.span.start).saturating_sub(1).saturating_add_signed(shifts[earlier]);
        start..start + words.lines().count()
    };
    let mut signs = vec![None; new.lines().count()];
    let written = made.iter().map(|edit| (place(edit, &edit.text), ("+", theme.added)));
    let own = || shown.edits.iter().filter(is_here);
    let offered = own().filter(|_| shown.skipped).map(|edit| (place(edit, taken(edit)), ("−", theme.warn)));
    for (lines, sign) in offered.chain(written) {
        signs.iter_mut().take(lines.end).skip(lines.start).for_each(|line| *line = Some(sign));
    }

    let (marks, digits, mut start) = (Marks::of(theme, new), signs.len().to_string().len(), 0);
    let mut rows = Vec::new();
    for ((line, sign), number) in new.split_inclusive('\n').zip(signs).zip(1..) {
        let (sign, style) = sign.unwrap_or((" ", Style::new()));
        let pieces = marks.within(start..start + line.trim_end().len()).into_iter();
        let row = Row::new(
            pieces.map(|(span, mark)| text(clip(&new[span].replace('\t', "    "), MAX_LINE), mark.patch(style))),
        );
        let lead = vec![text(format!("{number:>digits$} "), theme.muted), text(format!("{sign} "), style)];
        rows.push(Row { lead, source: number, ..row });
        start += line.len();
    }
    let first = own().next()?;
    let lines = place(first, if shown.skipped { taken(first) } else { &first.text });
    let start = lines.start.min(rows.len().saturating_sub(1));
    let end = lines.end.max(start + 1).min(rows.len());
    Some((rows, start..end))
}
