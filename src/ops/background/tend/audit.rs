//! `audit`: what became of each conversation.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::worker;
use crate::{
    agents::{
        claude::{self, folders},
        transcript::Cursor,
    },
    ops::conversations::archive::{self, Record},
    store::{Store, activity::workspace::Workspace},
    sys::{
        checkout::Checkout,
        error::Result,
        files,
        ids::{ConversationId, ProposalId},
        log::OrLog,
        order::OrderBy,
    },
};

/// A transcript that was written to within this many seconds may belong to a running conversation.
const RUNNING_SECONDS: u64 = 3_600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ConversationStatus {
    Queued,
    Distilled,
    Missed,
    Open,
}

#[derive(Debug, Clone, Serialize)]
pub struct Audited {
    pub id: ConversationId,
    pub status: ConversationStatus,
    pub project: String,
    pub at: Timestamp,
    /// Its note in the trunk.
    pub path: Option<String>,
    pub proposal: Option<ProposalId>,
    pub reason: Option<String>,
    #[serde(skip)]
    transcript: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct AuditReport {
    pub conversations: Vec<Audited>,
    pub archived: usize,
    pub queued: usize,
    pub distilled: usize,
    pub missed: usize,
    pub open: usize,
}

impl AuditReport {
    pub fn of(store: &Store) -> Self {
        use ConversationStatus::{Distilled, Missed, Open, Queued};
        let conversations = conversations(store);
        let count = |status| conversations.iter().filter(|audited| audited.status == status).count();
        let [queued, distilled, missed, open] = [Queued, Distilled, Missed, Open].map(count);
        // Every conversation with a note counts as archived, whatever came after.
        let archived = conversations.iter().filter(|audited| audited.path.is_some()).count();
        Self { conversations, archived, queued, distilled, missed, open }
    }

    pub fn summary(&self) -> String {
        let Self { archived, queued, distilled, missed, open, .. } = self;
        format!("{archived} archived, {queued} queued, {distilled} distilled, {missed} missed, {open} open")
    }
}

/// The newest first. Transcripts that no hook saw end are listed by name, and not read.
fn conversations(store: &Store) -> Vec<Audited> {
    let mut all: Vec<_> = Record::all(&store.paths).into_iter().map(|record| of_record(store, record)).collect();
    let known: foldhash::HashSet<_> = all.iter().map(|audited| audited.id.clone()).collect();
    let unrecorded = folders::transcripts(&store.paths).into_iter().map(of_transcript);
    all.extend(unrecorded.filter(|audited| !known.contains(&audited.id)));
    all.order_by_key(|audited| std::cmp::Reverse(audited.at));
    all
}

fn of_record(store: &Store, record: Record) -> Audited {
    use ConversationStatus::{Distilled, Missed, Queued};
    let (status, reason) = match &record.archive {
        None if !record.transcript.exists() => (Missed, Some("its transcript was gone before it could be archived")),
        None => (Queued, Some("it waits for the worker")),
        Some(_) if !record.is_queued() => (Distilled, None),
        Some(note) if store.file(note).is_ok_and(|file| !file.exists()) => (Missed, Some("its archive was deleted")),
        Some(_) if !Workspace::at(&store.paths, &record.workspace).may_tend() => {
            (Queued, Some("tending is off or muted in its workspace"))
        }
        Some(_) => (Queued, record.error.as_deref()),
    };
    Audited {
        id: record.id,
        status,
        project: Checkout::around(&record.workspace).name(),
        at: record.ended,
        path: record.archive.map(|note| note.path),
        proposal: record.proposal,
        reason: reason.map(str::to_owned),
        transcript: record.transcript,
    }
}

fn of_transcript(transcript: PathBuf) -> Audited {
    let text = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
    let age = files::age(&transcript).unwrap_or_default();
    let is_running = age.as_secs() < RUNNING_SECONDS;
    Audited {
        id: text(transcript.file_stem()).into(),
        status: if is_running { ConversationStatus::Open } else { ConversationStatus::Missed },
        project: text(transcript.parent().and_then(|dir| dir.file_name())),
        at: Timestamp::now().saturating_sub(age).unwrap_or_default(),
        path: None,
        proposal: None,
        reason: (!is_running).then(|| "no hook saw it end".into()),
        transcript,
    }
}

/// Archives and queues the conversations that no hook saw end.
pub fn recover(store: &Store) -> Result<AuditReport> {
    store.require_person("archive past conversations")?;
    let mut recovered = 0;
    let is_missed = |audited: &Audited| audited.status == ConversationStatus::Missed && audited.path.is_none();
    for missed in conversations(store).into_iter().filter(is_missed) {
        let mut cursor = Cursor::default();
        if cursor.read(&missed.transcript, store.config.transcript, |_| {}).or_log("read a transcript").is_some()
            && let Some(cwd) = cursor.cwd
        {
            recovered += usize::from(archive::end(store, claude::AGENT.id, &missed.id, &missed.transcript, &cwd)?);
        }
    }
    if recovered > 0 {
        worker::wake(store)?;
    }
    Ok(AuditReport::of(store))
}
