//! `context`: what an agent gets when it starts in a folder.
//!
//! The agents' folders say what is loaded. This measures each file and its `sections`, and ties them to notes.

pub mod load_change;
mod sections;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

pub use self::sections::Section;
use crate::{
    agents::{self, Agent, AgentContext, ContextFile, Evidence, Wanted, When},
    store::{Breadth, Store, history::Actor},
    sys::error::{Code, Error, IoContext, Result},
    text::note::NoteId,
};

pub struct Request {
    /// By default, the working directory.
    pub dir: Option<PathBuf>,
    pub agent: &'static Agent,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct ContextReport {
    pub agent: &'static str,
    pub dir: PathBuf,
    pub project: String,
    /// This and `rules` count what arrives at the start.
    pub tokens: usize,
    pub rules: usize,
    pub files: Vec<FileReport>,
    pub text: String,
    /// Its files are in the order of `files`.
    #[serde(skip)]
    pub loaded: AgentContext,
}

#[derive(Debug, Clone, Serialize)]
pub struct FileReport {
    pub file: PathBuf,
    /// The path as short as it can be from the top of the checkout.
    pub name: String,
    pub note: Option<NoteId>,
    pub when: When,
    pub reason: String,
    pub evidence: Evidence,
    /// How many imports away it is.
    pub depth: usize,
    /// What it costs when it arrives, or would cost.
    pub tokens: usize,
    pub rules: usize,
    pub cut_at_line: Option<usize>,
    pub limit: Option<String>,
    /// It was not opened, because a repository that is not trusted leads to it. Its tokens are from its size.
    pub unread: bool,
    pub sections: Vec<Section>,
}

impl FileReport {
    /// What to know about it besides why it loads.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if let Some((line, limit)) = self.cut_at_line.zip(self.limit.as_ref()) {
            caveats.push(format!("cut at line {line}: {limit}"));
        }
        if self.unread && self.when != When::Never {
            caveats.push("it is outside the repository, so brain did not read it; see `brain trust`".into());
        }
        caveats
    }
}

impl ContextReport {
    pub fn files_that_load(&self, when: When) -> impl Iterator<Item = &FileReport> {
        self.files.iter().filter(move |file| file.when == when)
    }
}

/// Only what arrives at the start, with nothing measured.
pub fn at_start(store: &Store, dir: &Path, agent: &Agent) -> AgentContext {
    agents::context(agent, &store.starting_place(dir, Wanted::Start), Wanted::Start)
}

pub fn context(store: &Store, request: &Request) -> Result<ContextReport> {
    let Some(typed) = &request.dir else { return Ok(report(store, &store.paths.cwd, request.agent)) };
    let dir = store.paths.expand(typed, &store.paths.cwd);
    let not_found =
        |error| Error { code: Code::NotFound, hint: "Give a folder that an agent starts in.".into(), ..error };
    let dir = dir.read_dir().and_then(|_| dir.canonicalize()).during("open the folder", &dir).map_err(not_found)?;
    if store.projects.around(&dir).is_some() {
        return Ok(report(store, &dir, request.agent));
    }
    if store.actor == Actor::Agent && store.breadth == Breadth::WorkingProject {
        let hint = "The user can allow it with `agents.other_projects`.";
        return Err(Error::new(Code::OutsideRoot, "that folder is outside this project", hint));
    }
    Ok(report(&store.in_folder(&dir)?, &dir, request.agent))
}

fn report(store: &Store, dir: &Path, agent: &'static Agent) -> ContextReport {
    let place = store.starting_place(dir, Wanted::All);
    let loaded = agents::context(agent, &place, Wanted::All);
    let describe = |file: &ContextFile| {
        let sections = sections::of(file);
        let note = store.note_at(&file.real);
        let memory = note.as_ref().filter(|note| {
            store
                .root(&note.root)
                .is_ok_and(|root| !root.kind.holds_instructions() && root.agent.is_some() && root.project.is_some())
        });
        FileReport {
            file: file.file.clone(),
            name: memory.map_or_else(|| place.name(&file.file), |note| format!("memory/{}", note.path)),
            note,
            when: file.when,
            reason: file.reason.clone(),
            evidence: file.evidence,
            depth: file.depth,
            tokens: file.tokens(),
            rules: sections.iter().map(|section| section.rules).sum(),
            cut_at_line: file.cut_at_line(),
            limit: file.cut.as_ref().map(|cut| cut.limit.clone()),
            unread: file.unread_bytes.is_some(),
            sections,
        }
    };
    let files: Vec<_> = loaded.files.par_iter().map(describe).collect();
    let at_start = || files.iter().filter(|file| file.when == When::Start);
    ContextReport {
        agent: agent.id,
        dir: dir.to_owned(),
        project: store.projects.around(dir).map_or_else(|| place.checkout.name(), |project| project.id.clone()),
        tokens: at_start().map(|file| file.tokens).sum(),
        rules: at_start().map(|file| file.rules).sum(),
        text: loaded.text(),
        files,
        loaded,
    }
}
