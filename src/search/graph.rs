//! The link graph: who links to whom, and the groups that this makes. Indexes are left out, since they link to everything.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::{
    store::{Catalog, Store},
    sys::{
        display::safe,
        order::{OrderBy, Ordered},
    },
    text::note::{Link, LinkKind, NoteId, NoteType, is_index},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Grouping {
    /// By project or, outside projects, by top folder
    #[default]
    Project,
    /// By what links to what
    Cluster,
}

#[derive(Debug, Clone, Serialize)]
pub struct Node {
    #[serde(flatten)]
    pub note: NoteId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<NoteType>,
    /// Its project or, outside projects, its top folder.
    pub place: String,
}

/// Between positions in the list of nodes.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: LinkKind,
}

#[derive(Debug, Clone, Serialize)]
pub struct Group {
    pub name: String,
    /// The best linked first.
    pub nodes: Vec<usize>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// In either direction, sorted, once each.
    #[serde(skip)]
    pub neighbours: Vec<Vec<usize>>,
}

impl Graph {
    pub fn of(store: &Store, catalog: &Catalog) -> Self {
        let (mut nodes, mut positions) = (Vec::new(), Vec::new());
        for entry in &catalog.notes {
            positions.push((!is_index(&entry.id.path)).then_some(nodes.len()));
            if is_index(&entry.id.path) {
                continue;
            }
            let top = entry.id.path.split_once('/').map(|(top, _)| top).filter(|_| entry.id.root == store.trunk().id);
            let place = store.project_of(&entry.id).or(top).unwrap_or(&entry.id.root).to_owned();
            nodes.push(Node { note: entry.id.clone(), name: entry.meta.name.clone(), kind: entry.meta.kind, place });
        }
        let mut edges = Vec::new();
        for (entry, from) in catalog.notes.iter().zip(&positions).filter_map(|(entry, from)| Some((entry, (*from)?))) {
            let edge = |link: &Link| {
                let to = positions[catalog.resolver.resolve(&entry.id, link.kind, &link.target)?]?;
                (to != from).then_some(Edge { from, to, kind: link.kind })
            };
            let own = entry.links.iter().filter_map(edge).ordered_by_key(|edge| edge.to);
            edges.extend(own.dedup_by(|a, b| a.to == b.to));
        }
        Self::new(nodes, edges)
    }

    fn new(nodes: Vec<Node>, edges: Vec<Edge>) -> Self {
        let mut neighbours = vec![Vec::new(); nodes.len()];
        for edge in &edges {
            neighbours[edge.from].push(edge.to);
            neighbours[edge.to].push(edge.from);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self { nodes, edges, neighbours }
    }

    pub fn position(&self, note: &NoteId) -> Option<usize> {
        self.nodes.iter().position(|node| node.note == *note)
    }

    /// The nodes within `depth` links of one, the nearest first.
    pub fn around(&self, centre: usize, depth: usize) -> Vec<usize> {
        let (mut found, mut seen, mut start) = (vec![centre], foldhash::HashSet::from_iter([centre]), 0);
        for _ in 0..depth {
            let next =
                found[start..].iter().flat_map(|at| &self.neighbours[*at]).copied().filter(|at| seen.insert(*at));
            let mut next: Vec<_> = next.collect();
            if next.is_empty() {
                break;
            }
            start = found.len();
            found.append(&mut next);
        }
        found
    }

    /// The graph of these nodes alone.
    pub fn part(&self, kept: &[usize]) -> Self {
        let positions: foldhash::HashMap<_, _> = kept.iter().enumerate().map(|(new, old)| (*old, new)).collect();
        let edges = self.edges.iter().filter_map(|edge| {
            Some(Edge { from: *positions.get(&edge.from)?, to: *positions.get(&edge.to)?, ..*edge })
        });
        let edges = edges.ordered_by_key(|edge| (edge.from, edge.to)).collect();
        Self::new(kept.iter().map(|at| self.nodes[*at].clone()).collect(), edges)
    }

    fn group(&self, name: Option<String>, mut nodes: Vec<usize>) -> Group {
        nodes.order_by_key(|at| (std::cmp::Reverse(self.neighbours[*at].len()), *at));
        Group { name: name.unwrap_or_else(|| self.nodes[nodes[0]].name.clone()), nodes }
    }

    /// The largest first. A cluster is named for its best linked note, and notes without links stay with their place.
    pub fn groups(&self, grouping: Grouping) -> Vec<Group> {
        let labels = (grouping == Grouping::Cluster).then(|| self.communities());
        let mut clusters = BTreeMap::<usize, Vec<usize>>::new();
        let mut places = BTreeMap::<&str, Vec<usize>>::new();
        for (at, node) in self.nodes.iter().enumerate() {
            match &labels {
                Some(labels) if !self.neighbours[at].is_empty() => clusters.entry(labels[at]).or_default().push(at),
                _ => places.entry(&node.place).or_default().push(at),
            }
        }
        let suffix = if labels.is_some() { ", unlinked" } else { "" };
        let mut groups: Vec<_> = clusters.into_values().map(|nodes| self.group(None, nodes)).collect();
        groups.extend(places.into_iter().map(|(place, nodes)| self.group(Some(format!("{place}{suffix}")), nodes)));
        groups.order_by_key(|group| std::cmp::Reverse(group.nodes.len()));
        groups
    }

    /// Each node joins the neighbouring community that raises modularity most, as in the first phase of Louvain.
    fn communities(&self) -> Vec<usize> {
        let mut labels: Vec<_> = (0..self.nodes.len()).collect();
        let mut degrees: Vec<_> = self.neighbours.iter().map(Vec::len).collect();
        let all = degrees.iter().sum::<usize>() as f64;
        for _ in 0..8 {
            for (at, own) in self.neighbours.iter().enumerate() {
                degrees[labels[at]] -= own.len();
                let near = own.iter().map(|other| labels[*other]).sorted_unstable().dedup_with_count();
                let gains =
                    near.map(|(links, label)| (links as f64 - (degrees[label] * own.len()) as f64 / all, label));
                labels[at] = gains.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(at, |(_, label)| label);
                degrees[labels[at]] += own.len();
            }
        }
        labels
    }

    /// Groups of linked notes that no link joins to the largest such group.
    pub fn islands(&self) -> Vec<Group> {
        let (mut is_seen, mut components) = (vec![false; self.nodes.len()], Vec::new());
        for at in 0..self.nodes.len() {
            if !is_seen[at] && !self.neighbours[at].is_empty() {
                let nodes = self.around(at, usize::MAX);
                for node in &nodes {
                    is_seen[*node] = true;
                }
                components.push(self.group(None, nodes));
            }
        }
        components.into_iter().ordered_by_key(|group| std::cmp::Reverse(group.nodes.len())).skip(1).collect()
    }

    /// In Graphviz's language, with a subgraph for each group.
    pub fn to_dot(&self, groups: &[Group]) -> String {
        let quote = |text: &str| format!("\"{}\"", safe(text).replace('\\', "\\\\").replace('"', "\\\""));
        let id = |at: usize| quote(&self.nodes[at].note.to_string());
        let mut dot = String::from("digraph memory {\n  node [shape=box, style=rounded];\n");
        for (number, group) in groups.iter().enumerate() {
            dot += &format!("  subgraph cluster_{number} {{\n    label={};\n", quote(&group.name));
            for &at in &group.nodes {
                dot += &format!("    {} [label={}];\n", id(at), quote(&self.nodes[at].name));
            }
            dot += "  }\n";
        }
        for edge in &self.edges {
            let label = match edge.kind {
                LinkKind::Relation(relation) => format!(" [label={}]", relation.name()),
                _ => String::new(),
            };
            dot += &format!("  {} -> {}{label};\n", id(edge.from), id(edge.to));
        }
        dot + "}\n"
    }
}
