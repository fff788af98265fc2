//! `history` and `restore`: the versions of one note.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{
    agents::edits::Effect,
    ops::review::authors::{Author, Authorship, Events, with_unix_endings},
    store::{
        Catalog, Store, Transaction, Write,
        commits::{FileCommit, FileLog},
        git::Repository,
        history::{Actor, OperationId, OperationKind, Version},
    },
    sys::{
        clock::Clock,
        display::shell_word,
        error::{Code, Error, Result},
        hash::Hash,
        order::OrderBy,
        paths::real,
    },
    text::note::{NoteId, Resolver, Source},
};

/// Of each source, the newest.
const MAX_VERSIONS: usize = 300;
/// `blame` goes further back in git, but reads no more bytes than this.
const MAX_COMMITTED_BYTES: usize = 128 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Maker {
    Person,
    Agent,
    Git,
    /// Nobody known.
    #[default]
    Outside,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct NoteVersion {
    /// It depends on the text alone.
    pub id: String,
    pub time: Timestamp,
    pub actor: Maker,
    pub conversation: Option<String>,
    pub commit: Option<String>,
    pub operation: Option<OperationId>,
    /// An operation's title, or a commit's author and subject.
    pub summary: String,
    pub deleted: bool,
    /// Its text is older than the history that could be read, so its lines may be by anyone.
    #[serde(skip)]
    pub is_older: bool,
    /// Its commit joined branches, so the lines that are new in it may be from any of them.
    #[serde(skip)]
    pub is_merge: bool,
    pub by: Vec<Author>,
    #[serde(skip)]
    pub content: Option<Source>,
    #[serde(skip)]
    pub authorship: Authorship,
    /// When it came to be on this machine, which a commit can be older than.
    #[serde(skip)]
    arrived: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct NoteHistory {
    #[serde(flatten)]
    pub note: NoteId,
    /// The newest first.
    pub versions: Vec<NoteVersion>,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    /// `None` if the note is that version already.
    pub operation: Option<OperationId>,
    #[serde(flatten)]
    pub note: NoteId,
    pub version: String,
}

impl Restored {
    pub fn sentence(&self, store: &Store) -> String {
        match self.operation {
            Some(_) => format!("Restored version {} of {}.", self.version, store.label(&self.note)),
            None => format!("{} is that version already.", store.label(&self.note)),
        }
    }
}

impl NoteVersion {
    fn new(bytes: Option<Vec<u8>>, time: Timestamp, actor: Maker) -> Self {
        let (id, deleted) = (Hash::of(bytes.as_deref().unwrap_or(b"\0deleted")).short(8), bytes.is_none());
        Self { id, time, actor, deleted, content: bytes.map(Source::new), arrived: time, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        self.content.as_ref().map_or("", Source::text)
    }

    /// Git may have converted the line endings.
    fn is_same_text(&self, other: &Self) -> bool {
        self.deleted == other.deleted && (self.id == other.id || self.text().lines().eq(other.text().lines()))
    }

    pub fn who(&self) -> &'static str {
        match (self.by.last(), self.actor) {
            (Some(author), _) => author.name(),
            (_, Maker::Person) => "you",
            (_, Maker::Agent) => "an agent",
            (_, Maker::Git) => "git commit",
            (_, Maker::Outside) => "nobody known",
        }
    }

    /// `Claude Code, 2 h ago, "slim the rules"`
    pub fn describe(&self, clock: Clock) -> String {
        let about = if self.deleted { "deleted" } else { &self.summary };
        match self.by.last() {
            Some(author) if !self.deleted => author.describe(clock),
            _ => format!("{}, {}{}{about}", self.who(), clock.ago(self.time), if about.is_empty() { "" } else { ", " }),
        }
    }
}

/// The note that an argument names, which may have been deleted. An agent finds only those that it may read.
pub fn find_note(store: &Store, typed: &str) -> Result<NoteId> {
    let catalog = Catalog::load(store);
    if let Some(position) = store.select(&catalog.resolver, typed)? {
        return Ok(catalog.notes[position].id.clone());
    }
    store.snapshot()?;
    let resolver = Resolver::of_paths(store.remembered()?);
    let position = store.select(&resolver, typed)?.ok_or_else(|| store.no_such_note(typed))?;
    Ok(resolver.ids()[position].clone())
}

pub fn history(store: &Store, note: &NoteId) -> Result<NoteHistory> {
    history_within(store, note, MAX_VERSIONS)
}

pub(super) fn history_within(store: &Store, note: &NoteId, max_commits: usize) -> Result<NoteHistory> {
    let note = store.linked_note(note)?;
    store.snapshot()?;
    let mut versions = stored_versions(store, &note)?;
    add_commits(store, &note, max_commits, &mut versions)?;
    versions.order_by_key(|version| version.arrived);
    versions.dedup_by(|later, earlier| {
        let is_same = later.is_same_text(earlier);
        if is_same {
            // Their line endings may differ, and the newest version must be the file as it is.
            earlier.is_older |= later.is_older;
            earlier.is_merge |= later.is_merge;
            (earlier.id, earlier.content) = (later.id.clone(), later.content.take());
        }
        is_same
    });
    add_conversations(store, &note, &mut versions);
    versions.reverse();
    Ok(NoteHistory { note, versions })
}

/// The oldest first, from before any rename too. A version that was pruned or forgotten is left out.
fn stored_versions(store: &Store, note: &NoteId) -> Result<Vec<NoteVersion>> {
    let bytes = |version: Option<Version>| version.map(|version| store.objects.get(version.sha256)).transpose().ok();
    let (mut versions, mut name, mut first) = (Vec::new(), note.clone(), None);
    for (operation, _) in store.history.newest_first().flatten() {
        let Some(step) = operation.files.iter().find(|step| step.note == name) else { continue };
        let actor = match operation.actor {
            _ if operation.kind == OperationKind::Sync => Maker::Outside,
            Actor::Person => Maker::Person,
            Actor::Agent => Maker::Agent,
            Actor::Outside => Maker::Outside,
        };
        let summary = if operation.actor == Actor::Outside { String::new() } else { operation.title.clone() };
        let is_link = step.after.is_some_and(|version| version.link);
        if let Some(after) = bytes(step.after).filter(|after| !is_link && (after.is_some() || !operation.forgotten)) {
            let version = NoteVersion::new(after, operation.at, actor);
            versions.push(NoteVersion { operation: Some(operation.id), summary, ..version });
        }
        let origin = operation.files.iter().find(|other| Some(&other.note) == step.moved_from.as_ref()).unwrap_or(step);
        name = origin.note.clone();
        first = bytes(origin.before.filter(|version| !version.link)).flatten().map(|before| (before, operation.at));
        if versions.len() == MAX_VERSIONS {
            break;
        }
    }
    let first = first.map(|(before, at)| NoteVersion::new(Some(before), at, Maker::Outside));
    versions.extend(first.map(|version| NoteVersion { summary: "as first seen".into(), ..version }));
    versions.reverse();
    let modified = store.file(note)?.metadata().and_then(|metadata| metadata.modified()).ok();
    let modified = modified.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_else(|| store.clock.now());
    let mut present = NoteVersion::new(store.read(note)?, modified, Maker::Outside);
    if versions.last().is_none_or(|last| last.id != present.id) {
        present.arrived = Timestamp::MAX;
        versions.push(present);
    }
    Ok(versions)
}

/// A commit of a text that we stored too is the same version.
fn add_commits(store: &Store, note: &NoteId, limit: usize, versions: &mut Vec<NoteVersion>) -> Result<()> {
    let file = real(&store.file(note)?);
    if store.git_ignores(&file) {
        return Ok(());
    }
    let (mut unmatched, mut only_in_git) = (versions.len(), Vec::new());
    let mut latest = Timestamp::MAX;
    let committed = committed_versions(&file, limit).inspect_err(|cause| {
        store.notify(format!("The commits of {} were not read: {cause}", store.label(note)));
    });
    for mut committed in committed.unwrap_or_default() {
        if let Some(at) = versions[..unmatched].iter().rposition(|version| version.is_same_text(&committed)) {
            let version = &mut versions[at];
            if version.actor == Maker::Outside {
                (version.actor, version.time, version.summary) = (Maker::Git, committed.time, committed.summary);
            }
            (version.is_older, version.is_merge) = (committed.is_older, committed.is_merge);
            (version.commit, unmatched, latest) = (committed.commit, at, latest.min(version.arrived));
        } else {
            // Whatever its clock said, a commit came before those that follow it.
            latest = latest.min(committed.time);
            committed.arrived = latest;
            only_in_git.push(committed);
        }
    }
    versions.splice(..0, only_in_git.into_iter().rev());
    Ok(())
}

/// The newest first.
fn committed_versions(file: &Path, limit: usize) -> Result<Vec<NoteVersion>> {
    let Some(git) = Repository::around(file)? else { return Ok(Vec::new()) };
    let FileLog { commits, mut is_cut } = git.log(file, limit)?;
    let (mut versions, mut size) = (Vec::<NoteVersion>::new(), 0);
    for FileCommit { commit, after, .. } in commits {
        let bytes = after.map(|blob| git.text_blob(blob)).transpose().ok().filter(|_| size <= MAX_COMMITTED_BYTES);
        // Lines cannot be traced through a version that is unknown.
        let Some(bytes) = bytes else {
            is_cut = true;
            break;
        };
        size += bytes.as_ref().map_or(0, Vec::len);
        let (id, summary) = (Some(commit.id.to_string()), format!("{}: {}", commit.author, commit.subject));
        let is_merge = commit.parents.len() > 1;
        versions.push(NoteVersion { commit: id, summary, is_merge, ..NoteVersion::new(bytes, commit.at, Maker::Git) });
    }
    if let Some(oldest) = versions.last_mut() {
        oldest.is_older = is_cut;
    }
    Ok(versions)
}

fn add_conversations(store: &Store, note: &NoteId, versions: &mut [NoteVersion]) {
    let events = Events::in_conversations(store, note);
    let events = events.of(note);
    let (mut before, mut since) = (String::new(), Timestamp::MIN);
    for version in versions {
        // Git counts whole seconds.
        let until = version.arrived.saturating_add(SignedDuration::from_secs(1)).unwrap_or(Timestamp::MAX);
        let between = &events[..events.partition_point(|event| event.at <= until)];
        let mut between = &between[between.partition_point(|event| event.at < since)..];
        if version.operation.is_none() && version.commit.is_none() && version.arrived != Timestamp::MAX {
            // The first version that we saw is older than the moment at which we did, and than the edits since.
            let text = with_unix_endings(version.text());
            let made_it =
                |effect: &Effect| matches!(effect, Effect::Whole { after, .. } if with_unix_endings(after) == text);
            between = &between[..between.iter().position(|event| made_it(&event.effect)).map_or(0, |at| at + 1)];
        }
        if matches!(version.actor, Maker::Outside | Maker::Git) {
            version.authorship = Authorship::of(&before, version.text(), between, since);
            version.by = version.authorship.authors();
        }
        if let Some(author) = version.by.last() {
            (version.actor, version.conversation) = (Maker::Agent, author.conversation.clone());
        }
        before = with_unix_endings(version.text());
        if version.operation.is_some() || version.commit.is_some() {
            since = version.time.min(version.arrived);
        }
    }
}

/// `typed` is the start of a version's id or of its commit's.
pub fn restore_named(store: &Store, note: &NoteId, typed: &str) -> Result<Restored> {
    const MIN_PREFIX: usize = 4;
    let NoteHistory { note, versions } = history(store, note)?;
    let is_meant = |version: &&NoteVersion| {
        let mut names = [&version.id].into_iter().chain(&version.commit);
        typed.len() >= MIN_PREFIX && names.any(|name| name.starts_with(typed))
    };
    let meant: Vec<_> = versions.iter().filter(is_meant).collect();
    let hint = format!("See `brain history {}`.", shell_word(&store.label(&note)));
    match meant[..] {
        [] => Err(Error::new(Code::NotFound, format!("{} has no version `{typed}`", store.label(&note)), hint)),
        [first, ..] if meant.iter().all(|other| other.id == first.id) => restore(store, &note, &versions[0], first),
        _ => Err(Error::new(Code::Ambiguous, format!("several versions start with `{typed}`"), hint)),
    }
}

/// Refuses if the note is no longer `present`.
pub fn restore(store: &Store, note: &NoteId, present: &NoteVersion, version: &NoteVersion) -> Result<Restored> {
    let Some(content) = &version.content else {
        let hint = "Choose another, or use `brain archive`.";
        return Err(Error::new(Code::Invalid, "that version is the note's deletion", hint));
    };
    let bytes = match &present.content {
        Some(now) if version.actor == Maker::Git && now.text().contains("\r\n") => now.rewrite(content.text())?,
        _ => content.bytes().to_vec(),
    };
    let write = Write::new(note.clone(), present.content.as_ref().map(Source::bytes), Some(bytes));
    let title = format!("Restore version {} of {}", version.id, store.label(note));
    let operation = store.commit(Transaction::new(OperationKind::Restore, title, vec![write]))?;
    Ok(Restored { operation, note: note.clone(), version: version.id.clone() })
}
