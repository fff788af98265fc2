//! Whom an instruction is for, and the files that could hold it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use crate::{
    agents::{self, AGENTS, Agent, AgentContext, StartingPlace, Wanted, claude, codex, is_instruction_name},
    store::{Project, Root, RootKind, Scope, Sight, Store, reach::pointers::is_record},
    sys::{
        error::{Code, Error, Result},
        order::Ordered,
        paths::real,
    },
    text::note::{NoteId, is_markdown_or_rule, privacy::is_local_name, stem},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Reach {
    /// Your rules for every project
    User,
    /// The project's instructions
    Project,
}

impl Reach {
    /// The project, if the working directory is in one.
    pub fn usual(store: &Store) -> Self {
        if project_root(store, &store.projects.working).is_some() { Self::Project } else { Self::User }
    }
}

/// The agents that are to get an instruction, and the folder that they start in.
pub struct Audience<'a> {
    pub store: &'a Store,
    pub agents: Vec<&'static Agent>,
    /// `None` for every project.
    pub project: Option<(&'a Project, &'a Root)>,
    pub dir: PathBuf,
}

impl<'a> Audience<'a> {
    /// Every agent in use, unless one is named. Where none has run yet, those that have files here, or else Claude Code.
    pub fn new(store: &'a Store, reach: Reach, project: &'a Project, only: Option<&'static Agent>) -> Result<Self> {
        let project = match (reach, project_root(store, project)) {
            (Reach::User, _) => None,
            (Reach::Project, Some(root)) => Some((project, root)),
            (Reach::Project, None) => {
                let hint = "Run this in the project's repository, or give --to user.";
                return Err(Error::new(Code::NotFound, "no checkout is known for this project", hint));
            }
        };
        // A folder with no instructions of its own stands for every project.
        let dir = project.map_or_else(|| store.paths.home.join(".any-project"), |(_, root)| root.dir.clone());
        let place = store.starting_place(&dir, Wanted::Start);
        let in_use = || AGENTS.iter().copied().filter(|agent| agent.is_in_use(&store.paths)).collect();
        let mut agents: Vec<_> = only.map_or_else(in_use, |agent| vec![agent]);
        if agents.is_empty() {
            agents.extend(AGENTS.iter().copied().filter(|agent| agent.may_work_in(&place)));
        }
        if agents.is_empty() {
            agents.push(&claude::AGENT);
        }
        Ok(Self { store, agents, project, dir })
    }

    /// What each agent gets at the start, with some texts standing in for files.
    pub fn loads(&self, drafts: &BTreeMap<PathBuf, Option<&str>>) -> Vec<AgentContext> {
        let place = StartingPlace { drafts, ..self.store.starting_place(&self.dir, Wanted::Start) };
        self.agents.iter().map(|agent| agents::context(agent, &place, Wanted::Start)).collect()
    }

    /// The agents' usual files, which may not exist yet, and then the others that they load. Links are resolved.
    pub fn files(&self, loads: &[AgentContext]) -> Vec<NoteId> {
        let store = self.store;
        let is_as_wide = |note: &NoteId| match (self.project, store.root(&note.root)) {
            (_, Err(_)) => false,
            (None, Ok(root)) => root.project.is_none() && matches!(root.kind, RootKind::Global | RootKind::Import),
            (Some(_), Ok(root)) => {
                root.kind.holds_instructions() && store.file(note).is_ok_and(|file| file.starts_with(&self.dir))
            }
        };
        // Instructions often import a page that is written for people.
        let is_page = |note: &NoteId| {
            let name = stem(&note.path).to_lowercase();
            ["readme", "contributing"].contains(&name.as_str()) || is_record(&name)
        };
        let loaded = loads.iter().flat_map(AgentContext::at_start).filter_map(|file| store.note_at(&file.real));
        // A subfolder's file speaks of that folder, and one that git ignores is not the project's.
        let is_aside = |note: &NoteId| {
            let is_ignored = |file: &Path| !self.is_main_file(note) && store.git_sight(file) == Sight::Ignored;
            self.project.is_some()
                && store.file(note).is_ok_and(|file| self.is_in_subfolder(&file) || is_ignored(&file))
        };
        let loaded = loaded.filter(|note| is_as_wide(note) && !is_page(note) && !is_aside(note));
        let resolved = |note: NoteId| Some(store.note_at(&real(&store.file(&note).ok()?)).unwrap_or(note));
        let all = self.usual_files().into_iter().filter_map(resolved).chain(loaded);
        all.filter(|note| is_markdown_or_rule(&note.path) && !is_local_name(&note.path)).unique().collect()
    }

    /// Whether it lies below the folder that the agents start in, and not in a hidden one such as `.claude`.
    pub fn is_in_subfolder(&self, file: &Path) -> bool {
        let folders = file.strip_prefix(&self.dir).ok().and_then(Path::parent);
        folders.and_then(|path| path.iter().next()).is_some_and(|first| !first.to_string_lossy().starts_with('.'))
    }

    fn usual_files(&self) -> Vec<NoteId> {
        // A new override would hide the usual file, today's or tomorrow's.
        let is_usual = |name: &&str| !name.contains(".override.");
        let Some((_, root)) = self.project else {
            let is_theirs = |root: &&Root| {
                root.kind == RootKind::Global
                    && root.read_only.is_none()
                    && self.agents.iter().any(|agent| root.agent == Some(agent.id))
            };
            let of_root = |root: &Root| match &root.scope {
                Scope::Listed { files, .. } => {
                    files.iter().map(String::as_str).filter(is_usual).map(|name| root.note(name)).collect()
                }
                Scope::Whole => Vec::new(),
            };
            return self.store.roots_of_account().filter(is_theirs).flat_map(of_root).collect();
        };
        let folder = self.dir.strip_prefix(&root.dir).unwrap_or(Path::new(""));
        let own = self.agents.iter().flat_map(|agent| agent.in_projects.files).copied();
        let names = own.chain([codex::AGENT.in_projects.files[0]]).filter(is_usual);
        // A file in plain sight comes before one in a hidden folder.
        let names = names.ordered_by_key(|name| name.starts_with('.'));
        names.map(|name| root.note(folder.join(name).to_string_lossy())).collect()
    }

    /// The name of a file that is no main one, which may say what it is about.
    pub fn topic_of<'n>(&self, note: &'n NoteId) -> Option<&'n str> {
        (!self.is_main_file(note)).then(|| stem(&note.path))
    }

    /// Whether it is a file that agents look for by its name, and not one that such a file brings in.
    pub fn is_main_file(&self, note: &NoteId) -> bool {
        is_instruction_name(&note.path) || self.usual_files().contains(note)
    }
}

/// The root of the instruction files at the top of a project's checkout.
fn project_root<'a>(store: &'a Store, project: &Project) -> Option<&'a Root> {
    let projects = &store.projects;
    let top =
        if project.path == projects.working.path { projects.checkout.top.clone() } else { project.working_folder() };
    let is_its = |root: &&Root| root.kind == RootKind::Instructions && root.dir == top && root.project.is_some();
    store.roots.iter().find(is_its).filter(|_| !store.paths.home.starts_with(&top))
}

/// The agents with these ids, as "Claude Code, Codex and Gemini CLI".
pub fn names_of(ids: &[&str]) -> String {
    let names: Vec<_> = ids.iter().filter_map(|id| agents::named(id)).map(|agent| agent.name).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
