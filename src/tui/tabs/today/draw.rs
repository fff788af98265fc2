//! Draws Today: its four lists, and beside them what is loaded at every start, health over time, and the open roots.

use itertools::Itertools;

use super::{POINTS, PROJECTS, PendingCounts, RECENT, TodayTab, WAITING, is_first_run, other_projects, points};
use crate::{
    agents::claude::load,
    ops::{
        restructure::wash::gauge::Gauged,
        review::next::Point,
        today::agenda::{Item, Urgency},
    },
    store::{Entry, RootKind},
    sys::display::{count, grouped},
    text::note::{plain, short_name},
    tui::prelude::*,
};

impl Draw for TodayTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let (snapshot, points, projects) = (&context.snapshot, points(context), other_projects(context));
        let emphasis = |list| Emphasis::when(self.focus() == list);
        let side_width = if area.width >= 76 { (area.width / 3).clamp(30, 52) } else { 0 };
        let [rest, right] = cut_right(draw_waiting(self, context, screen, area), side_width);

        let height = if projects.is_empty() { 0 } else { (projects.len() as u16 + 2).min(rest.height * 3 / 5) };
        let [area, rest] = cut_top(rest, height);
        let noun = if snapshot.focus.project().is_some() { "other project" } else { "project" };
        let inner = screen.panel(area, &format!("In {}", count(projects.len(), noun)), emphasis(PROJECTS));
        self.lists[PROJECTS].draw(screen, inner, emphasis(PROJECTS), |at, width| {
            [projects.get(at).map(|pending| project_row(context.theme(), pending, width)).unwrap_or_default()]
        });

        let height = if points.is_empty() { 0 } else { (2 * points.len() as u16 + 2).min(rest.height / 2) };
        let [area, rest] = cut_top(rest, height);
        let inner = screen.panel(area, "Pick up here", emphasis(POINTS));
        self.lists[POINTS].draw(screen, inner, emphasis(POINTS), |at, width| point_row(snapshot, points[at], width));

        let inner =
            screen.panel(rest, "Recent notes", Emphasis::when(self.focus() == RECENT && !snapshot.recent.is_empty()));
        self.lists[RECENT]
            .draw(screen, inner, emphasis(RECENT), |at, width| [note_row(snapshot, &snapshot.recent[at], width)]);
        if snapshot.recent.is_empty() && context.can_browse {
            explain(screen, inner, &["No notes yet.", "Press + to write one, or d for the demo."]);
        }
        if side_width > 0 {
            draw_side(context, screen, right);
        }
    }
}

/// Draws the agenda, or the welcome, and returns the space that is left below.
fn draw_waiting(tab: &TodayTab, context: &Context, screen: &mut Screen, area: Rect) -> Rect {
    let (items, emphasis) = (&context.agenda.items, Emphasis::when(tab.focus() == WAITING));
    // A newcomer is welcomed even if doctor has something to say.
    let is_welcome = is_first_run(context) && context.snapshot.waiting() == 0;
    let idle = Pager::new(if items.is_empty() || is_welcome { idle_rows(context) } else { Vec::new() });
    let mut idle_height = idle.height(area.width.saturating_sub(4)) as u16;
    idle_height += u16::from(idle_height > 0 && !items.is_empty());
    let [area, rest] = cut_top(area, (idle_height + items.len() as u16 + 2).min(area.height * 3 / 5));
    let mut title = match context.snapshot.focus.project() {
        _ if is_welcome => "Welcome".into(),
        Some(project) => format!("Waiting for you in {}", project.id),
        None => "Waiting for you".into(),
    };
    if !context.agenda.snoozed.is_empty() {
        title += &format!(" · {} snoozed", context.agenda.snoozed.len());
    }
    let [words, rows] = cut_top(screen.panel(area, &title, emphasis), idle_height);
    idle.draw(screen, words);
    tab.lists[WAITING].draw(screen, rows, emphasis, |at, width| [item_row(context.theme(), &items[at], width)]);
    rest
}

fn item_row(theme: &Theme, item: &Item, width: usize) -> Line<'static> {
    let (kind, detail) = match item.urgency {
        Urgency::High => (theme.bad, theme.bad),
        Urgency::Normal => (theme.accent, theme.muted),
        Urgency::Low => (theme.muted, theme.muted),
    };
    let left = vec![text(format!("{:<10}", item.kind), kind), raw(plain::line(&item.title))];
    spread(left, text(plain::line(&item.detail), detail), width)
}

fn project_row(theme: &Theme, pending: &PendingCounts, width: usize) -> Line<'static> {
    let PendingCounts { project, waiting, findings } = *pending;
    let parts = [
        (waiting.lost_rules, format!("{} lost", count(waiting.lost_rules, "rule"))),
        (waiting.items, format!("{} to review", waiting.items)),
        (findings, count(findings, "finding")),
    ];
    let words = parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).join(" · ");
    spread(raw(&project.id), text(words, if waiting.lost_rules > 0 { theme.bad } else { theme.muted }), width)
}

fn point_row(Snapshot { store, theme, .. }: &Snapshot, point: &Point, width: usize) -> [Line<'static>; 2] {
    let project = raw(point.project.as_deref().unwrap_or("notes"));
    let name = text(format!("  {}", short_name(&point.note.path)), theme.muted);
    let step = vec![text("  → ", theme.accent), raw(plain::line(&point.steps[0]))];
    let more = if point.steps.len() > 1 { format!("+{}", point.steps.len() - 1) } else { String::new() };
    let age = text(store.clock.ago(point.at), theme.muted);
    [spread(vec![project, name], age, width), spread(step, text(more, theme.muted), width)]
}

fn note_row(Snapshot { store, theme, focus, .. }: &Snapshot, entry: &Entry, width: usize) -> Line<'static> {
    let name = short_name(&entry.id.path);
    let project = store.project_of(&entry.id).filter(|_| focus.project().is_none());
    let project = project.filter(|project| !name.starts_with(&format!("{project}/")));
    let project = text(project.map(|project| format!("{project} ")).unwrap_or_default(), theme.accent);
    let mut line = spread(vec![project, raw(name)], raw(""), (width / 2).min(40));
    line.push_span(text(format!("  {}", plain::line(&entry.meta.description)), theme.muted));
    spread(line, text(store.clock.age(entry.stamp.modified()), theme.muted), width)
}

fn idle_rows(context: &Context) -> Vec<Row> {
    let (theme, snapshot) = (context.theme(), &context.snapshot);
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

fn draw_side(context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, snapshot) = (context.theme(), &context.snapshot);
    let width = usize::from(area.width).saturating_sub(4);
    let loaded: Vec<_> = snapshot.loaded.iter().take(8).flat_map(|file| gauge_rows(context, file, width)).collect();
    let height = if loaded.is_empty() { 0 } else { (loaded.len() as u16 + 2).min(area.height * 2 / 3) };
    let [above, area] = cut_top(area, height);
    Pager::new(loaded).draw_panel(screen, above, "Loaded at every start", Emphasis::Off);

    let title = if snapshot.focus.project().is_some() { "Health of all projects" } else { "Health" };
    let inner = screen.panel(area, title, Emphasis::Off);
    let mut rows = Vec::new();
    if let Some(review) = &context.review {
        for (name, value, line) in review.metrics.series(width.saturating_sub(23)) {
            let sparkline = text(if line.chars().count() > 1 { &line } else { "" }, theme.accent);
            rows.push(Row::spread(
                vec![raw(format!("{name:<14}")), sparkline],
                text(grouped(value), theme.muted),
                width,
            ));
        }
        rows.push(Row::default());
    }
    for root in snapshot.roots.iter().filter(|root| root.notes > 0 || !root.online) {
        rows.push(Row::spread(raw(&root.id), text(root.status(), theme.muted), width));
    }
    if !snapshot.store.unread_imports.is_empty() {
        let words = format!("{} left unread: see `brain roots`.", count(snapshot.store.unread_imports.len(), "import"));
        rows.extend([Row::default(), Row::styled(words, theme.warn)]);
    }
    Pager::new(rows).draw(screen, inner);
}

/// A file's cost and, for an index, how near it is to the limit.
fn gauge_rows(context: &Context, file: &Gauged, width: usize) -> Vec<Row> {
    let (theme, cost) = (context.theme(), file.cost);
    let is_global = context.store().root(&file.note.root).is_ok_and(|root| root.kind == RootKind::Global);
    let name = format!("{}{}", if is_global { "global " } else { "" }, file.note.path);
    let mut size = format!("{} tok", grouped(cost.loaded_tokens));
    if cost.fat_tokens * 20 > cost.tokens {
        size += &format!(", {}% fat", cost.fat_tokens * 100 / cost.tokens);
    }
    let mut rows = vec![Row::spread(raw(name), text(size, theme.muted), width)];
    if let Some(index) = &file.index {
        let (style, mark) = if index.first_unloaded.is_some() { (theme.bad, " !") } else { (theme.accent, "") };
        let by_size = index.characters * load::MAX_LINES > index.lines * load::MAX_CHARACTERS && index.fullness() > 0.5;
        let used = if by_size {
            format!("{}/25k chars{mark}", index.characters.div_ceil(1_000))
        } else {
            format!("{}/{} lines{mark}", index.lines, load::MAX_LINES)
        };
        rows.push(Row::spread(text(bar(index.fullness(), width.saturating_sub(17)), style), text(used, style), width));
    }
    rows
}
