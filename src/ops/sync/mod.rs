//! `push` and `sync`: one person's trunk on several machines, through its git remote.

pub mod headings;
pub mod leaks;
pub mod merge;

use std::collections::BTreeSet;

use serde::Serialize;

use self::{
    leaks::Leak,
    merge::{keep_private, merge},
};
use crate::{
    checks::secrets::Outgoing,
    ops::{
        inbox::{Change, Proposal, ProposalKind},
        knit::provenance,
    },
    store::{
        Commits, Remote, Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files,
        hash::Hash,
    },
    text::note::{NoteId, Source, is_markdown},
};

/// A push that has passed the leak check.
#[derive(Debug, Serialize)]
pub struct PushPlan {
    pub remote: String,
    /// Nothing has gone to this remote yet, so the person is shown the files and asked.
    pub first: bool,
    pub commits: usize,
    pub files: BTreeSet<String>,
    #[serde(skip)]
    target: (Remote, Outgoing<String>),
}

fn unsettled(store: &Store) -> Option<String> {
    Proposal::all(store)
        .into_iter()
        .find(|proposal| proposal.kind == ProposalKind::Sync && proposal.is_open(store))
        .map(|proposal| proposal.id)
}

fn require_settled(store: &Store) -> Result<()> {
    let waits = |id| {
        Error::new(
            Code::Unsettled,
            "conflicts from the last sync still wait",
            format!("Settle proposal {id} first: `brain knit review`."),
        )
    };
    unsettled(store).map(waits).map_or(Ok(()), Err)
}

impl PushPlan {
    /// Saves the trunk, and checks every commit that would leave.
    pub fn prepare(store: &Store) -> Result<Self> {
        store.require_person("push the trunk")?;
        let remote = store.remote()?;
        // Until they are settled my side stands in for them, and the other machine would take that as my choice.
        require_settled(store)?;
        if store.undone_sync().load()?.is_some() {
            let message = "a sync was undone, and pushing would take its changes from the other machine too";
            let hint = "Run `brain sync`, and revert what you do not want with `brain changes revert`.";
            return Err(Error::new(Code::Unsettled, message, hint));
        }
        let blocked = |message: String, hint: &str, found: &[Leak]| {
            Error::new(Code::Blocked, message, hint)
                .with_choices(found.iter().map(|leak| leak.describe(store)).collect())
        };
        let named = leaks::in_names(store);
        if !named.is_empty() {
            let message = format!("a secret stands in the name of {}", count(named.len(), "note"));
            return Err(blocked(
                message,
                "`brain doctor --fix secrets` proposes new names. Nothing was pushed.",
                &named,
            ));
        }
        provenance::record_absorbed(store)?;
        store.save()?;
        let head = store.head()?;
        let head = leaks::in_commits(store, Commits::Unpushed(&remote))?.release(head).map_err(|found| {
            let hint = "Take them out of the notes and out of those commits (git reset --soft, then `brain save`). Nothing was pushed.";
            blocked(format!("the unpushed commits hold {}", count(found.len(), "secret")), hint, &found)
        })?;
        let (mut commits, mut files) = (0, BTreeSet::new());
        store.each_committed(Commits::Unpushed(&remote), |_, path, _| {
            if path.is_empty() { commits += 1 } else { _ = files.insert(path.to_owned()) }
        })?;
        Ok(Self {
            remote: remote.url.clone(),
            first: !store.has_pushed(&remote)?,
            commits,
            files,
            target: (remote, head),
        })
    }

    pub fn question(&self) -> String {
        format!(
            "Push these {}, with their history, to {}? They go unencrypted.",
            count(self.files.len(), "file"),
            self.remote
        )
    }

    pub fn send(&self, store: &Store) -> Result<String> {
        if self.commits == 0 {
            return Ok("The remote has everything already.".into());
        }
        store.push(&self.target.0, &self.target.1)?;
        Ok(format!("Pushed {} to {}.", count(self.commits, "commit"), self.remote))
    }
}

#[derive(Debug, Default, Serialize)]
pub struct SyncResult {
    pub operation: Option<OperationId>,
    pub changed: Vec<String>,
    /// Conflicts that wait in the inbox. Nothing is pushed until they are settled.
    pub proposal: Option<String>,
    /// Files where one side had to stand whole. The other is in git history.
    pub notices: Vec<String>,
}

impl SyncResult {
    pub fn sentences(&self) -> Vec<String> {
        let merged = if self.changed.is_empty() {
            "No note changed here.".into()
        } else {
            format!(
                "Merged {} from the remote; `brain changes` shows the notes among them.",
                count(self.changed.len(), "file")
            )
        };
        let waits =
            self.proposal.iter().map(|id| format!("Conflicts wait as proposal {id}. Settle them, then sync again."));
        [merged].into_iter().chain(self.notices.clone()).chain(waits).collect()
    }
}

/// Fetches, merges in memory, applies through the transaction, and records the merge.
pub fn receive(store: &Store) -> Result<SyncResult> {
    store.require_person("sync the trunk")?;
    let remote = store.remote()?;
    require_settled(store)?;
    store.fetch(&remote)?;
    provenance::record_absorbed(store)?;
    store.save()?;
    // What the sync changes is reviewed against this.
    store.snapshot()?;
    let (lock, mut arrival) = (store.lock()?, SyncResult::default());
    let Some(divergence) = store.divergence(&remote)? else { return Ok(arrival) };
    let (mut writes, mut merged, mut questions, mut bases) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for file in divergence.files.iter().filter(|file| file.ours != file.theirs) {
        let (note, path) = (store.trunk().note(&file.path), &file.path);
        let content = match (&file.ours, &file.theirs) {
            _ if file.ours == file.base => file.theirs.clone(),
            (Some(ours), Some(theirs)) => {
                let [base, ours, theirs] =
                    [file.base.clone().unwrap_or_default(), ours.clone(), theirs.clone()].map(Source::new);
                let frontmatter = |source: &Source| {
                    Source::new(source.text()[..crate::text::note::Frontmatter::parse(source.text()).end].into())
                };
                let (bytes, asked) = match is_markdown(path) {
                    true if frontmatter(&ours).merge(&frontmatter(&base), &frontmatter(&theirs)).is_none() => {
                        arrival
                            .notices
                            .push(format!("Both machines changed the frontmatter of {path}; this one's stands."));
                        merge(&note, &base, &ours, &theirs)?
                    }
                    true => merge(&note, &base, &ours, &theirs)?,
                    false => {
                        let merged = ours.merge(&base, &theirs).filter(|_| !ours.bytes().contains(&0));
                        arrival.notices.extend(merged.is_none().then(|| {
                            format!("Both machines changed {path}; this one's stands, and the other is in git history.")
                        }));
                        (merged.unwrap_or(ours.bytes().to_vec()), Vec::new())
                    }
                };
                let guarded = keep_private(&bytes, [&base, &ours, &theirs])?.filter(|_| is_markdown(path));
                arrival.notices.extend(guarded.is_some().then(|| {
                    format!("Merging {path} would have lost a personal mark, so the whole note is now `private: true`.")
                }));
                let bytes = guarded.unwrap_or(bytes);
                if !asked.is_empty() {
                    let on_disk = write(store, note.clone(), file.ours.as_deref(), Some(&bytes))?.content;
                    bases.push(Change::new(note.clone(), on_disk.clone(), on_disk));
                }
                questions.extend(asked);
                Some(bytes)
            }
            (ours, theirs) => {
                arrival
                    .notices
                    .push(format!("{path} was deleted on one machine and edited on the other, so it stays."));
                ours.clone().or(theirs.clone())
            }
        };
        if content != file.ours {
            writes.push(write(store, note, file.ours.as_deref(), content.as_deref())?);
            merged.push((path.clone(), content));
        }
    }
    let mut transaction = Transaction::new(OperationKind::Sync, format!("Sync with {}", remote.name), writes);
    transaction.merge_base = divergence.base.map(|base| base.to_string());
    transaction.records.push(store.undone_sync().record(None)?);
    if !questions.is_empty() {
        let id = Hash::of(files::to_json(&questions)?).short(6);
        let draft = Proposal::draft(store, ProposalKind::Sync, "Changes from another machine", bases);
        let proposal = Proposal { id: id.clone(), origin: "another machine".into(), questions, ..draft };
        transaction.records.push((Proposal::record(&id), Some(files::to_json(&proposal)?)));
        transaction.about = proposal.notes();
        arrival.proposal = Some(id);
    }
    arrival.operation = store.commit_under(&lock, transaction)?;
    store.record_merge(&lock, &divergence, &merged)?;
    Ok(SyncResult { changed: merged.into_iter().map(|(path, _)| path).collect(), ..arrival })
}

/// A write from a file's committed version to a new one. Git may hold other line endings than the file has, which stay.
fn write(store: &Store, note: NoteId, committed: Option<&[u8]>, content: Option<&[u8]>) -> Result<Write> {
    let without_returns = |source: &Source| source.text().replace("\r\n", "\n");
    let on_disk = store.read(&note).ok().flatten().filter(|bytes| Some(&bytes[..]) != committed).map(Source::new);
    let Some(on_disk) = on_disk.filter(|on_disk| {
        committed.is_some_and(|committed| without_returns(on_disk) == without_returns(&Source::new(committed.into())))
    }) else {
        return Ok(Write::new(note, committed, content.map(Vec::from)));
    };
    let content = content.map(|content| on_disk.rewrite(Source::new(content.into()).text())).transpose()?;
    Ok(Write::new(note, Some(on_disk.bytes()), content))
}
