//! How each piece of text reaches one agent that starts in one folder.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeSet,
    ffi::OsStr,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    pointers,
    statements::{Statement, statements},
};
use crate::{
    agents::{
        self, Agent, ContextFile, StartingPlace, Wanted, When,
        steering::{self, Kind, SKILL_FILE},
    },
    store::summaries::fingerprint,
    sys::paths::real,
    text::similarity::Term,
};

/// An agent is taken to follow a pointer in its instructions, and one more in the file that it finds there.
pub const POINTER_HOPS: usize = 2;

/// From the least to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrival {
    #[default]
    Never,
    /// The agent is told that it is there, and may read it.
    ThroughPointer,
    WithPaths,
    AtStart,
}

impl Arrival {
    fn of(file: &ContextFile) -> Self {
        match file.when {
            When::Start => Self::AtStart,
            When::OnDemand if !file.scope.is_empty() => Self::WithPaths,
            When::OnDemand => Self::ThroughPointer,
            When::Never => Self::Never,
        }
    }

    /// Whether the agent gets it without having to ask.
    pub fn is_loaded(self) -> bool {
        self >= Self::WithPaths
    }
}

/// Where texts point to, by a fingerprint of the question. The views of one comparison mostly hold the same files, so
/// they share this. It must not outlive them.
#[derive(Default)]
pub struct KnownPointers(RefCell<HashMap<u64, Rc<[PathBuf]>>>);

impl KnownPointers {
    fn get_or(&self, question: impl std::hash::Hash, find: impl FnOnce() -> Rc<[PathBuf]>) -> Rc<[PathBuf]> {
        let key = fingerprint(question);
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            self.0.borrow_mut().insert(key, found.clone());
            found
        })
    }
}

pub struct View<'a> {
    pub place: StartingPlace<'a>,
    files: Vec<ContextFile>,
    positions: HashMap<PathBuf, usize>,
    /// The agent's own folder.
    home: PathBuf,
    memory: Option<PathBuf>,
    known: Rc<KnownPointers>,
    pointed_to: OnceCell<HashSet<PathBuf>>,
    loaded_statements: OnceCell<HashMap<Term, Vec<(usize, Statement)>>>,
}

impl<'a> View<'a> {
    pub fn new(agent: &Agent, place: StartingPlace<'a>) -> Self {
        Self::sharing(agent, place, Rc::default())
    }

    pub(super) fn sharing(agent: &Agent, place: StartingPlace<'a>, known: Rc<KnownPointers>) -> Self {
        let files = agents::context(agent, &place, Wanted::Instructions).files;
        let positions = files.iter().map(|file| file.real.clone()).zip(0..).collect();
        let memory = (agent.memory_of)(place.paths, place.dir).first().map(|folder| real(&folder.dir));
        let home = real(&(agent.home)(place.paths));
        Self {
            place,
            files,
            positions,
            home,
            memory,
            known,
            pointed_to: OnceCell::new(),
            loaded_statements: OnceCell::new(),
        }
    }

    /// The view of the agent when it starts in a folder below.
    pub(super) fn started_in<'b>(&'b self, agent: &Agent, dir: &'b Path) -> View<'b> {
        let place = StartingPlace { dir, folders_below: Vec::new(), ..self.place.clone() };
        View::sharing(agent, place, self.known.clone())
    }

    /// A fingerprint of what the agent gets and, if asked, of what that points to.
    pub fn inputs(&self, with_pointers: bool) -> u64 {
        let files =
            self.files.iter().map(|file| (&file.real, file.when, &file.scope, &file.reason, &file.text, &file.kept));
        let pointed_to = with_pointers.then(|| BTreeSet::from_iter(self.pointed_to()));
        fingerprint((Vec::from_iter(files), &self.memory, pointed_to))
    }

    pub fn file(&self, real: &Path) -> Option<&ContextFile> {
        self.positions.get(real).map(|at| &self.files[*at])
    }

    /// What arrives at the start, in load order; then what waits; then what never loads.
    pub fn files(&self) -> &[ContextFile] {
        &self.files
    }

    pub fn loaded_files(&self) -> impl Iterator<Item = &ContextFile> {
        self.files.iter().filter(|file| Arrival::of(file).is_loaded())
    }

    pub fn loads(&self, real: &Path) -> bool {
        self.file(real).is_some_and(|file| Arrival::of(file).is_loaded())
    }

    /// How a file arrives, whatever is cut from it.
    pub fn arrival_of_file(&self, real: &Path) -> Arrival {
        match self.file(real).map(Arrival::of) {
            None | Some(Arrival::Never) if self.is_offered(real) || self.pointed_to().contains(real) => {
                Arrival::ThroughPointer
            }
            listed => listed.unwrap_or(Arrival::Never),
        }
    }

    /// How a span of a file's text arrives.
    pub fn arrival(&self, real: &Path, span: &Range<usize>) -> Arrival {
        match self.file(real).filter(|file| Arrival::of(file).is_loaded()) {
            Some(file) if file.kept.iter().any(|kept| kept.start <= span.start && span.end <= kept.end) => {
                Arrival::of(file)
            }
            Some(_) => Arrival::Never,
            None => self.arrival_of_file(real),
        }
    }

    /// The loaded files that say the same as a statement, each with how that arrives from there.
    pub fn copies_of(&self, statement: &Statement) -> impl Iterator<Item = (&Path, Arrival)> {
        let loaded = self.loaded_statements.get_or_init(|| {
            let mut loaded = HashMap::<_, Vec<_>>::default();
            for (at, file) in self.files.iter().enumerate().filter(|(_, file)| Arrival::of(file).is_loaded()) {
                for statement in statements(&file.text) {
                    loaded.entry(statement.identity).or_default().push((at, statement));
                }
            }
            loaded
        });
        let copies = loaded.get(&statement.identity).into_iter().flatten();
        copies.filter(|(_, copy)| copy.is_as_general_as(statement)).map(|(at, copy)| {
            let file = &self.files[*at].real;
            (file.as_path(), self.arrival(file, &copy.span))
        })
    }

    /// Whether a file here loads for all the paths for which one in another view did.
    pub fn covers(&self, file: &Path, other: &View, others_file: &Path) -> bool {
        let (Some(new), Some(old)) = (self.file(file), other.file(others_file)) else { return false };
        let is_within = |old: &str, new: &str| {
            let folder = new.strip_suffix("**/*").or(new.strip_suffix("**"));
            old == new || folder.is_some_and(|folder| old.starts_with(folder))
        };
        old.scope.iter().all(|old| new.scope.iter().any(|new| is_within(old, new)))
    }

    /// Whether it is a note of the agent's own memory, or is on one of its lists.
    fn is_offered(&self, real: &Path) -> bool {
        let in_memory = self.memory.as_ref().and_then(|memory| real.strip_prefix(memory).ok());
        in_memory.is_some_and(|path| !path.iter().any(is_hidden)) || self.is_listed(real)
    }

    /// Whether it is part of a skill, subagent or command, which the agent has a list of.
    pub fn is_listed(&self, real: &Path) -> bool {
        let kind_of = |file: &Path| {
            let below = |folder: &Path| file.strip_prefix(folder).ok().and_then(|path| path.to_str());
            let in_project = || steering::kind_in_project(below(&self.place.checkout.top).or(file.to_str())?);
            below(&self.home).and_then(steering::kind_in_own_folder).or_else(in_project)
        };
        // A skill's further files are found only through its own.
        let is_in_a_skill = || {
            let above = real.ancestors().skip(1).map(|folder| folder.join(SKILL_FILE));
            let mut on_shelf = above.take_while(|own| kind_of(own) == Some(Kind::Skill));
            on_shelf.any(|own| self.place.read(&own, real).is_some())
        };
        real.ends_with(SKILL_FILE) || matches!(kind_of(real), Some(Kind::Subagent | Kind::Command)) || is_in_a_skill()
    }

    /// The real paths that a file's text may point to. They need not exist.
    pub fn pointers_in(&self, text: &str, source: &Path) -> Vec<PathBuf> {
        let files = [source.to_owned(), real(source)].into_iter().dedup();
        let targets = files.flat_map(|file| pointers::targets(self.place.paths, text, &file, &self.place.checkout.top));
        targets.map(|target| real(&target)).unique().collect()
    }

    fn pointed_to(&self) -> &HashSet<PathBuf> {
        self.pointed_to.get_or_init(|| {
            let (top, side) = (&self.place.checkout.top, std::ptr::from_ref(self.place.drafts));
            let in_text = |source: &Path, text: &str| {
                self.known.get_or((top, source, text), || self.pointers_in(text, source).into())
            };
            let in_file = |file: &Path, named_in: &Path| {
                let read = || self.place.read(file, named_in).map(|(real, text)| in_text(&real, &text));
                self.known.get_or((top, side, file, named_in), || read().unwrap_or_default())
            };
            let mut found = HashSet::default();
            let of_loaded = |file: &ContextFile| (file.file.clone(), in_text(&file.file, &file.kept_text()));
            let mut pointers: Vec<_> = self.loaded_files().map(of_loaded).collect();
            for hop in 1..=POINTER_HOPS {
                for (source, targets) in std::mem::take(&mut pointers) {
                    for target in targets.iter() {
                        if found.insert(target.clone()) && hop < POINTER_HOPS {
                            pointers.push((target.clone(), in_file(target, &source)));
                        }
                    }
                }
            }
            found
        })
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with('.')
}
