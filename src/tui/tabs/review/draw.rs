//! Draws the Review tab: the selected row's card or diff, its losses with a line that sums them up, and the queue.

use ratatui::layout::{Constraint, Layout};

use super::{
    card, decide,
    detail::ShownLoss,
    list, moves,
    rows::ReviewItem,
    state::{Pane, ReviewTab},
    three_way,
};
use crate::{
    checks::gate::losses::{self, LossKind},
    ops::context::load_change::LoadChange,
    sys::display::{count, grouped},
    tui::prelude::*,
};

fn diff_title(tab: &ReviewTab, context: &Context, item: ReviewItem) -> String {
    if let Some((_, one)) = moves::selected(tab, context) {
        return match tab.detail.shows_result {
            true => format!("{} as it will read · {}", one.source().path, one.reason),
            false => one.reason.clone(),
        };
    }
    let (clock, detail) = (context.store().clock, &tab.detail);
    let mut parts = vec![match (item, decide::author(tab, context)) {
        (ReviewItem::Proposal(assessed), _) => {
            format!("From {}, {}", assessed.proposal.origin, clock.ago(assessed.proposal.created))
        }
        (ReviewItem::Group(group), _) => list::group_title(context, group),
        (ReviewItem::Card(..), _) => "The change to this note".into(),
        (ReviewItem::Outside(outside), author) => {
            let by = author.map(|author| format!(" · {}, {}", author.name(), clock.ago(author.time)));
            context.store().label(&outside.step.note) + &by.unwrap_or_default()
        }
    }];
    parts.push(match detail.load {
        Some(LoadChange { agent, before, after, .. }) => {
            let is_author = decide::author(tab, context).is_some_and(|author| author.agent == Some(agent.id));
            let whose = if is_author { "" } else { agent.name };
            format!("{whose} loads {} → {}", grouped(before), count(after, "token")).trim_start().into()
        }
        None => {
            format!("{} → {}", grouped(detail.assessment.tokens_before), count(detail.assessment.tokens_after, "token"))
        }
    });
    if detail.hunks.len() > 1 {
        parts.push(format!("hunk {} of {}", tab.hunk + 1, detail.hunks.len()));
    }
    parts.join(" · ")
}

impl Draw for ReviewTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        for list in [&self.items, &self.losses, &self.questions, &self.moves] {
            list.hide();
        }
        let Some(item) = self.item(context) else {
            let inner = screen.panel(area, "Review", Emphasis::On);
            let next = match context.snapshot.waiting_elsewhere() {
            0 => "Proposals wait here, and so does every note that an agent or another program adds, edits or deletes."
                .into(),
            elsewhere => format!("In other projects, {elsewhere} more. Press P to show them."),
        };
            let words = if context.is_loaded { ["Nothing is waiting.", &next] } else { ["Looking for changes…", ""] };
            return explain(screen, inner, &words);
        };
        let mut diff = area;
        if !self.is_full_screen {
            let mut rest = if self.opened.is_some() { area } else { list::draw(self, context, screen, area) };
            if let Some((proposal, _)) = moves::selected(self, context) {
                rest = moves::draw(self, context, screen, rest, proposal);
            }
            if self.question(context).is_some() {
                return three_way::draw(self, context, screen, rest);
            }
            if let ReviewItem::Card(_, shown) = item {
                let cards = context.snapshot.queue.cards.len();
                let place = |at| if at == 0 { format!("{cards} left") } else { format!("{} of {cards}", at + 1) };
                let position = self.items.selected().filter(|at| *at < cards).map(place);
                let Some(below) = card::draw(screen, rest, &self.card, shown, position) else { return };
                diff = below;
            } else {
                let strip;
                [diff, strip] = cut_bottom(rest, losses_height(self, context, rest));
                draw_losses(self, context, screen, strip);
            }
        }
        let emphasis = Emphasis::when(self.pane == Pane::Diff && self.moves.selected().is_none());
        let inner = screen.panel(diff, &diff_title(self, context, item), emphasis);
        self.pager.draw_marked(screen, inner, self.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
    }
}

/// How many lines the strip wants, out of `room`.
fn losses_height(tab: &ReviewTab, context: &Context, area: Rect) -> u16 {
    let room = area.height;
    let most = if tab.pane == Pane::Losses { room / 2 } else { (room / 5).saturating_sub(2).max(2) };
    (tab.listed_losses().len().min(most.into()) + remarks(tab, context).len()) as u16
        + explanation(tab, context, area.width).1
}

/// The selected effect or changed rule in full, since its row is too short for it, and how many lines that takes.
fn explanation(tab: &ReviewTab, context: &Context, width: u16) -> (Pager, u16) {
    const MAX_LINES: usize = 6;
    let is_wanted = tab.pane == Pane::Losses || matches!(tab.item(context), Some(ReviewItem::Proposal(_)));
    let pager = Pager::new(match tab.loss() {
        Some(ShownLoss { effect: Some(effect), .. }) => vec![Row::plain(format!("{}.", effect.message))],
        Some(ShownLoss { loss, .. })
            if is_wanted && !loss.is_routine() && loss.rule.as_ref().is_some_and(|rule| rule.now.is_some()) =>
        {
            card::was_and_now(context.theme(), loss)
        }
        _ => Vec::new(),
    });
    let height = pager.height(width.saturating_sub(2)).min(MAX_LINES);
    (pager, height as u16)
}

fn draw_losses(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) {
    let remarks = remarks(tab, context);
    let (explanation, height) = explanation(tab, context, area.width);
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
    let (theme, loss) = (context.theme(), &shown.loss);
    let (mark, style) = match loss.kind {
        _ if shown.blocks => ("✗", theme.bad),
        _ if is_proposal && !loss.findings.is_empty() => ("✓", theme.good),
        _ if loss.is_to_compare() => ("?", theme.warn),
        _ if loss.is_lost_rule() && !is_proposal => ("✗", theme.bad),
        LossKind::Removed | LossKind::Changed | LossKind::Reworded => ("•", theme.warn),
        LossKind::Updated | LossKind::Kept | LossKind::Moved => ("·", theme.muted),
    };
    let place = match tab.detail.changes.len() {
        _ if shown.effect.is_some() => String::new(),
        1 => format!("line {}", loss.line),
        _ => format!("{}:{}", shown.note.path, loss.line),
    };
    let words = shown.effect.as_ref().map_or_else(|| loss.in_words(), |effect| effect.text.lines().take(1).collect());
    let left = vec![text(format!("{mark} {:<16} ", shown.label()), style), raw(words)];
    spread(left, text(place, theme.muted), width)
}

fn remarks(tab: &ReviewTab, context: &Context) -> Vec<Line<'static>> {
    let (theme, detail) = (context.theme(), &tab.detail);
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
    if let (Some(ReviewItem::Group(_)), Some(resume)) = (tab.item(context), decide::resume_command(tab, context)) {
        lines.push(vec![text("c ", theme.accent), text(resume, theme.muted)].into());
    }
    lines
}
