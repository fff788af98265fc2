//! Map: how an agent gets to each note of a project, and the notes that nothing leads to. `draw` paints the tree.

mod draw;

use std::{collections::HashMap, sync::Arc};

use crate::{
    agents::{self, AGENTS, Agent},
    ops::{
        restructure::organise::{listing, relocate::MovePlan},
        search::{
            map,
            tree::{Part, Tree},
        },
    },
    store::Project,
    text::note::NoteId,
    tui::prelude::*,
};

/// A file with more than this below it starts folded.
const LARGE_BRANCH: usize = 200;
/// The same for a part that the agent does not load, if it would push the unreached notes out of sight.
const LARGE_PART: usize = 8;
/// A tree of this size starts with nothing folded.
const SMALL_TREE: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum MapRow {
    Part(Part),
    /// A position in the tree.
    Node(usize),
}

/// Names a row across reloads.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Fold {
    Part(Part),
    File(String),
}

#[derive(Default)]
pub struct MapTab {
    /// The person's choice, if they have made one.
    agent: Option<&'static Agent>,
    /// The project that is drawn while the console shows all.
    project: Option<Project>,
    tree: Arc<Tree>,
    is_loaded: bool,
    opened: HashMap<Fold, bool>,
    rows: Vec<MapRow>,
    panes: Panes,
    /// The note to select once the tree has come.
    wanted: Option<NoteId>,
}

impl MapTab {
    fn row(&self) -> Option<MapRow> {
        self.rows.get(self.panes.list.selected()?).copied()
    }

    fn node(&self) -> Option<usize> {
        if let MapRow::Node(at) = self.row()? { Some(at) } else { None }
    }

    fn unreached_note(&self, _: &Context) -> Option<NoteId> {
        Some(&self.tree.nodes[self.node()?]).filter(|node| node.part == Part::Unreached)?.note.clone()
    }

    fn shown_project<'a>(&'a self, context: &'a Context) -> &'a Project {
        context.snapshot.focus.project().or(self.project.as_ref()).unwrap_or(context.snapshot.nearest_project())
    }

    fn fold_of(&self, row: MapRow) -> Fold {
        match row {
            MapRow::Part(part) => Fold::Part(part),
            MapRow::Node(at) => Fold::File(self.tree.nodes[at].name.clone()),
        }
    }

    /// `None` if nothing stands below the row.
    fn is_open(&self, row: MapRow) -> Option<bool> {
        let at_first = match row {
            MapRow::Part(Part::Start | Part::Unreached) => true,
            MapRow::Part(_) if self.tree.nodes.len() <= SMALL_TREE => true,
            MapRow::Part(part) => {
                let is_in_the_way = part > Part::OnRequest && !self.tree.in_part(Part::Unreached).is_empty();
                self.tree.in_part(part).len() <= if is_in_the_way { LARGE_PART } else { LARGE_BRANCH }
                    || self.tree.nodes[0].part == part
            }
            MapRow::Node(at) if self.tree.nodes[at].below == 0 => return None,
            MapRow::Node(at) => self.tree.nodes[at].below <= LARGE_BRANCH,
        };
        Some(self.opened.get(&self.fold_of(row)).copied().unwrap_or(at_first))
    }

    fn lay_out(&mut self) {
        let (mut rows, mut at, mut part) = (Vec::new(), 0, None);
        while let Some(node) = self.tree.nodes.get(at) {
            if part.replace(node.part) != Some(node.part) {
                rows.push(MapRow::Part(node.part));
                if self.is_open(MapRow::Part(node.part)) == Some(false) {
                    at += self.tree.in_part(node.part).len();
                    continue;
                }
            }
            rows.push(MapRow::Node(at));
            at += 1 + if self.is_open(MapRow::Node(at)) == Some(false) { node.below } else { 0 };
        }
        self.panes.list.resize(rows.len());
        self.rows = rows;
    }

    fn set_open(&mut self, row: MapRow, is_open: bool) -> Command {
        self.opened.insert(self.fold_of(row), is_open);
        self.lay_out();
        Command::None
    }

    fn select(&mut self, row: MapRow) -> Command {
        if let Some(at) = self.rows.iter().position(|other| *other == row) {
            self.panes.list.select(at);
        }
        self.load_detail()
    }

    /// Unfolds the way to a node, and selects it.
    fn reveal(&mut self, at: usize) -> Command {
        let above = self.tree.way_to(at).skip(1).map(MapRow::Node).chain([MapRow::Part(self.tree.nodes[at].part)]);
        let folds = Vec::from_iter(above.map(|row| (self.fold_of(row), true)));
        self.opened.extend(folds);
        self.lay_out();
        let detail = self.select(MapRow::Node(at));
        self.panes.list.scroll_to_selected();
        detail
    }

    fn go_to(&mut self, note: &NoteId) -> Command {
        self.tree.position(note).map_or_else(|| Command::error("That note is not on this map."), |at| self.reveal(at))
    }

    fn load_detail(&self) -> Command {
        let Some(row) = self.row() else { return Command::None };
        let tree = self.tree.clone();
        Command::read(Lane::Highlight, move |snapshot| {
            let detail = Pager::new(draw::detail(snapshot, &tree, row));
            Ok(Command::update(|tab: &mut Self, _| tab.panes.pager = detail))
        })
    }

    /// Stays on the selected file while it is in the same part, and otherwise on the row that takes its place.
    fn show(&mut self, tree: Tree) -> Command {
        let selected = self.node().map(|at| self.tree.nodes[at].clone());
        let same =
            selected.and_then(|old| tree.nodes.iter().position(|new| (&new.name, new.part) == (&old.name, old.part)));
        let from_end = self.rows.len().saturating_sub(self.panes.list.selected().unwrap_or(0) + 1);
        let was_unreached = self.node().is_some_and(|at| self.tree.nodes[at].part == Part::Unreached);
        let is_another = (tree.agent, &tree.dir) != (self.tree.agent, &self.tree.dir);
        (self.tree, self.is_loaded) = (Arc::new(tree), true);
        self.lay_out();
        match (self.wanted.take(), same) {
            (Some(note), _) => return self.go_to(&note),
            _ if is_another => self.panes.list.select(0),
            (_, Some(at)) => return self.select(MapRow::Node(at)),
            _ if was_unreached => self.panes.list.select(self.rows.len().saturating_sub(from_end)),
            _ => {}
        }
        self.load_detail()
    }

    fn open_selected(&mut self) -> Command {
        match self.row() {
            Some(row @ MapRow::Part(_)) => self.set_open(row, self.is_open(row) == Some(false)),
            Some(MapRow::Node(at)) => match self.tree.nodes[at].note.clone() {
                Some(note) => Command::open_note(note, None),
                None => Command::error("This file is not a note, so brain does not open it."),
            },
            None => Command::None,
        }
    }

    fn find(&self) -> Command {
        let notes = self.tree.nodes.iter().filter_map(|node| Some((&node.name, node.part.title(), node.note.clone()?)));
        Dialog::picker("Find on the map", notes, |note| Command::update(move |tab: &mut Self, _| tab.go_to(&note)))
            .into()
    }

    fn next_agent(&mut self, context: &Context) -> Command {
        let shown = self.agent.or_else(|| agents::named(self.tree.agent));
        let at = AGENTS.iter().position(|agent| shown.is_some_and(|shown| shown.id == agent.id));
        self.agent = Some(AGENTS[at.map_or(0, |at| (at + 1) % AGENTS.len())]);
        self.refresh(context)
    }

    fn next_project(&mut self, context: &Context) -> Command {
        let (open, shown) = (&context.store().projects.open, self.shown_project(context));
        let after = open.iter().position(|project| project.path == shown.path).map_or(0, |at| at + 1);
        self.project = open.get(after).or(open.first()).cloned();
        match context.snapshot.focus.project() {
            Some(_) => Command::Focus(self.project.clone().map(Box::new), None),
            None => self.refresh(context),
        }
    }
}

impl Tab for MapTab {
    fn refresh(&mut self, context: &Context) -> Command {
        let (agent, project) = (self.agent, self.shown_project(context).clone());
        Command::read(Lane::Detail, move |snapshot| {
            let tree =
                map::tree(&snapshot.store, &snapshot.catalog, &project, agent, snapshot.focus.project().is_none());
            Ok(Command::update(move |tab: &mut Self, _| tab.show(tree)))
        })
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let (Destination::Map(note), store) = (to, context.store()) else { return None };
        if !store.concerns(note, Some(self.shown_project(context))) {
            self.project = store.projects.open.iter().find(|project| store.concerns(note, Some(project))).cloned();
        }
        self.wanted = Some(note.clone());
        Some(self.refresh(context))
    }

    fn status(&self, _: &Context) -> TabStatus {
        TabStatus { is_in_detail: self.panes.is_reading, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, _: &Context) -> Command {
        match (navigation, self.row()) {
            _ if self.panes.is_reading => _ = self.panes.navigate(navigation),
            (Navigation::Right, Some(row)) if self.is_open(row) == Some(false) => return self.set_open(row, true),
            (Navigation::Left, Some(row)) if self.is_open(row) == Some(true) => return self.set_open(row, false),
            (Navigation::Left, Some(MapRow::Node(at))) => {
                let node = &self.tree.nodes[at];
                return self.select(node.parent.map_or(MapRow::Part(node.part), MapRow::Node));
            }
            (Navigation::Back, _) => return Command::go_home(),
            _ if self.panes.navigate(navigation) => return self.load_detail(),
            _ => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        match self.panes.point(pointer) {
            Some(true) => self.open_selected(),
            Some(false) => self.load_detail(),
            None => Command::None,
        }
    }

    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        self.selected_note(context).map(|note| RowMark::new(&note))
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.tree.nodes[self.node()?].note.clone()
    }
}

impl TabKeys for MapTab {
    fn keys() -> Vec<Key<Self>> {
        const NOT_UNREACHED: &str = "Select a note that nothing leads to first. Press n to go to them.";
        vec![
            Self::key("enter", "open", "Open the note, or fold the heading").does(|tab, _| tab.open_selected()),
            Self::key("i", "list in index", "Give a note that nothing leads to a line in its index")
                .acts_on(Self::unreached_note, NOT_UNREACHED, |note, _| list(note))
                .in_footer_if_enabled()
                .decides(),
            Self::key("x", "archive", "Archive a note that nothing leads to")
                .acts_on(Self::unreached_note, NOT_UNREACHED, |note, _| archive(note))
                .in_footer_if_enabled()
                .decides(),
            Self::key("a", "agent", "Switch to the next agent")
                .needs(
                    |_, context| context.store().discovers,
                    "No agent is known in a folder that is opened by itself.",
                )
                .does(Self::next_agent),
            Self::key("p", "project", "Switch to the next project")
                .needs(|_, context| context.store().projects.open.len() > 1, "There is no other project.")
                .does(Self::next_project),
            Self::key("n", "unreached", "Go to the notes that nothing leads to")
                .needs(|tab, _| !tab.tree.in_part(Part::Unreached).is_empty(), "Something leads to every note.")
                .does(|tab, _| tab.reveal(tab.tree.nodes.len() - tab.tree.in_part(Part::Unreached).len()))
                .in_footer_if_enabled(),
            Self::key("/", "find", "Find a note on the map").does(|tab, _| tab.find()),
        ]
    }
}

fn list(note: NoteId) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        let index = listing::list(store, &catalog.reload(store), &note)?;
        Ok(Command::say(format!("Listed {} in {}. Press u to undo.", note.path, index.path)))
    })
}

fn archive(note: NoteId) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        MovePlan::archiving(store, &catalog.reload(store), std::slice::from_ref(&note))?.commit(store)?;
        Ok(Command::say(format!("Archived {}. Press u to undo.", note.path)))
    })
}
