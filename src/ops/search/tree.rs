//! How one agent gets to each note of a project: a forest in which every note stands once.

use std::path::PathBuf;

use serde::Serialize;

use crate::{sys::order::OrderBy, text::note::NoteId};

/// Lines are drawn for this many levels. A deeper row says its depth in figures.
const MAX_INDENT: usize = 8;

/// A part of the tree, by how its topmost files arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Start,
    Scoped,
    OnRequest,
    /// Under an index that no agent loads, or meant to be in none.
    Search,
    OtherAgents,
    /// In `life/`.
    Withheld,
    Unreached,
}

impl Part {
    pub fn title(self) -> &'static str {
        match self {
            Self::Start => "At every start",
            Self::Scoped => "When it works on some files",
            Self::OnRequest => "When the task calls for it",
            Self::Search => "Only by a search",
            Self::OtherAgents => "Only for other agents",
            Self::Withheld => "Kept from agents",
            Self::Unreached => "Nothing leads to these",
        }
    }
}

/// What leads from a file to one below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EdgeKind {
    Import,
    /// Its path is named in the text.
    Pointer,
    /// A line of an index.
    Index,
    Link,
}

impl EdgeKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct TreeNode {
    pub name: String,
    /// `None` for a file that loads and is no note.
    pub note: Option<NoteId>,
    pub part: Part,
    /// The position of the file that leads here.
    pub parent: Option<usize>,
    pub edge: Option<EdgeKind>,
    pub depth: usize,
    pub tokens: usize,
    /// The paths that bring it, the agents that get it, or why it is out of reach.
    pub remark: Option<String>,
    pub cut_at_line: Option<usize>,
    /// How many nodes stand below it. They follow it in the list.
    #[serde(skip)]
    pub below: usize,
}

impl TreeNode {
    pub fn is_loaded_at_start(&self) -> bool {
        self.part == Part::Start && self.edge.is_none_or(|edge| edge == EdgeKind::Import)
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Tree {
    pub agent: &'static str,
    pub dir: PathBuf,
    /// What arrives at the start.
    pub tokens: usize,
    /// Part by part, each node before those below it.
    pub nodes: Vec<TreeNode>,
}

impl Tree {
    /// Puts nodes in order, and measures their depth. Each parent must come before its children.
    pub(super) fn arrange(mut nodes: Vec<TreeNode>) -> Vec<TreeNode> {
        let mut children = vec![Vec::new(); nodes.len()];
        let mut waiting = Vec::new();
        for at in (0..nodes.len()).rev() {
            let Some(parent) = nodes[at].parent else {
                waiting.push((at, None));
                continue;
            };
            children[parent].push(at);
            nodes[parent].below += nodes[at].below + 1;
        }
        waiting.order_by_key(|(at, _)| std::cmp::Reverse(nodes[*at].part));
        let mut arranged = Vec::<TreeNode>::new();
        while let Some((at, parent)) = waiting.pop() {
            waiting.extend(children[at].iter().map(|child| (*child, Some(arranged.len()))));
            let depth = parent.map_or(0, |parent: usize| arranged[parent].depth + 1);
            arranged.push(TreeNode { parent, depth, ..nodes[at].clone() });
        }
        arranged
    }

    /// Keeps only some notes, and the ways to them.
    pub(super) fn retain(&mut self, is_wanted: impl Fn(&NoteId) -> bool) {
        let mut is_kept = Vec::from_iter(self.nodes.iter().map(|node| node.note.as_ref().is_some_and(&is_wanted)));
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_kept[parent] |= is_kept[at];
            }
        }
        let (mut kept, mut positions) = (Vec::new(), Vec::new());
        for (node, is_kept) in self.nodes.drain(..).zip(is_kept) {
            positions.push(kept.len());
            kept.extend(is_kept.then(|| TreeNode { parent: node.parent.map(|at| positions[at]), below: 0, ..node }));
        }
        self.nodes = Self::arrange(kept);
    }

    pub fn position(&self, note: &NoteId) -> Option<usize> {
        self.nodes.iter().position(|node| node.note.as_ref() == Some(note))
    }

    pub fn in_part(&self, part: Part) -> &[TreeNode] {
        let start = self.nodes.partition_point(|node| node.part < part);
        &self.nodes[start..self.nodes.partition_point(|node| node.part <= part)]
    }

    /// A node and those above it, the nearest first.
    pub fn way_to(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.nodes[*at].parent)
    }

    /// The lines that join a node to the tree, with the kind of its edge: `│  └─link─ `.
    pub fn branch(&self, at: usize) -> String {
        let node = &self.nodes[at];
        let Some(edge) = node.edge else { return String::new() };
        let has_next = |at: usize| {
            self.nodes.get(at + self.nodes[at].below + 1).is_some_and(|next| next.parent == self.nodes[at].parent)
        };
        let above = Vec::from_iter(self.way_to(at).take(node.depth.min(MAX_INDENT)).skip(1));
        let lines = String::from_iter(above.into_iter().rev().map(|at| if has_next(at) { "│  " } else { "   " }));
        let depth = if node.depth > MAX_INDENT { format!("({}) ", node.depth) } else { String::new() };
        format!("{lines}{}─{}─ {depth}", if has_next(at) { '├' } else { '└' }, edge.label())
    }
}
