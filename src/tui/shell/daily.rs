//! Keeps the daily review current in the background, and walks through what it finds.

use std::{collections::HashSet, sync::Arc};

use super::Shell;
use crate::{
    ops::{
        conversations::learn::{self, Learned},
        doctor,
        today::{agenda::Agenda, projects, review::Review},
    },
    store::{
        Catalog, Project,
        history::{Actor, OperationId},
    },
    sys::{display::count, ids::AgendaItemId, order::OrderBy},
    tui::{
        command::{Command, Destination, Job, TabId},
        jobs::Lane,
        snapshot::{Focus, Snapshot},
    },
};

#[derive(Default)]
pub struct Daily {
    /// The notes and the latest operation, as they were when the checks last started.
    checked: Option<(Arc<Catalog>, Option<OperationId>)>,
    /// The focus and the open projects at the last reload.
    projects: Option<(Focus, Vec<Project>)>,
    /// The last check found unread git history, and started a job to read it. If the next check finds the same, the
    /// history cannot be cached, and is not read again.
    has_asked_for_history: bool,
    /// The items that this walk has shown. With none, there is no walk.
    pub visited: HashSet<AgendaItemId>,
}

fn check_inputs(snapshot: &Snapshot) -> (Arc<Catalog>, Option<OperationId>) {
    (snapshot.catalog.clone(), snapshot.operations.first().map(|operation| operation.id))
}

/// Runs work in a thread pool of its own, so that a search never queues behind it, and its memory is freed afterwards.
fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn show_check_progress(done: usize, total: usize) -> Command {
    Shell::command(move |shell| shell.context.check_progress = (done, total))
}

impl Shell {
    /// Ranks what waits again and, if a note or the history changed, checks again.
    pub(super) fn follow_snapshot(&mut self) {
        let (catalog, latest) = check_inputs(&self.context.snapshot);
        let projects = Some((self.context.snapshot.focus.clone(), self.context.store().projects.open.clone()));
        let before = std::mem::replace(&mut self.daily.projects, projects.clone());
        if before.as_ref().map(|(focus, _)| focus) != Some(&self.context.snapshot.focus) {
            (self.context.review, self.context.learned) = (None, None);
            self.daily.visited.clear();
        }
        let is_as_checked = |(notes, operation): &(Arc<Catalog>, _)| *operation == latest && notes.is_same(&catalog);
        if before == projects && self.daily.checked.as_ref().is_some_and(is_as_checked) {
            // Keeping the new, equal catalog lets the old one be freed.
            self.daily.checked = Some((catalog, latest));
        } else if self.context.is_loaded {
            self.recheck();
        }
        self.rank();
    }

    fn rank(&mut self) {
        let snapshot = &self.context.snapshot;
        let review = self.context.review.clone().unwrap_or_default();
        let proposals: Vec<_> = snapshot.proposals.iter().map(|assessed| assessed.summary()).collect();
        let Snapshot { store, changes, costs, snoozes, is_unused, .. } = &**snapshot;
        let agenda = Agenda::new(store, &proposals, &changes.changes, costs, &review, snoozes, *is_unused);
        self.context.agenda = match &self.context.learned {
            Some(learned) => agenda.with_learned(store, learned, snoozes),
            None => agenda,
        };
        if !self.context.is_loaded {
            return;
        }
        self.context.projects = projects::lines(store, &snapshot.waiting_by_project, &review);
        self.context.projects.order_by_key(|line| snapshot.focus.project().is_none_or(|shown| shown.id != line.id));
    }

    pub(super) fn recheck(&mut self) {
        let is_first = self.daily.checked.replace(check_inputs(&self.context.snapshot)).is_none();
        self.context.check_progress = (0, self.context.snapshot.catalog.notes.len());
        self.submit(Job::new(Lane::Check, None, move |snapshot, report| {
            let (store, catalog) = (&snapshot.store, &snapshot.catalog);
            let progress = |done, total| report(show_check_progress(done, total));
            let shown = |review: Review| review.within(store, snapshot.focus.project());
            let review = in_own_pool(|| {
                Review::of_waiting(store, catalog, doctor::coherence::pairs, doctor::Patience::Quick, &progress)
            });
            // The first counts do not wait for the rest. Later, rows that are on the screen would go and come back.
            if is_first {
                let early = shown(review.clone());
                report(Self::command(|shell| shell.set_review(early)));
            }
            let review = shown(in_own_pool(|| review.with_graph(store, catalog)));
            Ok(Self::command(|shell| shell.finish_check(review)))
        }));
        self.relearn();
    }

    pub(super) fn relearn(&mut self) {
        if !self.context.is_loaded {
            return;
        }
        self.submit(Job::new(Lane::Conversations, None, |Snapshot { store, catalog, .. }, report| {
            let progress =
                |done, all| report(Self::command(move |shell| shell.context.reading_progress = Some((done, all))));
            let learned =
                (store.actor == Actor::Person).then(|| in_own_pool(|| learn::learn(store, catalog, &progress)));
            let (learned, said) = match learned.transpose() {
                Ok(learned) => (learned.unwrap_or_default(), Command::None),
                Err(error) => (Learned::default(), Command::error(error)),
            };
            Ok(Self::command(|shell| shell.set_learned(learned, false)).and(said))
        }));
    }

    pub(super) fn set_learned(&mut self, learned: Learned, is_own_write: bool) {
        self.guarding_selection(is_own_write, |shell| {
            shell.context.learned = Some(learned.within(shell.context.snapshot.focus.project()));
            shell.context.reading_progress = None;
            shell.show_ranked();
        });
    }

    fn finish_check(&mut self, review: Review) {
        let is_unread = review.doctor.has_unread_history;
        if is_unread && !self.daily.has_asked_for_history {
            self.submit(Job::new(Lane::History, None, |snapshot, report| {
                let progress = |done, total| report(show_check_progress(done, total));
                in_own_pool(|| doctor::read_history(&snapshot.store, &snapshot.catalog, &progress));
                Ok(Command::Recheck)
            }));
        }
        self.daily.has_asked_for_history = is_unread;
        self.guarding_selection(false, |shell| shell.set_review(review));
    }

    fn set_review(&mut self, review: Review) {
        self.context.review = Some(Arc::new(review));
        self.show_ranked();
    }

    fn show_ranked(&mut self) {
        self.rank();
        if self.tab_status().shows_review {
            self.tell_tab(|tab, context| tab.refresh(context));
        }
    }

    pub(super) fn update_review(&mut self, change: impl FnOnce(&mut Review)) {
        let Some(mut review) = self.context.review.take().map(Arc::unwrap_or_clone) else { return };
        change(&mut review);
        self.set_review(review);
    }

    /// Opens the most urgent item that this walk has not shown yet.
    pub(super) fn walk(&mut self) {
        if let Some(item) = self.context.agenda.items.iter().find(|item| !self.daily.visited.contains(&item.id)) {
            self.daily.visited.insert(item.id.clone());
            return self.open(&Destination::Waiting(item.place.clone()));
        }
        if self.context.review.is_none() {
            return self.say("The checks are still running.");
        }
        self.daily.visited.clear();
        self.go_to(TabId::HOME);
        self.say(match self.context.agenda.items.len() {
            0 => match self.context.snapshot.waiting_elsewhere() {
                0 => "Nothing left.".into(),
                elsewhere => format!("Nothing left here, and {elsewhere} in other projects. Press P to switch."),
            },
            passed => {
                format!("Nothing left but {} that you passed over. Press z to snooze one.", count(passed, "item"))
            }
        });
    }
}
