//! Draws the Notes tab.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{NotesTab, tree::TreeRow};
use crate::{
    sys::display::{count, grouped},
    text::note::{file_name, folder, stem, without_ending},
    tui::{
        context::Context,
        view::{Emphasis, explain, panel, split, spread, text},
    },
};

const MAX_LINK_ROWS: usize = 5;

pub fn draw(tab: &NotesTab, context: &Context, frame: &mut Frame, area: Rect) {
    let (theme, store) = (&context.theme, context.store());
    let [left, right] = split(area, 36);
    let title = match tab.finder {
        Some(_) => format!("Find: {}", count(tab.rows.len(), "note")),
        None if !tab.marked.is_empty() => format!("{} marked", count(tab.marked.len(), "note")),
        None => {
            count(tab.rows.iter().filter(|row| row.depth == 0).filter_map(|row| Some(row.folder?.notes)).sum(), "note")
        }
    };
    let mut inner = panel(frame, theme, left, &title, Emphasis::when(!tab.is_reading));
    if let Some(finder) = &tab.finder {
        let [top, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        finder.draw(frame, theme, top, "part of a name or path", true);
        inner = below;
    }
    tab.list.draw(frame, theme, inner, Emphasis::On, 1, |at, width| vec![row(tab, context, &tab.rows[at], width)]);
    if tab.rows.is_empty() && context.can_browse {
        let words = if tab.finder.is_some() {
            ["No name matches.", "Recall (3) searches the text too."]
        } else {
            ["No notes yet.", "Press + to write one."]
        };
        explain(frame, theme, inner, &words);
    }

    tab.link_list.hide();
    let (Some(node), Some(shown)) = (tab.node().filter(|node| node.folder.is_none()), &tab.shown) else {
        return draw_folder(tab, context, frame, right);
    };
    let links = if tab.links.is_empty() || right.height < 12 { 0 } else { tab.links.len().min(MAX_LINK_ROWS) + 2 };
    let [above, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(links as u16)]).areas(right);
    let title = match store.root(&shown.root).ok().and_then(|root| root.read_only_at(&shown.path)) {
        Some(why) => format!("{} · read-only: {}", store.label(shown), why.reason),
        None => store.label(shown),
    };
    let inner = panel(frame, theme, above, &title, Emphasis::when(tab.is_reading && *shown == node.id));
    tab.pager.draw(frame, theme, inner, 0..0);
    if links > 0 {
        let inner = panel(frame, theme, below, &count(tab.links.len(), "link"), Emphasis::Off);
        tab.link_list.draw(frame, theme, inner, Emphasis::Off, 1, |at, width| {
            let link = &tab.links[at];
            let name = text(&link.name, if link.note.is_some() { Style::new() } else { theme.warn });
            vec![spread(
                Line::from(vec![text(if link.line.is_some() { "← " } else { "→ " }, theme.accent), name]),
                text(link.remark, theme.muted),
                width,
            )]
        });
    }
}

fn row(tab: &NotesTab, context: &Context, node: &TreeRow, width: usize) -> Line<'static> {
    let theme = &context.theme;
    let indent = text(" ".repeat(2 * node.depth.min(8)), Style::new());
    match node.folder {
        None if tab.finder.is_some() => {
            let is_in_trunk = node.id.root == context.store().trunk().id;
            let place = if is_in_trunk { folder(&node.id.path) } else { &node.id.root };
            spread(
                text(stem(&node.id.path), Style::new()).into(),
                text(crate::sys::display::clip(place, width / 3), theme.muted),
                width,
            )
        }
        None if tab.marked.contains(&node.id) => {
            let indent = " ".repeat(2 * node.depth.clamp(1, 8) - 2);
            text(format!("{indent}● {}", stem(&node.id.path)), theme.accent.bold()).into()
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
fn draw_folder(tab: &NotesTab, context: &Context, frame: &mut Frame, area: Rect) {
    let (theme, snapshot) = (&context.theme, &context.snapshot);
    let node = tab.node().filter(|node| node.folder.is_some());
    let Some((node, root)) = node.and_then(|node| Some((node, snapshot.store.root(&node.id.root).ok()?))) else {
        panel(frame, theme, area, "Note", Emphasis::Off);
        return;
    };
    let (title, prefix) = match node.id.path.as_str() {
        "" => (format!("{}, {}", snapshot.store.paths.tilde(&root.location()), root.kind.label()), String::new()),
        path => (format!("{}/", snapshot.store.label(&node.id)), format!("{path}/")),
    };
    let inner = panel(frame, theme, area, &title, Emphasis::Off);
    let inside = snapshot.notes().filter(|entry| entry.id.root == root.id && entry.id.path.starts_with(&prefix));
    for (entry, place) in inside.zip(inner.rows()) {
        let name = text(format!(" {}  ", without_ending(&entry.id.path[prefix.len()..])), Style::new());
        let line = Line::from(vec![name, text(&entry.meta.description, theme.muted)]);
        frame.render_widget(crate::tui::view::fit(line, usize::from(place.width).saturating_sub(1)), place);
    }
}
