//! Draws the map: lines on a canvas, and labels over them.

use itertools::Itertools;
use ratatui::{layout::Position, style::Color};

use super::{
    MapTab,
    scene::{self, Scene, Spot, SpotKind},
};
use crate::{
    search::graph::Grouping,
    sys::display::{clip, count, grouped},
    text::note::{NoteType, plain},
    tui::prelude::*,
};

/// With more links than this, the long ones are drawn only for the selected spot.
const MAX_LINES: usize = 8;

impl Draw for MapTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let theme = context.theme();
        let [above, below] = cut_bottom(area, 4);
        // On a wide screen, a cell has room for nearly any name.
        let width = if above.width >= 130 { 38 } else { 26 };
        let height = if above.height >= 30 { 3 } else { 2 };
        self.grid.set((
            i32::from(above.width.saturating_sub(2) / width).clamp(1, 7),
            i32::from(above.height.saturating_sub(3) / height).clamp(1, 13),
        ));
        let scene = self.scene();
        let by = if self.grouping == Grouping::Cluster { "by cluster" } else { "by project" };
        let is_grouped = matches!(scene.spots.first(), Some(Spot { kind: SpotKind::Group(_), .. }));
        let title = if is_grouped { format!("{}, {by}", scene.title) } else { scene.title.clone() };
        let [inner, foot] = cut_bottom(screen.panel(above, &title, Emphasis::On), 1);
        let hint = match scene.hidden {
            0 if is_grouped => " Enter opens a group. Indexes are left out.".into(),
            0 => " Indexes are left out, since they link to everything.".into(),
            hidden => format!(" {} more: PageDown shows them, and / finds one. Indexes are left out.", grouped(hidden)),
        };
        screen.put(foot, text(hint, theme.muted));
        if scene.spots.is_empty() {
            let next = "Notes appear here, joined by their [[links]] and relations.";
            explain(screen, inner, &["There is nothing to draw yet.", next]);
        }
        draw_links(self, &scene, screen, inner);
        draw_labels(self, &scene, screen, inner);
        let (title, lines) = describe(self, context, &scene).unwrap_or_default();
        let inner = screen.panel(below, &title, Emphasis::Off);
        let [about, links] = lines.each_ref().map(|line| clip(line, usize::from(inner.width).saturating_sub(2)));
        Pager::new(vec![Row::plain(about), Row::styled(links, theme.muted)]).draw(screen, inner);
    }
}

fn cell_width(scene: &Scene, area: Rect) -> f64 {
    f64::from(area.width) / f64::from(scene.grid.0.max(1))
}

/// The middle of a spot's cell, counted from the corner of `area`.
fn middle(scene: &Scene, spot: usize, area: Rect) -> (f64, f64) {
    let (column, row) = scene.spots[spot].cell;
    let y = (f64::from(row) + 0.5) * f64::from(area.height) / f64::from(scene.grid.1);
    ((f64::from(column) + 0.5) * cell_width(scene, area), y.floor())
}

/// The selected spot's links are drawn last, over the others.
fn draw_links(tab: &MapTab, scene: &Scene, screen: &mut Screen, area: Rect) {
    let (own, others): (Vec<_>, Vec<_>) = scene.lines.iter().copied().partition(|(a, b)| *a == tab.at || *b == tab.at);
    for (a, b) in others {
        // Many long lines cannot be told apart, so each shows only when one of its ends is selected.
        let (from, to) = (scene.spots[a].cell, scene.spots[b].cell);
        if scene.lines.len() <= MAX_LINES || (from.0 - to.0).abs() + (from.1 - to.1).abs() <= 1 {
            trace(screen, area, [a, b].map(|end| middle(scene, end, area)), screen.theme.border);
        }
    }
    for (a, b) in own {
        trace(screen, area, [a, b].map(|end| middle(scene, end, area)), screen.theme.accent.not_dim());
    }
}

fn draw_labels(tab: &MapTab, scene: &Scene, screen: &mut Screen, area: Rect) {
    let theme = screen.theme;
    let mut places = tab.places.borrow_mut();
    places.clear();
    for (at, spot) in scene.spots.iter().enumerate() {
        let (mark, size) = match spot.kind {
            SpotKind::Note(_) => ("○ ", String::new()),
            SpotKind::Group(group) => ("● ", format!("{} ", grouped(tab.groups[group].nodes.len()))),
            SpotKind::More => ("… ", String::new()),
        };
        let is_near = scene.lines.contains(&(at.min(tab.at), at.max(tab.at)));
        let (style, size_style) = match at == tab.at {
            true => (theme.accent.reversed().not_dim(), theme.accent.reversed().not_dim()),
            false if is_near => (theme.accent.not_dim(), theme.muted),
            false => (Style::new().fg(Color::Reset).patch(theme.base).not_dim(), theme.muted),
        };
        let label = shortened(&spot.label, (cell_width(scene, area) as usize).saturating_sub(4 + size.len()));
        let line = Line::from(vec![text(format!(" {mark}{label} "), style), text(size, size_style)]);
        let ((x, y), length) = (middle(scene, at, area), line.width() as u16);
        let place = Rect::new(area.x + (x as u16).saturating_sub(length / 2), area.y + y as u16, length, 1);
        screen.put(place.intersection(area), line);
        places.push(place.intersection(area));
    }
}

/// A name that is too long first loses the type that it opens with, as in `feedback_no_mocks`.
fn shortened(name: &str, width: usize) -> String {
    let rest = name
        .split_once(['_', '-'])
        .filter(|(first, _)| name.chars().count() > width && NoteType::parse(first).is_some());
    clip(&rest.map_or(name.to_owned(), |(_, rest)| format!("…{rest}")), width).into_owned()
}

/// Draws a line between two points. Braille would be finer, but many terminal fonts lack it.
fn trace(screen: &mut Screen, area: Rect, [(x1, y1), (x2, y2)]: [(f64, f64); 2], style: Style) {
    let (dx, dy) = (x2 - x1, y2 - y1);
    let (symbol, steps) = match (dx == 0.0, dy == 0.0) {
        (true, _) => ("│", dy.abs()),
        (_, true) => ("─", dx.abs().ceil()),
        _ => ("·", (dx.abs() / 2.0).max(dy.abs()).ceil()),
    };
    for share in (0..=steps as u32).map(|step| f64::from(step) / steps.max(1.0)) {
        let place = Position::new(area.x + (x1 + dx * share) as u16, area.y + (y1 + dy * share).round() as u16);
        if area.contains(place) {
            screen.buffer[place].set_symbol(symbol).set_style(style);
        }
    }
}

/// A title and two lines about the selected spot.
fn describe(tab: &MapTab, context: &Context, scene: &Scene) -> Option<(String, [String; 2])> {
    let graph = &tab.graph;
    let names =
        |nodes: &mut dyn Iterator<Item = &usize>| nodes.take(8).map(|at| scene::label(&graph.nodes[*at])).join(", ");
    Some(match scene.spots.get(tab.at)?.kind {
        SpotKind::Note(at) => {
            let (note, near) = (&graph.nodes[at].note, &graph.neighbours[at]);
            let to = names(&mut near.iter().filter(|other| graph.links(at, **other)));
            let from = names(&mut near.iter().filter(|other| graph.links(**other, at)));
            let ways = [("→", to), ("←", from)].into_iter().filter(|(_, names)| !names.is_empty());
            let links = ways.map(|(arrow, names)| format!("{arrow} {names}")).join("   ");
            let about = plain::line(&context.snapshot.catalog.get(note)?.meta.description);
            (context.store().label(note), [about, if links.is_empty() { "No links.".into() } else { links }])
        }
        SpotKind::Group(at) => {
            let group = &tab.groups[at];
            let linked = group.nodes.iter().filter(|node| !graph.neighbours[**node].is_empty()).count();
            let size = format!("{}, {} with links", count(group.nodes.len(), "note"), grouped(linked));
            (group.name.clone(), [size, names(&mut group.nodes.iter())])
        }
        SpotKind::More => {
            ("More".into(), ["Press Enter for the next page.", "Or press / to find a note."].map(String::from))
        }
    })
}
