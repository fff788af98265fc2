//! Draws Today.

use ratatui::layout::{Constraint, Layout};

use super::{POINTS, PROJECTS, RECENT, TodayTab, WAITING, is_first_run, points, projects, side};
use crate::{
    ops::today::agenda::{Item, Urgency},
    sys::display::count,
    text::note::{plain, short_name},
    tui::prelude::*,
};

pub fn draw(tab: &TodayTab, context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, snapshot, lists, focus) = (&context.theme, &context.snapshot, &tab.lists, tab.focus());
    let (agenda, points) = (&context.agenda, points(context));
    let side = if area.width >= 76 { (area.width / 3).clamp(30, 52) } else { 0 };
    // A newcomer is welcomed even if doctor has something to say.
    let is_welcome = is_first_run(context) && snapshot.waiting() == 0;
    let idle = Pager::new(if agenda.items.is_empty() || is_welcome { idle_rows(context) } else { Vec::new() });
    let idle_height = idle.height(area.width.saturating_sub(4)) as u16;
    let top = idle_height + agenda.items.len() as u16 + u16::from(idle_height > 0 && !agenda.items.is_empty());
    let [above, below] = cut_top(area, (top + 2).min(area.height * 3 / 5));
    let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).areas(below);

    let snoozed =
        if agenda.snoozed.is_empty() { String::new() } else { format!(" · {} snoozed", agenda.snoozed.len()) };
    let title = match snapshot.focus.project() {
        _ if is_welcome => "Welcome".into(),
        Some(project) => format!("Waiting for you in {}", project.id),
        None => "Waiting for you".into(),
    };
    let inner = screen.panel(above, &format!("{title}{snoozed}"), Emphasis::when(focus == WAITING));
    let [words, rows] = cut_top(inner, top - agenda.items.len() as u16);
    idle.draw(screen, words);
    lists[WAITING].draw(screen, rows, Emphasis::when(focus == WAITING), |at, width| {
        [item_row(context, &agenda.items[at], width)]
    });

    let left = draw_projects(tab, context, screen, left);
    let height = if points.is_empty() { 0 } else { (2 * points.len() as u16 + 2).min(left.height / 2) };
    let [middle, left] = cut_top(left, height);
    let inner = screen.panel(middle, "Pick up here", Emphasis::when(focus == POINTS));
    lists[POINTS].draw(screen, inner, Emphasis::when(focus == POINTS), |at, width| {
        let point = points[at];
        let name = Line::from(vec![
            raw(point.project.as_deref().unwrap_or("notes")),
            text(format!("  {}", short_name(&point.note.path)), theme.muted),
        ]);
        let more = if point.steps.len() > 1 { format!("+{}", point.steps.len() - 1) } else { String::new() };
        let step = Line::from(vec![text("  → ", theme.accent), raw(plain::line(&point.steps[0]))]);
        [
            spread(name, text(snapshot.store.clock.ago(point.at), theme.muted), width),
            spread(step, text(more, theme.muted), width),
        ]
    });

    let inner = screen.panel(left, "Recent notes", Emphasis::when(focus == RECENT && !snapshot.recent.is_empty()));
    lists[RECENT].draw(screen, inner, Emphasis::when(focus == RECENT), |at, width| {
        let entry = &snapshot.recent[at];
        let project = snapshot.store.project_of(&entry.id).filter(|_| snapshot.focus.project().is_none());
        let project = project.filter(|project| !short_name(&entry.id.path).starts_with(&format!("{project}/")));
        let name = Line::from(vec![
            text(project.map(|project| format!("{project} ")).unwrap_or_default(), theme.accent),
            raw(short_name(&entry.id.path)),
        ]);
        let mut line = spread(name, raw(""), (width / 2).min(40));
        line.push_span(text(format!("  {}", plain::line(&entry.meta.description)), theme.muted));
        [spread(line, text(snapshot.store.clock.age(entry.stamp.modified()), theme.muted), width)]
    });
    if snapshot.recent.is_empty() && context.can_browse {
        explain(screen, inner, &["No notes yet.", "Press + to write one, or d for the demo."]);
    }
    if side > 0 {
        side::draw(context, screen, right);
    }
}

/// Returns the room that is left below.
fn draw_projects(tab: &TodayTab, context: &Context, screen: &mut Screen, area: Rect) -> Rect {
    let (theme, needy) = (&context.theme, projects::needy(context));
    let height = if needy.is_empty() { 0 } else { (needy.len() as u16 + 2).min(area.height * 3 / 5) };
    let [own, rest] = cut_top(area, height);
    let noun = if context.snapshot.focus.project().is_some() { "other project" } else { "project" };
    let emphasis = Emphasis::when(tab.focus() == PROJECTS);
    let inner = screen.panel(own, &format!("In {}", count(needy.len(), noun)), emphasis);
    tab.lists[PROJECTS].draw(screen, inner, emphasis, |at, width| {
        let line = |one: &projects::Needy| {
            let what = text(one.describe(), if one.lost_rules > 0 { theme.bad } else { theme.muted });
            spread(raw(&one.project.id), what, width)
        };
        [needy.get(at).map(line).unwrap_or_default()]
    });
    rest
}

fn item_row(context: &Context, item: &Item, width: usize) -> Line<'static> {
    let theme = &context.theme;
    let (kind, detail) = match item.urgency {
        Urgency::High => (theme.bad, theme.bad),
        Urgency::Normal => (theme.accent, theme.muted),
        Urgency::Low => (theme.muted, theme.muted),
    };
    spread(
        vec![text(format!("{:<10}", item.kind), kind), raw(plain::line(&item.title))],
        text(plain::line(&item.detail), detail),
        width,
    )
}

fn idle_rows(context: &Context) -> Vec<Row> {
    let (theme, snapshot) = (&context.theme, &context.snapshot);

    let key = |key: &str, words: &str| Row::plain(words).after(text(format!("{key}  "), theme.accent));
    if is_first_run(context) {
        let found: Vec<_> = snapshot.roots.iter().skip(1).filter(|root| root.notes > 0).collect();
        let opening = match found.iter().map(|root| root.notes).sum() {
            0 => "No agent memory was found here. It will appear as soon as an agent writes some.".into(),
            notes => format!(
                "Found {} in {}. They stay where they are, and changes to them will show here.",
                count(notes, "note"),
                count(found.len(), "place")
            ),
        };
        return vec![
            Row::plain(opening),
            Row::default(),
            key("d", "Add a demo, with a proposal and an agent's edit to review"),
            key("2", "Browse the notes"),
            key("/", "Search them"),
        ];
    }
    let since = snapshot.changes.since.map(|since| format!(" Last reviewed {}.", snapshot.store.clock.ago(since)));
    match context.is_loaded {
        true if context.review.is_none() => vec![Row::styled("Checking the notes…", theme.muted)],
        true => vec![
            Row::new([raw("Nothing is waiting."), text(since.unwrap_or_default(), theme.muted)])
                .after(text("✓ ", theme.good)),
        ],
        false => vec![Row::styled("Looking for changes…", theme.muted)],
    }
}
