//! Map: the link graph, as an overview of groups, one group's notes, or a note's neighbourhood.

mod draw;
mod scene;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use ratatui::{Frame, layout::Rect};

use self::scene::{Scene, Thing, View};
use super::Screen;
use crate::{
    search::graph::{Graph, Group, Grouping},
    text::note::NoteId,
    tui::{
        app::{App, Pointer},
        dialog::Dialog,
        jobs::Lane,
        keymap::{Action, Motion, Tab},
    },
};

#[derive(Default)]
pub struct Map {
    graph: Graph,
    groups: Vec<Group>,
    grouping: Grouping,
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

impl Map {
    fn scene(&self) -> Rc<Scene> {
        let (mut known, grid) = (self.laid_out.borrow_mut(), self.grid.get().max((1, 1)));
        known.take_if(|scene| scene.grid != grid);
        known.get_or_insert_with(|| Rc::new(Scene::new(&self.graph, &self.groups, &self.view, self.page, grid))).clone()
    }

    fn thing(&self) -> Option<Thing> {
        Some(self.scene().spots.get(self.at)?.thing)
    }

    fn show(&mut self, view: View, page: usize, at: usize) {
        (self.view, self.page, self.at) = (view, page, at);
        self.laid_out.take();
    }

    fn enter(&mut self, view: View) {
        self.trail.push((self.view.clone(), self.page, self.at));
        self.show(view, 0, 0);
    }
}

impl App {
    pub fn show_on_map(&mut self, note: NoteId) {
        self.map.enter(View::Around(note));
        self.go(Tab::Map);
    }
}

pub struct MapTab;

impl Screen for MapTab {
    fn sync(&self, app: &mut App) {
        let (world, grouping) = (app.world.clone(), app.map.grouping);
        let build = move |_: &_| {
            let graph = Graph::of(&world.store, &world.catalog);
            (graph.groups(grouping), graph)
        };
        app.spawn(Lane::Detail, build, |app, (groups, graph)| {
            (app.map.groups, app.map.graph) = (groups, graph);
            app.map.laid_out.take();
        });
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        let (note, map) = (self.selected_note(app), &mut app.map);
        let step = |map: &mut Map, direction| {
            map.at =
                map.scene().towards(map.at, direction).unwrap_or(map.at).min(map.scene().spots.len().saturating_sub(1))
        };
        match (action, map.thing(), note) {
            (Action::Left, ..) => step(map, (-1, 0)),
            (Action::Right, ..) => step(map, (1, 0)),
            (Action::Move(Motion::Up), ..) => step(map, (0, -1)),
            (Action::Move(Motion::Down), ..) => step(map, (0, 1)),
            (Action::Move(Motion::Top), ..) => map.at = 0,
            (Action::Move(Motion::Bottom), ..) => map.at = map.scene().spots.len().saturating_sub(1),
            (Action::Move(Motion::PageUp), ..) => map.show(map.view.clone(), map.page.saturating_sub(1), 0),
            (Action::Move(Motion::PageDown), ..) | (Action::Open, Some(Thing::More), _) => {
                map.show(map.view.clone(), map.page + 1, 0)
            }
            (Action::Open | Action::Centre, Some(Thing::Group(at)), _) => {
                map.enter(View::Group(map.groups[at].name.clone()))
            }
            (Action::Open, _, Some(note)) => app.open_note(note, None),
            (Action::Centre, _, Some(note)) => map.enter(View::Around(note)),
            (Action::Back, ..) if !map.trail.is_empty() => {
                map.trail.pop().into_iter().for_each(|(view, page, at)| map.show(view, page, at))
            }
            (Action::Regroup, ..) => {
                map.grouping = if map.grouping == Grouping::Project { Grouping::Cluster } else { Grouping::Project };
                map.trail.clear();
                map.show(View::Overview, 0, 0);
                self.sync(app);
            }
            (Action::Search, ..) => {
                let notes: Vec<_> = map.graph.nodes.iter().map(|node| node.note.clone()).collect();
                let choices = notes.iter().map(|note| (app.world.store.label(note), String::new())).collect();
                app.dialog = Some(Dialog::picker("Find on the map", choices, move |app, at| {
                    app.map.enter(View::Around(notes[at].clone()))
                }));
            }
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let clicked =
            app.map.places.borrow().iter().position(|place| place.contains(pointer.at)).filter(|_| pointer.wheel == 0);
        if clicked.is_some_and(|at| std::mem::replace(&mut app.map.at, at) == at) {
            self.perform(app, Action::Open);
        }
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        if let Thing::Note(at) = app.map.thing()? { Some(app.map.graph.nodes[at].note.clone()) } else { None }
    }

    fn is_in_detail(&self, _app: &App) -> bool {
        true
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        draw::draw(app, frame, area);
    }
}
