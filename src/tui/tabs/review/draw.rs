//! Draws the Review tab.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{
    state::{Pane, ReviewItem, ReviewTab},
    three_way,
};
use crate::{
    checks::gate,
    sys::display::{count, grouped},
    tui::{
        context::Context,
        view::{Emphasis, Pager, Row, explain, panel, spread, text},
    },
};

fn item_row(context: &Context, at: usize, width: usize) -> Line<'static> {
    let theme = &context.theme;
    let (kind, title, status) = match ReviewItem::at(&context.snapshot, at) {
        Some(ReviewItem::Proposal(assessed)) => {
            let summary = assessed.summary();
            let style = if summary.blocking > 0 || summary.stale { theme.warn } else { theme.muted };
            (summary.kind.label(), summary.title.clone(), text(summary.status(), style))
        }
        Some(ReviewItem::Outside(outside)) => {
            (outside.step.kind().label(), context.store().label(&outside.step.note), text(outside.loss(), theme.bad))
        }
        None => return Line::default(),
    };
    spread(Line::from(vec![text(format!("{kind:<10}"), theme.accent), text(title, Style::new())]), status, width)
}

pub fn draw(tab: &ReviewTab, context: &Context, frame: &mut Frame, area: Rect) {
    let (theme, waiting) = (&context.theme, context.snapshot.waiting());
    tab.findings.hide();
    tab.questions.hide();
    let Some(item) = tab.item(context) else {
        let inner = panel(frame, theme, area, "Review", Emphasis::On);
        let next =
            "Proposals wait here, and so does every note that an agent or another program adds, edits or deletes.";
        return explain(
            frame,
            theme,
            inner,
            &if context.is_loaded { ["Nothing is waiting.", next] } else { ["Looking for changes…", ""] },
        );
    };
    let rows = waiting.min(usize::from(area.height / 6).max(1)) as u16;
    let [top, below] = Layout::vertical([Constraint::Length(rows + 2), Constraint::Fill(1)]).areas(area);
    let title = format!("Waiting: {} of {}", tab.items.selected().map_or(0, |at| at + 1), grouped(waiting));
    let inner = panel(frame, theme, top, &title, Emphasis::when(tab.pane == Pane::Items));
    tab.items.draw(frame, theme, inner, Emphasis::On, 1, |at, width| vec![item_row(context, at, width)]);

    if let Some((proposal, question)) = tab.question(context) {
        return three_way::draw(tab, context, frame, below, proposal, question);
    }
    let assessment = &tab.detail.assessment;
    let [diff, gate] = match below.width {
        100.. => Layout::horizontal([Constraint::Fill(1), Constraint::Length((below.width / 3).min(56))]).areas(below),
        _ => Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length((assessment.findings.len().clamp(1, 3) + tab.detail.displaced.len().min(2)) as u16 + 3),
        ])
        .areas(below),
    };
    let mut title = match item {
        ReviewItem::Proposal(assessed) => {
            format!("From {}, {}", assessed.proposal.origin, context.store().clock.ago(assessed.proposal.created))
        }
        ReviewItem::Outside(_) => "Since your last review".into(),
    };
    title += &format!(" · {} → {}", grouped(assessment.tokens_before), count(assessment.tokens_after, "token"));
    if tab.detail.hunks.len() > 1 {
        title += &format!(" · hunk {} of {}", tab.hunk + 1, tab.detail.hunks.len());
    }
    let inner = panel(frame, theme, diff, &title, Emphasis::when(tab.pane == Pane::Diff));
    tab.pager.draw(frame, theme, inner, tab.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
    draw_gate(tab, context, frame, gate, matches!(item, ReviewItem::Proposal(_)));
}

fn draw_gate(tab: &ReviewTab, context: &Context, frame: &mut Frame, area: Rect, can_block: bool) {
    let (theme, assessment) = (&context.theme, &tab.detail.assessment);
    let title = match assessment.blocking().count() {
        0 => "Fidelity gate".into(),
        blocking if can_block => format!("Fidelity gate: {blocking} to settle"),
        lost => format!("Fidelity gate: {lost} lost"),
    };
    let inner = panel(frame, theme, area, &title, Emphasis::when(tab.pane == Pane::Gate));
    let (is_roomy, mut rows) = (inner.height > 6, Vec::new());
    if let Some(note) = assessment.stale.first() {
        let words = format!("{} changed since. Press r to refresh.", context.store().label(note));
        rows.push(Row::new([text(words, theme.warn)]).after(text("! ", theme.warn)));
    }
    let displaced = tab.detail.displaced.iter().take(if is_roomy { 5 } else { 2 });
    rows.extend(displaced.map(|warning| Row::new([text(&warning.message, theme.warn)]).after(text("! ", theme.warn))));
    if let Some(found) = tab.finding().filter(|_| is_roomy) {
        rows.extend([Row::default(), Row::new([text(&found.finding.message, Style::new())])]);
        rows.extend([
            Row::new([text(
                format!("{}, line {}", context.store().label(&found.note), found.finding.line),
                theme.muted,
            )]),
            Row::default(),
        ]);
    }
    if assessment.findings.is_empty() {
        rows.push(Row::new([text("No loss found.", Style::new())]).after(text("✓ ", theme.good)));
    }
    rows.push(Row::new([text(
        if is_roomy { gate::LIMITS } else { "A pass does not prove that the meaning is the same." },
        theme.muted,
    )]));
    let listed = (assessment.findings.len() as u16).min(if is_roomy {
        inner.height / 2
    } else {
        inner.height.saturating_sub(1).max(1)
    });
    let [above, below] = Layout::vertical([Constraint::Length(listed), Constraint::Fill(1)]).areas(inner);
    tab.findings.draw(frame, theme, above, Emphasis::On, 1, |at, width| {
        let found = &assessment.findings[at];
        let mark = if found.approved { text("✓ ", theme.good) } else { text("✗ ", theme.bad) };
        vec![spread(
            Line::from(vec![mark, text(&found.finding.message, Style::new())]),
            text(format!("line {}", found.finding.line), theme.muted),
            width,
        )]
    });
    Pager::new(rows).draw(frame, theme, below, 0..0);
}
