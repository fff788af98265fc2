//! Why a note scores what it does: in two lines under the preview, and in full for a newcomer.

use crate::{
    search::{Explanation, Part},
    sys::display::{clip, count},
    tui::prelude::*,
};

const LABEL_WIDTH: usize = 18;
const BAR_WIDTH: usize = 30;

/// The parts of a score in one row, the largest first.
pub fn in_brief(theme: &Theme, explanation: &Explanation) -> Row {
    let mut parts: Vec<_> = explanation.parts.iter().collect();
    parts.sort_by(|a, b| b.score.total_cmp(&a.score));
    let pieces = parts.into_iter().flat_map(|part| {
        let style = if part.term.is_some() { Style::new().bold() } else { Style::new() };
        [text(&part.label, style), text(format!(" {:.1}  ", part.score), theme.accent)]
    });
    Row::new(pieces)
}

pub fn in_full(theme: &Theme, explanation: &Explanation) -> Vec<Row> {
    let largest = explanation.parts.iter().map(|part| part.score).fold(0.0, f64::max);
    let (words, others): (Vec<_>, Vec<_>) = explanation.parts.iter().partition(|part| part.term.is_some());
    let sections = [
        ("Your words. A rare word counts for more, as does one in the name or description.", words),
        ("What else speaks for this note.", others),
    ];
    let mut rows = Vec::new();
    for (title, parts) in sections.into_iter().filter(|(_, parts)| !parts.is_empty()) {
        rows.push(Row::styled(title, theme.heading));
        for part in parts {
            let label = text(clip(&part.label, LABEL_WIDTH), Style::new().bold());
            let score = format!("{:1$} {2:>5.2} ", "", LABEL_WIDTH.saturating_sub(label.width()), part.score);
            rows.push(Row::new([label, raw(score), text(bar(part.score / largest, BAR_WIDTH), theme.accent)]));
            rows.extend(reason(part).map(|reason| Row::styled(reason, theme.muted).after(text("  ", theme.muted))));
        }
        rows.push(Row::default());
    }
    if !explanation.unmatched.is_empty() {
        rows.push(Row::new([text("Not in this note: ", theme.warn), raw(explanation.unmatched.join(", "))]));
    }
    rows.push(Row::styled("The parts add up to the score. Only the order of scores matters.", theme.muted));
    rows
}

fn reason(part: &Part) -> Option<String> {
    let Some(term) = &part.term else { return part.details().pop() };
    let places = term.fields.iter().map(|field| match field.frequency {
        1 => format!("once in the {}", field.field.name()),
        times => format!("{times} times in the {}", field.field.name()),
    });
    Some(format!("{}; it is in {}", Vec::from_iter(places).join(", "), count(term.notes, "note")))
}
