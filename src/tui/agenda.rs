//! Keeps the daily review current in the background, and walks through what it finds.

use std::{collections::HashSet, sync::Arc};

use super::{Event, app::App, jobs::Lane, keymap::Tab, tabs::doctor::Group};
use crate::{
    ops::today::{
        agenda::{Agenda, Item, Place},
        review::Review,
    },
    store::{Catalog, history::OperationId},
    sys::display::count,
};

#[derive(Default)]
pub struct Daily {
    pub review: Option<Arc<Review>>,
    pub agenda: Agenda,
    /// How many of how many notes the running checks have read.
    pub progress: (usize, usize),
    /// What the latest review was started on.
    basis: Option<(Arc<Catalog>, Option<OperationId>)>,
    /// The items that this walk has shown.
    visited: HashSet<String>,
}

impl Daily {
    pub fn is_walking(&self) -> bool {
        !self.visited.is_empty()
    }
}

impl App {
    /// Ranks what waits again and, if a note or the history changed, checks again.
    pub fn follow_world(&mut self) {
        let latest = self.world.operations.first().map(|operation| operation.id);
        if self.is_loaded
            && self
                .daily
                .basis
                .as_ref()
                .is_none_or(|(catalog, operation)| *operation != latest || !catalog.is_same(&self.world.catalog))
        {
            self.recheck();
        }
        self.rank();
    }

    pub fn rank(&mut self) {
        let (world, review) = (&self.world, self.daily.review.clone().unwrap_or_default());
        self.daily.agenda = Agenda::new(&world.store, &world.proposals, &world.changes, &review, &world.snoozes);
    }

    pub fn recheck(&mut self) {
        let world = self.world.clone();
        self.daily.basis = Some((world.catalog.clone(), world.operations.first().map(|operation| operation.id)));
        self.daily.progress = (0, world.catalog.notes.len());
        let work = move |events: &std::sync::mpsc::Sender<Event>| {
            let review = || {
                let progress = |done, total| drop(events.send(Event::Checked(done, total)));
                Review::of(
                    &world.store,
                    &world.catalog,
                    crate::ops::doctor::examine(&world.store, &world.catalog, &progress),
                )
            };
            // Threads of its own, so that a search never queues behind it. They end with it, which gives their memory back.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
            pool.map_or_else(|_| review(), |pool| pool.install(review))
        };
        self.spawn(Lane::Check, work, |app, review| {
            app.daily.review = Some(Arc::new(review));
            app.rank();
            if matches!(app.tab, Tab::Today | Tab::Doctor) {
                app.screen().sync(app);
            }
        });
    }

    pub fn open_item(&mut self, item: &Item) {
        match item.place {
            Place::Review(at) => self.open_review(at),
            Place::Check(topic) => self.open_group(Group::Check(topic)),
            Place::Pairs(kind) => self.open_group(Group::Pairs(kind)),
            Place::Update => self.open_section(super::tabs::system::Section::Update),
            Place::Stale => self.open_group(Group::Stale),
        }
    }

    /// Opens the most urgent item that this walk has not shown yet.
    pub fn walk(&mut self) {
        let daily = &mut self.daily;
        if let Some(item) = daily.agenda.items.iter().find(|item| !daily.visited.contains(&item.id)).cloned() {
            daily.visited.insert(item.id.clone());
            return self.open_item(&item);
        }
        if daily.review.is_none() {
            return self.say("The checks are still running.");
        }
        daily.visited.clear();
        self.go(Tab::Today);
        self.say(match self.daily.agenda.items.len() {
            0 => "Nothing left.".into(),
            passed => {
                format!("Nothing left but {} that you passed over. Press z to snooze one.", count(passed, "item"))
            }
        });
    }
}
