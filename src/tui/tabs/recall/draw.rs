//! Draws the Recall tab: the query, the results, and the parts of the selected one's score.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::RecallTab;
use crate::{
    search::Explanation,
    sys::display::{clip, count, grouped},
    text::note::folder,
    tui::{
        context::Context,
        jobs::Lane,
        theme::Theme,
        view::{Emphasis, Pager, Row, bar, explain, panel, split, spread, text},
    },
};

pub fn draw(tab: &RecallTab, context: &Context, frame: &mut Frame, area: Rect) {
    let (theme, recalled) = (&context.theme, &tab.recalled);
    let [top, below] = Layout::vertical([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
    let inner = panel(
        frame,
        theme,
        top,
        if tab.is_semantic { "Recall, by words and meaning" } else { "Recall" },
        Emphasis::when(tab.is_typing),
    );
    tab.field.draw(frame, theme, inner, "any words, or a whole sentence", tab.is_typing && !context.has_dialog);

    let [left, right] = split(below, 62);
    let title = if tab.is_blank() {
        "Results".into()
    } else {
        format!("{} of {}", grouped(recalled.matched), count(recalled.searched, "note"))
    };
    let inner = panel(frame, theme, left, &title, Emphasis::when(!tab.is_typing));
    tab.list.draw(frame, theme, inner, Emphasis::On, 2, |at, width| {
        let hit = &recalled.results[at];
        let place = if hit.note.root == context.store().trunk().id { folder(&hit.note.path) } else { &hit.note.root };
        let head =
            Line::from(vec![text(format!("{:>5.2} ", hit.score), theme.accent), text(&hit.name, Style::new().bold())]);
        let pieces =
            hit.snippet.pieces().map(|(piece, is_match)| text(piece, if is_match { theme.found } else { theme.muted }));
        vec![
            spread(head, text(clip(place, width / 3), theme.muted), width),
            [text("      ", theme.muted)].into_iter().chain(pieces).collect(),
        ]
    });
    if let Some((done, total)) = context.index_progress {
        explain(frame, theme, inner, &[&format!("Indexing: {} of {}", grouped(done), count(total, "note"))]);
    } else if tab.is_blank() {
        explain(
            frame,
            theme,
            inner,
            &[
                "Type to search every note.",
                "No word is required, and code counts: try an error name or an identifier.",
            ],
        );
    } else if recalled.results.is_empty() && !context.is_busy(Lane::Search) {
        explain(
            frame,
            theme,
            inner,
            &["Nothing matches.", "Try other words, or press Esc and then w to ask about one note."],
        );
    }

    draw_why(tab, theme, frame, right);
}

fn draw_why(tab: &RecallTab, theme: &Theme, frame: &mut Frame, area: Rect) {
    let (hit, recalled) = (tab.hit(), &tab.recalled);
    let inner = panel(
        frame,
        theme,
        area,
        &hit.map_or("Why".into(), |hit| format!("Why {:.2}  {}", hit.score, hit.usage.words()).trim_end().to_owned()),
        Emphasis::Off,
    );
    let mut rows = Vec::new();
    let mut remark = |label: &str, words: Vec<String>, style| {
        if !words.is_empty() {
            rows.push(Row::new([text(label, style), text(words.join(", "), Style::new())]));
        }
    };
    let explanation = hit.and_then(|hit| hit.explain.as_ref());
    let lacking = explanation.iter().flat_map(|why| &why.unmatched).filter(|word| !recalled.unmatched.contains(word));
    remark("Not in this note: ", lacking.cloned().collect(), theme.muted);
    let is_guessed = |word: &&String| recalled.guessed.iter().any(|guess| guess.split(' ').next() == Some(word));
    remark("In no note: ", recalled.unmatched.iter().filter(|word| !is_guessed(word)).cloned().collect(), theme.warn);
    remark("! ", recalled.warnings.clone(), theme.warn);
    if let Some((hit, explanation)) = hit.zip(explanation) {
        // One scale for every result, so that moving down the list shows the bars shrink.
        let largest =
            recalled.results.iter().flat_map(|hit| &hit.explain).flat_map(|why| &why.parts).map(|part| part.score);
        let mut above = vec![Row::new([text(&hit.description, Style::new())]), Row::default()];
        above.extend(bars(
            theme,
            explanation,
            largest.fold(0.0, f64::max),
            usize::from(inner.width).saturating_sub(2),
            usize::from(inner.height).saturating_sub(rows.len() + 4),
        ));
        rows.splice(0..0, above.into_iter().chain([Row::default()]));
    }
    Pager::new(rows).draw(frame, theme, inner, 0..0);
}

/// Each part as a bar, drawn to the scale where `full` fills the width. Details go as far as `height` has room.
pub fn bars(theme: &Theme, explanation: &Explanation, full: f64, width: usize, height: usize) -> Vec<Row> {
    let words = explanation.parts.iter().filter(|part| part.term.is_some()).count();
    let room = height.saturating_sub(explanation.parts.len()) / words.max(1);
    let label_width =
        explanation.parts.iter().map(|part| text(&part.label, Style::new()).width()).max().unwrap_or(0).min(width / 2);
    let mut rows = Vec::new();
    for part in &explanation.parts {
        let label =
            text(clip(&part.label, label_width), if part.term.is_some() { Style::new().bold() } else { Style::new() });
        let score = text(
            format!("{:1$} {2:>5.2} ", "", label_width - label.width().min(label_width), part.score),
            Style::new(),
        );
        rows.push(Row::new([
            label,
            score,
            text(bar(part.score / full, width.saturating_sub(label_width + 7)), theme.accent),
        ]));
        let details = part.details().into_iter().filter(|_| part.term.is_some()).take(room);
        rows.extend(details.map(|detail| Row::new([text(detail, theme.muted)]).after(text("  ", theme.muted))));
    }
    rows
}
