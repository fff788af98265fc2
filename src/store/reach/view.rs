//! How each piece of text reaches one agent that starts in one folder.

use std::{
    cell::OnceCell,
    ops::Range,
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};

use super::{pointers, statements::statements};
use crate::{
    agents::{self, Agent, ContextFile, StartingPlace, Wanted, When},
    sys::paths::real,
    text::claims::Term,
};

/// An agent is taken to follow a pointer in its instructions, and one more in the file that it finds there.
const POINTER_HOPS: usize = 2;
/// Agents list what is in these folders, and read an entry when its description fits the task.
const LISTED_FOLDERS: [&str; 3] = ["/skills/", "/.claude/agents/", "/.claude/commands/"];

/// From the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrival {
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
            When::OnDemand if file.comes_with_paths => Self::WithPaths,
            When::OnDemand => Self::ThroughPointer,
            When::Never => Self::Never,
        }
    }

    /// Whether the agent gets it without having to ask.
    pub fn is_loaded(self) -> bool {
        self >= Self::WithPaths
    }
}

pub struct View<'a> {
    pub place: StartingPlace<'a>,
    files: Vec<ContextFile>,
    positions: HashMap<PathBuf, usize>,
    memory: Option<PathBuf>,
    pointed_to: OnceCell<HashSet<PathBuf>>,
    loaded_statements: OnceCell<HashMap<Term, Arrival>>,
}

impl<'a> View<'a> {
    pub fn new(agent: &Agent, place: StartingPlace<'a>) -> Self {
        let files = agents::context(agent, &place, Wanted::Instructions).files;
        let positions = files.iter().map(|file| file.real.clone()).zip(0..).collect();
        let memory = (agent.memory_of)(place.paths, place.dir).first().map(|folder| real(&folder.dir));
        Self { place, files, positions, memory, pointed_to: OnceCell::new(), loaded_statements: OnceCell::new() }
    }

    pub fn file(&self, real: &Path) -> Option<&ContextFile> {
        self.positions.get(real).map(|at| &self.files[*at])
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

    /// How the same statement arrives from any file that is loaded.
    pub fn arrival_from_anywhere(&self, identities: &[Term]) -> Arrival {
        let loaded = self.loaded_statements.get_or_init(|| {
            let mut loaded = HashMap::default();
            for file in self.loaded_files() {
                for statement in statements(&file.text) {
                    let arrival = self.arrival(&file.real, &statement.span);
                    for identity in statement.identities {
                        let best = loaded.entry(identity).or_insert(arrival);
                        *best = arrival.max(*best);
                    }
                }
            }
            loaded
        });
        identities.iter().filter_map(|identity| loaded.get(identity).copied()).max().unwrap_or(Arrival::Never)
    }

    /// Whether it is a note of the agent's own memory, or an entry of a folder that the agent lists.
    fn is_offered(&self, real: &Path) -> bool {
        let in_memory = self.memory.as_ref().and_then(|memory| real.strip_prefix(memory).ok());
        in_memory.is_some_and(|path| path.iter().all(|name| !name.to_string_lossy().starts_with('.')))
            || LISTED_FOLDERS.iter().any(|folder| real.to_string_lossy().contains(folder))
    }

    fn pointed_to(&self) -> &HashSet<PathBuf> {
        self.pointed_to.get_or_init(|| {
            let mut found = HashSet::default();
            let mut sources: Vec<_> = self.loaded_files().map(|file| (file.file.clone(), file.kept_text())).collect();
            for _ in 0..POINTER_HOPS {
                for (source, text) in std::mem::take(&mut sources) {
                    let [by_name, by_target] = [&source, &real(&source)]
                        .map(|file| pointers::targets(self.place.paths, &text, file, &self.place.checkout.top));
                    let targets: HashSet<_> = by_name.iter().chain(&by_target).map(|target| real(target)).collect();
                    for target in targets {
                        if !found.contains(&target) {
                            sources.extend(self.place.read(&target, &source));
                            found.insert(target);
                        }
                    }
                }
            }
            found
        })
    }
}
