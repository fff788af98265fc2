//! Which notes an agent is told of unasked: a briefing at the start, and pointers at each prompt.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::frame::Frame;
use crate::{
    agents::{self, Agent, hook::HookProtocol, transcript::unwrapped},
    ops::{
        context,
        review::next::{self, Point},
        search::recall,
    },
    search::Query,
    store::{
        AgentScope, Catalog, Entry, Store,
        activity::{
            background::WorkerStatus,
            conversation::{Conversation, ConversationEvent},
            usage::{self, Use},
        },
    },
    sys::{display::count, error::Result, files, log::OrLog, order::OrderBy},
    text::{
        document::{BlockKind, keys::normalise},
        note::{Imports, Note, NoteId, NoteType, is_index, stem},
    },
};

const MAX_POINTERS: usize = 3;
/// In a prompt, this asks for a search whether or not recall is sure.
const FORCE: &str = "?brain";
/// Of a longer prompt, only this much of each end is searched for: the middle is a paste.
const END_BYTES: usize = 1_500;
const MAX_MEMORIES: usize = 5;
const MAX_STEPS: usize = 5;
/// One rank of authority is worth 1, so a note that fits the work can pass the rank above it.
const RELEVANCE: f64 = 1.5;
const OWN_PROJECT: f64 = 0.5;
const OTHER_PROJECT: f64 = -2.0;
/// What a note loses each time that it is shown and neither fits the work nor is opened, and the most that it can.
const FATIGUE: f64 = 0.2;
const MAX_FATIGUE: f64 = 3.0;

/// A note's rank by its type, and the word for that type.
fn authority(entry: &Entry) -> (u8, &'static str) {
    let folders = entry.id.path.split('/').rev().skip(1);
    let layer = folders.filter(|folder| folder.ends_with('s')).find_map(NoteType::of_layer);
    match entry.meta.kind.or(layer) {
        Some(NoteType::Feedback) => (4, "feedback"),
        Some(NoteType::User) => (3, "user"),
        Some(NoteType::Project) => (3, "decision"),
        Some(NoteType::Lesson) => (2, "lesson"),
        None if entry.id.path.starts_with("effectiveness/") => (0, "note"),
        Some(NoteType::Reference) | None => (1, "fact"),
    }
}

fn is_instruction(store: &Store, note: &NoteId) -> bool {
    store.root(&note.root).is_ok_and(|root| root.kind.holds_instructions())
}

/// What the editor puts in the context by itself.
#[derive(Default)]
struct AlreadyLoaded {
    text: String,
    notes: HashSet<NoteId>,
}

impl AlreadyLoaded {
    fn by(agent: &Agent, store: &Store, catalog: &Catalog) -> Self {
        let mut loaded = Self::default();
        for file in context::at_start(store, &store.paths.cwd, agent).at_start() {
            let arrived = Note::parse(file.kept_text().into_bytes());
            loaded.text.extend(arrived.text().lines().map(|line| normalise(line, BlockKind::Paragraph) + " "));
            let Some(id) = store.note_at(&file.real) else { continue };
            let links = arrived.links(Imports::Ignored);
            loaded.notes.extend(links.iter().filter_map(|link| Some(catalog.target(&id, link)?.id.clone())));
            loaded.notes.insert(id);
        }
        loaded
    }

    fn holds(&self, entry: &Entry) -> bool {
        let title = || normalise(entry.meta.description.trim_end_matches('…'), BlockKind::Paragraph);
        self.notes.contains(&entry.id)
            || !self.text.is_empty() && entry.meta.description.len() >= 12 && self.text.contains(&title())
    }
}

/// How well each note fits the work at hand, from 0 to 1: the project, its branch, its top files and its open steps.
fn relevance(store: &Store, scope: &AgentScope, point: Option<&Point>) -> Result<HashMap<NoteId, f64>> {
    let top = &store.projects.checkout.top;
    let head = files::read_text(&top.join(".git/HEAD")).ok().flatten().unwrap_or_default();
    let branch =
        head.strip_prefix("ref: refs/heads/").map(str::trim).filter(|name| !matches!(*name, "main" | "master"));
    let names = if *top == store.paths.home { Vec::new() } else { files::names_in(top) };
    let files = names.iter().take(40).map(|name| stem(name));
    let steps = point.into_iter().flat_map(|point| &point.steps).map(String::as_str);
    let text = [scope.project.name.as_str()].into_iter().chain(branch).chain(files).chain(steps).join(" ");
    let query = Query { text, limit: 1, is_rough: true, reach: Some(scope.clone()), ..Query::default() };
    let scores = recall::rank_quickly(store, &query)?;
    let best = scores.first().map_or(0.0, |(_, score)| *score).max(2.0);
    Ok(scores.into_iter().map(|(note, score)| (note, score / best)).collect())
}

/// What a conversation starts with: the project's most authoritative memories, its resume point, and what waits.
pub fn brief(store: &Store, conversation: &str, agent: &HookProtocol) -> Result<Frame> {
    let scope = AgentScope::of(store);
    let catalog = Catalog::of_some(store, |root, path| scope.sees(root, path));
    let loading = agents::named(agent.agent).filter(|_| agent.loads_memory);
    let loaded = loading.map(|agent| AlreadyLoaded::by(agent, store, &catalog)).unwrap_or_default();
    let is_repeat = |point: &Point| {
        is_instruction(store, &point.note) || loaded.text.contains(&normalise(&point.steps[0], BlockKind::Paragraph))
    };
    let points = next::points(store, &catalog, &|project| project.is_some_and(|project| scope.is_own(project)));
    let point = points.into_iter().find(|point| !is_repeat(point));
    let fit = relevance(store, &scope, point.as_ref()).or_log("rank the notes by the work at hand").unwrap_or_default();
    let used = usage::load(&store.paths);
    let superseded = catalog.superseded();
    let score = |entry: &Entry| {
        let fit = fit.get(&entry.id).copied().unwrap_or(0.0);
        let used = used.get(&entry.id).copied().unwrap_or_default();
        let unheeded = f64::from(used.suggested.saturating_sub(used.opened.saturating_mul(10)));
        let own = store
            .project_of(&entry.id)
            .map_or(0.0, |project| if scope.is_own(project) { OWN_PROJECT } else { OTHER_PROJECT });
        f64::from(authority(entry).0) + RELEVANCE * fit + own - (FATIGUE * unheeded).min(MAX_FATIGUE) * (1.0 - fit)
    };
    let is_memory = |entry: &Entry| {
        !is_index(&entry.id.path)
            && !is_instruction(store, &entry.id)
            && !superseded.contains(&entry.id)
            && !entry.meta.description.is_empty()
    };
    let mut ranked: Vec<_> =
        catalog.notes.iter().filter(|entry| is_memory(entry)).map(|entry| (score(entry), entry)).collect();
    ranked.order_by(|a, b| b.0.total_cmp(&a.0).then(b.1.stamp.mtime.cmp(&a.1.stamp.mtime)));
    let unloaded = ranked.into_iter().map(|(_, entry)| entry).filter(|entry| !loaded.holds(entry));
    let mut chosen: Vec<_> = unloaded.unique_by(|entry| &entry.meta.description).take(MAX_MEMORIES).collect();
    chosen.order_by_key(|entry| std::cmp::Reverse(authority(entry).0));

    let mut frame = Frame::default();
    if !chosen.is_empty() {
        frame.say("What this user's memory holds for this project, the most authoritative first:");
    }
    for entry in &chosen {
        frame.pointer(store, &entry.id, &format!("[{}] ", authority(entry).1), &entry.meta.description);
    }
    tracing::debug!(in_scope = catalog.notes.len(), chosen = chosen.len(), resumes = point.is_some(), "briefed");
    if let Some(point) = point {
        frame.say(&format!("Work was left at this point, {}:", store.clock.ago(point.at)));
        frame.pointer(store, &point.note, "", &point.marker);
        for step in point.steps.iter().take(MAX_STEPS) {
            frame.item(step);
        }
    }
    if let waiting @ 1.. = WorkerStatus::read(&store.paths).inbox {
        let proposals = count(waiting, "proposal");
        frame.say(&format!("The memory inbox holds {proposals} for the user to review, with `brain tui`."));
    }
    if !chosen.is_empty() {
        record_suggested(store, conversation, chosen.iter().map(|entry| entry.id.clone()).collect());
    }
    Ok(frame)
}

/// The notes that a prompt is surely about, each at most once in a conversation.
pub fn point(store: &Store, conversation: &str, prompt: &str) -> Result<Frame> {
    let mut frame = Frame::default();
    let prompt = unwrapped(prompt.to_owned());
    let is_forced = prompt.contains(FORCE);
    let text = without_middle(&prompt).replace(FORCE, " ");
    if !text.contains(char::is_alphanumeric) {
        tracing::debug!("the prompt has no words");
        return Ok(frame);
    }
    let query = Query { text, limit: 30, is_rough: !is_forced, reach: Some(AgentScope::of(store)), ..Query::default() };
    let mut notes = if is_forced {
        recall::rank_quickly(store, &query)?.into_iter().take(query.limit).map(|(note, _)| note).collect()
    } else {
        recall::confident_notes(store, &query)?
    };
    notes.retain(|note| !is_index(&note.path) && !is_instruction(store, note));
    // Cut first, so that once the best have been shown, lesser notes do not move up to take their place.
    notes.truncate(MAX_POINTERS);
    let found = notes.len();
    if !is_forced && found > 0 {
        let shown = Conversation::load(&store.paths, conversation).shown;
        notes.retain(|note| !shown.contains(note));
    }
    tracing::debug!(is_forced, found, not_shown_before = notes.len(), "searched for the prompt");
    if notes.is_empty() {
        if is_forced {
            frame.say("A search of memory for this prompt found no note.");
        }
        return Ok(frame);
    }
    frame.say("These notes seem to bear on this prompt:");
    for id in &notes {
        frame.pointer(store, id, "", &store.open_note(id)?.meta(&id.path).description);
    }
    record_suggested(store, conversation, notes);
    Ok(frame)
}

fn without_middle(prompt: &str) -> String {
    if prompt.len() <= 2 * END_BYTES {
        return prompt.to_owned();
    }
    let start = &prompt[..prompt.floor_char_boundary(END_BYTES)];
    let end = &prompt[prompt.ceil_char_boundary(prompt.len() - END_BYTES)..];
    format!("{start}\n{end}")
}

/// A failure is only logged, since showing the notes matters more than the record of it.
fn record_suggested(store: &Store, conversation: &str, notes: Vec<NoteId>) {
    usage::record(&store.paths, &notes, Use::SUGGESTED)
        .and_then(|()| Conversation::record(&store.paths, conversation, ConversationEvent::Shown(notes)))
        .or_log("record the notes that were suggested");
}
