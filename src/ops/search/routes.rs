//! Makes the map's [`Tree`]: breadth first from what an agent's loader lists, along pointers and the catalog's links.

use std::path::Path;

use itertools::Itertools;

use super::tree::{EdgeKind, Part, Tree, TreeNode};
use crate::{
    agents::{AGENTS, Agent, ContextFile, StartingPlace, Wanted, When, is_agents_file},
    store::{
        Catalog, Project, RootKind, Store,
        reach::{POINTER_HOPS, View},
    },
    sys::{order::Ordered, parallel::InParallel},
    text::note::{Link, LinkKind, NoteId, is_in_archive, is_index},
};

/// With no agent named, it is the first in use that loads a file of the project.
/// `with_strays` adds the notes of projects that have no checkout here, which are on no other map.
pub fn tree(
    store: &Store,
    catalog: &Catalog,
    project: &Project,
    agent: Option<&'static Agent>,
    with_strays: bool,
) -> Tree {
    let dir = store.folder_of(project);
    let place = store.starting_place(&dir, Wanted::Instructions);
    let notes = Notes::of(store, catalog, project, &place, with_strays);
    let agents = if store.discovers { AGENTS } else { &[] };
    let mut walks: Vec<_> = agents.iter().par_map(|agent| (*agent, Walk::of_agent(&notes, agent)));
    let chosen = walks.iter().position_min_by_key(|(own, walk)| match agent {
        Some(agent) => (own.id != agent.id, false),
        None => (!own.is_in_use(&store.paths), !walk.loads_from_project),
    });
    let (agent, mut walk) = chosen.map_or_else(|| (AGENTS[0], Walk::new(&notes)), |at| walks.remove(at));
    let tokens = walk.nodes.iter().filter(|node| node.is_loaded_at_start()).map(|node| node.tokens).sum();
    walk.add_other_agents(agent, &walks);
    walk.add_rest();
    Tree { agent: agent.id, dir: dir.clone(), tokens, nodes: Tree::arrange(walk.nodes) }
}

/// What is the same for every agent. A note is named by its position in the catalog.
struct Notes<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    place: &'a StartingPlace<'a>,
    /// The notes that are the project's, or every project's.
    own: Vec<usize>,
    /// For each note, its links to those.
    links: Vec<Vec<(usize, &'a Link)>>,
}

impl<'a> Notes<'a> {
    fn of(
        store: &'a Store,
        catalog: &'a Catalog,
        project: &Project,
        place: &'a StartingPlace<'a>,
        with_strays: bool,
    ) -> Self {
        let project = Some(project).filter(|_| store.discovers);
        let is_stray = |id: &NoteId| !store.projects.open.iter().any(|open| store.concerns(id, Some(open)));
        let is_own = |id: &NoteId| store.concerns(id, project) || with_strays && is_stray(id);
        let is_own: Vec<_> = catalog.notes.iter().par_map(|entry| is_own(&entry.id));
        let links = catalog.notes.iter().zip(&is_own).par_map(|(entry, is_wanted)| {
            let resolve = |link: &'a Link| Some((catalog.resolver.resolve(&entry.id, link.kind, &link.target)?, link));
            entry.links.iter().filter(|_| *is_wanted).filter_map(resolve).filter(|(to, _)| is_own[*to]).collect()
        });
        Self { store, catalog, place, links, own: is_own.iter().positions(|is_own| *is_own).collect() }
    }

    fn id(&self, note: usize) -> &'a NoteId {
        &self.catalog.notes[note].id
    }

    fn at(&self, real: &Path) -> Option<usize> {
        self.catalog.resolver.position(&self.store.note_at(real)?)
    }

    /// The agent in whose own folder a note is.
    fn owner(&self, note: usize) -> Option<&'static str> {
        self.store.root(&self.id(note).root).ok()?.agent
    }

    fn name(&self, note: usize) -> String {
        let id = self.id(note);
        match self.store.root(&id.root) {
            Ok(root) if root.kind == RootKind::AutoMemory => format!("memory/{}", id.path),
            Ok(root) if root.kind == RootKind::Trunk && self.store.discovers => self.store.label(id),
            Ok(root) if self.store.discovers => self.place.name(&root.dir.join(&id.path)),
            _ => self.store.label(id),
        }
    }
}

struct Walk<'a> {
    notes: &'a Notes<'a>,
    /// In the order in which they were found.
    nodes: Vec<TreeNode>,
    /// The note of each node.
    sources: Vec<Option<usize>>,
    /// The node of each note.
    placed: Vec<Option<usize>>,
    /// How many nodes have had their links followed.
    followed: usize,
    loads_from_project: bool,
}

impl<'a> Walk<'a> {
    fn new(notes: &'a Notes<'a>) -> Self {
        let placed = vec![None; notes.catalog.notes.len()];
        Self { notes, nodes: Vec::new(), sources: Vec::new(), placed, followed: 0, loads_from_project: false }
    }

    fn of_agent(notes: &'a Notes<'a>, agent: &Agent) -> Self {
        let (mut walk, view) = (Self::new(notes), View::new(agent, notes.place.clone()));
        let files = Vec::from_iter(view.files().iter().filter(|file| file.when != When::Never));
        let mut importers = Vec::new();
        for file in &files {
            importers.truncate(file.depth);
            walk.add_loaded(file, importers.last().copied());
            importers.push(walk.nodes.len() - 1);
        }
        // Of two ways that are as short, a note's line in its index is the one to show.
        for (at, file) in files.iter().enumerate().filter(|(_, file)| file.when == When::Start) {
            if is_index(&file.file.to_string_lossy()) {
                walk.follow_links(at, Some(file));
            }
        }
        let is_listed = |note: &usize| {
            let id = notes.id(*note);
            notes.owner(*note).is_none_or(|owner| owner == agent.id)
                && notes.store.root(&id.root).is_ok_and(|root| {
                    root.steering_kind(&id.path).is_some() || view.is_listed(&root.dir.join(&id.path))
                })
        };
        // A skill's further files hang from its SKILL.md, if that leads to them.
        let listed = notes.own.iter().copied().filter(is_listed);
        let (skills, others): (Vec<_>, Vec<_>) = listed.partition(|note| notes.id(*note).path.ends_with("SKILL.md"));
        for listed in [skills, others] {
            for note in listed {
                walk.add(note, Part::OnRequest, None);
            }
            walk.follow(Some((&view, &files)));
        }
        walk
    }

    fn push(&mut self, note: Option<usize>, node: TreeNode) {
        if let Some(note) = note {
            self.placed[note].get_or_insert(self.nodes.len());
        }
        self.sources.push(note);
        self.nodes.push(node);
    }

    fn add_loaded(&mut self, file: &ContextFile, importer: Option<usize>) {
        let (note, place) = (self.notes.at(&file.real), self.notes.place);
        let is_in_project = file.file.starts_with(&place.checkout.top);
        self.loads_from_project |= is_in_project && file.when == When::Start;
        let (part, remark) = match file.when {
            When::Start => (Part::Start, None),
            _ if file.scope.is_empty() => (Part::OnRequest, Some(file.reason.clone())),
            _ => (Part::Scoped, Some(format!("for {}", file.scope.join(", ")))),
        };
        let is_renamed = file.file != file.real && is_in_project;
        let node = TreeNode {
            name: note.filter(|_| !is_renamed).map_or_else(|| place.name(&file.file), |note| self.notes.name(note)),
            note: note.map(|note| self.notes.id(note).clone()),
            part,
            parent: importer,
            edge: importer.map(|_| EdgeKind::Import),
            depth: 0,
            tokens: file.tokens(),
            remark,
            cut_at_line: file.cut_at_line(),
            below: 0,
        };
        self.push(note, node);
    }

    /// Returns the note's node, unless it has one already.
    fn add(&mut self, note: usize, part: Part, from: Option<(usize, EdgeKind)>) -> Option<&mut TreeNode> {
        if self.placed[note].is_some() {
            return None;
        }
        let node = TreeNode {
            name: self.notes.name(note),
            note: Some(self.notes.id(note).clone()),
            part,
            parent: from.map(|(parent, _)| parent),
            edge: from.map(|(_, edge)| edge),
            depth: 0,
            tokens: self.notes.catalog.notes[note].tokens,
            remark: None,
            cut_at_line: None,
            below: 0,
        };
        self.push(Some(note), node);
        self.nodes.last_mut()
    }

    /// Adds all that the new nodes lead to. With an agent's view, and the files of the first nodes, pointers count too.
    fn follow(&mut self, agent: Option<(&View, &[&ContextFile])>) {
        let notes = self.notes;
        while let Some(&note) = self.sources.get(self.followed) {
            let (at, part) = (self.followed, self.nodes[self.followed].part);
            self.followed += 1;
            let loaded = agent.and_then(|(_, files)| files.get(at));
            self.follow_links(at, loaded.copied());
            let Some((view, files)) = agent else { continue };
            let pointers = match loaded {
                Some(file) => view.pointers_in(&file.kept_text(), &file.file),
                None if self.is_near_the_top(at, files.len()) => {
                    let file = note.and_then(|note| notes.store.file(notes.id(note)).ok());
                    let read = file.and_then(|file| view.place.read(&file, &file));
                    read.map(|(file, text)| view.pointers_in(&text, &file)).unwrap_or_default()
                }
                None => continue,
            };
            for to in pointers.iter().filter_map(|target| notes.at(target)) {
                self.add(to, part, Some((at, EdgeKind::Pointer)));
            }
        }
    }

    /// Of a `loaded` file, only the links that arrive count.
    fn follow_links(&mut self, at: usize, loaded: Option<&ContextFile>) {
        let (notes, note, part) = (self.notes, self.sources[at], self.nodes[at].part);
        let is_listing =
            note.is_some_and(|note| is_index(&notes.id(note).path) || notes.catalog.notes[note].meta.continues_index);
        for (to, link) in note.into_iter().flat_map(|note| &notes.links[note]) {
            let edge = match link.kind {
                LinkKind::Import => EdgeKind::Pointer,
                _ if is_listing => EdgeKind::Index,
                _ => EdgeKind::Link,
            };
            if loaded.is_none_or(|file| file.kept.iter().any(|kept| kept.contains(&link.span.start))) {
                self.add(*to, part, Some((at, edge)));
            }
        }
    }

    /// Whether so few steps lead to a node, from one of the first `loaded` or from the top, that its pointers count.
    fn is_near_the_top(&self, at: usize, loaded: usize) -> bool {
        let way = std::iter::successors(Some(at), |at| self.nodes[*at].parent);
        way.take(POINTER_HOPS).any(|at| at < loaded || self.nodes[at].parent.is_none())
    }

    fn add_other_agents(&mut self, agent: &Agent, others: &[(&Agent, Walk)]) {
        let notes = self.notes;
        for &note in &notes.own {
            let owner = notes.owner(note).filter(|owner| *owner != agent.id);
            let readers = others.iter().filter(|(other, walk)| walk.placed[note].is_some() || owner == Some(other.id));
            let names = readers.map(|(other, _)| other.name).join(", ");
            if !names.is_empty()
                && let Some(node) = self.add(note, Part::OtherAgents, None)
            {
                node.remark = Some(names);
            }
        }
        self.followed = self.nodes.len();
    }

    /// Adds the notes that no agent is led to. They keep the links among themselves.
    fn add_rest(&mut self) {
        let notes = self.notes;
        for &note in notes.own.iter().filter(|note| notes.store.keeps_from_agents(notes.id(**note))) {
            self.add(note, Part::Withheld, None);
        }
        self.followed = self.nodes.len();
        // In a folder that is opened by itself no agent is known, so instruction files are told by their names.
        let is_top = |path: &str| is_index(path) || !notes.store.discovers && is_agents_file(path);
        let tops = notes.own.iter().filter(|note| is_top(&notes.id(**note).path));
        for &note in tops.ordered_by_key(|note| notes.id(**note).path.matches('/').count()) {
            self.add(note, if notes.store.discovers { Part::Search } else { Part::Start }, None);
            self.follow(None);
        }
        for &note in &notes.own {
            if !notes.catalog.notes[note].meta.wants_pointer || is_in_archive(&notes.id(note).path) {
                self.add(note, Part::Search, None);
            }
        }
        self.followed = self.nodes.len();
        let (mut is_linked, mut cut_from) = (vec![false; self.placed.len()], vec![None; self.placed.len()]);
        for (from, links) in notes.links.iter().enumerate() {
            for (to, link) in links {
                match self.placed[from] {
                    None => is_linked[*to] |= *to != from,
                    Some(node) if self.nodes[node].cut_at_line.is_some_and(|cut| cut <= link.line) => {
                        cut_from[*to] = Some(node)
                    }
                    Some(_) => {}
                }
            }
        }
        for &note in notes.own.iter().ordered_by_key(|note| is_linked[**note]) {
            self.add(note, Part::Unreached, None);
            self.follow(None);
        }
        for (node, cut_from) in self.placed.iter().zip(cut_from) {
            if let Some((at, from)) = node.zip(cut_from).filter(|(at, _)| self.nodes[*at].part == Part::Unreached) {
                self.nodes[at].remark = Some(format!("past the cut in {}", self.nodes[from].name));
            }
        }
    }
}
