//! Draws the strip under the diff: the losses, and a line that sums them up.

use ratatui::layout::{Constraint, Layout};

use super::{
    decide,
    detail::ShownLoss,
    items::ReviewItem,
    state::{Pane, ReviewTab},
};
use crate::{
    checks::gate::losses::{self, LossKind},
    sys::display::count,
    tui::prelude::*,
};

/// How many lines the strip wants, out of `room`.
pub fn height(tab: &ReviewTab, context: &Context, area: Rect) -> u16 {
    let room = area.height;
    let most = if tab.pane == Pane::Losses { room / 2 } else { (room / 5).saturating_sub(2).max(2) };
    (tab.listed_losses().len().min(most.into()) + remarks(tab, context).len()) as u16 + explanation(tab, area.width).1
}

/// The selected effect in full, since its row is too short for it, and how many lines that takes.
fn explanation(tab: &ReviewTab, width: u16) -> (Pager, u16) {
    const MAX_LINES: usize = 5;
    let effect = tab.loss().and_then(|shown| shown.effect.as_ref());
    let pager = Pager::new(Vec::from_iter(
        effect.map(|effect| Row::plain(format!("{}.", effect.message)).after(Span::raw(" "))),
    ));
    let height = if effect.is_some() { pager.height(width).min(MAX_LINES) } else { 0 };
    (pager, height as u16)
}

pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) {
    let remarks = remarks(tab, context);
    let (explanation, height) = explanation(tab, area.width);
    let lengths = [Constraint::Length(height), Constraint::Fill(1), Constraint::Length(remarks.len() as u16)];
    let [top, above, below] = Layout::vertical(lengths).areas(area);
    explanation.draw(screen, top);
    let is_proposal = matches!(tab.item(context), Some(ReviewItem::Proposal(_)));
    tab.losses.draw(screen, above, Emphasis::On, |at, width| {
        [loss_row(tab, context, &tab.listed_losses()[at], is_proposal, width)]
    });
    for (mut line, row) in remarks.into_iter().zip(below.rows()) {
        line.spans.insert(0, Span::raw(" "));
        screen.put(row, fit(line, row.width.into()));
    }
}

fn loss_row(tab: &ReviewTab, context: &Context, shown: &ShownLoss, is_proposal: bool, width: usize) -> Line<'static> {
    let (theme, loss) = (&context.theme, &shown.loss);
    let (mark, style) = match loss.kind {
        _ if shown.blocks => ("✗", theme.bad),
        _ if is_proposal && !loss.findings.is_empty() => ("✓", theme.good),
        LossKind::Removed | LossKind::Changed if !is_proposal => ("✗", theme.bad),
        LossKind::Removed | LossKind::Changed | LossKind::Reworded => ("•", theme.warn),
        LossKind::Updated | LossKind::Moved => ("·", theme.muted),
    };
    let place = match tab.detail.changes.len() {
        _ if shown.effect.is_some() => String::new(),
        1 => format!("line {}", loss.line),
        _ => format!("{}:{}", shown.note.path, loss.line),
    };
    let words =
        shown.effect.as_ref().map_or(loss.summary.as_str(), |effect| effect.text.lines().next().unwrap_or_default());
    let left = vec![text(format!("{mark} {:<16} ", shown.label()), style), raw(words)];
    spread(left, text(place, theme.muted), width)
}

fn remarks(tab: &ReviewTab, context: &Context) -> Vec<Line<'static>> {
    let (theme, detail) = (&context.theme, &tab.detail);
    let warning = |words: &str| Line::from(text(format!("! {words}"), theme.warn));
    let mut lines = Vec::new();
    if let Some(note) = detail.assessment.stale.first() {
        lines.push(warning(&format!("{} changed since. Press r to refresh.", context.store().label(note))));
    }
    lines.extend(detail.displaced.iter().take(2).map(|displaced| warning(&displaced.message)));
    if detail.shown_move.is_some() && detail.losses.is_empty() {
        return lines;
    }
    let (effects, others): (Vec<_>, Vec<_>) = detail.losses.iter().partition(|shown| shown.effect.is_some());
    let parts = [count(effects.len(), "effect"), losses::tally(others.iter().map(|shown| &shown.loss))];
    let tally = parts[usize::from(effects.is_empty())..].join(" · ").trim_end_matches([' ', '·']).to_owned();
    let blocking = detail.losses.iter().filter(|shown| shown.blocks).count();
    let mut summary = match tally.as_str() {
        "" => vec![
            text("✓ No loss found. ", theme.good),
            text("A pass does not prove that the meaning is the same.", theme.muted),
        ],
        _ if blocking > 0 => {
            vec![text(format!("The gate: {blocking} to settle"), theme.bad), text(format!(" · {tally}"), theme.muted)]
        }
        _ => vec![text(tally, theme.muted)],
    };
    if detail.routine > 0 && !tab.shows_routine {
        summary.push(text(" (v lists all)", theme.muted));
    }
    if tab.is_judging && context.is_busy(Lane::Network) {
        summary.insert(0, text("The model is reading… ", theme.accent));
    }
    lines.push(summary.into());
    if let (Some(ReviewItem::Group(_)), Some(resume)) =
        (tab.item(context), decide::author(tab, context).and_then(|author| author.resume.as_ref()))
    {
        lines.push(vec![text("c ", theme.accent), text(resume, theme.muted)].into());
    }
    lines
}
