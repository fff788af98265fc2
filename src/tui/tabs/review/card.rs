//! A card: what a note said and what it says now, who did that, and whom it reached.

use std::ops::Range;

use super::state::ReviewTab;
use crate::{
    checks::gate::losses::{Loss, LossKind, Subject},
    ops::review::changes::{CardItem, Outside},
    sys::display::{count, marked, one_line},
    text::{diff, document::markdown::strip_bullet},
    tui::prelude::*,
};

/// The most lines that are quoted of a text that is no rule. The diff has the rest.
const MAX_QUOTED: usize = 8;
/// A diff with less room than this is left out.
const MIN_DIFF_HEIGHT: u16 = 7;

/// A mark and a word for what happened.
pub fn label(theme: &Theme, card: CardItem) -> (&'static str, Style) {
    let CardItem::Loss(lost) = card else { return ("+ added", theme.warn) };
    match (lost.loss.is_lost_rule(), lost.loss.kind) {
        (true, LossKind::Removed) => ("✗ gone", theme.bad),
        (true, _) => ("✗ changed", theme.bad),
        _ if lost.loss.is_to_compare() => ("? compare", theme.warn),
        (_, LossKind::Removed) if lost.loss.subject == Subject::Note => ("✗ deleted", theme.bad),
        (_, LossKind::Removed) => ("• removed", theme.muted),
        _ => ("• changed", theme.muted),
    }
}

fn labelled(theme: &Theme, label: &str, row: Row) -> Row {
    row.after(text(format!("{label:<9}"), theme.muted))
}

fn quoted(theme: &Theme, label: &str, words: &str, changed: &[Range<usize>], mark: Style) -> Row {
    let pieces = marked(words, changed).into_iter();
    let spans = pieces.map(|(piece, is_changed)| text(piece, if is_changed { mark } else { Style::new() }));
    labelled(theme, label, Row::new(spans))
}

/// The old text of a loss, above what it became.
pub fn was_and_now(theme: &Theme, loss: &Loss) -> Vec<Row> {
    let sentence = |words: &str| one_line(&strip_bullet(words).replace("**", ""));
    let (was, now) = match &loss.rule {
        Some(rule) => (&rule.was, rule.now.as_deref().map(sentence)),
        None => (&loss.before, loss.after.as_deref().map(sentence)),
    };
    let mut rows = Vec::new();
    if let Some(now) = now.as_ref().filter(|_| loss.kind != LossKind::Removed) {
        let was = sentence(was);
        let [gone, come] = diff::changed_words(&was, now);
        rows.push(quoted(theme, "was", &was, &gone, theme.removed_word));
        rows.push(quoted(theme, "now", now, &come, theme.added_word));
    } else {
        let mut lines: Vec<_> = was.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        if loss.rule.is_some() || lines.len() == 1 {
            lines = vec![sentence(was)];
        }
        for (at, line) in lines.iter().enumerate().take(MAX_QUOTED) {
            rows.push(labelled(theme, if at == 0 { "was" } else { "" }, Row::styled(line, theme.removed)));
        }
        if let Some(more @ 1..) = lines.len().checked_sub(MAX_QUOTED) {
            rows.push(labelled(theme, "", Row::styled(format!("and {}", count(more, "more line")), theme.muted)));
        }
        rows.push(match &loss.to {
            Some(_) => labelled(theme, "now", Row::plain(&loss.summary)),
            None if loss.kind != LossKind::Removed => labelled(theme, "now", Row::plain(&loss.summary)),
            None => labelled(theme, "now", Row::styled("nothing", Style::new().italic())),
        });
        rows.extend(now.map(|nearest| labelled(theme, "nearest", Row::plain(nearest))));
    }
    let elsewhere = loss.rule.as_ref().and_then(|rule| rule.now_in.as_ref());
    rows.extend(elsewhere.map(|file| labelled(theme, "", Row::styled(format!("in {file}"), theme.muted))));
    rows
}

fn rows(tab: &ReviewTab, context: &Context, outside: &Outside, card: CardItem) -> Vec<Row> {
    let (theme, store) = (context.theme(), context.store());
    let mut rows = match card {
        CardItem::Loss(lost) => was_and_now(theme, &lost.loss),
        CardItem::Added(added) => {
            added.rules.iter().map(|rule| labelled(theme, "new", Row::styled(rule, theme.added))).collect()
        }
    };
    let by = card.by().map_or("Nobody known".into(), |author| author.describe(store.clock));
    let mut place = vec![text(store.label(&outside.step.note), theme.accent)];
    if let Some(heading) = tab.detail.heading.as_ref().filter(|_| tab.is_detail_current(context)) {
        place.push(raw(format!(" › {heading}")));
    }
    rows.extend([
        Row::default(),
        labelled(theme, "by", Row::plain(by)),
        labelled(theme, "in", Row::new(place)),
        labelled(theme, "which", Row::plain(outside.reach.describe())),
    ]);
    let resume = card.by().and_then(|author| author.resume.as_ref());
    rows.extend(resume.map(|command| labelled(theme, "c copies", Row::styled(command, theme.muted))));
    rows
}

/// Draws the card at the top of `area`, and returns the rest if a diff fits there.
pub fn draw(
    tab: &ReviewTab,
    context: &Context,
    screen: &mut Screen,
    area: Rect,
    outside: &Outside,
    card: CardItem,
) -> Option<Rect> {
    let pager = Pager::new(rows(tab, context, outside, card));
    let height = u16::try_from(pager.height(area.width.saturating_sub(4)) + 2).unwrap_or(u16::MAX);
    let has_diff = area.height.saturating_sub(height) >= MIN_DIFF_HEIGHT;
    let [top, rest] = cut_top(area, if has_diff { height } else { area.height });
    let what = match card {
        CardItem::Loss(lost) if lost.loss.is_to_compare() => "does this rule still hold?".into(),
        CardItem::Loss(lost) => lost.loss.label(),
        CardItem::Added(added) => format!("{} added", count(added.rules.len(), "rule")),
    };
    let cards = context.snapshot.queue.cards.len();
    let title = match tab.items.selected().filter(|at| *at < cards) {
        Some(at) => format!("{} of {cards} · {what}", at + 1),
        None => what,
    };
    pager.draw_panel(screen, top, &title, Emphasis::On);
    has_diff.then_some(rest)
}
