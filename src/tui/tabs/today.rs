//! Today: what waits, what changed, and the latest notes.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{Screen, review};
use crate::{
    display::{count, grouped},
    note::NoteId,
    tui::{
        app::{App, Pointer},
        keymap::{Action, Motion},
        view::{List, Pager, Row, bar, explain, panel, spread, text},
        world::World,
    },
    wash::{gauge::Gauged, load},
};

/// More outside changes than this are one row.
const MAX_CHANGES: usize = 5;

#[derive(Default)]
pub struct Today {
    waiting: List,
    recent: List,
    is_in_recent: bool,
}

pub struct TodayTab;

fn rows_waiting(world: &World) -> usize {
    world.proposals.len() + if world.changes.changes.len() > MAX_CHANGES { 1 } else { world.changes.changes.len() }
}

fn has_own_notes(world: &World) -> bool {
    let mut in_trunk = world.catalog.notes.iter().take_while(|entry| entry.id.root == world.store.trunk().id);
    in_trunk.any(|entry| !crate::note::is_index(&entry.id.path))
}

fn is_first_run(app: &App) -> bool {
    app.can_browse && app.world.store.discovers && !has_own_notes(&app.world)
}

impl Today {
    fn is_in_recent(&self) -> bool {
        self.is_in_recent || self.waiting.selected().is_none()
    }
}

impl Screen for TodayTab {
    fn sync(&self, app: &mut App) {
        app.today.waiting.resize(rows_waiting(&app.world));
        app.today.recent.resize(app.world.recent.len());
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        let today = &mut app.today;
        let is_last = today.waiting.selected().is_some_and(|at| at + 1 == rows_waiting(&app.world));
        match (action, today.is_in_recent()) {
            (Action::Move(Motion::Down), false) if is_last => today.is_in_recent = today.recent.selected().is_some(),
            (Action::Move(Motion::Up), true) if today.recent.selected().is_none_or(|at| at == 0) => {
                today.is_in_recent = false
            }
            (Action::Move(motion), false) => today.waiting.go(motion),
            (Action::Move(motion), true) => today.recent.go(motion),
            (Action::Open | Action::Right, false) => app.open_review(app.today.waiting.selected().unwrap_or(0)),
            (Action::Open | Action::Right, true) => {
                self.selected_note(app).into_iter().for_each(|note| app.open_note(note, None))
            }
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let today = &mut app.today;
        let hit = today
            .waiting
            .point(pointer)
            .map(|again| (false, again))
            .or_else(|| Some((true, today.recent.point(pointer)?)));
        if let Some((is_in_recent, again)) = hit {
            let was_here = today.is_in_recent() == is_in_recent;
            today.is_in_recent = is_in_recent;
            if again && was_here {
                self.perform(app, Action::Open);
            }
        }
    }

    fn label(&self, app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
        (action != Action::AddDemo || is_first_run(app)).then_some(usual)
    }

    fn obstacle(&self, app: &App, action: Action) -> Option<String> {
        let has_notes = action == Action::AddDemo && has_own_notes(&app.world);
        has_notes.then(|| "This trunk has notes already. To add the demo all the same, run `brain demo`.".into())
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        Some(app.world.recent[app.today.recent.selected().filter(|_| app.today.is_in_recent())?].id.clone())
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        let (theme, world, today) = (&app.theme, &app.world, &app.today);
        let side = if area.width >= 76 { (area.width / 3).clamp(30, 52) } else { 0 };
        let idle = Pager::new(idle_rows(app));
        let top = if rows_waiting(world) > 0 { rows_waiting(world) } else { idle.height(area.width.saturating_sub(4)) };
        let [above, below] =
            Layout::vertical([Constraint::Length((top as u16 + 2).min(area.height * 3 / 5)), Constraint::Fill(1)])
                .areas(area);
        let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).areas(below);

        let title = if is_first_run(app) && world.waiting() == 0 { "Welcome" } else { "Waiting for you" };
        let inner = panel(frame, theme, above, title, !today.is_in_recent());
        today
            .waiting
            .draw(frame, theme, inner, !today.is_in_recent(), 1, |at, width| vec![waiting_row(app, at, width)]);
        if world.waiting() == 0 {
            idle.draw(frame, theme, inner, 0..0);
        }

        let inner = panel(frame, theme, left, "Recent notes", today.is_in_recent() && !world.recent.is_empty());
        today.recent.draw(frame, theme, inner, today.is_in_recent(), 1, |at, width| {
            let entry = &world.recent[at];
            let name = if crate::note::is_index(&entry.id.path) {
                world.store.label(&entry.id)
            } else {
                entry.meta.name.clone()
            };
            let mut line = spread(text(name, Style::new()).into(), text("", Style::new()), (width / 2).min(48));
            let remark =
                if entry.id.root == world.store.trunk().id { &entry.meta.description } else { &*entry.id.root };
            line.push_span(text(format!("  {remark}"), theme.muted));
            vec![spread(line, text(world.store.clock.ago(entry.stamp.modified()), theme.muted), width)]
        });
        if world.recent.is_empty() && app.can_browse {
            explain(frame, theme, inner, &["No notes yet.", "Press + to write one, or d for the demo."]);
        }
        if side > 0 {
            draw_side(app, frame, right);
        }
    }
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
        true => vec![
            Row::new([text("Nothing is waiting.", Style::new()), text(since.unwrap_or_default(), theme.muted)])
                .after(text("✓ ", theme.good)),
        ],
        false => vec![Row::new([text("Looking for changes…", theme.muted)])],
    }
}

fn waiting_row(app: &App, at: usize, width: usize) -> Line<'static> {
    let (theme, changes) = (&app.theme, &app.world.changes);
    if at < app.world.proposals.len() || changes.changes.len() <= MAX_CHANGES {
        return review::item_row(app, at, width);
    }
    let since = changes
        .since
        .map(|since| format!(" since your review {}", app.world.store.clock.ago(since)))
        .unwrap_or_default();
    let left = Line::from(vec![
        text("changed   ", theme.accent),
        text(count(changes.changes.len(), "note") + &since, Style::new()),
    ]);
    let losing = changes.changes.iter().filter(|outside| !outside.findings.is_empty()).count();
    spread(left, text(if losing > 0 { format!("{losing} lost something") } else { String::new() }, theme.bad), width)
}

fn draw_side(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, world) = (&app.theme, &app.world);
    let width = usize::from(area.width).saturating_sub(4);
    let loaded: Vec<_> = world.loaded.iter().take(8).flat_map(|file| gauge_rows(app, file, width)).collect();
    let height = if loaded.is_empty() { 0 } else { (loaded.len() as u16 + 2).min(area.height * 2 / 3) };
    let [above, area] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    let inner = panel(frame, theme, above, "Loaded at every start", false);
    Pager::new(loaded).draw(frame, theme, inner, 0..0);

    let inner = panel(frame, theme, area, "Memory", false);
    let mut rows = Vec::new();
    for root in world.roots.iter().filter(|root| root.notes > 0 || !root.online) {
        rows.push(Row::new(spread(text(&root.id, Style::new()).into(), text(root.status(), theme.muted), width).spans));
    }
    if !world.store.unread_imports.is_empty() {
        let words = format!("{} left unread: see `brain roots`.", count(world.store.unread_imports.len(), "import"));
        rows.extend([Row::default(), Row::new([text(words, theme.warn)])]);
    }
    Pager::new(rows).draw(frame, theme, inner, 0..0);
}

/// A file's cost and, for an index, how near it is to the limit.
fn gauge_rows(app: &App, file: &Gauged, width: usize) -> Vec<Row> {
    let (theme, cost) = (&app.theme, file.cost);
    let name = file
        .project
        .as_ref()
        .map_or_else(|| app.world.store.label(&file.note), |project| format!("{project}/{}", file.note.path));
    let fat = if cost.fat_tokens * 20 > cost.tokens {
        format!(", {}% fat", cost.fat_tokens * 100 / cost.tokens)
    } else {
        String::new()
    };
    let mut rows = vec![Row::new(
        spread(
            text(name, Style::new()).into(),
            text(format!("{} tok{fat}", grouped(cost.loaded_tokens)), theme.muted),
            width,
        )
        .spans,
    )];
    if let Some(index) = &file.index {
        let (style, mark) = if index.first_unloaded.is_some() { (theme.bad, " !") } else { (theme.accent, "") };
        let by_bytes = index.bytes * load::MAX_LINES > index.lines * load::MAX_BYTES && index.fullness() > 0.5;
        let used = if by_bytes {
            format!("{}/25 KB{mark}", index.bytes.div_ceil(1_000))
        } else {
            format!("{}/{} lines{mark}", index.lines, load::MAX_LINES)
        };
        rows.push(Row::new(
            spread(text(bar(index.fullness(), width.saturating_sub(17)), style).into(), text(used, style), width).spans,
        ));
    }
    rows
}
