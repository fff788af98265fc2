//! Fetches the remote's commits, and merges them into the trunk as one operation that can be undone.

use serde::Serialize;

use super::merge::{keep_private, merge};
use crate::{
    ops::{
        inbox::{Change, Proposal, ProposalKind, Question},
        knit::provenance,
    },
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files,
        hash::Hash,
        ids::ProposalId,
    },
    text::note::{Frontmatter, NoteId, Source, is_markdown},
};

/// What came from the remote.
#[derive(Debug, Default, Serialize)]
pub struct SyncResult {
    pub operation: Option<OperationId>,
    pub changed: Vec<String>,
    /// Conflicts that wait in the inbox. Nothing is pushed until they are settled.
    pub proposal: Option<ProposalId>,
    /// Files where one side had to stand whole. The other is in git history.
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
            sentences.push(format!("Conflicts wait as proposal {id}. Settle them, then sync again."));
        }
        sentences
    }
}

pub(super) fn require_no_conflicts(store: &Store) -> Result<()> {
    let is_waiting = |proposal: &Proposal| proposal.kind == ProposalKind::Sync && proposal.is_open(store);
    match Proposal::all(store).into_iter().find(is_waiting) {
        Some(proposal) => Err(Error::new(
            Code::Unsettled,
            "conflicts from the last sync still wait",
            format!("Settle proposal {} first: `brain knit review`.", proposal.id),
        )),
        None => Ok(()),
    }
}

/// Fetches, merges in memory, applies through the transaction, and records the merge.
pub fn receive(store: &Store) -> Result<SyncResult> {
    store.require_person("sync the trunk")?;
    let remote = store.remote()?;
    require_no_conflicts(store)?;
    store.fetch(&remote)?;
    provenance::record_absorbed(store)?;
    store.save()?;
    // What the sync changes is reviewed against this.
    store.snapshot()?;
    let lock = store.lock()?;
    let mut result = SyncResult::default();
    let Some(divergence) = store.divergence(&remote)? else { return Ok(result) };

    let mut writes = Vec::new();
    let mut merged = Vec::new();
    let mut questions = Vec::new();
    let mut disputed = Vec::new();
    for file in divergence.files.iter().filter(|file| file.ours != file.theirs) {
        let path = &file.path;
        let note = store.trunk().note(path);
        let content = if file.ours == file.base {
            file.theirs.clone()
        } else if let (Some(ours), Some(theirs)) = (&file.ours, &file.theirs) {
            let versions = [file.base.clone().unwrap_or_default(), ours.clone(), theirs.clone()].map(Source::new);
            let (bytes, asked) = merge_file(&note, versions.each_ref(), &mut result.notices)?;
            if !asked.is_empty() {
                let on_disk = plan_write(store, note.clone(), Some(ours), Some(&bytes))?.content;
                disputed.push(Change::new(note.clone(), on_disk.clone(), on_disk));
            }
            questions.extend(asked);
            Some(bytes)
        } else {
            result.notices.push(format!("{path} was deleted on one machine and edited on the other, so it stays."));
            file.ours.clone().or(file.theirs.clone())
        };
        if content != file.ours {
            writes.push(plan_write(store, note, file.ours.as_deref(), content.as_deref())?);
            merged.push((path.clone(), content));
        }
    }
    tracing::debug!(incoming = divergence.files.len(), written = writes.len(), conflicts = questions.len(), "merged");

    let mut transaction = Transaction::new(OperationKind::Sync, format!("Sync with {}", remote.name), writes);
    transaction.merge_base = divergence.base.map(|base| base.to_string());
    transaction.records.push(store.undone_sync().record(None)?);
    if !questions.is_empty() {
        let id = Hash::of(files::to_json(&questions)?).short(6);
        let draft = Proposal::draft(store, ProposalKind::Sync, "Changes from another machine", disputed);
        let proposal = Proposal { id: id.clone().into(), origin: "another machine".into(), questions, ..draft };
        transaction.records.push((Proposal::record(&id), Some(files::to_json(&proposal)?)));
        transaction.about = proposal.notes();
        result.proposal = Some(id.into());
    }
    result.operation = store.commit_under(&lock, transaction)?;
    store.record_merge(&lock, &divergence, &merged)?;
    result.changed = merged.into_iter().map(|(path, _)| path).collect();
    Ok(result)
}

/// Merges a file that both machines changed. Returns its bytes, and a question for each fact in dispute.
fn merge_file(
    note: &NoteId,
    [base, ours, theirs]: [&Source; 3],
    notices: &mut Vec<String>,
) -> Result<(Vec<u8>, Vec<Question>)> {
    let path = &note.path;
    if !is_markdown(path) {
        let is_binary = ours.bytes().contains(&0);
        if !is_binary && let Some(merged) = ours.merge(base, theirs) {
            return Ok((merged, Vec::new()));
        }
        notices.push(format!("Both machines changed {path}; this one's stands, and the other is in git history."));
        return Ok((ours.bytes().to_vec(), Vec::new()));
    }
    let frontmatter = |source: &Source| Source::new(source.text()[..Frontmatter::parse(source.text()).end].into());
    if frontmatter(ours).merge(&frontmatter(base), &frontmatter(theirs)).is_none() {
        notices.push(format!("Both machines changed the frontmatter of {path}; this one's stands."));
    }
    let (mut bytes, questions) = merge(note, base, ours, theirs)?;
    if let Some(private) = keep_private(&bytes, [base, ours, theirs])? {
        notices
            .push(format!("Merging {path} would have lost a personal mark, so the whole note is now `private: true`."));
        bytes = private;
    }
    Ok((bytes, questions))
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
