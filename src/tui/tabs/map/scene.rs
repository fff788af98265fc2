//! What one view of the map shows, and where: labels on a grid, so that none ever covers another.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::MapTab;
use crate::{
    search::graph::{Graph, Group, Node},
    sys::display::{count, grouped},
    text::note::{NoteId, short_name},
};

/// The strongest links of each group that are drawn.
const GROUP_LINKS: usize = 2;

#[derive(Debug, Clone, PartialEq, Default)]
pub enum View {
    #[default]
    Overview,
    Group(String),
    Around(NoteId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpotKind {
    Note(usize),
    Group(usize),
    /// Stands for the spots that did not fit on this page.
    More,
}

#[derive(Debug, Clone)]
pub struct Spot {
    pub kind: SpotKind,
    pub label: String,
    pub cell: (i32, i32),
}

#[derive(Debug, Default)]
pub struct Scene {
    pub title: String,
    /// How many notes or groups are on other pages.
    pub hidden: usize,
    pub spots: Vec<Spot>,
    /// The links to draw, as pairs of positions in `spots`.
    pub lines: Vec<(usize, usize)>,
    /// Columns and rows.
    pub grid: (i32, i32),
}

impl Scene {
    pub fn new(MapTab { graph, groups, view, page, is_one_project, .. }: &MapTab, grid: (i32, i32)) -> Self {
        let room = ((grid.0 * grid.1) as usize * 3 / 4).clamp(3, 48);
        let notes = |nodes: &[usize]| nodes.iter().map(|at| SpotKind::Note(*at)).collect::<Vec<_>>();
        let (group, centre) = match view {
            View::Overview => (None, None),
            View::Group(name) => (groups.iter().find(|group| group.name == *name), None),
            View::Around(note) => (None, graph.position(note)),
        };
        let (title, mut kinds) = match (group, centre) {
            (Some(group), _) => (
                format!("{}: {}", group.name, count(group.nodes.len(), "note")),
                notes(&linked_together(graph, &group.nodes)),
            ),
            (_, Some(centre)) => {
                // The second ring only fills what room the first leaves.
                let mut near = graph.around(centre, 2);
                near.truncate(room.min(16).max(graph.neighbours[centre].len() + 1));
                (format!("Around {}", label(&graph.nodes[centre])), notes(&near))
            }
            _ if graph.nodes.len() <= room.min(16) || groups.len() == 1 || *is_one_project => {
                let all: Vec<_> = groups.iter().flat_map(|group| &group.nodes).copied().collect();
                (count(all.len(), "note"), notes(&linked_together(graph, &all)))
            }
            _ => (
                format!("{} in {}", count(graph.nodes.len(), "note"), count(groups.len(), "group")),
                (0..groups.len()).map(SpotKind::Group).collect(),
            ),
        };
        let mut hidden = 0;
        // Pages are used only if the spots do not fit even without gaps between them.
        if kinds.len() > room.max((grid.0 * grid.1) as usize).min(48) {
            let fixed = usize::from(centre.is_some());
            let size = (room - 1 - fixed).max(1);
            let start = fixed + page % (kinds.len() - fixed).div_ceil(size) * size;
            let shown: Vec<_> = kinds[..fixed].iter().chain(kinds[start..].iter().take(size)).copied().collect();
            hidden = kinds.len() - shown.len();
            kinds = shown.into_iter().chain([SpotKind::More]).collect();
        }
        let label_of = |kind: &SpotKind| match kind {
            SpotKind::Note(at) => label(&graph.nodes[*at]),
            SpotKind::Group(at) => groups[*at].name.clone(),
            SpotKind::More => format!("{} more", grouped(hidden)),
        };
        let lines = lines(graph, groups, &kinds);
        let cells = arrange(kinds.len(), &lines, (grid.0, grid.1.max(3)));
        let spots =
            kinds.iter().zip(cells).map(|(kind, cell)| Spot { kind: *kind, label: label_of(kind), cell }).collect();
        Self { title, hidden, spots, lines, grid }
    }

    /// The nearest spot in a direction, preferring one that is straight ahead.
    pub fn towards(&self, from: usize, (dx, dy): (i32, i32)) -> Option<usize> {
        let (x, y) = self.spots.get(from)?.cell;
        let ahead = self.spots.iter().enumerate().filter_map(|(at, spot)| {
            let (along, across) =
                ((spot.cell.0 - x) * dx + (spot.cell.1 - y) * dy, (spot.cell.0 - x) * dy + (spot.cell.1 - y) * dx);
            (along > 0).then(|| (along + 2 * across.abs(), at))
        });
        ahead.min().map(|(_, at)| at)
    }
}

/// Puts each note's neighbours after it, so that a page shows both ends of most links. Unlinked notes come last.
fn linked_together(graph: &Graph, nodes: &[usize]) -> Vec<usize> {
    let mut left: HashSet<_> = nodes.iter().copied().collect();
    let (linked, unlinked): (Vec<&usize>, Vec<_>) = nodes.iter().partition(|at| !graph.neighbours[**at].is_empty());
    let with_neighbours = linked.into_iter().flat_map(|at| std::iter::once(at).chain(&graph.neighbours[*at]));
    with_neighbours.chain(unlinked).copied().filter(|at| left.remove(at)).collect()
}

/// A note is labelled by its file's name, which is shorter than a declared name, and is what links use.
pub fn label(node: &Node) -> String {
    short_name(&node.note.path).to_owned()
}

fn lines(graph: &Graph, groups: &[Group], kinds: &[SpotKind]) -> Vec<(usize, usize)> {
    let mut spot_of = vec![None; graph.nodes.len()];
    for (spot, kind) in kinds.iter().enumerate() {
        match kind {
            SpotKind::Note(at) => spot_of[*at] = Some(spot),
            SpotKind::Group(at) => {
                for node in &groups[*at].nodes {
                    spot_of[*node] = Some(spot);
                }
            }
            SpotKind::More => {}
        }
    }
    let mut weights = BTreeMap::<_, usize>::new();
    for (a, b) in graph.edges.iter().filter_map(|edge| spot_of[edge.from].zip(spot_of[edge.to])).filter(|(a, b)| a != b)
    {
        *weights.entry((a.min(b), a.max(b))).or_default() += 1;
    }
    let (mut lines, mut drawn) = (Vec::new(), vec![0; kinds.len()]);
    for ((a, b), _) in weights.into_iter().sorted_by_key(|(_, weight)| std::cmp::Reverse(*weight)) {
        if !matches!(kinds[a], SpotKind::Group(_)) || drawn[a].max(drawn[b]) < GROUP_LINKS {
            drawn[a] += 1;
            drawn[b] += 1;
            lines.push((a, b));
        }
    }
    lines
}

/// Fills the grid from its middle, then swaps cells while that shortens the lines. The first spot stays in the middle.
fn arrange(spots: usize, lines: &[(usize, usize)], (columns, rows): (i32, i32)) -> Vec<(i32, i32)> {
    let apart = |a: (i32, i32), b: (i32, i32)| 3 * (a.0 - b.0).pow(2) + (a.1 - b.1).pow(2);
    let mut cells: Vec<_> = (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).collect();
    if lines.is_empty() && spots > 1 {
        return cells;
    }
    cells.sort_by_key(|cell| apart(*cell, (columns / 2, rows / 2)));
    // A line along a row or column runs through the labels between its ends, and seems to join them.
    let length = |a: (i32, i32), b: (i32, i32)| {
        apart(a, b) + if a.0 == b.0 && (a.1 - b.1).abs() > 1 || a.1 == b.1 && (a.0 - b.0).abs() > 1 { 30 } else { 0 }
    };
    let cost = |cells: &[(i32, i32)], moved: [usize; 2]| {
        let affected = lines.iter().filter(|(a, b)| moved.contains(a) || moved.contains(b));
        affected.map(|(a, b)| length(cells[*a], cells[*b])).sum::<i32>()
    };
    for _ in 0..4 {
        for a in 1..spots.min(cells.len()) {
            for b in a + 1..cells.len() {
                let before = cost(&cells, [a, b]);
                cells.swap(a, b);
                if cost(&cells, [a, b]) >= before {
                    cells.swap(a, b);
                }
            }
        }
    }
    cells
}
