//! `context`: what an agent gets when it starts in a folder.
//!
//! The agents' folders say what is loaded. This measures each file and its sections, and ties them to notes.

pub mod by_agent;
pub mod cost;
pub mod load_change;
pub mod utility;

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    agents::{self, Agent, AgentContext, ContextFile, Evidence, FileKind, Wanted, When, listing::NamedHook},
    store::{
        Breadth, Store,
        conversations::{self, Tally, Usage},
        history::Actor,
    },
    sys::{
        error::{Code, Error, IoContext, Result},
        order::OrderBy,
        parallel::InParallel,
    },
    text::{
        document::Document,
        note::{NoteId, estimate_tokens},
    },
};

#[derive(Debug, Clone, Default, Serialize)]
pub struct ContextReport {
    pub agent: &'static str,
    pub dir: PathBuf,
    pub project: String,
    /// This and `rules` count what arrives at the start.
    pub tokens: usize,
    pub rules: usize,
    pub files: Vec<FileReport>,
    /// How many of the agent's conversations are on record, in any project.
    pub conversations: usize,
    /// That, as a sentence.
    #[serde(skip)]
    pub basis: String,
    /// They are never run, so what they add is not counted.
    pub hooks: Vec<NamedHook>,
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
    pub kind: FileKind,
    /// The name under which a skill, a server or the like is listed.
    pub listed_as: Option<String>,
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
    /// What a limit does to it, or why its size is not known.
    pub limit: Option<String>,
    /// It was not opened, because a repository that is not trusted leads to it. Its tokens are from its size.
    pub unread: bool,
    pub sections: Vec<Section>,
    /// By this agent, for what it uses only when it chooses to. `None` too with no conversation on record.
    pub usage: Option<Usage>,
}

impl FileReport {
    /// Whether it is a server whose size is not known.
    pub fn is_uncounted(&self) -> bool {
        self.kind == FileKind::Mcp && self.limit.is_some()
    }

    pub fn short_name(&self) -> &str {
        self.listed_as.as_ref().unwrap_or(&self.name)
    }

    /// What to know about it besides why it loads.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if let Some(limit) = &self.limit {
            caveats.push(self.cut_at_line.map_or_else(|| limit.clone(), |line| format!("cut at line {line}: {limit}")));
        }
        if self.unread && self.when != When::Never {
            caveats.push("it is outside the repository, so brain did not read it; see `brain trust`".into());
        }
        caveats
    }
}

impl ContextReport {
    /// The skills, or the like, that arrive at one time.
    pub fn listed(&self, when: When, kind: FileKind) -> impl Iterator<Item = &FileReport> {
        self.files_that_load(when).filter(move |file| file.kind == kind)
    }

    pub fn files_that_load(&self, when: When) -> impl Iterator<Item = &FileReport> {
        self.files.iter().filter(move |file| file.when == when)
    }
}

/// Only what arrives at the start, with nothing measured.
pub fn at_start(store: &Store, dir: &Path, agent: &Agent) -> AgentContext {
    agents::context(agent, &store.starting_place(dir, Wanted::Start), Wanted::Start)
}

/// With no folder typed, for the working directory.
pub fn context(store: &Store, agent: &'static Agent, typed: Option<&Path>) -> Result<ContextReport> {
    in_folder(store, typed, |store, dir| report(store, dir, agent))
}

/// The rules by agent in use. With no folder typed, for the working directory.
pub fn rules(store: &Store, typed: Option<&Path>) -> Result<by_agent::RulesByAgent> {
    in_folder(store, typed, by_agent::RulesByAgent::of)
}

fn in_folder<T>(store: &Store, typed: Option<&Path>, report: impl Fn(&Store, &Path) -> T) -> Result<T> {
    let Some(typed) = typed else { return Ok(report(store, &store.paths.cwd)) };
    let dir = store.paths.expand(typed, &store.paths.cwd);
    let not_found =
        |error| Error { code: Code::NotFound, hint: "Give a folder that an agent starts in.".into(), ..error };
    let dir = dir.read_dir().and_then(|_| dir.canonicalize()).during("open the folder", &dir).map_err(not_found)?;
    if store.projects.around(&dir).is_some() {
        return Ok(report(store, &dir));
    }
    if store.actor == Actor::Agent && store.breadth == Breadth::WorkingProject {
        let hint = "The user can allow it with `agents.other_projects`.";
        return Err(Error::new(Code::OutsideRoot, "that folder is outside this project", hint));
    }
    Ok(report(&store.in_folder(&dir)?, &dir))
}

fn report(store: &Store, dir: &Path, agent: &'static Agent) -> ContextReport {
    let place = store.starting_place(dir, Wanted::All);
    let mut loaded = agents::context(agent, &place, Wanted::All);
    let mut listing = agents::listing(agent, &place, &cost::library(store));
    let hooks = std::mem::take(&mut listing.hooks);
    loaded.files.extend(listing.into_files(&place));
    loaded.files.order_by_key(|file| file.when);
    let describe = |file: &ContextFile| {
        let sections = if file.listed_as.is_some() { Vec::new() } else { sections_of(file) };
        let note = store.note_at(&file.real);
        let root = note.as_ref().and_then(|note| store.root(&note.root).ok());
        let is_memory =
            root.is_some_and(|root| !root.kind.holds_instructions() && root.agent.is_some() && root.project.is_some());
        let memory = note.as_ref().filter(|_| is_memory);
        let is_instructions =
            file.listed_as.is_some() || file.depth > 0 || root.is_none_or(|it| it.kind.holds_instructions());
        let server = file.listed_as.clone().filter(|_| file.kind == FileKind::Mcp);
        let path = || memory.map_or_else(|| place.name(&file.file), |note| format!("memory/{}", note.path));
        FileReport {
            kind: if is_instructions { file.kind } else { FileKind::Memory },
            listed_as: file.listed_as.clone(),
            file: file.file.clone(),
            name: server.unwrap_or_else(path),
            note,
            when: file.when,
            reason: file.reason.clone(),
            evidence: file.evidence,
            depth: file.depth,
            tokens: file.tokens(),
            rules: sections.iter().map(|section| section.rules).sum(),
            cut_at_line: file.cut_at_line(),
            limit: file.cut.as_ref().map(|cut| cut.limit.clone()).or_else(|| file.shortfall.clone()),
            unread: file.unread_bytes.is_some(),
            sections,
            usage: None,
        }
    };
    let mut files: Vec<_> = loaded.files.iter().par_map(describe);
    let mut reading = conversations::known(store);
    reading.conversations.retain(|conversation| conversation.agent == agent.id);
    let mut tally = Tally::of(&reading.conversations);
    let conversations = tally.on_record();
    for (report, file) in
        files.iter_mut().zip(&loaded.files).filter(|(_, file)| conversations > 0 && file.when != When::Never)
    {
        let is_listed = matches!(file.kind, FileKind::Skill | FileKind::Subagent | FileKind::Command);
        if is_listed || file.listed_as.is_none() && file.when == When::OnDemand {
            let usage = tally.count(&file.real, &[utility::audience_from(store, agent, &place, file)]);
            // Not every client records the files that it loads by itself.
            report.usage = Some(usage).filter(|usage| usage.times > 0 || is_listed || file.scope.is_empty());
        }
    }
    let at_start = || files.iter().filter(|file| file.when == When::Start);
    ContextReport {
        agent: agent.id,
        dir: dir.to_owned(),
        project: store.projects.around(dir).map_or_else(|| place.checkout.name(), |project| project.id.clone()),
        tokens: at_start().map(|file| file.tokens).sum(),
        rules: at_start().map(|file| file.rules).sum(),
        text: loaded.text(),
        files,
        conversations,
        basis: utility::basis(conversations, reading.is_off),
        hooks,
        loaded,
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Section {
    /// Empty for what stands before the first heading.
    pub title: String,
    pub line: usize,
    pub tokens: usize,
    pub rules: usize,
    #[serde(skip)]
    pub span: Range<usize>,
}

/// The main sections of a file. Each holds its subsections, so that together they are the file.
fn sections_of(file: &ContextFile) -> Vec<Section> {
    let document = Document::of(&file.text);
    // A lone title says nothing about where the tokens go, so the cut is at the first level with several headings.
    let count_at = |level: &usize| document.headings.iter().filter(|heading| heading.level == *level).count();
    let level = (1..=6).find(|level| count_at(level) > 1).unwrap_or(6);
    let mut starts = vec![(String::new(), 1, 0)];
    let main = document.headings.iter().filter(|heading| heading.level <= level);
    starts.extend(main.map(|heading| (heading.title.clone(), heading.line, heading.span.start)));

    let arrives = |offset: usize| {
        file.kept.get(file.kept.partition_point(|part| part.end <= offset)).is_some_and(|part| part.start <= offset)
    };
    let ends = starts.iter().skip(1).map(|(.., start)| *start).chain([file.text.len()]);
    let mut blocks = document.blocks.iter().enumerate().peekable();
    let mut sections = Vec::new();
    for ((title, line, start), end) in starts.iter().cloned().zip(ends) {
        let mut rules = 0;
        while let Some((at, block)) = blocks.next_if(|(_, block)| block.span.start < end) {
            rules += usize::from(arrives(block.span.start) && document.is_rule(at));
        }
        let kept = file.kept_within(start..end);
        if !title.is_empty() || !kept.trim().is_empty() {
            sections.push(Section { title, line, tokens: estimate_tokens(&kept), rules, span: start..end });
        }
    }
    sections
}
