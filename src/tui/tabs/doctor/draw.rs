//! Draws the Doctor tab.

use ratatui::layout::{Constraint, Layout};

use super::{
    DoctorTab, finding,
    rows::{DoctorRow, RowGroup},
};
use crate::{
    ops::{
        doctor::{Status, coherence::Pair},
        today::review::Review,
    },
    sys::display::{count, grouped},
    text::note::{file_name, plain, stem, without_ending},
    tui::{prelude::*, view::ComparedText},
};

pub fn draw(tab: &DoctorTab, context: &Context, screen: &mut Screen, area: Rect) {
    let (done, total) = context.check_progress;
    let work = if context.is_busy(Lane::History) { "Reading history" } else { "Checking" };
    let progress = format!("{work} {:<8}", bar(done as f64 / total.max(1) as f64, 8));
    let Some((review, group)) = context.review.as_ref().zip(tab.group()) else {
        let inner = screen.panel(area, "Doctor", Emphasis::On);
        return explain(screen, inner, &[&progress, &format!("{} of {} read", grouped(done), count(total, "note"))]);
    };
    let [left, right] = cut_left(area, (area.width / 3).min(32));
    let is_busy = context.is_busy(Lane::Check) || context.is_busy(Lane::History);
    let title = if is_busy { progress } else { review.doctor.summary().replace("no f", "No f") };
    let inner = screen.panel(left, &title, Emphasis::when(!tab.is_in_rows));
    tab.group_list.draw(screen, inner, Emphasis::On, |at, width| [group_row(context, review, tab.groups[at], width)]);

    let ((title, why), rows) = (group.words(review), group.len(review));
    let Some(selected) = tab.row(context) else {
        tab.rows.hide();
        let inner = screen.panel(right, title, Emphasis::Off);
        let outcome = match group.check(review).map(|check| (check.status, check.detail.as_deref())) {
            Some((Status::Skipped, Some(why))) => format!("Skipped: {why}"),
            Some((_, Some(detail))) => format!("No finding; {detail}"),
            _ => "No finding.".into(),
        };
        return explain(screen, inner, &[&outcome, "", why]);
    };
    let heights = match selected {
        DoctorRow::Pair(_) => [Constraint::Length((rows as u16).min(right.height / 4).max(1) + 2), Constraint::Fill(1)],
        DoctorRow::Finding(_) => {
            [Constraint::Length((rows as u16).min(right.height / 3).max(1) + 2), Constraint::Fill(1)]
        }
        _ => [
            Constraint::Fill(1),
            Constraint::Length((tab.detail.height(right.width.saturating_sub(4)) as u16 + 2).min(right.height / 2)),
        ],
    };
    let [above, below] = Layout::vertical(heights).areas(right);
    let inner = screen.panel(
        above,
        &format!("{title}: {} of {}", tab.rows.selected().map_or(0, |at| at + 1), grouped(rows)),
        Emphasis::when(tab.is_in_rows),
    );
    tab.rows.draw(screen, inner, Emphasis::On, |at, width| {
        [group.get(review, at).map(|entry| row(context, entry, width)).unwrap_or_default()]
    });
    match selected {
        DoctorRow::Pair(pair) => draw_pair(tab, context, screen, below, pair),
        _ => {
            let place = match selected {
                DoctorRow::Finding(finding) => finding.place(context.store()),
                _ => selected.place().map(|(note, _)| context.store().label(&note)).unwrap_or_default(),
            };
            tab.detail.draw_panel(screen, below, &place, Emphasis::Off);
        }
    }
}

fn group_row(context: &Context, review: &Review, group: RowGroup, width: usize) -> Line<'static> {
    let (theme, rows) = (&context.theme, group.len(review));
    let (mark, style, remark) = match group.check(review).map(|check| check.status) {
        Some(Status::Fail) => ("✗ ", theme.bad, grouped(rows)),
        Some(Status::Warn) => ("! ", theme.warn, grouped(rows)),
        Some(Status::Skipped) => ("- ", theme.muted, "skipped".into()),
        Some(Status::Ok) => ("✓ ", theme.good, String::new()),
        None if matches!(group, RowGroup::Minor | RowGroup::Dismissed) => ("· ", theme.muted, grouped(rows)),
        None => ("• ", theme.accent, grouped(rows)),
    };
    // A check's title names the fault, which would read oddly beside a tick.
    let passed = group.check(review).filter(|_| rows == 0).map(|check| text(check.name.replace('-', " "), theme.muted));
    let title = passed.unwrap_or_else(|| raw(group.words(review).0));
    spread(vec![text(mark, style), title], text(remark, theme.muted), width)
}

fn row(context: &Context, entry: DoctorRow, width: usize) -> Line<'static> {
    let (theme, store) = (&context.theme, context.store());
    let (words, remark) = match entry {
        DoctorRow::Finding(finding) => {
            let line = if finding.line > 1 { format!(":{}", finding.line) } else { String::new() };
            let more =
                if finding.places.is_empty() { String::new() } else { format!(" +{}", finding.places.len() - 1) };
            (finding.message.clone(), format!("{}{line}{more}", file_name(&finding.path)))
        }
        DoctorRow::Pair(pair) => (plain::line(&pair.first.text), side_names(pair).join(" · ")),
        DoctorRow::Stale(stale) => (store.label(&stale.note), format!("{} days", stale.days)),
        DoctorRow::Link(link) => (format!("{} → {}", stem(&link.from.path), stem(&link.to.path)), String::new()),
        DoctorRow::Island(island) => (island.name.clone(), count(island.notes.len(), "note")),
    };
    spread(raw(words), text(remark, theme.muted), width)
}

pub fn detail(tab: &DoctorTab, context: &Context) -> Vec<Row> {
    let Some((group, review)) = tab.group().zip(context.review.as_ref()) else { return Vec::new() };
    let words = match tab.row(context) {
        Some(DoctorRow::Finding(found)) => return finding::rows(context, found, &tab.excerpt),
        Some(DoctorRow::Stale(stale)) => {
            format!("{} (as of {})", stale.description, context.store().clock.date(stale.since))
        }
        Some(DoctorRow::Link(link)) => format!("It has no link to {}, but {}.", link.to.path, link.reason),
        Some(DoctorRow::Island(island)) => {
            island.notes.iter().take(12).map(|note| stem(&note.path)).collect::<Vec<_>>().join(", ")
        }
        Some(DoctorRow::Pair(_)) | None => return Vec::new(),
    };
    vec![Row::plain(words), Row::styled(group.words(review).1, context.theme.muted)]
}

/// Two files of one name are told apart by their folders, or else by their roots.
fn side_names(pair: &Pair) -> [String; 2] {
    let (first, second) = (&pair.first.note, &pair.second.note);
    [first, second].map(|note| match note {
        _ if first == second || stem(&first.path) != stem(&second.path) => stem(&note.path).to_owned(),
        _ if first.path != second.path => without_ending(&note.path).to_owned(),
        _ => format!("{}:{}", note.root, stem(&note.path)),
    })
}

fn draw_pair(tab: &DoctorTab, context: &Context, screen: &mut Screen, area: Rect, pair: &Pair) {
    let (theme, store, (id, bodies)) = (&context.theme, context.store(), &tab.bodies);
    let [above, below] = cut_top(area, 1);
    let effect = pair.effect();
    screen.put(above, Line::from(vec![text(format!(" {}. ", pair.title()), theme.heading), text(effect, theme.muted)]));
    let texts = if *id == pair.id { [&bodies[0], &bodies[1]] } else { [&pair.first.text, &pair.second.text] };
    let side = |at: usize, name: &str, side: &crate::ops::doctor::coherence::PairSide| ComparedText {
        title: format!("{name}: {}:{}, {}", side_names(pair)[at], side.line, store.clock.ago(side.modified)),
        own: Some(texts[at].as_str()).filter(|text| !text.is_empty()),
        against: Some(texts[1 - at]),
        absent: "Nothing stands here.",
        is_kept: false,
        is_old: false,
    };
    tab.sides.draw(screen, below, vec![side(0, "First", &pair.first), side(1, "Second", &pair.second)]);
}
