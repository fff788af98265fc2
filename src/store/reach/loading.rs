//! Compares what each agent in use gets before and after a change.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::HashSet;

use super::{
    Intent,
    drafts::{Drafts, Matching},
    statements::{Role, Statement, statements},
    view::{Arrival, KnownPointers, View},
};
use crate::{
    agents::{AGENTS, Agent, StartingPlace, Wanted},
    store::{Project, Root, RootKind, Store, corpus, projects::InstructionNames, summaries::fingerprint},
    sys::{
        checkout::Checkout,
        paths::{Paths, real},
    },
    text::note::NoteId,
};

/// How many subfolders of a project are tried as the place where an agent starts.
const MAX_SUBFOLDERS: usize = 50;
/// A folder that cannot exist.
const NO_HOME: &str = "/dev/null/home";

/// Who answers for a rule that is deleted outright.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deletions {
    /// The gate shows it, or the person chose it.
    Reviewed,
    /// The change only means to move text, so a rule that goes or changes is an effect.
    Unmeant,
}

/// Statements of one file that reach an agent less than they did, all for one reason.
#[derive(Debug, Default)]
pub struct Unloading {
    /// `None` if they are in no note any more, and so cannot even be searched for.
    pub agent: Option<&'static Agent>,
    pub file: PathBuf,
    /// The other file that they stand in afterwards.
    pub to: Option<PathBuf>,
    pub arrival: Arrival,
    /// Without a stop.
    pub reason: String,
    /// They were never loaded, and were meant to be.
    pub is_undelivered: bool,
    pub statements: Vec<Unloaded>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unloaded {
    start: usize,
    pub text: String,
    /// The first and the last line of its paragraph or item, in the old text.
    pub lines: (usize, usize),
    pub is_rule: bool,
}

/// A file that was there all along, and that an agent starts to load.
#[derive(Debug)]
pub struct Loading {
    pub agent: &'static Agent,
    pub file: PathBuf,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct LoadDifference {
    pub unloadings: Vec<Unloading>,
    pub loadings: Vec<Loading>,
    /// The files that some agent loaded before the change.
    pub loaded_before: HashSet<PathBuf>,
}

/// The unloadings so far, by agent, file, destination and reason.
type Gathered = BTreeMap<(Option<&'static str>, PathBuf, Option<PathBuf>, String), Unloading>;

/// Statements, each with its file.
type Places<'a> = Vec<(&'a Path, &'a Statement)>;

pub struct Comparison<'a> {
    store: &'a Store,
    drafts: &'a Drafts<'a>,
    intent: &'a Intent,
    deletions: Deletions,
    narrowed: HashSet<PathBuf>,
    dropped: HashSet<PathBuf>,
    /// In a folder that is opened by itself, the person's own settings and instructions do not count.
    paths: Paths,
}

/// What one agent gets in one folder.
struct Sides<'a> {
    agent: &'static Agent,
    before: View<'a>,
    after: View<'a>,
}

/// Where an agent starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start<'a> {
    Top,
    /// At the top of a project that the change moves.
    Relocated,
    Subfolder(&'a Path),
}

impl<'a> Comparison<'a> {
    pub fn new(store: &'a Store, drafts: &'a Drafts<'a>, intent: &'a Intent, deletions: Deletions) -> Self {
        let files =
            |notes: &BTreeSet<NoteId>| notes.iter().flat_map(|note| store.file(note)).map(|file| real(&file)).collect();
        let paths =
            if store.discovers { store.paths.clone() } else { Paths::under(Path::new(NO_HOME), &store.paths.cwd) };
        let (narrowed, dropped) = (files(&intent.narrowed), files(&intent.dropped));
        Self { store, drafts, intent, deletions, narrowed, dropped, paths }
    }

    pub fn run(&self) -> LoadDifference {
        let (mut gathered, mut loadings) = (Gathered::new(), Vec::<Loading>::new());
        let mut loaded_before = HashSet::default();
        self.visit_sides(|sides, start| match start {
            Start::Subfolder(dir) => self.find_unloaded(sides, &|file| file.starts_with(dir), &mut gathered),
            Start::Top | Start::Relocated => {
                self.find_unloaded(sides, &|_| true, &mut gathered);
                loaded_before.extend(sides.before.loaded_files().map(|file| file.real.clone()));
                if start == Start::Top {
                    loadings.extend(self.find_loaded(sides));
                    self.find_undelivered(sides, &mut gathered);
                }
            }
        });
        if self.deletions == Deletions::Unmeant {
            self.find_unsearchable(&mut gathered);
        }
        let mut seen = HashSet::default();
        loadings.retain(|loading| seen.insert((loading.agent.id, loading.file.clone())));
        LoadDifference { unloadings: gathered.into_values().collect(), loadings, loaded_before }
    }

    /// A fingerprint of all that [`Self::run`] learns from the disk.
    pub fn inputs(&self) -> u64 {
        let mut seen = Vec::new();
        self.visit_sides(|Sides { agent, before, after }, start| {
            // In a subfolder only its own files are judged, so pointers matter only if one of those is drafted.
            let is_drafted = |dir| self.drafts.all.iter().any(|draft| draft.file.starts_with(dir));
            let with_pointers = !matches!(start, Start::Subfolder(dir) if !is_drafted(dir));
            seen.push((agent.id, before.inputs(with_pointers), after.inputs(with_pointers)));
        });
        fingerprint(seen)
    }

    /// Shows a visitor each agent in use, in each folder that it may start in.
    fn visit_sides(&self, mut visit: impl FnMut(&Sides, Start)) {
        let known = Rc::<KnownPointers>::default();
        for (from, to) in self.folders() {
            let (before, after) =
                (self.place(&from, &self.drafts.texts_before), self.place(&to, &self.drafts.texts_after));
            let is_named = |agent: &Agent| self.intent.delivery.as_ref().is_some_and(|(id, _)| id == agent.id);
            for agent in AGENTS.iter().copied().filter(|agent| is_named(agent) || agent.may_work_in(&after)) {
                let [old, new] = [&before, &after].map(|place| View::sharing(agent, place.clone(), known.clone()));
                let sides = Sides { agent, before: old, after: new };
                visit(&sides, if from == to { Start::Top } else { Start::Relocated });
                // Such an agent reads a subfolder's file only when it starts there, and within the same limit.
                let starts_below = agent.has_size_limit && from == to;
                for dir in after.folders_below.iter().filter(|_| starts_below).take(MAX_SUBFOLDERS) {
                    let [before, after] = [&sides.before, &sides.after].map(|view| view.started_in(agent, dir));
                    visit(&Sides { agent, before, after }, Start::Subfolder(dir));
                }
            }
        }
    }

    /// Where agents start that the change can concern, each before and after it.
    fn folders(&self) -> BTreeSet<(PathBuf, PathBuf)> {
        let store = self.store;
        if !store.discovers {
            return [(store.trunk().dir.clone(), store.trunk().dir.clone())].into();
        }
        let written: HashSet<_> = self.drafts.all.iter().filter_map(|draft| Some(&draft.note?.root)).collect();
        let is_concerned =
            |root: &&Root| written.contains(&root.id) || root.imported.iter().any(|file| self.drafts.has(file));
        let checkout_of = |project: &Project| match project.path == store.projects.working.path {
            true => store.projects.checkout.top.clone(),
            false => project.working_folder(),
        };
        let mut folders = BTreeSet::new();
        for root in store.roots.iter().filter(is_concerned) {
            let project = root.project.as_deref().and_then(|id| store.projects.with_id(id));
            // The home folder stands for every project that has no instructions of its own.
            let dir = root.applies_in.clone().or(project.map(checkout_of)).unwrap_or_else(|| store.paths.home.clone());
            let moved = self.intent.relocation.clone().filter(|(from, _)| *from == dir);
            folders.insert(moved.unwrap_or((dir.clone(), dir)));
        }
        folders.extend(self.intent.relocation.clone());
        folders
    }

    fn place<'p>(&'p self, dir: &'p Path, drafts: &'p BTreeMap<PathBuf, Option<&'p str>>) -> StartingPlace<'p> {
        let mut place = self.store.starting_place(dir, Wanted::Instructions);
        let names = InstructionNames::by_default();
        let drafted = drafts.keys().filter_map(|file| names.folder_of(file.strip_prefix(dir).ok()?.to_str()?));
        if dir != self.store.paths.home {
            place.folders_below.extend(drafted.filter(|folder| !folder.is_empty()).map(|folder| dir.join(folder)));
        }
        place.folders_below.sort();
        place.folders_below.dedup();
        StartingPlace { drafts, paths: &self.paths, only_within: (!self.store.discovers).then_some(dir), ..place }
    }

    fn find_unloaded(&self, sides: &Sides, is_wanted: &dyn Fn(&Path) -> bool, gathered: &mut Gathered) {
        let Sides { before, after, .. } = sides;
        let matching = if self.deletions == Deletions::Unmeant { Matching::Exact } else { Matching::Loose };
        for (at, draft) in self.drafts.all.iter().enumerate() {
            let (Some(text), true) = (draft.before, is_wanted(&draft.file)) else { continue };
            if self.dropped.contains(&draft.file) || before.arrival_of_file(&draft.file) == Arrival::Never {
                continue;
            }
            for old in self.drafts.before(at) {
                let successors = self.drafts.successors(old, matching).into_iter();
                let places =
                    successors.map(|(draft, at)| (&*self.drafts.all[draft].file, &self.drafts.after(draft)[at]));
                self.judge(sides, (&draft.file, text), old, places.collect(), gathered);
            }
        }
        for file in before.loaded_files().filter(|file| !self.drafts.has(&file.real) && is_wanted(&file.real)) {
            let is_same = after
                .file(&file.real)
                .is_some_and(|now| (now.when, &now.scope, &now.kept) == (file.when, &file.scope, &file.kept));
            for old in if is_same { Vec::new() } else { statements(&file.text) } {
                self.judge(sides, (&file.real, &file.text), &old, vec![(&file.real, &old)], gathered);
            }
        }
    }

    /// Gathers an old statement of a file, if it reaches the agent less from the places where it stands afterwards.
    fn judge(&self, sides: &Sides, (file, text): (&Path, &str), old: &Statement, places: Places, into: &mut Gathered) {
        let was = sides.before.arrival(file, &old.span);
        if matches!(old.role, Role::Label | Role::Comment) || was == Arrival::Never || !old.is_rule && !was.is_loaded()
        {
            return;
        }
        let arrivals = places.iter().map(|(to, new)| (sides.after.arrival(to, &new.span), *to, *new));
        let is_as_good = |to: &Path, arrival: Arrival| match (was, arrival) {
            (Arrival::WithPaths, Arrival::WithPaths) => sides.after.covers(to, &sides.before, file),
            _ => arrival >= was,
        };
        let best = arrivals.max_by_key(|(arrival, to, _)| (is_as_good(to, *arrival), *arrival, *to == file));
        let arrival = best.map_or(Arrival::Never, |(arrival, ..)| arrival);
        let was_looked_up = was == Arrival::ThroughPointer || old.role == Role::IndexLine;
        let is_effect = match best {
            Some((_, to, _)) if is_as_good(to, arrival) => false,
            Some((_, to, _)) if was_looked_up && self.is_recalled(to) => false,
            None => self.deletions == Deletions::Unmeant && old.is_rule && old.role == Role::Content,
            // What is no rule may be left for the agent to look up, but not where it would never find it.
            Some(_) if !old.is_rule => arrival == Arrival::Never,
            Some((_, to, new)) => !(self.narrowed.contains(to) && arrives_where_it_applies(sides, to, new)),
        };
        if !is_effect || sides.after.copies_of(old).any(|(to, arrival)| is_as_good(to, arrival)) {
            return;
        }
        let reason =
            best.map_or("it is in no file any more".into(), |(_, to, _)| reason_for(&sides.after, to, arrival));
        let to = best.map(|(_, to, _)| to.to_owned()).filter(|to| to != file);
        let blank = Unloading::blank(Some(sides.agent), file, reason);
        gather(into, Unloading { to, arrival, ..blank }, text, old);
    }

    /// Whether it is a note of the trunk, which an agent looks up as it does a note of its own memory.
    fn is_recalled(&self, file: &Path) -> bool {
        let trunk = self.store.trunk();
        let Some(note) = trunk.note_at(file) else { return false };
        !note.path.starts_with("life/") && corpus::exclusion(trunk, &note.path).is_none()
    }

    fn find_undelivered(&self, sides: &Sides, gathered: &mut Gathered) {
        let Some((_, note)) = self.intent.delivery.as_ref().filter(|(agent, _)| agent == sides.agent.id) else {
            return;
        };
        let Some(at) = self.drafts.all.iter().position(|draft| draft.note == Some(note)) else { return };
        let draft = &self.drafts.all[at];
        if !self.store.root(&note.root).is_ok_and(|root| root.applies_at(sides.after.place.dir)) {
            return;
        }
        let old: HashSet<_> = self.drafts.before(at).iter().map(|old| old.identity).collect();
        for new in self.drafts.after(at).iter().filter(|new| new.role == Role::Content && !old.contains(&new.identity))
        {
            if !arrives_where_it_applies(sides, &draft.file, new) {
                let reason = reason_for(&sides.after, &draft.file, sides.after.arrival(&draft.file, &new.span));
                let blank = Unloading::blank(Some(sides.agent), &draft.file, reason);
                gather(gathered, Unloading { is_undelivered: true, ..blank }, draft.after.unwrap_or_default(), new);
            }
        }
    }

    /// No agent loads the trunk, but its rules must not drop out of search either.
    fn find_unsearchable(&self, gathered: &mut Gathered) {
        let is_note = |at: usize| {
            let note = self.drafts.all[at].note;
            let root = note.and_then(|note| self.store.root(&note.root).ok());
            note.zip(root).is_some_and(|(note, root)| {
                root.kind != RootKind::Trunk && !note.path.starts_with('.')
                    || corpus::exclusion(root, &note.path).is_none()
            })
        };
        let are_notes: Vec<_> = (0..self.drafts.all.len()).map(is_note).collect();
        let reported: HashSet<_> = gathered.values().map(|unloading| unloading.file.clone()).collect();
        for (at, draft) in self.drafts.all.iter().enumerate().filter(|(at, _)| are_notes[*at]) {
            if reported.contains(&draft.file) || self.dropped.contains(&draft.file) {
                continue;
            }
            for old in self.drafts.before(at).iter().filter(|old| old.is_rule && old.role == Role::Content) {
                if !self.drafts.successors(old, Matching::Exact).iter().any(|(draft, _)| are_notes[*draft]) {
                    let blank = Unloading::blank(None, &draft.file, "it is in no note any more".into());
                    gather(gathered, blank, draft.before.unwrap_or_default(), old);
                }
            }
        }
    }

    fn find_loaded(&self, sides: &Sides) -> Vec<Loading> {
        // No repair vouches for a hidden file, such as `.env`.
        let is_asked_for = |file: &Path| {
            self.drafts.texts_before.get(file) == Some(&None)
                || self.intent.mends_loading
                    && file.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
        };
        let new =
            sides.after.loaded_files().filter(|file| !sides.before.loads(&file.real) && !is_asked_for(&file.real));
        // A file that only repeats what the agent had already brings it nothing.
        let is_news = |text: &str| {
            let all = statements(text);
            all.is_empty() || all.iter().any(|new| !sides.before.copies_of(new).any(|(_, arrival)| arrival.is_loaded()))
        };
        let new = new.filter(|file| is_news(&file.text));
        new.map(|file| Loading { agent: sides.agent, file: file.real.clone(), reason: file.reason.clone() }).collect()
    }
}

impl Unloading {
    fn blank(agent: Option<&'static Agent>, file: &Path, reason: String) -> Self {
        Self { agent, file: file.to_owned(), reason, ..Self::default() }
    }
}

fn gather(gathered: &mut Gathered, blank: Unloading, text: &str, statement: &Statement) {
    let key = (blank.agent.map(|agent| agent.id), blank.file.clone(), blank.to.clone(), blank.reason.clone());
    let unloaded = Unloaded {
        start: statement.span.start,
        text: text[statement.span.clone()].to_owned(),
        lines: statement.lines,
        is_rule: statement.is_rule,
    };
    let statements = &mut gathered.entry(key).or_insert(blank).statements;
    // A statement is met once for each folder that an agent may start in.
    if let Err(at) = statements.binary_search_by_key(&unloaded.start, |known| known.start) {
        statements.insert(at, unloaded);
    }
}

/// Whether it is loaded or, for an agent that loads nothing from subfolders, is loaded when it starts in that one.
fn arrives_where_it_applies(sides: &Sides, file: &Path, statement: &Statement) -> bool {
    let place = &sides.after.place;
    let when_started_there = || {
        let dir = place.folders_below.iter().find(|dir| file.parent() == Some(dir));
        dir.is_some_and(|dir| sides.after.started_in(sides.agent, dir).arrival(file, &statement.span).is_loaded())
    };
    sides.after.arrival(file, &statement.span).is_loaded() || sides.agent.has_size_limit && when_started_there()
}

/// Why text in a file arrives no better than it does.
fn reason_for(view: &View, file: &Path, arrival: Arrival) -> String {
    let name = view.place.name(file);
    match (view.file(file), arrival) {
        (Some(listed), Arrival::WithPaths) => format!("{name} loads only {}", listed.reason),
        (_, Arrival::ThroughPointer) => format!("{name} is read only if the agent chooses to"),
        (Some(listed), _) if view.loads(file) => match &listed.cut {
            Some(cut) => format!("it lies past the cut in {name}. {}", cut.limit),
            None => format!("it stands in a part of {name} that is left out, such as a comment"),
        },
        (Some(listed), _) => format!("{name} is not loaded ({})", listed.reason),
        (None, _) if view.place.dir == view.place.paths.home && Checkout::around(file).git_dir.is_some() => {
            format!("{name} does not load in your other projects")
        }
        (None, _) => format!("nothing that is loaded leads to {name}"),
    }
}
