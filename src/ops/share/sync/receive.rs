//! Fetches the remote's commits, and merges them into the trunk as one operation that can be undone.

use itertools::Itertools;
use serde::Serialize;

use super::{exchange::Exchange, marks::skills_around, merge::merge_file, namesakes, ties::Tying};
use crate::{
    ops::{
        inbox::{Change, Proposal, ProposalKind, Question},
        notes::projects,
    },
    store::{
        Claim, Remote, Store, Transaction, Write,
        corpus::{self, Exclusion},
        history::{OperationId, OperationKind},
        knit::provenance,
        sharing::{
            Divergence,
            carried::{self, Carried},
            written_under::ACCOUNTS_FILE,
        },
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files,
        hash::Hash,
        ids::ProposalId,
        state::Lock,
    },
    text::note::{NoteId, Source},
};

/// What came from the remote.
#[derive(Debug, Default, Serialize)]
pub struct SyncResult {
    pub operation: Option<OperationId>,
    /// Paths in the trunk, and `ROOT:path` for an agent's own memory.
    pub changed: Vec<String>,
    /// Conflicts that wait in the inbox. Nothing is pushed until they are settled.
    pub proposal: Option<ProposalId>,
    /// What the person should know, such as a file where one side had to stand whole.
    pub notices: Vec<String>,
}

impl SyncResult {
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![match self.changed.len() {
            0 => "No note changed here.".into(),
            files => {
                format!("Merged {} from the remote; `brain changes` shows the notes among them.", count(files, "file"))
            }
        }];
        sentences.extend(self.notices.iter().cloned());
        if let Some(id) = &self.proposal {
            sentences
                .push(format!("Conflicts wait as proposal {id}, so nothing was pushed. Settle them, then sync again."));
        }
        sentences
    }

    /// Adds what the merge did to an error from the push, since the merge stands.
    pub fn explain(&self, error: Error) -> Error {
        Error { hint: format!("{} {}", self.sentences().join(" "), error.hint), ..error }
    }
}

pub(super) fn require_no_conflicts(store: &Store) -> Result<()> {
    let is_waiting = |proposal: &Proposal| proposal.kind == ProposalKind::Sync && proposal.is_open(store);
    let Some(proposal) = Proposal::all(store).into_iter().find(is_waiting) else { return Ok(()) };
    let hint = format!("Settle proposal {} first: `brain knit review`.", proposal.id);
    Err(Error::new(Code::Unsettled, "conflicts from the last sync still wait", hint))
}

/// Takes in what the agents wrote here, merges the remote's commits, and hands the result back to the agents.
pub fn receive(store: &Store) -> Result<SyncResult> {
    store.require_person("sync the trunk")?;
    let remote = store.remote()?;
    require_no_conflicts(store)?;
    store.fetch(&remote)?;
    // What the sync changes is reviewed against this.
    store.snapshot()?;
    let mut result = SyncResult::default();
    exchange(store, &remote, Ties::Existing, &mut result)?;
    if result.proposal.is_none() {
        provenance::record_absorbed(store)?;
        store.record_accounts()?;
        store.save()?;
        let claims = namesakes::make_way(store, &remote, &mut result.notices)?;
        store.save()?;
        merge_remote(store, &remote, &claims, &mut result)?;
    }
    if result.proposal.is_none() {
        // Only now is it known which copies the other machines have made.
        carried::make_missing_folders(store)?;
        let reopened = store.in_folder(&store.paths.cwd)?;
        reopened.snapshot()?;
        exchange(&reopened, &remote, Ties::AlsoNew, &mut result)?;
        let questions = projects::questions::open(&reopened).into_iter();
        result.notices.extend(questions.map(|question| format!("{} {}", question.text, question.how_to_answer())));
    }
    result.notices = result.notices.into_iter().unique().collect();
    Ok(result)
}

#[derive(PartialEq, Eq)]
enum Ties {
    Existing,
    AlsoNew,
}

/// Brings the agents' folders and their copies into step, as one operation.
fn exchange(store: &Store, remote: &Remote, ties: Ties, result: &mut SyncResult) -> Result<()> {
    let lock = store.lock()?;
    let (before, mut exchange) = (Carried::load(store)?, Exchange::default());
    let mut carried = before.clone();
    let mut tying = Tying::new(store, &mut carried);
    if ties == Ties::Existing {
        tying.untie_parted(&mut carried, remote)?;
    } else {
        tying.follow_remotes(&mut carried);
        tying.tie_new(&mut carried);
    }
    (exchange.writes, exchange.notices) = (tying.writes()?, tying.notices);
    exchange.both_ways(store, &mut carried, &tying.copies)?;
    // If nothing arrives there is nothing to undo: the copies only follow.
    let is_quiet = exchange.arrived.is_empty() && exchange.questions.is_empty();
    let kind = if is_quiet { OperationKind::Upkeep } else { OperationKind::Sync };
    let mut transaction = Transaction::new(kind, "Sync the agents' own memory", Vec::new());
    transaction.merge_base = store.merge_base(remote);
    transaction.records.extend((carried != before).then(|| Carried::file(store).record(Some(&carried))).transpose()?);
    let operation = carry_out(store, &lock, transaction, exchange, result)?;
    result.operation = operation.filter(|_| !is_quiet).or(result.operation);
    Ok(())
}

/// Merges in memory, applies through the transaction, and records the merge. `claims` are the remote's with our part added.
fn merge_remote(store: &Store, remote: &Remote, claims: &namesakes::Claims, result: &mut SyncResult) -> Result<()> {
    let lock = store.lock()?;
    let divergence = store.divergence(remote)?;
    let Some(tips) = divergence.tips else { return Ok(()) };
    let (before, mut exchange) = (Carried::load(store)?, Exchange::default());
    let mut carried = before.clone();
    let (mut writes, mut merged) = (Vec::new(), Vec::new());
    for file in divergence.files.iter().filter(|file| file.ours != file.theirs) {
        let path = &file.path;
        let note = store.trunk().note(path);
        let claimed = Claim::folder_at(path);
        if file.theirs.is_none() && is_of_a_skill_that_stays(store, remote, &divergence, path)? {
            let label = carried::label(store, path);
            result.notices.push(format!("{label} was deleted on another machine, and stays here with its skill."));
            continue;
        }
        let (content, asked) = if let Some(claim) = claimed.and_then(|folder| claims.get(folder)) {
            (Some(files::to_json(claim)?), Vec::new())
        // The first machine to say whose a folder is stands, and this one's notes have made way already.
        } else if file.ours == file.base || claimed.is_some() || carried::is_about_file(path) {
            (file.theirs.clone(), Vec::new())
        } else if let (Some(ours), Some(theirs)) = (&file.ours, &file.theirs) {
            let base = file.base.as_deref().unwrap_or_default();
            let (bytes, asked) = merge_file(&note, [base, ours, theirs], &mut result.notices)?;
            (Some(bytes), asked)
        } else {
            let label = carried::label(store, path);
            result
                .notices
                .push(format!("{label} was deleted or moved on one machine and edited on another, so it stays."));
            (file.ours.clone().or(file.theirs.clone()), Vec::new())
        };
        let write = plan_write(store, note.clone(), file.ours.as_deref(), content.as_deref())?;
        // A dispute about a copy is asked about the note that the agent reads.
        let original = exchange.pass_on(store, &mut carried, path, [file.ours.as_deref(), content.as_deref()])?;
        if !asked.is_empty() {
            let text = if original.is_some() { content.clone() } else { write.content.clone() };
            let about = original.unwrap_or(note);
            exchange.questions.extend(asked.into_iter().map(|question| Question { note: about.clone(), ..question }));
            exchange.disputed.push(Change::new(about, text.clone(), text));
        }
        if content != file.ours {
            writes.push(write);
            merged.push((path.clone(), content));
        }
    }
    let (incoming, conflicts) = (divergence.files.len(), exchange.questions.len());
    tracing::debug!(incoming, written = writes.len(), conflicts, "merged");

    let mut transaction = Transaction::new(OperationKind::Sync, format!("Sync with {}", remote.name), writes);
    transaction.merge_base = divergence.base.map(|base| base.to_string());
    transaction.records.push(store.undone_sync().record(None)?);
    transaction.records.extend((carried != before).then(|| Carried::file(store).record(Some(&carried))).transpose()?);
    result.changed.extend(merged.iter().map(|(path, _)| path.clone()).filter(|path| !is_bookkeeping(path)));
    result.operation = carry_out(store, &lock, transaction, exchange, result)?.or(result.operation);
    store.record_merge(&lock, tips, &merged)
}

fn is_bookkeeping(path: &str) -> bool {
    carried::is_copy(path) || path == ACCOUNTS_FILE || Claim::folder_at(path).is_some()
}

/// Whether a file is of a skill that the remote lacks and that outlasts the merge, since it is private or was edited here.
fn is_of_a_skill_that_stays(store: &Store, remote: &Remote, divergence: &Divergence, path: &str) -> Result<bool> {
    for skill in skills_around(path).filter(|skill| store.trunk().dir.join(skill).is_file()) {
        let is_unchanged_here = divergence.files.iter().any(|file| file.path == skill && file.ours == file.base);
        if !is_unchanged_here && store.pushed_version(remote, &skill)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Commits a transaction together with an exchange's writes and questions.
fn carry_out(
    store: &Store,
    lock: &Lock,
    mut transaction: Transaction,
    exchange: Exchange,
    result: &mut SyncResult,
) -> Result<Option<OperationId>> {
    let Exchange { writes, arrived, questions, disputed, notices, .. } = exchange;
    transaction.writes.extend(writes);
    if !questions.is_empty() {
        let id = Hash::of(files::to_json(&questions)?).short(6);
        let draft = Proposal::draft(store, ProposalKind::Sync, "Changes from another machine", disputed);
        let proposal = Proposal { id: id.clone().into(), origin: "another machine".into(), questions, ..draft };
        transaction.records.push((Proposal::record(&id), Some(files::to_json(&proposal)?)));
        transaction.about = proposal.notes();
        result.proposal = Some(id.into());
    }
    result.changed.extend(arrived.iter().map(NoteId::to_string));
    result.notices.extend(notices);
    let is_unseen = |file: &NoteId| {
        store.root(&file.root).is_ok_and(|root| corpus::exclusion(root, &file.path) == Some(Exclusion::NotMarkdown))
            && (file.root != store.trunk().id || !is_bookkeeping(&file.path))
    };
    let (deleted, changed): (Vec<_>, Vec<_>) =
        transaction.writes.iter().filter(|write| is_unseen(&write.note)).partition(|write| write.content.is_none());
    let changed = changed.into_iter().filter(|write| arrived.contains(&write.note)).collect();
    let [deleted, changed] =
        [deleted, changed].map(|writes: Vec<&Write>| writes.iter().map(|write| store.label(&write.note)).join(", "));
    if !changed.is_empty() {
        result.notices.push(format!("Review does not show these changed files, which an agent may run: {changed}."));
    }
    let written: Vec<_> = transaction.writes.iter().map(|write| write.note.clone()).collect();
    let operation = store.commit_under(lock, transaction)?;
    if let Some(id) = operation.filter(|_| !deleted.is_empty()) {
        result.notices.push(format!(
            "Another machine deleted these files, which Review does not show: {deleted}. `brain undo {id}` brings them \
             back until the next sync."
        ));
    }
    provenance::adopt(store, &written).unwrap_or_else(|error| store.notify(error.to_string()));
    Ok(operation)
}

/// A write from a file's committed version to a new one. Git may hold other line endings than the file has, which stay.
fn plan_write(store: &Store, note: NoteId, committed: Option<&[u8]>, content: Option<&[u8]>) -> Result<Write> {
    let without_returns = |source: &Source| source.text().replace("\r\n", "\n");
    // If the file cannot be read, the transaction says so when it checks the write.
    if let Some(committed) = committed
        && let Ok(Some(on_disk)) = store.read(&note)
        && on_disk != committed
        && let on_disk = Source::new(on_disk)
        && without_returns(&on_disk) == without_returns(&Source::new(committed.into()))
    {
        let content = content.map(|content| on_disk.rewrite(Source::new(content.into()).text())).transpose()?;
        return Ok(Write::new(note, Some(on_disk.bytes()), content));
    }
    Ok(Write::new(note, committed, content.map(Vec::from)))
}
