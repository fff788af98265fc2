//! Draws the Review tab.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{Item, Pane, selected, three_way};
use crate::{
    checks::gate,
    sys::display::{count, grouped},
    tui::{
        app::App,
        view::{Pager, Row, explain, panel, spread, text},
    },
};

fn item_row(app: &App, at: usize, width: usize) -> Line<'static> {
    let theme = &app.theme;
    let (kind, title, status) = match Item::at(&app.world, at) {
        Some(Item::Proposal(assessed)) => {
            let summary = assessed.summary();
            let style = if summary.blocking > 0 || summary.stale { theme.warn } else { theme.muted };
            (summary.kind.label(), summary.title.clone(), text(summary.status(), style))
        }
        Some(Item::Outside(outside)) => {
            (outside.step.kind().label(), app.world.store.label(&outside.step.note), text(outside.loss(), theme.bad))
        }
        None => return Line::default(),
    };
    spread(Line::from(vec![text(format!("{kind:<10}"), theme.accent), text(title, Style::new())]), status, width)
}

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, review, waiting) = (&app.theme, &app.review, app.world.waiting());
    review.findings.hide();
    review.questions.hide();
    let Some(item) = selected(app) else {
        let inner = panel(frame, theme, area, "Review", true);
        let next =
            "Proposals wait here, and so does every note that an agent or another program adds, edits or deletes.";
        return explain(
            frame,
            theme,
            inner,
            &if app.is_loaded { ["Nothing is waiting.", next] } else { ["Looking for changes…", ""] },
        );
    };
    let rows = waiting.min(usize::from(area.height / 6).max(1)) as u16;
    let [top, below] = Layout::vertical([Constraint::Length(rows + 2), Constraint::Fill(1)]).areas(area);
    let title = format!("Waiting: {} of {}", review.items.selected().map_or(0, |at| at + 1), grouped(waiting));
    let inner = panel(frame, theme, top, &title, review.pane == Pane::Items);
    review.items.draw(frame, theme, inner, true, 1, |at, width| vec![item_row(app, at, width)]);

    if let Some((proposal, question)) = three_way::current(app) {
        return three_way::draw(app, frame, below, proposal, question);
    }
    let assessment = &review.detail.assessment;
    let [diff, gate] = match below.width {
        100.. => Layout::horizontal([Constraint::Fill(1), Constraint::Length((below.width / 3).min(56))]).areas(below),
        _ => Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(
                (assessment.findings.len().clamp(1, 3) + review.detail.displaced.len().min(2)) as u16 + 3,
            ),
        ])
        .areas(below),
    };
    let mut title = match item {
        Item::Proposal(assessed) => {
            format!("From {}, {}", assessed.proposal.origin, app.world.store.clock.ago(assessed.proposal.created))
        }
        Item::Outside(_) => "Since your last review".into(),
    };
    title += &format!(" · {} → {}", grouped(assessment.tokens_before), count(assessment.tokens_after, "token"));
    if review.detail.hunks.len() > 1 {
        title += &format!(" · hunk {} of {}", review.hunk + 1, review.detail.hunks.len());
    }
    let inner = panel(frame, theme, diff, &title, review.pane == Pane::Diff);
    review.pager.draw(frame, theme, inner, review.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
    draw_gate(app, frame, gate, matches!(item, Item::Proposal(_)));
}

fn draw_gate(app: &App, frame: &mut Frame, area: Rect, can_block: bool) {
    let (theme, review, assessment) = (&app.theme, &app.review, &app.review.detail.assessment);
    let title = match assessment.blocking().count() {
        0 => "Fidelity gate".into(),
        blocking if can_block => format!("Fidelity gate: {blocking} to settle"),
        lost => format!("Fidelity gate: {lost} lost"),
    };
    let inner = panel(frame, theme, area, &title, review.pane == Pane::Gate);
    let (is_roomy, mut rows) = (inner.height > 6, Vec::new());
    if let Some(note) = assessment.stale.first() {
        let words = format!("{} changed since. Press r to refresh.", app.world.store.label(note));
        rows.push(Row::new([text(words, theme.warn)]).after(text("! ", theme.warn)));
    }
    let displaced = review.detail.displaced.iter().take(if is_roomy { 5 } else { 2 });
    rows.extend(displaced.map(|warning| Row::new([text(&warning.message, theme.warn)]).after(text("! ", theme.warn))));
    if let Some(found) = review.finding().filter(|_| is_roomy) {
        rows.extend([Row::default(), Row::new([text(&found.finding.message, Style::new())])]);
        rows.extend([
            Row::new([text(
                format!("{}, line {}", app.world.store.label(&found.note), found.finding.line),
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
    review.findings.draw(frame, theme, above, true, 1, |at, width| {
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
