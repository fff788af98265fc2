//! Draws the Notes tab.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::tree::Node;
use crate::{
    sys::display::{count, grouped},
    text::note::{file_name, folder, stem},
    tui::{
        app::App,
        view::{explain, panel, split, spread, text},
    },
};

const MAX_LINK_ROWS: usize = 5;

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, notes, store) = (&app.theme, &app.notes, &app.world.store);
    let [left, right] = split(area, 36);
    let title = match notes.finder {
        Some(_) => format!("Find: {}", count(notes.rows.len(), "note")),
        None => count(app.world.catalog.notes.len(), "note"),
    };
    let mut inner = panel(frame, theme, left, &title, !notes.is_reading);
    if let Some(finder) = &notes.finder {
        let [top, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        finder.draw(frame, theme, top, "part of a name or path", true);
        inner = below;
    }
    notes.list.draw(frame, theme, inner, true, 1, |at, width| vec![row(app, &notes.rows[at], width)]);
    if notes.rows.is_empty() && app.can_browse {
        let words = if notes.finder.is_some() {
            ["No name matches.", "Recall (3) searches the text too."]
        } else {
            ["No notes yet.", "Press + to write one."]
        };
        explain(frame, theme, inner, &words);
    }

    notes.link_list.hide();
    let (Some(node), Some(shown)) = (notes.node().filter(|node| node.folder.is_none()), &notes.shown) else {
        return draw_folder(app, frame, right);
    };
    let links = if notes.links.is_empty() || right.height < 12 { 0 } else { notes.links.len().min(MAX_LINK_ROWS) + 2 };
    let [above, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(links as u16)]).areas(right);
    let inner = panel(frame, theme, above, &store.label(shown), notes.is_reading && *shown == node.id);
    notes.pager.draw(frame, theme, inner, 0..0);
    if links > 0 {
        let inner = panel(frame, theme, below, &count(notes.links.len(), "link"), false);
        notes.link_list.draw(frame, theme, inner, false, 1, |at, width| {
            let link = &notes.links[at];
            let name = text(&link.name, if link.note.is_some() { Style::new() } else { theme.warn });
            vec![spread(
                Line::from(vec![text(if link.line.is_some() { "← " } else { "→ " }, theme.accent), name]),
                text(link.remark, theme.muted),
                width,
            )]
        });
    }
}

fn row(app: &App, node: &Node, width: usize) -> Line<'static> {
    let theme = &app.theme;
    let indent = text(" ".repeat(2 * node.depth.min(8)), Style::new());
    match node.folder {
        None if app.notes.finder.is_some() => {
            let is_in_trunk = node.id.root == app.world.store.trunk().id;
            let place = if is_in_trunk { folder(&node.id.path) } else { &node.id.root };
            spread(
                text(stem(&node.id.path), Style::new()).into(),
                text(crate::sys::display::clip(place, width / 3), theme.muted),
                width,
            )
        }
        None => Line::from(vec![indent, text(stem(&node.id.path), Style::new())]),
        Some(folder) => {
            let name = if node.depth == 0 {
                text(&node.id.root, theme.heading)
            } else {
                text(file_name(&node.id.path), theme.accent)
            };
            let marker = text(if folder.is_open { "▾ " } else { "▸ " }, theme.muted);
            spread(Line::from(vec![indent, marker, name]), text(grouped(folder.notes), theme.muted), width)
        }
    }
}

/// For a folder, the notes in it with what each is about.
fn draw_folder(app: &App, frame: &mut Frame, area: Rect) {
    let (theme, world) = (&app.theme, &app.world);
    let node = app.notes.node().filter(|node| node.folder.is_some());
    let Some((node, root)) = node.and_then(|node| Some((node, world.store.root(&node.id.root).ok()?))) else {
        panel(frame, theme, area, "Note", false);
        return;
    };
    let (title, prefix) = match node.id.path.as_str() {
        "" => (format!("{}, {}", world.store.paths.tilde(&root.location()), root.kind.label()), String::new()),
        path => (format!("{}/", world.store.label(&node.id)), format!("{path}/")),
    };
    let inner = panel(frame, theme, area, &title, false);
    let inside =
        world.catalog.notes.iter().filter(|entry| entry.id.root == root.id && entry.id.path.starts_with(&prefix));
    for (entry, place) in inside.zip(inner.rows()) {
        let name =
            text(format!(" {}  ", &entry.id.path[prefix.len()..entry.id.path.len() - ".md".len()]), Style::new());
        let line = Line::from(vec![name, text(&entry.meta.description, theme.muted)]);
        frame.render_widget(crate::tui::view::fit(line, usize::from(place.width).saturating_sub(1)), place);
    }
}
