//! Gathers the recorded changes to some notes.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{
    author::{Author, Via},
    transcripts,
};
use crate::{
    agents::{self, Agent, edits::Effect},
    checks::secrets,
    store::{
        Store,
        activity::edits::HookedEdit,
        commits::{Arrival, FileCommit},
        git::Repository,
        history::{Actor, OperationKind},
    },
    sys::{
        checkout::Checkout,
        display::{head, one_line},
        hash::Hash,
        log::OrLog,
        paths::real,
    },
    text::note::{NoteId, Source},
};

const MAX_OPERATIONS: usize = 1_000;
const MAX_PROMPT: usize = 200;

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
}

impl Events {
    /// Every edit of a note that a conversation is known to have made.
    pub fn in_conversations(store: &Store, note: &NoteId) -> Self {
        let mut events = Self::default();
        events.add_transcripts(store, &real_files(store, &[note]));
        events.add_hooked(store, &[note]);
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
        events.add_transcripts(store, &files);
        events.add_hooked(store, notes);
        events.add_commits(&files);
        events.in_order()
    }

    pub fn of(&self, note: &NoteId) -> &[Event] {
        self.by_note.get(note).map_or(&[], Vec::as_slice)
    }

    fn add_transcripts(&mut self, store: &Store, files: &BTreeMap<PathBuf, &NoteId>) {
        for (agent, transcript) in transcripts::editing(store, &files.keys().cloned().collect()) {
            let prompt = transcript.prompt.as_deref();
            let author = in_conversation(store, agent, &transcript.conversation, transcript.folder.as_deref(), prompt);
            for edit in transcript.edits {
                let author = Some(Author { time: edit.at, ..author.clone() });
                self.add(files[&edit.file], Event { author, at: edit.at, effect: edit.effect });
            }
        }
    }

    fn in_order(mut self) -> Self {
        for (note, events) in &mut self.by_note {
            events.retain(|event| self.settled.get(note).is_none_or(|settled| event.at >= *settled));
            events.sort_by_key(|event| event.at);
        }
        self
    }

    fn add(&mut self, note: &NoteId, event: Event) {
        self.by_note.entry(note.clone()).or_default().push(event);
    }

    fn add_operations(&mut self, store: &Store, notes: &[&NoteId]) {
        let wanted: foldhash::HashSet<_> = notes.iter().copied().collect();
        for (operation, is_undone) in store.history.newest_first().take(MAX_OPERATIONS).flatten() {
            let at = store.history.exact_time(&operation);
            if matches!(operation.kind, OperationKind::Keep | OperationKind::Revert) && !is_undone {
                for note in operation.notes().filter(|note| wanted.contains(note)) {
                    self.settled.entry(note.clone()).or_insert(at);
                }
            }
            let via = match operation.actor {
                _ if operation.kind == OperationKind::Revert && !is_undone => continue,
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

    fn add_hooked(&mut self, store: &Store, notes: &[&NoteId]) {
        let mut authors = HashMap::new();
        for edit in HookedEdit::all(&store.paths).into_iter().filter(|edit| notes.contains(&&edit.note)) {
            let (Some(agent), Some(effect)) = (agents::named(&edit.agent), between(store, edit.before, edit.after))
            else {
                continue;
            };
            let author = authors.entry(edit.conversation.clone()).or_insert_with(|| {
                let prompt =
                    agent.transcripts.as_ref().and_then(|transcripts| (transcripts.read)(&edit.transcript).prompt);
                in_conversation(store, agent, &edit.conversation, Some(&edit.folder), prompt.as_deref())
            });
            let author = Some(Author { time: edit.at, ..author.clone() });
            let effect = if edit.is_guess { effect.over_unknown_text() } else { effect };
            self.add(&edit.note, Event { author, at: edit.at, effect });
        }
    }

    fn add_commits(&mut self, files: &BTreeMap<PathBuf, &NoteId>) {
        let mut repositories = HashMap::new();
        for (file, note) in files {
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
                    let (Ok(before), Ok(after)) = (git.text(before), git.text(after)) else {
                        continue;
                    };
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

fn real_files<'a>(store: &Store, notes: &[&'a NoteId]) -> BTreeMap<PathBuf, &'a NoteId> {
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

fn in_conversation(
    store: &Store,
    agent: &'static Agent,
    id: &str,
    folder: Option<&Path>,
    prompt: Option<&str>,
) -> Author {
    let quoted = |word: &str| shlex::try_quote(word).ok().map(|quoted| quoted.into_owned());
    let resume = agent.transcripts.as_ref().filter(|_| !id.starts_with('-')).and_then(|transcripts| {
        let command = format!("{}{}", transcripts.resume, quoted(id)?);
        match folder.filter(|folder| folder.is_absolute() && *folder != store.paths.cwd) {
            Some(folder) => Some(format!("cd {} && {command}", quoted(folder.to_str()?)?)),
            None => Some(command),
        }
    });
    // What the person said in one conversation is not for the agent of another.
    let prompt = prompt.filter(|_| store.actor == Actor::Person);
    Author {
        agent: Some(agent.id),
        conversation: Some(id.to_owned()),
        prompt: prompt.map(|prompt| head(&one_line(&secrets::mask(prompt)), MAX_PROMPT).into_owned()),
        resume,
        ..Author::new(Via::Conversation, id.to_owned(), Timestamp::UNIX_EPOCH)
    }
}
