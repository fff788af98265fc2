//! Gathers the recorded changes to some notes.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;

use super::{Author, Via};
use crate::{
    agents::{
        self, AGENTS, Agent,
        edits::{Effect, Outline, Transcripts},
    },
    checks::secrets,
    store::{
        Revision, Store, Summaries,
        activity::conversation::HookedEdit,
        commits::{Arrival, FileCommit},
        git::Repository,
        history::{Actor, OperationKind, Version},
    },
    sys::{
        checkout::Checkout,
        display::{head, one_line},
        files,
        hash::Hash,
        log::OrLog,
        order::OrderBy,
        parallel::InParallel,
        paths::real,
    },
    text::note::{NoteId, Source},
};

const MAX_OPERATIONS: usize = 1_000;
const MAX_PROMPT: usize = 200;
/// The table of transcripts' outlines. Raise its number whenever the same transcript would get another outline.
const OUTLINES: &str = "transcripts-3";

/// By their real paths.
type NotesByPath<'a> = BTreeMap<PathBuf, &'a NoteId>;

#[derive(Debug, Clone)]
pub struct Event {
    /// `None` for the person's own edit through us.
    pub author: Option<Author>,
    pub at: Timestamp,
    pub effect: Effect,
}

#[derive(Debug, Default)]
pub struct Events {
    /// The oldest first.
    by_note: HashMap<NoteId, Vec<Event>>,
    /// When each note's change was last kept or reverted as a whole.
    settled: HashMap<NoteId, Timestamp>,
    /// The keys of what the person has let go since.
    pub let_go: foldhash::HashSet<Hash>,
    /// The notes that were kept while one of these waited, each with its reviewed version before that.
    pub kept_meanwhile: BTreeMap<NoteId, Option<Version>>,
}

impl Events {
    /// Every edit of a note that a conversation is known to have made.
    pub fn in_conversations(store: &Store, note: &NoteId) -> Self {
        let mut events = Self::default();
        events.add_conversations(store, &real_files(store, &[note]), &[note]);
        events.in_order()
    }

    /// What came after each note was last settled.
    pub fn since_review(store: &Store, notes: &[&NoteId]) -> Self {
        let mut events = Self::default();
        if notes.is_empty() {
            return events;
        }
        let files = real_files(store, notes);
        events.add_operations(store, notes);
        events.add_conversations(store, &files, notes);
        events.add_commits(store, notes);
        events.in_order()
    }

    pub fn of(&self, note: &NoteId) -> &[Event] {
        self.by_note.get(note).map_or(&[], Vec::as_slice)
    }

    fn add_conversations(&mut self, store: &Store, files: &NotesByPath, notes: &[&NoteId]) {
        let outlines = Summaries::lasting(&store.paths, OUTLINES, &store.paths.home);
        let mut conversations = Conversations { store, outlines, authors: HashMap::new() };
        for agent in AGENTS {
            self.add_transcripts(&mut conversations, agent, files);
        }
        self.add_hooked(&mut conversations, notes);
    }

    fn add_transcripts(&mut self, conversations: &mut Conversations, agent: &Agent, notes: &NotesByPath) {
        let (Some(format), store) = (&agent.transcripts, conversations.store) else { return };
        let is_recent = |age: &Duration| age.as_secs() / 86_400 <= store.config.history.keep_days.into();
        let read = |transcript: PathBuf| {
            files::age(&transcript).filter(is_recent)?;
            let outline = conversations.outline(format, &transcript)?;
            let edited = outline.edited_files().filter_map(|file| Some((file.clone(), *notes.get(&real(file))?)));
            let edited: HashMap<_, _> = edited.collect();
            let is_wanted = |file: &Path, at| edited.get(file).is_some_and(|note| self.is_since_settled(note, at));
            let edits = outline.edits(format, &transcript, is_wanted).or_log("read a transcript")?;
            let id = outline.conversation.or_else(|| (format.id_in_path)(&transcript))?;
            (!edits.is_empty()).then_some((transcript, id, outline.folder, edited, edits))
        };
        let accounts = [store.paths.clone()].into_iter().chain(agent.other_accounts(&store.paths));
        let transcripts: Vec<_> = accounts.flat_map(|paths| (format.list)(&paths)).collect();
        let found: Vec<_> = transcripts.into_iter().par_flat_map(read);
        for (transcript, id, folder, edited, edits) in found {
            let author = conversations.author(agent, &id, folder.as_deref(), &transcript);
            for edit in edits {
                let author = Some(Author { time: edit.at, ..author.clone() });
                self.add(edited[&edit.file], Event { author, at: edit.at, effect: edit.effect });
            }
        }
    }

    fn is_since_settled(&self, note: &NoteId, at: Timestamp) -> bool {
        self.settled.get(note).is_none_or(|settled| at >= *settled)
    }

    fn in_order(mut self) -> Self {
        for (note, events) in &mut self.by_note {
            events.retain(|event| self.settled.get(note).is_none_or(|settled| event.at >= *settled));
            events.order_by_key(|event| event.at);
        }
        self
    }

    fn add(&mut self, note: &NoteId, event: Event) {
        self.by_note.entry(note.clone()).or_default().push(event);
    }

    fn add_operations(&mut self, store: &Store, notes: &[&NoteId]) {
        let wanted: foldhash::HashSet<_> = notes.iter().copied().collect();
        let mut kept_since = Vec::new();
        for (operation, is_undone) in store.history.newest_first().take(MAX_OPERATIONS).flatten() {
            // Whatever is older came before the last review of every note.
            if self.settled.len() == wanted.len() {
                break;
            }
            let at = store.history.exact_time(&operation);
            if matches!(operation.kind, OperationKind::Keep | OperationKind::Revert) && !is_undone {
                for note in operation.notes().filter(|note| wanted.contains(note)) {
                    self.settled.entry(note.clone()).or_insert(at);
                }
            }
            if matches!(operation.kind, OperationKind::Keep | OperationKind::Part) && !is_undone {
                let moved = operation.marks.iter().filter(|mark| mark.before != mark.after);
                kept_since.extend(moved.map(|mark| (mark.note.clone(), mark.before)));
            }
            let waits = |note: &NoteId| wanted.contains(note) && !self.settled.contains_key(note);
            let is_anothers = operation.actor != Actor::Person || operation.kind == OperationKind::Sync;
            if is_anothers && operation.files.iter().any(|step| waits(&step.note)) {
                self.kept_meanwhile.extend(kept_since.drain(..));
            }
            if !is_undone && operation.about.iter().all(|note| !self.settled.contains_key(note)) {
                self.let_go.extend(&operation.let_go);
            }
            // A decision and its undo cancel out. Replaying them would blame the person for what came back.
            let is_decision = |kind| matches!(kind, OperationKind::Keep | OperationKind::Part | OperationKind::Revert);
            let undoes_decision =
                || operation.undoes.is_some_and(|id| store.history.get(id).is_ok_and(|it| is_decision(it.kind)));
            let via = match operation.actor {
                _ if operation.kind == OperationKind::Revert || is_undone && is_decision(operation.kind) => continue,
                _ if !is_undone && undoes_decision() => continue,
                Actor::Outside => continue,
                _ if operation.kind == OperationKind::Sync => Some(Via::Sync),
                Actor::Agent => Some(Via::Brain),
                Actor::Person => None,
            };
            let author = via.map(|via| Author {
                summary: Some(operation.title.clone()),
                ..Author::new(via, format!("operation-{}", operation.id), operation.at)
            });
            for step in operation.files.iter().filter(|step| wanted.contains(&step.note)) {
                let [before, after] = [step.before, step.after].map(|version| version.map(|version| version.sha256));
                if let Some(effect) = between(store, before, after) {
                    let events = self.by_note.entry(step.note.clone()).or_default();
                    events.insert(0, Event { author: author.clone(), at, effect });
                }
            }
        }
    }

    fn add_hooked(&mut self, conversations: &mut Conversations, notes: &[&NoteId]) {
        let store = conversations.store;
        let mut edits = HookedEdit::all(&store.paths);
        edits.retain(|edit| notes.contains(&&edit.note) && self.is_since_settled(&edit.note, edit.at));
        for edit in edits {
            let Some(agent) = agents::named(&edit.agent) else { continue };
            let Some(effect) = between(store, edit.before, edit.after) else { continue };
            let author = conversations.author(agent, &edit.conversation, Some(&edit.folder), &edit.transcript);
            let author = Some(Author { time: edit.at, ..author.clone() });
            let effect = if edit.is_guess { effect.over_unknown_text() } else { effect };
            self.add(&edit.note, Event { author, at: edit.at, effect });
        }
    }

    fn add_commits(&mut self, store: &Store, notes: &[&NoteId]) {
        let mut repositories = HashMap::new();
        for note in notes {
            let Ok(named) = store.file(note) else { continue };
            // A note that has become a link to another note was changed under its own name.
            let is_another_name = store.linked_note(note).is_ok_and(|target| target != **note);
            let own_path = named.parent().zip(named.file_name()).map(|(dir, name)| real(dir).join(name));
            let file = &own_path.filter(|_| is_another_name).unwrap_or_else(|| real(&named));
            let checkout = Checkout::around(file.parent().unwrap_or(file));
            let open = || Repository::around(file).or_log("open a repository").flatten();
            let Some(git) = repositories.entry(checkout.top).or_insert_with(open) else { continue };
            let since = self.settled.get(note).copied().unwrap_or(Timestamp::MIN);
            for moved in git.moves(file, since).or_log("read the moves of HEAD").unwrap_or_default() {
                let via = match moved.arrival {
                    Arrival::Commit => Via::Commit,
                    Arrival::Pull => Via::Pull,
                    Arrival::Checkout => Via::Checkout,
                };
                for FileCommit { commit, before, after } in moved.commits {
                    if via == Via::Commit && commit.is_a_save() {
                        continue;
                    }
                    let (Ok(before), Ok(after)) = (git.text(before), git.text(after)) else { continue };
                    let author = Author {
                        commit: Some(commit.id.to_string()),
                        summary: Some(secrets::mask(&format!("{}: {}", commit.author, commit.subject))),
                        moved_from: moved.from,
                        ..Author::new(via, moved.to.to_string(), moved.at)
                    };
                    let effect = Effect::Whole { before: Some(before), after };
                    self.add(note, Event { author: Some(author), at: moved.at.max(since), effect });
                }
            }
        }
    }
}

fn real_files<'a>(store: &Store, notes: &[&'a NoteId]) -> NotesByPath<'a> {
    notes.iter().filter_map(|note| Some((real(&store.file(note).ok()?), *note))).collect()
}

/// `None` if a version is no longer stored.
fn between(store: &Store, before: Option<Hash>, after: Option<Hash>) -> Option<Effect> {
    let text = |hash: Option<Hash>| match hash {
        Some(hash) => Some(Source::new(store.objects.get(hash).ok()?).into_text()),
        None => Some(String::new()),
    };
    Some(Effect::Whole { before: Some(text(before)?), after: text(after)? })
}

/// Reads what the agents' transcripts say of their conversations.
struct Conversations<'a> {
    store: &'a Store,
    outlines: Summaries<Outline>,
    /// By the conversation's id and folder.
    authors: HashMap<(String, Option<PathBuf>), Author>,
}

impl Conversations<'_> {
    fn outline(&self, format: &Transcripts, transcript: &Path) -> Option<Outline> {
        let update = || self.outlines.last(transcript).unwrap_or_default().updated(format, transcript);
        self.outlines.try_get_or(transcript, Revision::of_file(transcript), update).or_log("read a transcript")
    }

    fn author(&mut self, agent: &Agent, id: &str, folder: Option<&Path>, transcript: &Path) -> &Author {
        let key = (id.to_owned(), folder.map(Path::to_owned));
        if !self.authors.contains_key(&key) {
            let elsewhere = folder.filter(|folder| *folder != self.store.paths.cwd);
            let author = Author {
                agent: Some(agent.id),
                conversation: Some(id.to_owned()),
                prompt: self.prompt(agent, transcript),
                resume: agent.transcripts.as_ref().and_then(|format| format.resume_command(id, elsewhere)),
                ..Author::new(Via::Conversation, id.to_owned(), Timestamp::UNIX_EPOCH)
            };
            self.authors.insert(key.clone(), author);
        }
        &self.authors[&key]
    }

    /// What the person said in one conversation is not for the agent of another.
    fn prompt(&self, agent: &Agent, transcript: &Path) -> Option<String> {
        let format = agent.transcripts.as_ref().filter(|_| self.store.actor == Actor::Person)?;
        let transcript = (format.parent)(transcript).unwrap_or(transcript.to_owned());
        let prompt = self.outline(format, &transcript)?.prompt(format, &transcript).or_log("read a prompt")??;
        Some(head(&one_line(&secrets::mask(&prompt)), MAX_PROMPT).into_owned())
    }
}
