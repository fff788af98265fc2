//! Draws the Review tab: what waits, the diff, and under it the losses with a line that sums them up.

use ratatui::layout::{Constraint, Layout};

use super::{
    decide, moves,
    rows::{Entry, Group, ReviewItem, ShownLoss},
    state::{Pane, ReviewTab},
    three_way,
};
use crate::{
    checks::gate::losses::{self, LossKind},
    ops::{context::load_change::LoadChange, review::changes::OutsideLoss},
    sys::display::{count, grouped},
    tui::prelude::*,
};

/// From this width on, the list stands beside the diff and still leaves it two columns.
const WIDE: u16 = 170;
const LIST_WIDTH: u16 = 56;

/// The worst of some losses, in a few words.
fn worst<'a>(context: &Context, losses: impl Iterator<Item = &'a OutsideLoss>) -> Span<'static> {
    let (theme, losses) = (context.theme(), losses.collect::<Vec<_>>());
    let rules = losses.iter().filter(|lost| lost.is_lost_rule()).count();
    match losses.iter().filter(|lost| !lost.routine).count() {
        _ if rules > 0 => text(format!("✗ {} lost", count(rules, "rule")), theme.bad),
        0 if losses.is_empty() => text("", theme.muted),
        0 => text(format!("{} routine", losses.len()), theme.muted),
        to_read => text(format!("{to_read} to read"), theme.warn),
    }
}

fn group_row(context: &Context, group: &Group, width: usize) -> Line<'static> {
    let clock = context.store().clock;
    let title = match (&group.author, group.commits(&context.snapshot)) {
        (None, _) => "Nobody known".into(),
        (Some(author), ..2) => author.describe(clock),
        (Some(author), commits) => format!("{}, {}, {commits} commits", author.name(), clock.ago(author.time)),
    };
    spread(text(title, Style::new().bold()), worst(context, group.losses(&context.snapshot)), width)
}

fn item_row(tab: &ReviewTab, context: &Context, at: usize, width: usize) -> Line<'static> {
    let theme = context.theme();
    let (kind, title, status) = match tab.entries[at].item(&context.snapshot) {
        Some(ReviewItem::Proposal(assessed)) => {
            let summary = assessed.summary();
            let style = if summary.blocking > 0 || summary.stale { theme.warn } else { theme.muted };
            (summary.kind.label().to_owned(), summary.title.clone(), text(summary.status(), style))
        }
        Some(ReviewItem::Group(group)) => return group_row(context, group, width),
        Some(ReviewItem::Outside(outside)) => {
            let (kind, title) = (outside.step.kind().label(), context.store().label(&outside.step.note));
            match tab.entries[..at].iter().rfind(|entry| matches!(entry, Entry::Group(_))) {
                Some(Entry::Group(group)) => {
                    (format!("  {kind}"), title, worst(context, outside.losses.iter().filter(|lost| group.made(lost))))
                }
                _ => {
                    let style = if outside.to_read().next().is_some() { theme.bad } else { theme.muted };
                    (kind.to_owned(), title, text(outside.loss(), style))
                }
            }
        }
        None => return Line::default(),
    };
    spread(vec![text(format!("{kind:<10}"), theme.accent), raw(title)], status, width)
}

fn diff_title(tab: &ReviewTab, context: &Context, item: ReviewItem) -> String {
    if let Some((_, one)) = moves::selected(tab, context) {
        return one.reason.clone();
    }
    let (clock, detail) = (context.store().clock, &tab.detail);
    let mut parts = vec![match (item, decide::author(tab, context)) {
        (ReviewItem::Proposal(assessed), _) => {
            format!("From {}, {}", assessed.proposal.origin, clock.ago(assessed.proposal.created))
        }
        (_, Some(author)) => format!("{}, {}", author.name(), clock.ago(author.time)),
        _ => "Since your last review".into(),
    }];
    parts.push(match detail.load {
        Some(LoadChange { agent, before, after }) => {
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
            let mut rest = draw_items(self, context, screen, area);
            if let Some((proposal, _)) = moves::selected(self, context) {
                rest = moves::draw(self, context, screen, rest, proposal);
            }
            if self.question(context).is_some() {
                return three_way::draw(self, context, screen, rest);
            }
            let strip;
            [diff, strip] = cut_bottom(rest, losses_height(self, context, area));
            draw_losses(self, context, screen, strip);
        }
        let emphasis = Emphasis::when(self.pane == Pane::Diff && self.moves.selected().is_none());
        let inner = screen.panel(diff, &diff_title(self, context, item), emphasis);
        self.pager.draw_marked(screen, inner, self.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
    }
}

/// Returns the space that is left.
fn draw_items(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) -> Rect {
    // Once the person is reading, the list only says where they are.
    let most = if tab.pane == Pane::Items { (area.height / 4).saturating_sub(2) } else { area.height / 12 };
    let rows = tab.entries.len().min(most.max(1).into()) as u16;
    let [list, rest] = match area.width {
        WIDE.. => cut_left(area, LIST_WIDTH),
        _ => cut_top(area, rows + 2),
    };
    let above = tab.entries.iter().take(tab.items.selected().map_or(0, |at| at + 1));
    let mut title = match tab.entries.iter().any(|entry| matches!(entry, Entry::Group(_))) {
        true => format!("Waiting: {}", grouped(context.snapshot.waiting())),
        false => format!("Waiting: {} of {}", above.count(), grouped(context.snapshot.waiting())),
    };
    let rules = context.snapshot.outside_losses().filter(|lost| lost.is_lost_rule()).count();
    let routine = context.snapshot.outside_losses().filter(|lost| lost.routine).count();
    if rules > 0 {
        title += &format!(" · {} lost", count(rules, "rule"));
    }
    if routine > 0 {
        title += &format!(" · {} routine", grouped(routine));
    }
    let inner = screen.panel(list, &title, Emphasis::when(tab.pane == Pane::Items));
    tab.items.draw(screen, inner, Emphasis::On, |at, width| [item_row(tab, context, at, width)]);
    rest
}

/// How many lines the strip wants, out of `room`.
fn losses_height(tab: &ReviewTab, context: &Context, area: Rect) -> u16 {
    let room = area.height;
    let most = if tab.pane == Pane::Losses { room / 2 } else { (room / 5).saturating_sub(2).max(2) };
    (tab.listed_losses().len().min(most.into()) + remarks(tab, context).len()) as u16 + explanation(tab, area.width).1
}

/// The selected effect in full, since its row is too short for it, and how many lines that takes.
fn explanation(tab: &ReviewTab, width: u16) -> (Pager, u16) {
    const MAX_LINES: usize = 5;
    let effect = tab.loss().and_then(|shown| shown.effect.as_ref());
    let row = effect.map(|effect| Row::plain(format!("{}.", effect.message)).after(Span::raw(" ")));
    let pager = Pager::new(Vec::from_iter(row));
    let height = pager.height(width).min(MAX_LINES);
    (pager, height as u16)
}

fn draw_losses(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) {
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
    let (theme, loss) = (context.theme(), &shown.loss);
    let (mark, style) = match loss.kind {
        _ if shown.blocks => ("✗", theme.bad),
        _ if is_proposal && !loss.findings.is_empty() => ("✓", theme.good),
        LossKind::Removed | LossKind::Changed if !is_proposal => ("✗", theme.bad),
        LossKind::Removed | LossKind::Changed | LossKind::Reworded => ("•", theme.warn),
        LossKind::Updated | LossKind::Kept | LossKind::Moved => ("·", theme.muted),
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
