//! Draws the Notes tab.

use super::{
    NotesTab,
    reader::NO_SUCH_NOTE,
    tree::{self, Order, TreeRow},
};
use crate::{
    store::Entry,
    sys::display::{clip, count, grouped},
    text::note::{plain, short_name},
    tui::prelude::*,
};

const MAX_LINK_ROWS: usize = 5;
/// From this width on, the list and the note stand side by side.
const TWO_PANES: u16 = 110;

/// On a narrow terminal the list is above the note, and makes way while that is read.
fn panes(tab: &NotesTab, area: Rect) -> [Rect; 2] {
    if area.width >= TWO_PANES {
        return cut_left(area, (area.width * 2 / 5).clamp(56, 68));
    }
    let height =
        if tab.is_reading { 0 } else { (tab.rows.len() + 3).clamp(5, usize::from(area.height * 3 / 5).max(5)) };
    cut_top(area, height as u16)
}

impl Draw for NotesTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let [left, right] = panes(self, area);
        draw_list(self, context, screen, left);
        draw_note(self, context, screen, right);
    }
}

fn draw_list(tab: &NotesTab, context: &Context, screen: &mut Screen, area: Rect) {
    let theme = context.theme();
    let mut title = match tab.finder {
        Some(_) => format!("Find: {}", count(tab.rows.len(), "note")),
        None if !tab.marked.is_empty() => format!("{} marked", count(tab.marked.len(), "note")),
        None => count(tab.rows.iter().filter(|row| row.depth == 0).map(|row| row.notes.len()).sum(), "note"),
    };
    if tab.order != Order::Name && tab.finder.is_none() {
        title += &format!(" by {}", tab.order.name());
    }
    let inner = screen.panel(area, &title, Emphasis::when(!tab.is_reading));
    let [top, inner] = cut_top(inner, 1);
    let unreviewed = tree::unreviewed(context);
    if let Some(finder) = &tab.finder {
        finder.draw(screen, top, "part of a name or path", true);
    } else if !tab.rows.is_empty() {
        let legend = if unreviewed.is_empty() { "" } else { "   * unreviewed" };
        let heads = text(columns("type", "age", "tokens", "loads"), theme.muted);
        screen.put(top, spread(text(legend, theme.warn), heads, usize::from(top.width).saturating_sub(1)));
    }
    tab.list.draw(screen, inner, Emphasis::On, |at, width| {
        let node = &tab.rows[at];
        let is_changed = !unreviewed.is_empty() && node.notes.iter().any(|entry| unreviewed.contains(&entry.id));
        [row(tab, context, node, is_changed, width)]
    });
    if tab.rows.is_empty() && context.can_browse {
        let words = match tab.finder {
            Some(_) => ["No name matches.", "Recall (3) searches the text too."],
            None => ["No notes yet.", "Press + to write one."],
        };
        explain(screen, inner, &words);
    }
}

fn draw_note(tab: &NotesTab, context: &Context, screen: &mut Screen, right: Rect) {
    let (theme, store) = (context.theme(), context.store());
    tab.link_list.hide();
    let (Some(selected), Some(shown)) = (tab.note(), &tab.shown) else {
        return draw_folder(tab, context, screen, right);
    };
    let links = if tab.links.is_empty() || right.height < 16 {
        0
    } else {
        tab.links.len().min(MAX_LINK_ROWS).min(usize::from(right.height / 8)) + 2
    };
    let [above, below] = cut_bottom(right, links as u16);
    let title = match store.root(&shown.root).ok().and_then(|root| root.read_only_at(&shown.path)) {
        Some(why) => format!("{} · read-only: {}", store.label(shown), why.reason),
        None => store.label(shown),
    };
    let title = tab.reading.progress().map_or(title.clone(), |progress| format!("{progress} · {title}"));
    let inner = screen.panel(above, &title, Emphasis::when(tab.is_reading && *shown == selected));
    let usage = tab.usage.get(shown).filter(|_| inner.height > 6);
    let [page, line] = cut_bottom(inner, (tab.search.is_some() || usage.is_some()).into());
    tab.reading.pager.draw_marked(screen, page, tab.reading.current());
    if let Some(search) = &tab.search {
        search.draw(screen, line, "text in this note", true);
    } else if let Some(usage) = usage {
        screen.put(line, Line::from(text(usage, theme.muted)));
    }
    if links > 0 {
        let inner = screen.panel(below, &count(tab.links.len(), "link"), Emphasis::Off);
        tab.link_list.draw(screen, inner, Emphasis::Off, |at, width| {
            let link = &tab.links[at];
            let name = text(&link.name, if link.remark == NO_SUCH_NOTE { theme.warn } else { Style::new() });
            let arrow = text(format!("{} ", link.arrow()), theme.accent);
            [spread(vec![arrow, name], text(link.remark, theme.muted), width)]
        });
    }
}

fn columns(kind: &str, age: &str, tokens: &str, loads: &str) -> String {
    format!("{kind:<9} {age:>4} {tokens:>6} {loads:<5}")
}

fn row(tab: &NotesTab, context: &Context, node: &TreeRow, is_changed: bool, width: usize) -> Line<'static> {
    let theme = context.theme();
    let indent = raw(" ".repeat(node.depth.min(8)));
    let changed = text(if is_changed { " *" } else { "" }, theme.warn);
    let Some(entry) = node.note() else {
        let marker = text(if node.is_open == Some(true) { "▾ " } else { "▸ " }, theme.muted);
        let name = text(&node.label, if node.depth == 0 { theme.heading } else { theme.accent });
        let total = text(count(node.notes.len(), "note"), theme.muted);
        return spread(vec![indent, marker, name, changed], total, width);
    };
    let right = match &tab.finder {
        Some(_) => clip(&context.store().group_label(&entry.id), width / 3).into_owned(),
        None => details(context, entry),
    };
    let name = match tab.marked.contains(&entry.id) {
        true => text(format!("● {}", node.label), theme.accent.bold()),
        false => raw(format!("  {}", node.label)),
    };
    let mut left = fit(Line::from(vec![indent, name]), width.saturating_sub(right.len() + 1 + changed.width()));
    left.push_span(changed);
    spread(left, text(right, theme.muted), width)
}

fn details(context: &Context, entry: &Entry) -> String {
    let (kind, age) =
        (entry.meta.kind.map_or("", |kind| kind.name()), context.store().clock.age(entry.stamp.modified()));
    columns(kind, &age, &grouped(entry.tokens), if tree::is_loaded(context, &entry.id) { "start" } else { "" })
}

/// Draws the selected folder: its size in tokens, and its notes with their descriptions.
fn draw_folder(tab: &NotesTab, context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, store) = (context.theme(), context.store());
    let Some(node) = tab.node().filter(|node| node.is_open.is_some()) else {
        screen.panel(area, "Note", Emphasis::Off);
        return;
    };
    let tokens = node.notes.iter().map(|entry| entry.tokens).sum();
    let title = format!("{}: {}, {}", node.label, count(node.notes.len(), "note"), count(tokens, "token"));
    let inner = screen.panel(area, &title, Emphasis::Off);
    let mut rows = Vec::new();
    for of_root in node.notes[..node.notes.len().min(inner.height.into())].chunk_by(|a, b| a.id.root == b.id.root) {
        let Ok(root) = store.root(&of_root[0].id.root) else { continue };
        let place = format!("  {}", store.paths.tilde(&root.location()));
        rows.push(Row::new([text(root.kind.label(), theme.accent), text(place, theme.muted)]));
        for entry in of_root {
            let about = text(format!("  {}", plain::line(&entry.meta.description)), theme.muted);
            let row = Row::new([text(short_name(&entry.id.path), Style::new().bold()), about]);
            rows.push(Row { hang: Some(vec![raw("  ")]), ..row });
        }
    }
    Pager::new(rows).draw(screen, inner);
}
