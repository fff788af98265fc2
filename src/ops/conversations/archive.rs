//! Queues an ended conversation, and archives it as a note in `sessions/`, which is never recalled and by default never
//! committed.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    agents::{
        self, claude,
        hook::HookProtocol,
        transcript::{Cursor, Excerpt, read_steps},
    },
    ops::notes::trunk,
    store::{
        Store, Transaction, Write,
        activity::{
            conversation::{Conversation, key},
            workspace,
        },
        history::OperationKind,
    },
    sys::{
        checkout::Checkout,
        display::{head, one_line},
        error::Result,
        files,
        hash::Hash,
        ids::{ConversationId, ProposalId},
        log::OrLog,
        order::Ordered,
        paths::Paths,
        state::{self, Kind, Lock, Stored},
    },
    text::{
        document::frontmatter::quote,
        note::{Note, NoteId, NoteType, slug, stem},
    },
};

pub const QUEUE: Stored<Record> = Stored::new(Kind::Queue);
/// A larger transcript is left to the worker.
const QUICK_BYTES: u64 = 4 << 20;
/// How long a late transcript is waited for, and for how long the next round of the worker reads it again.
const LATE_WRITE: Duration = Duration::from_secs(2);
const LATEST_WRITE: Duration = Duration::from_secs(60);
pub const FOLDER: &str = "sessions/archive";
const FENCE: &str = "~~~~~~~~";

/// One ended conversation, from the hook that saw it end until it is distilled.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: ConversationId,
    /// The id of the agent whose transcript it is; without one, Claude Code.
    pub agent: Option<String>,
    pub transcript: PathBuf,
    pub workspace: PathBuf,
    /// The folder that was open in place of the trunk.
    pub trunk: Option<PathBuf>,
    pub ended: Timestamp,
    /// The transcript has grown since it was archived.
    pub is_behind: bool,
    pub archive: Option<NoteId>,
    /// Of the archived excerpt, and of the last one that was distilled.
    pub excerpt: Option<Hash>,
    pub distilled: Option<Hash>,
    pub proposal: Option<ProposalId>,
    /// Why the last attempt failed, and how many did.
    pub error: Option<String>,
    pub failures: u32,
}

impl Record {
    /// Oldest first.
    pub fn all(paths: &Paths) -> Vec<Self> {
        QUEUE.all(paths).iter().filter_map(|file| file.peek()).ordered_by_key(|record| record.ended).collect()
    }

    pub fn update(paths: &Paths, id: &str, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let _lock = Lock::named(paths, "queue.lock", state::LOCK_TIMEOUT)?;
        let file = QUEUE.named(paths, &key(id));
        let mut record = file.load()?.unwrap_or(Self { id: id.into(), ..Self::default() });
        change(&mut record);
        file.save(&record)?;
        Ok(record)
    }

    pub fn remove(&self, paths: &Paths) {
        QUEUE.named(paths, &key(&self.id)).remove().or_log("remove a conversation from the queue");
    }

    pub fn is_queued(&self) -> bool {
        self.excerpt.is_some() && self.excerpt != self.distilled
    }
}

/// Queues a conversation, and archives it at once if that is quick. Returns whether there was anything to queue.
pub fn end(store: &Store, agent: &str, id: &str, transcript: &Path, workspace: &Path) -> Result<bool> {
    let size = files::open(transcript).map_or(0, |(_, size)| size);
    let is_to_come = protocol_of(Some(agent)).writes_late && transcript.parent().is_some_and(Path::is_dir);
    if id.is_empty() || size == 0 && !is_to_come {
        Conversation::forget(&store.paths, id);
        return Ok(false);
    }
    let record = Record::update(&store.paths, id, |record| {
        if record.archive.is_none() {
            record.workspace = workspace::top(workspace);
            record.trunk = store.named_trunk();
        }
        record.agent = Some(agent.to_owned());
        record.transcript = transcript.to_owned();
        record.ended = store.clock.now();
        record.is_behind = true;
    })?;
    if size <= QUICK_BYTES && !is_to_come {
        // The record says that it is behind, so the worker tries again.
        write(store, &record, Duration::from_millis(200)).or_log("archive the conversation at once");
    }
    Ok(true)
}

fn protocol_of(agent: Option<&str>) -> &'static HookProtocol {
    agent.and_then(agents::named).and_then(|agent| agent.hooks.as_ref()).unwrap_or(&claude::PROTOCOL)
}

/// Whether the conversation ended within this time, in an agent that may still be writing it down.
fn is_still_written(store: &Store, record: &Record, within: Duration) -> bool {
    let since = store.clock.now().duration_since(record.ended).unsigned_abs();
    protocol_of(record.agent.as_deref()).writes_late && since < within
}

/// Gives an agent that writes late the time to finish its transcript, since the last hook has only just started the worker.
pub fn wait_for_transcript(store: &Store, record: &Record) {
    if record.is_behind && is_still_written(store, record, LATE_WRITE) {
        std::thread::sleep(LATE_WRITE);
    }
}

pub fn write(store: &Store, record: &Record, lock_timeout: Duration) -> Result<()> {
    let caps = store.config.transcript;
    let size = || record.transcript.metadata().ok().map(|metadata| metadata.len());
    let size_when_read = size();
    let mut excerpt = Excerpt::new(caps.excerpt);
    let mut masker = match protocol_of(record.agent.as_deref()).steps_in {
        Some(steps_in) => read_steps(&record.transcript, steps_in, caps, &mut excerpt)?,
        None => Cursor::default().read(&record.transcript, caps, |event| excerpt.add(event))?,
    };
    if excerpt.prompts == 0 && record.archive.is_none() {
        if !is_still_written(store, record, LATEST_WRITE) {
            record.remove(&store.paths);
        }
        return Ok(());
    }
    let opening = head(&one_line(&masker.mask(excerpt.opening())), 120).into_owned();
    let text = masker.mask(&excerpt.text());
    trunk::ensure(store)?;
    let lock = store.lock_within(lock_timeout)?;
    let project = Checkout::around(&record.workspace).name();
    let note = record.archive.clone().map_or_else(|| place(store, record, &project), Ok)?;
    let fields =
        [("name", stem(&note.path)), ("description", &opening), ("project", &project), ("session", &record.id)]
            .map(|(key, value)| format!("{key}: {}\n", quote(value)));
    let agent = record.agent.iter().filter(|agent| *agent != claude::AGENT.id).map(|agent| format!("agent: {agent}\n"));
    let (fields, kind) = (String::from_iter(fields.into_iter().chain(agent)), NoteType::Reference.name());
    let content = format!("---\n{fields}metadata:\n  type: {kind}\n---\n\n{FENCE}text\n{text}{FENCE}\n");
    let mut writes = vec![Write::new(note.clone(), store.read(&note)?.as_deref(), Some(content.into()))];
    let (gitignore, file) = (store.trunk().note("sessions/.gitignore"), store.file(&note)?);
    let is_in_repository = file.ancestors().any(|dir| dir.join(".git").exists());
    if is_in_repository && !store.git_ignores(&file) && store.read(&gitignore)?.is_none() {
        writes.push(Write::create(gitignore, "*\n"));
    }
    let title = format!("Archive a conversation in {project}");
    store.commit_under(&lock, Transaction::new(OperationKind::Upkeep, title, writes))?;
    Record::update(&store.paths, &record.id, |record| {
        record.archive = Some(note);
        record.excerpt = Some(Hash::of(text));
        record.is_behind = size() != size_when_read || is_still_written(store, record, LATEST_WRITE);
    })?;
    Ok(())
}

/// `sessions/archive/<date>_<project>_<id>.md`, with more of the id if another conversation has that name.
fn place(store: &Store, record: &Record, project: &str) -> Result<NoteId> {
    let id: String = record.id.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(8).collect();
    let named =
        |id: &str| store.trunk().note(format!("{FOLDER}/{}_{}_{id}.md", store.clock.date(record.ended), slug(project)));
    let present = store.read(&named(&id))?.map(Note::parse);
    let is_taken = present.is_some_and(|note| note.frontmatter.text("session") != Some(&record.id));
    Ok(if is_taken { named(&format!("{id}-{}", Hash::of(&*record.id).short(6))) } else { named(&id) })
}

/// The excerpt in an archived note as it is now, so that what the person cut from it is never sent.
pub fn excerpt(store: &Store, note: &NoteId) -> Result<String> {
    let note = store.open_note(note)?;
    Ok(note.body().lines().filter(|line| !line.starts_with(FENCE)).flat_map(|line| [line, "\n"]).collect())
}
