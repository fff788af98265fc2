//! Draws the Doctor tab.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{Entry, Group, entry};
use crate::{
    ops::{
        coherence::{Extent, Pair},
        doctor::Status,
        today::review::Review,
    },
    sys::display::{count, grouped, one_line},
    text::note::{facts::strip_bullet, stem},
    tui::{
        app::App,
        jobs::Lane,
        view::{Pager, Row, Side, bar, explain, panel, spread, text},
    },
};

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, doctor, (done, total)) = (&app.theme, &app.doctor, app.daily.progress);
    let progress = format!("Checking {:<8}", bar(done as f64 / total.max(1) as f64, 8));
    let Some((review, group)) = app.daily.review.as_ref().zip(doctor.group()) else {
        let inner = panel(frame, theme, area, "Doctor", true);
        return explain(
            frame,
            theme,
            inner,
            &[&progress, &format!("{} of {} read", grouped(done), count(total, "note"))],
        );
    };
    let [left, right] =
        Layout::horizontal([Constraint::Length((area.width / 3).min(32)), Constraint::Fill(1)]).areas(area);
    let title = if app.is_busy(Lane::Check) { progress } else { review.doctor.summary().replace("no f", "No f") };
    let inner = panel(frame, theme, left, &title, !doctor.is_in_rows);
    doctor
        .group_list
        .draw(frame, theme, inner, true, 1, |at, width| vec![group_row(app, review, doctor.groups[at], width)]);

    let ((title, why), rows) = (group.words(review), group.len(review));
    let Some(selected) = entry(app) else {
        doctor.rows.hide();
        let inner = panel(frame, theme, right, title, false);
        let outcome = match group.check(review).map(|check| (check.status, check.detail.as_deref())) {
            Some((Status::Skipped, Some(why))) => format!("Skipped: {why}"),
            Some((_, Some(detail))) => format!("No finding; {detail}"),
            _ => "No finding.".into(),
        };
        return explain(frame, theme, inner, &[&outcome, "", why]);
    };
    let detail = Pager::new(detail(app, selected, why));
    let heights = match selected {
        Entry::Pair(_) => [Constraint::Length((rows as u16).min(right.height / 4).max(1) + 2), Constraint::Fill(1)],
        _ => [
            Constraint::Fill(1),
            Constraint::Length((detail.height(right.width.saturating_sub(4)) as u16 + 2).min(right.height / 2)),
        ],
    };
    let [above, below] = Layout::vertical(heights).areas(right);
    let inner = panel(
        frame,
        theme,
        above,
        &format!("{title}: {} of {}", doctor.rows.selected().map_or(0, |at| at + 1), grouped(rows)),
        doctor.is_in_rows,
    );
    doctor.rows.draw(frame, theme, inner, true, 1, |at, width| {
        Vec::from_iter(group.get(review, at).map(|entry| row(app, entry, width)))
    });
    match selected {
        Entry::Pair(pair) => draw_pair(app, frame, below, pair),
        _ => {
            let place = match selected {
                Entry::Finding(finding) => finding.place(&app.world.store),
                _ => selected.place().map(|(note, _)| app.world.store.label(&note)).unwrap_or_default(),
            };
            let inner = panel(frame, theme, below, &place, false);
            detail.draw(frame, theme, inner, 0..0);
        }
    }
}

fn group_row(app: &App, review: &Review, group: Group, width: usize) -> Line<'static> {
    let (theme, rows) = (&app.theme, group.len(review));
    let (mark, style, remark) = match group.check(review).map(|check| check.status) {
        Some(Status::Fail) => ("✗ ", theme.bad, grouped(rows)),
        Some(Status::Warn) => ("! ", theme.warn, grouped(rows)),
        Some(Status::Skipped) => ("- ", theme.muted, "skipped".into()),
        Some(Status::Ok) => ("✓ ", theme.good, String::new()),
        None => ("• ", theme.accent, grouped(rows)),
    };
    // A check's title names the fault, which would read oddly beside a tick.
    let passed = group.check(review).filter(|_| rows == 0).map(|check| text(check.name.replace('-', " "), theme.muted));
    let title = passed.unwrap_or_else(|| text(group.words(review).0, Style::new()));
    spread(Line::from(vec![text(mark, style), title]), text(remark, theme.muted), width)
}

fn row(app: &App, entry: Entry, width: usize) -> Line<'static> {
    let (theme, store) = (&app.theme, &app.world.store);
    let (words, remark) = match entry {
        Entry::Finding(finding) => {
            let line = if finding.line > 1 { format!(":{}", finding.line) } else { String::new() };
            (finding.message.clone(), format!("{}{line}", crate::text::note::file_name(&finding.path)))
        }
        Entry::Pair(pair) => (
            one_line(strip_bullet(&pair.first.text)),
            format!("{} · {}", stem(&pair.first.note.path), stem(&pair.second.note.path)),
        ),
        Entry::Stale(stale) => (store.label(&stale.note), format!("{} days", stale.days)),
        Entry::Link(link) => (format!("{} → {}", stem(&link.from.path), stem(&link.to.path)), String::new()),
        Entry::Island(island) => (island.name.clone(), count(island.notes.len(), "note")),
    };
    spread(text(words, Style::new()).into(), text(remark, theme.muted), width)
}

fn detail(app: &App, entry: Entry, why: &str) -> Vec<Row> {
    let (theme, store) = (&app.theme, &app.world.store);
    let (words, remedy) = match entry {
        Entry::Finding(finding) => {
            let repair = finding.repair.as_ref().map(|repair| (format!("Repair: {}.", repair.about), theme.good));
            (
                finding.message.clone(),
                repair.or_else(|| finding.withheld.as_ref().map(|why| (format!("No repair: {why}."), theme.warn))),
            )
        }
        Entry::Stale(stale) => (format!("{} (as of {})", stale.description, store.clock.date(stale.since)), None),
        Entry::Link(link) => (format!("It has no link to {}, but {}.", link.to.path, link.reason), None),
        Entry::Island(island) => {
            (island.notes.iter().take(12).map(|note| stem(&note.path)).collect::<Vec<_>>().join(", "), None)
        }
        Entry::Pair(_) => return Vec::new(),
    };
    let rows = [(words, Style::new()), (why.into(), theme.muted)].into_iter().chain(remedy);
    rows.map(|(words, style)| Row::new([text(words, style)])).collect()
}

fn draw_pair(app: &App, frame: &mut Frame, area: Rect, pair: &Pair) {
    let (theme, store, (id, bodies)) = (&app.theme, &app.world.store, &app.doctor.bodies);
    let [above, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let effect = if pair.extent == Extent::Fact {
        "Keeping one takes the other out."
    } else {
        "The one that you keep takes in the other's facts."
    };
    frame.render_widget(
        Line::from(vec![text(format!(" {}. ", pair.title()), theme.heading), text(effect, theme.muted)]),
        above,
    );
    let texts = if *id == pair.id { [&bodies[0], &bodies[1]] } else { [&pair.first.text, &pair.second.text] };
    let side = |at: usize, name: &str, side: &crate::ops::coherence::Side| Side {
        title: format!("{name}: {}:{}, {}", stem(&side.note.path), side.line, store.clock.ago(side.modified)),
        own: Some(texts[at]),
        against: Some(texts[1 - at]),
        absent: "",
        is_kept: false,
        is_old: false,
    };
    app.doctor.sides.draw(frame, theme, below, vec![side(0, "First", &pair.first), side(1, "Second", &pair.second)]);
}
