//! Draws the Map tab: the tree, and the way to the selected note above its text.

use itertools::Itertools;

use super::{MapRow, MapTab};
use crate::{
    agents,
    ops::search::tree::{EdgeKind, Part, Tree, TreeNode},
    sys::display::{count, grouped},
    tui::{
        prelude::*,
        view::markdown::{self, CodeStyle},
    },
};

/// From this width on, the selected note stands beside the tree and not below it.
const WIDE: u16 = 110;
/// How many steps of the way to a note are named, from its end.
const MAX_STEPS: usize = 6;

impl Draw for MapTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let (theme, tree, store) = (context.theme(), &self.tree, context.store());
        let [top, below] = cut_top(area, 1);
        let Some(selected) = self.row() else {
            let inner = screen.panel(area, "Map", Emphasis::On);
            let nothing =
                ["There is nothing to draw yet.", "Instructions appear here, with the notes that they lead to."];
            return explain(screen, inner, &if self.is_loaded { nothing } else { ["Reading…", ""] });
        };
        let (place, mut totals) = match agents::named(tree.agent).filter(|_| store.discovers) {
            Some(agent) => (
                vec![
                    text(format!(" {}", agent.name), theme.heading),
                    raw(format!(" in {}", store.paths.tilde(&tree.dir))),
                ],
                vec![format!("{} of files at every start", count(tree.tokens, "token"))],
            ),
            None => (vec![raw(format!(" {}", store.paths.tilde(&store.trunk().dir)))], Vec::new()),
        };
        let unreached = tree.in_part(Part::Unreached).len();
        totals.extend((unreached > 0).then(|| format!("{} unreached", grouped(unreached))));
        screen.put(top, spread(place, text(totals.join(" · ") + " ", Style::new().bold()), top.width.into()));

        let height = if self.panes.is_reading { below.height * 2 / 3 } else { (below.height / 5).max(4) };
        let [main, side] = if area.width >= WIDE { split(below, 58) } else { cut_bottom(below, height) };
        let inner = screen.panel(main, "The way to each note, and its tokens", Emphasis::when(!self.panes.is_reading));
        self.panes.list.draw(screen, inner, Emphasis::On, |at, width| [row(self, theme, self.rows[at], width)]);
        let title = match selected {
            MapRow::Part(part) => part.title(),
            MapRow::Node(at) => &tree.nodes[at].name,
        };
        self.panes.draw_pager(screen, side, title);
    }
}

fn row(tab: &MapTab, theme: &Theme, row: MapRow, width: usize) -> Line<'static> {
    let (tree, is_folded) = (&tab.tree, tab.is_open(row) == Some(false));
    let at = match row {
        MapRow::Node(at) => at,
        MapRow::Part(part) => {
            let style = if part == Part::Unreached { theme.warn.bold() } else { theme.heading };
            let title = vec![text(if is_folded { "▸ " } else { "▾ " }, theme.muted), text(part.title(), style)];
            let nodes = tree.in_part(part);
            let is_own =
                |node: &&TreeNode| part > Part::OnRequest || node.edge.is_none_or(|edge| edge == EdgeKind::Import);
            let own = nodes.iter().filter(is_own).count();
            let more =
                if own < nodes.len() { format!(", leading to {}", grouped(nodes.len() - own)) } else { String::new() };
            return spread(title, text(count(own, "file") + &more, theme.muted), width);
        }
    };
    let node = &tree.nodes[at];
    // Below a file, the folder that the two share goes without saying.
    let folder = node.parent.and_then(|parent| tree.nodes[parent].name.rsplit_once('/'));
    let name = folder.and_then(|(folder, _)| node.name.strip_prefix(folder)?.strip_prefix('/')).unwrap_or(&node.name);
    let is_loaded = node.is_loaded_at_start();
    let style = if is_loaded { Style::new().bold() } else { Style::new() };
    let mut spans = vec![text(format!("  {}", tree.branch(at)), theme.muted), text(name, style)];
    spans.extend(is_folded.then(|| text(format!(" ▸ {} more", grouped(node.below)), theme.accent)));
    spans.extend(node.cut_at_line.map(|line| text(format!("  cut at line {line}"), theme.bad)));
    spans.extend(node.remark.as_ref().map(|remark| text(format!("  {remark}"), theme.muted)));
    spread(spans, text(grouped(node.tokens), if is_loaded { style } else { theme.muted }), width)
}

fn explanation(part: Part) -> &'static str {
    match part {
        Part::Start => {
            "The files in bold load by themselves. The agent reads the others if it follows the way to them."
        }
        Part::Scoped => "These load once the agent works on a file that matches.",
        Part::OnRequest => "The agent has a list of these skills, commands and rules, and reads one when it fits.",
        Part::Search => {
            "No agent is told of these. They are in an index that does not load, or are meant to be in none."
        }
        Part::OtherAgents => "Nothing leads this agent to these. Press a to see how another gets to them.",
        Part::Withheld => "No agent is given what is in life/, even by a search, unless you set agents.life.",
        Part::Unreached => "Nothing that loads, and no index, leads here. List a note with i, or archive it with x.",
    }
}

/// What the second pane says of a row.
pub fn detail(snapshot: &Snapshot, tree: &Tree, row: MapRow) -> Vec<Row> {
    let theme = &snapshot.theme;
    let at = match row {
        MapRow::Part(part) => {
            // A row of the tree may be too short for its remark.
            let with_remark = |node: &TreeNode| {
                Some(Row::new([raw(&node.name), text(format!("  {}", node.remark.as_ref()?), theme.muted)]))
            };
            let remarks = tree.in_part(part).iter().filter_map(with_remark);
            return [Row::plain(explanation(part)), Row::default()].into_iter().chain(remarks).collect();
        }
        MapRow::Node(at) => at,
    };
    let node = &tree.nodes[at];
    let steps = tree.way_to(at).take(MAX_STEPS).collect_vec().into_iter().rev().map(|at| &tree.nodes[at]);
    let mut way = vec![text(format!("{}: ", node.part.title()), theme.accent)];
    for step in steps {
        way.extend(step.edge.map(|edge| text(format!(" ─{}→ ", edge.label()), theme.muted)));
        way.push(raw(&step.name));
    }
    way.extend(node.remark.as_ref().map(|remark| text(format!(" ({remark})"), theme.muted)));
    let mut rows = vec![Row::new(way)];
    match node.note.as_ref().map(|note| snapshot.store.open_note(note)) {
        Some(Ok(note)) => rows.extend(markdown::render(theme, &note, CodeStyle::Plain)),
        Some(Err(error)) => rows.push(Row::styled(error.to_string(), theme.bad)),
        None => {}
    }
    rows
}
