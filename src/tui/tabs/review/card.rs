//! A card: what a note said and what it says now, who did that, and whom it reached.

use std::ops::Range;

use crate::{
    checks::gate::losses::{Loss, LossKind, Subject},
    ops::review::changes::{Addition, CardItem, NOTHING_LIKE_IT, Outside},
    sys::display::{count, marked, one_line},
    text::{diff, document::markdown::strip_bullet},
    tui::prelude::*,
};

/// The most lines that are quoted of a text that is no rule. The diff has the rest.
const MAX_QUOTED: usize = 3;
/// A diff with less room than this is left out.
const MIN_DIFF_HEIGHT: u16 = 7;

/// Of a longer opening that the old and the new text share, only this many characters at each end are shown.
const SHARED_END: usize = 35;

/// A mark and a word for what happened.
pub fn label(theme: &Theme, card: CardItem) -> (&'static str, Style) {
    let lost = match card {
        CardItem::Loss(lost) => lost,
        CardItem::Added(added) if added.kind == Addition::Exclusion => return ("✗ off", theme.bad),
        CardItem::Added(_) => return ("+ added", theme.warn),
    };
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

/// Sentences that share too little have no words marked, and take the `whole` style.
fn quoted(words: &str, changed: &[Range<usize>], [whole, word]: [Style; 2]) -> Row {
    let rest = if changed.is_empty() { whole } else { Style::new() };
    Row::new(
        marked(words, changed).into_iter().map(|(piece, is_changed)| text(piece, if is_changed { word } else { rest })),
    )
}

/// Two texts with the middle of a long common opening left out, so that what differs is in view.
fn near_the_change(was: &str, now: &str) -> [String; 2] {
    let shared =
        Vec::from_iter(was.char_indices().zip(now.chars()).take_while(|((_, a), b)| a == b).map(|((at, _), _)| at));
    [was, now].map(|words| match shared.len() {
        length if length <= 3 * SHARED_END || was == now => words.to_owned(),
        length => format!("{} … {}", &words[..shared[SHARED_END]], &words[shared[length - SHARED_END]..]),
    })
}

/// The old text of a loss, above what it became.
pub fn was_and_now(theme: &Theme, loss: &Loss) -> Vec<Row> {
    let sentence = |words: &str| one_line(&strip_bullet(words).replace("**", ""));
    let (was, now) = match &loss.rule {
        Some(rule) => (&rule.was, rule.now.as_deref().map(sentence)),
        None => (&loss.before, loss.after.as_deref().map(sentence)),
    };
    let mut rows =
        Vec::from_iter(loss.event.iter().map(|event| labelled(theme, "what", Row::styled(event, theme.bad))));
    if loss.event.is_some() && loss.rule.is_none() {
        let first = sentence(was.lines().next().unwrap_or_default());
        rows.extend((loss.kind == LossKind::Removed).then(|| labelled(theme, "such as", Row::plain(first))));
    } else if let Some(now) = now.as_ref().filter(|_| loss.kind != LossKind::Removed) {
        let [was, now] = &near_the_change(&sentence(was), now);
        let [gone, come] = diff::changed_words(was, now);
        rows.push(labelled(theme, "was", quoted(was, &gone, [theme.removed, theme.removed_word])));
        let same = (was == now).then(|| Row::plain("the same words, but the text around them changed"));
        rows.push(labelled(theme, "now", same.unwrap_or_else(|| quoted(now, &come, [theme.added, theme.added_word]))));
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
        rows.push(labelled(
            theme,
            "now",
            Row::plain(match loss.kind {
                LossKind::Removed if loss.to.is_none() => "nothing".into(),
                LossKind::Reworded if loss.rule.is_some() => NOTHING_LIKE_IT.into(),
                _ => loss.in_words(),
            }),
        ));
        rows.extend(now.map(|nearest| labelled(theme, "nearest", Row::plain(nearest))));
    }
    let elsewhere = loss.rule.as_ref().and_then(|rule| rule.now_in.as_ref());
    rows.extend(elsewhere.map(|file| labelled(theme, "", Row::styled(format!("in {file}"), theme.muted))));
    rows
}

/// The card's text. `heading` is the one that it stood under.
pub fn rows(context: &Context, outside: &Outside, card: CardItem, heading: Option<&str>) -> Vec<Row> {
    let (theme, store) = (context.theme(), context.store());
    let by = card.by().map_or("nobody known".into(), |author| author.describe(store.clock));
    let mut place = vec![text(store.label(&outside.step.note), theme.accent)];
    place.extend(heading.map(|heading| raw(format!(" › {heading}"))));
    let mut rows = vec![
        labelled(theme, "by", Row::plain(by)),
        labelled(theme, "in", Row::new(place)),
        labelled(theme, "", Row::plain(format!("which {}", outside.reach.describe()))),
        Row::default(),
    ];
    match card {
        CardItem::Loss(lost) => rows.extend(was_and_now(theme, &lost.loss)),
        CardItem::Added(added) => {
            rows.extend(added.was.iter().map(|was| labelled(theme, "was", Row::styled(was, theme.muted))));
            rows.extend(added.rules.iter().map(|rule| labelled(theme, "new", Row::styled(rule, theme.added))));
        }
    }
    rows.extend(card.opinion().map(|opinion| labelled(theme, "model", Row::styled(opinion.describe(), theme.warn))));
    if let Some(resume) = card.by().and_then(|author| author.resume.as_ref()) {
        rows.extend([Row::default(), labelled(theme, "c copies", Row::styled(resume, theme.muted))]);
    }
    rows
}

/// Draws the card at the top of `area`, and returns the rest if a diff fits there.
pub fn draw(screen: &mut Screen, area: Rect, pager: &Pager, card: CardItem, position: Option<String>) -> Option<Rect> {
    let height = u16::try_from(pager.height(area.width.saturating_sub(4)) + 2).unwrap_or(u16::MAX);
    let has_diff = area.height.saturating_sub(height) >= MIN_DIFF_HEIGHT;
    let [top, rest] = cut_top(area, if has_diff { height } else { area.height });
    let what = match card {
        CardItem::Loss(lost) if lost.loss.is_to_compare() => "does this rule still hold?".into(),
        CardItem::Loss(lost) => lost.loss.label(),
        CardItem::Added(added) if added.kind != Addition::Rules => added.kind.label().into(),
        CardItem::Added(added) => format!("{} added", count(added.rules.len(), "rule")),
    };
    let title = position.map_or(what.clone(), |position| format!("{position} · {what}"));
    let inner = screen.panel(top, &title, Emphasis::On);
    pager.draw_every_row(screen, inner);
    has_diff.then_some(rest)
}
