//! Map: the link graph, as an overview of groups, one group's notes, or a note's neighbourhood. `scene` lays one view
//! out on a grid, and `draw` paints it.

mod draw;
mod scene;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use self::scene::{Scene, SpotKind, View};
use crate::{
    ops::search::map,
    search::graph::{Graph, Group, Grouping},
    text::note::NoteId,
    tui::prelude::*,
};

#[derive(Default)]
pub struct MapTab {
    graph: Graph,
    groups: Vec<Group>,
    grouping: Grouping,
    /// The console shows one project, so the map opens on notes and not on groups.
    is_one_project: bool,
    view: View,
    page: usize,
    /// The selected spot.
    at: usize,
    /// The views that Esc leads back to, each with its page and selection.
    trail: Vec<(View, usize, usize)>,
    /// As last drawn: the columns and rows that fit, and each label's place.
    grid: Cell<(i32, i32)>,
    places: RefCell<Vec<Rect>>,
    laid_out: RefCell<Option<Rc<Scene>>>,
}

impl MapTab {
    fn scene(&self) -> Rc<Scene> {
        let (mut known, grid) = (self.laid_out.borrow_mut(), self.grid.get().max((1, 1)));
        known.take_if(|scene| scene.grid != grid);
        known.get_or_insert_with(|| Rc::new(Scene::new(self, grid))).clone()
    }

    fn selected(&self) -> Option<SpotKind> {
        Some(self.scene().spots.get(self.at)?.kind)
    }

    fn show(&mut self, view: View, page: usize, at: usize) {
        (self.view, self.page, self.at) = (view, page, at);
        self.laid_out.take();
    }

    fn descend(&mut self, view: View) {
        self.trail.push((self.view.clone(), self.page, self.at));
        self.show(view, 0, 0);
    }

    fn step(&mut self, direction: (i32, i32)) {
        let scene = self.scene();
        self.at = scene.towards(self.at, direction).unwrap_or(self.at).min(scene.spots.len().saturating_sub(1));
    }

    fn turn_to(&mut self, page: usize) {
        self.show(self.view.clone(), page, 0);
    }

    fn centre(&mut self) {
        match self.selected() {
            Some(SpotKind::Group(at)) => self.descend(View::Group(self.groups[at].name.clone())),
            Some(SpotKind::Note(at)) => self.descend(View::Around(self.graph.nodes[at].note.clone())),
            Some(SpotKind::More) | None => {}
        }
    }

    fn open_selected(&mut self) -> Command {
        match self.selected() {
            Some(SpotKind::Note(at)) => return Command::open_note(self.graph.nodes[at].note.clone(), None),
            Some(SpotKind::More) => self.turn_to(self.page + 1),
            _ => self.centre(),
        }
        Command::None
    }

    fn choose_link(&self) -> Command {
        let Some(SpotKind::Note(from)) = self.selected() else { return Command::None };
        let follow = |note| Command::update(|tab: &mut Self, _| tab.go_to(note));
        let choice = |at: &usize| {
            let way = if self.graph.links(from, *at) { "→ it links there" } else { "← links here" };
            (scene::label(&self.graph.nodes[*at]), way, self.graph.nodes[*at].note.clone())
        };
        match &self.graph.neighbours[from][..] {
            [] => Command::error("This note has no links or backlinks."),
            [only] => follow(self.graph.nodes[*only].note.clone()),
            several => Dialog::picker("Follow which link?", several.iter().map(choice), follow).into(),
        }
    }

    /// Selects a note if it is in view, and otherwise shows its neighbourhood.
    fn go_to(&mut self, note: NoteId) {
        let kind = self.graph.position(&note).map(SpotKind::Note);
        match self.scene().spots.iter().position(|spot| Some(spot.kind) == kind) {
            Some(at) => self.at = at,
            None => self.descend(View::Around(note)),
        }
    }

    fn find(&self, context: &Context) -> Command {
        let notes = self.graph.nodes.iter().map(|node| (context.store().label(&node.note), "", node.note.clone()));
        let centre = |note| Command::update(|tab: &mut Self, _| tab.descend(View::Around(note)));
        Dialog::picker("Find on the map", notes, centre).into()
    }
}

impl Tab for MapTab {
    fn refresh(&mut self, context: &Context) -> Command {
        self.is_one_project = context.snapshot.focus.project().is_some() && self.grouping == Grouping::Project;
        let grouping = self.grouping;
        Command::read(Lane::Detail, move |snapshot| {
            let project = snapshot.focus.project().cloned();
            let request = map::Request { project, around: None, depth: 0, grouping, with_dot: false };
            let report = map::map(&snapshot.store, &snapshot.catalog, &request)?;
            Ok(Command::update(move |tab: &mut Self, _| {
                (tab.graph, tab.groups) = (report.graph, report.groups);
                tab.laid_out.take();
            }))
        })
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Map(note) = to else { return None };
        self.descend(View::Around(note.clone()));
        Some(self.refresh(context))
    }

    fn status(&self, _: &Context) -> TabStatus {
        TabStatus { is_in_detail: true, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, _: &Context) -> Command {
        match navigation {
            Navigation::Left => self.step((-1, 0)),
            Navigation::Right => self.step((1, 0)),
            Navigation::Move(Motion::Up) => self.step((0, -1)),
            Navigation::Move(Motion::Down) => self.step((0, 1)),
            Navigation::Move(Motion::Top) => self.at = 0,
            Navigation::Move(Motion::Bottom) => self.at = self.scene().spots.len().saturating_sub(1),
            Navigation::Move(Motion::PageUp) => self.turn_to(self.page.saturating_sub(1)),
            Navigation::Move(Motion::PageDown) => self.turn_to(self.page + 1),
            Navigation::Back => match self.trail.pop() {
                Some((view, page, at)) => self.show(view, page, at),
                None => return Command::go_home(),
            },
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        let clicked = self.places.borrow().iter().position(|place| pointer.is_click() && place.contains(pointer.at));
        if clicked == Some(self.at) {
            return self.open_selected();
        }
        self.at = clicked.unwrap_or(self.at);
        Command::None
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        let SpotKind::Note(at) = self.selected()? else { return None };
        Some(self.graph.nodes[at].note.clone())
    }
}

impl TabKeys for MapTab {
    fn keys() -> Vec<Key<Self>> {
        vec![
            Self::key("enter", "open", "Open the note or group").does(|tab, _| tab.open_selected()),
            Self::key("f", "follow", "Follow one of the note's links or backlinks").does(|tab, _| tab.choose_link()),
            Self::key("space", "centre", "Show the note's neighbourhood").does(|tab, _| tab.centre()),
            Self::key("/", "find", "Find a note on the map").does(|tab, context| tab.find(context)),
            Self::key("c", "regroup", "Group by project, or by cluster of links").does(|tab, context| {
                tab.grouping = if tab.grouping == Grouping::Project { Grouping::Cluster } else { Grouping::Project };
                tab.trail.clear();
                tab.show(View::Overview, 0, 0);
                tab.refresh(context)
            }),
        ]
    }
}
