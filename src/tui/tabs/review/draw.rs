//! Draws the Review tab.

use super::{
    decide,
    items::{Entry, Group, ReviewItem},
    losses, moves,
    state::{Pane, ReviewTab},
    three_way,
};
use crate::{
    ops::{context::load_change::LoadChange, review::changes::OutsideLoss},
    sys::display::{count, grouped},
    tui::prelude::*,
};

/// From this width on, the list stands beside the diff and still leaves it two columns.
const WIDE: u16 = 170;
const LIST_WIDTH: u16 = 56;

/// The worst of some losses, in a few words.
fn worst<'a>(context: &Context, losses: impl Iterator<Item = &'a OutsideLoss>) -> Span<'static> {
    let (theme, losses) = (&context.theme, losses.collect::<Vec<_>>());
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
    let theme = &context.theme;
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

pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect) {
    for list in [&tab.items, &tab.losses, &tab.questions, &tab.moves] {
        list.hide();
    }
    let Some(item) = tab.item(context) else {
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
    if !tab.is_full_screen {
        let mut rest = draw_items(tab, context, screen, area);
        if let Some((proposal, _)) = moves::selected(tab, context) {
            rest = moves::draw(tab, context, screen, rest, proposal);
        }
        if tab.question(context).is_some() {
            return three_way::draw(tab, context, screen, rest);
        }
        let strip;
        [diff, strip] = cut_bottom(rest, losses::height(tab, context, area));
        losses::draw(tab, context, screen, strip);
    }
    let emphasis = Emphasis::when(tab.pane == Pane::Diff && tab.moves.selected().is_none());
    let inner = screen.panel(diff, &diff_title(tab, context, item), emphasis);
    tab.pager.draw_marked(screen, inner, tab.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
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
    let all = || context.snapshot.changes.changes.iter().flat_map(|outside| &outside.losses);
    let (rules, routine) =
        (all().filter(|lost| lost.is_lost_rule()).count(), all().filter(|lost| lost.routine).count());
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
