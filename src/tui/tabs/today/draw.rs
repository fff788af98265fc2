//! Draws Today.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{POINTS, RECENT, WAITING, is_first_run, points, side};
use crate::{
    ops::today::agenda::{Item, Urgency},
    sys::display::count,
    tui::{
        app::App,
        view::{Pager, Row, explain, panel, spread, text},
    },
};

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, world, lists, focus) = (&app.theme, &app.world, &app.today.lists, app.today.focus());
    let (agenda, points) = (&app.daily.agenda, points(app));
    let side = if area.width >= 76 { (area.width / 3).clamp(30, 52) } else { 0 };
    // A newcomer is welcomed even if doctor has something to say.
    let is_welcome = is_first_run(app) && world.waiting() == 0;
    let idle = Pager::new(if agenda.items.is_empty() || is_welcome { idle_rows(app) } else { Vec::new() });
    let idle_height = idle.height(area.width.saturating_sub(4)) as u16;
    let top = idle_height + agenda.items.len() as u16 + u16::from(idle_height > 0 && !agenda.items.is_empty());
    let [above, below] =
        Layout::vertical([Constraint::Length((top + 2).min(area.height * 3 / 5)), Constraint::Fill(1)]).areas(area);
    let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).areas(below);

    let snoozed =
        if agenda.snoozed.is_empty() { String::new() } else { format!(" · {} snoozed", agenda.snoozed.len()) };
    let inner = panel(
        frame,
        theme,
        above,
        &format!("{}{snoozed}", if is_welcome { "Welcome" } else { "Waiting for you" }),
        focus == WAITING,
    );
    let [words, rows] =
        Layout::vertical([Constraint::Length(top - agenda.items.len() as u16), Constraint::Fill(1)]).areas(inner);
    idle.draw(frame, theme, words, 0..0);
    lists[WAITING]
        .draw(frame, theme, rows, focus == WAITING, 1, |at, width| vec![item_row(app, &agenda.items[at], width)]);

    let height = if points.is_empty() { 0 } else { (2 * points.len() as u16 + 2).min(left.height / 2) };
    let [middle, left] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(left);
    let inner = panel(frame, theme, middle, "Pick up here", focus == POINTS);
    lists[POINTS].draw(frame, theme, inner, focus == POINTS, 2, |at, width| {
        let point = &points[at];
        let name = Line::from(vec![
            text(point.project.as_deref().unwrap_or("notes"), Style::new()),
            text(format!("  {}", crate::text::note::stem(&point.note.path)), theme.muted),
        ]);
        let more = if point.steps.len() > 1 { format!("+{}", point.steps.len() - 1) } else { String::new() };
        let step = Line::from(vec![text("  → ", theme.accent), text(&point.steps[0], Style::new())]);
        vec![
            spread(name, text(world.store.clock.ago(point.at), theme.muted), width),
            spread(step, text(more, theme.muted), width),
        ]
    });

    let inner = panel(frame, theme, left, "Recent notes", focus == RECENT && !world.recent.is_empty());
    lists[RECENT].draw(frame, theme, inner, focus == RECENT, 1, |at, width| {
        let entry = &world.recent[at];
        let name = if crate::text::note::is_index(&entry.id.path) {
            world.store.label(&entry.id)
        } else {
            entry.meta.name.clone()
        };
        let mut line = spread(text(name, Style::new()).into(), text("", Style::new()), (width / 2).min(48));
        line.push_span(text(format!("  {}", entry.meta.description), theme.muted));
        vec![spread(line, text(world.store.clock.ago(entry.stamp.modified()), theme.muted), width)]
    });
    if world.recent.is_empty() && app.can_browse {
        explain(frame, theme, inner, &["No notes yet.", "Press + to write one, or d for the demo."]);
    }
    if side > 0 {
        side::draw(app, frame, right);
    }
}

fn item_row(app: &App, item: &Item, width: usize) -> Line<'static> {
    let theme = &app.theme;
    let (kind, detail) = match item.urgency {
        Urgency::High => (theme.bad, theme.bad),
        Urgency::Normal => (theme.accent, theme.muted),
        Urgency::Low => (theme.muted, theme.muted),
    };
    spread(
        Line::from(vec![text(format!("{:<10}", item.kind), kind), text(&item.title, Style::new())]),
        text(&item.detail, detail),
        width,
    )
}

fn idle_rows(app: &App) -> Vec<Row> {
    let (theme, world) = (&app.theme, &app.world);
    let plain = |words: &str| Row::new([text(words, Style::new())]);
    let key = |key: &str, words: &str| plain(words).after(text(format!("{key}  "), theme.accent));
    if is_first_run(app) {
        let found: Vec<_> = world.roots[1..].iter().filter(|root| root.notes > 0).collect();
        let opening = match found.iter().map(|root| root.notes).sum() {
            0 => "No agent memory was found here. It will appear as soon as an agent writes some.".into(),
            notes => format!(
                "Found {} in {}. They stay where they are, and changes to them will show here.",
                count(notes, "note"),
                count(found.len(), "place")
            ),
        };
        return vec![
            plain(&opening),
            Row::default(),
            key("d", "Add a demo, with a proposal and an agent's edit to review"),
            key("2", "Browse the notes"),
            key("/", "Search them"),
        ];
    }
    let since = world.changes.since.map(|since| format!(" Last reviewed {}.", world.store.clock.ago(since)));
    match app.is_loaded {
        true if app.daily.review.is_none() => vec![Row::new([text("Checking the notes…", theme.muted)])],
        true => vec![
            Row::new([text("Nothing is waiting.", Style::new()), text(since.unwrap_or_default(), theme.muted)])
                .after(text("✓ ", theme.good)),
        ],
        false => vec![Row::new([text("Looking for changes…", theme.muted)])],
    }
}
