//! What every tab may read: the [`Context`], which only the shell changes, and in it the [`Snapshot`] of the disk. Jobs
//! share that too. A [`Focus`] narrows it to one project. It holds no note's text, except for what waits for review.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

pub use super::watch::Touches;
use super::{
    jobs::{Lane, Tickets},
    theme::Theme,
    watch::{self, DiskChange},
};
use crate::{
    ops::{
        context::cost::{self, CostChange},
        conversations::learn::Learned,
        inbox::{self, Assessed},
        restructure::wash::gauge::{Gauged, gauge_loaded},
        review::{
            changes::{Changes, Queue},
            history::{self, Logged},
        },
        setup::install::update,
        today::{
            agenda::{self, Agenda},
            projects::{ProjectLine, Waiting},
            review::Review,
        },
    },
    store::{
        Catalog, Entry, Project, Setup, Store,
        activity::{background::WorkerStatus, today::Snoozes},
        corpus::Listing,
    },
    sys::error::Result,
    text::note::NoteId,
};

const OPERATIONS: usize = 300;

#[derive(Clone)]
pub struct Snapshot {
    pub store: Arc<Store>,
    pub theme: Theme,
    is_colourless: bool,
    /// The changes that this reading is sure to include. `None` if only the notes were read.
    pub covers: Option<DiskChange>,
    pub to_watch: Arc<watch::Places>,
    /// The catalog has every project's notes. The lists below have only what this shows.
    pub focus: Focus,
    pub catalog: Arc<Catalog>,
    /// The catalog with plugins' notes, which are only browsed and searched.
    pub browsable: Arc<Catalog>,
    /// What is loaded at every start.
    pub loaded: Vec<Gauged>,
    pub proposals: Arc<[Assessed]>,
    pub changes: Arc<Changes>,
    pub queue: Arc<Queue>,
    /// These two are of every project.
    all_proposals: Arc<[Assessed]>,
    all_changes: Arc<Changes>,
    pub waiting_by_project: BTreeMap<String, Waiting>,
    /// How many cards and proposals wait in the projects that are not shown.
    waiting_elsewhere: usize,
    /// The person has yet to do anything through `brain`.
    pub is_unused: bool,
    pub costs: Arc<[CostChange]>,
    /// Each with only the first of its files.
    pub operations: Arc<[Logged]>,
    pub snoozes: Snoozes,
    pub worker: WorkerStatus,
    /// The installer put this program in place, so it can update itself.
    pub is_installed: bool,
}

impl Snapshot {
    /// Reads only the theme. One that does not load is a notice, and the standard one stands in.
    pub fn empty(store: Store, is_colourless: bool) -> Self {
        let theme = Theme::load(&store.paths, &store.config.theme).unwrap_or_else(|error| {
            store.notify(error.message);
            Theme::standard()
        });
        Self {
            store: Arc::new(store),
            theme: if is_colourless { Theme::colourless() } else { theme },
            is_colourless,
            covers: None,
            to_watch: Arc::default(),
            focus: Focus::Undecided,
            all_proposals: Arc::default(),
            all_changes: Arc::default(),
            waiting_by_project: BTreeMap::new(),
            waiting_elsewhere: 0,
            is_unused: false,
            costs: Arc::default(),
            catalog: Arc::default(),
            browsable: Arc::new(Catalog::for_browsing()),
            loaded: Vec::new(),
            proposals: Arc::default(),
            changes: Arc::default(),
            queue: Arc::default(),
            operations: Arc::default(),
            snoozes: Snoozes::new(),
            worker: WorkerStatus::default(),
            is_installed: false,
        }
    }

    /// For a tab that can show only one: the working directory's, unless that is the home folder and there is another.
    pub fn nearest_project(&self) -> &Project {
        let (projects, home) = (&self.store.projects, &self.store.paths.home);
        let mut all = [&projects.working].into_iter().chain(&projects.open);
        all.find(|project| !home.starts_with(&project.path) && !project.is_gone).unwrap_or(&projects.working)
    }

    /// Roots and notes alone, which is enough to start browsing.
    fn read_notes(&self, setup: &Setup) -> Result<(Self, Listing)> {
        let mut setup = setup.clone();
        if let Focus::One { dir, .. } = &self.focus {
            setup.paths.cwd.clone_from(dir);
        }
        let mut next = Self::empty(Store::open(&setup)?, self.is_colourless);
        next.to_watch = Arc::new(watch::places(&next.store));
        next.focus = self.focus.settled(&next.store);
        let listing = Listing::of(&next.store);
        next.browsable = Arc::new(self.browsable.reload_from(&next.store, &listing));
        next.catalog = next.browsable.without_plugins(&next.store);
        next.loaded = gauge_loaded(&next.store).files;
        Ok((next, listing))
    }

    /// A snapshot with the touched parts read again, and the others shared with this one. If the notes are read,
    /// `browse` is shown them before the rest.
    pub fn refreshed(&self, setup: &Setup, touches: Touches, browse: impl FnOnce(&Self)) -> Result<Self> {
        let started = DiskChange::now(touches);
        let mut next = if touches == Touches::Notes {
            let (next, listing) = self.read_notes(setup)?;
            browse(&next);
            let changes = next.store.snapshot_of(&listing).and_then(|snapshot| Changes::of(&next.store, snapshot));
            let changes = or_notice(&next.store, changes);
            // The very first start shows the whole home, wherever it is made.
            let is_first =
                self.focus == Focus::Undecided && !changes.baselined.is_empty() && agenda::is_unused(&next.store);
            let focus = if is_first && changes.changes.is_empty() { Focus::All } else { next.focus.clone() };
            Self { all_changes: Arc::new(changes), focus, ..next }
        } else {
            self.clone()
        };
        let store = &next.store.clone();
        if touches >= Touches::Inbox {
            next.all_proposals = or_notice(store, inbox::waiting(store)).0.into();
            let mut operations = history::list(store, OPERATIONS, true).operations;
            let is_shown = |file: &history::ChangedFile| next.focus.shows(store, &file.note);
            operations.retain(|operation| operation.files.is_empty() || operation.files.iter().any(is_shown));
            for operation in &mut operations {
                operation.files.truncate(1);
                operation.files.shrink_to_fit();
            }
            next.operations = operations.into();
            next.is_unused = agenda::is_unused(store);
            next.narrow_what_waits();
            next.queue = Queue::of(&next.changes.changes).into();
            next.costs = cost::since_review(&next.store, next.changes.changes.iter().map(|it| &it.change)).into();
        }
        next.snoozes = agenda::snoozes(store);
        next.worker = WorkerStatus::read(&store.paths);
        next.is_installed = update::managed(&store.paths).is_ok_and(|receipt| receipt.is_some());
        next.covers = Some(started);
        tracing::debug!(?touches, notes = next.catalog.notes.len(), elapsed = ?started.at.elapsed(), "refreshed");
        Ok(next)
    }

    fn narrow_what_waits(&mut self) {
        let (proposals, changes) = (self.all_proposals.clone(), self.all_changes.clone());
        self.waiting_by_project =
            Waiting::by_project(&self.store, proposals.iter().map(|assessed| &assessed.proposal), &changes.changes);
        if self.focus.project().is_none() {
            (self.proposals, self.changes) = (proposals, changes);
            return;
        }
        let is_shown = |assessed: &&Assessed| assessed.proposal.changes.iter().any(|change| self.shows(&change.note));
        self.proposals = proposals.iter().filter(is_shown).cloned().collect();
        let shown = changes.changes.iter().filter(|outside| self.shows(&outside.step.note)).cloned().collect();
        self.changes = Arc::new(Changes {
            changes: shown,
            since: changes.since,
            unjudged: changes.unjudged,
            ..Changes::default()
        });
        let cards = |changes: &Changes| Queue::of(&changes.changes).cards.len();
        self.waiting_elsewhere = proposals.len() - self.proposals.len() + cards(&changes) - cards(&self.changes);
    }

    pub fn shows(&self, note: &NoteId) -> bool {
        self.focus.shows(&self.store, note)
    }

    /// The notes that the focus shows.
    pub fn notes(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.catalog.notes.iter().filter(|entry| self.shows(&entry.id))
    }

    pub fn waiting_elsewhere(&self) -> usize {
        self.waiting_elsewhere
    }

    /// How many proposals and outside changes wait for review.
    pub fn waiting(&self) -> usize {
        self.proposals.len() + self.changes.changes.len()
    }
}

/// If the state folder is unusable, the notes can still be read, so its errors are only notices.
fn or_notice<T: Default>(store: &Store, result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        store.notify(error.to_string());
        T::default()
    })
}

#[derive(Debug, Clone, PartialEq)]
pub enum Focus {
    /// The console has just started: the working directory's project if it is one, and otherwise all.
    Undecided,
    All,
    /// The store is opened in `dir`, so that whatever is about "this project" follows.
    One {
        project: Box<Project>,
        dir: PathBuf,
    },
}

impl Focus {
    pub fn on(project: &Project, store: &Store) -> Self {
        Self::One { project: Box::new(project.clone()), dir: store.folder_of(project) }
    }

    /// Resolves the focus against the projects that are open now. If its project is gone, all are shown.
    pub fn settled(&self, store: &Store) -> Self {
        let projects = &store.projects;
        let wanted = match self {
            Self::All => None,
            Self::Undecided if store.paths.home.starts_with(&projects.working.path) || !store.discovers => None,
            Self::Undecided => Some(&projects.working.path),
            Self::One { project, .. } => Some(&project.path),
        };
        let project = projects.open.iter().find(|project| Some(&project.path) == wanted);
        project.map_or(Self::All, |project| Self::on(project, store))
    }

    pub fn project(&self) -> Option<&Project> {
        if let Self::One { project, .. } = self { Some(project) } else { None }
    }

    pub fn shows(&self, store: &Store, note: &NoteId) -> bool {
        store.concerns(note, self.project())
    }
}

pub struct Context {
    pub snapshot: Arc<Snapshot>,
    /// Whether the notes have been read.
    pub can_browse: bool,
    /// Whether the proposals, the outside changes and the history have been read too.
    pub is_loaded: bool,
    /// What the daily checks found, once they have run.
    pub review: Option<Arc<Review>>,
    pub agenda: Agenda,
    /// Every project, whatever the focus. The one that is shown comes first.
    pub projects: Vec<ProjectLine>,
    /// How many of how many notes the running checks have read.
    pub check_progress: (usize, usize),
    /// How many of how many notes are indexed, while that goes on.
    pub index_progress: Option<(usize, usize)>,
    /// What the person keeps typing, once the conversations have been read.
    pub learned: Option<Learned>,
    /// How many of how many transcripts are read, while that goes on.
    pub reading_progress: Option<(usize, usize)>,
    pub tickets: Tickets,
}

impl Context {
    pub fn new(snapshot: Snapshot) -> Self {
        Self {
            snapshot: Arc::new(snapshot),
            can_browse: false,
            is_loaded: false,
            review: None,
            agenda: Agenda::default(),
            projects: Vec::new(),
            check_progress: (0, 0),
            index_progress: None,
            learned: None,
            reading_progress: None,
            tickets: Tickets::default(),
        }
    }

    /// The store, for labels, the clock and the config. Reading or writing through it belongs in a job.
    pub fn store(&self) -> &Store {
        &self.snapshot.store
    }

    pub fn theme(&self) -> &Theme {
        &self.snapshot.theme
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.tickets.is_busy(lane)
    }
}
