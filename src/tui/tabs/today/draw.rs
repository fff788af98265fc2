//! Draws Today: the agenda, the table of projects, and under them the selected row's detail.

use super::{PROJECTS, TodayTab, WAITING, detail, is_empty_home};
use crate::{
    ops::{
        review::changes::Tally,
        today::{
            agenda::{FIRST_STEPS, Item, Urgency},
            projects::Table,
        },
    },
    sys::display::count,
    text::note::plain,
    tui::prelude::*,
};

/// With its borders. The lists scroll before the detail gets less.
const MIN_DETAIL: u16 = 6;

impl Draw for TodayTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let opening = Pager::new(opening_rows(context));
        let opening_height = opening.height(area.width.saturating_sub(4)) as u16;
        let agenda = opening_height + context.agenda.items.len() as u16 + 2;
        let projects = if context.projects.is_empty() { 0 } else { context.projects.len().min(1_000) as u16 + 3 };
        // If both lists do not fit, the projects are sure of a third of the room.
        let room = area.height.saturating_sub(MIN_DETAIL.max(area.height / 4));
        let agenda = agenda.min(room.saturating_sub(projects).max(room - room.div_ceil(3)));
        let [top, rest] = cut_top(area, agenda);
        let [middle, bottom] = cut_top(rest, projects.min(room - agenda));

        let emphasis = Emphasis::when(self.selected(WAITING).is_some());
        let [words, rows] = cut_top(screen.panel(top, &title(context), emphasis), opening_height);
        opening.draw(screen, words);
        self.lists[WAITING].draw(screen, rows, emphasis, |at, width| {
            [context.agenda.items.get(at).map(|item| item_row(context, item, at, width)).unwrap_or_default()]
        });
        draw_projects(self, context, screen, middle);
        let (title, rows) = match (self.item(context), self.project(context)) {
            (Some(item), _) => detail::of_item(context.theme(), item),
            (_, Some(line)) => detail::of_project(context, line),
            _ => return,
        };
        let inner = screen.panel(bottom, &title, Emphasis::Off);
        // No key scrolls it, so it ends with the last row that fits. The first two, such as a rule's old and new text,
        // are both shown, if need be in part.
        let mut left = usize::from(inner.height);
        let fits = |(at, row): &(usize, Row)| {
            let rest = left.checked_sub(Pager::new(vec![row.clone()]).height(inner.width.saturating_sub(2)));
            left = rest.unwrap_or(0);
            rest.is_some() || *at < 2
        };
        let total = rows.len();
        let shown: Vec<_> = rows.into_iter().enumerate().take_while(fits).map(|(_, row)| row).collect();
        if let more @ 1.. = total - shown.len() {
            let border = cut_left(cut_bottom(bottom, 1)[1], 2)[1];
            screen.put(border, text(format!(" and {more} more "), context.theme().muted));
        }
        Pager::new(shown).draw_every_row(screen, inner);
    }
}

fn title(context: &Context) -> String {
    let agenda = &context.agenda;
    let mut parts = vec![match context.snapshot.focus.project() {
        _ if is_empty_home(context) => "Welcome".into(),
        None if agenda.is_first_run => "Welcome".into(),
        Some(project) => format!("Waiting for you in {}", project.id),
        None => "Waiting for you".into(),
    }];
    parts.extend(Tally { facts: 0, ..agenda.tally }.parts());
    parts.extend((!agenda.snoozed.is_empty()).then(|| format!("{} snoozed", agenda.snoozed.len())));
    let is_loading = !context.is_loaded || context.review.is_none();
    parts.extend((is_loading && !agenda.items.is_empty()).then(|| "still looking…".into()));
    parts.join(" · ")
}

/// What stands above the agenda's rows, or in their place.
fn opening_rows(context: &Context) -> Vec<Row> {
    let (theme, snapshot, agenda) = (context.theme(), &context.snapshot, &context.agenda);
    if is_empty_home(context) {
        let key = |key: &str, words: &str| Row::plain(words).after(text(format!("{key}  "), theme.accent));
        return vec![
            Row::plain("No agent memory was found here. It will appear as soon as an agent writes some."),
            Row::default(),
            key("d", "Add a demo, with a proposal and an agent's edit to review"),
            key("+", "Write a note"),
        ];
    }
    let row = match (context.is_loaded, &context.review) {
        _ if !agenda.items.is_empty() && !agenda.is_first_run => return Vec::new(),
        (false, _) => Row::styled("Looking for changes…", theme.muted),
        (_, None) => Row::styled("Checking the notes…", theme.muted),
        _ if agenda.is_first_run => {
            let then = if agenda.items.is_empty() { "Nothing needs you yet." } else { "Most worth doing now:" };
            Row::plain(format!("Watching {} for changes. {then}", count(snapshot.notes().count(), "note")))
        }
        _ => {
            let since = snapshot.changes.since.map(|at| format!(" Last reviewed {}.", snapshot.store.clock.ago(at)));
            Row::new([raw("Nothing is waiting."), text(since.unwrap_or_default(), theme.muted)])
                .after(text("✓ ", theme.good))
        }
    };
    vec![row]
}

fn item_row(context: &Context, item: &Item, at: usize, width: usize) -> Line<'static> {
    let theme = context.theme();
    let (mark, style) = match item.urgency {
        _ if context.agenda.is_first_run && at < FIRST_STEPS => {
            (text(format!("{} ", at + 1), theme.accent), Style::new())
        }
        Urgency::High => (text("✗ ", theme.bad), Style::new()),
        Urgency::Normal => (text("● ", theme.accent), Style::new()),
        Urgency::Low => (text("▸ ", theme.muted), theme.muted),
    };
    spread(vec![mark, text(plain::line(&item.title), style)], text(plain::line(&item.detail), theme.muted), width)
}

fn draw_projects(tab: &TodayTab, context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, emphasis) = (context.theme(), Emphasis::when(tab.selected(PROJECTS).is_some()));
    let has_loads = context.projects.iter().any(|line| !line.agents.is_empty());
    let about = if has_loads { " · tokens that each agent loads at the start" } else { "" };
    let title = count(context.projects.len(), "project") + about;
    let [headings, rows] = cut_top(screen.panel(area, &title, emphasis), 1);
    let table = Table::of(&context.projects, usize::from(rows.width).saturating_sub(2));
    let line =
        |at: usize, style: Style| {
            let cells = table.rows.get(at).into_iter().flatten().enumerate();
            Line::from_iter(cells.map(|(column, cell)| {
                text(table.padded(column, &cell.text), if cell.is_bad { theme.bad } else { style })
            }))
        };
    screen.put(cut_left(headings, 1)[1], line(0, theme.muted));
    tab.lists[PROJECTS].draw(screen, rows, emphasis, |at, _| [line(at + 1, Style::new())]);
}
