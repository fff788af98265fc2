//! Draws the map: lines on a canvas, and labels over them.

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

const MAX_LINES: usize = 8;
const CELL_WIDTH: u16 = 26;
/// With this much width, a cell is wide enough for nearly any name.
const WIDE: (u16, u16) = (130, 38);

pub fn draw(tab: &MapTab, context: &Context, screen: &mut Screen, area: Rect) {
    let theme = &context.theme;
    let [above, below] = cut_bottom(area, 4);
    let cell_width = if above.width >= WIDE.0 { WIDE.1 } else { CELL_WIDTH };
    let cell_height = if above.height >= 30 { 3 } else { 2 };
    tab.grid.set((
        i32::from(above.width.saturating_sub(2) / cell_width).clamp(1, 7),
        i32::from(above.height.saturating_sub(3) / cell_height).clamp(1, 13),
    ));
    let scene = tab.scene();
    let by = if tab.grouping == Grouping::Cluster { "by cluster" } else { "by project" };
    let is_grouped = matches!(scene.spots.first(), Some(Spot { kind: SpotKind::Group(_), .. }));
    let inner = screen.panel(
        above,
        &if is_grouped { format!("{}, {by}", scene.title) } else { scene.title.clone() },
        Emphasis::On,
    );
    let [inner, foot] = cut_bottom(inner, 1);
    let hint = match scene.hidden {
        0 if is_grouped => " Enter opens a group. Indexes are left out.".into(),
        0 => " Indexes are left out, since they link to everything.".into(),
        hidden => format!(" {} more: PageDown shows them, and / finds one. Indexes are left out.", grouped(hidden)),
    };
    screen.put(foot, text(hint, theme.muted));
    if scene.spots.is_empty() {
        explain(
            screen,
            inner,
            &["There is nothing to draw yet.", "Notes appear here, joined by their [[links]] and relations."],
        );
    }
    let width = f64::from(inner.width) / f64::from(scene.grid.0.max(1));
    let middle = |spot: &Spot| {
        (
            (f64::from(spot.cell.0) + 0.5) * width,
            ((f64::from(spot.cell.1) + 0.5) * f64::from(inner.height) / f64::from(scene.grid.1)).floor(),
        )
    };
    for is_own in [false, true] {
        for (a, b) in scene.lines.iter().filter(|(a, b)| is_own == (*a == tab.at || *b == tab.at)) {
            // Many long lines cannot be told apart, so each shows only when one of its ends is selected.
            let (from, to) = (scene.spots[*a].cell, scene.spots[*b].cell);
            if !is_own && scene.lines.len() > MAX_LINES && (from.0 - to.0).abs() + (from.1 - to.1).abs() > 1 {
                continue;
            }
            trace(
                screen,
                inner,
                [middle(&scene.spots[*a]), middle(&scene.spots[*b])],
                if is_own { theme.accent.not_dim() } else { theme.border },
            );
        }
    }
    let mut places = tab.places.borrow_mut();
    places.clear();
    for (at, spot) in scene.spots.iter().enumerate() {
        let (mark, size) = match spot.kind {
            SpotKind::Note(_) => ("○ ", String::new()),
            SpotKind::Group(group) => ("● ", format!("{} ", grouped(tab.groups[group].nodes.len()))),
            SpotKind::More => ("… ", String::new()),
        };
        let is_near = scene.lines.contains(&(at.min(tab.at), at.max(tab.at)));
        let style = if at == tab.at {
            theme.accent.reversed()
        } else if is_near {
            theme.accent
        } else {
            Style::new().fg(Color::Reset).patch(theme.base)
        }
        .not_dim();
        let label = shortened(&spot.label, (width as usize).saturating_sub(4 + size.len()));
        let line = Line::from(vec![
            text(format!(" {mark}{label} "), style),
            text(size, if at == tab.at { style } else { theme.muted }),
        ]);
        let ((x, y), length) = (middle(spot), line.width() as u16);
        let place = Rect::new(inner.x + (x as u16).saturating_sub(length / 2), inner.y + y as u16, length, 1)
            .intersection(inner);
        screen.put(place, line);
        places.push(place);
    }
    let (title, rows) = describe(tab, context, &scene).unwrap_or_default();
    let inner = screen.panel(below, &title, Emphasis::Off);
    Pager::new(
        rows.into_iter()
            .zip([Style::new(), theme.muted])
            .map(|(words, style)| Row::styled(clip(&words, usize::from(inner.width).saturating_sub(2)), style))
            .collect(),
    )
    .draw(screen, inner);
}

/// A name that is too long first loses the type that it opens with, as in `feedback_no_mocks`.
fn shortened(name: &str, width: usize) -> String {
    let rest = name
        .split_once(['_', '-'])
        .filter(|(first, _)| name.chars().count() > width && NoteType::parse(first).is_some());
    clip(&rest.map_or(name.to_owned(), |(_, rest)| format!("…{rest}")), width).into_owned()
}

/// Braille would be finer, but many terminal fonts lack it.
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

fn describe(tab: &MapTab, context: &Context, scene: &Scene) -> Option<(String, [String; 2])> {
    let graph = &tab.graph;
    let names = |nodes: &mut dyn Iterator<Item = &usize>| {
        nodes.take(8).map(|at| scene::label(&graph.nodes[*at])).collect::<Vec<_>>().join(", ")
    };
    Some(match scene.spots.get(tab.at)?.kind {
        SpotKind::Note(at) => {
            let (note, near) = (&graph.nodes[at].note, &graph.neighbours[at]);
            let (to, from) = (
                names(&mut near.iter().filter(|other| graph.links(at, **other))),
                names(&mut near.iter().filter(|other| graph.links(**other, at))),
            );
            let links: Vec<_> = [("→", to), ("←", from)]
                .into_iter()
                .filter(|(_, names)| !names.is_empty())
                .map(|(arrow, names)| format!("{arrow} {names}"))
                .collect();
            (
                context.store().label(note),
                [
                    plain::line(&context.snapshot.catalog.get(note)?.meta.description),
                    if links.is_empty() { "No links.".into() } else { links.join("   ") },
                ],
            )
        }
        SpotKind::Group(at) => {
            let group = &tab.groups[at];
            let linked = group.nodes.iter().filter(|node| !graph.neighbours[**node].is_empty()).count();
            (
                group.name.clone(),
                [
                    format!("{}, {} with links", count(group.nodes.len(), "note"), grouped(linked)),
                    names(&mut group.nodes.iter()),
                ],
            )
        }
        SpotKind::More => {
            ("More".into(), ["Press Enter for the next page.".into(), "Or press / to find a note.".into()])
        }
    })
}
